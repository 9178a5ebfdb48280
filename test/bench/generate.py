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


def phis(count: int) -> Lines:
    def body() -> Lines:
        yield "  br label %loop\nloop:"
        yield from (f"  %a{i} = phi i32 [ %id, %entry ], [ %b{i}, %loop ]" for i in range(count))
        yield from (f"  %b{i} = xor i32 %a{i}, %a{count - 1 - i}" for i in range(count))
        yield "  %again = icmp ne i32 %b0, %n\n  br i1 %again, label %loop, label %exit\nexit:"
        yield last_atomic("%b0")

    yield from kernel("k", body())


def parameters(count: int) -> Lines:
    yield f"define amdgpu_kernel void @k({', '.join(f'ptr %p{i}' for i in range(count))}) #0 {{"
    yield from (f"  store i32 {i}, ptr %p{i}" for i in range(count))
    yield "  ret void\n}"


def switch_edges(count: int) -> Lines:
    """All cases bring one flat pointer to one phi."""

    def body() -> Lines:
        yield "  %flat = addrspacecast ptr addrspace(1) %mem to ptr"
        yield "  %next = getelementptr i32, ptr %flat, i32 1\n  switch i32 %id, label %other ["
        yield from (f"    i32 {i}, label %join" for i in range(count))
        yield "  ]\nother:\n  br label %join\njoin:"
        yield "  %cell = phi ptr " + "[ %flat, %entry ], " * count + "[ %next, %other ]"
        yield f"  atomicrmw add ptr %cell, i32 %n {RELAXED}"

    yield from kernel("k", body())


def struct_fields(count: int) -> Lines:
    yield f"%wide = type {{ {', '.join(f'i{8 << i % 3}' for i in range(count))} }}"
    yield "@wide = internal addrspace(3) global %wide poison"
    store = "  %f{0} = getelementptr %wide, ptr addrspace(3) @wide, i32 %id, i32 {0}\n"
    store += "  store i8 0, ptr addrspace(3) %f{0}"
    yield from kernel("k", map(store.format, range(count)))


def ballots(count: int) -> Lines:
    vote = "  %m{0} = call i64 @llvm.amdgcn.ballot.i64(i1 true)\n"
    vote += "  store volatile i64 %m{0}, ptr addrspace(1) %mem"
    yield from kernel("k", [*map(vote.format, range(count)), last_atomic("%n")])


def loop_exits(count: int) -> Lines:
    """A loop that sums into 16 cells, and has this many ways out."""

    def body() -> Lines:
        yield f"  br label %loop\nloop:\n  %i = phi i32 [ 0, %entry ], [ %next, %t{count} ]"
        for cell in range(16):
            yield f"  %c{cell} = getelementptr i32, ptr addrspace(1) %mem, i32 {cell}"
            yield f"  atomicrmw add ptr addrspace(1) %c{cell}, i32 %id {RELAXED}"
        yield "  br label %t0"
        for t in range(count):
            yield f"t{t}:\n  %hit{t} = icmp eq i32 %i, {t + 500}"
            yield f"  br i1 %hit{t}, label %way{t}, label %t{t + 1}\nway{t}:\n  br label %exit"
        yield f"t{count}:\n  %next = add nuw i32 %i, 1\n  %again = icmp ne i32 %next, %n"
        yield "  br i1 %again, label %loop, label %exit\nexit:"

    yield from kernel("k", body())


def function_table(count: int) -> Lines:
    """Each function calls any other through a table."""
    yield variable("cell")
    entries = ", ".join(f"ptr @t{i}" for i in range(count))
    yield f"@table = addrspace(4) constant [{count} x ptr] [{entries}]"
    for i in range(count):
        yield f"define internal void @t{i}(i32 %at) #0 {{\n  store i32 {i}, ptr addrspace(3) @cell"
        yield "  %entry = getelementptr ptr, ptr addrspace(4) @table, i32 %at"
        yield "  %to = load ptr, ptr addrspace(4) %entry\n  call void %to(i32 %at)\n  ret void\n}"
    yield from kernel("k", ["  call void @t0(i32 %n)"])


def alias_scopes(count: int) -> Lines:
    """Accesses of LDS that share one long list of scopes."""
    yield from map(variable, ["left", "right"])
    scoped = ["  store i32 %id, ptr addrspace(3) @left, !noalias !0"] * count
    yield from kernel("k", ["  store i32 %n, ptr addrspace(3) @right", *scoped])
    yield f"!0 = !{{{', '.join(f'!{i}' for i in range(2, count + 2))}}}\n!1 = distinct !{{!1}}"
    yield from (f"!{i} = distinct !{{!{i}, !1}}" for i in range(2, count + 2))


def kernels_by_variables(count: int) -> Lines:
    """Each of this many kernels reaches as many variables."""
    yield from (variable(f"v{i}", 1) for i in range(count))
    yield "define internal void @all() #0 {"
    yield from (f"  store i32 0, ptr addrspace(3) @v{i}" for i in range(count))
    yield "  ret void\n}"
    for k in range(count):
        yield from kernel(f"k{k}", ["  call void @all()"])


def kernels_by_depth(count: int) -> Lines:
    """Each of this many kernels reaches its LDS through as many calls."""
    yield from call_depth(count)
    for k in range(count):
        yield from kernel(f"k{k}", ["  call void @c0()"])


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
    "phis": (phis, 3000),
    "parameters": (parameters, 2000),
    "switch-edges": (switch_edges, 5000),
    "struct-fields": (struct_fields, 1000),
    "ballots": (ballots, 1000),
    "loop-exits": (loop_exits, 100),
    "function-table": (function_table, 300),
    "alias-scopes": (alias_scopes, 300),
    "kernels-by-variables": (kernels_by_variables, 300),
    "kernels-by-depth": (kernels_by_depth, 300),
}


def module(shape: str = "kernels", size: int | None = None) -> str:
    make, usual = SHAPES[shape]
    return HEADER + "\n".join(make(size or usual)) + FOOTER


if __name__ == "__main__":
    shape, size = (sys.argv[1:] + ["kernels", "0"][len(sys.argv) - 1 :])[:2]
    sys.stdout.write(module(shape, int(size)))
