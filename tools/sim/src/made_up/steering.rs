//! Other inputs that may get a run past the branch or the fault that it stopped at.
//!
//! The condition is traced back to the parameters and buffers that it depends on. Each of those is
//! then tried at and around the constants that the condition compares with.

use rustc_hash::FxHashSet;
use wavefold_dialects::prelude::*;
use wavefold_dialects::{Gep, Module, edges, incoming, phi_inputs, switch_cases};

use super::filling::Filling;
use super::plan::Plan;
use crate::outcome::Output;
use crate::parameters::Parameter;
use crate::results::Run;

/// The most values that one condition is traced through, and the most constants taken from them.
const MOST_VALUES: usize = 128;
const MOST_CONSTANTS: usize = 3;
/// Tried besides. The last is beyond every work-item's index.
const USUAL: [i64; 3] = [0, 1, 4096];

#[derive(Clone, PartialEq)]
enum Input {
    /// By parameter and byte.
    Scalar(usize, usize),
    Memory(Output),
}

/// What some values depend on, the nearest first.
#[derive(Default)]
struct Trace {
    inputs: Vec<Input>,
    constants: Vec<i64>,
}

pub(super) struct Steering<'a> {
    ctx: &'a Context,
    module: &'a Module,
    values: Vec<Value>,
    parameters: &'a [Parameter],
    plan: &'a Plan,
}

impl<'a> Steering<'a> {
    pub fn new(
        ctx: &'a Context,
        module: &'a Module,
        kernel: Function,
        parameters: &'a [Parameter],
        plan: &'a Plan,
    ) -> Self {
        Self { ctx, module, values: kernel.parameters(ctx), parameters, plan }
    }

    /// Plans that differ in one input each, the likeliest first.
    pub fn proposals(&self, run: &Run, is_wanted: &dyn Fn(OpPtr) -> bool) -> Vec<Plan> {
        let stops = match &run.fault {
            Some((_, op)) => vec![*op],
            None => self.guards(run, is_wanted),
        };
        let lists: Vec<Vec<Plan>> =
            stops.into_iter().flat_map(|op| self.proposals_at(op)).collect();
        // Each input gets its first try before any gets its second.
        let rounds = 0..lists.iter().map(Vec::len).max().unwrap_or(0);
        rounds
            .flat_map(|round| lists.iter().filter_map(move |list| list.get(round).cloned()))
            .collect()
    }

    /// The branches that ran, but never went the way that leads to a wanted op or to a call.
    fn guards(&self, run: &Run, is_wanted: &dyn Fn(OpPtr) -> bool) -> Vec<OpPtr> {
        let (ctx, reached) = (self.ctx, FxHashSet::from_iter(run.outcome.reached.iter().copied()));
        let is_call = |op| Call::of(ctx, op).is_some_and(|call| call.intrinsic(ctx).is_none());
        let goals =
            run.ops.iter().filter(|&&op| !reached.contains(&op) && (is_wanted(op) || is_call(op)));
        let mut blocks: Vec<BlockPtr> = goals.map(|op| op.block(ctx)).collect();
        let (mut seen, mut guards) = (FxHashSet::default(), Vec::new());
        blocks.reverse();
        while let Some(block) = blocks.pop() {
            for (branch, _) in incoming(ctx, block).into_iter().filter(|(op, _)| seen.insert(*op)) {
                if !reached.contains(&branch) {
                    blocks.push(branch.block(ctx));
                } else if edges(ctx, branch).len() > 1 {
                    guards.push(branch);
                }
            }
        }
        guards
    }

    /// A list for each input that the op depends on.
    fn proposals_at(&self, op: OpPtr) -> Vec<Vec<Plan>> {
        let (ctx, opcode, mut trace) = (self.ctx, op.opcode(self.ctx), Trace::default());
        if opcode == Opcode::Switch {
            trace.constants.extend(switch_cases(ctx, op).iter().map(|case| case.to_i64()));
        }
        let count = if opcode.is_terminator() { 1 } else { usize::MAX };
        self.trace(op.operands(ctx).into_iter().take(count).collect(), &mut trace);
        let Trace { inputs, constants } = trace;
        let proposals = |input| match input {
            Input::Scalar(index, byte) => {
                let near = [1, -1]
                    .into_iter()
                    .flat_map(|step| constants.iter().map(move |it| it.wrapping_add(step)));
                let values = constants.iter().copied().chain(USUAL).chain(near);
                values
                    .map(|value| {
                        self.plan.with(|plan| _ = plan.scalars.insert((index, byte), value))
                    })
                    .collect()
            }
            Input::Memory(input) => {
                let around = constants.iter().map(|&constant| Filling::Around(constant));
                let fillings = around.chain([
                    Filling::Zeros,
                    Filling::Counting,
                    Filling::Around(1),
                    Filling::Large,
                ]);
                let steer = |filling| {
                    self.plan.with(|plan| {
                        plan.supplies
                            .get_mut(&input)
                            .into_iter()
                            .for_each(|it| it.steered = Some(filling))
                    })
                };
                fillings.map(steer).collect()
            }
        };
        inputs.into_iter().map(proposals).collect()
    }

    fn trace(&self, mut values: Vec<Value>, trace: &mut Trace) {
        let (ctx, mut next) = (self.ctx, 0);
        while let Some(&value) = values.get(next).filter(|_| next < MOST_VALUES) {
            next += 1;
            let (input, sources) = match value.definition(ctx) {
                None => {
                    let index = self
                        .parameter(value)
                        .filter(|&index| self.parameters[index].space().is_none());
                    let inputs = phi_inputs(ctx, value).into_iter().map(|(_, input)| input);
                    (index.map(|index| Input::Scalar(index, 0)), inputs.collect())
                }
                Some((opcode, op)) => {
                    let operands = op.operands(ctx);
                    if matches!(opcode, Opcode::ICmp | Opcode::FCmp)
                        && trace.constants.len() < MOST_CONSTANTS
                    {
                        let constants =
                            operands.iter().filter_map(|&operand| self.constant(operand));
                        let new: Vec<_> =
                            constants.filter(|it| !trace.constants.contains(it)).collect();
                        trace.constants.extend(new);
                    }
                    let pointer = Atomic::of(ctx, op).map(|atomic| atomic.pointer(ctx));
                    let pointer = pointer.or_else(|| (opcode == Opcode::Load).then(|| operands[0]));
                    (pointer.and_then(|pointer| self.memory(pointer)), operands)
                }
            };
            trace.inputs.extend(input.filter(|input| !trace.inputs.contains(input)));
            for source in sources {
                if !values.contains(&source) {
                    values.push(source);
                }
            }
        }
    }

    fn parameter(&self, value: Value) -> Option<usize> {
        self.values.iter().position(|&parameter| parameter == value)
    }

    fn constant(&self, value: Value) -> Option<i64> {
        let (opcode, op) = value.definition(self.ctx).filter(|(opcode, _)| opcode.is_literal())?;
        match (Constant::of_op(self.ctx, op, opcode)?, value.type_kind(self.ctx)) {
            (Constant::Float(bits), TypeKind::Float(FloatKind::Float)) => {
                Some(f32::from_bits(bits as u32) as i64)
            }
            (Constant::Float(bits), TypeKind::Float(FloatKind::Double)) => {
                Some(f64::from_bits(bits as u64) as i64)
            }
            _ => value.as_int(self.ctx).map(|value| value as i64),
        }
    }

    /// The input that a load through this pointer most likely reads.
    fn memory(&self, mut pointer: Value) -> Option<Input> {
        let (ctx, mut byte) = (self.ctx, 0i64);
        for _ in 0..MOST_VALUES {
            pointer = match (pointer.definition(ctx), self.parameter(pointer)) {
                (_, Some(index)) if self.parameters[index].by_reference => {
                    return Some(Input::Scalar(index, byte.try_into().ok()?));
                }
                (_, Some(index)) => return Some(Input::Memory(Output::Argument(index))),
                (Some((Opcode::AddressOf, op)), _) => {
                    let name = self.module.symbol(&op.symbol(ctx))?.name.plain();
                    return Some(Input::Memory(Output::Variable(name)));
                }
                (Some((Opcode::Gep, op)), _) => {
                    byte = byte.wrapping_add(Gep(op).offset(ctx, &self.module.layout)?.constant);
                    op.operand(ctx, 0)
                }
                (Some((Opcode::AddrSpaceCast, op)), _) => op.operand(ctx, 0),
                (Some((Opcode::Select, op)), _) => op.operand(ctx, 1),
                (Some(_), _) => return None,
                (None, _) => phi_inputs(ctx, pointer).first()?.1,
            };
        }
        None
    }
}
