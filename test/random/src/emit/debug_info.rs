//! Debug information, as `-g` gives it: a line for each instruction, and records of some values.

use std::fmt::Write;

/// How a record starts in the text before it has its variable and its location.
pub(super) const RECORD: &str = "#dbg_value(i32 ";

const UNIT: &str = r#"!llvm.dbg.cu = !{!10}
!llvm.module.flags = !{!12}
!10 = distinct !DICompileUnit(language: DW_LANG_C99, file: !11, isOptimized: true, emissionKind: FullDebug)
!11 = !DIFile(filename: "random.c", directory: ".")
!12 = !{i32 2, !"Debug Info Version", i32 3}
!13 = !DISubroutineType(types: !0)
!14 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
"#;
const FIRST_FREE_NODE: usize = 15;

pub(super) fn with_debug_info(text: &str) -> String {
    let (mut annotated, mut nodes) = (String::new(), Vec::new());
    let mut add = |node: String| {
        nodes.push(node);
        FIRST_FREE_NODE + nodes.len() - 1
    };
    let mut function = 0;
    for (text, line) in text.lines().zip(1..) {
        let place = format!("file: !11, line: {line}");
        let location = format!("!DILocation(line: {line}, scope: !{function})");
        _ = if let Some(header) = text.strip_suffix(" {") {
            function = add(format!(
                "distinct !DISubprogram(name: \"f{line}\", {place}, type: !13, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !10)"
            ));
            writeln!(annotated, "{header} !dbg !{function} {{")
        } else if text.trim_start().starts_with(RECORD) {
            let variable = add(format!(
                "!DILocalVariable(name: \"v{line}\", scope: !{function}, {place}, type: !14)"
            ));
            writeln!(annotated, "{text}, !{variable}, !DIExpression(), !{})", add(location))
        } else if text.starts_with("  ") {
            writeln!(annotated, "{text}, !dbg !{}", add(location))
        } else {
            writeln!(annotated, "{text}")
        };
    }
    annotated.push_str(UNIT);
    for (node, number) in nodes.iter().zip(FIRST_FREE_NODE..) {
        _ = writeln!(annotated, "!{number} = {node}");
    }
    annotated
}
