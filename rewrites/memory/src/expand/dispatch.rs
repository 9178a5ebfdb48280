//! Flat atomics that test at run time which space their address is in.

use wavefold_dialects::{
    amdgpu::{Cast, Space},
    prelude::*,
};
use wavefold_rewrite::Builder;
use wavefold_target::{AddressSpace, AtomicAccess, AtomicOperation, AtomicStrategy, Target};

use super::{build::copy_at, plain, question::Surroundings};
use crate::spaces;

/// Whether the expansion of this atomic may hold such a test.
pub(super) fn may_test_spaces(target: &Target, question: &AtomicAccess) -> bool {
    let modifies = !matches!(question.operation, AtomicOperation::Load | AtomicOperation::Store);
    modifies
        && matches!(target.plan_atomic(question).strategy, AtomicStrategy::TestPrivate | AtomicStrategy::TestEverySpace | AtomicStrategy::NegatedAdd if question.space == AddressSpace::Flat)
}

/// `if is_private(p) { plain access } else { the flat atomic, marked as not private }`
pub(super) fn test_private(b: &mut Builder, around: &Surroundings, atomic: Atomic) {
    let dispatch = Dispatch::new(b, around, atomic);
    let old = dispatch.unless_private(b, |b| {
        let attachments = around.excluding_private(b.ctx, atomic);
        copy_at(b, atomic, atomic.pointer(b.ctx), attachments)
    });
    dispatch.finish(b, old);
}

/// `if is_shared(p) { LDS atomic } else if is_private(p) { plain access } else { global atomic }`
pub(super) fn test_every_space(b: &mut Builder, around: &Surroundings, atomic: Atomic) {
    let dispatch = Dispatch::new(b, around, atomic);
    let old = dispatch.branch_on(
        b,
        AddressSpace::Lds,
        |b| dispatch.copy_in(b, AddressSpace::Lds),
        |b| dispatch.unless_private(b, |b| dispatch.copy_in(b, AddressSpace::Global)),
    );
    dispatch.finish(b, old);
}

struct Dispatch<'a> {
    around: &'a Surroundings<'a>,
    atomic: Atomic,
    /// An unused result must stay unused: some chips have only the instruction that returns none.
    is_used: bool,
}

impl<'a> Dispatch<'a> {
    fn new(b: &Builder, around: &'a Surroundings<'a>, atomic: Atomic) -> Self {
        Self { around, atomic, is_used: atomic.op.result(b.ctx).has_users(b.ctx) }
    }

    /// Runs `inside` if the address is in `space`. No test is built for a space that is excluded.
    fn branch_on(
        &self,
        b: &mut Builder,
        space: AddressSpace,
        inside: impl FnOnce(&mut Builder) -> Option<Value>,
        outside: impl FnOnce(&mut Builder) -> Option<Value>,
    ) -> Option<Value> {
        if !self.around.may_be_in(b.ctx, self.atomic, space) {
            return outside(b);
        }
        self.around.denial.remove(b.ctx, self.atomic.op);
        let (flag, pointer) = (b.int_type(1), self.atomic.pointer(b.ctx));
        let is_inside = b.with_props(Opcode::IsSpace, Space(space), flag, vec![pointer]);
        let types = Vec::from_iter(self.is_used.then(|| self.atomic.op.result_type(b.ctx)));
        let joined = |old: Option<Value>| Vec::from_iter(old.filter(|_| self.is_used));
        b.if_else(is_inside, types, |b| joined(inside(b)), |b| joined(outside(b))).pop()
    }

    fn unless_private(
        &self,
        b: &mut Builder,
        otherwise: impl FnOnce(&mut Builder) -> Option<Value>,
    ) -> Option<Value> {
        let private = |b: &mut Builder| {
            let pointer = self.pointer_in(b, AddressSpace::Private);
            plain::access(
                b,
                &self.around.module.layout,
                self.atomic,
                pointer,
                self.around.arithmetic,
            )
        };
        self.branch_on(b, AddressSpace::Private, private, otherwise)
    }

    fn copy_in(&self, b: &mut Builder, space: AddressSpace) -> Option<Value> {
        let pointer = self.pointer_in(b, space);
        copy_at(b, self.atomic, pointer, self.around.in_known_space(b.ctx, self.atomic))
    }

    fn pointer_in(&self, b: &mut Builder, space: AddressSpace) -> Value {
        spaces::cast(b, self.atomic.pointer(b.ctx), space, Cast::NonNull)
    }

    fn finish(&self, b: &mut Builder, old: Option<Value>) {
        // Debug records may still name a result that is otherwise unused.
        let old = old.unwrap_or_else(|| b.poison(self.atomic.op.result_type(b.ctx)));
        b.replace(self.atomic.op, old);
    }
}
