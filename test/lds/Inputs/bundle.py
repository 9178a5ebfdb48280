"""Writes 70 kernels that call one helper, which sums 70 LDS variables."""

COUNT = 70
LDS = "ptr addrspace(3)"

print('target triple = "amdgcn-amd-amdhsa"')
for n in range(COUNT):
    print(f"@v{n} = internal addrspace(3) global i32 poison")
print(f"@nickname = internal alias i32, {LDS} @v9")
print("define internal i32 @sum() {")
for n in range(COUNT):
    print(f"  store i32 {n * n}, {LDS} @v{n}")
print(f"  %s0 = load i32, {LDS} @nickname")
for n in range(COUNT):
    print(f"  %x{n} = load i32, {LDS} @v{n}\n  %s{n + 1} = add i32 %s{n}, %x{n}")
print(f"  ret i32 %s{COUNT}\n}}")
for n in range(COUNT):
    print(f"define amdgpu_kernel void @k{n}(ptr addrspace(1) %out) {{")
    print("  %sum = call i32 @sum()\n  store i32 %sum, ptr addrspace(1) %out\n  ret void\n}")
