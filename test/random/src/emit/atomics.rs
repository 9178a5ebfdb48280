//! Atomics of every kind, and hand-written retry loops.

use super::cells::Cells;
use super::function::{Function, emit, value};
use super::memory::Pointer;
use super::values::Type;
use crate::kernel::Statement;

/// Operations whose order does not show in the final contents of a cell.
pub(super) const COMMUTING: [&str; 11] =
    ["add", "add", "add", "sub", "and", "or", "xor", "max", "min", "umax", "umin"];
const ORDERED: [&str; 8] =
    ["xchg", "xchg", "xchg", "nand", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"];
const FLOAT: [&str; 8] = ["fadd", "fadd", "fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum"];
pub(super) const I32: Type = Type::of("i32");
pub(super) const RELAXED: &str = "syncscope(\"agent\") monotonic";

fn is_sum(op: &str) -> bool {
    matches!(op, "fadd" | "fsub")
}

impl Function<'_, '_> {
    fn atomic_type_and_op(&mut self) -> (Type, &'static str) {
        let portable = self.profile.portable;
        let ty = match self.random.u8(..if portable { 14 } else { 20 }) {
            0..=7 => I32,
            8..=10 => Type::of("i64"),
            11..=13 => Type::of("float"),
            14 => Type::of("double"),
            15 | 16 => Type::of("i8"),
            17 => Type::of("i16"),
            _ => self.pick(&[
                Type::of("half"),
                Type::of("bfloat"),
                Type::vector(2, "half"),
                Type::vector(2, "half"),
                Type::vector(2, "bfloat"),
            ]),
        };
        let ordered = !self.profile.order_independent && self.chance(5);
        let op = match (ty.is_float(), ordered) {
            (true, true) if ty.count == 1 => "xchg",
            (true, _) => self.pick(&FLOAT[..if portable { 6 } else { 8 }]),
            (false, true) => self.pick(&ORDERED),
            (false, false) => self.pick(&COMMUTING),
        };
        (ty, op)
    }

    /// Cells for `op`, shared with as many other statements as keeps the results well defined.
    pub(super) fn cells_for(&mut self, ty: Type, op: &str) -> Cells {
        let purpose = match op {
            _ if is_sum(op) && ty.bits() / ty.count == 16 => format!("sum {}", self.random.u64(..)),
            _ if self.profile.order_independent => op.into(),
            "fmax" | "fmin" | "fmaximum" | "fminimum" => "extreme".into(),
            _ => self.pick(&["first", "first", "second"]).into(),
        };
        Cells { ty, count: self.pick(&[1, 4, 4, 4, 64]), purpose }
    }

    fn operand(&mut self, ty: Type, op: &str) -> String {
        let word = match self.random.u8(..8) {
            0 => self.pick(&["1", "1", "0", "-1", "5"]).into(),
            1 | 2 => self.uniform(),
            _ => self.varying(),
        };
        if !ty.is_float() {
            return if word.starts_with('%') { self.integer(ty, &word) } else { word };
        }
        if is_sum(op) && ty.bits() / ty.count == 16 && !self.profile.rounded_sums {
            return self.short_sum_operand(ty, &word);
        }
        let small = self.small_float(ty, &word);
        if ty.count > 1 {
            return small;
        }
        if is_sum(op) && self.profile.rounded_sums {
            let large = value!(self, "sitofp i32 {word} to {ty}");
            return value!(self, "fdiv {ty} {}, 3.0", if ty.bits() > 16 { large } else { small });
        }
        if is_sum(op) || op == "xchg" || self.profile.portable || !self.chance(3) {
            return small;
        }
        let special =
            self.pick(&["0x7FF8000000000000", "0x7FF0000000000000", "0xFFF0000000000000", "-0.0"]);
        let condition = self.condition();
        value!(self, "select i1 {condition}, {ty} {special}, {ty} {small}")
    }

    /// Sums of 16-bit floats are exact only while they are small. Outside loops and helpers there
    /// are few enough addends of 0 or 1; elsewhere nothing is added.
    fn short_sum_operand(&mut self, ty: Type, word: &str) -> String {
        let once = self.index == 0 && self.counters.is_empty();
        let bits = value!(self, "and i32 {word}, {}", if once { 5 } else { 0 });
        self.small_float(ty, &bits)
    }

    /// The scope and ordering of an atomic.
    fn synchronization(&mut self, pointer: &Pointer) -> String {
        let scope = match self.random.u8(..6) {
            0 => "",
            1 if pointer.space == 3 => "syncscope(\"workgroup\") ",
            2 if !self.profile.portable => "syncscope(\"agent-one-as\") ",
            _ => "syncscope(\"agent\") ",
        };
        let ordering = if self.chance(5) {
            self.pick(&["acquire", "release", "acq_rel", "seq_cst"])
        } else {
            "monotonic"
        };
        format!("{scope}{ordering}")
    }

    fn hints(&mut self, pointer: &Pointer) -> String {
        let mut hints = String::new();
        for hint in ["no.fine.grained.memory", "no.remote.memory", "ignore.denormal.mode"] {
            if self.random.bool() && !self.profile.portable {
                hints += &format!(", !amdgpu.{hint} !0");
            }
        }
        if pointer.space == 0
            && pointer.private.is_none()
            && self.random.bool()
            && !self.profile.portable
        {
            hints += ", !noalias.addrspace !1";
        }
        hints
    }

    pub(super) fn atomic(&mut self, statement: &Statement) {
        if self.profile.order_independent && self.chance(5) {
            return self.tickets();
        }
        let (ty, op) = self.atomic_type_and_op();
        let cells = self.cells_for(ty, op);
        let (pointer, operand) = (self.cell_pointer(&cells), self.operand(ty, op));
        let volatile = if self.chance(25) { "volatile " } else { "" };
        let (order, hints) = (self.synchronization(&pointer), self.hints(&pointer));
        self.record_values();
        let old = value!(
            self,
            "atomicrmw {volatile}{op} {pointer}, {ty} {operand} {order}, align {}{hints}",
            ty.bytes()
        );
        if !self.profile.order_independent && self.random.bool() {
            let word = self.fold(ty, &old);
            self.observe(&word);
            if self.chance(3) {
                self.state.variables[statement.target] = word;
            }
        }
        self.observe_private(ty, &pointer);
    }

    /// Draws tickets from a counter and sums their squares, which no order changes.
    fn tickets(&mut self) {
        let purpose = format!("tickets {}", self.random.u64(..));
        let counter = Cells { ty: I32, count: self.pick(&[1, 4]), purpose };
        let (pointer, step) = (self.cell_pointer(&counter), self.pick(&["1", "3", "%uniform"]));
        let ticket = value!(self, "atomicrmw add {pointer}, i32 {step} {RELAXED}, align 4");
        let square = value!(self, "mul i32 {ticket}, {ticket}");
        let total = self.global_cells(&Cells { ty: I32, count: 1, purpose: "add".into() });
        value!(self, "atomicrmw add ptr addrspace(1) {total}, i32 {square} {RELAXED}, align 4");
    }

    /// A loop around a compare-and-swap that does one atomic's work, or something near to it.
    pub(super) fn retry_loop(&mut self) {
        let ty = self.pick(&[I32, I32, Type::of("i64"), Type::of("float"), Type::of("float")]);
        let op = if ty.is_float() { self.pick(&FLOAT[..6]) } else { self.pick(&COMMUTING) };
        let cells = self.cells_for(ty, op);
        let (pointer, operand) = (self.cell_pointer(&cells), self.operand(ty, op));
        let (word, align) = (format!("i{}", ty.bits()), ty.bytes());
        let read = match self.random.u8(..3) {
            0 => format!("atomicrmw or {pointer}, {word} 0 {RELAXED}, align {align}"),
            1 if !self.profile.order_independent => {
                format!("load volatile {word}, {pointer}, align {align}")
            }
            _ => format!("load atomic {word}, {pointer} {RELAXED}, align {align}"),
        };
        let [top, latch, end, seen, found] =
            ["retry", "tried", "done", "seen", "found"].map(|stem| self.name(stem));
        let first = self.random.bool().then(|| value!(self, "{read}"));
        let entry = self.state.block.clone();
        emit!(self, "br label {top}");
        self.start_block(&top);
        match first {
            Some(first) => {
                emit!(self, "{seen} = phi {word} [ {first}, {entry} ], [ {found}, {latch} ]")
            }
            None => emit!(self, "{seen} = {read}"),
        }
        let current = if ty.is_float() {
            value!(self, "bitcast {word} {seen} to {ty}")
        } else {
            seen.clone()
        };
        let mut new = self.combine(ty, op, &current, &operand);
        let stops_early = !matches!(op, "add" | "sub" | "xor" | "fadd" | "fsub") && self.chance(3);
        if ty.is_float() {
            new = value!(self, "bitcast {ty} {new} to {word}");
        }
        if stops_early {
            let unchanged = value!(self, "icmp eq {word} {new}, {seen}");
            emit!(self, "br i1 {unchanged}, label {end}, label {latch}");
        } else {
            emit!(self, "br label {latch}");
        }
        self.start_block(&latch);
        let (weak, order) = (self.pick(&["", "", "", "weak "]), self.synchronization(&pointer));
        let pair = value!(
            self,
            "cmpxchg {weak}{pointer}, {word} {seen}, {word} {new} {order} monotonic, align {align}"
        );
        emit!(self, "{found} = extractvalue {{ {word}, i1 }} {pair}, 0");
        let swapped = if weak.is_empty() && self.random.bool() {
            value!(self, "icmp eq {word} {found}, {seen}")
        } else {
            value!(self, "extractvalue {{ {word}, i1 }} {pair}, 1")
        };
        emit!(self, "br i1 {swapped}, label {end}, label {top}");
        self.start_block(&end);
        if !self.profile.order_independent && !stops_early && self.random.bool() {
            let used = self.pick(&[&seen, &found, &new]);
            self.observe_value(Type::of(if align == 8 { "i64" } else { "i32" }), used);
        }
        self.observe_private(ty, &pointer);
    }

    /// What `op` would store, written as a program would; where order may show, sometimes with a
    /// twist that makes it another operation.
    fn combine(&mut self, ty: Type, op: &str, current: &str, operand: &str) -> String {
        let twist = !self.profile.order_independent && self.chance(5);
        let swap = self.random.bool() && (twist || !matches!(op, "sub" | "fsub"));
        let (a, b) = if swap { (operand, current) } else { (current, operand) };
        let name = ty.to_string();
        let (intrinsic, compare) = match op {
            "max" => ("smax", "icmp sgt"),
            "min" => ("smin", "icmp slt"),
            "umax" => ("umax", "icmp ugt"),
            "umin" => ("umin", "icmp ult"),
            "fmax" => ("maxnum", "fcmp ogt"),
            "fmin" => ("minnum", "fcmp olt"),
            _ if twist && !ty.is_float() && self.random.bool() => {
                let plain = value!(self, "{op} {ty} {a}, {b}");
                let other = self.pick(&["3", current]);
                return value!(self, "mul {ty} {plain}, {other}");
            }
            _ => return value!(self, "{op} {ty} {a}, {b}"),
        };
        if self.random.bool() || (ty.is_float() && self.profile.order_independent) {
            let suffix = if ty.is_float() { "f32" } else { ty.scalar };
            return self.intrinsic(
                &name,
                &format!("{intrinsic}.{suffix}"),
                &[(&name, a), (&name, b)],
            );
        }
        let (wins, loser) =
            (value!(self, "{compare} {ty} {a}, {b}"), if twist { "zeroinitializer" } else { b });
        value!(self, "select i1 {wins}, {ty} {a}, {ty} {loser}")
    }

    /// A lone compare-and-swap, atomic load, atomic store or fence.
    pub(super) fn other_atomic(&mut self) {
        let ty = Type::of(self.pick(
            &["i32", "i32", "i64", "i8", "i16"][..if self.profile.portable { 3 } else { 5 }],
        ));
        let cells = self.cells_for(ty, "xchg");
        let (pointer, operand, align) =
            (self.cell_pointer(&cells), self.operand(ty, "xchg"), ty.bytes());
        match self.random.u8(..5) {
            0 => emit!(self, "fence syncscope(\"agent\") acq_rel"),
            1 => emit!(self, "store atomic {ty} {operand}, {pointer} {RELAXED}, align {align}"),
            kind => {
                let mut seen = value!(self, "load atomic {ty}, {pointer} {RELAXED}, align {align}");
                if kind > 2 {
                    let pair = value!(
                        self,
                        "cmpxchg {pointer}, {ty} {seen}, {ty} {operand} {RELAXED} monotonic, align {align}"
                    );
                    let swapped = value!(self, "extractvalue {{ {ty}, i1 }} {pair}, 1");
                    self.observe_value(Type::of("i1"), &swapped);
                    seen = value!(self, "extractvalue {{ {ty}, i1 }} {pair}, 0");
                }
                self.observe_value(ty, &seen);
            }
        }
        self.observe_private(ty, &pointer);
    }

    pub(super) fn descriptor(&mut self, base: &str, stride: &str, records: &str) -> String {
        let arguments =
            [("ptr addrspace(1)", base), ("i16", stride), ("i64", records), ("i32", "159744")];
        self.intrinsic("ptr addrspace(8)", "amdgcn.make.buffer.rsrc.p8.p1", &arguments)
    }

    pub(super) fn buffer_atomic(&mut self) {
        let op = if !self.profile.order_independent && self.chance(6) {
            "xchg"
        } else {
            self.pick(&COMMUTING)
        };
        let cells = self.cells_for(I32, op);
        let (base, operand) = (self.global_cells(&cells), self.operand(I32, op));
        // One more than there are cells: the descriptor's bounds drop that access.
        let index = self.cell_index(cells.count + u32::from(!self.profile.buffers_in_bounds));
        let structured = self.random.bool();
        let (stride, records) =
            if structured { ("4", cells.count) } else { ("0", 4 * cells.count) };
        let mut resource =
            ("ptr addrspace(8)", self.descriptor(&base, stride, &records.to_string()));
        let mut form = "ptr.";
        if self.random.bool() {
            let bits = value!(self, "ptrtoint ptr addrspace(8) {} to i128", resource.1);
            (form, resource) =
                ("", ("<4 x i32>", value!(self, "bitcast i128 {bits} to <4 x i32>")));
        }
        let offset = value!(self, "shl i32 {index}, 2");
        let mut arguments = vec![
            ("i32", &*operand),
            (resource.0, &resource.1),
            ("i32", if structured { &index } else { &offset }),
        ];
        arguments.resize(if structured { 6 } else { 5 }, ("i32", "0"));
        let name = match op {
            "xchg" => "swap",
            "max" => "smax",
            "min" => "smin",
            same => same,
        };
        let layout = if structured { "struct" } else { "raw" };
        let old = self.intrinsic(
            "i32",
            &format!("amdgcn.{layout}.{form}buffer.atomic.{name}.i32"),
            &arguments,
        );
        if !self.profile.order_independent && self.random.bool() {
            self.observe(&old);
        }
    }
}
