//! Retry loops with tests before, in and after a try, which agree with the stored value only by chance.

use super::atomics::{I32, RELAXED};
use super::cells::Cells;
use super::function::{Function, emit, value};
use super::values::Type;

const ORDERS: [&str; 4] = ["lt", "le", "gt", "ge"];

/// What the tests of one loop compare the cell with, and how.
struct Rival {
    value: String,
    /// `s`, `u`, or `o` for floats.
    sign: &'static str,
}

impl Function<'_, '_> {
    fn compare_with(&mut self, rival: &Rival, word: &str) -> String {
        let Rival { value, sign } = rival;
        let (a, b) = if self.random.bool() { (word, &**value) } else { (&**value, word) };
        let order = self.pick(&ORDERS);
        if *sign == "o" {
            let [a, b] = [a, b].map(|word| value!(self, "bitcast i32 {word} to float"));
            return value!(self, "fcmp {}{order} float {a}, {b}", self.pick(&["o", "o", "u"]));
        }
        let sign = if self.chance(8) { self.pick(&["s", "u"]) } else { sign };
        value!(self, "icmp {sign}{order} i32 {a}, {b}")
    }

    fn branch_either_way(&mut self, condition: &str, if_true: &str, if_false: &str) {
        if self.chance(3) {
            let opposite = value!(self, "xor i1 {condition}, true");
            emit!(self, "br i1 {opposite}, label {if_false}, label {if_true}");
        } else {
            emit!(self, "br i1 {condition}, label {if_true}, label {if_false}");
        }
    }

    fn rival(&mut self) -> Rival {
        let (word, sign) = (self.varying(), self.pick(&["s", "u", "o"]));
        if sign != "o" {
            return Rival { value: value!(self, "ashr i32 {word}, {}", self.pick(&[0, 29])), sign };
        }
        let (small, condition) = (self.small_float(Type::of("float"), &word), self.condition());
        let float = value!(
            self,
            "select i1 {condition}, float {}, float {small}",
            self.pick(&["0x7FF8000000000000", "3.0"])
        );
        Rival { value: self.fold(Type::of("float"), &float), sign }
    }

    pub(super) fn guarded_retry(&mut self) {
        let rival = self.rival();
        let (before, inside, after) = self.pick(&[
            (false, true, false),
            (true, false, true),
            (false, false, true),
            (true, true, false),
        ]);
        // On a shared cell, what a lane saw depends on the schedule, and so may what is left there.
        let is_shared = !self.profile.order_independent && self.random.bool();
        let cell = if is_shared {
            let ty = if rival.sign == "o" { Type::of("float") } else { I32 };
            let purpose = format!("retry {}", self.random.u64(..));
            self.global_cells(&Cells { ty, count: 1, purpose })
        } else {
            "%own".into()
        };
        let cell = format!("ptr addrspace(1) {cell}");
        let [top, tries, done, end, seen, found] =
            ["retry", "try", "done", "end", "seen", "found"].map(|stem| self.name(stem));
        let first = value!(self, "load atomic i32, {cell} {RELAXED}, align 4");
        let (entry, mut ends) = (self.state.clone(), Vec::new());
        if before {
            let enters = self.compare_with(&rival, &first);
            self.branch_either_way(&enters, &top, &end);
            ends.push(entry.clone());
        } else {
            emit!(self, "br label {top}");
        }

        self.start_block(&top);
        emit!(self, "{seen} = phi i32 [ {first}, {} ], [ {found}, {tries} ]", entry.block);
        let new = match self.pick(&["min", "max", "", ""]) {
            extreme if extreme.is_empty() || rival.sign == "o" => rival.value.clone(),
            extreme => self.intrinsic(
                "i32",
                &format!("{}{extreme}.i32", rival.sign),
                &[("i32", &seen), ("i32", &rival.value)],
            ),
        };
        if inside {
            let skips = self.compare_with(&rival, &seen);
            self.branch_either_way(&skips, &end, &tries);
            ends.push(self.state.clone());
        } else {
            emit!(self, "br label {tries}");
        }

        self.start_block(&tries);
        let pair =
            value!(self, "cmpxchg {cell}, i32 {seen}, i32 {new} {RELAXED} monotonic, align 4");
        emit!(self, "{found} = extractvalue {{ i32, i1 }} {pair}, 0");
        let mut stops = match self.random.bool() {
            true => value!(self, "extractvalue {{ i32, i1 }} {pair}, 1"),
            false => value!(self, "icmp eq i32 {found}, {seen}"),
        };
        if after {
            let beaten = self.compare_with(&rival, &found);
            stops = match self.random.bool() {
                true => value!(self, "or i1 {stops}, {beaten}"),
                false => value!(self, "select i1 {stops}, i1 true, i1 {beaten}"),
            };
        }
        self.branch_either_way(&stops, &done, &top);
        self.start_block(&done);
        if !is_shared {
            self.observe(&found);
        }
        emit!(self, "br label {end}");
        ends.push(self.state.clone());
        self.join(&end, &ends);
    }
}
