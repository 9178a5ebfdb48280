//! The order in which workgroups and waves take turns.

use super::frame::Frame;
use super::registers::Register;
use super::stack;
use super::state::{Device, Group, Pause, Races, Setup, Turn, Wave};
use crate::fault::FaultKind;
use crate::incident::{Culprit, Incident, Ran, Site};
use crate::lanes::Lanes;
use crate::memory::Segment;
use crate::races::{GroupOrder, WaveOrder};

/// The most workgroups that run at once. More start only while all the others spin.
const MAX_RESIDENT: usize = 1024;
/// The workgroups that take turns under a seeded schedule.
const SEEDED_RESIDENT: usize = 4;

/// A workgroup that has started.
struct Resident {
    group: Group,
    waves: Vec<Wave>,
}

/// Runs every workgroup, and tells `progress` how many have ended. Even after a fault, the device
/// shows how far the launch came.
pub(crate) fn run(
    setup: &Setup,
    global: Segment,
    seed: Option<u64>,
    progress: &dyn Fn(u64),
) -> (Device, Ran) {
    let mut device = Device::new(&setup.program, global, seed);
    let ran = run_groups(setup, &mut device, progress);
    // The end of each block has counted its runs for all of it.
    for block in setup.program.functions.iter().flat_map(|function| &function.blocks) {
        for &site in &block.counted {
            device.costs.at(site).instructions = device.costs.at(block.exit_site).instructions;
        }
    }
    (device, ran)
}

fn run_groups(setup: &Setup, device: &mut Device, progress: &dyn Fn(u64)) -> Ran {
    let constants: Vec<_> =
        setup.program.constants.iter().map(|&word| Register::splat(word)).collect();
    let mut unstarted = 0..setup.grid.group_count();
    let mut resident: Vec<Resident> = Vec::new();
    let mut wanted = if device.random.is_some() { SEEDED_RESIDENT } else { 1 };
    loop {
        for number in unstarted.by_ref().take(wanted.saturating_sub(resident.len())) {
            resident.push(Resident::new(setup, device, number)?);
        }
        if resident.is_empty() {
            return Ok(());
        }
        if let Some(random) = &mut device.random {
            random.shuffle(&mut resident);
        }
        for group in &mut resident {
            group.run_round(setup, &constants, device)?;
        }
        for Resident { group, mut waves } in resident.extract_if(.., |group| group.has_ended()) {
            device.stack_bytes -= waves.iter().map(|wave| wave.stack_bytes).sum::<u64>();
            if group.number == 0 {
                device.first_memories = [group.lds, std::mem::take(&mut waves[0].private)];
            }
        }
        let segments = resident.iter().map(|resident| &resident.group.lds).chain([&device.global]);
        let regions = segments.flat_map(|segment| &segment.regions);
        device.accesses.forget_unnamed(regions.map(|region| &region.shadow));
        progress(unstarted.start - resident.len() as u64);
        if resident.len() == wanted && resident.iter().all(Resident::spins) {
            wanted = (2 * wanted).min(MAX_RESIDENT);
        }
        if unstarted.is_empty() || resident.len() == MAX_RESIDENT {
            let stuck: Option<Vec<_>> = resident.iter().map(|group| group.stuck(device)).collect();
            if let Some(&[culprit, ..]) = stuck.as_deref() {
                return Err(Incident::new(FaultKind::Deadlock, culprit));
            }
        }
    }
}

impl Resident {
    fn new(setup: &Setup, device: &mut Device, number: u64) -> Ran<Self> {
        let (size, lanes) = (setup.grid.size_of_group(number), setup.target.wave_size());
        let (items, kernel) = (size.iter().product::<u32>(), &setup.program.functions[0]);
        let waves = (0..items.div_ceil(lanes) as u8).map(|wave| {
            let stack_bytes = stack::bytes(lanes, setup.private.end(), kernel.register_count);
            let start = Culprit { site: Site::default(), group: number, wave, lane: 0 };
            device.require_stack(stack_bytes).map_err(|kind| Incident::new(kind, start))?;
            device.stack_bytes += stack_bytes;
            let launched = Lanes::first((items - u32::from(wave) * lanes).min(lanes));
            let frame = Frame::new(&setup.program, &mut device.spare_registers, 0, launched, 0);
            for (&parameter, &word) in kernel.parameters.iter().zip(&setup.parameters) {
                frame.registers(&[]).at(parameter).fill(Lanes::first(lanes), word);
            }
            Ok(Wave {
                number: wave,
                launched,
                frames: vec![frame],
                private: setup.private.clone(),
                signalled: false,
                pause: Pause::Ready,
                polls: 0,
                stack_bytes,
                order: WaveOrder::new(setup.grid.group_count(), number, wave),
                unfenced_store: None,
            })
        });
        let (lds, order) = (setup.lds.clone(), GroupOrder::default());
        let group = Group {
            number,
            size,
            lds,
            steps: 0,
            order,
            meeting: None,
            unused_loads: Default::default(),
        };
        Ok(Self { group, waves: waves.collect::<Ran<_>>()? })
    }

    /// Gives each wave that can run a turn, then opens the barrier if all have come.
    fn run_round(&mut self, setup: &Setup, constants: &[Register], device: &mut Device) -> Ran {
        let mut waves: Vec<_> = self.waves.iter_mut().filter(|wave| can_run(wave)).collect();
        if let Some(random) = &mut device.random {
            random.shuffle(&mut waves);
        }
        // A value may be unwritten only because its store races with the load, and comes later.
        let mut unwritten: Option<Box<Incident>> = None;
        for wave in waves {
            device.stack_bytes -= wave.stack_bytes;
            let (group, site) = (&mut self.group, Site::default());
            match (Turn { setup, constants, device, group, wave, site }).run() {
                Ok(pause) => wave.pause = pause,
                Err(fault) => match fault.kind {
                    FaultKind::Race { .. } => return Err(fault),
                    FaultKind::Poison(_)
                        if fault.other.is_some() && setup.races == Races::Fault =>
                    {
                        unwritten.get_or_insert(fault);
                    }
                    _ => return Err(unwritten.unwrap_or(fault)),
                },
            }
            if wave.frames.is_empty() && (self.group.number, wave.number) != (0, 0) {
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
            self.open_barrier();
        }
        unwritten.map_or(Ok(()), Err)
    }

    fn open_barrier(&mut self) {
        if self.group.meeting.take().is_none() {
            return;
        }
        let order = &mut self.group.order;
        for ended in self.waves.iter_mut().filter(|wave| wave.frames.is_empty()) {
            ended.order.arrive(order);
        }
        if self.waves.iter().all(|wave| wave.order.is_settled) {
            order.published = Default::default();
        }
        for wave in &mut self.waves {
            (wave.signalled, wave.pause) = (false, Pause::Ready);
            wave.order.leave(order);
        }
    }

    fn has_ended(&self) -> bool {
        self.waves.iter().all(|wave| wave.frames.is_empty())
    }

    /// Whether every wave that can run seems to wait for another.
    fn spins(&self) -> bool {
        let mut waves = self.waves.iter().filter(|wave| can_run(wave));
        waves.all(|wave| wave.spins() || matches!(wave.pause, Pause::Polling))
    }

    /// One of the waves, if none can go on until memory changes.
    fn stuck(&self, device: &Device) -> Option<Culprit> {
        let mut culprit = None;
        for wave in self.waves.iter().filter(|wave| can_run(wave)) {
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

fn can_run(wave: &Wave) -> bool {
    !wave.frames.is_empty() && !matches!(wave.pause, Pause::Barrier)
}
