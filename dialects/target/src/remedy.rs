//! What a front end could change so that an atomic needs no retry loop.

use std::fmt;

use crate::{
    atomic::{AtomicAccess, AtomicStrategy},
    rmw::{MemoryHints, Scope},
    target::Target,
};

/// Changes that together spare an atomic its retry loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Remedy {
    /// The hints to add.
    pub hints: MemoryHints,
    /// The scope must be narrowed to [`Scope::Agent`].
    pub agent_scope: bool,
}

impl Remedy {
    const CHANGES: u8 = 4;

    fn of_bits(bits: u8) -> Self {
        let [no_fine_grained, no_remote, agent_scope, ignore_denormal_mode] =
            [1, 2, 4, 8].map(|bit| bits & bit != 0);
        Self {
            hints: MemoryHints { no_fine_grained, no_remote, ignore_denormal_mode },
            agent_scope,
        }
    }

    fn applied_to(self, mut atomic: AtomicAccess) -> AtomicAccess {
        atomic.hints.no_fine_grained |= self.hints.no_fine_grained;
        atomic.hints.no_remote |= self.hints.no_remote;
        atomic.hints.ignore_denormal_mode |= self.hints.ignore_denormal_mode;
        if self.agent_scope {
            atomic.scope = atomic.scope.min(Scope::Agent);
        }
        atomic
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changes = [
            (self.hints.no_fine_grained, "!amdgpu.no.fine.grained.memory"),
            (self.hints.no_remote, "!amdgpu.no.remote.memory"),
            (self.hints.ignore_denormal_mode, "!amdgpu.ignore.denormal.mode"),
            (self.agent_scope, "syncscope(\"agent\")"),
        ];
        let names: Vec<_> =
            changes.into_iter().filter_map(|(needed, name)| needed.then_some(name)).collect();
        f.write_str(&names.join(" with "))
    }
}

impl Target {
    /// Each smallest change that spares `atomic` its retry loop. There is none if the chip lacks
    /// the instruction, or if `atomic` needs no loop.
    pub fn remedies(&self, atomic: &AtomicAccess) -> Vec<Remedy> {
        let retries = |atomic| self.plan_atomic(&atomic).strategy == AtomicStrategy::RetryLoop;
        if !retries(*atomic) {
            return Vec::new();
        }
        let mut found: Vec<u8> = Vec::new();
        for changes in 1..1 << Remedy::CHANGES {
            let is_smallest = found.iter().all(|smaller| smaller & !changes != 0);
            if is_smallest && !retries(Remedy::of_bits(changes).applied_to(*atomic)) {
                found.push(changes);
            }
        }
        found.into_iter().map(Remedy::of_bits).collect()
    }
}
