// A function's own debug information stays, apart from the values of variables, which get a note.
// RUN: wavefold-mlir-opt %s --mcpu gfx90a --emit llvm 2> %t.notes | FileCheck %s
// RUN: FileCheck %s --check-prefix NOTE < %t.notes
// NOTE: a.cl:2:3: note: the values of variables are dropped
// CHECK: mul i32 %0, %0, !dbg ![[MUL:[0-9]+]]
// CHECK: phi i32 {{.*}}, !dbg ![[PHI:[0-9]+]]
// CHECK: br i1 {{.*}}, !llvm.loop ![[LOOP:[0-9]+]]
// CHECK: ![[F:[0-9]+]] = distinct !DISubprogram(name: "square"
// CHECK: ![[MUL]] = !DILocation(line: 3, column: 9, scope: ![[F]])
// CHECK: ![[PHI]] = !DILocation(line: 4, column: 8, scope: ![[F]])
// CHECK: ![[LOOP]] = distinct !{![[LOOP]], ![[START:[0-9]+]],
// CHECK: ![[START]] = !DILocation(line: 4, column: 3, scope: ![[F]])

#file = #llvm.di_file<"a.cl" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = true, emissionKind = Full>
#square = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "square", file = #file, subprogramFlags = Definition, type = #llvm.di_subroutine_type<>>
#x = #llvm.di_local_variable<scope = #square, name = "x">
#start = loc(fused<#square>["a.cl":4:3])

llvm.func @square(%x: i32, %again: i1) -> i32 {
  llvm.intr.dbg.value #x = %x : i32 loc("a.cl":2:3)
  %y = llvm.mul %x, %x : i32 loc("a.cl":3:9)
  llvm.br ^loop(%x : i32)
^loop(%i: i32 loc(fused<#square>["a.cl":4:8])):
  llvm.cond_br %again, ^loop(%y : i32), ^end {loop_annotation = #llvm.loop_annotation<mustProgress = true, startLoc = #start>}
^end:
  llvm.return %y : i32
} loc(fused<#square>["a.cl":1:1])
