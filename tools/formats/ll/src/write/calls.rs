//! Calls, attributes, and metadata with values in it.

use std::{borrow::Cow, sync::Arc};

use pliron::{r#type::TypeHandle, value::Value};
use wavefold_dialects::{
    Attributes, Call, Callee, Flags, Function, Name, OpExt, OpPtr, Opcode, Param, Signature,
    Symbol, TypeExt, ValueExt, llx::Template, text,
};

use super::printer::Printer;
use crate::{
    marks::{ATTR_KEY_UNDECLARED, Undeclared},
    syntax::keywords,
};

impl<'a> Printer<'a> {
    pub(super) fn call(&mut self, op: OpPtr) {
        let (ctx, call) = (self.ctx, Call::of(self.ctx, op).expect("a call"));
        let (this, flags, callee) =
            (op.deref(ctx), Flags::of(ctx, op, Opcode::Call), call.callee(ctx));
        // A copy would touch the count of its attribute group, which all threads share.
        let held = this.attributes.0.values().find_map(|held| held.downcast_ref::<Signature>());
        let signature = held.map_or_else(|| Cow::Owned(call.signature(ctx)), Cow::Borrowed);
        self.flags(flags & keywords::TAIL_FLAGS).text("call ").flags(flags & Flags::FAST);
        self.words(&signature.convention).words(&signature.result);
        let (symbol, program_space) =
            (self.called_symbol(&callee), self.info.layout.program_space());
        let space = match callee {
            Callee::Indirect(pointer) => {
                self.names.values.get(&pointer).and_then(|pointer| pointer.ty.address_space(ctx))
            }
            _ => symbol.map(|symbol| symbol.address_space),
        };
        if let Some(space) = space.filter(|space| *space != 0 || program_space != 0) {
            self.text("addrspace(").number(space).text(") ");
        }
        let is_variadic = call.is_variadic(ctx);
        self.ty(if is_variadic { call.function_type(ctx) } else { op.result_type(ctx) }).text(" ");
        self.callee(call, callee, symbol, flags);

        let arguments = call.argument_range(ctx);
        self.text("(").list(arguments.clone().enumerate(), |printer, (place, index)| {
            printer.argument(this.get_operand(index), signature.params.get(place));
        });
        if is_variadic && flags.contains(Flags::MUSTTAIL) && self.is_in_variadic(op) {
            self.text(if arguments.is_empty() { "..." } else { ", ..." });
        }
        self.text(")").attributes(&signature.attributes);
        let (bundles, mut operands) = (call.bundles(ctx), this.operands().skip(arguments.end));
        if !bundles.is_empty() {
            self.text(" [ ").list(bundles, |this, bundle| {
                this.text(&text::quoted(&bundle.tag))
                    .text("(")
                    .operands(operands.by_ref().take(bundle.operands))
                    .text(")");
            });
            self.text(" ]");
        }
    }

    fn is_in_variadic(&self, op: OpPtr) -> bool {
        let ctx = self.ctx;
        let caller = op.deref(ctx).get_parent_op(ctx).and_then(|parent| Function::of(ctx, parent));
        caller
            .and_then(|caller| caller.function_type(ctx).function_parts(ctx))
            .is_some_and(|parts| parts.2)
    }

    fn called_symbol(&self, callee: &Callee) -> Option<&'a Symbol> {
        let id = match callee {
            Callee::Direct(identifier) => self.info.id(identifier),
            Callee::Intrinsic(name) => self.info.find(&Name::Text(name.as_str().into())),
            _ => None,
        };
        id.map(|id| &self.info[id]).filter(|symbol| !symbol.is_erased)
    }

    fn callee(&mut self, call: Call, callee: Callee, symbol: Option<&Symbol>, flags: Flags) {
        match (callee, symbol) {
            (_, Some(symbol)) => self.symbol_name(symbol),
            (Callee::Direct(identifier), None) => self.address(&identifier),
            (Callee::Indirect(pointer), _) => self.value(pointer),
            (Callee::Intrinsic(name), None) => {
                text::push_name(self.text("@").out, &name);
                match call.op.attr(self.ctx, &ATTR_KEY_UNDECLARED) {
                    Some(Undeclared) => self,
                    None => self.declare(name, call.function_type(self.ctx)),
                }
            }
            (Callee::Asm { template, constraints, side_effects }, _) => {
                self.text(if side_effects { "asm sideeffect " } else { "asm " })
                    .flags(flags & keywords::ASM_FLAGS);
                self.text(&text::quoted(&template)).text(", ").text(&text::quoted(&constraints))
            }
        };
    }

    fn declare(&mut self, name: String, ty: TypeHandle) -> &mut Self {
        let ctx = self.ctx;
        self.intrinsics.entry(name).or_insert_with_key(|name| {
            let (result, params, variadic) = ty.function_parts(ctx).expect("a function type");
            let params: Vec<_> = params
                .iter()
                .map(|param| param.spelling(ctx))
                .chain(variadic.then(|| "...".into()))
                .collect();
            format!(
                "declare {} @{}({})",
                result.spelling(ctx),
                Name::Text(name.as_str().into()),
                params.join(", ")
            )
        });
        self
    }

    fn argument(&mut self, value: Value, param: Option<&Param>) {
        self.type_of(value).parameter_attributes(param).text(" ");
        // Only a metadata argument is spelled as nothing.
        let is_blank =
            self.names.values.get(&value).is_some_and(|spelled| spelled.span.range().is_empty());
        match is_blank.then(|| value.defined_by(self.ctx, Opcode::Metadata)).flatten() {
            Some(op) => self.template(op),
            None => _ = self.value(value),
        }
    }

    /// A metadata argument or a debug record.
    pub(super) fn template(&mut self, op: OpPtr) {
        let (this, Template(pieces)) = (op.deref(self.ctx), op.props(self.ctx));
        let (mut operands, saw_erased) = (this.operands(), self.names.saw_erased);
        for piece in &pieces {
            self.metadata_text(piece).operands(operands.next());
        }
        self.names.saw_erased = saw_erased;
    }

    pub(super) fn parameter_attributes(&mut self, param: Option<&Param>) -> &mut Self {
        let Some(param) = param else { return self };
        self.clause(" ", &param.words);
        match param.ty {
            Some(ty) => self.text("(").ty(ty).text(")"),
            None => self,
        }
    }

    /// A group of the module goes by its number, and the rest stands beside it.
    pub(super) fn attributes(&mut self, attributes: &Attributes) -> &mut Self {
        let mut in_group = 0;
        if let Some((number, group)) = attributes.group()
            && self
                .info
                .attribute_groups
                .get(number)
                .is_some_and(|known| Arc::ptr_eq(known, group) || known == group)
        {
            self.text(" #").number(*number);
            in_group = group.len();
        }
        attributes
            .iter()
            .skip(in_group)
            .for_each(|attribute| _ = self.text(" ").text(&attribute.to_string()));
        self
    }
}
