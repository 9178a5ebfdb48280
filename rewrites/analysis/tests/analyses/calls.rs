//! The call graph of a small module.

use wavefold_analysis::CallGraph;
use wavefold_dialects::{Module, Name, SymbolId, prelude::*};
use wavefold_ll::Source;

const TEXT: &str = r#"
@table = constant [1 x ptr] [ptr @listed]
@from_host = externally_initialized constant ptr null
@llvm.used = appending global [1 x ptr] [ptr @kept]
@nickname = alias void (), ptr @pong
declare void @elsewhere()
declare void @leaf() nocallback
define void @listed() { ret void }
define void @stored() { ret void }
define void @kept() { ret void }
define void @stores(ptr %to) { store ptr @stored, ptr %to  call void @leaf()  ret void }
define void @by_table() { %f = load ptr, ptr @table  call void %f()  ret void }
define void @by_host() { %f = load ptr, ptr @from_host  call void %f()  ret void }
define void @by_library() { call void @elsewhere()  ret void }
define void @by_asm() { call void asm "s_swappc_b64 s[30:31], $0", "s"(ptr @stored)  ret void }
define void @start() { call void @kept()  call void @ping()  ret void }
define void @ping() { call void @kept()  call void @nickname()  ret void }
define void @pong() { call void @ping()  ret void }
"#;

fn narrowed() -> (Module, CallGraph) {
    let mut ctx = Context::new();
    let source = Source::new("test.ll", TEXT.to_owned(), None).unwrap();
    let mut module = source.read_module(&mut ctx).unwrap();
    let mut graph = CallGraph::new(&module);
    graph.narrow(&mut ctx, &mut module).unwrap();
    (module, graph)
}

fn id(module: &Module, name: &str) -> SymbolId {
    module.find(&Name::Text(name.into())).unwrap()
}

fn names(module: &Module, ids: impl IntoIterator<Item = SymbolId>) -> String {
    let mut names: Vec<_> = ids.into_iter().map(|id| module[id].name.plain()).collect();
    names.sort();
    names.join(" ")
}

#[test]
fn an_unproved_call_reaches_all_that_escaped() {
    let (module, graph) = narrowed();
    let reached = |name| names(&module, graph.reached_from([id(&module, name)]));
    assert_eq!(reached("stores"), "leaf stores");
    assert_eq!(reached("by_table"), "by_table listed table");
    assert_eq!(reached("by_asm"), "by_asm stored");
    assert_eq!(reached("by_host"), "by_host listed stored");
    assert_eq!(reached("by_library"), "by_library elsewhere listed stored");
    let leading = graph.leading_to([id(&module, "stored")]);
    assert_eq!(names(&module, leading), "by_asm by_host by_library elsewhere stored");
    assert!(graph.is_called(id(&module, "stored")) && !graph.is_called(id(&module, "start")));
}

#[test]
fn recursion_is_found_through_an_alias() {
    let (module, graph) = narrowed();
    let circle = graph.recursion([id(&module, "start")]).unwrap();
    assert_eq!(names(&module, circle), "ping pong");
    assert_eq!(graph.recursion(["by_table", "listed", "kept"].map(|it| id(&module, it))), None);
}
