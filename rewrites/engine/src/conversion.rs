//! Conversion: patterns run on the ops that a target does not accept.

pub(crate) mod casts;
pub(crate) mod leftovers;
pub(crate) mod legality;
pub(crate) mod retype;
pub(crate) mod types;

use pliron::{context::Context, input_err, irbuild::rewriter::IRRewriter, result::Result};
use rustc_hash::FxHashMap;
use wavefold_dialects::{OpExt, OpPtr, install_memos, nested_ops};

use self::{
    casts::CastOp,
    leftovers::ConversionError,
    legality::{Legality, Mode},
    types::TypeConverter,
};
use crate::{
    index::{Index, Misses, report_all},
    remarks::Remarks,
    set::PatternSet,
    worklist::{Touched, Worklist},
};

/// Rewrites the ops inside `root` that are not legal, and those that replace them in turn.
///
/// With [`Legality::types`], a pattern finds its root's operands converted, and the arguments of
/// its regions too once it rewrites. It may replace a result with a value of the converted type.
/// Returns whether anything changed. On an error the IR is valid, but partly converted.
pub fn convert(
    ctx: &mut Context,
    root: OpPtr,
    patterns: &PatternSet,
    legality: &Legality,
    mode: Mode,
    remarks: &mut Remarks,
) -> Result<bool> {
    install_memos(ctx);
    let mut index = Index::new(&patterns.rules);
    index.stops_at_errors = true;
    let (worklist, rewriter, declined, rewrites, changed) = Default::default();
    let mut conversion =
        Conversion { root, index, legality, worklist, rewriter, declined, rewrites, changed };
    let ended = conversion.run(ctx, remarks);
    if let Some(types) = &legality.types {
        casts::resolve(ctx, root, types);
    }
    ended?;
    leftovers::check(ctx, root, legality, mode, &conversion.declined)?;
    report_all(ctx, root, conversion.declined, remarks);
    Ok(conversion.changed)
}

struct Conversion<'a> {
    root: OpPtr,
    index: Index<'a>,
    legality: &'a Legality<'a>,
    worklist: Worklist,
    rewriter: IRRewriter<Touched>,
    declined: FxHashMap<OpPtr, Misses>,
    rewrites: usize,
    changed: bool,
}

impl Conversion<'_> {
    fn run(&mut self, ctx: &mut Context, remarks: &mut Remarks) -> Result<()> {
        let types = self.legality.types.as_ref();
        match types {
            // Definitions first, so that patterns see what those became.
            Some(types) => {
                let ops = nested_ops(ctx, self.root);
                self.convert_signatures(ctx, &ops, types);
                self.worklist.give(ops.into_iter().rev());
            }
            None => self.worklist.give(self.index.roots(ctx, self.root).into_iter()),
        }
        while let Some(op) = self.worklist.pop() {
            self.declined.remove(&op);
            if !self.rewriter.get_listener().is_alive(ctx, op) {
                continue;
            }
            let verdict = self.legality.verdict(ctx, op);
            match types {
                Some(types) => self.convert_typed(ctx, op, verdict, types, remarks)?,
                None if verdict == Some(true) => {}
                None => _ = self.rewrite(ctx, op, remarks)?,
            }
            let touched = self.rewriter.get_listener_mut();
            retype::cast_back(ctx, touched);
            touched.made.clear();
            touched.orphans.clear();
            for op in std::mem::take(&mut touched.ops) {
                if touched.is_alive(ctx, op)
                    && (types.is_some() || self.index.has_candidates(ctx, op))
                {
                    self.worklist.push(op);
                }
            }
        }
        Ok(())
    }

    fn convert_signatures(&mut self, ctx: &mut Context, ops: &[OpPtr], types: &TypeConverter) {
        self.rewriter.get_listener_mut().retyped = Some(Vec::new());
        for &op in ops.iter().chain([&self.root]) {
            if let Some(signature) = retype::signature_of(ctx, op) {
                self.changed |= !types.is_legal(ctx, signature);
                retype::convert_in_place(ctx, op, types, &mut self.rewriter);
            }
        }
        self.changed |= !std::mem::take(&mut self.rewriter.get_listener_mut().ops).is_empty();
    }

    fn convert_typed(
        &mut self,
        ctx: &mut Context,
        op: OpPtr,
        verdict: Option<bool>,
        types: &TypeConverter,
        remarks: &mut Remarks,
    ) -> Result<()> {
        let is_typed = retype::types_of(ctx, op).into_iter().all(|ty| types.is_legal(ctx, ty));
        if is_typed && verdict == Some(true) || op.is::<CastOp>(ctx) {
            return Ok(());
        }
        let mut fired = Ok(false);
        retype::with_converted_operands(ctx, op, types, |ctx| {
            fired = self.rewrite(ctx, op, remarks);
            let may_stay = matches!(fired, Ok(false)) && !is_typed && verdict != Some(false);
            let is_carrier = may_stay && retype::only_carries(ctx, op, types);
            if is_carrier {
                retype::convert_in_place(ctx, op, types, &mut self.rewriter);
                self.declined.remove(&op);
                self.changed = true;
            }
            is_carrier || matches!(fired, Ok(true))
        });
        fired.map(drop)
    }

    /// Says whether a pattern took the op.
    fn rewrite(&mut self, ctx: &mut Context, op: OpPtr, remarks: &mut Remarks) -> Result<bool> {
        let mut planned = match self.index.plan(ctx, op) {
            Ok(planned) => planned,
            Err(misses) if misses.iter().any(|(_, miss)| miss.failure.is_some()) => {
                return leftovers::refuse(ctx, op, &misses);
            }
            Err(misses) => {
                self.declined.extend((!misses.is_empty()).then_some((op, misses)));
                return Ok(false);
            }
        };
        if self.rewrites == self.worklist.most_rewrites() {
            return input_err!(
                self.root.location(ctx),
                ConversionError::Endless(planned.rule.name)
            );
        }
        if let Some(types) = &self.legality.types {
            retype::convert_arguments(ctx, op, types, &mut self.rewriter);
        }
        planned.is_required = true;
        planned.fire(ctx, op, &mut self.rewriter, remarks);
        self.rewriter.get_listener_mut().add_root(ctx, op);
        (self.rewrites, self.changed) = (self.rewrites + 1, true);
        Ok(true)
    }
}
