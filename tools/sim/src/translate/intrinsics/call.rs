//! One call of an intrinsic, and access to its arguments.

use wavefold_dialects::{Conduct, Meaning};

use crate::program::Reg;
use crate::shape::{Part, Scalar, Shape};
use crate::translate::access::CastRules;
use crate::translate::emitter::{Emitter, Supported};
use crate::translate::environment::Environment;

pub(crate) struct IntrinsicCall<'a> {
    pub full_name: &'a str,
    /// Without `llvm.` and the types that follow.
    pub name: &'a str,
    pub meaning: Meaning,
    /// A metadata argument has no parts.
    pub arguments: &'a [Vec<Part>],
    /// The strings among its metadata arguments.
    pub strings: Vec<String>,
    /// The stated alignments of the first two arguments.
    pub aligns: [u64; 2],
    /// The shape of the value that a buffer store writes, or else of the result.
    pub shape: &'a Shape,
    pub environment: &'a Environment,
    pub casts: CastRules,
}

impl IntrinsicCall<'_> {
    pub fn translate(&self, e: &mut Emitter) -> Supported<Vec<Part>> {
        e.is_instruction &= !self.name.ends_with("annotation");
        let known = match self.name.strip_prefix("amdgcn.") {
            Some(name) => self.amdgcn(e, name)?,
            None => self.generic(e)?,
        };
        match known {
            Some(parts) => Ok(parts),
            None if self.meaning.conduct == Conduct::Advises => {
                Ok(self.shape.scalars.iter().map(|&scalar| e.poison(scalar)).collect())
            }
            None => e
                .math(self.name, self.arguments, &self.shape.scalars)?
                .ok_or_else(|| self.unknown()),
        }
    }

    pub(super) fn unknown(&self) -> String {
        format!("call of llvm.{}", self.name)
    }

    pub(super) fn parts(&self, index: usize) -> Supported<&[Part]> {
        self.arguments.get(index).map(Vec::as_slice).ok_or_else(|| self.unknown())
    }

    pub(super) fn part(&self, index: usize) -> Supported<&Part> {
        self.parts(index)?.first().ok_or_else(|| self.unknown())
    }

    pub(super) fn reg(&self, index: usize) -> Supported<Reg> {
        Ok(self.part(index)?.reg())
    }

    pub(super) fn immediate(&self, e: &Emitter, index: usize) -> Supported<u64> {
        e.known(self.reg(index)?)
            .ok_or_else(|| format!("{} whose argument {index} is not constant", self.unknown()))
    }

    pub(super) fn result_scalar(&self) -> Supported<Scalar> {
        self.shape.scalars.first().copied().ok_or_else(|| self.unknown())
    }

    pub(super) fn result(&self, reg: Reg) -> Supported<Vec<Part>> {
        Ok(vec![Part::new(self.result_scalar()?, reg)])
    }
}
