//! The known bits and the bounds of integers and addresses.

mod arithmetic;
mod conditions;
mod known;
mod predicates;
mod promises;

use std::cell::Cell;

use wavefold_dialects::{
    Form, Gep, Intrinsic, ModuleInfo, OpcodeSet, Param, phi_inputs, prelude::*,
};
use wavefold_pass::Facts;

use self::conditions::Conditions;
pub use self::known::Known;
pub(crate) use self::promises::launch_input_alignment;
use crate::parameters::Parameters;

/// How many ops deep one question looks.
const DEPTH: u32 = 8;
/// How many values it looks at in all, which keeps a pass that asks of every op linear.
const MOST_VALUES: u32 = 64;
/// The most edges into a phi, and the most phis in its block, for it to be followed.
const MOST_EDGES: usize = 8;
const MOST_PHIS: usize = 256;

/// Answers what is [`Known`] of the values of one function. It remembers no answer, so no rewrite
/// outdates it.
pub struct Integers<'a> {
    module: &'a ModuleInfo,
    facts: Facts,
    parameters: Parameters,
}

impl<'a> Integers<'a> {
    /// Looks at nothing yet.
    pub fn new(function: Function, module: &'a ModuleInfo, facts: &Facts) -> Self {
        Self { module, facts: facts.clone(), parameters: Parameters::of(function) }
    }

    /// What is known of an integer of up to 128 bits, or of the low bits of a pointer's address.
    /// Of a value of another type nothing is.
    pub fn of(&self, ctx: &Context, value: Value) -> Known {
        self.question(ctx).value(value, &Conditions::default(), DEPTH)
    }

    /// The same, with what the branches that lead to `user` add. That holds only there.
    pub fn at(&self, ctx: &Context, value: Value, user: OpPtr) -> Known {
        self.question(ctx).value(value, &Conditions::in_block(ctx, user.block(ctx), None), DEPTH)
    }

    /// What is known of the low bits of the bytes that a `getelementptr` adds to its base.
    pub fn offset(&self, ctx: &Context, gep: Gep) -> Known {
        self.question(ctx).offset(gep, &Conditions::default(), DEPTH)
    }

    fn question<'q>(&'q self, ctx: &'q Context) -> Question<'q> {
        Question { ctx, integers: self, budget: Cell::new(MOST_VALUES) }
    }
}

/// Addresses are followed in this many bits, which no space's offsets have fewer of.
const ADDRESS_BITS: u32 = 32;

struct Question<'a> {
    ctx: &'a Context,
    integers: &'a Integers<'a>,
    budget: Cell<u32>,
}

impl Question<'_> {
    fn value(&self, value: Value, conditions: &Conditions, depth: u32) -> Known {
        let ctx = self.ctx;
        let width = match value.type_kind(ctx) {
            TypeKind::Int(width @ ..=128) => width,
            TypeKind::Pointer(_) => return unbounded(self.address(value, conditions, depth)),
            _ => return Known::any(128),
        };
        if let Some(constant) = value.as_uint(ctx) {
            return Known::constant(width, constant);
        }
        let known = self.defined(value, width, conditions, depth).unwrap_or(Known::any(width));
        conditions.on(value).fold(known, |known, (predicate, bound)| {
            known.given(predicate, self.value(bound, &Conditions::default(), depth / 2))
        })
    }

    fn address(&self, pointer: Value, conditions: &Conditions, depth: u32) -> Known {
        self.defined(pointer, ADDRESS_BITS, conditions, depth).unwrap_or(Known::any(ADDRESS_BITS))
    }

    /// What follows from the definition of a value of this width.
    fn defined(
        &self,
        value: Value,
        width: u32,
        conditions: &Conditions,
        depth: u32,
    ) -> Option<Known> {
        use Opcode::*;
        let (ctx, Integers { module, facts, parameters }) = (self.ctx, self.integers);
        let depth = depth.checked_sub(1)?;
        self.budget.set(self.budget.get().checked_sub(1)?);
        let any = Known::any(width);
        if let Some((_, attributes)) = parameters.get(ctx, value) {
            return Some(promises::with_attributes(any, width, attributes));
        }
        let Some((opcode, op)) = value.definition(ctx) else {
            return self.phi(value, width, depth);
        };
        let operand = |index| self.value(op.operand(ctx, index), conditions, depth);
        let within = |(min, max)| any.within(min, max);
        Some(match opcode {
            _ if OpcodeSet::INT_BINARY.contains(opcode) => {
                operand(0).binary(opcode, op.flags(ctx), operand(1))
            }
            Trunc | ZExt | PtrToInt | IntToPtr => operand(0).resize(width),
            SExt => operand(0).resize_signed(width),
            ICmp => {
                Known::constant(1, operand(0).compare(op.icmp_predicate(ctx), operand(1))?.into())
            }
            Select => operand(1).resize(width).or_else(operand(2).resize(width)),
            Gep => {
                let offset = self.offset(wavefold_dialects::Gep(op), conditions, depth);
                operand(0).resize(width).binary(Add, Flags::empty(), offset.resize(width))
            }
            Alloca => promises::aligned(any, op.alignment(ctx).map(u64::from)),
            Load => promises::with_metadata(any, width, ctx, op, module),
            Id => within(promises::id_bounds(facts, op.props(ctx))),
            LaneRank => within((0, promises::wave_sizes(facts).1 - 1)),
            LaneCount => within((1, promises::wave_sizes(facts).1)),
            Call => {
                let call = wavefold_dialects::Call::of(ctx, op)?;
                let computed = self.intrinsic(call, width, &operand).unwrap_or(any);
                let result = Param { words: call.signature(ctx).result, ty: None };
                let known = promises::with_attributes(computed, width, &result);
                promises::with_metadata(known, width, ctx, op, module)
            }
            _ => return None,
        })
    }

    fn intrinsic(
        &self,
        call: Call,
        width: u32,
        argument: &dyn Fn(usize) -> Known,
    ) -> Option<Known> {
        let (ctx, any) = (self.ctx, Known::any(width));
        let name = call.intrinsic(ctx)?;
        let intrinsic = Intrinsic::named(&name);
        if let Some(Form::Id(id)) = intrinsic.form() {
            let (min, max) = promises::id_bounds(&self.integers.facts, id);
            return Some(any.within(min, max));
        }
        let both = || (argument(0).resize(width), argument(1).resize(width));
        let extreme = |predicate: ICmp| {
            let (left, right) = both();
            left.or_else(right).given(predicate.clone(), left).given(predicate, right)
        };
        Some(match intrinsic.stem() {
            "umin" => extreme(ICmp::ULE),
            "umax" => extreme(ICmp::UGE),
            "smin" => extreme(ICmp::SLE),
            "smax" => extreme(ICmp::SGE),
            "ctpop" | "ctlz" | "cttz" => any.within(0, width.into()),
            "ptrmask" => {
                let (pointer, mask) = both();
                pointer.binary(Opcode::And, Flags::empty(), mask)
            }
            _ => promises::aligned(any, Some(launch_input_alignment(ctx, call)?)),
        })
    }

    /// A counter keeps the low zeros that its start and its step share.
    fn phi(&self, phi: Value, width: u32, depth: u32) -> Option<Known> {
        let (ctx, block) = (self.ctx, phi.defining_block()?);
        if block.num_preds(ctx) > MOST_EDGES || block.deref(ctx).get_num_arguments() > MOST_PHIS {
            return None;
        }
        // A switch may have any number of edges, and a foreign terminator may not tell what it passes.
        let is_plain = |from: BlockPtr| {
            matches!(from.terminator(ctx).opcode(ctx), Opcode::Br | Opcode::CondBr)
        };
        if !block.preds(ctx).into_iter().all(is_plain) {
            return None;
        }
        let (mut all, mut zeros) = (None::<Known>, width);
        for (from, input) in phi_inputs(ctx, phi) {
            // The conditions of the asker may speak of a later round.
            let conditions = Conditions::in_block(ctx, from, Some(block));
            let step = self.step(phi, input, depth);
            let depth = if step.is_some() { depth.min(1) } else { depth };
            let known = self.value(input, &conditions, depth).resize(width);
            zeros = zeros.min(step.unwrap_or(known).trailing_zeros());
            all = Some(all.map_or(known, |all| all.or_else(known)));
        }
        Some(all?.with_trailing_zeros(zeros))
    }

    /// What `next` adds to `phi`, or takes from it.
    fn step(&self, phi: Value, next: Value, depth: u32) -> Option<Known> {
        let (opcode, op) = next.definition(self.ctx)?;
        let none = Conditions::default();
        match (opcode, &op.operands(self.ctx)[..]) {
            (Opcode::Add | Opcode::Sub, &[from, step]) | (Opcode::Add, &[step, from])
                if from == phi =>
            {
                Some(self.value(step, &none, depth))
            }
            (Opcode::Gep, &[from, ..]) if from == phi => Some(self.offset(Gep(op), &none, depth)),
            _ => None,
        }
    }

    fn offset(&self, gep: Gep, conditions: &Conditions, depth: u32) -> Known {
        let Some(offset) = gep.offset(self.ctx, &self.integers.module.layout) else {
            return Known::any(128);
        };
        let constant = |value: u64| Known::constant(ADDRESS_BITS, value.into());
        let add = |sum: Known, (index, stride)| {
            let index = self.value(index, conditions, depth).resize_signed(ADDRESS_BITS);
            let bytes = index.binary(Opcode::Mul, Flags::empty(), constant(stride));
            sum.binary(Opcode::Add, Flags::empty(), bytes)
        };
        unbounded(offset.scaled.into_iter().fold(constant(offset.constant as u64), add))
    }
}

/// A number of which only these low bits are known.
fn unbounded(low: Known) -> Known {
    Known::any(128).with_bits(low.zeros(), low.ones())
}
