//! The uses of a flat pointer that its twin can take over.

use std::{any::TypeId, rc::Rc};

use pliron::operation::Operation;
use wavefold_dialects::{OpcodeSet, amdgpu::Space, prelude::*};
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, require};
use wavefold_target::AddressSpace;

use super::{Inference, origins::Origin};
use crate::pointers::space;

const VOLATILE: &str = "a volatile access keeps its address space";

impl Inference {
    /// The origin of one operand, if that is a single space.
    fn origin(&self, ctx: &Context, op: OpPtr, operand: usize) -> Match<Origin> {
        let origin = self.origins.of(ctx, op.operand(ctx, operand)).ok_or_else(Miss::unrelated)?;
        require!(
            origin.space != AddressSpace::Flat,
            "its pointer may be in more than one address space"
        );
        Ok(origin)
    }

    fn twin(&self, b: &mut Builder, op: OpPtr, operand: usize, space: AddressSpace) -> Value {
        self.twins.borrow_mut().get(b, &self.origins, op.operand(b.ctx, operand), space, op)
    }
}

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
        let Origin { space, .. } = self.0.origin(ctx, op, operand)?;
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

/// The same for intrinsics such as `llvm.memcpy`, whose name spells the spaces.
pub(super) struct NarrowIntrinsic(pub Rc<Inference>);

/// Each intrinsic with the argument that it writes through, and the one that says it is volatile.
const ACCESS_INTRINSICS: [(&str, Option<usize>, Option<usize>); 7] = [
    ("llvm.memcpy", Some(0), Some(3)),
    ("llvm.memmove", Some(0), Some(3)),
    ("llvm.memset", Some(0), Some(3)),
    ("llvm.masked.load", None, None),
    ("llvm.masked.store", Some(1), None),
    ("llvm.prefetch", None, None),
    ("llvm.objectsize", None, None),
];

impl Pattern for NarrowIntrinsic {
    const NAME: &'static str = "narrow-intrinsic";
    type Root = Call;
    /// Each flat argument, in order, with the space that it goes to.
    type Plan = Vec<(usize, AddressSpace)>;

    fn check(&self, ctx: &Context, call: Call) -> Match<Self::Plan> {
        let known = ACCESS_INTRINSICS.into_iter().find(|(stem, ..)| call.is_intrinsic(ctx, stem));
        let (_, written, volatile) = known.ok_or_else(Miss::unrelated)?;
        let arguments = call.arguments(ctx);
        let flat = (0..arguments.len())
            .filter(|&index| arguments[index].type_kind(ctx) == TypeKind::Pointer(0));
        let narrowed = |index| match self.0.origin(ctx, call.op, index) {
            Ok(origin) if !(origin.space.is_read_only() && written == Some(index)) => origin.space,
            _ => AddressSpace::Flat,
        };
        let plan: Vec<_> = flat.map(|index| (index, narrowed(index))).collect();
        require!(plan.iter().any(|(_, space)| *space != AddressSpace::Flat));
        require!(
            volatile.is_none_or(
                |flag| arguments.get(flag).and_then(|flag| flag.as_uint(ctx)) == Some(0)
            ),
            VOLATILE
        );
        require!(call.bundles(ctx).is_empty(), "it has operand bundles");
        Ok(plan)
    }

    fn rewrite(&self, b: &mut Builder, call: Call, plan: Self::Plan) {
        let mut arguments = call.arguments(b.ctx);
        for &(index, space) in plan.iter().filter(|(_, space)| *space != AddressSpace::Flat) {
            arguments[index] = self.0.twin(b, call.op, index, space);
        }
        let mut suffixes = plan.iter().map(|(_, space)| format!("p{}", space.number()));
        let name = call.intrinsic(b.ctx).expect("an intrinsic").to_string();
        let words: Vec<_> = name
            .split('.')
            .map(|word| if word == "p0" { suffixes.next() } else { None }.unwrap_or(word.into()))
            .collect();
        let result = b.intrinsic(&words.join("."), call.op.result_type(b.ctx), &arguments);

        let twin = result.defining_op().and_then(|op| Call::of(b.ctx, op)).expect("a call");
        twin.op.set_flags(b.ctx, call.op.flags(b.ctx));
        twin.op.set_attachments(b.ctx, call.op.attachments(b.ctx));
        let mut signature = call.signature(b.ctx);
        if !signature.params.is_empty() {
            // 0 is a real address in LDS and private memory.
            for &(index, _) in plan.iter().filter(|(_, space)| space.is_segment()) {
                if let Some(param) = signature.params.get_mut(index) {
                    param.words = param
                        .words
                        .split(' ')
                        .filter(|word| *word != "nonnull")
                        .collect::<Vec<_>>()
                        .join(" ")
                        .into();
                }
            }
            twin.set_signature(b.ctx, signature);
        }
        b.replace(call.op, result);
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
        let exact =
            |operand| self.0.origin(ctx, op, operand).ok().filter(|origin| origin.is_exact());
        let (Some(left), Some(right)) = (exact(0), exact(1)) else { return Err(Miss::unrelated()) };
        require!(left.space == right.space);
        // Null is the lowest flat address, but the highest of a segment.
        let keeps_order = match op.icmp_predicate(ctx) {
            ICmp::EQ | ICmp::NE => true,
            ICmp::ULT | ICmp::ULE | ICmp::UGT | ICmp::UGE => {
                !left.may_be_null && !right.may_be_null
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
        let (origin, Space(asked)) = (self.0.origin(ctx, op, 0)?, op.props(ctx));
        if origin.space != asked || !origin.may_be_null {
            return Ok(Some(origin.space == asked));
        }
        require!(
            origin.is_exact(),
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
        let origin = self.0.origin(ctx, op, 0).map_err(|_| Miss::unrelated())?;
        require!(op.result_type(ctx).kind(ctx) == TypeKind::Pointer(origin.space.number()));
        require!(origin.is_exact() || !origin.may_be_null);
        // The cast of a pointer from the host is its twin already.
        require!(!self.0.origins.is_given(ctx, op.operand(ctx, 0)));
        Ok(space(ctx, op.result(ctx)))
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, space: AddressSpace) {
        let twin = self.0.twin(b, op, 0, space);
        // In unreachable code, two casts may stand on each other.
        if twin != op.result(b.ctx) {
            b.replace_results(op, vec![twin]);
        }
    }
}
