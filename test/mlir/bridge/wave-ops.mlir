// The wave ops of MLIR's `gpu` dialect, run by 6 lanes whose values are their numbers plus one.
// RUN: wavefold-mlir-opt %s --mcpu gfx90a --emit llvm -o %t.64.ll
// RUN: wavefold-mlir-opt %s --mcpu gfx1100 --emit llvm -o %t.32.ll
// RUN: llc %t.64.ll -o /dev/null && llc %t.32.ll -o /dev/null
// DEFINE: %{run} = wavefold-run --kernel k --groups 1 --group-size 6 --json \
// DEFINE:   --arg 'f32[6]' --arg 'i32[6]' --arg 'i32[6]' --arg 'i32[6]' --arg 'i32[6]'
// RUN: %{run} %t.64.ll | tr -d ' \n' | FileCheck %s
// RUN: %{run} %t.32.ll | tr -d ' \n' | FileCheck %s

llvm.func @k(%sums: !llvm.ptr<1>, %maxima: !llvm.ptr<1>, %strided: !llvm.ptr<1>,
             %ups: !llvm.ptr<1>, %broadcast: !llvm.ptr<1>) attributes {rocdl.kernel} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %four = llvm.mlir.constant(4 : i32) : i32
  %none = llvm.mlir.constant(-1 : i32) : i32
  %lane = rocdl.workitem.id.x : i32
  %value = llvm.add %lane, %one : i32

  // CHECK: "args":{{\[\[(21(.0)?,){5}21(.0)?\]}},
  %float = llvm.sitofp %value : i32 to f32
  %sum = gpu.subgroup_reduce add %float : (f32) -> f32
  llvm.call @put_float(%sums, %sum) : (!llvm.ptr<1>, f32) -> ()

  // CHECK-SAME: [4,4,4,4,6,6],
  %maximum = gpu.subgroup_reduce maxsi %value cluster(size = 4) : (i32) -> i32
  llvm.call @put(%maxima, %maximum) : (!llvm.ptr<1>, i32) -> ()

  // Lanes 6 and 7 belong to these clusters, and do not exist.
  // CHECK-SAME: [15,48,15,48,15,48],
  %product = gpu.subgroup_reduce mul %value cluster(size = 4, stride = 2) : (i32) -> i32
  llvm.call @put(%strided, %product) : (!llvm.ptr<1>, i32) -> ()
  gpu.barrier

  // CHECK-SAME: [-1,1,2,3,-1,-1],
  %below, %is_valid = gpu.shuffle up %value, %one, %four : i32
  %up = llvm.select %is_valid, %below, %none : i1, i32
  llvm.call @put(%ups, %up) : (!llvm.ptr<1>, i32) -> ()

  // CHECK-SAME: [2,2,2,2,-1,-1]]
  %second, %has_second = gpu.shuffle idx %value, %one, %four : i32
  %picked = llvm.select %has_second, %second, %none : i1, i32
  llvm.call @put(%broadcast, %picked) : (!llvm.ptr<1>, i32) -> ()
  llvm.return
}

llvm.func internal @put(%out: !llvm.ptr<1>, %value: i32) {
  %lane = rocdl.workitem.id.x : i32
  %slot = llvm.getelementptr %out[%lane] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
  llvm.store %value, %slot : i32, !llvm.ptr<1>
  llvm.return
}

llvm.func internal @put_float(%out: !llvm.ptr<1>, %value: f32) {
  %bits = llvm.bitcast %value : f32 to i32
  llvm.call @put(%out, %bits) : (!llvm.ptr<1>, i32) -> ()
  llvm.return
}
