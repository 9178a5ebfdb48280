//! Constants, as values and as the contents of memory.

use spirv::{Op, Word};
use wavefold_dialects::{
    SymbolKind,
    prelude::{Constant, Identifier, TypeExt, TypeHandle, TypeKind},
};
use wavefold_spirv_dialect::{FUNCTION_POINTER, cast_into, cast_route};

use crate::{
    registry::Registry,
    words::{LONGEST, number},
};

fn member_count(registry: &Registry, ty: TypeHandle) -> u64 {
    match ty.kind(registry.ctx) {
        TypeKind::Vector(_, length) => length.into(),
        TypeKind::Array(_, length) => length,
        _ => ty.fields(registry.ctx).map_or(0, |(fields, _)| fields.len() as u64),
    }
}

impl Registry<'_> {
    pub fn constant(&mut self, constant: &Constant, ty: TypeHandle) -> Result<Word, String> {
        let ctx = self.ctx;
        let type_id = self.type_id(ty)?;
        let bits = ty.bits(ctx).unwrap_or_default() as u32;
        let (opcode, words) = match constant {
            Constant::Undef | Constant::Poison => (Op::Undef, Vec::new()),
            // Access chains and the like want true constants, so a scalar zero is spelled out.
            Constant::Zero if matches!(ty.kind(ctx), TypeKind::Int(_)) => {
                return self.constant(&Constant::int(bits, 0), ty);
            }
            Constant::Zero => (Op::ConstantNull, Vec::new()),
            Constant::Int(value) if bits == 1 && value.is_zero() => (Op::ConstantFalse, Vec::new()),
            Constant::Int(_) if bits == 1 => (Op::ConstantTrue, Vec::new()),
            Constant::Int(value) => (Op::Constant, number(value.to_u64(), bits)),
            Constant::Float(value) => (Op::Constant, number(*value as u64, bits)),
            Constant::Symbol(symbol) => return self.address(symbol, ty),
            Constant::Bytes(_) | Constant::Splat(_) | Constant::Aggregate(_) => {
                let count = listable(member_count(self, ty))?;
                let member = |index| {
                    let member = constant.member(index as usize).expect("it fits its type");
                    self.constant(&member, ty.member(ctx, index).expect("it is in range"))
                };
                let members = (0..count).map(member).collect::<Result<Vec<_>, String>>()?;
                return self.composite(type_id, &members);
            }
        };
        self.intern(opcode, Some(type_id), &words)
    }

    pub fn composite(&mut self, ty: Word, members: &[Word]) -> Result<Word, String> {
        match members.iter().any(|member| self.addresses.contains(member)) {
            true => self.specialized(Op::SpecConstantComposite, ty, members),
            false => self.intern(Op::ConstantComposite, Some(ty), members),
        }
    }

    /// An instruction on constants, which the consumer evaluates once it has placed the variables.
    pub fn constant_operation(
        &mut self,
        opcode: Op,
        ty: Word,
        operands: &[Word],
    ) -> Result<Word, String> {
        self.specialized(Op::SpecConstantOp, ty, &[&[opcode as Word], operands].concat())
    }

    fn specialized(&mut self, opcode: Op, ty: Word, operands: &[Word]) -> Result<Word, String> {
        let id = self.intern(opcode, Some(ty), operands)?;
        self.addresses.insert(id);
        Ok(id)
    }

    /// A variable's id and its pointer type.
    pub fn variable(&self, symbol: &Identifier) -> Result<(Word, TypeHandle), String> {
        if let Some(variable) = self.variables.get(symbol) {
            return Ok(*variable);
        }
        let module = self.platform.module;
        let known = module.symbol(symbol).expect("the module is verified");
        if known.kind != SymbolKind::Variable {
            return Err(FUNCTION_POINTER.into());
        }
        self.platform.variable_class(self.ctx, known)?;
        let name = module.display_name(symbol);
        Err(format!("SPIR-V cannot express initializers that lead back to {name}"))
    }

    /// The address of a variable, as a pointer to bytes.
    fn address(&mut self, symbol: &Identifier, ty: TypeHandle) -> Result<Word, String> {
        let (mut id, declared) = self.variable(symbol)?;
        let (_, from) = self.platform.pointer_parts(self.ctx, declared);
        let (byte, to) = self.platform.pointer_parts(self.ctx, ty);
        // Even a variable of one byte is cast, since a composite takes only constants.
        let bytes = self.pointer_type(byte, from)?;
        id = self.constant_operation(Op::Bitcast, bytes, &[id])?;
        for class in cast_route(from, to)? {
            let ty = self.pointer_type(byte, class)?;
            id = self.constant_operation(cast_into(class), ty, &[id])?;
        }
        Ok(id)
    }

    /// A constant of type `ty` as a value of the type that its variable is declared with.
    pub fn stored_constant(
        &mut self,
        constant: &Constant,
        ty: TypeHandle,
        storage: TypeHandle,
    ) -> Result<Word, String> {
        let stored = match (constant, storage.kind(self.ctx)) {
            _ if storage == ty => return self.constant(constant, ty),
            (Constant::Int(value), TypeKind::Int(bits)) => {
                Constant::int(bits, value.to_u64().into())
            }
            (Constant::Zero, _) => Constant::Zero,
            _ => {
                let count = listable(member_count(self, storage))?;
                let row = storage.member(self.ctx, 0).map_or(0, |row| member_count(self, row));
                let mut bytes = vec![0; (count * row.max(1)) as usize];
                self.flatten(constant, ty, 0, &mut bytes)?;
                match row as usize {
                    0 => Constant::Bytes(bytes),
                    row => Constant::Aggregate(
                        bytes.chunks(row).map(|row| Constant::Bytes(row.to_vec())).collect(),
                    ),
                }
            }
        };
        self.constant(&stored, storage)
    }

    /// Sets the bits of a constant, from bit `start` on.
    fn flatten(
        &self,
        constant: &Constant,
        ty: TypeHandle,
        start: u64,
        out: &mut [u8],
    ) -> Result<(), String> {
        let (ctx, layout) = (self.ctx, &self.platform.module.layout);
        let value = match constant {
            Constant::Zero | Constant::Undef | Constant::Poison => return Ok(()),
            Constant::Symbol(_) => return Err(ADDRESS_IN_BYTES.into()),
            Constant::Float(bits) => *bits,
            Constant::Int(value) if value.bw() <= 128 => value.to_u128(),
            Constant::Int(_) => {
                return Err("the initializer has an integer of over 128 bits".into());
            }
            Constant::Bytes(_) | Constant::Splat(_) | Constant::Aggregate(_) => {
                let offsets = layout.field_offsets(ctx, ty).unwrap_or_default();
                let stride = match ty.kind(ctx) {
                    TypeKind::Vector(element, _) => layout.bits(ctx, element),
                    TypeKind::Array(element, _) => layout.of(ctx, element).map(|it| it.size * 8),
                    _ => None,
                };
                return (0..member_count(self, ty)).try_for_each(|index| {
                    let offset =
                        stride.map_or_else(|| offsets[index as usize] * 8, |it| it * index);
                    let member = constant.member(index as usize).expect("it fits its type");
                    let ty = ty.member(ctx, index).expect("it is in range");
                    self.flatten(&member, ty, start + offset, out)
                });
            }
        };
        for bit in (0..128).filter(|bit| value >> bit & 1 == 1).map(|bit| start + bit) {
            out[bit as usize / 8] |= 1 << (bit % 8);
        }
        Ok(())
    }
}

pub(crate) const ADDRESS_IN_BYTES: &str =
    "the initializer holds an address, and OpenCL lays its type out differently";

fn listable(count: u64) -> Result<u64, String> {
    if count >= LONGEST as u64 {
        return Err(format!(
            "a constant has {count} members, and a SPIR-V instruction holds under {LONGEST}"
        ));
    }
    Ok(count)
}
