//! The state of one call.

use super::registers::{Register, Registers};
use crate::lanes::Lanes;
use crate::program::Program;

/// One call of a function by some lanes of a wave.
pub(super) struct Frame {
    pub function: usize,
    pub locals: Vec<Register>,
    /// The running lanes, their block and their next instruction.
    pub active: Lanes,
    pub block: usize,
    pub next: usize,
    /// The other lanes, by their index in the function's order of stops, the earliest last.
    pub waiting: Vec<(usize, Lanes)>,
    /// The lanes whose turn at the current call is still to come, as their callee differs.
    pub uncalled: Lanes,
    /// By the stop of its header, in order: the lanes that began a loop's current iteration and
    /// the device's count of changes then, unless one of its phis has changed since.
    pub iterations: Vec<(usize, Option<(Lanes, u64)>)>,
    /// The stack slots that belong to callers.
    pub outer_slots: usize,
    /// The registers of this call and its callers.
    pub stack_registers: usize,
}

impl Frame {
    pub fn new(
        program: &Program,
        spare_registers: &mut [Vec<Vec<Register>>],
        function: usize,
        lanes: Lanes,
        outer_slots: usize,
    ) -> Self {
        let count = program.functions[function].register_count;
        let mut locals = spare_registers[function].pop().unwrap_or_default();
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

    pub fn wait_at(&mut self, stop: usize, lanes: Lanes) {
        match self.waiting.binary_search_by(|(other, _)| stop.cmp(other)) {
            Ok(index) => self.waiting[index].1 |= lanes,
            Err(index) => self.waiting.insert(index, (stop, lanes)),
        }
    }

    /// How the iteration began that now ends. The loops within it are forgotten, since lanes may
    /// come into one again without passing its header.
    pub fn end_iteration(&mut self, header: usize) -> Option<(Lanes, u64)> {
        let outer = self.iterations.partition_point(|(stop, _)| *stop < header);
        self.iterations.drain(outer..).next().filter(|(stop, _)| *stop == header)?.1
    }
}
