//! The uses of a flat pointer that its twin can take over.

use std::{any::TypeId, rc::Rc};

use pliron::operation::Operation;
use wavefold_analysis::Derivation;
use wavefold_dialects::{OpcodeSet, amdgpu::Space, prelude::*};
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, require};
use wavefold_target::AddressSpace;

use super::inference::{Inference, VOLATILE};

/// `load (cast p to flat)`  =>  `load p`, and likewise for stores and atomics.
pub(super) struct NarrowAccess(pub Rc<Inference>);

impl Pattern for NarrowAccess {
    const NAME: &'static str = "narrow-access";
    type Root = AnyOp;
    type Plan = (usize, AddressSpace);

    fn op_types(&self) -> Vec<TypeId> {
        Atomic::OPCODES.union(OpcodeSet::of(&[Opcode::Load, Opcode::Store])).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Self::Plan> {
        let opcode = op.opcode(ctx);
        let operand = usize::from(matches!(opcode, Opcode::Store | Opcode::AtomicStore));
        let space = self.0.operand(ctx, op, operand)?.space;
        let is_volatile = Atomic::of(ctx, op)
            .map_or(op.flags(ctx).contains(Flags::VOLATILE), |atomic| atomic.access(ctx).volatile);
        require!(!is_volatile, VOLATILE);
        require!(
            !space.is_read_only() || matches!(opcode, Opcode::Load | Opcode::AtomicLoad),
            "it writes through a pointer to constant memory"
        );
        Ok((operand, space))
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (operand, space): Self::Plan) {
        let twin = self.0.twin(b, op, operand, space);
        Operation::replace_operand(op, b.ctx, operand, twin);
    }
}

/// `icmp p, q`  =>  the same on their twins, so that a loop need not carry both.
pub(super) struct NarrowComparison(pub Rc<Inference>);

impl Pattern for NarrowComparison {
    const NAME: &'static str = "narrow-comparison";
    type Root = pliron_llvm::ops::ICmpOp;
    type Plan = AddressSpace;

    fn check(&self, ctx: &Context, root: Self::Root) -> Match<AddressSpace> {
        let op = root.get_operation();
        let exact = |operand| self.0.operand(ctx, op, operand).ok().filter(|flat| flat.is_exact());
        let (Some(left), Some(right)) = (exact(0), exact(1)) else { return Err(Miss::unrelated()) };
        require!(left.space == right.space);
        // Null is the lowest flat address, but the highest of a segment.
        let keeps_order = match op.icmp_predicate(ctx) {
            ICmp::EQ | ICmp::NE => true,
            ICmp::ULT | ICmp::ULE | ICmp::UGT | ICmp::UGE => {
                !left.origin.may_be_null && !right.origin.may_be_null
            }
            _ => false,
        };
        require!(keeps_order || !left.space.is_segment());
        Ok(left.space)
    }

    fn rewrite(&self, b: &mut Builder, root: Self::Root, space: AddressSpace) {
        let op = root.get_operation();
        for operand in [0, 1] {
            let twin = self.0.twin(b, op, operand, space);
            Operation::replace_operand(op, b.ctx, operand, twin);
        }
    }
}

/// `is_space p`  =>  a constant, or a test for null, which is in no space.
pub(super) struct FoldSpaceTest(pub Rc<Inference>);

impl Pattern for FoldSpaceTest {
    const NAME: &'static str = "fold-space-test";
    type Root = wavefold_dialects::amdgpu::IsSpaceOp;
    /// The answer, unless it hangs on null.
    type Plan = Option<bool>;

    fn check(&self, ctx: &Context, root: Self::Root) -> Match<Option<bool>> {
        let op = root.get_operation();
        let (flat, Space(asked)) = (self.0.operand(ctx, op, 0)?, op.props(ctx));
        if flat.space != asked || !flat.origin.may_be_null {
            return Ok(Some(flat.space == asked));
        }
        require!(
            flat.is_exact(),
            "its pointer may be an offset from null",
            "mark the offset `inbounds`"
        );
        Ok(None)
    }

    fn rewrite(&self, b: &mut Builder, root: Self::Root, answer: Option<bool>) {
        let (op, flat) = (root.get_operation(), ty::pointer(b.ctx, 0));
        let answer = answer.map(|answer| b.bool(answer)).unwrap_or_else(|| {
            let null = b.constant(flat, Constant::Zero);
            b.icmp(ICmp::NE, op.operand(b.ctx, 0), null)
        });
        b.replace(op, answer);
    }
}

/// `cast (cast p to flat) to its space`  =>  `p`.
pub(super) struct FoldCastBack(pub Rc<Inference>);

impl Pattern for FoldCastBack {
    const NAME: &'static str = "fold-cast-back";
    type Root = AnyOp;
    type Plan = AddressSpace;

    fn op_types(&self) -> Vec<TypeId> {
        Opcode::AddrSpaceCast.op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<AddressSpace> {
        let flat = self.0.operand(ctx, op, 0).map_err(|_| Miss::unrelated())?;
        require!(op.result_type(ctx).kind(ctx) == TypeKind::Pointer(flat.space.number()));
        require!(flat.is_exact() || !flat.origin.may_be_null);
        // The cast of a pointer from the host is its twin already.
        require!(flat.derivation != Derivation::Root);
        Ok(flat.space)
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, space: AddressSpace) {
        let twin = self.0.twin(b, op, 0, space);
        // In unreachable code, two casts may stand on each other.
        if twin != op.result(b.ctx) {
            b.replace_results(op, vec![twin]);
        }
    }
}
