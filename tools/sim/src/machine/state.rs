//! What a launch, a workgroup and a wave each hold.

use std::collections::BTreeMap;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_target::Target;

use super::frame::Frame;
use super::registers::{Register, Registers};
use crate::abi::Grid;
use crate::arithmetic::Word;
use crate::costs::Costs;
use crate::fault::FaultKind;
use crate::incident::{Culprit, Incident, Ran, Site};
use crate::lanes::Lanes;
use crate::memory::{Miss, Segment};
use crate::origins::{Origin, Origins};
use crate::program::{Program, Reg};
use crate::races::{Accesses, GroupOrder, Published, WaveOrder};
use crate::writes::Summing;

/// After this many atomic or volatile accesses that changed nothing, a wave is taken to spin.
pub(super) const MAX_POLLS: u32 = 1024;

/// What a launch does about a race, and about waves that meet at different barriers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Races {
    /// It ends with a fault.
    Fault,
    /// It runs on, and lists them in [`Outcome::warnings`](crate::Outcome::warnings).
    #[default]
    Warn,
    /// It does not look for them, which is faster.
    Ignore,
}

/// Everything about a launch that does not change while it runs.
pub(crate) struct Setup {
    pub program: Program,
    pub target: Target,
    pub grid: Grid,
    pub parameters: Vec<Word>,
    /// What each workgroup's LDS and each wave's private memory hold at the start.
    pub lds: Segment,
    pub private: Segment,
    /// The address of the first stack slot, if private memory holds nothing else.
    pub stack_start: u64,
    pub helpers: Lanes,
    pub step_limit: u64,
    pub races: Races,
}

/// What all waves share.
pub(crate) struct Device {
    pub global: Segment,
    pub costs: Costs,
    pub summing: Summing,
    pub origins: Origins,
    pub warnings: Vec<Incident>,
    pub wrote_output: bool,
    /// The access that was out of bounds, if it was near some region.
    pub miss: Option<Miss>,
    /// The words that each work-item of the first workgroup returned, where, and the origin of any
    /// undefined bits in them.
    pub returned: BTreeMap<u32, (Vec<Word>, Culprit, Origin)>,
    /// The first workgroup's LDS and its first wave's private memory, once they have ended.
    pub first_memories: [Segment; 2],
    /// Counts the changes to memory and the barriers passed.
    pub(super) changes: u64,
    /// Counts the changes to memory that other waves can see.
    pub(super) shared_changes: u64,
    pub(super) accesses: Accesses,
    pub(super) published: Published,
    /// The sites of each warning, and the base of the region that it is about.
    pub(super) warned: FxHashSet<(Site, Site, u64)>,
    /// The bytes of the stacks and registers of all waves but the one whose turn it is.
    pub(super) stack_bytes: u64,
    pub(super) random: Option<Rng>,
    /// For each function, the registers of its calls that have returned, to be used again.
    pub(super) spare_registers: Vec<Vec<Vec<Register>>>,
}

impl Device {
    pub(super) fn new(program: &Program, global: Segment, seed: Option<u64>) -> Self {
        Self {
            global,
            costs: Costs::new(program.sites.len()),
            summing: Summing::default(),
            origins: Origins::default(),
            warnings: Vec::new(),
            wrote_output: false,
            miss: None,
            returned: BTreeMap::new(),
            first_memories: Default::default(),
            changes: 0,
            shared_changes: 0,
            accesses: Accesses::default(),
            published: Published::default(),
            warned: FxHashSet::default(),
            stack_bytes: 0,
            random: seed.map(Rng::with_seed),
            spare_registers: program.functions.iter().map(|_| Vec::new()).collect(),
        }
    }

    /// Whether nothing was said yet of these sites, about the region at `base`.
    pub(super) fn is_news(&mut self, sites: [Site; 2], base: u64) -> bool {
        self.warned.insert((sites[0], sites[1], base))
    }
}

/// What the waves of a workgroup share.
pub(super) struct Group {
    pub number: u64,
    /// Less than the launch's in a ragged last workgroup.
    pub size: [u32; 3],
    pub lds: Segment,
    pub steps: u64,
    pub order: GroupOrder,
    /// The first wave at the barrier that they are gathering at, with a hash of its calls.
    pub meeting: Option<(Culprit, u64)>,
    /// By wave, the loads whose values are unused so far, each with its first race and that region.
    pub unused_loads: FxHashMap<(u8, Site), Option<(Incident, u64)>>,
}

pub(super) struct Wave {
    pub number: u8,
    /// The lanes that have a work-item.
    pub launched: Lanes,
    /// Empty once the wave has ended.
    pub frames: Vec<Frame>,
    pub private: Segment,
    /// Whether the wave has signalled the barrier that the workgroup is gathering at.
    pub signalled: bool,
    /// Why the wave's last turn ended.
    pub pause: Pause,
    /// Its atomic and volatile accesses since it last changed shared memory or came to a barrier.
    pub polls: u32,
    /// Its share of [`Device::stack_bytes`].
    pub stack_bytes: u64,
    pub order: WaveOrder,
    /// Its last store to LDS, until a fence releases that.
    pub unfenced_store: Option<Culprit>,
}

impl Wave {
    pub fn spins(&self) -> bool {
        self.polls >= MAX_POLLS
    }
}

/// Why a wave's turn ended.
#[derive(Clone, Copy)]
pub(super) enum Pause {
    /// It can go on at once, unless it has ended.
    Ready,
    Barrier,
    /// It sleeps, or keeps reading memory that does not change.
    Polling,
    /// It went round a loop and changed nothing, so it will again until memory changes.
    Stuck {
        at: Culprit,
        changes: u64,
    },
}

/// One wave during its turn, with all that it can reach.
pub(super) struct Turn<'a> {
    pub setup: &'a Setup,
    pub constants: &'a [Register],
    pub device: &'a mut Device,
    pub group: &'a mut Group,
    pub wave: &'a mut Wave,
    /// The op that it is running.
    pub site: Site,
}

impl Turn<'_> {
    #[inline]
    pub fn culprit(&self, lane: u32) -> Culprit {
        Culprit {
            site: self.site,
            group: self.group.number,
            wave: self.wave.number,
            lane: lane as u8,
        }
    }

    #[cold]
    pub fn fault(&self, lane: u32, kind: FaultKind) -> Box<Incident> {
        Incident::new(kind, self.culprit(lane))
    }

    /// Faults in the lowest of `offenders`, if there is one.
    pub fn forbid(&self, offenders: Lanes, kind: impl FnOnce() -> FaultKind) -> Ran {
        if offenders.is_empty() { Ok(()) } else { Err(self.fault(offenders.lowest(), kind())) }
    }

    /// Faults unless every lane has a value in `reg`, which serves as `purpose`.
    #[inline]
    pub fn require_known(&self, regs: Registers, lanes: Lanes, reg: Reg, purpose: &str) -> Ran {
        let Some(lane) = regs.at(reg).unknown_in(lanes).into_iter().next() else { return Ok(()) };
        let origin = regs.at(reg).origin_in(Lanes(1 << lane));
        Err(self.device.origins.blame(origin, purpose, self.culprit(lane)))
    }

    pub fn spend(&mut self, lane: u32, steps: u64) -> Ran {
        self.group.steps = self.group.steps.saturating_add(steps);
        if self.group.steps > self.setup.step_limit {
            return Err(self.fault(lane, FaultKind::StepLimit(self.setup.step_limit)));
        }
        Ok(())
    }
}
