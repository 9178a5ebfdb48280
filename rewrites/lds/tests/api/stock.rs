//! A module that a front end built with pliron-llvm alone comes out as pliron-llvm alone.

use pliron::{
    builtin::ops::ModuleOp,
    combine::Parser,
    location::Source,
    operation::Operation,
    parsable::{State, state_stream_from_iterator},
    printable::Printable,
};
use wavefold_dialects::{Module, prelude::*, verify_module};
use wavefold_pass::{Facts, Findings, FunctionScope, ModuleScope, Options, Settings};
use wavefold_rewrite::Remarks;

const SOURCE: &str = "
builtin.module @module {
  ^entry():
    llvm.global @cell : builtin.integer i32
      [llvm_global_addrspace: llvm.addrspace 3] = llvm.poison builtin.integer i32;
    llvm.func @helper: llvm.func <llvm.void () variadic = false> [] {
      ^entry():
        one = llvm.constant <builtin.integer <1: i32>> : builtin.integer i32;
        slot = llvm.alloca [builtin.integer i32 x one] : llvm.ptr (5);
        cell = llvm.addressof @cell : llvm.ptr (3);
        llvm.store *cell <- one;
        llvm.return
    };
    llvm.func @kernel: llvm.func <llvm.void () variadic = false> [] {
      ^entry():
        nothing = llvm.call @helper () : llvm.func <llvm.void () variadic = false>;
        llvm.return
    }
}";

/// The text of `SOURCE` after both passes.
fn lowered(strategy: &str, addresses: &str) -> String {
    let ctx = &mut Context::new();
    let stream = state_stream_from_iterator(SOURCE.chars(), State::new(ctx, Source::InMemory));
    let (op, _) =
        (pliron::irfmt::parsers::spaced(Operation::top_level_parser())).parse(stream).unwrap();
    let mut module = Module::of(ctx, Operation::get_op::<ModuleOp>(op, ctx).unwrap()).unwrap();
    let mut settings = Settings::default();
    settings.kernels.insert("kernel".into());

    let (remarks, findings) = (&mut Remarks::new(), &mut Findings::default());
    let choices = [("strategy", strategy), ("addresses", addresses)];
    for (info, (key, value)) in wavefold_lds::PASSES.iter().zip(choices) {
        let options = Options::new(info.options, &[(key.into(), value.into())]).unwrap();
        let mut pass = (info.create)(&options);
        pass.plan(&mut ModuleScope::new(ctx, &mut module, &settings, remarks, findings)).unwrap();
        for function in module.definitions(ctx) {
            let (facts, printed) =
                (Facts::of(ctx, function, &module, &settings).unwrap(), &mut String::new());
            let mut scope =
                FunctionScope::new(ctx, function, &module, &facts, &settings, remarks, printed);
            pass.run(&mut scope).unwrap();
        }
    }
    verify_module(ctx, &module).unwrap();
    module.store(ctx);
    op.disp(ctx).to_string()
}

#[test]
fn nothing_foreign_remains_and_promotion_is_off() {
    for (strategy, addresses) in
        [("fixed", "symbols"), ("module", "symbols"), ("table", "symbols"), ("fixed", "constant")]
    {
        let text = lowered(strategy, addresses);
        for foreign in ["llx.", "amdgpu.", "wavefold_", "donothing"] {
            // The guard is an ordinary symbol.
            let is_left = text.replace("@wavefold_lds_taken", "").contains(foreign);
            assert!(!is_left, "`{foreign}` remains under {strategy}:\n{text}");
        }
        assert!(text.contains("amdgpu-lds-size") && text.contains("llvm.var.annotation"), "{text}");
        assert_eq!(text.contains("absolute_symbol"), addresses == "symbols", "{text}");
        assert_eq!(text.contains("llvm.amdgcn.lds.kernel.id"), strategy == "table", "{text}");
    }
}

/// The front end optimizes afterwards, and LLVM would split an internal struct, or delete stores
/// that only a table leads back to.
#[test]
fn frames_are_not_internal() {
    let text = lowered("fixed", "symbols");
    assert!(text.contains("LinkOnceODRLinkage") && !text.contains("InternalLinkage"), "{text}");
}
