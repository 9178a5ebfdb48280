// Workgroup attributions are packed, and dynamic shared memory starts after them.
// RUN: wavefold-mlir-opt %s --mcpu gfx1100 --bare-pointers --emit llvm -o %t.ll
// RUN: llc %t.ll -o - | FileCheck %s --check-prefix ASM
// RUN: wavefold-run %t.ll --kernel k --groups 1 --group-size 4 --dynamic-lds 16 --json \
// RUN:   --arg 'i32[4]' | tr -d ' \n' | FileCheck %s
// ASM: .amdhsa_group_segment_fixed_size 16{{$}}
// CHECK: "args":{{\[}}[9,8,7,6]]

!shared = memref<?xi8, #gpu.address_space<workgroup>>
!words = memref<4xi32, #gpu.address_space<workgroup>>

gpu.module @m {
  gpu.func @k(%out: memref<4xi32, #gpu.address_space<global>>) workgroup(%static: !words) kernel {
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %lane = gpu.thread_id x
    %value = arith.index_cast %lane : index to i32
    %sum = gpu.subgroup_reduce add %value : (i32) -> i32
    %bytes = gpu.dynamic_shared_memory : !shared
    %dynamic = memref.view %bytes[%c0][] : !shared to !words
    memref.store %value, %static[%lane] : !words
    memref.store %sum, %dynamic[%lane] : !words
    gpu.barrier
    %opposite = arith.subi %c3, %lane : index
    %a = memref.load %static[%opposite] : !words
    %b = memref.load %dynamic[%opposite] : !words
    %result = arith.addi %a, %b : i32
    memref.store %result, %out[%lane] : memref<4xi32, #gpu.address_space<global>>
    gpu.return
  }
}
