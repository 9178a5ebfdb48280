//! Constants: an attribute where MLIR has one, or else a chain of insertions.

use pliron::{result::Result, utils::apint::APInt};
use wavefold_dialects::{prelude::*, text};

use crate::{
    syntax::list,
    writer::{ValueName, Writer},
};

pub(crate) fn integer(value: &APInt) -> String {
    match value.bw() {
        1 => u8::from(!value.is_zero()).to_string(),
        _ => value.to_string_signed_decimal(),
    }
}

/// In decimal where MLIR, which reads a double and rounds it, gets the same bits back.
fn float(kind: FloatKind, bits: u128) -> String {
    let decimal = match kind {
        FloatKind::Float => format!("{:?}", f32::from_bits(bits as u32)),
        FloatKind::Double => format!("{:?}", f64::from_bits(bits as u64)),
        _ => String::new(),
    };
    let is_exact = |read: f64| Constant::float(kind, read) == Constant::Float(bits);
    match decimal.contains('.') && decimal.parse().is_ok_and(is_exact) {
        true => decimal,
        false => format!("0x{bits:0width$X}", width = kind.bits() as usize / 4),
    }
}

/// An integer or a float, without its type.
fn number(constant: &Constant, kind: TypeKind) -> Option<String> {
    match (constant, kind) {
        (_, TypeKind::Float(FloatKind::PpcFp128)) => None,
        (Constant::Int(value), _) => Some(integer(value)),
        (Constant::Float(bits), TypeKind::Float(kind)) => Some(float(kind, *bits)),
        (Constant::Zero, TypeKind::Int(_)) => Some("0".into()),
        (Constant::Zero, TypeKind::Float(_)) => Some("0.0".into()),
        _ => None,
    }
}

impl Writer<'_> {
    /// The attribute for a number, or for a vector or an array of numbers.
    pub fn constant_attribute(
        &mut self,
        constant: &Constant,
        ty: TypeHandle,
    ) -> Result<Option<String>> {
        let ctx = self.ctx;
        let (element, shaped) = match ty.kind(ctx) {
            TypeKind::Vector(element, _) => (element, self.ty(ty)?.to_string()),
            TypeKind::Array(element, length @ 1..) => {
                (element, format!("tensor<{length}x{}>", self.ty(element)?))
            }
            kind => {
                let ty = self.ty(ty)?;
                return Ok(number(constant, kind).map(|number| format!("{number} : {ty}")));
            }
        };
        let kind = element.kind(ctx);
        let elements = match constant {
            Constant::Bytes(bytes) => {
                let mut string = String::new();
                text::push_quoted(&mut string, bytes);
                return Ok(Some(string));
            }
            Constant::Splat(element) => number(element, kind),
            Constant::Aggregate(members) => {
                let numbers: Option<Vec<_>> =
                    members.iter().map(|member| number(member, kind)).collect();
                numbers.map(|numbers| format!("[{}]", list(numbers)))
            }
            _ => None,
        };
        Ok(elements.map(|elements| format!("dense<{elements}> : {shaped}")))
    }

    /// Writes the ops that make a constant, the last of which defines `result`.
    pub fn constant(
        &mut self,
        result: ValueName,
        constant: &Constant,
        ty: TypeHandle,
    ) -> Result<()> {
        let (ctx, spelled_type) = (self.ctx, self.ty(ty)?);
        let op = match (self.constant_attribute(constant, ty)?, constant) {
            (Some(attribute), _) => format!("constant({attribute})"),
            (_, Constant::Zero) if ty.kind(ctx) == TypeKind::Token => "none".into(),
            (_, Constant::Undef) => "undef".into(),
            (_, Constant::Poison) => "poison".into(),
            (_, Constant::Symbol(symbol)) if self.placed.contains_key(symbol) => {
                let address = self.i32_constant(self.placed[symbol]);
                self.emit(Some(result), format!("llvm.inttoptr {address} : i32 to {spelled_type}"));
                return Ok(());
            }
            (_, Constant::Symbol(symbol)) => format!("addressof {}", self.symbol(symbol)),
            (_, Constant::Int(_) | Constant::Float(_)) => {
                return Err(self.cannot_hold(format!("a constant of type `{}`", ty.spelling(ctx))));
            }
            (_, Constant::Aggregate(_) | Constant::Splat(_)) if ty.member(ctx, 0).is_some() => {
                let mut members = Vec::new();
                while let Some(member_type) = ty.member(ctx, members.len() as u64) {
                    let member =
                        constant.member(members.len()).expect("the constant fits its type");
                    members.push(self.temporary_constant(&member, member_type)?);
                }
                return self.aggregate(result, &members, ty);
            }
            _ => "zero".into(),
        };
        self.emit(Some(result), format!("llvm.mlir.{op} : {spelled_type}"));
        Ok(())
    }

    fn temporary_constant(&mut self, constant: &Constant, ty: TypeHandle) -> Result<ValueName> {
        let name = self.fresh_name();
        self.constant(name, constant, ty)?;
        Ok(name)
    }

    pub fn i32_constant(&mut self, value: i64) -> ValueName {
        self.emit_temporary(format!("llvm.mlir.constant({value} : i32) : i32"))
    }

    /// Builds a vector, an array or a struct from its members, of which there is at least one.
    pub fn aggregate(
        &mut self,
        result: ValueName,
        members: &[ValueName],
        ty: TypeHandle,
    ) -> Result<()> {
        let is_vector = matches!(ty.kind(self.ctx), TypeKind::Vector(..));
        let mut partial = self.temporary_constant(&Constant::Poison, ty)?;
        let ty = self.ty(ty)?;
        for (index, member) in members.iter().enumerate() {
            let op = match is_vector {
                true => format!(
                    "insertelement {member}, {partial}[{} : i32]",
                    self.i32_constant(index as i64)
                ),
                false => format!("insertvalue {member}, {partial}[{index}]"),
            };
            partial = if index + 1 == members.len() { result } else { self.fresh_name() };
            self.emit(Some(partial), format!("llvm.{op} : {ty}"));
        }
        Ok(())
    }
}
