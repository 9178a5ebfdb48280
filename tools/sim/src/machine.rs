//! Runs a [`Program`]: workgroups of waves, and the order in which they take turns.

mod access;
mod compute;
mod control;
mod lanes;
mod registers;
mod stack;
mod wave_ops;

use std::collections::BTreeMap;

use fastrand::Rng;
use wavefold_target::Target;

pub(crate) use access::Memories;
use control::{Frame, Pause};
pub(crate) use lanes::Lanes;
use registers::Register;
pub(crate) use registers::Registers;

use crate::abi::{self, Grid};
use crate::arithmetic::Word;
use crate::fault::{Fault, FaultKind};
use crate::memory::Segment;
use crate::outcome::Counters;
use crate::program::{Program, Site};
use crate::writes::Summing;

/// The most workgroups that run at once. More start only while all the others spin.
const MAX_RESIDENT: usize = 1024;
/// After this many atomic or volatile accesses that changed nothing, a wave is taken to spin.
const MAX_POLLS: u32 = 1024;
/// The workgroups that take turns under a seeded schedule.
const SEEDED_RESIDENT: usize = 4;

/// Everything about a launch that does not change while it runs.
pub(crate) struct Setup {
    pub program: Program,
    pub target: Target,
    pub grid: Grid,
    pub parameters: Vec<Word>,
    /// What each workgroup's LDS and each wave's private memory hold at the start.
    pub lds: Segment,
    pub private: Segment,
    pub helpers: Lanes,
    pub step_limit: u64,
}

/// What all waves share.
pub(crate) struct Device {
    pub global: Segment,
    pub counters: Counters,
    /// Counts the changes to memory and the barriers passed.
    pub changes: u64,
    /// Counts the changes to memory that other waves can see.
    shared_changes: u64,
    pub summing: Summing,
    pub wrote_output: bool,
    /// Who last stored an undefined value to each byte of each output.
    pub undefined_stores: BTreeMap<(usize, usize), Culprit>,
    /// The words that each work-item of the first workgroup returned, and where.
    pub returned: BTreeMap<u32, (Vec<Word>, Culprit)>,
    /// The first workgroup's LDS and its first wave's private memory, once they have ended.
    pub first_memories: [Segment; 2],
    /// The bytes of the stacks and registers of all waves but the one whose turn it is.
    stack_bytes: u64,
    random: Option<Rng>,
    /// For each function, the registers of its calls that have returned, to be used again.
    spare_registers: Vec<Vec<Vec<Register>>>,
}

/// A lane at an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Culprit {
    function: usize,
    site: Site,
    group: u64,
    wave: u32,
    lane: u32,
}

impl Culprit {
    /// A number that no other work-item of the launch has.
    fn work_item(self) -> u64 {
        self.group << 16 | u64::from(self.wave << 6 | self.lane)
    }

    pub fn fault(self, setup: &Setup, kind: FaultKind) -> Box<Fault> {
        Box::new(Fault {
            kind,
            location: setup.program.sites[self.site.0 as usize].clone(),
            function: setup.program.functions[self.function].name.clone(),
            workgroup: abi::coordinates(self.group, setup.grid.groups),
            wave: self.wave,
            lane: self.lane,
        })
    }
}

/// A fault in one lane of the current instruction.
type Trap = (u32, FaultKind);

struct Group {
    number: u64,
    lds: Segment,
    waves: Vec<Wave>,
    steps: u64,
}

struct Wave {
    number: u32,
    /// The lanes that have a work-item.
    launched: Lanes,
    /// Empty once the wave has ended.
    frames: Vec<Frame>,
    private: Segment,
    /// Whether the wave has signalled the barrier that the workgroup is gathering at.
    signalled: bool,
    /// Why the wave's last turn ended.
    pause: Pause,
    /// Its atomic and volatile accesses since it last changed shared memory or came to a barrier.
    polls: u32,
    /// Its share of [`Device::stack_bytes`].
    stack_bytes: u64,
}

/// One wave during its turn, with all that it can reach.
struct Turn<'a> {
    setup: &'a Setup,
    constants: &'a [Register],
    device: &'a mut Device,
    group: u64,
    lds: &'a mut Segment,
    steps: &'a mut u64,
    wave: &'a mut Wave,
}

/// Runs every workgroup, and tells `progress` how many have ended.
pub(crate) fn run(
    setup: &Setup,
    global: Segment,
    seed: Option<u64>,
    progress: &dyn Fn(u64),
) -> Result<Device, Box<Fault>> {
    let constants: Vec<_> =
        setup.program.constants.iter().map(|&word| Register::splat(word)).collect();
    let mut device = Device {
        global,
        counters: Counters::default(),
        changes: 0,
        shared_changes: 0,
        summing: Summing::default(),
        wrote_output: false,
        undefined_stores: BTreeMap::new(),
        returned: BTreeMap::new(),
        first_memories: Default::default(),
        stack_bytes: 0,
        random: seed.map(Rng::with_seed),
        spare_registers: setup.program.functions.iter().map(|_| Vec::new()).collect(),
    };
    let mut unstarted = 0..setup.grid.group_count();
    let mut resident: Vec<Group> = Vec::new();
    let mut wanted = if seed.is_some() { SEEDED_RESIDENT } else { 1 };
    loop {
        for number in unstarted.by_ref().take(wanted.saturating_sub(resident.len())) {
            resident.push(Group::new(setup, &mut device, number));
        }
        if resident.is_empty() {
            return Ok(device);
        }
        if let Some(random) = &mut device.random {
            random.shuffle(&mut resident);
        }
        for group in &mut resident {
            group.run_round(setup, &constants, &mut device)?;
        }
        for mut group in resident.extract_if(.., |group| group.has_ended()) {
            if group.number == 0 {
                device.first_memories = [group.lds, std::mem::take(&mut group.waves[0].private)];
            }
        }
        progress(unstarted.start - resident.len() as u64);
        if resident.len() == wanted && resident.iter().all(Group::spins) {
            wanted = (2 * wanted).min(MAX_RESIDENT);
        }
        if unstarted.is_empty() || resident.len() == MAX_RESIDENT {
            let stuck: Option<Vec<_>> = resident.iter().map(|group| group.stuck(&device)).collect();
            if let Some(&[culprit, ..]) = stuck.as_deref() {
                return Err(culprit.fault(setup, FaultKind::Deadlock));
            }
        }
    }
}

impl Group {
    fn new(setup: &Setup, device: &mut Device, number: u64) -> Self {
        let (items, lanes) = (setup.grid.items_per_group(), setup.target.wave_size());
        let waves = (0..items.div_ceil(lanes)).map(|number| {
            let launched = Lanes::first((items - number * lanes).min(lanes));
            let frame = Frame::new(&setup.program, device, 0, launched, 0);
            let parameters = setup.program.functions[0].parameters.iter().zip(&setup.parameters);
            for (&parameter, &word) in parameters {
                frame.registers(&[]).at(parameter).fill(Lanes::first(lanes), word);
            }
            Wave {
                number,
                launched,
                frames: vec![frame],
                private: setup.private.clone(),
                signalled: false,
                pause: Pause::Ready,
                polls: 0,
                stack_bytes: 0,
            }
        });
        Self { number, lds: setup.lds.clone(), waves: waves.collect(), steps: 0 }
    }

    /// Gives each wave that can run a turn, then opens the barrier if all have come.
    fn run_round(
        &mut self,
        setup: &Setup,
        constants: &[Register],
        device: &mut Device,
    ) -> Result<(), Box<Fault>> {
        let mut waves: Vec<_> = self.waves.iter_mut().filter(|wave| wave.can_run()).collect();
        if let Some(random) = &mut device.random {
            random.shuffle(&mut waves);
        }
        for wave in waves {
            let (lds, steps) = (&mut self.lds, &mut self.steps);
            let group = self.number;
            device.stack_bytes -= wave.stack_bytes;
            wave.pause = Turn { setup, constants, device, group, lds, steps, wave }.run()?;
            if wave.frames.is_empty() && (group, wave.number) != (0, 0) {
                wave.private = Segment::default();
            }
            let registers = wave.frames.last().map_or(0, |frame| frame.stack_registers);
            wave.stack_bytes =
                stack::bytes(setup.target.wave_size(), wave.private.end(), registers);
            device.stack_bytes += wave.stack_bytes;
        }
        // As on the hardware, a barrier does not wait for waves that have ended.
        if self.waves.iter().all(|wave| wave.signalled || wave.frames.is_empty()) {
            device.changes += 1;
            for wave in &mut self.waves {
                (wave.signalled, wave.pause) = (false, Pause::Ready);
            }
        }
        Ok(())
    }

    fn has_ended(&self) -> bool {
        self.waves.iter().all(|wave| wave.frames.is_empty())
    }

    /// Whether every wave that can run seems to wait for another.
    fn spins(&self) -> bool {
        let mut waves = self.waves.iter().filter(|wave| wave.can_run());
        waves.all(|wave| wave.spins() || matches!(wave.pause, Pause::Polling))
    }

    /// One of the waves, if none can go on until memory changes.
    fn stuck(&self, device: &Device) -> Option<Culprit> {
        let mut culprit = None;
        for wave in self.waves.iter().filter(|wave| wave.can_run()) {
            match wave.pause {
                Pause::Stuck { at, changes } if changes == device.changes => {
                    culprit.get_or_insert(at)
                }
                _ => return None,
            };
        }
        culprit
    }
}

impl Wave {
    fn spins(&self) -> bool {
        self.polls >= MAX_POLLS
    }

    fn can_run(&self) -> bool {
        !self.frames.is_empty() && !matches!(self.pause, Pause::Barrier)
    }
}
