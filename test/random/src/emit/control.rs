//! Branches, loops and calls.

use super::function::{Function, HASH, State, emit, phi, value};
use crate::kernel::Statement;

/// A block whose phis are written once its predecessors are known.
struct Header {
    position: usize,
    phis: Vec<(usize, String)>,
}

impl Function<'_, '_> {
    pub(super) fn condition(&mut self) -> String {
        if self.chance(3) {
            return self.guard();
        }
        let tested = if self.chance(3) { self.uniform() } else { self.varying() };
        let mask = self.pick(&[1, 2, 3, 5, 8, 12, 33, 48]);
        let masked = value!(self, "and i32 {tested}, {mask}");
        let predicate = self.pick(&["ne", "ne", "eq"]);
        value!(self, "icmp {predicate} i32 {masked}, 0")
    }

    /// A test that lets one lane of a wave pass, or that only looks as if it did.
    fn guard(&mut self) -> String {
        let id = match self.random.u8(..if self.profile.portable { 5 } else { 8 }) {
            0..=2 => self.id("workitem", "x"),
            3 => self.id("workitem", "y"),
            4 => "%item".into(),
            5 => self.count_below("-1"),
            6 => {
                let active = self.ballot("true");
                self.count_below(&active)
            }
            _ => {
                let varying = self.varying();
                let odd = value!(self, "trunc i32 {varying} to i1");
                let some = self.ballot(&odd);
                self.count_below(&some)
            }
        };
        let id = match self.random.u8(..10) {
            0 => value!(self, "and i32 {id}, {}", self.pick(&[15, 31, 63])),
            1 => value!(self, "lshr i32 {id}, 1"),
            _ => id,
        };
        let wanted = match self.random.u8(..5) {
            0 => {
                let source = self.any_value();
                value!(self, "and i32 {source}, 3")
            }
            _ => self.pick(&["0", "0", "0", "1", "2"]).into(),
        };
        let predicate = self.pick(&["eq", "eq", "eq", "eq", "ne", "ult", "ule"]);
        value!(self, "icmp {predicate} i32 {id}, {wanted}")
    }

    pub(super) fn if_else(&mut self, statement: &Statement) {
        let mut condition = self.condition();
        if self.chance(5) {
            let (other, op) = (self.condition(), self.pick(&["and", "or"]));
            condition = value!(self, "{op} i1 {condition}, {other}");
        }
        let [then, otherwise, end] = ["then", "else", "end"].map(|stem| self.name(stem));
        if statement.bodies[1].is_empty() {
            emit!(self, "br i1 {condition}, label {then}, label {end}");
            self.arms(&[then], &statement.bodies, &end, vec![self.state.clone()]);
        } else {
            emit!(self, "br i1 {condition}, label {then}, label {otherwise}");
            self.arms(&[then, otherwise], &statement.bodies, &end, Vec::new());
        }
    }

    pub(super) fn switch(&mut self, statement: &Statement) {
        let source = self.any_value();
        let selector = value!(self, "and i32 {source}, 7");
        let labels = ["case", "case", "default"].map(|stem| self.name(stem));
        let ([a, b, default], end) = (&labels, self.name("end"));
        emit!(
            self,
            "switch i32 {selector}, label {default} [ i32 0, label {a} i32 3, label {b} i32 4, label {a} ]"
        );
        self.arms(&labels, &statement.bodies, &end, Vec::new());
    }

    /// Writes a block for each body, and joins them and `incoming` at `end`.
    fn arms(
        &mut self,
        labels: &[String],
        bodies: &[Vec<Statement>],
        end: &str,
        mut incoming: Vec<State>,
    ) {
        let before = self.state.clone();
        for (label, body) in labels.iter().zip(bodies) {
            self.state = before.clone();
            self.start_block(label);
            self.statements(body);
            emit!(self, "br label {end}");
            incoming.push(self.state.clone());
        }
        self.join(end, &incoming);
    }

    /// At most four, and zero at times.
    fn trip_count(&mut self) -> String {
        if self.chance(3) {
            return self.random.u8(1..=4).to_string();
        }
        let source = self.any_value();
        value!(self, "and i32 {source}, 3")
    }

    /// A loop that tests at its top or its bottom, and may break or continue between its bodies.
    pub(super) fn counted_loop(&mut self, statement: &Statement) {
        let trips = self.trip_count();
        let [top, latch, end, counter, next] =
            ["loop", "latch", "exit", "i", "i"].map(|stem| self.name(stem));
        emit!(self, "br label {top}");
        let entry = self.state.clone();
        let header = self.open_header(&top, statement);
        emit!(self, "{counter} = phi i32 [ 0, {} ], [ {next}, {latch} ]", entry.block);
        let (mut exits, mut continues) = (Vec::new(), Vec::new());
        if self.chance(4) {
            self.state.variables[statement.target] = counter.clone();
        }
        let tests_first = self.random.bool();
        if tests_first {
            let done = value!(self, "icmp uge i32 {counter}, {trips}");
            exits.push(self.branch_away(&done, &end));
        }
        self.counters.push(counter.clone());
        self.statements(&statement.bodies[0]);
        if self.chance(3) {
            let condition = self.condition();
            let (list, label) =
                if self.random.bool() { (&mut exits, &end) } else { (&mut continues, &latch) };
            list.push(self.branch_away(&condition, label));
        }
        self.statements(&statement.bodies[1]);
        self.counters.pop();
        emit!(self, "br label {latch}");
        continues.push(self.state.clone());
        self.join(&latch, &continues);
        emit!(self, "{next} = add nuw nsw i32 {counter}, 1");
        if tests_first {
            emit!(self, "br label {top}");
        } else {
            let again = value!(self, "icmp ult i32 {next}, {trips}");
            emit!(self, "br i1 {again}, label {top}, label {end}");
            exits.push(self.state.clone());
        }
        self.close_header(header, &[entry, self.state.clone()]);
        self.join(&end, &exits);
    }

    /// A cycle of two blocks, of which lanes may enter either.
    pub(super) fn irreducible_loop(&mut self, statement: &Statement) {
        let (trips, condition) = (self.trip_count(), self.condition());
        let [first, second, latch, end, early, late, next] =
            ["first", "second", "latch", "exit", "i", "i", "i"].map(|stem| self.name(stem));
        emit!(self, "br i1 {condition}, label {first}, label {second}");
        let entry = self.state.clone();
        let header = self.open_header(&first, statement);
        emit!(self, "{early} = phi i32 [ 0, {} ], [ {next}, {latch} ]", entry.block);
        self.counters.push(early.clone());
        self.statements(&statement.bodies[0]);
        self.counters.pop();
        emit!(self, "br label {second}");
        let middle = self.state.clone();
        self.join(&second, &[entry.clone(), middle.clone()]);
        emit!(self, "{late} = phi i32 [ 0, {} ], [ {early}, {} ]", entry.block, middle.block);
        self.counters.push(late.clone());
        self.statements(&statement.bodies[1]);
        self.counters.pop();
        emit!(self, "br label {latch}");
        self.start_block(&latch);
        emit!(self, "{next} = add i32 {late}, 1");
        let again = value!(self, "icmp ult i32 {next}, {trips}");
        emit!(self, "br i1 {again}, label {first}, label {end}");
        self.close_header(header, &[entry, self.state.clone()]);
        self.start_block(&end);
    }

    /// Goes to `label` if the condition holds, and gives the state on that edge.
    pub(super) fn branch_away(&mut self, condition: &str, label: &str) -> State {
        let rest = self.name("rest");
        emit!(self, "br i1 {condition}, label {label}, label {rest}");
        let state = self.state.clone();
        self.start_block(&rest);
        state
    }

    fn open_header(&mut self, label: &str, cycle: &Statement) -> Header {
        self.start_block(label);
        let changing =
            (0..=HASH).filter(|&variable| variable == HASH || cycle.may_assign(variable));
        let phis: Vec<_> = changing.map(|variable| (variable, self.name("carried"))).collect();
        for (variable, name) in &phis {
            self.state.variables[*variable] = name.clone();
        }
        Header { position: self.text.len(), phis }
    }

    fn close_header(&mut self, header: Header, incoming: &[State]) {
        for (variable, name) in header.phis {
            self.text
                .insert_str(header.position, &format!("  {name} = {}\n", phi(incoming, variable)));
        }
    }

    pub(super) fn call(&mut self, target: usize) {
        let helpers = self.index + 1..self.module.kernel.functions.len();
        let [mut callee, other] =
            [(); 2].map(|()| format!("@helper{}", self.random.usize(helpers.clone())));
        if !self.profile.portable && self.chance(4) {
            let condition = self.condition();
            callee = value!(self, "select i1 {condition}, ptr {callee}, ptr {other}");
        }
        if !self.profile.portable && self.chance(6) {
            // Memory hides whom it calls.
            self.uses_stack = true;
            let slot = value!(self, "getelementptr i8, ptr addrspace(5) %stack, i32 56");
            emit!(self, "store volatile ptr {callee}, ptr addrspace(5) {slot}, align 8");
            callee = value!(self, "load volatile ptr, ptr addrspace(5) {slot}, align 8");
        }
        let varying = self.any_value();
        self.state.variables[target] = value!(
            self,
            "call i32 {callee}(ptr addrspace(1) inreg %in, ptr addrspace(1) %own, ptr addrspace(1) inreg %cells, \
             i32 %item, i32 inreg %uniform, i32 {varying})"
        );
        self.observe(&self.state.variables[target].clone());
    }

    pub(super) fn early_return(&mut self) {
        let condition = self.condition();
        let [leave, rest] = ["return", "rest"].map(|stem| self.name(stem));
        emit!(self, "br i1 {condition}, label {leave}, label {rest}");
        self.start_block(&leave);
        emit!(self, "ret i32 {}", self.state.variables[HASH].clone());
        self.start_block(&rest);
    }
}
