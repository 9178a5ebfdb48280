//! The lowering that the DSL writes itself, and the pipeline around it.

use pliron::{
    builtin::ops::ModuleOp,
    irbuild::inserter::OpInsertionPoint::{AtBlockEnd, BeforeOperation},
    result::Result,
};
use wavefold::{
    Lower, Settings,
    gpu::Combiner,
    matchers::{any, op},
    pass::{FunctionScope, Pass, PassInfo, PassTable, Pipeline},
    prelude::*,
    rewrite::{Builder, Legality, Mode, PatternSet, TypeConverter, convert, rule},
};

use crate::{
    dialect::{CountOp, PrefixSumOp},
    fixed::{FixedType, FloorOp, MeanOp, ToFixedOp},
    loops::ForOp,
};

const FRACTION_BITS: i128 = 16;

/// `tiny.fixed`  =>  `i64`.
pub fn types() -> TypeConverter<'static> {
    TypeConverter::new().with(|ctx, it| it.deref(ctx).is::<FixedType>().then(|| ty::int(ctx, 64)))
}

/// These rules find an `i64` wherever their op had a `tiny.fixed`.
pub fn rules() -> PatternSet<'static> {
    let integer =
        any().when("it sums integers only", |ctx, x| matches!(x.type_kind(ctx), TypeKind::Int(_)));
    PatternSet::from([
        rule("lower-to-fixed", op::<ToFixedOp>().unary(any()), |b, x| {
            let wide = b.cast(Opcode::SExt, x, ty::int(b.ctx, 64));
            b.binary_const(Opcode::Shl, wide, FRACTION_BITS)
        }),
        rule("lower-mean", op::<MeanOp>().binary(any(), any()), |b, (x, y)| {
            let sum = b.add(x, y);
            b.binary_const(Opcode::AShr, sum, 1)
        }),
        rule("lower-floor", op::<FloorOp>().unary(any()), |b, x| {
            let whole = b.binary_const(Opcode::AShr, x, FRACTION_BITS);
            b.resize(whole, ty::int(b.ctx, 32))
        }),
        rule("lower-prefix-sum", op::<PrefixSumOp>().unary(integer), |b, x| {
            b.inclusive_scan(Combiner::Add, x).0
        }),
        rule("lower-for", op::<ForOp>(), lower_for),
    ])
}

/// A block that tests the counter, the body, and a block for what follows.
fn lower_for(b: &mut Builder, it: ForOp) -> Value {
    let ([start, end, step, initial], body) = (it.operands(b.ctx), it.body(b.ctx));
    let types = vec![b.type_of(start), b.type_of(initial)];
    let (done, test) = (b.split("done", vec![]), b.new_block("for", types));
    b.branch(test, vec![start, initial]);
    body.unlink(b.ctx);
    body.insert_after(b.ctx, test);

    b.move_to(AtBlockEnd(test));
    let state = test.arguments(b.ctx);
    let goes_on = b.icmp(ICmp::SLT, state[0], end);
    b.cond_branch(goes_on, (body, state.clone()), (done, vec![]));

    let last = body.terminator(b.ctx);
    b.move_to(BeforeOperation(last));
    let next = vec![b.add(state[0], step), last.operand(b.ctx, 0)];
    b.branch(test, next);
    b.erase(last);
    state[1]
}

struct LowerTiny;

impl Pass for LowerTiny {
    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let legality = Legality::new()
            .rule(|ctx, op| (op.opcode(ctx) != Opcode::Other).then_some(true))
            .op::<CountOp>(true)
            .types(types());
        convert(scope.ctx, scope.function.0, &rules(), &legality, Mode::Full, scope.remarks)
    }
}

pub const LOWER_TINY: PassInfo =
    PassInfo::new("lower-tiny", "Turns tiny ops into LLVM's and gpu ops.", &[], |_| {
        Box::new(LowerTiny)
    });

/// Lowers a module of the DSL to stock pliron-llvm.
pub fn lower(ctx: &mut Context, module: ModuleOp, settings: Settings) -> Result<()> {
    let table = PassTable::default().with(LOWER_TINY);
    let passes = format!("canonicalize,lower-tiny,canonicalize,{}", Lower::PIPELINE);
    let pipeline = Pipeline::parse_in(table, &passes).expect("these passes exist");
    Lower::with_pipeline(settings, pipeline).run_on(ctx, module)
}
