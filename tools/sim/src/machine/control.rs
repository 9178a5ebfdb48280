//! Control flow inside one wave: branches, loops, calls and barriers.

use super::frame::Frame;
use super::state::{MAX_POLLS, Pause, Turn};
use super::{compute, matrix, stack};
use crate::abi;
use crate::fault::FaultKind;
use crate::incident::{Incident, Ran};
use crate::lanes::Lanes;
use crate::origins::Origin;
use crate::program::{Action, Edge, Exit, Instruction, Reg, Stop};

/// The most registers of all unfinished calls of a wave, which bounds recursion.
const MAX_STACK_REGISTERS: usize = 1 << 19;
/// Under a seeded schedule, a wave stops after one in this many accesses to memory.
const SEEDED_SLICE: u32 = 3;

/// What follows an instruction.
enum Flow {
    Next,
    Pause(Pause),
    Call(Frame),
}

impl Turn<'_> {
    /// Runs the wave until it ends or has to let others run.
    pub(super) fn run(&mut self) -> Ran<Pause> {
        while let Some(mut frame) = self.wave.frames.pop() {
            match self.run_frame(&mut frame)? {
                Flow::Next => {
                    if !self.wave.frames.is_empty() {
                        self.wave.private.regions.truncate(frame.outer_slots);
                    }
                    self.device.spare_registers[frame.function].push(frame.locals);
                }
                Flow::Call(callee) => self.wave.frames.extend([frame, callee]),
                Flow::Pause(pause) => {
                    self.wave.frames.push(frame);
                    return Ok(pause);
                }
            }
        }
        Ok(Pause::Ready)
    }

    /// Runs a call until it pauses or calls, or with [`Flow::Next`] until all its lanes return.
    fn run_frame(&mut self, frame: &mut Frame) -> Ran<Flow> {
        let function = &self.setup.program.functions[frame.function];
        loop {
            if frame.active.is_empty() {
                let Some((stop, lanes)) = frame.waiting.pop() else { return Ok(Flow::Next) };
                match function.order.stops[stop] {
                    Stop::Block(block) => self.enter(frame, block, lanes)?,
                    Stop::Repeat(header) => {
                        let (start, changes) =
                            (function.order.position(header), self.device.changes);
                        frame.wait_at(start, lanes);
                        if frame.end_iteration(start) == Some((lanes, changes)) {
                            self.site = function.blocks[header].exit_site;
                            let at = self.culprit(lanes.lowest());
                            self.wave.polls = MAX_POLLS;
                            return Ok(Flow::Pause(Pause::Stuck { at, changes }));
                        }
                        if self.wave.spins() {
                            return Ok(Flow::Pause(Pause::Polling));
                        }
                        continue;
                    }
                }
            }
            let block = &function.blocks[frame.block];
            while let Some(instruction) = block.instructions.get(frame.next) {
                frame.next += 1;
                self.site = instruction.site;
                match self.step(frame, instruction)? {
                    Flow::Next => {}
                    flow => return Ok(flow),
                }
            }
            self.site = block.exit_site;
            self.leave(frame, &block.exit)?;
        }
    }

    fn enter(&mut self, frame: &mut Frame, index: usize, lanes: Lanes) -> Ran {
        let function = &self.setup.program.functions[frame.function];
        let block = &function.blocks[index];
        (frame.active, frame.block, frame.next) = (lanes, index, 0);
        if function.order.is_header(index) {
            frame
                .iterations
                .push((function.order.position(index), Some((lanes, self.device.changes))));
        }
        self.site = block.exit_site;
        self.device.costs.at(self.site).instructions += 1;
        self.spend(lanes.lowest(), block.counted.len() as u64 + 1)
    }

    fn step(&mut self, frame: &mut Frame, instruction: &Instruction) -> Ran<Flow> {
        let regs = frame.registers(self.constants);
        let lanes = if instruction.all_lanes {
            Lanes::first(self.setup.target.wave_size())
        } else {
            frame.active
        };
        match instruction.action {
            Action::Compute { result, ref computation } => {
                self.compute(regs, lanes, result, computation)
            }
            Action::Wide { op, width, ref operands, ref results } => {
                compute::wide(regs, lanes, (op, width), operands, results);
            }
            Action::Matrix(ref product) => matrix::multiply(regs, lanes, product),
            Action::Require(condition, ref kind) => {
                let offenders = lanes.matching(|lane| regs.at(condition).get(lane) != true.into());
                self.forbid(offenders, || kind.clone())?;
            }
            Action::WarnIfAll(condition, ref kind) => {
                if regs.at(condition).uniform(lanes) == Some(1)
                    && self.device.is_news([self.site; 2], 0)
                {
                    let warning = Incident::new(kind.clone(), self.culprit(lanes.lowest()));
                    self.device.warnings.push(*warning);
                }
            }
            Action::RequireUniform { value, operand } => {
                self.forbid(regs.at(value).dissenters(lanes), || FaultKind::NotUniform(operand))?
            }
            Action::CountPermute => self.device.costs.at(self.site).lds_permutes += 1,
            Action::HoldRaces => self.hold_races(),
            Action::Use { load, unless } => {
                let holds = |(reg, value)| regs.at(reg).uniform(lanes) == Some(u64::from(value));
                if !unless.is_some_and(holds) {
                    self.use_load(load)?;
                }
            }
            Action::Fence(how) => self.fence(lanes, how),
            Action::Call { callee, ref arguments, .. } => {
                return self.call(frame, callee, arguments);
            }
            Action::BarrierSignal => self.signal_barrier(lanes)?,
            Action::BarrierWait if self.wave.signalled => return Ok(Flow::Pause(Pause::Barrier)),
            Action::BarrierWait => {}
            Action::Sleep => return Ok(Flow::Pause(Pause::Polling)),
            Action::Foreign { ref semantics, ref operands, ref results } => {
                self.run_guest(regs, lanes, &semantics.0, operands, results)?;
            }
            ref access => {
                let changes = self.device.shared_changes;
                self.access(regs, lanes, access)?;
                self.count_poll(access, changes != self.device.shared_changes);
                let random = self.device.random.as_mut().filter(|_| !self.wave.spins());
                if random.is_some_and(|random| random.u32(..SEEDED_SLICE) == 0) {
                    return Ok(Flow::Pause(Pause::Ready));
                }
            }
        }
        Ok(Flow::Next)
    }

    /// A wave that counts its tries in private memory still spins.
    fn count_poll(&mut self, action: &Action, changed_shared: bool) {
        let polls = match action {
            Action::Load(access) => access.manner.atomic.is_some() || access.manner.volatile,
            Action::Update { .. } | Action::CompareSwap { .. } => true,
            _ => false,
        };
        self.wave.polls =
            if changed_shared { 0 } else { self.wave.polls.saturating_add(polls.into()) };
    }

    /// Starts the call for the lanes that share the lowest one's callee. If others remain, the
    /// instruction runs again when those have returned.
    fn call(&mut self, frame: &mut Frame, callee: Reg, arguments: &[Reg]) -> Ran<Flow> {
        let program = &self.setup.program;
        let regs = frame.registers(self.constants);
        let callers = if frame.uncalled.is_empty() { frame.active } else { frame.uncalled };
        self.require_known(regs, callers, callee, "the target of a call")?;
        let address = regs.at(callee).bits(callers.lowest());
        let lanes = callers.matching(|lane| regs.at(callee).bits(lane) == address);
        let at = self.culprit(lanes.lowest());
        let undefined = |what| Incident::new(FaultKind::UndefinedBehavior(what), at);
        let index = abi::function_index(address)
            .filter(|&index| index < program.functions.len())
            .ok_or_else(|| {
            undefined(format!("call of address {address:#x}, which is no function"))
        })?;
        let function = &program.functions[index];
        if function.blocks.is_empty() {
            let what = format!("call of @{}, which has no body here", function.name);
            return Err(Incident::new(FaultKind::Unsupported(what), at));
        }
        if function.parameters.len() != arguments.len() {
            return Err(undefined(format!("call of @{} with the wrong arguments", function.name)));
        }
        let mut entered = Frame::new(
            program,
            &mut self.device.spare_registers,
            index,
            lanes,
            self.wave.private.regions.len(),
        );
        entered.stack_registers += frame.stack_registers;
        if entered.stack_registers > MAX_STACK_REGISTERS {
            return Err(undefined(format!("stack overflow in a call of @{}", function.name)));
        }
        let (wave_size, private) = (self.setup.target.wave_size(), self.wave.private.end());
        let needed = stack::bytes(wave_size, private, entered.stack_registers);
        self.device.require_stack(needed).map_err(|kind| Incident::new(kind, at))?;
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            entered.registers(&[]).at(parameter).copy_from(regs.at(argument), lanes);
        }
        frame.uncalled = callers - lanes;
        frame.next -= usize::from(!frame.uncalled.is_empty());
        Ok(Flow::Call(entered))
    }

    /// Sends the running lanes on from the end of their block.
    fn leave(&mut self, frame: &mut Frame, exit: &Exit) -> Ran {
        let mut lanes = std::mem::take(&mut frame.active);
        match exit {
            Exit::Fault(kind) => return Err(self.fault(lanes.lowest(), kind.clone())),
            Exit::Return(values) => self.give_back(frame, lanes, values),
            Exit::Branch { selector, cases, edges } => {
                if let Some(selector) = *selector {
                    self.require_known(
                        frame.registers(self.constants),
                        lanes,
                        selector,
                        "a branch",
                    )?;
                    for (&case, edge) in cases.iter().zip(edges) {
                        let selector = frame.registers(self.constants).at(selector);
                        let taken = match selector.alike(lanes) {
                            Some(value) => {
                                if value == case {
                                    lanes
                                } else {
                                    Lanes::default()
                                }
                            }
                            None => lanes.matching(|lane| selector.bits(lane) == case),
                        };
                        self.follow(frame, edge, taken);
                        lanes = lanes - taken;
                    }
                }
                self.follow(frame, &edges[cases.len()], lanes);
            }
        }
        Ok(())
    }

    fn follow(&self, frame: &mut Frame, edge: &Edge, lanes: Lanes) {
        if lanes.is_empty() {
            return;
        }
        let regs = frame.registers(self.constants);
        let mut changed = false;
        for &(to, from) in &edge.copies {
            let (to, from) = (regs.at(to), regs.at(from));
            changed = changed || lanes.into_iter().any(|lane| to.get(lane) != from.get(lane));
            to.copy_from(from, lanes);
        }
        let order = &self.setup.program.functions[frame.function].order;
        let target = order.position(edge.target);
        if changed && let Ok(index) = frame.iterations.binary_search_by_key(&target, |it| it.0) {
            frame.iterations[index].1 = None;
        }
        frame.wait_at(order.stop_of_edge(frame.block, edge.target), lanes);
    }

    /// Hands returned values to the caller, or to the launch.
    fn give_back(&mut self, frame: &Frame, lanes: Lanes, values: &[Reg]) {
        let regs = frame.registers(self.constants);
        let Some(caller) = self.wave.frames.last() else {
            for lane in lanes.into_iter().filter(|_| self.group.number == 0 && !values.is_empty()) {
                let words = values.iter().map(|&value| regs.at(value).get(lane)).collect();
                let origin = values.iter().fold(Origin::default(), |origin, &value| {
                    origin.or_else(|| regs.at(value).origin_in(Lanes(1 << lane)))
                });
                self.device
                    .returned
                    .insert(self.work_item(lane), (words, self.culprit(lane), origin));
            }
            return;
        };
        let block = &self.setup.program.functions[caller.function].blocks[caller.block];
        let call = &block.instructions[caller.next - usize::from(caller.uncalled.is_empty())];
        if let Action::Call { results, .. } = &call.action {
            for (&result, &value) in results.iter().zip(values) {
                caller.registers(&[]).at(result).copy_from(regs.at(value), lanes);
            }
        }
    }
}
