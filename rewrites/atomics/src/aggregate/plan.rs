//! Whether an atomic is combined, and how.

use wavefold_dialects::{Convention, gpu::Combiner, prelude::*};
use wavefold_rewrite::{Match, Miss, require};
use wavefold_target::{AddressSpace, ApertureSource, RmwKind};

use super::{Aggregate, by_address::Keys, leader::OneAddress, shares::Sharing};
use crate::{
    pointers::Memory,
    update::{Update, check_not_volatile},
};

pub(super) struct Plan {
    pub lanes: Lanes,
    pub sharing: Sharing,
    pub has_helper_lanes: bool,
}

/// The lanes that share an atomic.
pub(super) enum Lanes {
    All(OneAddress),
    ByAddress(Keys),
    /// None: the sum must stay exact, so it is only hidden from LLVM, which would regroup it.
    EachHidden,
}

impl Plan {
    pub fn describe(&self) -> String {
        let lanes = match self.lanes {
            Lanes::All(all) if all.tests_private => "one atomic for the wave, unless it is private",
            Lanes::All(_) => "one atomic for the wave",
            Lanes::ByAddress(_) => "one atomic for each address, where addresses repeat",
            Lanes::EachHidden => return "it stays exact, and is hidden from LLVM".into(),
        };
        format!("combined into {lanes}: {}", self.sharing.describe())
    }
}

impl Aggregate<'_> {
    pub(super) fn plan(&self, ctx: &Context, update: Update) -> Match<Plan> {
        self.subject.check_optimizable()?;
        check_not_volatile(update.is_volatile(ctx))?;
        let lanes = self.plan_lanes(ctx, update);
        let lanes = match self.options.check_regrouping(update.kind) {
            // That only one lane comes here may be a guess, which exactness must not rest on.
            Err(_) if matches!(lanes, Ok(Lanes::All(all)) if all.hides) => {
                self.check_operation(ctx, update).map(|()| Lanes::EachHidden)?
            }
            may_regroup => {
                self.one_lane.check_several(ctx, update.op)?;
                let lanes = lanes?;
                self.check_operation(ctx, update).and(may_regroup).map(|()| lanes)?
            }
        };
        require!(
            !self.options.lacks_wave_ops,
            "SPIR-V has no wave operations before version 1.3",
            "allow a later `--spirv-version`"
        );
        require!(
            !self.has_tokens,
            "the function uses convergence tokens, which new wave operations would lack",
            "move the atomic into a function without tokens"
        );
        require!(
            !self.subject.facts.spirv || update.is_relaxed(ctx),
            "in SPIR-V, one lane's ordering does not cover the accesses of the others",
            "make the atomic relaxed, and order it with fences"
        );
        let sharing = Sharing {
            kind: update.kind,
            is_uniform: self.uniformity.is_uniform_at(ctx, update.operand(ctx), update.op),
            result_is_used: update.result_is_used(ctx),
            wave_size: self.subject.wave_size(),
        };
        let has_helper_lanes = self.subject.facts.convention == Convention::PixelShader
            && !matches!(lanes, Lanes::EachHidden);
        Ok(Plan { lanes, sharing, has_helper_lanes })
    }

    fn check_operation(&self, ctx: &Context, update: Update) -> Match<()> {
        require!(
            update.kind == RmwKind::Xchg || Combiner::for_atomic(update.kind).is_some(),
            format!("two operands of `{}` do not merge into one", update.kind.keyword()),
            "use an add, min, max or bitwise atomic where it does the same"
        );
        let ty = update.op.result_type(ctx);
        require!(
            matches!(self.subject.module.layout.bits(ctx, ty), Some(8 | 16 | 32 | 64)),
            "only values of 8, 16, 32 and 64 bits are combined",
            "use a narrower type"
        );
        self.subject.check_float_environment(update.kind)
    }

    fn plan_lanes(&self, ctx: &Context, update: Update) -> Match<Lanes> {
        let may_be_private = self.check_memory(ctx, update)?;
        let address = update.address(ctx);
        let differs = |part: &usize| !self.uniformity.is_uniform_at(ctx, address[*part], update.op);
        let differing: Vec<_> = (0..address.len()).filter(differs).collect();
        if differing.is_empty() {
            require!(!may_be_private || self.can_test_private(), MAY_BE_PRIVATE, NOT_PRIVATE);
            let hides = self.options.hide_from_llc && !self.subject.facts.spirv;
            return Ok(Lanes::All(OneAddress { tests_private: may_be_private, hides }));
        }

        require!(
            !self.probed.contains(&address[differing[0]]),
            "its lanes are already grouped by address"
        );
        require!(
            self.options.group_by_address,
            "the address may differ between lanes",
            "if lanes often share an address, try `--group-by-address`"
        );
        require!(!may_be_private, MAY_BE_PRIVATE, NOT_PRIVATE);
        let bits = self.subject.module.layout.bits(ctx, address[differing[0]].get_type(ctx));
        let is_in_lanes = |part| update.lane_parts(ctx).contains(part);
        match bits {
            Some(bits @ (32 | 64)) if differing.iter().all(is_in_lanes) => {
                Ok(Lanes::ByAddress(Keys { parts: differing, bits: bits as u32 }))
            }
            _ => Err(Miss::new("the buffer may differ between lanes")
                .with_help("keep the descriptor and the scalar offset uniform")),
        }
    }

    /// Lanes must share the memory. Returns whether that is known only when the code runs.
    fn check_memory(&self, ctx: &Context, update: Update) -> Match<bool> {
        let Some(atomic) = update.atomic else { return Ok(false) };
        match self.subject.memory(ctx, atomic.pointer(ctx)) {
            Memory::Device | Memory::Lds | Memory::Region => Ok(false),
            Memory::Flat => Ok(self.subject.may_be_private(ctx, atomic)),
            Memory::Private => Err(Miss::new("each lane has its own private memory")
                .with_help("a plain load and store do the same")),
            Memory::Constant | Memory::Unknown => {
                Err(Miss::new("the address space is not one that lanes update together")
                    .with_help("use global memory or LDS"))
            }
        }
    }

    /// An aperture that is not in a register would be a new input of the function and its callers.
    fn can_test_private(&self) -> bool {
        let aperture = self.subject.facts.target.aperture(AddressSpace::Lds);
        !self.subject.facts.spirv && aperture == Some(ApertureSource::Register)
    }
}

const MAY_BE_PRIVATE: &str =
    "the flat pointer may be private, where one address is a cell for each lane";
const NOT_PRIVATE: &str = "use a global or LDS pointer, or add `!noalias.addrspace`";
