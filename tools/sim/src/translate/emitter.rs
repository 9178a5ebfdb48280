//! Builds the instructions of one block from operations on whole scalars.

use rustc_hash::FxHashMap;

use crate::arithmetic::{Format, IntOp, Promises, Relations, ScalarOp, WideOp, Word, low_bits};
use crate::fault::FaultKind;
use crate::incident::Site;
use crate::program::{Action, BitField, Computation, Instruction, Reg, WaveOp};
use crate::races::{Reach, Synchronization};
use crate::shape::{Part, Scalar};

/// The error names what the simulator does not support.
pub(crate) type Supported<T> = Result<T, String>;

#[derive(Default)]
pub(crate) struct Emitter {
    pub instructions: Vec<Instruction>,
    /// Where the next instructions come from.
    pub site: Site,
    /// Whether anything uses the result of that op.
    pub result_is_used: bool,
    /// Whether that op counts as an instruction.
    pub is_instruction: bool,
    /// The registers of the current function so far.
    pub register_count: u32,
    pub constants: Vec<Word>,
    constant_indices: FxHashMap<Word, u32>,
}

impl Emitter {
    pub fn push(&mut self, action: Action) {
        self.instructions.push(Instruction { action, site: self.site, all_lanes: false });
    }

    pub fn fault(&mut self, kind: FaultKind) {
        let never = self.constant(0);
        self.push(Action::Require(never, kind));
    }

    pub fn fence(&mut self, how: Synchronization) {
        self.is_instruction &= how.reach > Reach::Wave;
        self.push(Action::Fence(how));
    }

    pub fn barrier(&mut self) {
        self.push(Action::BarrierSignal);
        self.push(Action::BarrierWait);
    }

    pub fn word(&mut self, word: Word) -> Reg {
        Reg::Constant(*self.constant_indices.entry(word).or_insert_with(|| {
            self.constants.push(word);
            self.constants.len() as u32 - 1
        }))
    }

    pub fn constant(&mut self, bits: u64) -> Reg {
        self.word(Word::new(bits))
    }

    /// The value of a register that is a defined constant.
    pub fn known(&self, reg: Reg) -> Option<u64> {
        self.constant_word(reg)?.known()
    }

    pub fn constant_word(&self, reg: Reg) -> Option<Word> {
        match reg {
            Reg::Constant(index) => Some(self.constants[index as usize]),
            Reg::Local(_) => None,
        }
    }

    /// A constant whose registers `word` gives, by their index and width.
    pub fn filled(&mut self, scalar: Scalar, word: impl Fn(usize, u8) -> Word) -> Part {
        let words =
            scalar.word_widths().enumerate().map(|(index, width)| self.word(word(index, width)));
        Part { scalar, words: words.collect() }
    }

    /// A constant, sign-extended or cut to the scalar's width.
    pub fn integer(&mut self, scalar: Scalar, value: i64) -> Part {
        self.filled(scalar, |index, width| {
            Word::new(if index == 0 { value } else { value >> 63 } as u64 & low_bits(width))
        })
    }

    pub fn poison(&mut self, scalar: Scalar) -> Part {
        self.filled(scalar, |_, _| Word::POISON)
    }

    pub fn register(&mut self) -> Reg {
        self.register_count += 1;
        Reg::Local(self.register_count - 1)
    }

    pub fn fresh(&mut self, scalar: Scalar) -> Part {
        Part { scalar, words: scalar.word_widths().map(|_| self.register()).collect() }
    }

    pub fn fresh_parts(&mut self, scalars: &[Scalar]) -> Vec<Part> {
        scalars.iter().map(|&scalar| self.fresh(scalar)).collect()
    }

    pub fn compute(&mut self, computation: Computation) -> Reg {
        let result = self.register();
        self.push(Action::Compute { result, computation });
        result
    }

    fn padded(&mut self, operands: &[Reg]) -> [Reg; 3] {
        let zero = self.constant(0);
        std::array::from_fn(|index| operands.get(index).copied().unwrap_or(zero))
    }

    /// Folds constants, so that constant expressions and initializers need no wave to run them.
    pub fn scalar(&mut self, op: ScalarOp, operands: &[Reg]) -> Reg {
        let operands = self.padded(operands);
        match operands.map(|reg| self.constant_word(reg)) {
            [Some(a), Some(b), Some(c)] => self.word(op.apply([a, b, c])),
            _ => self.compute(Computation::Scalar(op, operands)),
        }
    }

    pub fn wave(&mut self, op: WaveOp, operands: &[Reg]) -> Reg {
        let operands = self.padded(operands);
        self.compute(Computation::Wave(op, operands))
    }

    pub fn int(&mut self, op: IntOp, width: u8, a: Reg, b: Reg) -> Reg {
        self.scalar(ScalarOp::int(op, width), &[a, b])
    }

    pub fn int_with(&mut self, op: IntOp, width: u8, a: Reg, b: u64) -> Reg {
        let b = self.constant(b);
        self.int(op, width, a, b)
    }

    pub fn equals(&mut self, a: Reg, b: u64) -> Reg {
        let b = self.constant(b);
        self.scalar(
            ScalarOp::Compare { holds: Relations::EQUAL, signed: false, width: 64 },
            &[a, b],
        )
    }

    /// An operation on integers of any width. Above 64 bits, promises are taken to be kept.
    pub fn integer_op(
        &mut self,
        op: IntOp,
        promises: Promises,
        a: &Part,
        b: &Part,
    ) -> Supported<Part> {
        if let Ok(width) = a.narrow_width() {
            return Ok(Part::new(
                a.scalar,
                self.scalar(ScalarOp::Int { op, width, promises }, &[a.reg(), b.reg()]),
            ));
        }
        if matches!(op, IntOp::And | IntOp::Or | IntOp::Xor) {
            let words = a.scalar.word_widths().zip(a.words.iter().zip(&b.words));
            let words = words.map(|(width, (&a, &b))| self.int(op, width, a, b)).collect();
            return Ok(Part { scalar: a.scalar, words });
        }
        if !WideOp::supports(op) {
            a.narrow_width()?;
        }
        Ok(self.wide(WideOp::Int(op), a, b, a.scalar))
    }

    fn wide(&mut self, op: WideOp, a: &Part, b: &Part, result: Scalar) -> Part {
        let result = self.fresh(result);
        let operands = [a.words.to_vec(), b.words.to_vec()];
        self.push(Action::Wide { op, width: a.width(), operands, results: result.words.to_vec() });
        result
    }

    pub fn int_to_float(&mut self, value: &Part, to: Format, signed: bool) -> Part {
        let result = Scalar::Float(to);
        match value.narrow_width() {
            Ok(from) => Part::new(
                result,
                self.scalar(ScalarOp::IntToFloat { from, signed, to }, &[value.reg()]),
            ),
            Err(_) => self.wide(WideOp::ToFloat { signed, to }, value, value, result),
        }
    }

    pub fn float_to_int(
        &mut self,
        value: &Part,
        result: Scalar,
        signed: bool,
        saturate: bool,
    ) -> Supported<Part> {
        let from = value.format()?;
        if let to @ ..=64 = result.width() {
            let op = ScalarOp::FloatToInt { from, to: to as u8, signed, saturate };
            return Ok(Part::new(result, self.scalar(op, &[value.reg()])));
        }
        let bits = self.resize(value, result, false);
        Ok(self.wide(WideOp::FromFloat { from, signed, saturate }, &bits, &bits, result))
    }

    pub fn compare(&mut self, holds: Relations, signed: bool, a: &Part, b: &Part) -> Part {
        match a.narrow_width() {
            Ok(width) => Part::new(
                Scalar::BOOL,
                self.scalar(ScalarOp::Compare { holds, signed, width }, &[a.reg(), b.reg()]),
            ),
            Err(_) => self.wide(WideOp::Compare { holds, signed }, a, b, Scalar::BOOL),
        }
    }

    pub fn select_word(&mut self, condition: Reg, if_true: Reg, if_false: Reg) -> Reg {
        match self.known(condition) {
            Some(0) => if_false,
            Some(_) => if_true,
            None => self.compute(Computation::Select { condition, if_true, if_false }),
        }
    }

    pub fn select(&mut self, condition: Reg, a: &Part, b: &Part) -> Part {
        let words = a.words.iter().zip(&b.words).map(|(&a, &b)| self.select_word(condition, a, b));
        Part { scalar: a.scalar, words: words.collect() }
    }

    /// `part` where the condition holds, else poison.
    pub fn only_if(&mut self, condition: Reg, part: &Part) -> Part {
        let poison = self.poison(part.scalar);
        self.select(condition, part, &poison)
    }

    /// Applies `op` to each register of a scalar, given its index and width.
    pub fn each_word(
        &mut self,
        part: &Part,
        mut op: impl FnMut(&mut Self, usize, u8) -> Reg,
    ) -> Part {
        let words =
            part.scalar.word_widths().enumerate().map(|(index, width)| op(self, index, width));
        Part { scalar: part.scalar, words: words.collect() }
    }

    /// Truncates or extends.
    pub fn resize(&mut self, part: &Part, to: Scalar, signed: bool) -> Part {
        let widths: Vec<u8> = part.scalar.word_widths().collect();
        let last = widths.len() - 1;
        let words = to.word_widths().enumerate().map(|(index, to)| {
            let (mut word, mut from) = (part.words[index.min(last)], widths[index.min(last)]);
            if index > last {
                word = match signed {
                    true => self.int_with(IntOp::LShr, from, word, (from - 1).into()),
                    false => self.int_with(IntOp::And, from, word, 0),
                };
                from = 1;
            }
            if to == from || (to > from && !signed) {
                word
            } else {
                self.scalar(ScalarOp::Resize { from, to, signed }, &[word])
            }
        });
        Part { scalar: to, words: words.collect() }
    }

    /// The same bits as other scalars. The first scalar has the lowest bits.
    pub fn bitcast(&mut self, parts: &[Part], to: &[Scalar]) -> Vec<Part> {
        let mut sources = (parts.iter())
            .flat_map(|part| part.words.iter().copied().zip(part.scalar.word_widths()))
            .peekable();
        let mut taken = 0;
        let mut next_word = |emitter: &mut Self, width: u8| {
            let (mut fields, mut filled) = (Vec::new(), 0);
            while let (true, Some(&(source, available))) = (filled < width, sources.peek()) {
                if filled == 0 && taken == 0 && available == width {
                    sources.next();
                    return source;
                }
                let count = (width - filled).min(available - taken);
                fields.push(BitField { source, from: taken, to: filled, width: count });
                (filled, taken) = (filled + count, (taken + count) % available);
                sources.next_if(|_| taken == 0);
            }
            emitter.bits(fields)
        };
        let part = |&scalar: &Scalar| Part {
            scalar,
            words: scalar.word_widths().map(|width| next_word(self, width)).collect(),
        };
        to.iter().map(part).collect()
    }

    fn bits(&mut self, fields: Vec<BitField>) -> Reg {
        let constants: Option<Vec<Word>> =
            fields.iter().map(|field| self.constant_word(field.source)).collect();
        match constants {
            Some(words) => self.word(BitField::gather(fields.iter().zip(words))),
            None => self.compute(Computation::Bits(fields)),
        }
    }
}
