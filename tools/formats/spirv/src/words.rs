//! Instructions as words.

use spirv::{Op, Word};

/// The most words that one instruction can have.
pub(crate) const LONGEST: usize = u16::MAX as usize;

/// One section of a module.
#[derive(Default)]
pub(crate) struct Section(pub Vec<Word>);

impl Section {
    /// Appends an instruction, whose operands come in any number of runs.
    pub fn push(&mut self, opcode: Op, runs: &[&[Word]]) -> Result<(), String> {
        let length = 1 + runs.iter().map(|run| run.len()).sum::<usize>();
        if length > LONGEST {
            return Err(format!(
                "`Op{opcode:?}` would take {length} words, and SPIR-V allows {LONGEST}"
            ));
        }
        self.0.push((length as Word) << 16 | opcode as Word);
        self.0.extend(runs.iter().copied().flatten());
        Ok(())
    }
}

/// A literal string: its bytes, then at least one zero.
pub(crate) fn string(text: &str) -> Vec<Word> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().map(|chunk| Word::from_le_bytes(*chunk)).collect()
}

/// A literal number for a type of this width.
pub(crate) fn number(value: u64, bits: u32) -> Vec<Word> {
    [value as Word, (value >> 32) as Word][..bits.div_ceil(32) as usize].to_vec()
}
