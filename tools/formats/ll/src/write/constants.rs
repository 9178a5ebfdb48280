//! Constants and constant expressions.

use pliron::{identifier::Identifier, r#type::TypeHandle, utils::apint::APInt};
use wavefold_dialects::{
    Constant, Flags, Name, OpExt, OpPtr, Opcode, Symbol, TypeExt, TypeKind, text,
};

use super::printer::Printer;
use crate::{limits, syntax::floats};

impl Printer<'_> {
    pub(super) fn symbol_name(&mut self, symbol: &Symbol) -> &mut Self {
        match &symbol.name {
            Name::Text(name) => text::push_name(self.text("@").out, name),
            Name::Number(number) => _ = self.text("@").number(*number),
        }
        self
    }

    pub(super) fn address(&mut self, identifier: &Identifier) -> &mut Self {
        match self.info.symbol(identifier) {
            Some(symbol) if !symbol.is_erased => self.symbol_name(symbol),
            Some(_) => {
                self.names.saw_erased = true;
                self.text("poison")
            }
            None => self.fail(format!("`@{identifier}` is not defined")),
        }
    }

    pub(super) fn integer(&mut self, value: &APInt) -> &mut Self {
        match value.bw() {
            1 => self.text(if value.is_zero() { "false" } else { "true" }),
            bits @ ..=64 => self.number((value.to_u64() << (64 - bits)) as i64 >> (64 - bits)),
            _ => self.text(&value.to_string_signed_decimal()),
        }
    }

    /// The members of a vector, an array or a struct, in the brackets of its type.
    pub(super) fn aggregate<T>(
        &mut self,
        ty: TypeHandle,
        members: impl ExactSizeIterator<Item = T>,
        mut write: impl FnMut(&mut Self, TypeHandle, T),
    ) -> &mut Self {
        let (open, close) = match (ty.kind(self.ctx), ty.fields(self.ctx), members.len()) {
            (TypeKind::Vector(..), ..) => ("<", ">"),
            (_, Some((_, false)), 0) => ("{", "}"),
            (_, Some((_, false)), _) => ("{ ", " }"),
            (_, Some((_, true)), _) => ("<{ ", " }>"),
            _ => ("[", "]"),
        };
        self.text(open).list((0..).zip(members), |this, (index, member)| {
            match ty.member(this.ctx, index) {
                Some(ty) => write(this.ty(ty).text(" "), ty, member),
                None => _ = this.fail("this constant does not fit its type".into()),
            }
        });
        self.text(close)
    }

    pub(super) fn constant(&mut self, ty: TypeHandle, constant: &Constant) -> &mut Self {
        match (constant, ty.kind(self.ctx)) {
            (Constant::Int(value), _) => self.integer(value),
            (Constant::Float(bits), TypeKind::Float(kind)) => {
                floats::push(self.out, kind, *bits);
                self
            }
            (Constant::Zero, TypeKind::Pointer(_)) => self.text("null"),
            (Constant::Zero, TypeKind::Token) => self.text("none"),
            (Constant::Zero, _) => self.text("zeroinitializer"),
            (Constant::Undef, _) => self.text("undef"),
            (Constant::Poison, _) => self.text("poison"),
            (Constant::Bytes(bytes), _) => {
                text::push_quoted(self.text("c").out, bytes);
                self
            }
            (Constant::Splat(member), TypeKind::Vector(element, _)) => {
                self.text("splat (").ty(element).text(" ").constant(element, member).text(")")
            }
            (Constant::Aggregate(members), _) => {
                self.aggregate(ty, members.iter(), |this, ty, member| _ = this.constant(ty, member))
            }
            (Constant::Symbol(identifier), _) => self.address(identifier),
            _ => self.fail("this constant does not fit its type".into()),
        }
    }

    /// Spells an op's result as a constant, if it is one. `always` holds in an initializer, where
    /// there are no instructions.
    pub(super) fn define_if_constant(&mut self, op: OpPtr, opcode: Opcode, always: bool) -> bool {
        if !opcode.is_pure() || opcode == Opcode::Metadata {
            return false;
        }
        let (ctx, this) = (self.ctx, op.deref(self.ctx));
        let (value, ty) = (this.get_result(0), this.get_type(0));
        if opcode.is_literal() {
            match Constant::of_op(ctx, op, opcode) {
                Some(constant) => {
                    self.define_constant(value, ty, |this| _ = this.constant(ty, &constant))
                }
                None => self.refuse(op),
            }
            return true;
        }
        let is_constant = this.operands().all(|operand| self.names.is_constant(operand))
            && (always
                || opcode == Opcode::Aggregate
                || Flags::of(ctx, op, opcode).contains(Flags::CONSTANT_EXPR));
        if !is_constant {
            return false;
        }
        // An operand is written out at each use, so a few ops can stand for a vast text.
        let length: usize =
            this.operands().map(|operand| self.names.values[&operand].span.range().len()).sum();
        if self.names.text.len() + length > limits::FILE_BYTES / 8 {
            self.fail("this constant expression is too large to write".into());
        } else if opcode == Opcode::Aggregate {
            let members = op.operands(ctx).into_iter();
            self.define_constant(value, ty, |this| {
                _ = this.aggregate(ty, members, |this, _, member| _ = this.value(member))
            });
        } else {
            self.define_constant(value, ty, |this| this.computation(op, opcode, true));
        }
        true
    }
}
