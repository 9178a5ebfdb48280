//! The patterns for each op type, as a driver looks them up.

use std::{any::TypeId, cmp::Reverse};

use pliron::context::Context;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavefold_dialects::{OpPtr, nested_ops, nested_ops_by_type, op_type};

use crate::{
    miss::Miss,
    remarks::Remarks,
    rule::{Planned, Rule},
    search::Search,
};

/// The patterns that declined one op, with their reasons.
pub(crate) type Misses = Vec<(&'static str, Miss)>;

pub(crate) fn report(ctx: &Context, op: OpPtr, misses: Misses, remarks: &mut Remarks) {
    misses.into_iter().for_each(|(pattern, miss)| remarks.missed(ctx, op, pattern, miss));
}

/// Reports on those ops that are still inside `root`, in program order.
pub(crate) fn report_all(
    ctx: &Context,
    root: OpPtr,
    mut declined: FxHashMap<OpPtr, Misses>,
    remarks: &mut Remarks,
) {
    for op in if declined.is_empty() { Vec::new() } else { nested_ops(ctx, root) } {
        report(ctx, op, declined.remove(&op).unwrap_or_default(), remarks);
    }
}

type Rules<'a> = SmallVec<[&'a Rule<'a>; 2]>;

/// Each list has the best pattern first.
#[derive(Default)]
pub(crate) struct Index<'a> {
    by_type: FxHashMap<TypeId, Rules<'a>>,
    for_any: Rules<'a>,
    /// Whether no pattern is tried after one that fails with an error.
    pub stops_at_errors: bool,
}

impl<'a> Index<'a> {
    pub fn new(rules: &'a [Rule<'a>]) -> Self {
        let mut ranked: Vec<_> = rules.iter().collect();
        ranked.sort_by_key(|rule| Reverse(rule.benefit));
        let mut index = Self::default();
        index.by_type.reserve(rules.iter().map(|rule| rule.op_types().len()).sum());
        for rule in ranked {
            if rule.op_types().is_empty() {
                index.for_any.push(rule);
                index.by_type.values_mut().for_each(|list| list.push(rule));
            }
            for op_type in rule.op_types() {
                index.by_type.entry(*op_type).or_insert_with(|| index.for_any.clone()).push(rule);
            }
        }
        index
    }

    fn for_type(&self, op_type: TypeId) -> &[&'a Rule<'a>] {
        self.by_type.get(&op_type).unwrap_or(&self.for_any).as_slice()
    }

    pub fn has_candidates(&self, ctx: &Context, op: OpPtr) -> bool {
        !self.for_type(op_type(ctx, op)).is_empty()
    }

    /// The ops inside `root` that have candidates.
    pub fn roots(&self, ctx: &Context, root: OpPtr) -> Vec<OpPtr> {
        if self.by_type.is_empty() && self.for_any.is_empty() {
            return Vec::new();
        }
        nested_ops_by_type(ctx, root, &mut |op_type| !self.for_type(op_type).is_empty())
    }

    pub fn plan(&self, ctx: &Context, op: OpPtr) -> Result<Planned<'a>, Misses> {
        let (op_type, mut misses) = (op_type(ctx, op), Vec::new());
        let search = Search::new(ctx, op, op_type);
        for rule in self.for_type(op_type) {
            match rule.plan(&search) {
                Ok(planned) => return Ok(planned),
                Err(miss) if self.stops_at_errors && miss.failure.is_some() => {
                    return Err(vec![(rule.name, miss)]);
                }
                Err(miss) if rule.is_quiet || miss.is_unrelated() => {}
                Err(miss) => misses.push((rule.name, miss)),
            }
        }
        Err(misses)
    }
}
