; Invalid on purpose: a writelane of structs. The run ends with an error, and no abort.
; RUN: (wavefold-run %s --kernel run --arg 'u32[1]' --arg 'u32[1]' --arg u32:1 2>&1 || echo "exit $?") | FileCheck %s
; CHECK: error:
; CHECK: exit 1{{$}}
target triple = "amdgcn-amd-amdhsa"
@v = addrspace(3) global [64 x i32] poison
declare {i32,i1} @llvm.amdgcn.writelane.i32({i32,i1}, {i32,i1}, i7, {i32,i1}, {i32,i1})
declare i32 @llvm.amdgcn.workitem.id.y()
define amdgpu_kernel void @run(ptr addrspace(1) %p, ptr %f, i32 %n) {
e:
%id = call i32 @llvm.amdgcn.workitem.id.y()
%w = zext i32 %id to i64
%lf = addrspacecast ptr addrspace(3) @v to ptr
br label %l
l:
%s = phi i32 [0,%e],[%o,%l]
%r = call {i32,i1} @llvm.amdgcn.writelane.i32({i32,i1} zeroinitializer, {i32,i1} zeroinitializer, i7 3, {i32,i1} zeroinitializer, {i32,i1} zeroinitializer)
%bad = call i128 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
%c = cmpxchg ptr addrspace(1) %p, i32 %s, i32 1 monotonic monotonic
%o = extractvalue {i32,i1} %c, 0
%d = extractvalue {i32,i1} %c, 1
br i1 %d, label %x, label %l
x:
ret void
}
