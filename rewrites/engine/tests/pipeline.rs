//! The syntax of pipelines.

use expect_test::expect;
use wavefold_rewrite::parse_pipeline;

#[test]
fn pipelines_are_read_or_refused_at_their_column() {
    let show = |text: &str| match parse_pipeline(text) {
        Ok(passes) => {
            format!("[{}]\n", passes.iter().map(ToString::to_string).collect::<Vec<_>>().join(","))
        }
        Err(error) => format!("{error}\n"),
    };
    let texts = [
        " ",
        "a, b{x=1 y},c{x=1,z=2}",
        "module(a,function(b<x=1;y>,print<uniformity>)),c",
        "a,,b",
        "a{x=1",
        "function(a",
        "a)",
        "a(b)",
        "a é",
    ];
    expect![[r#"
        []
        [a,b{x=1 y=true},c{x=1 z=2}]
        [a,b{x=1 y=true},print{uniformity=true},c]
        column 3 of the pipeline: expected the name of a pass
        column 2 of the pipeline: this `{` is never closed
        column 11 of the pipeline: expected `)`
        column 2 of the pipeline: expected `,`
        column 1 of the pipeline: `a` is no group of passes; options go in braces
        column 3 of the pipeline: expected `,`
    "#]]
    .assert_eq(&texts.map(show).concat());
}
