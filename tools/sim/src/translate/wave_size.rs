//! Warnings for code that was written for another size of wave.

use wavefold_dialects::prelude::*;
use wavefold_target::Target;

use super::emitter::Emitter;
use super::translator::Translator;
use crate::arithmetic::IntOp;
use crate::fault::FaultKind;
use crate::program::{Action, Id, Reg};
use crate::shape::Part;

impl Emitter {
    /// Lane numbers wrap round, and sound code relies on that when it passes a work-item's id. So
    /// only the first wave is suspect, and only if all its lanes ask for the missing half.
    pub fn question_lane(&mut self, target: &Target, lane: Reg) {
        if target.wave_size() == 64 || self.known(lane).is_some_and(|lane| lane / 32 != 1) {
            return;
        }
        let (half, wave) = (self.int_with(IntOp::LShr, 32, lane, 5), self.id(Id::Wave));
        let (is_upper, is_first) = (self.equals(half, 1), self.equals(wave, 0));
        let suspect = self.int(IntOp::And, 1, is_upper, is_first);
        let words = "this names one of lanes 32 to 63, which are not in a wave of 32";
        self.push(Action::WarnIfAll(suspect, FaultKind::WaveSize(words.into())));
    }
}

impl Translator<'_> {
    /// A ballot of 64 lanes of which only the lower half is ever looked at.
    pub(super) fn question_narrow_ballot(&mut self, op: OpPtr, parts: &[Part]) {
        let ctx = self.ctx;
        let is_ballot = op.form(ctx).opcode() == Opcode::Ballot;
        let counts = |op| {
            Call::of(ctx, op).is_some_and(|call| call.is_intrinsic(ctx, "llvm.amdgcn.mbcnt.lo"))
        };
        let ([mask], true, 64) = (parts, is_ballot, self.environment.target.wave_size()) else {
            return;
        };
        // `mbcnt.lo` has its upper half in another ballot, if nothing has merged the two.
        let narrows = |user: &OpPtr| {
            user.opcode(ctx) == Opcode::Trunc
                && user.result(ctx).type_kind(ctx) == TypeKind::Int(32)
                && !user.result(ctx).users(ctx).into_iter().all(counts)
        };
        let users = op.result(ctx).users(ctx);
        if users.is_empty() || !users.iter().all(narrows) {
            return;
        }
        let e = &mut self.emitter;
        let upper = e.int_with(IntOp::LShr, 64, mask.reg(), 32);
        let loses_votes = e.int_with(IntOp::UMin, 64, upper, 1);
        let words = "this ballot is cut to 32 bits, which loses lanes 32 to 63 of a wave of 64";
        e.push(Action::WarnIfAll(loses_votes, FaultKind::WaveSize(words.into())));
    }
}
