; What SPIR-V for OpenCL cannot express is an error at its line.
; RUN: rm -rf %t && split-file %s %t
; RUN: for part in %t/*.ll; do wavefold-opt $part --emit spirv --verify-diagnostics -o %t.spv || exit 1; done

;--- function-pointer.ll
target triple = "spirv64-unknown-unknown"
define void @f(ptr %callee) {
  ; expected-error @+1 {{function pointers are out of scope}}
  call void %callee()
  ret void
}

;--- pipe.ll
target triple = "spirv64-unknown-unknown"
define void @f(ptr addrspace(4) %p) {
  ; expected-error @+1 {{pipes are out of scope}}
  %n = call i32 @__get_pipe_num_packets_ro(ptr addrspace(4) %p)
  ret void
}
declare i32 @__get_pipe_num_packets_ro(ptr addrspace(4))

;--- enqueue.ll
target triple = "spirv64-unknown-unknown"
define void @f() {
  ; expected-error @+1 {{device enqueue is out of scope}}
  %queue = call target("spirv.Queue") @_Z17get_default_queuev()
  ret void
}
declare target("spirv.Queue") @_Z17get_default_queuev()

;--- assembly.ll
target triple = "spirv64-unknown-unknown"
define void @f() {
  ; expected-error @+1 {{SPIR-V has no inline assembly}}
  call void asm "nop", ""()
  ret void
}

;--- intrinsic.ll
target triple = "spirv64-unknown-unknown"
define void @f() {
  ; expected-error @+1 {{`llvm.readcyclecounter` has no lowering}}
  %t = call i64 @llvm.readcyclecounter()
  ret void
}

;--- constant-cast.ll
target triple = "spirv64-unknown-unknown"
define void @f(ptr addrspace(2) %p) {
  ; expected-error @+1 {{no cast from the storage class UniformConstant to Generic}}
  %q = addrspacecast ptr addrspace(2) %p to ptr addrspace(4)
  ret void
}

;--- constant-store.ll
target triple = "spirv64-unknown-unknown"
define void @f(ptr addrspace(2) %p) {
  ; expected-error @+1 {{constant memory cannot be written}}
  store i32 1, ptr addrspace(2) %p
  ret void
}

;--- variable-slot.ll
target triple = "spirv64-unknown-unknown"
define void @f(i32 %n) {
  ; expected-error @+1 {{no stack slots of variable size}}
  %slot = alloca i32, i32 %n
  ret void
}

;--- slot-in-loop.ll
target triple = "spirv64-unknown-unknown"
define void @f() {
  br label %loop
loop:
  ; expected-error @+1 {{cannot grow the stack in a loop}}
  %slot = alloca i32
  br label %loop
}

;--- wide-float.ll
target triple = "spirv64-unknown-unknown"
define void @f(ptr %p) {
  ; expected-error @+1 {{no type for `fp128`}}
  %wide = load fp128, ptr %p
  ret void
}

;--- long-array.ll
target triple = "spirv64-unknown-unknown"
define void @f(ptr %p) {
  ; expected-error @+1 {{it has over 1024 members}}
  %flags = load [2000 x i1], ptr %p
  ret void
}

;--- misaligned-atomic.ll
target triple = "spirv64-unknown-unknown"
define void @f(ptr addrspace(1) %p) {
  ; expected-error @+1 {{must be aligned to its size}}
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic, align 2
  ret void
}

;--- scope.ll
target triple = "spirv64-unknown-unknown"
define void @f() {
  ; expected-error @+1 {{no scope for `syncscope("nearby")`}}
  fence syncscope("nearby") acquire
  ret void
}

;--- private-global.ll
target triple = "spirv64-unknown-unknown"
; expected-error @+1 {{cannot be in private memory}}
@private = global i32 1
define void @f() {
  %v = load i32, ptr @private
  ret void
}

;--- cycle.ll
target triple = "spirv64-unknown-unknown"
; expected-error @+1 {{initializers that lead back to @ring}}
@ring = addrspace(1) global ptr addrspace(1) @ring

;--- variadic.ll
target triple = "spirv64-unknown-unknown"
; expected-error @+1 {{no variadic functions}}
define void @f(...) {
  ret void
}

;--- amd-intrinsic.ll
target triple = "amdgcn-amd-amdhsa"
define void @f() {
  ; expected-error @+1 {{only AMD has `llvm.amdgcn.s.memtime`}}
  %time = call i64 @llvm.amdgcn.s.memtime()
  ret void
}

;--- amd-address.ll
target triple = "amdgcn-amd-amdhsa"
define void @f(i32 %address) {
  ; expected-error @+1 {{only AMD has 32-bit addresses}}
  %p = inttoptr i32 %address to ptr addrspace(3)
  ret void
}

;--- amd-pointer-in-memory.ll
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr %p) {
  ; expected-error @+1 {{takes 4 bytes on AMD and 8 in SPIR-V}}
  %q = load ptr addrspace(3), ptr %p
  ret void
}

;--- amd-buffer.ll
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr %p) {
  ; expected-error @+1 {{address space 8 has no storage class}}
  %q = load ptr addrspace(8), ptr %p
  ret void
}

;--- dynamic-lds.ll
target triple = "amdgcn-amd-amdhsa"
; expected-error @+1 {{dynamic workgroup memory}}
@dynamic = external addrspace(3) global [0 x i32]
define amdgpu_kernel void @f() {
  store i32 1, ptr addrspace(3) @dynamic
  ret void
}

;--- shader.ll
target triple = "amdgcn-amd-amdhsa"
; expected-error @+1 {{Vulkan, which is out of scope}}
define amdgpu_ps void @f() {
  ret void
}

;--- vulkan.ll
target triple = "spirv-unknown-vulkan1.3-compute" ; expected-error {{Vulkan}}

;--- host.ll
target triple = "x86_64-unknown-linux-gnu" ; expected-error {{neither a SPIR-V nor an AMDGPU triple}}

;--- module-assembly.ll
target triple = "spirv64-unknown-unknown" ; expected-error {{SPIR-V has no module assembly}}
module asm "nop"

;--- alias.ll
target triple = "spirv64-unknown-unknown"
@variable = addrspace(1) global i32 0
; expected-error @+1 {{SPIR-V has no aliases}}
@other = alias i32, ptr addrspace(1) @variable

;--- constructor.ll
target triple = "spirv64-unknown-unknown"
; expected-error @+1 {{constructors and destructors of variables are not supported}}
@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @f, ptr null }]
define void @f() {
  ret void
}

;--- kernel-result.ll
target triple = "spirv64-unknown-unknown"
; expected-error @+1 {{a kernel cannot return a value}}
define spir_kernel i32 @f() {
  ret i32 0
}

;--- group-size.ll
target triple = "spirv64-unknown-unknown"
; expected-error @+1 {{`!reqd_work_group_size` takes 3 integers}}
define spir_kernel void @f() !reqd_work_group_size !{i32 1, i32 2, i32 3, i32 4} {
  ret void
}

;--- mistyped-call.ll
target triple = "spirv64-unknown-unknown"
declare void @g(i64)
define void @f() {
  ; expected-error @+1 {{the call does not have the type of @g}}
  call void @g(i32 1)
  ret void
}

;--- sampler.ll
target triple = "spirv64-unknown-unknown"
declare target("spirv.Sampler") @__translate_sampler_initializer(i32)
define void @f(i32 %flags) {
  ; expected-error @+1 {{a sampler's initializer must be a valid constant}}
  %sampler = call target("spirv.Sampler") @__translate_sampler_initializer(i32 %flags)
  ret void
}

;--- packed-vector.ll
target triple = "spirv64-unknown-unknown"
define void @f(ptr %p) {
  ; expected-error @+1 {{its elements are packed into over 64 bits}}
  %flags = load <16 x i7>, ptr %p
  ret void
}

;--- constant-atomic.ll
target triple = "spirv64-unknown-unknown"
define void @f(ptr addrspace(2) %p) {
  ; expected-error @+1 {{constant memory cannot be written}}
  %old = atomicrmw add ptr addrspace(2) %p, i32 1 monotonic
  ret void
}

;--- pointer-image.ll
target triple = "amdgcn-amd-amdhsa"
declare i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(4))
define void @f(ptr addrspace(4) %image) {
  ; expected-error @+1 {{need SPIR-V's own types}}
  %width = call i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(4) %image)
  ret void
}

;--- pointer-sampler.ll
target triple = "amdgcn-amd-amdhsa"
declare ptr addrspace(4) @__translate_sampler_initializer(i32)
define void @f() {
  ; expected-error @+1 {{need SPIR-V's own types}}
  %sampler = call ptr addrspace(4) @__translate_sampler_initializer(i32 20)
  ret void
}

;--- pointer-event.ll
target triple = "amdgcn-amd-amdhsa"
declare ptr @_Z21async_work_group_copyPU3AS1iPU3AS3Kim9ocl_event(ptr addrspace(1), ptr addrspace(3), i64, ptr)
define void @f(ptr addrspace(1) %to, ptr addrspace(3) %from) {
  ; expected-error @+1 {{need SPIR-V's own types}}
  %event = call ptr @_Z21async_work_group_copyPU3AS1iPU3AS3Kim9ocl_event(ptr addrspace(1) %to, ptr addrspace(3) %from, i64 8, ptr null)
  ret void
}

;--- global-format.ll
target triple = "spirv64-unknown-unknown"
declare i32 @printf(ptr addrspace(1), ...)
define void @f(ptr addrspace(1) %format) {
  ; expected-error @+1 {{the format must be in constant memory}}
  %count = call i32 (ptr addrspace(1), ...) @printf(ptr addrspace(1) %format)
  ret void
}

;--- amd-printf.ll
target triple = "amdgcn-amd-amdhsa"
declare ptr addrspace(1) @__printf_alloc(i32)
define void @f() {
  ; expected-error @+1 {{only AMD has this form of `printf`}}
  %buffer = call ptr addrspace(1) @__printf_alloc(i32 8)
  ret void
}

;--- mistyped-constrained.ll
target triple = "spirv64-unknown-unknown"
define void @f() {
  ; expected-error @+1 {{does not have the types that its callee takes}}
  %sum = call i32 @llvm.experimental.constrained.fadd.i32(i32 1, i32 2, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret void
}

;--- recursion.ll
target triple = "spirv64-unknown-unknown"
; expected-error @+1 {{OpenCL forbids recursion: @down calls @down}}
define internal spir_func i32 @down(i32 %n) {
entry:
  %stop = icmp eq i32 %n, 0
  br i1 %stop, label %zero, label %more

more:
  %less = sub i32 %n, 1
  %rest = call spir_func i32 @down(i32 %less)
  %sum = add i32 %rest, %n
  ret i32 %sum

zero:
  ret i32 0
}

define spir_kernel void @run(ptr addrspace(1) %out, i32 %n) {
  %sum = call spir_func i32 @down(i32 %n)
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

;--- table-address.ll
target triple = "spirv64-unknown-unknown"
@table = private constant [2 x i32] [i32 1, i32 2]
define ptr @f(i64 %i) {
  %p = getelementptr i32, ptr @table, i64 %i
  ; expected-error @+1 {{@table is in private memory, so its address cannot leave the function}}
  ret ptr %p
}

;--- event-parameter.ll
target triple = "spirv64-unknown-unknown"
; expected-error @+1 {{a host cannot pass `target("spirv.Event")` to a kernel}}
define spir_kernel void @f(target("spirv.Event") %event) {
  ret void
}

;--- private-parameter.ll
target triple = "spirv64-unknown-unknown"
; expected-error @+1 {{a kernel cannot take a private pointer}}
define spir_kernel void @inner(ptr %p) {
  ret void
}
define spir_kernel void @outer() {
  call spir_kernel void @inner(ptr null)
  ret void
}

;--- layered-volume.ll
target triple = "spirv64-unknown-unknown"
; expected-error @+1 {{is not a type of OpenCL that we support}}
define void @f(target("spirv.Image", void, 2, 0, 1, 0, 0, 0, 0) %image) {
  ret void
}

;--- masked-bits.ll
target triple = "spirv64-unknown-unknown"
define void @f(ptr %p, <4 x i1> %mask) {
  ; expected-error @+1 {{its elements share bytes}}
  call void @llvm.masked.store.v4i1.p0(<4 x i1> %mask, ptr %p, <4 x i1> %mask)
  ret void
}
