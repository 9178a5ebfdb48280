//! Control flow inside one wave: branches, loops, calls and barriers.

use super::compute::{self, forbid, require_known, require_uniform};
use super::registers::Register;
use super::{Culprit, Device, Lanes, MAX_POLLS, Memories, Registers, Trap, Turn, stack};
use crate::abi;
use crate::fault::{Fault, FaultKind};
use crate::foreign::Wave;
use crate::program::{Action, Edge, Exit, Instruction, Program, Reg, Site, Stop};

/// The most registers of all unfinished calls of a wave, which bounds recursion.
const MAX_STACK_REGISTERS: usize = 1 << 19;
/// Under a seeded schedule, a wave stops after one in this many accesses to memory.
const SEEDED_SLICE: u32 = 3;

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

/// One call of a function by some lanes of a wave.
pub(super) struct Frame {
    function: usize,
    locals: Vec<Register>,
    /// The running lanes, their block and their next instruction.
    active: Lanes,
    block: usize,
    next: usize,
    /// The other lanes, by their index in the function's order of stops, the earliest last.
    waiting: Vec<(usize, Lanes)>,
    /// The lanes whose turn at the current call is still to come, as their callee differs.
    uncalled: Lanes,
    /// By the stop of its header, in order: the lanes that began a loop's current iteration and
    /// [`Device::changes`] then, unless one of its phis has changed since.
    iterations: Vec<(usize, Option<(Lanes, u64)>)>,
    /// The stack slots that belong to callers.
    outer_slots: usize,
    /// The registers of this call and its callers.
    pub stack_registers: usize,
}

impl Frame {
    pub fn new(
        program: &Program,
        device: &mut Device,
        function: usize,
        lanes: Lanes,
        outer_slots: usize,
    ) -> Self {
        let count = program.functions[function].register_count;
        let mut locals = device.spare_registers[function].pop().unwrap_or_default();
        locals.iter().for_each(Register::clear);
        locals.resize_with(count, Register::new);
        Self {
            function,
            locals,
            active: Lanes::default(),
            block: 0,
            next: 0,
            waiting: vec![(0, lanes)],
            uncalled: Lanes::default(),
            iterations: Vec::new(),
            outer_slots,
            stack_registers: count + 1,
        }
    }

    pub fn registers<'a>(&'a self, constants: &'a [Register]) -> Registers<'a> {
        Registers { locals: &self.locals, constants }
    }

    fn wait_at(&mut self, stop: usize, lanes: Lanes) {
        match self.waiting.binary_search_by(|(other, _)| stop.cmp(other)) {
            Ok(index) => self.waiting[index].1 |= lanes,
            Err(index) => self.waiting.insert(index, (stop, lanes)),
        }
    }

    /// How the iteration began that now ends. The loops within it are forgotten, since lanes may
    /// come into one again without passing its header.
    fn end_iteration(&mut self, header: usize) -> Option<(Lanes, u64)> {
        let outer = self.iterations.partition_point(|(stop, _)| *stop < header);
        self.iterations.drain(outer..).next().filter(|(stop, _)| *stop == header)?.1
    }
}

/// What follows an instruction.
enum Flow {
    Next,
    Pause(Pause),
    Call(Frame),
}

impl Turn<'_> {
    /// Runs the wave until it ends or has to let others run.
    pub(super) fn run(&mut self) -> Result<Pause, Box<Fault>> {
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
    fn run_frame(&mut self, frame: &mut Frame) -> Result<Flow, Box<Fault>> {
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
                            let at = self.culprit(
                                frame,
                                function.blocks[header].exit_site,
                                lanes.lowest(),
                            );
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
                match self.step(frame, instruction) {
                    Ok(Flow::Next) => {}
                    Ok(flow) => return Ok(flow),
                    Err(trap) => return Err(self.fault(frame, instruction.site, trap)),
                }
            }
            let left = self.leave(frame, &block.exit, block.exit_site);
            left.map_err(|trap| self.fault(frame, block.exit_site, trap))?;
        }
    }

    fn enter(&mut self, frame: &mut Frame, index: usize, lanes: Lanes) -> Result<(), Box<Fault>> {
        let function = &self.setup.program.functions[frame.function];
        let block = &function.blocks[index];
        (frame.active, frame.block, frame.next) = (lanes, index, 0);
        if function.order.is_header(index) {
            frame
                .iterations
                .push((function.order.position(index), Some((lanes, self.device.changes))));
        }
        self.device.counters.instructions += block.cost;
        *self.steps += block.cost;
        if *self.steps > self.setup.step_limit {
            let trap = (lanes.lowest(), FaultKind::StepLimit(self.setup.step_limit));
            return Err(self.fault(frame, block.exit_site, trap));
        }
        Ok(())
    }

    fn step(&mut self, frame: &mut Frame, instruction: &Instruction) -> Result<Flow, Trap> {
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
            Action::Require(condition, ref kind) => {
                forbid(lanes.matching(|lane| regs.at(condition).get(lane) != true.into()), || {
                    kind.clone()
                })?;
            }
            Action::RequireUniform { value, operand } => {
                require_uniform(regs, lanes, value, operand)?
            }
            Action::Call { callee, ref arguments, .. } => {
                return self.call(frame, callee, arguments);
            }
            Action::BarrierSignal => {
                forbid(self.wave.launched - lanes, || FaultKind::DivergentBarrier)?;
                (self.wave.signalled, self.wave.polls) = (true, 0);
            }
            Action::BarrierWait if self.wave.signalled => return Ok(Flow::Pause(Pause::Barrier)),
            Action::BarrierWait => {}
            Action::Sleep => return Ok(Flow::Pause(Pause::Polling)),
            Action::Foreign { ref semantics, ref operands, ref results } => {
                let memories = self.memories(self.culprit(frame, instruction.site, 0));
                Wave { regs, lanes, memories, operands, results }.run(semantics)?;
            }
            ref access => {
                let changes = self.device.shared_changes;
                self.memories(self.culprit(frame, instruction.site, 0))
                    .execute(regs, lanes, access)?;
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
            Action::Load(access) => access.atomic || access.volatile,
            Action::Update { .. } | Action::CompareSwap { .. } => true,
            _ => false,
        };
        self.wave.polls =
            if changed_shared { 0 } else { self.wave.polls.saturating_add(polls.into()) };
    }

    /// Starts the call for the lanes that share the lowest one's callee. If others remain, the
    /// instruction runs again when those have returned.
    fn call(&mut self, frame: &mut Frame, callee: Reg, arguments: &[Reg]) -> Result<Flow, Trap> {
        let program = &self.setup.program;
        let regs = frame.registers(self.constants);
        let callers = if frame.uncalled.is_empty() { frame.active } else { frame.uncalled };
        require_known(regs, callers, callee, "the target of a call")?;
        let address = regs.at(callee).bits(callers.lowest());
        let lanes = callers.matching(|lane| regs.at(callee).bits(lane) == address);
        let undefined = |what: String| (lanes.lowest(), FaultKind::UndefinedBehavior(what));
        let index = abi::function_index(address)
            .filter(|&index| index < program.functions.len())
            .ok_or_else(|| {
            undefined(format!("call of address {address:#x}, which is no function"))
        })?;
        let function = &program.functions[index];
        if function.blocks.is_empty() {
            let what = format!("call of @{}, which has no body here", function.name);
            return Err((lanes.lowest(), FaultKind::Unsupported(what)));
        }
        if function.parameters.len() != arguments.len() {
            return Err(undefined(format!("call of @{} with the wrong arguments", function.name)));
        }
        let mut entered =
            Frame::new(program, self.device, index, lanes, self.wave.private.regions.len());
        entered.stack_registers += frame.stack_registers;
        if entered.stack_registers > MAX_STACK_REGISTERS {
            return Err(undefined(format!("stack overflow in a call of @{}", function.name)));
        }
        let (wave_size, private) = (self.setup.target.wave_size(), self.wave.private.end());
        let needed = stack::bytes(wave_size, private, entered.stack_registers);
        self.device.require_stack(needed).map_err(|kind| (lanes.lowest(), kind))?;
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            entered.registers(&[]).at(parameter).copy_from(regs.at(argument), lanes);
        }
        frame.uncalled = callers - lanes;
        frame.next -= usize::from(!frame.uncalled.is_empty());
        Ok(Flow::Call(entered))
    }

    /// Sends the running lanes on from the end of their block.
    fn leave(&mut self, frame: &mut Frame, exit: &Exit, site: Site) -> Result<(), Trap> {
        let mut lanes = std::mem::take(&mut frame.active);
        match exit {
            Exit::Fault(kind) => return Err((lanes.lowest(), kind.clone())),
            Exit::Return(values) => self.give_back(frame, lanes, values, site),
            Exit::Branch { selector, cases, edges } => {
                if let Some(selector) = *selector {
                    require_known(frame.registers(self.constants), lanes, selector, "a branch")?;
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
    fn give_back(&mut self, frame: &Frame, lanes: Lanes, values: &[Reg], site: Site) {
        let regs = frame.registers(self.constants);
        let Some(caller) = self.wave.frames.last() else {
            for lane in lanes.into_iter().filter(|_| self.group == 0 && !values.is_empty()) {
                let words = values.iter().map(|&value| regs.at(value).get(lane)).collect();
                self.device
                    .returned
                    .insert(self.work_item(lane), (words, self.culprit(frame, site, lane)));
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

    fn memories(&mut self, culprit: Culprit) -> Memories<'_> {
        Memories {
            device: self.device,
            lds: self.lds,
            private: &mut self.wave.private,
            helpers: self.setup.helpers,
            wave_size: self.setup.target.wave_size(),
            culprit,
        }
    }

    fn culprit(&self, frame: &Frame, site: Site, lane: u32) -> Culprit {
        Culprit { function: frame.function, site, group: self.group, wave: self.wave.number, lane }
    }

    fn fault(&self, frame: &Frame, site: Site, (lane, kind): Trap) -> Box<Fault> {
        self.culprit(frame, site, lane).fault(self.setup, kind)
    }
}
