//! Stored samples of each format. `UPDATE_EXPECT=1` refreshes them.

use expect_test::expect_file;

use super::*;

fn path(steps: &[&str]) -> Option<CallPath> {
    let step = |name: &&str| (!name.is_empty()).then(|| name.to_string());
    let steps = steps.iter().map(step).collect();
    Some(CallPath { steps, omitted: 0 })
}

/// A report with one of everything, in which every name is `name`, or else a plain one.
fn sample(format: Format, name: Option<&str>) -> String {
    let named = |plain: &str| name.unwrap_or(plain).to_string();
    let variable = |plain, offset, size, padding_before, addressing| VariableReport {
        name: named(plain),
        offset,
        size,
        align: 4,
        padding_before,
        addressing,
        path: path(&[&named("scan"), "", &named("carry")]),
    };
    let kernel = KernelReport {
        name: named("scan"),
        chip: "gfx1250".into(),
        size: 1044,
        padding: 14,
        per_workgroup: None,
        reserved: 0,
        allocated: 2048,
        limit: 327_680,
        group_size: 256,
        workgroups_per_cu: 8,
        kernel_id: Some(0),
        variables: vec![
            variable("total", 0, 4, 0, Addressing::Fixed),
            variable("tile", 16, 1026, 12, Addressing::Table),
        ],
        dynamic: vec![variable("rest", 1044, 0, 2, Addressing::Kernel)],
        barriers: vec![BarrierReport {
            name: named("gates"),
            number: 1,
            count: 2,
            path: path(&[&named("scan")]),
        }],
    };
    let remark = RemarkRow {
        pass: "aggregate-atomics".into(),
        function: named("scan"),
        file: named("scan.ll"),
        line: 12,
        column: 3,
        outcome: Outcome::Missed,
        subject: named("atomicrmw add"),
        message: named("each volatile access must happen"),
        help: Some(named("remove `volatile`")),
    };
    let kernels = vec![kernel];
    render(format, Some(&LdsReport { kernels }), &[remark])
}

/// A change to this sample that removes or redefines a field needs a new format version.
#[test]
fn json_keeps_its_format() {
    assert_eq!(JSON_FORMAT_VERSION, 1);
    expect_file!["../../tests/samples/report-v1.json"].assert_eq(&sample(Format::Json, None));
}

#[test]
fn text_accounts_for_every_byte() {
    expect_file!["../../tests/samples/report.txt"].assert_eq(&sample(Format::Text, None));
}

#[test]
fn names_stay_text() {
    let name = "</style><script>\"'&\n\u{1b}[2J";
    let count = |text: &str, mark: char| text.matches(mark).count();
    let (plain, html) = (sample(Format::Html, None), sample(Format::Html, Some(name)));
    for mark in ['<', '>', '"', '\'', '\n', '\u{1b}'] {
        assert_eq!(count(&html, mark), count(&plain, mark), "{mark:?} came through");
    }
    let (plain, text) = (sample(Format::Text, None), sample(Format::Text, Some(name)));
    assert_eq!((count(&text, '\n'), count(&text, '\u{1b}')), (count(&plain, '\n'), 0));

    let json: serde_json::Value = serde_json::from_str(&sample(Format::Json, Some(name))).unwrap();
    assert_eq!(json["kernels"][0]["variables"][1]["name"], name);
}
