//! Pointers of every space, plain loads and stores, and casts.

use std::fmt;

use super::cells::Cells;
use super::function::{Function, emit, value};
use super::values::Type;
use super::{INPUT_WORDS, OWN_BYTES};

/// A typed pointer operand.
#[derive(Clone)]
pub(super) struct Pointer {
    pub space: u32,
    pub name: String,
    /// The private address that it may be, whose contents only this statement observes.
    pub private: Option<String>,
}

impl Pointer {
    fn new(space: u32, name: String) -> Self {
        Self { space, private: (space == 5).then(|| name.clone()), name }
    }

    fn ty(&self) -> String {
        if self.space == 0 { "ptr".into() } else { format!("ptr addrspace({})", self.space) }
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty(), self.name)
    }
}

const PORTABLE_TYPES: [Type; 7] = [
    Type::of("i8"),
    Type::of("i16"),
    Type::of("i32"),
    Type::of("i64"),
    Type::vector(2, "i32"),
    Type::vector(4, "i32"),
    Type::vector(4, "i8"),
];
const ODD_TYPES: [Type; 14] = [
    Type::of("i24"),
    Type::of("i48"),
    Type::of("i56"),
    Type::of("i96"),
    Type::of("i128"),
    Type::of("double"),
    Type::vector(3, "i8"),
    Type::vector(7, "i8"),
    Type::vector(3, "i16"),
    Type::vector(6, "half"),
    Type::vector(3, "i32"),
    Type::vector(5, "float"),
    Type::vector(8, "i32"),
    Type::vector(3, "i64"),
];

impl Function<'_, '_> {
    /// An index below `count`: constant, uniform or different in each lane.
    pub(super) fn cell_index(&mut self, count: u32) -> String {
        let source = match self.random.u8(..8) {
            _ if count == 1 => return "0".into(),
            0..=2 => return self.random.u32(..count.min(4)).to_string(),
            3 | 4 => self.uniform(),
            _ => self.varying(),
        };
        value!(self, "urem i32 {source}, {count}")
    }

    /// A pointer to one of the cells, in one space or in either of two.
    pub(super) fn cell_pointer(&mut self, cells: &Cells) -> Pointer {
        let index = self.cell_index(cells.count);
        self.in_some_space(|f, space| {
            let ty = cells.ty;
            let base = match space {
                1 => f.global_cells(cells),
                3 => f.lds_cells(cells, 1),
                _ => {
                    f.uses_stack = true;
                    let word = f.varying();
                    let initial =
                        if ty.is_float() { f.small_float(ty, &word) } else { f.integer(ty, &word) };
                    let slot = value!(f, "getelementptr {ty}, ptr addrspace(5) %stack, i32 1");
                    emit!(f, "store {ty} {initial}, ptr addrspace(5) {slot}, align {}", ty.bytes());
                    return slot;
                }
            };
            value!(f, "getelementptr inbounds {ty}, ptr addrspace({space}) {base}, i32 {index}")
        })
    }

    /// Lets `address` make a pointer in a space. It may then be cast to flat, and meet another.
    fn in_some_space(&mut self, mut address: impl FnMut(&mut Self, u32) -> String) -> Pointer {
        let mut any = |f: &mut Self, spaces: &[u32]| {
            let space = f.pick(&spaces[..spaces.len() - usize::from(f.profile.portable)]);
            Pointer::new(space, address(f, space))
        };
        if !self.chance(3) {
            return any(self, &[1, 1, 1, 1, 1, 1, 3, 3, 3, 3, 3, 5]);
        }
        let first = any(self, &[1, 1, 3, 3, 5]);
        let mut flat = self.cast(&first, 0);
        if self.random.bool() {
            let second = any(self, &[1, 1, 3, 3, 5]);
            let (second, condition) = (self.cast(&second, 0), self.condition());
            flat.name = value!(self, "select i1 {condition}, {flat}, {second}");
            flat.private = flat.private.or(second.private);
        } else if self.chance(4) && !self.profile.portable {
            // An integer hides where the pointer came from.
            let bits = value!(self, "ptrtoint {flat} to i64");
            let bits = value!(self, "xor i64 {bits}, 0");
            flat.name = value!(self, "inttoptr i64 {bits} to ptr");
        }
        flat
    }

    fn cast(&mut self, pointer: &Pointer, space: u32) -> Pointer {
        let cast = Pointer { space, ..pointer.clone() };
        Pointer { name: value!(self, "addrspacecast {pointer} to {}", cast.ty()), ..cast }
    }

    pub(super) fn observe_private(&mut self, ty: Type, pointer: &Pointer) {
        if let Some(slot) = &pointer.private {
            let contents = value!(self, "load {ty}, ptr addrspace(5) {slot}, align {}", ty.bytes());
            self.observe_value(ty, &contents);
        }
    }

    /// A pointer to the 16-aligned bytes that the work-item has to itself.
    fn own_bytes(&mut self) -> Pointer {
        self.in_some_space(|f, space| match space {
            1 => "%own".into(),
            3 => {
                let count = f.module.kernel.group_items() * OWN_BYTES / 8;
                let base =
                    f.lds_cells(&Cells { ty: Type::of("i64"), count, purpose: "own".into() }, 16);
                value!(f, "getelementptr [{OWN_BYTES} x i8], ptr addrspace(3) {base}, i32 %item")
            }
            _ => {
                f.uses_stack = true;
                let words = value!(f, "load <12 x i32>, ptr addrspace(1) %in, align 16");
                emit!(f, "store <12 x i32> {words}, ptr addrspace(5) %stack, align 16");
                "%stack".into()
            }
        })
    }

    /// A pointer some way into 16-aligned bytes, and an alignment that it has.
    fn somewhere_in(&mut self, bytes: Pointer, ty: Type) -> (Pointer, u32) {
        let align =
            if self.profile.portable { ty.bytes() } else { self.pick(&[1, 2, 4, 4, 8, 16]) };
        let offset = align * self.random.u32(..=(OWN_BYTES - ty.bytes()) / align);
        (
            Pointer {
                name: value!(self, "getelementptr inbounds i8, {bytes}, i32 {offset}"),
                ..bytes
            },
            align,
        )
    }

    fn copied_type(&mut self) -> Type {
        if self.profile.portable || self.chance(3) {
            self.pick(&PORTABLE_TYPES)
        } else {
            self.pick(&ODD_TYPES)
        }
    }

    /// Loads a value of any shape and alignment, and stores it in the work-item's own bytes.
    pub(super) fn copy(&mut self) {
        let ty = self.copied_type();
        let source = if self.random.bool() { self.own_bytes() } else { self.input_row(1) };
        let (from, from_align) = self.somewhere_in(source, ty);
        let volatile = if self.chance(10) { "volatile " } else { "" };
        let loaded = value!(self, "load {volatile}{ty}, {from}, align {from_align}");
        let own = self.own_bytes();
        let (to, to_align) = self.somewhere_in(own, ty);
        emit!(self, "store {volatile}{ty} {loaded}, {to}, align {to_align}");
        if let Some(slot) = &to.private {
            let contents = value!(self, "load <6 x i64>, ptr addrspace(5) {slot}, align 16");
            self.observe_value(Type::vector(6, "i64"), &contents);
        }
        self.observe_value(ty, &loaded);
    }

    /// A 16-aligned pointer to enough bytes of `%in`.
    fn input_row(&mut self, space: u32) -> Pointer {
        let row = self.cell_index((4 * INPUT_WORDS - OWN_BYTES) / 16 + 1);
        let mut base = Pointer::new(1, "%in".into());
        if space != 1 {
            base = self.cast(&base, space);
        }
        Pointer {
            name: value!(self, "getelementptr inbounds [16 x i8], {base}, i32 {row}"),
            ..base
        }
    }

    /// A load of memory that is known not to change, which may be widened if it is narrow.
    pub(super) fn constant_load(&mut self, target: usize) {
        let ty =
            if self.chance(4) { self.copied_type() } else { Type::of(self.pick(&["i8", "i16"])) };
        let space = if self.profile.portable { 1 } else { self.pick(&[1, 4, 4]) };
        let row = self.input_row(space);
        let (from, align) = self.somewhere_in(row, ty);
        let invariant =
            if space == 1 && !self.profile.portable { ", !invariant.load !0" } else { "" };
        let loaded = value!(self, "load {ty}, {from}, align {align}{invariant}");
        self.state.variables[target] = self.fold(ty, &loaded);
        self.observe(&self.state.variables[target].clone());
    }

    /// Tests the space of a flat pointer that may be null, and casts it back if that is defined.
    pub(super) fn pointer_cast(&mut self) {
        let own = self.own_bytes();
        let known_space = (own.space != 0).then_some(own.space);
        let (mut pointer, condition) = (own, self.condition());
        let null = |pointer: &Pointer| match pointer.space {
            3 | 5 => format!("addrspacecast (ptr null to {})", pointer.ty()),
            _ => "null".into(),
        };
        if self.random.bool() {
            pointer.name = value!(
                self,
                "select i1 {condition}, {pointer}, {} {}",
                pointer.ty(),
                null(&pointer)
            );
        }
        if pointer.space != 0 {
            pointer = self.cast(&pointer, 0);
        }
        for test in ["amdgcn.is.shared", "amdgcn.is.private"] {
            let answer = self.intrinsic("i1", test, &[("ptr", &pointer.name)]);
            self.observe_value(Type::of("i1"), &answer);
        }
        if let (Some(space), true) = (known_space, self.random.bool()) {
            pointer = self.cast(&pointer, space);
        }
        let is_null = value!(self, "icmp eq {pointer}, {}", null(&pointer));
        let end = self.name("end");
        let skipped = self.branch_away(&is_null, &end);
        let word = value!(self, "load i32, {pointer}, align 4");
        self.observe(&word);
        emit!(self, "br label {end}");
        self.join(&end, &[skipped, self.state.clone()]);
    }
}
