//! What the writer makes of IR that passes, or other libraries, have built.

use expect_test::expect;
use pliron::{context::Context, operation::Operation};
use wavefold_dialects::{Attribute, Module, Name, prelude::*};
use wavefold_ll::write_module;

use crate::{describe, from_pliron, read};

fn edited(
    text: &str,
    edit: impl FnOnce(&mut Context, &mut Module, Vec<OpPtr>),
) -> Result<String, String> {
    let ctx = &mut Context::new();
    let mut module = read(ctx, text).unwrap();
    let ops = module.definitions(ctx)[0].ops(ctx);
    edit(ctx, &mut module, ops);
    write_module(ctx, &module).map_err(describe)
}

fn erase(ctx: &mut Context, module: &mut Module, name: &str) {
    let id = module.find(&Name::Text(name.into())).unwrap();
    module.erase(ctx, id);
}

#[test]
fn a_constant_whose_operand_is_replaced_becomes_instructions() {
    let text = "@g = global i8 0
        define { i8, ptr } @f(ptr %p) { ret { i8, ptr } { i8 1, ptr getelementptr (i8, ptr @g, i32 4) } }";
    let written = edited(text, |ctx, module, ops| {
        let address = ops.into_iter().find(|op| op.opcode(ctx) == Opcode::AddressOf).unwrap();
        address
            .result(ctx)
            .replace_all_uses_with(ctx, &module.definitions(ctx)[0].parameters(ctx)[0]);
        erase(ctx, module, "g");
    });
    expect![[r#"

        define { i8, ptr } @f(ptr %p) {
          %1 = getelementptr i8, ptr %p, i32 4
          %partial = insertvalue { i8, ptr } poison, i8 1, 0
          %2 = insertvalue { i8, ptr } %partial, ptr %1, 1
          ret { i8, ptr } %2
        }
    "#]]
    .assert_eq(&written.unwrap());
}

#[test]
fn an_erased_symbol_is_poison_in_metadata_and_an_error_elsewhere() {
    let text =
        "@g = global i8 0 !0 = !{ptr @g, !\"@g\"} define void @f() { #dbg_value(ptr @g, !0)\n";
    let written = edited(&format!("{text}ret void }}"), |ctx, module, _| erase(ctx, module, "g"));
    expect![[r#"

        define void @f() {
            #dbg_value(ptr poison, !0)
          ret void
        }

        !0 = !{ptr poison, !"@g"}
    "#]]
    .assert_eq(&written.unwrap());
    let refused = edited(&format!("{text}store i8 0, ptr @g ret void }}"), |ctx, module, _| {
        erase(ctx, module, "g")
    });
    assert_eq!(refused.unwrap_err(), "2:1: this still uses a symbol that a pass removed");
}

#[test]
fn two_edges_with_different_values_get_a_block_between() {
    let text = "define i8 @f(i1 %c, i8 %x) { br i1 %c, label %b, label %b b: %p = phi i8 [0, %0], [0, %0] ret i8 %p }";
    let written = edited(text, |ctx, module, ops| {
        Operation::replace_operand(ops[1], ctx, 2, module.definitions(ctx)[0].parameters(ctx)[1])
    });
    expect![[r#"

        define i8 @f(i1 %c, i8 %x) {
          br i1 %c, label %b, label %edge

        edge:
          br label %b

        b:
          %p = phi i8 [ 0, %0 ], [ %x, %edge ]
          ret i8 %p
        }
    "#]]
    .assert_eq(&written.unwrap());
}

#[test]
fn additions_find_their_places() {
    let text = "@old = global i8 0
        define void @f(i8 %x) #0 { %y = call i8 @g(i8 %x) #0 ret void } declare i8 @g(i8)
        attributes #0 = { nounwind \"stale\" }";
    let written = edited(text, |ctx, module, ops| {
        let byte = ty::int(ctx, 8);
        module.add_global(ctx, "new", byte, 3);
        module.definitions(ctx)[0].remove_attribute(ctx, "stale");
        let call = Call::of(ctx, ops[0]).unwrap();
        let mut signature = call.signature(ctx);
        signature.attributes.set(Attribute::Known("cold".into(), None));
        call.set_signature(ctx, signature);
        let (callee, function_type) =
            (Callee::Intrinsic("llvm.ctpop.i8".into()), call.function_type(ctx));
        let operands = ops[0].operands(ctx);
        Call::create(ctx, callee, function_type, operands, Vec::new(), false)
            .op
            .insert_after(ctx, ops[0]);
        ops[0].set_name(ctx, "x".into());
        ops[0].set_metadata(ctx, "note", wavefold_dialects::Md::parse("!{i32 1}"));
    });
    expect![[r#"
        @old = global i8 0
        @new = internal addrspace(3) global i8 undef

        define void @f(i8 %x) nounwind {
          %x.1 = call i8 @g(i8 %x) #0 cold, !note !{i32 1}
          %1 = call i8 @llvm.ctpop.i8(i8 %x)
          ret void
        }

        declare i8 @g(i8)

        declare i8 @llvm.ctpop.i8(i8)

        attributes #0 = { nounwind "stale" }
    "#]]
    .assert_eq(&written.unwrap());
}

#[test]
fn a_new_label_gives_way_to_a_name_of_the_input() {
    let written = edited(
        "define void @f() { br label %a a: %done = add i8 1, 1 ret void }",
        |ctx, _, ops| {
            let block = ops.last().unwrap().block(ctx);
            block.deref_mut(ctx).set_loc(pliron::location::Location::Unknown);
            block.set_label(ctx, "done".into());
        },
    );
    assert!(written.unwrap().contains("br label %done.1\n\ndone.1:\n  %done = add"));
}

#[test]
fn an_op_that_is_not_lowered_is_refused() {
    let refused = edited("define void @f() {\n ret void }", |ctx, _, ops| {
        let elect = Opcode::Elect.create(ctx, vec![ty::int(ctx, 1)], Vec::new());
        elect.deref_mut(ctx).set_loc(ops[0].location(ctx));
        elect.insert_before(ctx, ops[0]);
    });
    assert!(refused.unwrap_err().starts_with("2:2: `gpu.elect` has no form in LLVM IR"));
}

#[test]
fn a_module_of_stock_ops_is_written() {
    expect![[r#"
        %cell = type { i32, [2 x ptr] }

        @table = internal global %cell { i32 5, [2 x ptr] [ptr null, ptr @f] }

        define i32 @f(ptr %0, i32 %1) {
          %3 = atomicrmw add ptr %0, i32 %1 monotonic, align 4
          ret i32 %3
        }
    "#]]
    .assert_eq(&from_pliron(include_str!("../samples/stock.pliron")).unwrap());
}
