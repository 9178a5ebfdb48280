"""Writes kernels that share what parts must copy, borrow or keep together: kernels.py [--indirect]"""

import sys

KERNELS = 24
SHARED = """
target triple = "amdgcn-amd-amdhsa"
$scale = comdat any
$inline = comdat any
@total = protected addrspace(1) externally_initialized global i32 0
@scale = linkonce_odr hidden addrspace(4) constant i32 7, comdat, align 4
@secret = internal addrspace(1) global i32 0
@table = internal unnamed_addr addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 5]
@tile = internal addrspace(3) global [64 x i32] poison
@llvm.compiler.used = appending addrspace(1) global [1 x ptr]
  [ptr addrspacecast (ptr addrspace(1) @total to ptr)], section "llvm.metadata"
define internal i32 @local(i32 %x) noinline {
  %entry = getelementptr i32, ptr addrspace(4) @table, i32 %x
  %value = load i32, ptr addrspace(4) %entry
  store i32 %value, ptr addrspace(3) @tile
  ret i32 %value
}
define linkonce_odr hidden i32 @inline(i32 %x) noinline comdat {
  %scale = load i32, ptr addrspace(4) @scale
  %value = mul i32 %x, %scale
  ret i32 %value
}
define hidden i32 @visible(i32 %x) noinline {
  %value = atomicrmw xchg ptr addrspace(1) @secret, i32 %x monotonic
  ret i32 %value
}
!kernels = !{!0}
!0 = !{ptr @k0, ptr @k23}
"""


def kernel(number: int, indirect: bool) -> str:
    callee = ["@local", "@inline", "@local", "@visible", "@inline", "@local"][number % 6]
    lines = ["%id = call i32 @llvm.amdgcn.workitem.id.x()"]
    if indirect and number % 12 == 0:
        lines += ["%odd = trunc i32 %id to i1", "%to = select i1 %odd, ptr @local, ptr @inline"]
        callee = "%to"
    calls = number % 5 or callee == "%to"
    lines.append(f"%v0 = call i32 {callee}(i32 %id)" if calls else "%v0 = add i32 %id, 1")
    steps = 40 + number
    lines += [f"%v{i + 1} = {['mul', 'xor'][i % 2]} i32 %v{i}, {i + 3}" for i in range(steps)]
    lines += [f"atomicrmw add ptr addrspace(1) @total, i32 %v{steps} monotonic", "ret void"]
    body = "".join(f"  {line}\n" for line in lines)
    return f"define protected amdgpu_kernel void @k{number}() {{\n{body}}}\n"


print(SHARED + "".join(kernel(number, "--indirect" in sys.argv) for number in range(KERNELS)))
