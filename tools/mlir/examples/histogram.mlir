// Each workgroup sorts its values into 16 bins in LDS, and adds them all to one total.
module attributes {gpu.container_module} {
  gpu.module @kernels [#rocdl.target<chip = "gfx90a">] {
    gpu.func @histogram(%values: memref<256xi32, #gpu.address_space<global>>,
                        %histogram: memref<2x16xi32, #gpu.address_space<global>>,
                        %total: memref<1xi32, #gpu.address_space<global>>)
        workgroup(%keys: memref<129xi8, #gpu.address_space<workgroup>>,
                  %bins: memref<16xi32, #gpu.address_space<workgroup>>)
        kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c16 = arith.constant 16 : index
      %c127 = arith.constant 127 : index
      %c128 = arith.constant 128 : index
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %mask = arith.constant 15 : i32
      %thread = gpu.thread_id x
      %group = gpu.block_id x
      %first = arith.muli %group, %c128 : index
      %item = arith.addi %first, %thread : index
      %value = memref.load %values[%item] : memref<256xi32, #gpu.address_space<global>>

      %owns_bin = arith.cmpi ult, %thread, %c16 : index
      scf.if %owns_bin {
        memref.store %zero, %bins[%thread] : memref<16xi32, #gpu.address_space<workgroup>>
      }
      %wide_key = arith.andi %value, %mask : i32
      %key = arith.trunci %wide_key : i32 to i8
      memref.store %key, %keys[%thread] : memref<129xi8, #gpu.address_space<workgroup>>
      gpu.barrier

      // Each thread counts the key of the thread opposite it.
      %opposite = arith.subi %c127, %thread : index
      %their_key = memref.load %keys[%opposite] : memref<129xi8, #gpu.address_space<workgroup>>
      %bin = arith.index_castui %their_key : i8 to index
      %before = memref.atomic_rmw addi %one, %bins[%bin]
          : (i32, memref<16xi32, #gpu.address_space<workgroup>>) -> i32
      gpu.barrier
      scf.if %owns_bin {
        %count = memref.load %bins[%thread] : memref<16xi32, #gpu.address_space<workgroup>>
        memref.store %count, %histogram[%group, %thread] : memref<2x16xi32, #gpu.address_space<global>>
      }

      // Every lane adds to one address. After Wavefold, one lane of each wave does.
      %old = memref.atomic_rmw addi %value, %total[%c0]
          : (i32, memref<1xi32, #gpu.address_space<global>>) -> i32
      gpu.return
    }
  }
}
