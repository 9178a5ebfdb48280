//! Calls of functions, intrinsics and inline assembly, and the ops of other dialects.

use pliron::op::op_cast;
use pliron::operation::Operation;
use wavefold_dialects::prelude::*;
use wavefold_dialects::{Intrinsic, Md, interfaces, llx};

use super::emitter::Supported;
use super::intrinsics::IntrinsicCall;
use super::translator::Translator;
use crate::foreign::SimulatedOp;
use crate::program::{Action, Opaque};
use crate::races::Synchronization;
use crate::shape::{Part, Shape, words};

impl Translator<'_> {
    pub(super) fn call(&mut self, call: Call, shape: &Shape) -> Supported<Vec<Part>> {
        let (ctx, values) = (self.ctx, call.arguments(self.ctx));
        let mut arguments = self.all_parts(&values)?;
        let callee = match call.callee(ctx) {
            Callee::Intrinsic(name) => {
                let (intrinsic, meaning) = (Intrinsic::named(&name), call.op.meaning(ctx));
                if let Some(input) = meaning.input {
                    self.environment.require_input(&mut self.emitter, input);
                }
                if let Some(form) = intrinsic.form()
                    && let Some(results) = self.formed(form, &arguments, shape)?
                {
                    return Ok(results);
                }
                let stored = values.first().filter(|_| name.contains("buffer.store"));
                let stored = stored.map(|value| self.shape(value.get_type(ctx))).transpose()?;
                let signature = call.signature(ctx);
                let intrinsic = IntrinsicCall {
                    full_name: &name,
                    name: intrinsic.stem(),
                    meaning,
                    arguments: &arguments,
                    strings: values
                        .iter()
                        .filter_map(|&value| self.metadata_string(value))
                        .collect(),
                    aligns: [0, 1].map(|index| signature.param(index).number("align").unwrap_or(1)),
                    shape: stored.as_deref().unwrap_or(shape),
                    environment: &self.environment,
                    casts: self.casts,
                };
                return intrinsic.translate(&mut self.emitter);
            }
            Callee::Asm { template, constraints, .. } => {
                return self.inline_asm(&template, &constraints, &arguments, shape);
            }
            Callee::Direct(name) => {
                let address = self.address_of_name(&name)?;
                self.emitter.constant(address)
            }
            Callee::Indirect(pointer) => self.part(pointer)?.reg(),
        };
        // Only `va_start` leads to the further arguments, and a lane that reaches it stops there.
        if let Some((_, fixed, true)) = call.function_type(ctx).function_parts(ctx) {
            arguments.truncate(fixed.len());
        }
        let results = self.emitter.fresh_parts(&shape.scalars);
        self.emitter.push(Action::Call {
            callee,
            arguments: words(&arguments.concat()),
            results: words(&results),
        });
        Ok(results)
    }

    /// The string of a metadata argument such as `!{!"exec"}`.
    fn metadata_string(&self, value: Value) -> Option<String> {
        let llx::Template(pieces) =
            value.defined_by(self.ctx, Opcode::Metadata)?.try_props(self.ctx)?;
        let node = self
            .module
            .metadata
            .resolve(&Md::parse(pieces.first()?.trim_start_matches("metadata").trim()));
        node.operands().first().unwrap_or(&node).as_str().map(String::from)
    }

    /// Assembly that only hides a value from the optimizer: it does nothing, or moves in a zero.
    /// Or a barrier, as MLIR writes one.
    fn inline_asm(
        &mut self,
        template: &str,
        constraints: &str,
        arguments: &[Vec<Part>],
        shape: &Shape,
    ) -> Supported<Vec<Part>> {
        let unsupported = || format!("inline assembly {template:?}");
        let statements = template.lines().filter_map(|line| line.split(';').next()).map(str::trim);
        let idle = |statement: &&str| {
            statement.is_empty()
                || statement.starts_with("s_nop")
                || statement.starts_with("s_wait")
        };
        if statements.clone().any(|statement| statement.starts_with("s_wait")) {
            self.emitter.fence(Synchronization::WAIT);
        }
        match statements.filter(|statement| !idle(statement)).collect::<Vec<_>>()[..] {
            [] => {
                let inputs =
                    constraints.split(',').filter(|constraint| !constraint.starts_with(['=', '~']));
                let mut tied: Vec<(usize, &Vec<Part>)> = inputs
                    .zip(arguments)
                    .filter_map(|(output, parts)| Some((output.parse().ok()?, parts)))
                    .collect();
                tied.sort_by_key(|&(output, _)| output);
                let results: Vec<Part> =
                    tied.into_iter().flat_map(|(_, parts)| parts.clone()).collect();
                if results.iter().map(|part| part.scalar).eq(shape.scalars.iter().copied()) {
                    Ok(results)
                } else {
                    Err(unsupported())
                }
            }
            ["s_barrier"] | ["s_barrier_signal -1", "s_barrier_wait -1"] => {
                self.emitter.barrier();
                Ok(Vec::new())
            }
            ["v_mov_b32 $0, 0" | "s_mov_b32 $0, 0" | "s_mov_b64 $0, 0"] => {
                Ok(shape.scalars.iter().map(|&scalar| self.emitter.integer(scalar, 0)).collect())
            }
            _ => Err(unsupported()),
        }
    }

    pub(super) fn foreign(&mut self, op: OpPtr, operands: Vec<Vec<Part>>) -> Supported<Vec<Part>> {
        let (ctx, object) = (self.ctx, Operation::get_op_dyn(op, self.ctx));
        let simulated = op_cast::<dyn SimulatedOp>(&*object)
            .ok_or_else(|| format!("{}, which does not implement SimulatedOp", self.op_name(op)))?;
        let mut operands: Vec<_> = operands.iter().map(|parts| words(parts)).collect();
        if let Some(variable) = interfaces::lds_variable_of(ctx, op) {
            let address = self.address_of_name(&variable)?;
            operands.push(vec![self.emitter.constant(address)]);
        }
        let (mut parts, mut results) = (Vec::new(), Vec::new());
        for ty in op.deref(ctx).result_types() {
            let shape = self.shape(ty)?;
            let result = self.emitter.fresh_parts(&shape.scalars);
            results.push(
                words(&result).into_iter().zip(shape.words().map(|(_, width)| width)).collect(),
            );
            parts.extend(result);
        }
        self.emitter.push(Action::Foreign {
            semantics: Opaque(simulated.semantics(ctx)),
            operands,
            results,
        });
        Ok(parts)
    }
}
