//! Folding and type conversion, on the DSL's ops and type.

use pliron::{
    builtin::{op_interfaces::SingleBlockRegionInterface, ops::ModuleOp},
    ident,
    irbuild::{inserter::OpInsertionPoint, listener::DummyListener, rewriter::IRRewriter},
    operation::Operation,
    r#type::TypedHandle,
};
use tiny_dsl::{
    fixed::{self, FixedType, FloorOp, MeanOp},
    loops::ForOp,
    lowering::{rules, types},
};
use wavefold::{
    canonicalize,
    ir::{Module, verify_module},
    matchers::{any, op},
    pliron_llvm::ops::{FuncOp, ReturnOp, SelectOp},
    prelude::*,
    rewrite::{
        Builder, Legality, Match, Miss, Mode, Pattern, PatternSet, Remarks, TypeConverter, convert,
        nested_ops, original_type, rule,
    },
};

/// A module with `@f(fixed x, i32 n)`, which returns what `body` does.
fn module(
    ctx: &mut Context,
    returns_fixed: bool,
    body: impl FnOnce(&mut Builder, Value, Value) -> Value,
) -> ModuleOp {
    let (fixed, word) = (FixedType::get(ctx).into(), ty::int(ctx, 32));
    let signature =
        ty::function(ctx, if returns_fixed { fixed } else { word }, vec![fixed, word], false);
    let function = FuncOp::new(ctx, ident!("f"), TypedHandle::from_handle(signature, ctx).unwrap());
    let (module, entry) =
        (ModuleOp::new(ctx, ident!("m")), function.get_or_create_entry_block(ctx));
    module.append_operation(ctx, function.get_operation(), 0);
    let mut rewriter = IRRewriter::<DummyListener>::default();
    let b = &mut Builder::new(ctx, &mut rewriter);
    b.move_to(OpInsertionPoint::AtBlockEnd(entry));
    let parameters = entry.arguments(b.ctx);
    let result = body(b, parameters[0], parameters[1]);
    let done = ReturnOp::new(b.ctx, Some(result));
    b.append(done.get_operation());
    module
}

fn listing(ctx: &Context, module: ModuleOp) -> String {
    let ops = nested_ops(ctx, module.get_operation()).into_iter().skip(1);
    let ops = ops.filter(|op| !op.opcode(ctx).is_literal());
    ops.map(|op| Operation::get_opid(op, ctx).name.to_string()).collect::<Vec<_>>().join(" ")
}

/// Converts, and checks that the IR is valid whatever comes of it.
fn run(
    ctx: &mut Context,
    it: ModuleOp,
    rules: &PatternSet,
    types: Option<TypeConverter>,
    mode: Mode,
) -> Result<String, String> {
    let legality = Legality::new().dialect("llvm", true);
    let legality = match types {
        Some(types) => legality.types(types),
        None => legality,
    };
    let result = convert(ctx, it.get_operation(), rules, &legality, mode, &mut Remarks::new());
    let view = Module::of(ctx, it).unwrap();
    verify_module(ctx, &view).unwrap();
    result.map(|_| listing(ctx, it)).map_err(|error| error.err.to_string())
}

fn without(name: &str) -> PatternSet<'static> {
    rules().rules().iter().filter(|rule| rule.name() != name).cloned().collect()
}

fn floor_of_mean(b: &mut Builder, x: Value, n: Value) -> Value {
    let y = fixed::to_fixed(b, n);
    let mean = fixed::mean(b, x, y);
    fixed::floor(b, mean)
}

#[test]
fn ops_bring_their_folders_and_rules() {
    let ctx = &mut Context::new();
    let it = module(ctx, false, |b, _, n| {
        let (x, y) = (fixed::to_fixed(b, n), fixed::to_fixed(b, n));
        let mean = fixed::mean(b, x, y);
        fixed::floor(b, mean)
    });
    assert!(canonicalize(ctx, it.get_operation(), &PatternSet::new(), &mut Remarks::new()));
    assert_eq!(listing(ctx, it), "return");
}

#[test]
fn signatures_arguments_calls_and_nested_loops_are_converted() {
    let ctx = &mut Context::new();
    let it = module(ctx, true, |b, x, n| {
        let (fixed, is_zero) = (b.type_of(x), b.icmp_const(ICmp::EQ, n, 0));
        let x = b.if_then(is_zero, vec![x], |b| {
            vec![b.call(Callee::Direct(ident!("f")), fixed, &[x, n])]
        })[0];
        ForOp::build(b, n, x, |b, _, outer| {
            ForOp::build(b, n, outer, |b, _, inner| fixed::mean(b, inner, outer))
        })
    });
    run(ctx, it, &rules(), Some(types()), Mode::Full).unwrap();
    let text = wavefold::ll::write(ctx, &Module::of(ctx, it).unwrap()).unwrap();
    assert!(
        text.contains("define i64 @f(i64 %0, i32 %1)") && text.contains("call i64 @f(i64"),
        "{text}"
    );
}

#[test]
fn casts_stand_in_between_until_a_later_conversion() {
    let ctx = &mut Context::new();
    let it = module(ctx, false, floor_of_mean);
    let partly = run(ctx, it, &without("lower-mean"), Some(types()), Mode::Partial);
    assert_eq!(partly.unwrap(), "sext shl cast cast mean cast ashr trunc return");
    let fully = run(ctx, it, &rules(), Some(types()), Mode::Full);
    assert_eq!(fully.unwrap(), "sext shl add ashr ashr trunc return");
}

#[test]
fn a_full_conversion_names_what_is_left() {
    let fail = |body: fn(&mut Builder, Value, Value) -> Value, rules: PatternSet, types| {
        let ctx = &mut Context::new();
        let it = module(ctx, false, body);
        run(ctx, it, &rules, types, Mode::Full).unwrap_err()
    };
    assert_eq!(
        fail(floor_of_mean, without("lower-mean"), Some(types())),
        "cannot lower `tiny.mean`: no pattern takes it"
    );
    assert_eq!(
        fail(|_, _, n| n, rules(), None),
        "cannot lower the type `tiny.fixed` of a block argument in `llvm.func`"
    );
    let keeps_wide =
        without("lower-floor").with(rule("wrong", op::<FloorOp>().unary(any()), |_, x| x));
    assert_eq!(
        fail(floor_of_mean, keeps_wide, Some(types())),
        "a value of type `builtin.integer i64` is left where `llvm.return` wants `builtin.integer i32`"
    );
    assert_eq!(
        fail(choice, rules(), Some(types())),
        "cannot lower the type `tiny.fixed` of `llvm.select`: no pattern takes it"
    );
}

fn choice(b: &mut Builder, x: Value, n: Value) -> Value {
    let (is_zero, y) = (b.icmp_const(ICmp::EQ, n, 0), fixed::to_fixed(b, n));
    let chosen = b.select(is_zero, x, y);
    fixed::floor(b, chosen)
}

#[test]
fn the_converter_names_carriers_and_builds_casts() {
    let ctx = &mut Context::new();
    let it = module(ctx, false, choice);
    let keeps_wide =
        without("lower-floor").with(rule("wide", op::<FloorOp>().unary(any()), |_, x| x));
    let is_integer = |ctx: &Context, ty: TypeHandle| matches!(ty.kind(ctx), TypeKind::Int(_));
    let types = types().carried_by::<SelectOp>().casting(move |b, value, to| {
        (is_integer(b.ctx, value.get_type(b.ctx)) && is_integer(b.ctx, to))
            .then(|| b.resize(value, to))
    });
    let listing = run(ctx, it, &keeps_wide, Some(types), Mode::Full);
    assert_eq!(listing.unwrap(), "icmp sext shl select trunc return");
}

struct Refuse;

impl Pattern for Refuse {
    const NAME: &'static str = "refuse";
    type Root = MeanOp;
    type Plan = ();

    fn benefit(&self) -> u32 {
        2
    }

    fn check(&self, ctx: &Context, mean: MeanOp) -> Match<()> {
        let op = mean.get_operation();
        assert_eq!(op.operand(ctx, 0).type_kind(ctx), TypeKind::Int(64));
        assert_eq!(original_type(ctx, op, 0), FixedType::get(ctx).into());
        Err(Miss::error("this chip has no means"))
    }

    fn rewrite(&self, _: &mut Builder, _: MeanOp, (): ()) {}
}

#[test]
fn a_pattern_can_fail_the_conversion() {
    let ctx = &mut Context::new();
    let it = module(ctx, false, floor_of_mean);
    let error = run(ctx, it, &rules().with(Refuse), Some(types()), Mode::Partial).unwrap_err();
    assert_eq!(error, "cannot lower `tiny.mean`: this chip has no means (refuse)");
}

#[test]
fn the_guide_quotes_this_example() {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let sources = [
        include_str!("../src/fixed.rs"),
        include_str!("../src/loops.rs"),
        include_str!("../src/lowering.rs"),
    ];
    let sources = squeeze(&sources.concat());
    let excerpts: Vec<_> =
        include_str!("../../../docs/guide.md").split("```rust,ignore").skip(1).collect();
    assert!(!excerpts.is_empty());
    for part in excerpts.iter().flat_map(|it| it.split("```").next().unwrap().split("\n\n")) {
        assert!(sources.contains(&squeeze(part)), "{part}");
    }
}
