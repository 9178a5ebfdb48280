//! `docs/reference.md` is made from the code.

use std::process::Command;

use wavefold_dialects::{OpDoc, amdgpu, gpu, lds, llx};

fn section(title: &str, ops: &[OpDoc]) -> String {
    let line = |op: &OpDoc| {
        format!("- `{}`: {}\n", op.name, op.doc.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    format!("\n## {title}\n\n{}", ops.iter().map(line).collect::<String>())
}

#[test]
fn the_reference_is_up_to_date() {
    let listed =
        Command::new(env!("CARGO_BIN_EXE_wavefold-opt")).arg("--list-passes").output().unwrap();
    let page = [
        "# Reference of passes and ops\n\nMade from the code by `UPDATE_EXPECT=1 cargo test -p wavefold`.\n".into(),
        format!("\n## Passes\n\n{}", String::from_utf8(listed.stdout).unwrap()),
        section("The `gpu` dialect", gpu::OPS),
        section("The `amdgpu` dialect", &[amdgpu::OPS, lds::OPS].concat()),
        section("The `llx` dialect", llx::OPS),
    ];
    expect_test::expect_file!["../../../docs/reference.md"].assert_eq(&page.concat());
}
