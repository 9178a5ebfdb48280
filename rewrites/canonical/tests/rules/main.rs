//! Executes every canonical rule, and the folders, before and after.
//!
//! A rule's matcher gives a shape, and the test makes up expressions of that shape. Where the rule
//! fires, both forms run on every input of a narrow type, poison too, and on samples of a wide one.
//! `WAVEFOLD_FIRINGS` sets how many firings of each rule are checked.

mod expression;
mod made_up;
mod short_rules;

use pliron::{
    irbuild::{listener::DummyListener, rewriter::IRRewriter},
    operation::Operation,
    printable::Printable,
};
use wavefold_canonical::{canonical_patterns, matchers::*, patterns_from_facts};
use wavefold_dialects::{Builder, prelude::*, verify_op};
use wavefold_pass::{Facts, Settings};
use wavefold_rewrite::{CleanUp, PatternSet, Remarks, Rule, apply_greedily, apply_once, rule};

use crate::{
    expression::{Bits, Expression, bits_of},
    made_up::{OF_EACH, Random, Recipe, Scalar, TYPES},
};

const FIRINGS: usize = 40;
const TRIES_PER_FIRING: usize = 200;
/// With more combinations of inputs than this, as many as [`SAMPLES`] are drawn.
const EXHAUSTIVE: usize = 5000;
const SAMPLES: usize = 40;

struct Bench {
    ctx: Context,
    function: Function,
    facts: Facts,
    random: Random,
}

impl Bench {
    fn new() -> Self {
        let spell = |ty| match ty {
            Scalar::Int(bits) => vec![format!("i{bits}"); OF_EACH],
            Scalar::Float => vec!["float".into(); OF_EACH],
        };
        let text =
            format!("define void @f({}) {{\n  ret void\n}}", TYPES.map(spell).concat().join(", "));
        let mut ctx = Context::new();
        let module =
            wavefold_ll::Source::new("f.ll", text, None).unwrap().read_module(&mut ctx).unwrap();
        let function = module.definitions(&ctx)[0];
        let facts = Facts::of(&ctx, function, &module, &Settings::default()).unwrap();
        Self { ctx, function, facts, random: Random(1) }
    }

    /// Returns how often `change` changed an expression of the rule's shape, or how it went wrong.
    fn check(
        &mut self,
        rule: &Rule,
        change: impl Fn(&mut Context, OpPtr) -> bool,
    ) -> Result<usize, String> {
        let wanted = std::env::var("WAVEFOLD_FIRINGS").map_or(FIRINGS, |it| it.parse().unwrap());
        let Self { ctx, function, random, .. } = self;
        let (block, parameters) = (function.entry(ctx).unwrap(), function.parameters(ctx));
        let (recipe, end, mut firings) = (Recipe::of(rule.shape()), block.terminator(ctx), 0);
        for _ in 0..wanted * TRIES_PER_FIRING {
            let Some(sketch) = recipe.sketch(random) else { continue };
            let mut rewriter = IRRewriter::<DummyListener>::default();
            let value =
                sketch.build(&mut Builder::before(ctx, &mut rewriter, end), &parameters, random);
            Operation::push_operand(end, ctx, value);
            let (ty, mut inputs) = (value.get_type(ctx), Vec::new());
            let before = Expression::of(ctx, value, &mut inputs);

            let mut verdict = Ok(());
            if change(ctx, function.0) {
                firings += 1;
                assert_eq!(end.operand(ctx, 0).get_type(ctx), ty, "{}", rule.name());
                for op in block.ops(ctx).into_iter().filter(|op| *op != end) {
                    verify_op(ctx, op).map_err(|error| error.disp(ctx).to_string())?;
                }
                let after = Expression::of(ctx, end.operand(ctx, 0), &mut inputs);
                let is_float = matches!(ty.kind(ctx), TypeKind::Float(_));
                let mut all = combinations(ctx, &inputs, random).into_iter();
                if let Some(inputs) = all.find(|inputs| !refines(&before, &after, inputs, is_float))
                {
                    verdict = Err(format!("on {inputs:?},\n{before:?} is not\n{after:?}"));
                }
            }
            Operation::pop_operand(end, ctx);
            block.ops(ctx).into_iter().rev().skip(1).for_each(|op| Operation::erase(op, ctx));
            verdict?;
            if firings == wanted {
                break;
            }
        }
        Ok(firings)
    }

    fn check_rule(&mut self, rule: &Rule) -> Result<usize, String> {
        let alone = PatternSet::new().with(rule.clone()).quiet();
        self.check(rule, |ctx, function| apply_once(ctx, function, &alone, &mut Remarks::new()))
    }
}

fn combinations(ctx: &Context, inputs: &[Value], random: &mut Random) -> Vec<Vec<Bits>> {
    let count = |input: &Value| 2usize.saturating_pow(bits_of(ctx, *input)).saturating_add(1);
    if inputs.iter().map(count).fold(1, usize::saturating_mul) <= EXHAUSTIVE {
        return inputs.iter().fold(vec![Vec::new()], |starts, input| {
            let values = || (0..count(input) as u64 - 1).map(Some).chain([None]);
            starts
                .iter()
                .flat_map(|start| values().map(|it| [start.as_slice(), &[it]].concat()))
                .collect()
        });
    }
    let mut draw = |input: &Value| match input.type_kind(ctx) {
        _ if random.below(10) == 0 => None,
        TypeKind::Int(bits) => Some(random.bits(Scalar::Int(bits))),
        _ => Some(random.bits(Scalar::Float)),
    };
    (0..SAMPLES).map(|_| inputs.iter().map(&mut draw).collect()).collect()
}

/// Whether `after` gives what `before` does, wherever that is defined.
fn refines(before: &Expression, after: &Expression, inputs: &[Bits], is_float: bool) -> bool {
    match (before.run(inputs), after.run(inputs)) {
        (Err(_), _) | (Ok(None), Ok(_)) => true,
        (Ok(Some(old)), Ok(Some(new))) if is_float && old != new => {
            let [old, new] = [old, new].map(|bits| f32::from_bits(bits as u32));
            old.is_nan() && new.is_nan() || old == new && before.has_flag(Flags::NSZ)
        }
        (old, new) => old == new,
    }
}

#[test]
fn every_rule_keeps_what_was_defined() {
    let simulated = include_str!("../../../../test/executed/canonical.ll");
    let mut bench = Bench::new();
    for rule in canonical_patterns().and(patterns_from_facts(&bench.facts)).rules() {
        let name = rule.name();
        let firings =
            bench.check_rule(rule).unwrap_or_else(|why| panic!("`{name}` is wrong {why}"));
        assert!(
            firings > 0 || simulated.contains(&format!("remark: {name} fired")),
            "`{name}` fires on no made-up expression: give it a kernel in test/executed/canonical.ll"
        );
    }
}

#[test]
fn folders_keep_what_was_defined() {
    use Opcode::*;
    let (mut bench, none) = (Bench::new(), PatternSet::new().clean_up(CleanUp::Everywhere));
    let integer = [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor, ICmp];
    let other = [Select, Freeze, Trunc, ZExt, SExt, FAdd, FSub, FMul, FDiv, FRem, FNeg];
    for folded in integer.into_iter().chain(other) {
        let number = || opcode(&[Constant]);
        let shape =
            rule("fold", opcode(&[folded]).ternary(number(), number(), number()), |_, _| ());
        let firings = bench.check(&shape, |ctx, function| {
            let remarks = &mut Remarks::tracing();
            apply_greedily(ctx, function, &none, remarks);
            remarks.iter().any(|remark| remark.source == "fold")
        });
        assert!(
            firings.unwrap_or_else(|why| panic!("{folded:?} is wrong {why}")) > 0,
            "{folded:?}"
        );
    }
}

#[test]
fn wrong_rules_are_caught() {
    let keeps_flags = rule("keeps-flags", sub(any(), int()).with_op(), |b, (op, (x, c))| {
        let sum = b.binary_const(Opcode::Add, x, -c);
        sum.defining_op().unwrap().set_flags(b.ctx, op.flags(b.ctx));
        sum
    });
    let booleans =
        select(any(), any(), exactly(0)).when("", |ctx, (_, x, ())| bits_of(ctx, x) == 1);
    let spreads_poison = rule("spreads-poison", booleans, |b, (c, x, ())| b.and(c, x));
    let loses_sign = rule("loses-sign", fadd(any(), float(0.0)), |_, (x, ())| x);
    for rule in [keeps_flags, spreads_poison, loses_sign] {
        assert!(Bench::new().check_rule(&rule).is_err(), "{}", rule.name());
    }
}
