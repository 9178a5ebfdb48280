//! Loops that only update one cell, counted in the ways that people and front ends write.

use super::atomics::{COMMUTING, I32, RELAXED};
use super::function::{Function, emit, value};

const PREDICATES: [&str; 11] =
    ["slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge", "eq", "ne", "ne"];

/// An `icmp` of four bits.
fn holds(predicate: &str, a: i8, b: i8) -> bool {
    let key = |number: i8| if predicate.starts_with('s') { number << 4 } else { number & 15 };
    match predicate.trim_start_matches(['s', 'u']) {
        "lt" => key(a) < key(b),
        "le" => key(a) <= key(b),
        "gt" => key(a) > key(b),
        "ge" => key(a) >= key(b),
        "eq" => key(a) == key(b),
        _ => key(a) != key(b),
    }
}

impl Function<'_, '_> {
    pub(super) fn summing_loop(&mut self) {
        let op = self.pick(&COMMUTING);
        let cells = self.cells_for(I32, op);
        let (pointer, operand) = (self.cell_pointer(&cells), self.any_value());
        let update = |f: &mut Self, counter: &str| {
            let mixed = value!(f, "xor i32 {operand}, {counter}");
            value!(f, "atomicrmw {op} {pointer}, i32 {mixed} {RELAXED}, align 4");
        };
        match self.random.u8(..3) {
            0 => self.strided_loop(update),
            1 => self.narrow_loop(update),
            _ => self.flagged_loop(update),
        }
        self.observe_private(I32, &pointer);
    }

    /// Strides by a step that only the generator knows. It is 0 at times, with a bound that ends the loop.
    fn strided_loop(&mut self, update: impl Fn(&mut Self, &str)) {
        let (step, bound) = self.pick(&[(37, 90), (64, 130), (50, 3), (0, 0)]);
        let [step, bound] = [step, bound].map(|number| {
            let disguised = value!(self, "xor i32 %uniform, {number}");
            value!(self, "xor i32 {disguised}, %uniform")
        });
        let [top, end, counter, next] = ["stride", "end", "i", "i"].map(|stem| self.name(stem));
        let entry = self.state.block.clone();
        emit!(self, "br label {top}");
        self.start_block(&top);
        emit!(self, "{counter} = phi i32 [ %item, {entry} ], [ {next}, {top} ]");
        update(self, &counter);
        emit!(self, "{next} = add {}i32 {counter}, {step}", self.pick(&["", "nsw "]));
        let again = value!(self, "icmp {} i32 {next}, {bound}", self.pick(&["slt", "ult"]));
        emit!(
            self,
            "br i1 {again}, label {top}, label {end}{}",
            self.pick(&["", ", !llvm.loop !3"])
        );
        self.start_block(&end);
    }

    /// A counter of four bits that may wrap or skip its bound, drawn until it is one that ends.
    fn narrow_loop(&mut self, update: impl Fn(&mut Self, &str)) {
        let (start, step, predicate, bound) = loop {
            let (start, step) = (
                self.pick(&[Some(0), Some(1), Some(4), None]),
                self.pick(&[0, 1, 1, -1, 2, 3, -2, -8]),
            );
            let (predicate, bound) = (self.pick(&PREDICATES), self.random.i8(-8..8));
            let ends = |start: i8| {
                (1..=16).any(|round: i8| {
                    !holds(predicate, start.wrapping_add(round.wrapping_mul(step)), bound)
                })
            };
            if start.map_or((0..16).all(ends), ends) {
                break (start, step, predicate, bound);
            }
        };
        let start =
            start.map_or_else(|| value!(self, "trunc i32 %item to i4"), |start| start.to_string());
        let [top, end, counter, next] = ["narrow", "end", "i", "i"].map(|stem| self.name(stem));
        let entry = self.state.block.clone();
        emit!(self, "br label {top}");
        self.start_block(&top);
        emit!(self, "{counter} = phi i4 [ {start}, {entry} ], [ {next}, {top} ]");
        let wide = value!(self, "zext i4 {counter} to i32");
        update(self, &wide);
        emit!(self, "{next} = add i4 {counter}, {step}");
        let again = value!(self, "icmp {predicate} i4 {next}, {bound}");
        emit!(self, "br i1 {again}, label {top}, label {end}");
        self.start_block(&end);
    }

    /// A structured front end's `for` with a `break`: a carried flag, and phis of one input.
    fn flagged_loop(&mut self, update: impl Fn(&mut Self, &str)) {
        let (source, leaves) = (self.any_value(), self.condition());
        let trips = value!(self, "and i32 {source}, 3");
        let [top, body, end, counter, next, going, still] =
            ["flagged", "body", "end", "i", "i", "going", "going"].map(|stem| self.name(stem));
        let entry = self.state.block.clone();
        emit!(self, "br label {top}");
        self.start_block(&top);
        emit!(self, "{counter} = phi i32 [ 0, {entry} ], [ {next}, {body} ]");
        emit!(self, "{going} = phi i1 [ true, {entry} ], [ {still}, {body} ]");
        let below = value!(self, "icmp ult i32 {counter}, {trips}");
        let enters = value!(self, "and i1 {going}, {below}");
        emit!(self, "br i1 {enters}, label {body}, label {end}");
        self.start_block(&body);
        let copy = value!(self, "phi i32 [ {counter}, {top} ]");
        update(self, &copy);
        emit!(self, "{next} = add i32 {copy}, 1");
        emit!(self, "{still} = xor i1 {leaves}, true");
        emit!(self, "br label {top}");
        self.start_block(&end);
    }
}
