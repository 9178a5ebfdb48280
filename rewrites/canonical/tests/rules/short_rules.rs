//! Short rules in the drivers: what they say when they miss, and the clean-up around them.

use expect_test::{Expect, expect};
use wavefold_canonical::matchers::*;
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{CleanUp, PatternSet, Remarks, apply_greedily, apply_once, rule};

fn add_constants() -> PatternSet<'static> {
    PatternSet::from([rule(
        "add-constants",
        add(one_use(add(any(), int())), int()),
        |b, ((x, c1), c2)| b.binary_const(Opcode::Add, x, c1.wrapping_add(c2)),
    )])
}

/// Shows the body, its number of ops with the constants, and the remarks.
fn check(body: &str, apply: impl FnOnce(&mut Context, OpPtr, &mut Remarks), expected: Expect) {
    let (ctx, mut remarks) = (&mut Context::new(), Remarks::new());
    let text = format!("define i32 @f(i32 %x, i32 %y) {{\n{}\n}}", body.replace("; ", "\n"));
    let module = wavefold_ll::Source::new("f.ll", text, None).unwrap().read_module(ctx).unwrap();
    apply(ctx, module.operation(), &mut remarks);
    wavefold_dialects::verify_module(ctx, &module).unwrap();
    let text = wavefold_ll::write_module(ctx, &module).unwrap();
    let mut lines: Vec<_> =
        text.lines().filter_map(|it| it.strip_prefix("  ")).map(String::from).collect();
    lines.push(format!("{} ops", module.definitions(ctx)[0].ops(ctx).len()));
    lines.extend(remarks.iter().map(|remark| remark.to_string()));
    expected.assert_eq(&lines.join("\n"));
}

fn greedily(patterns: PatternSet<'static>) -> impl FnOnce(&mut Context, OpPtr, &mut Remarks) {
    move |ctx, root, remarks| _ = apply_greedily(ctx, root, &patterns, remarks)
}

const SUMS: &str = "%unused = mul i32 2, 3; %a = add i32 %x, 1; %b = add i32 2, %a; \
    %c = add i32 %b, 3; %d = add i32 %c, -4; ret i32 %d";

#[test]
fn the_driver_cleans_up_where_it_is_told_to() {
    check(
        SUMS,
        greedily(add_constants().quiet()),
        expect![[r#"
        %unused = mul i32 2, 3
        %d = add i32 %x, 2
        ret i32 %d
        5 ops"#]],
    );
    check(
        SUMS,
        greedily(add_constants().quiet().clean_up(CleanUp::Everywhere)),
        expect![[r#"
        %d = add i32 %x, 2
        ret i32 %d
        3 ops"#]],
    );
    check(
        SUMS,
        greedily(add_constants().quiet().clean_up(CleanUp::Never)),
        expect![[r#"
        %unused = mul i32 2, 3
        %a = add i32 %x, 1
        %b = add i32 %x, 3
        %c = add i32 %b, 3
        %d = add i32 %b, -1
        ret i32 %d
        12 ops"#]],
    );
}

#[test]
fn what_a_rewrite_makes_constant_is_folded() {
    let cancel =
        rule("cancel", sub(any(), any()).when("they differ", |_, (x, y)| x == y), |_, _| 0);
    let body = "%a = mul i32 %x, %y; %b = sub i32 %a, %a; %c = add i32 %b, 7; ret i32 %c";
    check(
        body,
        greedily(PatternSet::from([cancel])),
        expect![[r#"
        ret i32 7
        2 ops"#]],
    );
}

#[test]
fn a_miss_names_the_part() {
    let body = "%a = add i32 %x, %y; %b = add i32 %a, 1; %c = add i32 %b, 2; %d = add i32 %c, %b; ret i32 %d";
    check(
        body,
        greedily(add_constants()),
        expect![[r#"
        %a = add i32 %x, %y
        %b = add i32 %a, 1
        %c = add i32 %b, 2
        %d = add i32 %c, %b
        ret i32 %d
        7 ops
        2:1: add-constants left `llvm.add`: operand 0 is not `add`
        3:1: add-constants left `llvm.add`: operand 1 of operand 0 is not an integer constant
        4:1: add-constants left `llvm.add`: operand 0 has other uses
        5:1: add-constants left `llvm.add`: operand 1 is not an integer constant"#]],
    );
}

#[test]
fn one_sweep_binds_no_value_that_is_gone() {
    let body = "br label %first; last: %b = add i32 %a, 0; ret i32 %b; first: %a = add i32 %x, 0; br label %last";
    let zero = PatternSet::from([rule("zero", add(any(), exactly(0)), |_, (x, ())| x)]);
    check(
        body,
        |ctx, root, remarks| _ = apply_once(ctx, root, &zero, remarks),
        expect![[r#"
        br label %first
        ret i32 %x
        br label %last
        4 ops"#]],
    );
}
