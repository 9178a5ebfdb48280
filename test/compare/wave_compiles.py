#!/usr/bin/env python3
"""Lowers each wave operation for each kind of type and chip, and has llc verify and compile it."""

import re
from collections.abc import Iterator

from harness import WAVEFOLD_OPT, Tally, each, output, run

CHIPS = [
    ("generic", 64),
    ("gfx803", 64),
    ("gfx90a", 64),
    ("gfx1030", 32),
    ("gfx1030", 64),
    ("gfx1100", 32),
    ("gfx1100", 64),
    ("gfx1200", 64),
    ("gfx1250", 32),
]
WORD = "builtin.integer i32"


def vector(length: int, element: str) -> str:
    return f"llvm.vector <Fixed x {length} x {element}>"


INTEGERS = [f"builtin.integer i{bits}" for bits in (1, 8, 16, 32, 48, 64)]
INTEGERS.append(vector(3, "builtin.integer i8"))
FLOATS = [f"builtin.{name}" for name in ("fp16", "bf16", "fp32", "fp64")]
FLOATS += [vector(2, "builtin.fp16"), vector(3, "builtin.fp16"), vector(2, "builtin.fp32")]
POINTERS = ["llvm.ptr (1)", "llvm.ptr (3)", "llvm.ptr (8)"]


def operations(ty: str) -> Iterator[str]:
    """Each makes `result` from `value`."""
    pair = f"<({ty}, {WORD}) -> ({ty})>"
    yield f"result = gpu.read_first_lane (value) [] []: <({ty}) -> ({ty})>"
    for mode, number in [("index", "n"), ("xor", "five"), ("xor", "sixteen")]:
        props = f"wavefold_props: gpu.shuffle <{mode}>"
        yield f"result = gpu.shuffle (value, {number}) [] [{props}]: {pair}"
    if ty in POINTERS:
        return
    first, second, third = (
        ("smin", "mul", "add") if ty in INTEGERS else ("fadd", "fmaximum", "fmin")
    )
    for reduction in [second, f"{third} cluster=32"]:
        props = f"wavefold_props: gpu.reduction <{reduction}>"
        yield f"result = gpu.reduce (value) [] [{props}]: <({ty}) -> ({ty})>"
    props = f"wavefold_props: gpu.scan <{first} exclusive>"
    yield f"result, total = gpu.scan (value) [] [{props}]: <({ty}) -> ({ty}, {ty})>"


def function(index: int, ty: str, operation: str) -> str:
    return f"""llvm.func @f{index}: llvm.func <{ty} ({ty}, {WORD}) variadic = false> [] {{
      ^entry(value: {ty}, n: {WORD}):
        five = llvm.constant <builtin.integer <5: i32>> : {WORD};
        sixteen = llvm.constant <builtin.integer <16: i32>> : {WORD};
        {operation};
        llvm.return result
    }}"""


CASES = [(ty, op) for ty in INTEGERS + FLOATS + POINTERS for op in operations(ty)]
MODULE = (
    "// wavefold pliron text, version 1\n"
    'builtin.module @module [llvm_target_triple: builtin.string "amdgcn-amd-amdhsa"] {\n^body():\n'
    + ";\n".join(function(index, *case) for index, case in enumerate(CASES))
    + "\n}"
)


def compile_for(target: tuple[str, int]) -> str:
    """What llc objects to."""
    flags = [f"-mcpu={target[0]}", f"-mattr=+wavefrontsize{target[1]}"]
    lowered = output(WAVEFOLD_OPT, *flags, "--passes", "lower-wave", stdin=MODULE)
    result = run("llc-22", *flags, "-verify-machineinstrs", stdin=lowered)
    is_whole = result.returncode == 0 and result.stdout.count("; -- End function") == len(CASES)
    causes = [
        line for line in result.stderr.splitlines() if re.search("ERROR|error|Bad|@f|: +f", line)
    ]
    return "" if is_whole else "\n".join(causes[:8]) or "functions are missing"


def main() -> None:
    tally = Tally()
    for (chip, lanes), objection in zip(CHIPS, each(compile_for, CHIPS), strict=True):
        tally.check(not objection, f"{chip} w{lanes}: {objection}")
    tally.finish()


if __name__ == "__main__":
    main()
