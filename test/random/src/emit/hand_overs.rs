//! Values that reach a work-item through LDS. Every work-item of the group must run these.

use super::cells::Cells;
use super::function::{Function, emit, value};
use super::values::Type;

impl Function<'_, '_> {
    /// Words of LDS with room for each work-item of whole waves, and a few more.
    fn words_for_group(&mut self, purpose: &str) -> String {
        let count = self.module.kernel.group_items().next_multiple_of(64) + 8;
        self.lds_cells(&Cells { ty: Type::of("i32"), count, purpose: purpose.into() }, 4)
    }

    fn word_at(&mut self, base: &str, index: &str) -> String {
        let address = value!(self, "getelementptr i32, ptr addrspace(3) {base}, i32 {index}");
        format!("ptr addrspace(3) {address}")
    }

    /// Passes a value to the next lane through an atomic that releases and acquires. Without the
    /// acquire, an optimizer reuses what the lane read before.
    pub(super) fn hand_over(&mut self) {
        let words = self.words_for_group("hand-over");
        let counter =
            self.lds_cells(&Cells { ty: Type::of("i32"), count: 1, purpose: "add".into() }, 4);
        // A word between each 32 keeps the waves apart.
        let gaps = value!(self, "lshr i32 %item, 5");
        let index = value!(self, "add i32 %item, {gaps}");
        let theirs = self.word_at(&words, &index);
        let early = value!(self, "load i32, {theirs}, align 4");
        self.observe(&early);
        self.barrier();
        let optimistic = value!(self, "load atomic i32, {theirs} unordered, align 4");
        self.observe(&optimistic);
        let (mine, sent) = (value!(self, "getelementptr i32, {theirs}, i32 1"), self.varying());
        emit!(self, "store atomic i32 {sent}, ptr addrspace(3) {mine} unordered, align 4");
        let ordering = self.pick(&["acq_rel", "seq_cst"]);
        value!(
            self,
            "atomicrmw add ptr addrspace(3) {counter}, i32 1 syncscope(\"workgroup\") {ordering}, align 4"
        );
        let received = value!(self, "load i32, {theirs}, align 4");
        self.observe(&received);
        self.barrier();
    }

    /// Loads straight from global memory into one or two arrays, and reads each. No other read of
    /// LDS can be scheduled between the barriers, so the next one in the assembly is of these.
    pub(super) fn direct_loads(&mut self) {
        let lane = self.lane_id();
        let first = value!(self, "sub i32 %item, {lane}");
        let first = self.intrinsic("i32", "amdgcn.readfirstlane.i32", &[("i32", &first)]);
        let purposes = &["direct", "direct too"][..self.random.usize(1..=2)];
        let arrays: Vec<_> = purposes.iter().map(|purpose| self.words_for_group(purpose)).collect();
        self.barrier();
        for array in &arrays {
            let source = self.varying();
            let offset = value!(self, "and i32 {source}, {}", 4 * super::INPUT_WORDS - 4);
            let to = value!(self, "getelementptr i32, ptr addrspace(3) {array}, i32 {first}");
            self.direct_load(&offset, &to);
        }
        for array in &arrays {
            let own = self.word_at(array, "%item");
            let word = value!(self, "load i32, {own}, align 4");
            self.observe(&word);
        }
        self.barrier();
    }

    fn direct_load(&mut self, offset: &str, to: &str) {
        let (to, four, zero) = (("ptr addrspace(3)", to), ("i32", "4"), ("i32", "0"));
        if self.chance(3) {
            let bytes = (4 * super::INPUT_WORDS).to_string();
            let buffer = self.descriptor("%in", "0", &bytes);
            let arguments =
                [("ptr addrspace(8)", &*buffer), to, four, ("i32", offset), zero, zero, zero];
            self.intrinsic("void", "amdgcn.raw.ptr.buffer.load.lds", &arguments);
        } else {
            let from = value!(self, "getelementptr i8, ptr addrspace(1) %in, i32 {offset}");
            let name = self.pick(&["amdgcn.global.load.lds", "amdgcn.load.to.lds.p1"]);
            self.intrinsic("void", name, &[("ptr addrspace(1)", &from), to, four, zero, zero]);
        }
    }

    /// Passes a value to another work-item through LDS, between barriers.
    pub(super) fn exchange(&mut self) {
        let items = self.module.kernel.group_items();
        let base = self
            .lds_cells(&Cells { ty: Type::of("i32"), count: items, purpose: "exchange".into() }, 4);
        let (sent, distance) = (self.varying(), self.random.u32(..100));
        let mine = value!(self, "getelementptr i32, ptr addrspace(3) {base}, i32 %item");
        emit!(self, "store i32 {sent}, ptr addrspace(3) {mine}, align 4");
        self.barrier();
        let other = value!(self, "add i32 %item, {distance}");
        let other = value!(self, "urem i32 {other}, {items}");
        let theirs = value!(self, "getelementptr i32, ptr addrspace(3) {base}, i32 {other}");
        let received = value!(self, "load i32, ptr addrspace(3) {theirs}, align 4");
        self.observe(&received);
        self.barrier();
    }
}
