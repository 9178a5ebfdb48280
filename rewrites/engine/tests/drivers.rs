//! The three drivers, on a toy dialect of numbers and sums.

use expect_test::{Expect, expect};
use pliron::{
    builtin::{
        attributes::StringAttr, op_interfaces::SingleBlockRegionInterface, ops::ModuleOp,
        types::UnitType,
    },
    context::{Context, Ptr},
    derive::pliron_op,
    ident,
    op::Op,
    operation::Operation,
    value::Value,
};
use wavefold_rewrite::{
    Builder, Legality, Limit, Match, Mode, Pattern, PatternSet, Remarks, apply_greedily,
    apply_once, convert, nested_ops, require,
};

#[pliron_op(name = "toy.number", format, attributes = (toy_digits: StringAttr), verifier = "succ")]
struct NumberOp;

#[pliron_op(name = "toy.sum", format, verifier = "succ")]
struct SumOp;

fn make<T: Op>(ctx: &mut Context, operands: Vec<Value>) -> Ptr<Operation> {
    let unit = UnitType::get(ctx).into();
    Operation::new(ctx, T::get_concrete_op_info(), vec![unit], operands, vec![], 0)
}

fn number(ctx: &mut Context, value: u8) -> Ptr<Operation> {
    let op = make::<NumberOp>(ctx, vec![]);
    NumberOp { op }.set_attr_toy_digits(ctx, value.to_string().into());
    op
}

fn value_of(ctx: &Context, op: Ptr<Operation>) -> Option<u8> {
    Operation::get_op::<NumberOp>(op, ctx)?.get_attr_toy_digits(ctx)?.as_str().parse().ok()
}

/// `((first + rest[0]) + rest[1]) + ...`
fn chain(ctx: &mut Context, first: u8, rest: &[u8]) -> Ptr<Operation> {
    let module = ModuleOp::new(ctx, ident!("toy"));
    let append = |ctx: &mut Context, op: Ptr<Operation>| {
        module.append_operation(ctx, op, 0);
        op.deref(ctx).get_result(0)
    };
    let op = number(ctx, first);
    let mut total = append(ctx, op);
    for value in rest {
        let op = number(ctx, *value);
        let operands = vec![total, append(ctx, op)];
        let op = make::<SumOp>(ctx, operands);
        total = append(ctx, op);
    }
    module.get_operation()
}

fn check(ctx: &Context, module: Ptr<Operation>, remarks: &Remarks, expected: Expect) {
    let show = |op| value_of(ctx, op).map_or("+".into(), |value| value.to_string());
    let mut text =
        nested_ops(ctx, module).into_iter().map(show).collect::<Vec<_>>().join(" ") + "\n";
    for remark in remarks.iter() {
        text += &format!("{:?} {}: {}\n", remark.outcome, remark.source, remark.message);
    }
    expected.assert_eq(&text);
}

struct Fold;

impl Pattern for Fold {
    const NAME: &'static str = "fold";
    type Root = SumOp;
    type Plan = u8;

    fn check(&self, ctx: &Context, sum: SumOp) -> Match<u8> {
        let operand = |index| value_of(ctx, sum.op.deref(ctx).get_operand(index).defining_op()?);
        let (left, right) = operand(0).zip(operand(1)).ok_or("an operand is no number")?;
        require!(left.checked_add(right).is_some(), "the sum overflows", "use smaller numbers");
        Ok(left + right)
    }

    fn rewrite(&self, b: &mut Builder, sum: SumOp, total: u8) {
        let op = number(b.ctx, total);
        let total = b.append_value(op);
        b.replace_results(sum.op, vec![total]);
    }
}

/// Swaps the operands in place, for ever.
struct Commute(u32);

impl Pattern for Commute {
    const NAME: &'static str = "commute";
    type Root = SumOp;
    type Plan = ();

    fn benefit(&self) -> u32 {
        self.0
    }

    fn check(&self, _: &Context, _: SumOp) -> Match<()> {
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, sum: SumOp, (): ()) {
        let left = Operation::remove_operand(sum.op, b.ctx, 0);
        Operation::push_operand(sum.op, b.ctx, left);
    }
}

#[test]
fn one_sweep_does_not_see_its_own_output() {
    let (ctx, remarks) = (&mut Context::new(), &mut Remarks::tracing());
    let module = chain(ctx, 1, &[2, 4]);
    assert!(apply_once(ctx, module, &PatternSet::new().with(Fold), remarks));
    check(
        ctx,
        module,
        remarks,
        expect![[r#"
        1 2 3 4 +
        Missed fold: an operand is no number
        Traced fold: fired
    "#]],
    );
}

#[test]
fn greedy_revisits_users_and_keeps_only_final_misses() {
    let (ctx, remarks) = (&mut Context::new(), &mut Remarks::new());
    let module = chain(ctx, 1, &[2, 4, 250]);
    let fixpoint = apply_greedily(ctx, module, &PatternSet::new().with(Fold), remarks);
    assert_eq!((fixpoint.rewrites, fixpoint.stopped_at), (2, None));
    check(
        ctx,
        module,
        remarks,
        expect![[r#"
        1 2 3 4 7 250 +
        Missed fold: the sum overflows
    "#]],
    );
}

#[test]
fn greedy_reports_its_limit() {
    let (ctx, remarks) = (&mut Context::new(), &mut Remarks::new());
    let module = chain(ctx, 1, &[2]);
    let fixpoint = apply_greedily(ctx, module, &PatternSet::new().with(Commute(1)), remarks);
    assert_eq!(fixpoint.stopped_at, Some("commute"));
    check(
        ctx,
        module,
        remarks,
        expect![[r#"
        1 2 +
        Note commute: no fixpoint after 10200 rewrites
    "#]],
    );
}

#[test]
fn the_highest_benefit_goes_first() {
    for (benefit, winner) in [(0, "fold"), (2, "commute")] {
        let (ctx, remarks) = (&mut Context::new(), &mut Remarks::tracing());
        let module = chain(ctx, 1, &[2]);
        apply_once(
            ctx,
            module,
            &PatternSet::new().with(Commute(benefit)).and(PatternSet::new().with(Fold)),
            remarks,
        );
        assert_eq!(remarks.iter().map(|remark| remark.source).collect::<Vec<_>>(), [winner]);
    }
}

fn convert_chain(
    rest: &[u8],
    patterns: PatternSet,
    legality: Legality,
    mode: Mode,
) -> Result<bool, String> {
    let ctx = &mut Context::new();
    let module = chain(ctx, 1, rest);
    convert(ctx, module, &patterns, &legality, mode, &mut Remarks::new())
        .map_err(|error| error.err.to_string())
}

#[test]
fn conversion_answers_to_its_target() {
    let fold = || PatternSet::new().with(Fold);
    let no_sums = || Legality::new().op::<SumOp>(false);
    assert_eq!(convert_chain(&[2, 3], fold(), no_sums(), Mode::Partial), Ok(true));
    assert_eq!(
        convert_chain(&[2, 3], fold(), no_sums().dialect("toy", true), Mode::Full),
        Ok(true)
    );
    assert_eq!(
        convert_chain(&[2], fold(), Legality::new().rule(|_, _| Some(true)), Mode::Full),
        Ok(false)
    );
    assert_eq!(convert_chain(&[255], fold(), Legality::new(), Mode::Partial), Ok(false));

    let errors = [
        convert_chain(&[2], fold(), no_sums(), Mode::Full),
        convert_chain(&[255], fold(), no_sums(), Mode::Partial),
        convert_chain(&[2], PatternSet::new().with(Commute(1)), no_sums(), Mode::Partial),
    ];
    expect![[r#"
        cannot lower `toy.number`: no pattern takes it
        cannot lower `toy.sum`: the sum overflows; use smaller numbers (fold)
        the conversion does not end: `commute` keeps firing"#]]
    .assert_eq(&errors.map(Result::unwrap_err).join("\n"));
}

#[test]
fn a_limit_stops_all_but_what_must_happen() {
    let ctx = &mut Context::new();
    let (limit, fold) = (Limit::new(2), || PatternSet::new().with(Fold));
    let remarks = &mut Remarks::new().with_limit(limit.clone());
    let module = chain(ctx, 1, &[1; 5]);
    assert!(remarks.may_fire(ctx, module, "by-hand"));
    assert_eq!(apply_greedily(ctx, module, &fold(), remarks).rewrites, 1);
    assert_eq!(limit.last().unwrap().to_string(), "fold rewrote `toy.sum`");

    assert!(!remarks.may_apply(ctx, module, "by-hand", "done"));
    assert!(!apply_once(ctx, module, &PatternSet::new().and(fold().one_sweep()), remarks));
    assert!(apply_once(ctx, module, &fold().required(), remarks));
    let no_sums = Legality::new().op::<SumOp>(false);
    assert!(convert(ctx, module, &fold(), &no_sums, Mode::Partial, remarks).unwrap());
    assert_eq!(limit.used(), 2);
}

#[test]
fn a_remark_reads_as_a_line() {
    let (ctx, remarks) = (&mut Context::new(), &mut Remarks::new());
    let module = chain(ctx, 1, &[255]);
    apply_once(ctx, module, &PatternSet::new().with(Fold), remarks);
    let line = "fold left `toy.sum`: the sum overflows; use smaller numbers";
    assert_eq!(remarks.take()[0].to_string(), line);
}
