//! The intrinsics of every target that do more than arithmetic.

use super::call::IntrinsicCall;
use crate::abi::{LDS_APERTURE, PRIVATE_APERTURE};
use crate::arithmetic::IntOp;
use crate::fault::FaultKind;
use crate::program::{Action, Manner, Pointer, WaveOp};
use crate::shape::{Part, Scalar};
use crate::translate::emitter::{Emitter, Supported};

impl IntrinsicCall<'_> {
    pub(super) fn generic(&self, e: &mut Emitter) -> Supported<Option<Vec<Part>>> {
        if let Some(name) = self.name.strip_prefix("experimental.constrained.") {
            // Kernels start out rounding to nearest, and nothing here can change that.
            let is_directed = |mode: &String| {
                mode.starts_with("round.") && mode != "round.dynamic" && mode != "round.tonearest"
            };
            let operands = &self.arguments[..self.arguments.len() - self.strings.len()];
            return if self.strings.iter().any(is_directed) {
                Ok(None)
            } else {
                e.math(name, operands, &self.shape.scalars)
            };
        }
        match self.name {
            "expect"
            | "expect.with.probability"
            | "ptr.annotation"
            | "annotation"
            | "ssa.copy"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "arithmetic.fence" => return Ok(Some(self.parts(0)?.to_vec())),
            "read_register" | "read_volatile_register" => return self.read_register(e).map(Some),
            "is.constant" => {
                let is_number = |part: &Part| {
                    !matches!(part.scalar, Scalar::Pointer { .. })
                        && part.words.iter().all(|&word| e.known(word).is_some())
                };
                let is_constant = self.parts(0)?.iter().all(is_number);
                return self.result(e.constant(is_constant.into())).map(Some);
            }
            // The answer for an unknown object, which is always allowed.
            "objectsize" => {
                let bound = if self.immediate(e, 1)? == 0 { -1 } else { 0 };
                return Ok(Some(vec![e.integer(self.result_scalar()?, bound)]));
            }
            "stacksave" => {
                let top = e.register();
                e.push(Action::SaveStack(top));
                return self.result(top).map(Some);
            }
            "masked.load" | "masked.gather" => return self.masked_load(e).map(Some),
            "masked.store" | "masked.scatter" => self.masked_store(e)?,
            "lifetime.start" | "lifetime.end" => {}
            "stackrestore" => e.push(Action::RestoreStack(self.reg(0)?)),
            "memcpy" | "memcpy.inline" | "memmove" => {
                let (to, from) = (self.bytes_at(e, 0)?, self.bytes_at(e, 1)?);
                e.push(Action::CopyBytes { to, from, length: self.reg(2)? });
            }
            "memset" | "memset.inline" => {
                let to = self.bytes_at(e, 0)?;
                e.push(Action::FillBytes { to, byte: self.reg(1)?, length: self.reg(2)? });
            }
            "trap" | "debugtrap" | "ubsantrap" => {
                e.fault(FaultKind::UndefinedBehavior(format!("llvm.{} is reached", self.name)))
            }
            _ => return Ok(None),
        }
        Ok(Some(Vec::new()))
    }

    /// An operand of `memcpy` or its kin.
    fn bytes_at(&self, e: &mut Emitter, index: usize) -> Supported<(Pointer, Manner)> {
        let (align, volatile) = (self.aligns[index], self.meaning.volatile);
        Ok((e.pointer(self.part(index)?, self.casts)?, Manner { align, volatile, ..Manner::PLAIN }))
    }

    fn read_register(&self, e: &mut Emitter) -> Supported<Vec<Part>> {
        let name = self.strings.first().map_or("", String::as_str);
        let whole = match name {
            "exec" | "exec_lo" | "exec_hi" => {
                let always = e.constant(1);
                let mask = e.wave(WaveOp::Ballot, &[always]);
                e.int_with(IntOp::LShr, 64, mask, if name == "exec_hi" { 32 } else { 0 })
            }
            "src_shared_base" => e.constant(LDS_APERTURE),
            "src_private_base" => e.constant(PRIVATE_APERTURE),
            _ => return Err(format!("a read of the register `{name}`")),
        };
        Ok(vec![e.resize(&Part::new(Scalar::Int(64), whole), self.result_scalar()?, false)])
    }
}
