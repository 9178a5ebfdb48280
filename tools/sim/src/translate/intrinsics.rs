//! Calls of `llvm.*` intrinsics.

use wavefold_target::{AddressSpace, Dpp, RmwKind, Target};

use super::access::{CastRules, Manner};
use super::emitter::{Emitter, Supported};
use super::math::combiner;
use super::shape::{Part, Scalar, Shape};
use super::wave::Operand;
use crate::abi::{self, DescriptorLayout, LDS_APERTURE, PRIVATE_APERTURE};
use crate::arithmetic::{IntOp, Relations, ScalarOp};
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
    const NAMES: [&str; 9] = [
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
            | "ssa.copy"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "arithmetic.fence" => return Ok(Some(self.parts(0)?.to_vec())),
            "read_register" | "read_volatile_register" => return self.read_register(e).map(Some),
            "memcpy" | "memcpy.inline" | "memmove" => {
                let (to, from) = (
                    e.pointer(self.part(0)?, 1, self.casts)?,
                    e.pointer(self.part(1)?, 1, self.casts)?,
                );
                e.push(Action::CopyBytes { to, from, length: self.reg(2)? });
            }
            "memset" | "memset.inline" => {
                let to = e.pointer(self.part(0)?, 1, self.casts)?;
                e.push(Action::FillBytes { to, byte: self.reg(1)?, length: self.reg(2)? });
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
            _ => return self.between_lanes(e, name),
        };
        actions.into_iter().for_each(|action| e.push(action));
        Ok(Some(Vec::new()))
    }

    fn between_lanes(&self, e: &mut Emitter, name: &str) -> Supported<Option<Vec<Part>>> {
        let target = &self.environment.target;
        let first = self.arguments.first().map_or(&[][..], Vec::as_slice);
        Ok(Some(match name {
            "ballot" => vec![e.ballot(self.reg(0)?, self.result_scalar()?)],
            "icmp" | "fcmp" => {
                let condition = self.comparison(e)?;
                vec![e.ballot(condition, self.result_scalar()?)]
            }
            "inverse.ballot" => {
                let lane = e.id(Id::Lane);
                let shifted = e.int(IntOp::LShr, 64, self.reg(0)?, lane);
                self.result(e.int_with(IntOp::And, 64, shifted, 1))?
            }
            "mbcnt.lo" => self.result(e.count_below(self.reg(0)?, 0, self.reg(1)?))?,
            "mbcnt.hi" => self.result(e.count_below(self.reg(0)?, 32, self.reg(1)?))?,
            "readfirstlane" => e.across_lanes(WaveOp::ReadFirstLane, first, &[]),
            "readlane" => e.across_lanes(WaveOp::ReadLane, first, &[Operand::Same(self.reg(1)?)]),
            "writelane" => e.across_lanes(
                WaveOp::WriteLane,
                first,
                &[Operand::Same(self.reg(1)?), Operand::Each(self.parts(2)?)],
            ),
            "set.inactive" => {
                e.across_lanes(WaveOp::SetInactive, first, &[Operand::Each(self.parts(1)?)])
            }
            "strict.wwm" | "wwm" => e.across_lanes(WaveOp::LeaveWholeWave, first, &[]),
            // Helper lanes run everywhere here.
            "wqm" | "softwqm" | "strict.wqm" => first.to_vec(),
            "update.dpp" => {
                let op = self.dpp(e, 2)?;
                e.across_lanes(op, first, &[Operand::Each(self.parts(1)?)])
            }
            "mov.dpp" => {
                let (op, old) = (
                    self.dpp(e, 1)?,
                    first.iter().map(|part| e.poison(part.scalar)).collect::<Vec<_>>(),
                );
                e.across_lanes(op, &old, &[Operand::Each(first)])
            }
            "mov.dpp8" => {
                e.require(target, target.has_permlanex16(), "DPP8");
                let lane = e.id(Id::Lane);
                let (eight, place) =
                    (e.int_with(IntOp::And, 32, lane, 56), e.int_with(IntOp::And, 32, lane, 7));
                let shift = e.int_with(IntOp::Mul, 32, place, 3);
                let selector = e.int(IntOp::LShr, 32, self.reg(1)?, shift);
                let selector = e.int_with(IntOp::And, 32, selector, 7);
                let source = e.int(IntOp::Or, 32, eight, selector);
                e.across_lanes(WaveOp::Gather, first, &[Operand::Same(source)])
            }
            "permlane16" | "permlanex16" => {
                let (fetch_inactive, zero_fill) =
                    (self.immediate(e, 4)? != 0, self.immediate(e, 5)? != 0);
                let op = WaveOp::Permlane16 {
                    other_row: name == "permlanex16",
                    fetch_inactive,
                    zero_fill,
                };
                e.permlane16(target, op, [first, self.parts(1)?], [self.reg(2)?, self.reg(3)?])
            }
            "permlane64" => e.permlane64(target, first),
            "ds.bpermute" | "ds.permute" => {
                let (op, lane) = (
                    if name == "ds.permute" { WaveOp::Scatter } else { WaveOp::Gather },
                    e.permuted_lane(target, self.reg(0)?),
                );
                e.across_lanes(op, self.parts(1)?, &[Operand::Same(lane)])
            }
            "ds.swizzle" => {
                e.across_lanes(WaveOp::Swizzle(self.immediate(e, 1)? as u16), first, &[])
            }
            "wave.shuffle" => {
                let lane =
                    e.int_with(IntOp::And, 32, self.reg(1)?, (target.wave_size() - 1).into());
                e.across_lanes(WaveOp::Shuffle, first, &[Operand::Same(lane)])
            }
            _ => {
                let Some(reduction) = name.strip_prefix("wave.reduce.") else { return Ok(None) };
                let Some(op) = combiner(reduction, self.part(0)?)? else { return Ok(None) };
                e.across_lanes(WaveOp::Reduce { op, cluster: target.wave_size() }, first, &[])
            }
        }))
    }

    /// The DPP move whose four controls start at argument `first`.
    fn dpp(&self, e: &mut Emitter, first: usize) -> Supported<WaveOp> {
        let [control, rows, banks, zero_fill] =
            [0, 1, 2, 3].map(|offset| self.immediate(e, first + offset));
        let number = control? as u32;
        let control =
            Dpp::decode(number).ok_or_else(|| format!("the reserved DPP control {number:#x}"))?;
        Ok(e.dpp(&self.environment.target, control, rows? as u8, banks? as u8, zero_fill? != 0))
    }

    /// The comparison of `amdgcn.icmp` or `amdgcn.fcmp`, which give it by LLVM's number.
    fn comparison(&self, e: &mut Emitter) -> Supported<Reg> {
        const ORDERS: [Relations; 4] =
            [Relations::GREATER, Relations::AT_LEAST, Relations::LESS, Relations::AT_MOST];
        let (a, b) = (self.part(0)?, self.part(1)?);
        let (holds, signed) = match self.immediate(e, 2)? as usize {
            float @ 0..16 => {
                return Ok(e.scalar(
                    ScalarOp::FloatCompare(Relations(float as u8), a.format()?),
                    &[a.reg(), b.reg()],
                ));
            }
            32 => (Relations::EQUAL, false),
            33 => (Relations::DIFFERENT, false),
            order @ 34..42 => (ORDERS[(order - 34) % 4], order >= 38),
            _ => return Err(self.unknown()),
        };
        Ok(e.compare(holds, signed, a, b).reg())
    }

    /// The flags choose formats and swizzling, which plain accesses ignore.
    fn make_descriptor(&self, e: &mut Emitter) -> Supported<Vec<Part>> {
        let DescriptorLayout { base, stride, records } =
            DescriptorLayout::of(&self.environment.target);
        let result = self.result_scalar()?;
        let mut fields = [(base, self.part(0)?), (stride, self.part(1)?), (records, self.part(2)?)];
        fields.sort_by_key(|&((first, _), _)| first);
        let mut pieces = vec![e.integer(Scalar::Int(result.width().saturating_sub(128)), 0)];
        let mut end = 0;
        for ((first, width), value) in fields {
            pieces.extend([
                e.integer(Scalar::Int(first - end), 0),
                e.resize(value, Scalar::Int(width), false),
            ]);
            end = first + width;
        }
        pieces.push(e.resize(self.part(3)?, Scalar::Int(128 - end), false));
        Ok(e.bitcast(&pieces, &[result]))
    }

    /// `{raw,struct}[.ptr].buffer.{load,store,atomic.OP}`
    fn buffer_access(&self, e: &mut Emitter, name: &str) -> Supported<Option<Vec<Part>>> {
        let Some((form @ ("raw" | "raw.ptr" | "struct" | "struct.ptr"), access)) =
            name.split_once(".buffer.")
        else {
            return Ok(None);
        };
        let values = match access {
            "load" => 0,
            "atomic.cmpswap" => 2,
            _ => 1,
        };
        let index = if form.starts_with("struct") { Some(self.part(values + 1)?) } else { None };
        let offsets = values + 1 + usize::from(index.is_some());
        let offset = Part::new(
            Scalar::Int(32),
            e.int(IntOp::Add, 32, self.reg(offsets)?, self.reg(offsets + 1)?),
        );
        let pointer = e.buffer_pointer(self.parts(values)?, index, &offset, self.shape.size);
        let manner =
            Manner { align: 1, atomic: access.starts_with("atomic."), ..Manner::default() };
        Ok(match access {
            "load" => Some(e.load(pointer, self.shape, manner)),
            "store" => {
                e.store(pointer, self.shape, manner, self.parts(0)?);
                Some(Vec::new())
            }
            "atomic.cmpswap" => {
                let mut results =
                    e.compare_swap(pointer, self.shape, manner, self.parts(1)?, self.parts(0)?);
                results.pop();
                Some(results)
            }
            _ => match access.strip_prefix("atomic.").and_then(buffer_atomic_kind) {
                Some(kind) => Some(e.update(pointer, self.shape, manner, kind, self.parts(0)?)?),
                None => None,
            },
        })
    }
}

fn buffer_atomic_kind(name: &str) -> Option<RmwKind> {
    RmwKind::from_keyword(match name {
        "swap" => "xchg",
        "smax" => "max",
        "smin" => "min",
        "inc" => "uinc_wrap",
        "dec" => "udec_wrap",
        "cond.sub.u32" => "usub_cond",
        "sub.clamp.u32" => "usub_sat",
        same => same,
    })
}
