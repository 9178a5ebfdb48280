#!/usr/bin/env python3
"""Counts llc's instructions for a kernel with one combined atomic: ours beside LLVM's own.

Fails where ours is higher. With --table it prints the counts.
"""

import re
import sys
from itertools import product

from harness import WAVEFOLD_OPT, Tally, each, output

CHIPS = [
    ("gfx803", 64),
    ("gfx90a", 64),
    ("gfx1030", 32),
    ("gfx1030", 64),
    ("gfx1100", 32),
    ("gfx1100", 64),
    ("gfx1200", 32),
    ("gfx1250", 32),
]
STRATEGIES = {"dpp": "DPP", "iterative": "Iterative"}
INTEGER_KINDS = ["add", "sub", "and", "or", "xor", "max", "min", "umax", "umin"]
FLOAT_KINDS = ["fadd", "fsub", "fmax", "fmin"]
ATOMICS = [*product(INTEGER_KINDS, ["i32", "i64"]), *product(FLOAT_KINDS, ["float", "double"])]
IN_TABLE = [("add", "i32"), ("max", "i32"), ("add", "i64"), ("fadd", "float"), ("fmax", "double")]
FORMS = ["scan", "reduction"]

Counts = dict[str, int]


def kernel(kind: str, ty: str, form: str) -> str:
    """Each lane applies a value of its own to one address. A reduction drops the result."""
    store = f"store {ty} %old, ptr addrspace(1) %own" if form == "scan" else ""
    return f"""
define amdgpu_kernel void @{kind}_{ty}_{form}(ptr addrspace(1) %cell, ptr addrspace(1) %data) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr {ty}, ptr addrspace(1) %data, i32 %id
  %value = load {ty}, ptr addrspace(1) %own
  %old = atomicrmw {kind} ptr addrspace(1) %cell, {ty} %value syncscope("agent") monotonic,
    !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0
  {store}
  ret void
}}"""


MODULE = 'target triple = "amdgcn-amd-amdhsa"\n!0 = !{}' + "".join(
    kernel(kind, ty, form) for (kind, ty), form in product(ATOMICS, FORMS)
)


def instructions(module: str, flags: list[str], strategy: str) -> Counts:
    """By kernel: every instruction up to its end, waits and hazard fillers included."""
    optimizer = f"-amdgpu-atomic-optimizer-strategy={strategy}"
    assembly = output("llc-22", *flags, optimizer, stdin=module)
    bodies = re.findall(r"^(\w+): +; @.*?\n(.*?)^\t\.section", assembly, re.MULTILINE | re.DOTALL)
    return {name: len(re.findall(r"^\t[a-z]", body, re.MULTILINE)) for name, body in bodies}


def measure(case: tuple[tuple[str, int], str]) -> tuple[Counts, Counts]:
    (chip, lanes), strategy = case
    flags = [f"-mcpu={chip}", f"-mattr=+wavefrontsize{lanes}"]
    passes = f"aggregate-atomics,lower-wave{{strategy={strategy}}}"
    lowered = output(
        WAVEFOLD_OPT, *flags, "--hide-from-llc=false", "--passes", passes, stdin=MODULE
    )
    if lowered.count("mbcnt.lo(i32 %") < len(ATOMICS) * len(FORMS):
        sys.exit(f"{chip}: not every atomic was combined")
    return instructions(lowered, flags, "None"), instructions(MODULE, flags, STRATEGIES[strategy])


def print_table(strategy: str, results: list[tuple[Counts, Counts]]) -> None:
    print(f"\n| `{strategy}` | " + " | ".join(f"{chip} w{lanes}" for chip, lanes in CHIPS) + " |")
    print("|---" * (len(CHIPS) + 1) + "|")
    for (kind, ty), form in product(IN_TABLE, FORMS):
        name = f"{kind}_{ty}_{form}"
        cells = " | ".join(f"{ours[name]} / {llvm[name]}" for ours, llvm in results)
        print(f"| {kind} {ty} {form} | {cells} |")
    sums = " | ".join(f"{sum(ours.values())} / {sum(llvm.values())}" for ours, llvm in results)
    print(f"| all {len(ATOMICS) * len(FORMS)} kernels | {sums} |")


def main() -> None:
    tally = Tally()
    for strategy in STRATEGIES:
        results = each(measure, [(chip, strategy) for chip in CHIPS])
        if "--table" in sys.argv:
            print_table(strategy, results)
        for (chip, lanes), (ours, llvm) in zip(CHIPS, results, strict=True):
            for name, theirs in llvm.items():
                failure = f"{name} by {strategy} on {chip} w{lanes}: {ours[name]} > {theirs}"
                tally.check(ours[name] <= theirs, failure)
    tally.finish()


if __name__ == "__main__":
    main()
