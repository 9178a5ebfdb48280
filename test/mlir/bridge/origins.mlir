// Locations, other dialects' attributes, the host's code and other vendors' code all stay.
// RUN: wavefold-mlir-opt %s --allow-unregistered-dialect --mlir-print-debuginfo --remarks 2> %t.remarks \
// RUN:   | mlir-opt --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not wavefold-origins --implicit-check-not di_subprogram
// RUN: FileCheck %s --check-prefix REMARK < %t.remarks
// REMARK: count.py:7:5: applied:

module attributes {gpu.container_module} {
  // CHECK: func.func @host
  // CHECK: gpu.launch_func @amd::@count
  func.func @host(%total: !llvm.ptr<1>, %n: index) {
    gpu.launch_func @amd::@count blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%total : !llvm.ptr<1>)
    return
  }

  // CHECK: gpu.module @amd [#rocdl.target<chip = "gfx942">] attributes {dsl.version = 3
  gpu.module @amd [#rocdl.target<chip = "gfx942">] attributes {dsl.version = 3} {
    // CHECK: llvm.mlir.global internal constant @scale(2 : i32) {{.*}}dsl.unit = "m"{{.*}} loc("count.py":1:1)
    llvm.mlir.global internal constant @scale(2 : i32) {addr_space = 4 : i32, dsl.unit = "m"} : i32 loc("count.py":1:1)

    // CHECK: llvm.func amdgpu_kernelcc @count(%{{.*}} {dsl.divisibility = 16 : i64, llvm.noalias} loc("total"))
    // CHECK-SAME: dsl.tuned, gpu.kernel
    // CHECK-SAME: target_cpu = "gfx942"
    llvm.func @count(%total: !llvm.ptr<1> {dsl.divisibility = 16, llvm.noalias} loc("total"))
        attributes {dsl.tuned, gpu.kernel, rocdl.kernel} {
      // CHECK: rocdl.workitem.id.x {dsl.role = "lane"} : i32 loc("lane"("count.py":6:5))
      %lane = rocdl.workitem.id.x {dsl.role = "lane"} : i32 loc("lane"("count.py":6:5))
      // CHECK: rocdl.update.dpp {{.*}} loc(callsite("count.py":7:5 at "main.py":2:1))
      // CHECK: llvm.atomicrmw add {{.*}}rocdl.no_remote_memory{{.*}} loc(callsite("count.py":7:5 at "main.py":2:1))
      %old = llvm.atomicrmw add %total, %lane syncscope("agent") monotonic {rocdl.no_remote_memory}
          : !llvm.ptr<1>, i32 loc(callsite("count.py":7:5 at "main.py":2:1))
      llvm.return
      // CHECK: } loc("count.py":5:1)
    } loc("count.py":5:1)
  }

  // CHECK: gpu.module @nvidia
  // CHECK: nvvm.barrier0
  gpu.module @nvidia [#nvvm.target] {
    llvm.func @wait() {
      nvvm.barrier0
      llvm.return
    }
  }
}
