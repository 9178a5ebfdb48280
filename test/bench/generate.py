"""Writes a module of one shape and size: generate.py [SHAPE [SIZE]] > module.ll

The default is 5,000 kernels of 200 instructions, each with LDS and three atomics.
"""

import sys
from collections.abc import Callable, Iterator

HEADER = 'target triple = "amdgcn-amd-amdhsa"\n'
FOOTER = """
declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.fma.f32(float, float, float)
attributes #0 = { nounwind "target-cpu"="gfx90a" }
"""
ID = "  %id = call i32 @llvm.amdgcn.workitem.id.x()"
RELAXED = 'syncscope("agent") monotonic'

Lines = Iterator[str]


def kernel(name: str, body: Lines | list[str]) -> Lines:
    yield f"define amdgpu_kernel void @{name}(ptr addrspace(1) %mem, i32 %n) #0 {{\nentry:\n{ID}"
    yield from body
    yield "  ret void\n}"


def variable(name: str, words: int = 64) -> str:
    return f"@{name} = internal addrspace(3) global [{words} x i32] poison, align 4"


def arithmetic(rounds: int) -> Lines:
    """Ten instructions a round, of the kinds that image kernels hold, from `%v0` to `%v{rounds}`."""
    for i in range(rounds):
        yield f"""  %a{i} = add nsw i32 %v{i}, {i + 1}
  %w{i} = zext i32 %a{i} to i64
  %p{i} = getelementptr inbounds float, ptr addrspace(1) %mem, i64 %w{i}
  %x{i} = load float, ptr addrspace(1) %p{i}, align 4
  %y{i} = fmul contract float %x{i}, 5.000000e-01
  %z{i} = call float @llvm.fma.f32(float %y{i}, float %x{i}, float 1.000000e+00)
  store float %z{i}, ptr addrspace(1) %p{i}, align 4
  %c{i} = icmp ult i32 %a{i}, %n
  %m{i} = xor i32 %a{i}, %id
  %v{i + 1} = select i1 %c{i}, i32 %m{i}, i32 %v{i}"""


def kernels(count: int) -> Lines:
    for k in range(count):
        yield variable(f"tile{k}")
        yield variable(f"total{k}", 1)
    for k in range(count):
        opening = f"""  %slot = getelementptr [64 x i32], ptr addrspace(3) @tile{k}, i32 0, i32 %id
  store i32 %id, ptr addrspace(3) %slot, align 4
  br label %loop
loop:
  %v0 = phi i32 [ %id, %entry ], [ %v19, %loop ]"""
        closing = f"""  br i1 %c18, label %loop, label %done
done:
  %mine = atomicrmw add ptr addrspace(3) @total{k}, i32 1 syncscope("workgroup") monotonic
  %most = atomicrmw umax ptr addrspace(1) %mem, i32 %mine {RELAXED}
  %each = atomicrmw add ptr addrspace(3) %slot, i32 %v19 syncscope("workgroup") monotonic"""
        yield from kernel(f"k{k}", [opening, *arithmetic(19), closing])


def functions(count: int) -> Lines:
    for f in range(count):
        yield f"define i32 @f{f}(i32 %x) #0 {{\n  %y = add i32 %x, {f}\n  ret i32 %y\n}}"


def last_atomic(value: str) -> str:
    return f"  %old = atomicrmw add ptr addrspace(1) %mem, i32 {value} {RELAXED}"


def instructions(count: int) -> Lines:
    rounds = count // 10
    yield from kernel(
        "k", ["  %v0 = add i32 %id, 0", *arithmetic(rounds), last_atomic(f"%v{rounds}")]
    )


def blocks(count: int) -> Lines:
    def diamonds() -> Lines:
        yield "  %v0 = add i32 %id, 0\n  br label %b0"
        for b in range(count // 2):
            if b:
                yield f"b{b}:\n  %v{b} = phi i32 [ %v{b - 1}, %b{b - 1} ], [ {b}, %t{b - 1} ]"
            else:
                yield "b0:"
            yield f"  %c{b} = icmp ult i32 %v{b}, %n\n  br i1 %c{b}, label %t{b}, label %b{b + 1}"
            yield f"t{b}:\n  br label %b{b + 1}"
        yield f"b{count // 2}:\n{last_atomic('%id')}"

    yield from kernel("k", diamonds())


def loop_depth(depth: int) -> Lines:
    def nest() -> Lines:
        yield "  br label %h0"
        for d in range(depth):
            outer = f"%h{d - 1}" if d else "%entry"
            yield f"h{d}:\n  %i{d} = phi i32 [ 0, {outer} ], [ %j{d}, %l{d} ]\n  br label %h{d + 1}"
        yield f"h{depth}:\n{last_atomic('%id')}\n  br label %l{depth - 1}"
        for d in reversed(range(depth)):
            yield f"l{d}:\n  %j{d} = add nuw i32 %i{d}, 1\n  %c{d} = icmp ult i32 %j{d}, %id"
            yield f"  br i1 %c{d}, label %h{d}, label {f'%l{d - 1}' if d else '%done'}"
        yield "done:"

    yield from kernel("k", nest())


def lds_variables(count: int) -> Lines:
    """All in one kernel, so each is one byte."""
    for v in range(count):
        yield f"@v{v} = internal addrspace(3) global i8 poison, align 1"
    yield from kernel("k", (f"  store i8 1, ptr addrspace(3) @v{v}" for v in range(count)))


def shared_helpers(count: int) -> Lines:
    """Kernels that each call three of many helpers, which have a variable each."""
    helpers = max(count // 4, 3)
    for h in range(helpers):
        yield variable(f"v{h}", 1 + h % 50)
        yield f"define internal void @h{h}() #0 {{\n  store i32 1, ptr addrspace(3) @v{h}\n  ret void\n}}"
    for k in range(count):
        yield from kernel(
            f"k{k}", (f"  call void @h{(k * step + 1) % helpers}()" for step in (1, 3, 7))
        )


def atomics(count: int) -> Lines:
    def chain() -> Lines:
        yield "  %v0 = add i32 %id, 0"
        for a in range(count):
            yield f"  %v{a + 1} = atomicrmw add ptr addrspace(1) %mem, i32 %v{a} {RELAXED}"

    yield from kernel("k", chain())


def metadata(count: int) -> Lines:
    yield from kernel(
        "k", (f"  store i32 {m}, ptr addrspace(1) %mem, !note !{m}" for m in range(0, count, 10))
    )
    for m in range(count):
        yield f'!{m} = !{{!"node", i32 {m}, !{(m + 1) % count}}}'


def call_depth(depth: int) -> Lines:
    yield variable("deep")
    for d in range(depth):
        yield f"define internal void @c{d}() #0 {{\n  call void @c{d + 1}()\n  ret void\n}}"
    yield f"define internal void @c{depth}() #0 {{\n  store i32 1, ptr addrspace(3) @deep\n  ret void\n}}"
    yield from kernel("k", ["  call void @c0()"])
    yield from kernel("other", [f"  call void @c{depth // 2}()"])


# Each shape with its usual size.
SHAPES: dict[str, tuple[Callable[[int], Lines], int]] = {
    "kernels": (kernels, 5000),
    "functions": (functions, 20000),
    "instructions": (instructions, 20000),
    "blocks": (blocks, 10000),
    "loop-depth": (loop_depth, 1000),
    "lds-variables": (lds_variables, 6000),
    "shared-helpers": (shared_helpers, 2000),
    "atomics": (atomics, 1000),
    "metadata": (metadata, 50000),
    "call-depth": (call_depth, 3000),
}


def module(shape: str = "kernels", size: int | None = None) -> str:
    make, usual = SHAPES[shape]
    return HEADER + "\n".join(make(size or usual)) + FOOTER


if __name__ == "__main__":
    shape, size = (sys.argv[1:] + ["kernels", "0"][len(sys.argv) - 1 :])[:2]
    sys.stdout.write(module(shape, int(size)))
