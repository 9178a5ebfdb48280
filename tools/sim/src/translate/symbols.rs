//! The addresses of functions and variables, constants, and what variables start as.

use wavefold_dialects::prelude::*;
use wavefold_dialects::{Global, Initializer, SymbolId, SymbolText};
use wavefold_target::AddressSpace;

use super::emitter::Supported;
use super::translator::{Pending, Translator, Variable};
use super::types::{address_space, members, scalar_of};
use crate::abi;
use crate::argument::Element;
use crate::arithmetic::{Word, low_bits};
use crate::bytes::{Bytes, MAX_REGION};
use crate::image::Home;
use crate::memory::Region;
use crate::outcome::{Output, Record};
use crate::pointers::Pointers;
use crate::shape::{Part, Scalar};

impl Translator<'_> {
    pub(super) fn address_of_name(&mut self, name: &Identifier) -> Supported<u64> {
        self.address_of(
            self.module
                .id(name)
                .ok_or_else(|| format!("a use of @{name}, which the module lacks"))?,
        )
    }

    pub(super) fn address_of(&mut self, id: SymbolId) -> Supported<u64> {
        if let Some(&address) = self.addresses.get(&id) {
            return Ok(address);
        }
        let name = &self.module[id].name;
        let op = self
            .module
            .loaded(id)
            .ok_or_else(|| format!("a use of @{name}, which is erased or not loaded"))?;
        let address = match op.opcode(self.ctx) {
            Opcode::Function => {
                self.pending.push_back(Pending::Function(Function(op)));
                self.function_count += 1;
                abi::function_address(self.function_count - 1)
            }
            Opcode::Global => self.place_variable(Global(op))?,
            _ => {
                // An alias that leads back to itself finds this.
                self.addresses.insert(id, 0);
                let target = self
                    .initial_value(Global(op))?
                    .first()
                    .and_then(|part| self.emitter.known(part.reg()));
                target.ok_or_else(|| format!("the alias @{name}"))?
            }
        };
        self.addresses.insert(id, address);
        Ok(address)
    }

    fn place_variable(&mut self, global: Global) -> Supported<u64> {
        let (ctx, module) = (self.ctx, self.module);
        let home = match address_space(module, global.address_space(ctx)) {
            Some(AddressSpace::Lds) => match self.lds.address(ctx, module, global) {
                Some(address) => return Ok(address),
                None => Home::Lds,
            },
            Some(AddressSpace::Private) => Home::Private,
            Some(AddressSpace::Constant32 | AddressSpace::Region) => Home::NearGlobal,
            _ => Home::Global,
        };
        let size = module.layout.of(ctx, global.value_type(ctx)).map_or(0, |layout| layout.size);
        let limit = if home == Home::Global { MAX_REGION } else { 1 << 24 };
        if size > limit {
            return Err(format!(
                "a use of {}, which has more than {limit} bytes",
                module.display_name(&global.identifier(ctx))
            ));
        }
        let base = self.image.reserve(home, size, global.0.alignment(ctx).unwrap_or(1).into())?;
        self.pending.push_back(Pending::Variable(Variable { global, home, base, size }));
        Ok(base)
    }

    pub(super) fn fill_variable(
        &mut self,
        Variable { global, home, base, size }: Variable,
    ) -> Result<(), String> {
        let (ctx, ty) = (self.ctx, global.value_type(self.ctx));
        let name = self.module.display_name(&global.identifier(ctx));
        let mut bytes = Bytes::zeros(size as usize);
        let filled = match global.initializer(ctx) {
            Initializer::None => self.write_constant(&mut bytes, 0, ty, &Constant::Undef),
            Initializer::Constant(constant) => self.write_constant(&mut bytes, 0, ty, &constant),
            Initializer::Computed(_) => self
                .initial_value(global)
                .and_then(|parts| self.write_parts(&mut bytes, 0, ty, &parts)),
        };
        filled
            .map_err(|what| format!("the initializer of {name} is not supported: it has {what}"))?;
        let writable = !global.is_constant(ctx);
        let plain_name =
            self.module.symbol(&global.identifier(ctx)).map(|symbol| symbol.name.plain());
        let variable = plain_name
            .map(Output::Variable)
            .filter(|_| matches!(home, Home::Global | Home::NearGlobal));
        let is_zero = bytes == Bytes::zeros(bytes.len());
        let is_blank = is_zero || bytes == Bytes::undefined(bytes.len());
        // The host may have filled it, or an earlier launch.
        let is_from_host = SymbolText::of(ctx, global.0).infix.contains("externally_initialized");
        let input = variable.clone().filter(|_| is_blank && is_from_host || is_zero && writable);
        if let Some(supply) = input.as_ref().and_then(|input| self.supplies.get(input)) {
            bytes = supply.bytes.cycled(bytes.len());
        }
        let output = variable.filter(|_| writable).map(|variable| Record {
            initial: Some(bytes.clone()),
            pointers: self.pointers_in(ty),
            ..Record::new(variable, self.element_of(ty))
        });
        self.image.place(
            home,
            Region { writable, input, is_from_host, ..Region::new(name, base, bytes) },
            output,
        );
        Ok(())
    }

    /// The type to show a variable as.
    fn element_of(&self, ty: TypeHandle) -> Element {
        match ty.kind(self.ctx) {
            TypeKind::Array(element, _) | TypeKind::Vector(element, _) => self.element_of(element),
            _ => scalar_of(self.ctx, self.module, ty)
                .ok()
                .and_then(Scalar::element)
                .unwrap_or(Element::U8),
        }
    }

    fn pointers_in(&self, ty: TypeHandle) -> Pointers {
        let size =
            |ty| self.module.layout.of(self.ctx, ty).map_or(0, |layout| layout.size as usize);
        match ty.kind(self.ctx) {
            TypeKind::Pointer(_) => Pointers::One(size(ty)),
            TypeKind::Array(element, _) | TypeKind::Vector(element, _) => {
                Pointers::Each(size(element), self.pointers_in(element).into())
            }
            TypeKind::Struct => Pointers::Fields(
                (members(self.ctx, self.module, ty).into_iter().flatten())
                    .map(|(offset, member)| (offset as usize, self.pointers_in(member)))
                    .collect(),
            ),
            _ => Pointers::None,
        }
    }

    fn initial_value(&mut self, global: Global) -> Supported<Vec<Part>> {
        match global.initializer(self.ctx) {
            Initializer::Computed(value) => {
                let ops = global
                    .initializer_block(self.ctx)
                    .map(|block| block.ops(self.ctx))
                    .unwrap_or_default();
                for op in ops.into_iter().filter(|op| op.opcode(self.ctx) != Opcode::Return) {
                    self.op(op, op.opcode(self.ctx))?;
                }
                self.parts(value)
            }
            Initializer::Constant(Constant::Symbol(name)) => {
                let address = self.address_of_name(&name)?;
                Ok(vec![self.emitter.integer(Scalar::Int(64), address as i64)])
            }
            _ => Err("an alias of something that is no symbol".into()),
        }
    }

    fn write_constant(
        &mut self,
        bytes: &mut Bytes,
        offset: u64,
        ty: TypeHandle,
        constant: &Constant,
    ) -> Supported<()> {
        let start = offset as usize;
        match (constant, ty.kind(self.ctx)) {
            (Constant::Zero, _) => {}
            (Constant::Undef | Constant::Poison, _) => {
                let size = self
                    .module
                    .layout
                    .of(self.ctx, ty)
                    .map_or(0, |layout| layout.store_size as usize);
                bytes.undefine(start..start + size);
            }
            (Constant::Bytes(values), _) => bytes.copy_in(start, values),
            (Constant::Aggregate(values), TypeKind::Array(..) | TypeKind::Struct) => {
                for ((inner, member), value) in members(self.ctx, self.module, ty)?.zip(values) {
                    self.write_constant(bytes, offset + inner, member, value)?;
                }
            }
            _ => {
                let parts = self.constant(ty, constant)?;
                self.write_parts(bytes, offset, ty, &parts)?;
            }
        }
        Ok(())
    }

    fn write_parts(
        &mut self,
        bytes: &mut Bytes,
        offset: u64,
        ty: TypeHandle,
        parts: &[Part],
    ) -> Supported<()> {
        let shape = self.shape(ty)?;
        for field in self.emitter.fields(&shape, parts) {
            let word = self
                .emitter
                .constant_word(field.reg)
                .ok_or("a constant expression that does not fold")?;
            bytes.write(offset as usize + field.offset, field.width, word);
        }
        Ok(())
    }

    pub(super) fn constant(&mut self, ty: TypeHandle, constant: &Constant) -> Supported<Vec<Part>> {
        let shape = self.shape(ty)?;
        let mut filled = |word: &dyn Fn(usize, u8) -> Word| {
            shape.scalars.iter().map(|&scalar| self.emitter.filled(scalar, word)).collect()
        };
        Ok(match constant {
            Constant::Zero => filled(&|_, _| Word::ZERO),
            Constant::Undef => filled(&|_, width| Word::partial(0, low_bits(width))),
            Constant::Poison => filled(&|_, _| Word::POISON),
            Constant::Float(bits) => filled(&|_, _| Word::new(*bits as u64)),
            Constant::Int(value) if value.bw() <= 64 => {
                filled(&|_, width| Word::new(value.to_u64() & low_bits(width)))
            }
            Constant::Int(value) => {
                let digits = value
                    .to_string(10, false)
                    .parse::<num_bigint::BigUint>()
                    .map_err(|error| error.to_string())?
                    .to_u64_digits();
                filled(&|index, _| Word::new(digits.get(index).copied().unwrap_or(0)))
            }
            Constant::Splat(element) => {
                vec![self.constant(ty.scalar(self.ctx), element)?; shape.scalars.len()].concat()
            }
            Constant::Symbol(name) => {
                let address = self.address_of_name(name)?;
                shape
                    .scalars
                    .iter()
                    .map(|&scalar| self.emitter.integer(scalar, address as i64))
                    .collect()
            }
            Constant::Bytes(_) | Constant::Aggregate(_) => {
                let mut parts = Vec::new();
                for index in 0.. {
                    let (Some(member), Some(value)) =
                        (ty.member(self.ctx, index as u64), constant.member(index))
                    else {
                        break;
                    };
                    parts.extend(self.constant(member, &value)?);
                }
                parts
            }
        })
    }
}
