//! Shuffles as HIP's headers write them: arithmetic on the lane id, and a `ds_bpermute`.

use super::function::{Function, emit, value};
use super::values::Type;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Index,
    Xor,
    Up,
    Down,
    Rotate,
}

impl Function<'_, '_> {
    /// LLVM's optimizer may give anything for a source that is inactive, or in another half of the wave.
    fn shuffle_width(&mut self) -> u32 {
        self.pick(&[4, 8, 16, 32, 32, 64, 64][..if self.profile.order_independent { 5 } else { 7 }])
    }

    fn source_lane(&mut self, way: Way, lane: &str, by: &str, width: u32) -> String {
        let first = value!(self, "and i32 {lane}, -{width}");
        let (moved, leaves) = match way {
            Way::Index | Way::Rotate => {
                let from = if way == Way::Index {
                    by.into()
                } else {
                    value!(self, "add i32 {lane}, {by}")
                };
                let within = value!(self, "and i32 {from}, {}", width - 1);
                return value!(self, "or i32 {first}, {within}");
            }
            Way::Up => {
                let moved = value!(self, "sub i32 {lane}, {by}");
                (moved.clone(), value!(self, "icmp slt i32 {moved}, {first}"))
            }
            Way::Xor | Way::Down => {
                let moved = value!(
                    self,
                    "{} i32 {lane}, {by}",
                    if way == Way::Xor { "xor" } else { "add" }
                );
                let end = value!(self, "add i32 {first}, {width}");
                (moved.clone(), value!(self, "icmp sge i32 {moved}, {end}"))
            }
        };
        value!(self, "select i1 {leaves}, i32 {lane}, i32 {moved}")
    }

    fn permute(&mut self, source: &str, word: &str) -> String {
        let address = value!(self, "shl i32 {source}, 2");
        self.intrinsic("i32", "amdgcn.ds.bpermute", &[("i32", &address), ("i32", word)])
    }

    /// The lane id, or the work-item id where a program would take that for it.
    fn lane(&mut self) -> String {
        if !self.profile.order_independent && self.chance(6) {
            let id = self.id("workitem", "x");
            return value!(self, "and i32 {id}, {}", self.pick(&[31, 63]));
        }
        self.lane_id()
    }

    /// Lets only some lanes' values count: by a select, by a branch, or not at all.
    fn observe_in_some_lanes(&mut self, word: &str, lane: &str, width: u32) {
        let within = value!(self, "and i32 {lane}, {}", width - 1);
        let (predicate, bound) =
            self.pick(&[("eq", 0), ("eq", 0), ("eq", width - 1), ("ult", 2), ("uge", 3)]);
        let counts = value!(self, "icmp {predicate} i32 {within}, {bound}");
        match self.random.u8(..3) {
            0 => self.observe(word),
            1 => {
                let chosen = value!(self, "select i1 {counts}, i32 {word}, i32 0");
                self.observe(&chosen);
            }
            _ => {
                let (end, skips) = (self.name("end"), value!(self, "xor i1 {counts}, true"));
                let skipped = self.branch_away(&skips, &end);
                self.observe(word);
                emit!(self, "br label {end}");
                self.join(&end, &[skipped, self.state.clone()]);
            }
        }
    }

    /// One shuffle, whose distance is mostly a constant.
    pub(super) fn shuffle(&mut self) {
        let (lane, width, word) = (self.lane(), self.shuffle_width(), self.any_value());
        let way = self.pick(&[Way::Index, Way::Xor, Way::Up, Way::Down, Way::Down, Way::Rotate]);
        let by = match self.random.u8(..8) {
            0 => {
                let source = self.any_value();
                value!(self, "and i32 {source}, {}", width - 1)
            }
            1 | 2 => self.random.u32(..width).to_string(),
            _ => (1 << self.random.u32(..width.ilog2())).to_string(),
        };
        let source = self.source_lane(way, &lane, &by, width);
        let mut got = self.permute(&source, &word);
        if self.profile.order_independent {
            let (active, place) = (self.ballot("true"), value!(self, "zext i32 {source} to i64"));
            let shifted = value!(self, "lshr i64 {active}, {place}");
            let is_active = value!(self, "trunc i64 {shifted} to i1");
            got = value!(self, "select i1 {is_active}, i32 {got}, i32 0");
        }
        self.observe_in_some_lanes(&got, &lane, width);
    }

    /// A reduction or a scan by shuffles, at times with a rung missing or of another operation.
    pub(super) fn ladder(&mut self) {
        if self.profile.order_independent && !self.module.kernel.group_items().is_multiple_of(32) {
            return self.shuffle();
        }
        let (lane, width) = (self.lane(), self.shuffle_width());
        let (way, mut op) = (
            self.pick(&[Way::Xor, Way::Down, Way::Down, Way::Up]),
            self.pick(&["add", "add", "umax", "xor", "fadd"]),
        );
        let mut word = self.varying();
        if op == "fadd" {
            let float = value!(self, "sitofp i32 {word} to float");
            word = self.fold(Type::of("float"), &float);
        }
        let mut distances: Vec<u32> = (0..width.ilog2()).map(|rung| 1 << rung).collect();
        if way != Way::Up && !self.chance(4) {
            distances.reverse();
        }
        if self.chance(6) {
            distances.remove(self.random.usize(..distances.len()));
        }
        for by in distances {
            let source = self.source_lane(way, &lane, &by.to_string(), width);
            let got = self.permute(&source, &word);
            op = if op == "add" && self.chance(25) { "xor" } else { op };
            let combined = self.rung(op, &word, &got);
            word = if way == Way::Up {
                let within = value!(self, "and i32 {lane}, {}", width - 1);
                let has_source = value!(self, "icmp uge i32 {within}, {by}");
                value!(self, "select i1 {has_source}, i32 {combined}, i32 {word}")
            } else {
                combined
            };
        }
        self.observe_in_some_lanes(&word, &lane, width);
    }

    fn rung(&mut self, op: &str, own: &str, other: &str) -> String {
        match op {
            "umax" => self.intrinsic("i32", "umax.i32", &[("i32", own), ("i32", other)]),
            "fadd" => {
                let [own, other] =
                    [own, other].map(|word| value!(self, "bitcast i32 {word} to float"));
                let sum = value!(self, "fadd float {own}, {other}");
                self.fold(Type::of("float"), &sum)
            }
            _ => value!(self, "{op} i32 {own}, {other}"),
        }
    }
}
