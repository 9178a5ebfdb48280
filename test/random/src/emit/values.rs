//! Types, and statements that only compute.

use std::fmt;

use super::function::{Function, value};
use crate::kernel::UNIFORM_VARIABLES;

/// A scalar, or a vector of `count` scalars.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Type {
    pub scalar: &'static str,
    pub count: u32,
}

impl Type {
    pub const fn of(scalar: &'static str) -> Self {
        Self { scalar, count: 1 }
    }

    pub const fn vector(count: u32, scalar: &'static str) -> Self {
        Self { scalar, count }
    }

    pub fn is_float(self) -> bool {
        !self.scalar.starts_with('i')
    }

    pub fn bits(self) -> u32 {
        self.count
            * match self.scalar {
                "half" | "bfloat" => 16,
                "float" => 32,
                "double" => 64,
                integer => integer[1..].parse().expect("an integer type"),
            }
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            1 => f.write_str(self.scalar),
            count => write!(f, "<{count} x {}>", self.scalar),
        }
    }
}

impl Function<'_, '_> {
    /// A value of a variable's own kind, so that the uniform ones stay so.
    fn operand_for(&mut self, target: usize) -> String {
        if target < UNIFORM_VARIABLES { self.uniform() } else { self.any_value() }
    }

    pub(super) fn arithmetic(&mut self, target: usize) {
        let (a, b) = (self.operand_for(target), self.operand_for(target));
        self.state.variables[target] = match self.random.u8(..7) {
            0 => self.random.i32(-4..40).to_string(),
            1 => self.input_word(&a),
            2 => {
                let (distance, op) =
                    (value!(self, "and i32 {b}, 15"), self.pick(&["shl", "lshr", "ashr"]));
                value!(self, "{op} i32 {a}, {distance}")
            }
            3 => {
                let predicate = self.pick(&["slt", "ugt", "eq"]);
                let less = value!(self, "icmp {predicate} i32 {a}, {b}");
                value!(self, "select i1 {less}, i32 {b}, i32 7")
            }
            4 => {
                let name = self.pick(&["smin.i32", "umax.i32"]);
                self.intrinsic("i32", name, &[("i32", &a), ("i32", &b)])
            }
            _ => {
                let ty = Type::of(self.pick(&["i8", "i16", "i32", "i32", "i64"]));
                let (a, b) = (self.integer(ty, &a), self.integer(ty, &b));
                let op = self.pick(&["add", "sub", "mul", "xor", "or"]);
                let result = value!(self, "{op} {ty} {a}, {b}");
                self.fold(ty, &result)
            }
        };
    }

    pub(super) fn wave_value(&mut self, target: usize) {
        self.state.variables[target] = if self.random.bool() {
            let source = self.varying();
            self.intrinsic("i32", "amdgcn.readfirstlane.i32", &[("i32", &source)])
        } else {
            let condition = self.condition();
            let mask = self.ballot(&condition);
            self.fold(Type::of("i64"), &mask)
        };
    }

    pub(super) fn ballot(&mut self, condition: &str) -> String {
        self.intrinsic("i64", "amdgcn.ballot.i64", &[("i1", condition)])
    }

    pub(super) fn lane_id(&mut self) -> String {
        let low = self.intrinsic("i32", "amdgcn.mbcnt.lo", &[("i32", "-1"), ("i32", "0")]);
        self.intrinsic("i32", "amdgcn.mbcnt.hi", &[("i32", "-1"), ("i32", &low)])
    }

    /// The number of bits of a 64-bit mask below the lane's own.
    pub(super) fn count_below(&mut self, mask: &str) -> String {
        let (mut low, mut high) = (mask.to_string(), mask.to_string());
        if mask != "-1" {
            let shifted = value!(self, "lshr i64 {mask}, 32");
            (low, high) = (
                value!(self, "trunc i64 {mask} to i32"),
                value!(self, "trunc i64 {shifted} to i32"),
            );
        }
        let count = self.intrinsic("i32", "amdgcn.mbcnt.lo", &[("i32", &low), ("i32", "0")]);
        if self.chance(5) {
            return count;
        }
        self.intrinsic("i32", "amdgcn.mbcnt.hi", &[("i32", &high), ("i32", &count)])
    }

    /// An integer of any width, all of whose bits depend on an `i32`.
    pub(super) fn integer(&mut self, ty: Type, word: &str) -> String {
        match ty.bits() {
            32 => word.into(),
            ..32 => value!(self, "trunc i32 {word} to {ty}"),
            _ => {
                let wide = value!(self, "sext i32 {word} to {ty}");
                value!(self, "mul {ty} {wide}, 6442450967")
            }
        }
    }

    /// An `i32` that depends on all bits of a value.
    pub(super) fn fold(&mut self, ty: Type, source: &str) -> String {
        if ty.count > 1 && self.profile.portable {
            return (0..ty.count).fold("0".into(), |sum, index| {
                let element = value!(self, "extractelement {ty} {source}, i32 {index}");
                let (word, scaled) =
                    (self.fold(Type::of(ty.scalar), &element), value!(self, "mul i32 {sum}, 33"));
                value!(self, "add i32 {scaled}, {word}")
            });
        }
        let bits = ty.bits();
        let integer = if ty.is_float() || ty.count > 1 {
            value!(self, "bitcast {ty} {source} to i{bits}")
        } else {
            source.into()
        };
        match bits {
            32 => integer,
            ..32 => value!(self, "zext i{bits} {integer} to i32"),
            _ => (0..bits).step_by(32).fold("0".into(), |sum, first| {
                let shifted = value!(self, "lshr i{bits} {integer}, {first}");
                let (word, scaled) = (
                    value!(self, "trunc i{bits} {shifted} to i32"),
                    value!(self, "mul i32 {sum}, 33"),
                );
                value!(self, "add i32 {scaled}, {word}")
            }),
        }
    }

    pub(super) fn observe_value(&mut self, ty: Type, source: &str) {
        let word = self.fold(ty, source);
        self.observe(&word);
    }

    /// Uses a kernel parameter of some type, and gives that type and an argument for it.
    pub(super) fn extra_parameter(&mut self, name: &str) -> (String, String) {
        let bits = self.random.u64(..);
        let hex: String = (0..16).map(|_| format!("{:02x}", self.random.u8(..))).collect();
        let (ty, spec) = match self.random.u8(..if self.profile.portable { 4 } else { 9 }) {
            0 => (Type::of("i8"), format!("u8:{}", bits as u8)),
            1 => (Type::of("i16"), format!("u16:{}", bits as u16)),
            2 => (Type::of("i64"), format!("u64:{bits}")),
            3 => (Type::of("float"), format!("f32:{}", bits as i8)),
            4 => (Type::of("i1"), format!("i1:{}", bits & 1)),
            5 => (Type::vector(3, "i32"), format!("bytes:{hex}")),
            6 => (Type::vector(2, "i16"), format!("bytes:{}", &hex[..8])),
            7 => {
                for (index, ty) in ["i8", "i64"].into_iter().enumerate() {
                    let field = value!(self, "extractvalue {{ i8, i64 }} {name}, {index}");
                    self.observe_value(Type::of(ty), &field);
                }
                return ("{ i8, i64 }".into(), format!("bytes:{hex}"));
            }
            _ => {
                let field = value!(self, "getelementptr i8, ptr addrspace(4) {name}, i64 6");
                let loaded = value!(self, "load i16, ptr addrspace(4) {field}, align 2");
                self.observe_value(Type::of("i16"), &loaded);
                return (
                    "ptr addrspace(4) byref([4 x i32]) align 16".into(),
                    format!("bytes:{hex}"),
                );
            }
        };
        self.observe_value(ty, name);
        (ty.to_string(), spec)
    }
}
