"""The `gpu` wave ops, as a DSL would build them: Intel's runtime against our simulator.

Reductions and scans run with holes in the mask. Float sums and products are exact in any order.
"""

import json
from collections.abc import Iterator
from random import Random

from harness import WAVEFOLD_RUN, Tally, output
from opencl import build, launch, spirv

LANES, ITEMS = 32, 64
I1, I32 = "builtin.integer i1", "builtin.integer i32"
TYPES = {f"u{bits}": f"builtin.integer i{bits}" for bits in (8, 16, 32, 64)} | {
    "f32": "builtin.fp32",
    "f64": "builtin.fp64",
}
INTEGER_COMBINERS = ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]
FLOAT_COMBINERS = ["fadd", "fmul", "fmin", "fmax", "fminimum", "fmaximum"]


def combinations(ty: str, combiners: list[str]) -> Iterator[str]:
    for combiner in combiners:
        for cluster in ["", " cluster=4", " cluster=64"]:
            props = f"wavefold_props: gpu.reduction <{combiner}{cluster}>"
            yield f"RESULT = gpu.reduce (value) [] [{props}]: <({ty}) -> ({ty})>"
        for form in ["exclusive", "inclusive"]:
            props = f"wavefold_props: gpu.scan <{combiner} {form}>"
            yield f"RESULT, RESULT_total = gpu.scan (value) [] [{props}]: <({ty}) -> ({ty}, {ty})>"
    yield f"RESULT = gpu.read_first_lane (value) [] []: <({ty}) -> ({ty})>"


def shuffles(ty: str) -> Iterator[str]:
    """An odd lane reads its lower neighbour, and an even lane its upper one."""
    for mode, amount in [("index", "odd"), ("xor", "one"), ("up", "odd"), ("down", "even")]:
        props = f"wavefold_props: gpu.shuffle <{mode}>"
        yield f"RESULT = gpu.shuffle (value, {amount}) [] [{props}]: <({ty}, {I32}) -> ({ty})>"
    yield f"RESULT = gpu.read_lane (value, one) [] []: <({ty}, {I32}) -> ({ty})>"


def stores(ty: str, ops: list[str], first: int) -> str:
    """Each op's results go to a row of their own."""
    return "".join(
        f"""
    {op.replace("RESULT", f"r{row}")};
    p{row} = llvm.gep <{ty}> (own)[Constant({row * ITEMS})] : llvm.ptr (1);
    llvm.store *p{row} <- r{row};"""
        for row, op in enumerate(ops, first)
    )


def kernel(ty: str, by_all: list[str], by_some: list[str]) -> str:
    pointer = "llvm.ptr (1)"
    return f"""
builtin.module @module [llvm_target_triple: builtin.string "amdgcn-amd-amdhsa"] {{
^body():
  llvm.func @run: llvm.func <llvm.void ({pointer}, {pointer}) variadic = false> [] {{
  ^entry(out: {pointer}, active: {pointer}):
    item = gpu.id () [] [wavefold_props: gpu.id <work_item_x>]: <() -> ({I32})>;
    one = llvm.constant <builtin.integer <1: i32>> : {I32};
    odd = llvm.and item, one : {I32};
    even = llvm.xor odd, one : {I32};
    own = llvm.gep <{ty}> (out, item)[OperandIdx(1)] : {pointer};
    value = llvm.load own : {ty};{stores(ty, by_all, 1)}
    own_flag = llvm.gep <{I32}> (active, item)[OperandIdx(1)] : {pointer};
    flag = llvm.load own_flag : {I32};
    is_active = llvm.icmp flag <EQ> one : {I1};
    llvm.cond_br if is_active ^some() else ^end()
  ^some():{stores(ty, by_some, 1 + len(by_all))}
    llvm.br ^end()
  ^end():
    llvm.return
  }} !0
}}

outlined_attributes:
!0 = [wavefold_signature = llx.signature <"amdgpu_kernel" "" ("", "") []>,
  wavefold_metadata = llx.metadata ["intel_reqd_sub_group_size" "!{{i32 {LANES}}}"]]
"""


def values_of(element: str, random: Random) -> list[str]:
    if element.startswith("u"):
        return [str(random.getrandbits(int(element[1:])) | 1) for _ in range(ITEMS)]
    values = random.choices(["1", "-1", "2", "-2", "0.5", "-0.5"], k=ITEMS)
    values[LANES + 1] = values[LANES + 17] = "nan"
    return values


def main() -> None:
    tally, random = Tally(), Random(0)
    active = ",".join("0" if item % 5 == 0 or item // 4 == 3 else "1" for item in range(ITEMS))
    for element, ty in TYPES.items():
        combiners = INTEGER_COMBINERS if element.startswith("u") else FLOAT_COMBINERS
        by_all, by_some = list(shuffles(ty)), list(combinations(ty, combiners))
        text, ops = kernel(ty, by_all, by_some), by_all + by_some
        rows = ",".join(values_of(element, random) + ["0"] * (ITEMS * len(ops)))
        flags = ["--kernel=run", "--groups=1", f"--group-size={ITEMS}"]
        flags += [f"--arg={element}[]:{rows}", f"--arg=u32[]:{active}"]
        simulation = output(WAVEFOLD_RUN, "-", "--json", f"--wave-size={LANES}", *flags, stdin=text)
        number = int if element.startswith("u") else float
        expected = list(map(number, json.loads(simulation)["args"][0]))
        found = launch(build(spirv(text)), flags)[0] or []
        for row, op in enumerate(ops, 1):
            part = slice(row * ITEMS, (row + 1) * ITEMS)
            failure = f"{op}: {found[part]}, not {expected[part]}"
            tally.check(repr(found[part]) == repr(expected[part]), failure)
    tally.finish()


if __name__ == "__main__":
    main()
