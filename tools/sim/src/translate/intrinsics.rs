//! Calls of `llvm.*` intrinsics.

mod buffers;
mod direct;
mod lanes;
mod masked;
mod packed;

use wavefold_target::{AddressSpace, Target};

use super::access::CastRules;
use super::emitter::{Emitter, Supported};
use super::shape::{Part, Scalar, Shape};
use crate::abi::{self, LDS_APERTURE, PRIVATE_APERTURE};
use crate::arithmetic::IntOp;
use crate::fault::FaultKind;
use crate::program::{Action, Id, Reg, WaveOp};

/// What intrinsics can ask about the launch.
pub(crate) struct Environment {
    pub target: Target,
    pub implicit_arguments: u64,
    pub static_lds: u64,
    pub kernel_id: Option<u64>,
    /// The inputs that the kernel's `amdgpu-no-*` attributes give up, without that prefix.
    pub renounced: Vec<String>,
}

impl Environment {
    /// `llc` trusts these attributes, and the kernel then reads garbage.
    pub fn require_input(&self, emitter: &mut Emitter, input: &str) {
        if self.renounced.iter().any(|renounced| renounced == input) {
            let what = format!(
                "the kernel needs an input that its attribute \"amdgpu-no-{input}\" gives up"
            );
            emitter.fault(FaultKind::UndefinedBehavior(what));
        }
    }
}

pub(crate) struct Intrinsic<'a> {
    /// As [`base_name`] gives it.
    pub name: &'a str,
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

/// The name without `llvm.` and the types that follow it.
pub(crate) fn base_name(name: &str) -> &str {
    let is_type = |suffix: &str| {
        let element = suffix
            .strip_prefix('v')
            .map_or(suffix, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        let letters = element.trim_end_matches(|c: char| c.is_ascii_digit());
        matches!(letters, "i" | "f" | "bf" | "p") && letters.len() < element.len()
    };
    let mut base = name.strip_prefix("llvm.").unwrap_or(name);
    while let Some((rest, _)) =
        base.rsplit_once('.').filter(|&(rest, suffix)| is_type(suffix) && rest != "amdgcn.mul")
    {
        base = rest;
    }
    base
}

/// Hints, and instructions that only order or delay what a simulated wave does in order anyway.
fn has_no_effect(name: &str) -> bool {
    const FAMILIES: [&str; 9] = [
        "dbg.",
        "lifetime.",
        "invariant.",
        "experimental.convergence.",
        "experimental.noalias.",
        "amdgcn.sched.",
        "amdgcn.s.waitcnt",
        "amdgcn.s.wait.",
        "amdgcn.s.prefetch.",
    ];
    const NAMES: [&str; 12] = [
        "var.annotation",
        "amdgcn.asyncmark",
        "amdgcn.wait.asyncmark",
        "assume",
        "donothing",
        "sideeffect",
        "prefetch",
        "amdgcn.wave.barrier",
        "amdgcn.s.nop",
        "amdgcn.s.setprio",
        "amdgcn.iglp.opt",
        "amdgcn.s.barrier.join",
    ];
    NAMES.contains(&name) || FAMILIES.iter().any(|family| name.starts_with(family))
}

impl Intrinsic<'_> {
    pub fn translate(&self, e: &mut Emitter) -> Supported<Vec<Part>> {
        if has_no_effect(self.name) {
            return Ok(self.shape.scalars.iter().map(|&scalar| e.poison(scalar)).collect());
        }
        let known = match self.name.strip_prefix("amdgcn.") {
            Some(name) if self.direct_copy(e, name)? => Some(Vec::new()),
            Some(name) if name.contains("buffer.") && !name.starts_with("make") => {
                self.buffer_access(e, name)?
            }
            Some(name) => match self.input(e, name)? {
                Some(reg) => Some(self.result(reg)?),
                None => self.amdgcn(e, name)?,
            },
            None => self.generic(e)?,
        };
        match known {
            Some(parts) => Ok(parts),
            None => e
                .math(self.name, self.arguments, &self.shape.scalars)?
                .ok_or_else(|| self.unknown()),
        }
    }

    fn unknown(&self) -> String {
        format!("call of llvm.{}", self.name)
    }

    fn parts(&self, index: usize) -> Supported<&[Part]> {
        self.arguments.get(index).map(Vec::as_slice).ok_or_else(|| self.unknown())
    }

    fn part(&self, index: usize) -> Supported<&Part> {
        self.parts(index)?.first().ok_or_else(|| self.unknown())
    }

    fn reg(&self, index: usize) -> Supported<Reg> {
        Ok(self.part(index)?.reg())
    }

    fn immediate(&self, e: &Emitter, index: usize) -> Supported<u64> {
        e.known(self.reg(index)?)
            .ok_or_else(|| format!("{} whose argument {index} is not constant", self.unknown()))
    }

    fn result_scalar(&self) -> Supported<Scalar> {
        self.shape.scalars.first().copied().ok_or_else(|| self.unknown())
    }

    fn result(&self, reg: Reg) -> Supported<Vec<Part>> {
        Ok(vec![Part::new(self.result_scalar()?, reg)])
    }

    fn generic(&self, e: &mut Emitter) -> Supported<Option<Vec<Part>>> {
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
            "stackrestore" => e.push(Action::RestoreStack(self.reg(0)?)),
            "memcpy" | "memcpy.inline" | "memmove" => {
                let (to, from) = (
                    e.pointer(self.part(0)?, 1, self.casts)?,
                    e.pointer(self.part(1)?, 1, self.casts)?,
                );
                e.push(Action::CopyBytes { to, from, length: self.reg(2)?, aligns: self.aligns });
            }
            "memset" | "memset.inline" => {
                let to = e.pointer(self.part(0)?, 1, self.casts)?;
                e.push(Action::FillBytes {
                    to,
                    byte: self.reg(1)?,
                    length: self.reg(2)?,
                    align: self.aligns[0],
                });
            }
            "trap" | "debugtrap" | "ubsantrap" => {
                e.fault(FaultKind::UndefinedBehavior(format!("llvm.{} is reached", self.name)))
            }
            _ => return Ok(None),
        }
        Ok(Some(Vec::new()))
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

    /// The intrinsics that read what the launch gives a wave.
    fn input(&self, e: &mut Emitter, name: &str) -> Supported<Option<Reg>> {
        /// `s_getreg` of each 16-bit field of `SH_MEM_BASES`, the top bits of an aperture.
        const PRIVATE_BASE: u64 = 15 | 15 << 11;
        const SHARED_BASE: u64 = PRIVATE_BASE | 16 << 6;
        let environment = self.environment;
        let axis = || usize::from(name.as_bytes()[name.len() - 1] - b'x');
        let reg = match name {
            "workitem.id.x" | "workitem.id.y" | "workitem.id.z" => e.id(Id::WorkItem(axis())),
            "workgroup.id.x" | "workgroup.id.y" | "workgroup.id.z" => e.id(Id::Workgroup(axis())),
            "wave.id" => e.id(Id::Wave),
            "ps.live" | "live.mask" => e.id(Id::Live),
            "wavefrontsize" => e.constant(environment.target.wave_size().into()),
            "dispatch.ptr" => e.constant(abi::DISPATCH_PACKET),
            "dispatch.id" => e.constant(0),
            "queue.ptr" => e.constant(abi::QUEUE),
            "kernarg.segment.ptr" => e.constant(abi::KERNEL_ARGUMENTS),
            "implicitarg.ptr" => e.constant(environment.implicit_arguments),
            "groupstaticsize" => e.constant(environment.static_lds),
            "lds.kernel.id" => e.word(environment.kernel_id.into()),
            "s.getreg" => match self.immediate(e, 0)? {
                SHARED_BASE => e.constant(LDS_APERTURE >> 48),
                PRIVATE_BASE => e.constant(PRIVATE_APERTURE >> 48),
                other => return Err(format!("a read of the hardware register field {other:#x}")),
            },
            _ => return Ok(None),
        };
        // A kernel gets its ids along x whatever it says, and clang's kernels do give them up.
        if !name.ends_with(".id.x") {
            environment.require_input(e, &name.replace('.', "-"));
        }
        Ok(Some(reg))
    }

    fn amdgcn(&self, e: &mut Emitter, name: &str) -> Supported<Option<Vec<Part>>> {
        /// The number that split barriers give the workgroup's own.
        const WORKGROUP_BARRIER: u64 = 0xffff;
        let actions = match name {
            "s.barrier" => vec![Action::BarrierSignal, Action::BarrierWait],
            "s.barrier.signal" | "s.barrier.wait"
                if self.immediate(e, 0)? & 0xffff != WORKGROUP_BARRIER =>
            {
                return Err("a barrier other than the workgroup's own".into());
            }
            "s.barrier.signal" => vec![Action::BarrierSignal],
            "s.barrier.wait" => vec![Action::BarrierWait],
            "s.sleep" | "s.sleep.var" => vec![Action::Sleep],
            "is.shared" => return Ok(Some(vec![e.is_in_space(self.part(0)?, AddressSpace::Lds)?])),
            "is.private" => {
                return Ok(Some(vec![e.is_in_space(self.part(0)?, AddressSpace::Private)?]));
            }
            "addrspacecast.nonnull" => {
                return Ok(Some(vec![e.cast_space(
                    self.part(0)?,
                    self.result_scalar()?,
                    true,
                    self.casts,
                )?]));
            }
            "make.buffer.rsrc" => return self.make_descriptor(e).map(Some),
            "sdot2" | "udot2" => return self.dot_product(e, 2, name == "sdot2").map(Some),
            "sdot4" | "udot4" => return self.dot_product(e, 4, name == "sdot4").map(Some),
            "sdot8" | "udot8" => return self.dot_product(e, 8, name == "sdot8").map(Some),
            "cvt.pkrtz" => return self.pack_halves(e).map(Some),
            _ => return self.between_lanes(e, name),
        };
        actions.into_iter().for_each(|action| e.push(action));
        Ok(Some(Vec::new()))
    }
}
