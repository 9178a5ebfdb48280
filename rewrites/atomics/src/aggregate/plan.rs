//! Whether an atomic is combined, and how.

use std::{cell::OnceCell, sync::Arc};

use rustc_hash::FxHashSet;
use wavefold_analysis::Memory;
use wavefold_dialects::{Cfg, Convention, OpcodeSet, gpu::Combiner, prelude::*};
use wavefold_rewrite::{Match, Miss, require};
use wavefold_target::{AddressSpace, ApertureSource, RmwKind};

use super::{
    by_address::{Keys, probed_addresses},
    leader::OneAddress,
    order::Witnesses,
    shares::Sharing,
};
use crate::{
    Options, Subject,
    flow::Flow,
    hide::{Disguise, is_hidden, llvm_can_combine},
    lanes::Lanes,
    update::{Update, check_not_volatile},
};

pub(super) enum Plan {
    Combine(Combination),
    /// It stays for this reason, which LLVM would not respect.
    Hide(Disguise, Miss),
}

pub(super) struct Combination {
    pub group: Group,
    pub sharing: Sharing,
    pub has_helper_lanes: bool,
}

/// The lanes that share an atomic.
pub(super) enum Group {
    All(OneAddress),
    ByAddress(Keys),
}

impl Combination {
    pub fn describe(&self) -> String {
        let group = match self.group {
            Group::All(all) if all.tests_private => "one atomic for the wave, unless it is private",
            Group::All(_) => "one atomic for the wave",
            Group::ByAddress(_) => "one atomic for each address, where addresses repeat",
        };
        format!("combined into {group}: {}", self.sharing.describe())
    }
}

pub(super) struct Planner<'a> {
    subject: &'a Subject<'a>,
    options: Options,
    lanes: Lanes<'a>,
    cfg: Arc<Cfg>,
    witnesses: OnceCell<Witnesses>,
    probed: FxHashSet<Value>,
    /// Whether inlining or the promotion of stack slots may show more addresses to be uniform.
    may_learn_more: bool,
}

impl<'a> Planner<'a> {
    pub fn new(ctx: &Context, subject: &'a Subject<'a>, flow: &Flow, options: Options) -> Self {
        let ops = subject.function.ops_among(ctx, OpcodeSet::of(&[Opcode::ICmp, Opcode::Alloca]));
        Self {
            subject,
            options,
            cfg: flow.cfg.clone(),
            witnesses: OnceCell::new(),
            lanes: Lanes::new(ctx, subject, flow),
            probed: probed_addresses(ctx, &ops),
            may_learn_more: !subject.facts.convention.is_entry()
                || ops.iter().any(|op| op.opcode(ctx) == Opcode::Alloca),
        }
    }

    pub fn plan(&self, ctx: &Context, update: Update) -> Match<Plan> {
        self.subject.check_optimizable()?;
        let may_combine = self.check_may_combine(ctx, update);
        if is_hidden(ctx, update) {
            return Err(may_combine.err().unwrap_or_else(Miss::unrelated));
        }
        let is_uniform = self.lanes.agree_on(ctx, &update.address(ctx), update.op);
        let disguise = Disguise::of(ctx, self.subject, update)
            .filter(|_| self.options.hide_from_llc && llvm_can_combine(ctx, update));
        let tempts_llvm = may_combine.is_err() && (is_uniform || self.may_learn_more);
        match (self.combination(ctx, update, may_combine, disguise), disguise) {
            (Err(miss), Some(disguise)) if tempts_llvm => Ok(Plan::Hide(disguise, miss)),
            (combination, _) => combination.map(Plan::Combine),
        }
    }

    /// The reasons to leave an atomic that would hold for any address.
    fn check_may_combine(&self, ctx: &Context, update: Update) -> Match<()> {
        let ty = update.op.result_type(ctx);
        check_not_volatile(update.op.meaning(ctx).volatile)?;
        self.lanes.one_lane.check_several(ctx, update.op)?;
        self.subject.check_float_environment(update.kind)?;
        self.options.check_regrouping(ctx, update.kind, ty)?;
        require!(
            self.options.buffers_in_bounds
                || !update.is_on_buffer(ctx)
                || !update.result_is_used(ctx),
            "beyond the buffer's bounds every lane must get 0, and combined lanes would not",
            "use a global pointer, or promise `aggregate-atomics{buffers-in-bounds}`"
        );
        self.lanes.check_wave_ops(self.options)
    }

    fn combination(
        &self,
        ctx: &Context,
        update: Update,
        may_combine: Match<()>,
        disguise: Option<Disguise>,
    ) -> Match<Combination> {
        // No other change helps an address that differs, unless a single lane comes here anyway.
        self.lanes.one_lane.check_several(ctx, update.op)?;
        let group = self.group(ctx, update, disguise)?;
        may_combine?;
        require!(
            update.kind == RmwKind::Xchg || Combiner::for_atomic(update.kind).is_some(),
            format!("two operands of `{}` do not merge into one", update.kind.keyword()),
            "use an add, min, max or bitwise atomic where it does the same"
        );
        let bits = self.subject.module.layout.bits(ctx, update.op.result_type(ctx));
        require!(
            matches!(bits, Some(8 | 16 | 32 | 64)),
            "only values of 8, 16, 32 and 64 bits are combined",
            "use a narrower type"
        );
        require!(
            !self.subject.facts.spirv || update.is_relaxed(ctx),
            "in SPIR-V, one lane's ordering does not cover the accesses of the others",
            "make the atomic relaxed, and order it with fences"
        );
        let block = update.op.block(ctx);
        require!(
            block.may_branch(ctx),
            "its region must stay one block, so no lane can be singled out",
            "implement `BuildIfInterface` for an op around it, or lower that op first"
        );
        require!(
            matches!(group, Group::All(_)) || block.may_split(ctx),
            "its region must stay one block, and grouping by address needs a loop",
            "lower the op around it first"
        );
        let witnesses = self.witnesses.get_or_init(|| Witnesses::new(ctx, self.subject, &self.cfg));
        let sharing = Sharing {
            kind: update.kind,
            is_uniform: self.lanes.agree_on(ctx, &[update.operand(ctx)], update.op),
            result_is_used: update.result_is_used(ctx),
            wave_size: self.subject.wave_size(),
            order: witnesses.order(ctx, self.subject, update),
        };
        let has_helper_lanes = self.subject.facts.convention == Convention::PixelShader;
        Ok(Combination { group, sharing, has_helper_lanes })
    }

    fn group(&self, ctx: &Context, update: Update, disguise: Option<Disguise>) -> Match<Group> {
        let may_be_private = self.check_memory(ctx, update)?;
        let address = update.address(ctx);
        let differs = |part: &usize| !self.lanes.agree_on(ctx, &[address[*part]], update.op);
        let differing: Vec<_> = (0..address.len()).filter(differs).collect();
        if differing.is_empty() {
            require!(!may_be_private || self.can_test_private(), MAY_BE_PRIVATE, NOT_PRIVATE);
            return Ok(Group::All(OneAddress { tests_private: may_be_private, disguise }));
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
                Ok(Group::ByAddress(Keys { parts: differing, bits: bits as u32 }))
            }
            _ => Err(Miss::new("the buffer may differ between lanes")
                .with_help("keep the descriptor and the scalar offset uniform")),
        }
    }

    /// Lanes must share the memory. Returns whether that is known only when the code runs.
    fn check_memory(&self, ctx: &Context, update: Update) -> Match<bool> {
        let Some(atomic) = update.atomic else { return Ok(false) };
        match Memory::stated(ctx, atomic.pointer(ctx), self.subject.facts) {
            Memory::GLOBAL | Memory::LDS | Memory::REGION => Ok(false),
            Memory::FLAT => Ok(self.subject.may_be_private(ctx, atomic)),
            Memory::PRIVATE => Err(Miss::new("each lane has its own private memory")
                .with_help("a plain load and store do the same")),
            _ => Err(Miss::new("the address space is not one that lanes update together")
                .with_help("use global memory or LDS")),
        }
    }

    /// An aperture that is not in a register would be a new input of the function and its callers.
    /// Where other lanes can reach private memory, a plain load and store would not do.
    fn can_test_private(&self) -> bool {
        let facts = self.subject.facts;
        !facts.spirv
            && !facts.target.shares_private_memory()
            && facts.target.aperture(AddressSpace::Lds) == Some(ApertureSource::Register)
    }
}

const MAY_BE_PRIVATE: &str =
    "the flat pointer may be private, where one address is a cell for each lane";
const NOT_PRIVATE: &str = "use a global or LDS pointer, or add `!noalias.addrspace`";
