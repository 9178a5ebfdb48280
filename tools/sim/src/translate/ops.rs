//! LLVM's instructions.

use pliron::operation::Operation;
use wavefold_dialects::prelude::*;
use wavefold_dialects::{Access, Gep, interfaces};
use wavefold_target::AddressSpace;

use super::emitter::Supported;
use super::harmless_loads::{Need, later_uses};
use super::translator::Translator;
use super::types::address_space;
use crate::arithmetic::{IntOp, Relations};
use crate::program::{Action, Manner, Space};
use crate::races::Synchronization;
use crate::shape::{Part, Scalar, Shape};

/// An element of a vector operand, or a scalar operand that stands for all elements.
fn element(parts: &[Part], index: usize) -> &Part {
    &parts[index.min(parts.len() - 1)]
}

impl Translator<'_> {
    /// Emits the instructions of an op that is no terminator, and records its results.
    pub(super) fn op(&mut self, op: OpPtr, opcode: Opcode) -> Supported<()> {
        let ctx = self.ctx;
        let results: Vec<Value> = op.deref(ctx).results().collect();
        let operands = self.all_parts(&op.operands(ctx))?;
        let shape = match results.first() {
            Some(result) => self.shape(result.get_type(ctx))?,
            None => Default::default(),
        };
        self.emitter.result_is_used = results.iter().any(|result| result.is_used(ctx));
        let mut parts = match opcode {
            _ if opcode.is_literal() => {
                let constant =
                    Constant::of_op(ctx, op, opcode).ok_or("a constant of another dialect")?;
                self.constant(op.result_type(ctx), &constant)?
            }
            _ if opcode.is_atomic() => {
                self.atomic(Atomic::of(ctx, op).ok_or_else(|| self.op_name(op))?)?
            }
            Opcode::Call => {
                self.call(Call::of(ctx, op).ok_or_else(|| self.op_name(op))?, &shape)?
            }
            Opcode::Other => match interfaces::control_of(ctx, op) {
                Some(control) => self.regions(op, control)?,
                None => self.foreign(op, operands)?,
            },
            _ => self.instruction(op, opcode, &operands, &shape)?,
        };
        self.question_narrow_ballot(op, &parts);
        for result in results.into_iter().rev() {
            let shape = self.shape(result.get_type(ctx))?;
            let fits = |(part, scalar): (&Part, &Scalar)| {
                part.words.len() == scalar.word_widths().count() && part.width() == scalar.width()
            };
            let start = (parts.len().checked_sub(shape.scalars.len()))
                .filter(|&start| parts[start..].iter().zip(&shape.scalars).all(fits))
                .ok_or_else(|| format!("{} with these types", self.op_name(op)))?;
            self.values.insert(result, parts.split_off(start));
        }
        Ok(())
    }

    pub(super) fn op_name(&self, op: OpPtr) -> String {
        Operation::get_opid(op, self.ctx).to_string()
    }

    fn instruction(
        &mut self,
        op: OpPtr,
        opcode: Opcode,
        operands: &[Vec<Part>],
        shape: &Shape,
    ) -> Supported<Vec<Part>> {
        let ctx = self.ctx;
        Ok(match (opcode, operands) {
            (Opcode::Aggregate, _) => operands.concat(),
            (Opcode::Fence, _) => {
                let access = Access::of_fence(ctx, op);
                self.emitter.fence(Synchronization::of(&access, access.ordering));
                Vec::new()
            }
            (Opcode::Bitcast, [value]) => self.emitter.bitcast(value, &shape.scalars),
            (Opcode::ExtractValue, [aggregate]) => aggregate
                [self.member_range(op.operand(ctx, 0).get_type(ctx), &op.value_indices(ctx))?]
            .to_vec(),
            (Opcode::InsertValue, [aggregate, member]) => {
                let range = self.member_range(op.result_type(ctx), &op.value_indices(ctx))?;
                [&aggregate[..range.start], member, &aggregate[range.end..]].concat()
            }
            (Opcode::ExtractElement, [vector, index]) => {
                vec![self.extract_element(vector, &index[0])]
            }
            (Opcode::InsertElement, [vector, value, index]) => {
                self.insert_element(vector, &value[0], &index[0])
            }
            (Opcode::ShuffleVector, _) => {
                let (both, poison) = (operands.concat(), self.emitter.poison(shape.scalars[0]));
                op.shuffle_mask(ctx)
                    .into_iter()
                    .map(|index| both.get(index as usize).unwrap_or(&poison).clone())
                    .collect()
            }
            (Opcode::Gep, [base, ..]) => self.gep(Gep(op), base, shape)?,
            (Opcode::Alloca, [count]) => {
                let (size, align) = self.size_and_align(op.allocated_type(ctx))?;
                let (slot, align) = (
                    self.emitter.fresh(shape.scalars[0]),
                    op.alignment(ctx).map_or(align, u64::from),
                );
                self.emitter.push(Action::Alloca {
                    result: slot.reg(),
                    count: count[0].reg(),
                    size,
                    align,
                });
                vec![slot]
            }
            (Opcode::Load, [pointer]) => {
                let (pointer, manner) = (
                    self.emitter.pointer(&pointer[0], self.casts)?,
                    self.manner(op, op.result_type(ctx))?,
                );
                let may_race = pointer.space != Space::Private && !manner.invariant;
                if let Some(needs) = may_race.then(|| later_uses(ctx, op)).flatten() {
                    for Need { user, unless } in needs {
                        self.needs.entry(user).or_default().push((self.emitter.site, unless));
                    }
                    self.emitter.push(Action::HoldRaces);
                }
                self.emitter.load(pointer, shape, manner)
            }
            (Opcode::Store, [value, pointer]) => {
                let ty = op.operand(ctx, 0).get_type(ctx);
                let (shape, manner) = (self.shape(ty)?, self.manner(op, ty)?);
                let pointer = self.emitter.pointer(&pointer[0], self.casts)?;
                // A retry loop hands on the bits of a float, which must be compared as one.
                let cast = op.operand(ctx, 0).defined_by(ctx, Opcode::Bitcast);
                let source = cast.map(|cast| self.parts(cast.operand(ctx, 0))).transpose()?;
                let value = match source.as_deref() {
                    Some(float @ [Part { scalar: Scalar::Float(_), .. }]) if value.len() == 1 => {
                        float
                    }
                    _ => value,
                };
                self.emitter.store(pointer, &shape, manner, value);
                Vec::new()
            }
            _ if opcode.is_pure()
                && !matches!(opcode, Opcode::IsSpace | Opcode::Aperture | Opcode::LdsAddress) =>
            {
                let elements = shape.scalars.iter().enumerate().map(|(index, &result)| {
                    let operands: Vec<_> =
                        operands.iter().map(|parts| element(parts, index)).collect();
                    self.elementwise(op, opcode, &operands, result)
                });
                elements.collect::<Supported<_>>()?
            }
            _ => self.gpu_op(op, opcode, operands, shape)?,
        })
    }

    fn extract_element(&mut self, vector: &[Part], index: &Part) -> Part {
        let e = &mut self.emitter;
        let outside = e.poison(vector[0].scalar);
        if let Some(index) = e.known(index.reg()) {
            return vector.get(index as usize).cloned().unwrap_or(outside);
        }
        (0..).zip(vector).fold(outside, |others, (position, element)| {
            let chosen = e.equals(index.reg(), position);
            e.select(chosen, element, &others)
        })
    }

    fn insert_element(&mut self, vector: &[Part], value: &Part, index: &Part) -> Vec<Part> {
        let e = &mut self.emitter;
        let (index, length) = (
            Part::new(Scalar::Int(64), index.reg()),
            e.integer(Scalar::Int(64), vector.len() as i64),
        );
        let inside = e.compare(Relations::LESS, false, &index, &length);
        let elements = (0..).zip(vector).map(|(position, element)| {
            let chosen = e.equals(index.reg(), position);
            let updated = e.select(chosen, value, element);
            e.only_if(inside.reg(), &updated)
        });
        elements.collect()
    }

    fn gep(&mut self, gep: Gep, base: &[Part], shape: &Shape) -> Supported<Vec<Part>> {
        const BYTES: Scalar = Scalar::Int(64);
        let offset = gep
            .offset(self.ctx, &self.module.layout)
            .ok_or("a getelementptr over a type with no size")?;
        let indices =
            self.all_parts(&offset.scaled.iter().map(|&(index, _)| index).collect::<Vec<_>>())?;
        let e = &mut self.emitter;
        let elements = (0..shape.scalars.len()).map(|position| {
            let mut terms =
                Vec::from_iter((offset.constant != 0).then(|| e.integer(BYTES, offset.constant)));
            for (index, &(_, stride)) in indices.iter().zip(&offset.scaled) {
                let index = e.resize(element(index, position), BYTES, true);
                terms.push(if stride == 1 {
                    index
                } else {
                    Part::new(BYTES, e.int_with(IntOp::Mul, 64, index.reg(), stride))
                });
            }
            terms.iter().fold(element(base, position).clone(), |pointer, term| {
                e.offset_pointer(&pointer, term)
            })
        });
        Ok(elements.collect())
    }

    fn manner(&self, op: OpPtr, ty: TypeHandle) -> Supported<Manner> {
        let align = match op.alignment(self.ctx) {
            Some(align) => align.into(),
            None => self.size_and_align(ty)?.1,
        };
        let space = op
            .operands(self.ctx)
            .pop()
            .and_then(|pointer| pointer.get_type(self.ctx).address_space(self.ctx));
        let space = space.and_then(|number| address_space(self.module, number));
        let invariant = matches!(space, Some(AddressSpace::Constant | AddressSpace::Constant32))
            || op.metadata(self.ctx, "invariant.load").is_some();
        Ok(Manner {
            align,
            atomic: None,
            is_guess: self.guesses.contains(&op),
            volatile: op.flags(self.ctx).contains(Flags::VOLATILE),
            invariant,
        })
    }

    fn atomic(&mut self, atomic: Atomic) -> Supported<Vec<Part>> {
        let (ctx, access) = (self.ctx, atomic.access(self.ctx));
        let (shape, address) =
            (self.shape(atomic.value_type(ctx))?, self.part(atomic.pointer(ctx))?);
        let pointer = self.emitter.pointer(&address, self.casts)?;
        let orderings = [access.ordering, access.failure.unwrap_or(access.ordering)];
        let manner = Manner {
            align: access.align.unwrap_or(1).into(),
            atomic: Some(orderings.map(|ordering| Synchronization::of(&access, ordering))),
            volatile: access.volatile,
            ..Manner::PLAIN
        };
        if atomic.opcode == Opcode::AtomicLoad {
            return Ok(self.emitter.load(pointer, &shape, manner));
        }
        let value = self.parts(atomic.value(ctx))?;
        match (atomic.opcode, access.kind) {
            (Opcode::AtomicRmw, Some(kind)) => {
                self.emitter.update(pointer, &shape, manner, kind, &value)
            }
            (Opcode::AtomicCmpxchg, _) => {
                let expected = self.parts(atomic.expected(ctx))?;
                Ok(self.emitter.compare_swap(pointer, &shape, manner, &expected, &value))
            }
            _ => {
                self.emitter.store(pointer, &shape, manner, &value);
                Ok(Vec::new())
            }
        }
    }
}
