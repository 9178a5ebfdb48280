//! A ladder that computes a reduction or a scan  =>  `gpu.reduce` or `gpu.scan`.
//!
//! Those take no round trip through the LDS unit, but combine in an order of their own, and pass
//! over inactive lanes where a ladder loses what they would have relayed.

use wavefold_analysis::ActiveLanes;
use wavefold_dialects::{gpu::Combiner, prelude::*};
use wavefold_rewrite::Builder;

use super::{ladder::Ladder, step::Join};

/// What a ladder computes in the lanes that are used.
#[derive(Clone, Copy)]
pub(super) enum Raised {
    Clusters(Combiner, u32),
    Prefixes(Combiner),
}

impl Raised {
    pub fn find(
        ctx: &Context,
        ladder: &Ladder,
        used: u64,
        active: &ActiveLanes,
        wave_size: u32,
    ) -> Option<Self> {
        let Join::Combine(combiner) = *ladder.join() else { return None };
        let keeps_order = matches!(combiner, Combiner::FAdd | Combiner::FMul)
            && !ladder.flags().contains(Flags::REASSOC);
        // Narrower floats would be rounded once, and not at each step.
        let bits = ladder.input().get_type(ctx).scalar(ctx).bits(ctx)?;
        let may_skip = ladder.steps.iter().any(|step| step.taken_if.is_some());
        if keeps_order || may_skip || !matches!(bits, 32 | 64) || !active.is_whole(ladder.block) {
            return None;
        }
        let terms = terms(ladder, combiner, wave_size);
        let lanes = || (0..wave_size).filter(|lane| used >> lane & 1 == 1);
        let all_have = |wanted: &dyn Fn(u32) -> u64| {
            lanes().all(|lane| terms[lane as usize] == Some(wanted(lane)))
        };
        let first = |count: u32| u64::MAX >> (64 - count);

        let size = terms[lanes().next()? as usize]?.count_ones();
        let is_full = active.surely_active(ladder.block) == first(wave_size);
        if is_full
            && size > 1
            && size.is_power_of_two()
            && all_have(&|lane| first(size) << (lane / size * size))
        {
            return Some(Self::Clusters(combiner, size));
        }
        // A lane reads only lower ones here, and those are active if it is.
        (ladder.steps.len() as u32 >= wave_size.ilog2() && all_have(&|lane| first(lane + 1)))
            .then_some(Self::Prefixes(combiner))
    }

    pub fn build(self, b: &mut Builder, input: Value) -> Value {
        match self {
            Self::Clusters(combiner, lanes) => b.reduce_clusters(combiner, input, lanes),
            Self::Prefixes(combiner) => b.inclusive_scan(combiner, input).0,
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Clusters(_, lanes) => format!("become one reduction of {lanes} lanes"),
            Self::Prefixes(_) => "become one scan".into(),
        }
    }
}

/// For each lane, the lanes whose inputs it has combined in the end. `None` if one counts twice.
fn terms(ladder: &Ladder, combiner: Combiner, wave_size: u32) -> Vec<Option<u64>> {
    use Combiner::*;
    let may_repeat = !matches!(combiner, Add | Mul | Xor | FAdd | FMul);
    let inputs = (0..wave_size).map(|lane| Some(1 << lane)).collect();
    ladder.steps.iter().fold(inputs, |terms: Vec<Option<u64>>, step| {
        let after = |lane: u32| {
            let own = terms[lane as usize]?;
            if step.lanes >> lane & 1 == 0 {
                return Some(own);
            }
            let other = terms[step.sources.of(lane)? as usize]?;
            (may_repeat || own & other == 0).then_some(own | other)
        };
        (0..wave_size).map(after).collect()
    })
}
