//! Metadata on ops, as arguments and in debug records.

use pliron::{r#type::TypeHandle, value::Value};
use wavefold_dialects::{Attachments, BlockPtr, Md, OpExt, OpPtr, Opcode, Text, llx::Template};

use super::parser::Parser;
use crate::{
    error::Parsed,
    source::is_defined,
    syntax::{Kind, keywords},
};

/// Text with a hole for each typed value.
#[derive(Default)]
struct Holes {
    pieces: Vec<Text>,
    text: String,
    values: Vec<Value>,
}

impl Parser<'_> {
    /// Takes a comma, and says whether an operand follows it rather than metadata.
    pub(super) fn more_operands(&mut self) -> bool {
        let has_comma = self.eat(b',');
        self.took_comma = has_comma && self.next.kind == Kind::MetadataName;
        has_comma && !self.took_comma
    }

    fn node_text(&mut self, out: &mut String) -> Parsed<()> {
        self.tokens.copy_metadata(out, &mut |token| {
            ensure!(
                is_defined(token, self.info, &self.source.index),
                token.position,
                "{token} is not defined"
            );
            Ok(())
        })
    }

    /// `!kind !7`.
    pub(super) fn attachment(&mut self, attachments: &mut Attachments) -> Parsed<()> {
        let kind = self.expect_kind(Kind::MetadataName, "metadata such as `!dbg`")?.to_text();
        let number = self.next.number().filter(|_| self.next.kind == Kind::MetadataNumber);
        if let Some(number) = number.filter(|number| self.info.metadata.text(*number).is_some()) {
            self.advance();
            attachments.push(kind, Md::Ref(number));
        } else {
            let (position, mut text) = (self.position(), String::new());
            self.node_text(&mut text)?;
            ensure!(!text.starts_with("!\""), position, "expected a metadata node, found a string");
            attachments.push(kind, Md::parse(&text));
        }
        Ok(())
    }

    /// The metadata that ends an instruction.
    pub(super) fn trailing_attachments(&mut self) -> Parsed<Attachments> {
        let mut attachments = Attachments::default();
        while std::mem::take(&mut self.took_comma) || self.eat(b',') {
            self.attachment(&mut attachments)?;
        }
        Ok(attachments)
    }

    /// Puts metadata on an instruction.
    pub(super) fn attach(&self, op: OpPtr, mut attachments: Attachments) {
        if attachments.is_empty() {
            return;
        }
        if let Some(&Md::Ref(node)) = attachments.get("dbg") {
            op.set_debug_location(self.ctx, node);
            attachments.retain(|kind| kind != "dbg");
        }
        if !attachments.is_empty() {
            op.set_attachments(self.ctx, attachments);
        }
    }

    fn hole(&mut self, holes: &mut Holes) -> Parsed<()> {
        holes.values.push(self.operand()?.value);
        holes.pieces.push(holes.text.as_str().into());
        holes.text.clear();
        Ok(())
    }

    /// `(a, b)`, where `element` reads each.
    fn list_with_holes(
        &mut self,
        holes: &mut Holes,
        element: fn(&mut Self, &mut Holes) -> Parsed<()>,
    ) -> Parsed<()> {
        self.expect(b'(')?;
        holes.text.push('(');
        let mut is_first = true;
        while self.more(b')', is_first)? {
            holes.text.push_str(if std::mem::take(&mut is_first) { "" } else { ", " });
            element(self, holes)?;
        }
        holes.text.push(')');
        Ok(())
    }

    /// A node, a typed value or a list of those.
    fn metadata_operand(&mut self, holes: &mut Holes) -> Parsed<()> {
        if !self.at_metadata() {
            self.hole(holes)
        } else if self.next.text == b"DIArgList" {
            self.copy(&mut holes.text);
            self.list_with_holes(holes, Self::hole)
        } else {
            self.node_text(&mut holes.text)
        }
    }

    fn template_op(&mut self, opcode: Opcode, results: Vec<TypeHandle>, mut holes: Holes) -> OpPtr {
        holes.pieces.push(holes.text.into());
        let op = opcode.create(self.ctx, results, holes.values);
        op.set_props(self.ctx, Template(holes.pieces));
        op
    }

    /// What follows `metadata` in a call, whose block gets the op.
    pub(super) fn metadata_argument(&mut self, ty: TypeHandle, block: BlockPtr) -> Parsed<Value> {
        let (position, mut holes) = (self.position(), Holes::default());
        self.metadata_operand(&mut holes)?;
        let op = self.template_op(Opcode::Metadata, vec![ty], holes);
        self.locate(op, position);
        op.insert_at_back(block, self.ctx);
        Ok(op.result(self.ctx))
    }

    /// `#dbg_value(...)` and its like.
    pub(super) fn debug_record(&mut self) -> Parsed<OpPtr> {
        if !keywords::is_debug_record(self.next.text) {
            return Err(self.expected("an instruction"));
        }
        let (position, mut holes) = (self.position(), Holes::default());
        self.copy(&mut holes.text);
        self.list_with_holes(&mut holes, Self::metadata_operand)?;
        let op = self.template_op(Opcode::DebugRecord, Vec::new(), holes);
        self.locate(op, position);
        Ok(op)
    }
}
