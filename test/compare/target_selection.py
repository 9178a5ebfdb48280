"""Checks that `llc` can select whatever `expand-atomics` leaves: every kind, type and space.

Each atomic has every hint, so that as few as possible become loops. It tries three chips, and
with `--all-chips` nine.
"""

import re
import sys
from itertools import product

from harness import WAVEFOLD_OPT, Tally, each, output, run
from target_atomics import DENORMAL, FINE, FLOAT_KINDS, FLOAT_TYPES, INTEGER_KINDS

WITH_REGION = ["gfx803", "gfx908"]
CHIPS = ["gfx908", "gfx942", "gfx1100"]
if "--all-chips" in sys.argv:
    CHIPS += ["gfx803", "gfx90a", "gfx950", "gfx1030", "gfx1200", "gfx1250"]
INTEGERS = ["i8", "i16", "i32", "i64"]
MOVED = [*INTEGERS, "half", "bfloat", "float", "double", "ptr", "ptr addrspace(3)"]
BUFFER_INTEGER_KINDS = "swap add sub smin umax and inc dec cond.sub.u32 sub.clamp.u32"
BUFFER_TYPES = {
    "f32": "float",
    "f64": "double",
    "v2f16": "<2 x half>",
    "v2bf16": "<2 x bfloat>",
    "v2f32": "<2 x float>",
}


def atomics(chip: str) -> list[tuple[int, str, str]]:
    """The space of `%p`, the type of `%v`, and the lines that leave their result in `%old`."""
    cases: list[tuple[int, str, str]] = []
    updates = [*product(INTEGER_KINDS, INTEGERS), *product(FLOAT_KINDS, FLOAT_TYPES)]
    updates += product(["xchg"], MOVED[4:])
    for space in [0, 1, 3, 5, 7] + [2] * (chip in WITH_REGION):
        at, order = f"ptr addrspace({space}) %p", 'syncscope("agent") monotonic'
        for kind, ty in updates:
            line = f"%old = atomicrmw {kind} {at}, {ty} %v {order}{FINE}{DENORMAL}"
            cases.append((space, ty, line))
        for ty in MOVED * (space != 2):
            store = f"store atomic {ty} %v, {at} {order}, align 8"
            cases.append((space, ty, f"{store}\n%old = load atomic {ty}, {at} {order}, align 8"))
        for ty in [*INTEGERS, "ptr", "ptr addrspace(3)"]:
            swap = f"%pair = cmpxchg {at}, {ty} %v, {ty} zeroinitializer {order} monotonic"
            cases.append((space, ty, f"{swap}\n%old = extractvalue {{{ty}, i1}} %pair, 0"))
    intrinsics = [*product(BUFFER_INTEGER_KINDS.split(), ["i32", "i64"])]
    for kind, suffix in intrinsics + [*product(["swap", "fadd", "fmin"], BUFFER_TYPES)]:
        ty = BUFFER_TYPES.get(suffix, suffix)
        name = f"llvm.amdgcn.raw.ptr.buffer.atomic.{kind}.{suffix}"
        arguments = f"{ty} %v, ptr addrspace(8) %p, i32 0, i32 0, i32 0"
        cases.append((8, ty, f"%old = call {ty} @{name}({arguments})"))
    return cases


def faults(chip: str) -> tuple[list[str], int]:
    """The atomics that `llc` fails on, and how many functions it was given."""
    cases = [
        (space, ty, lines, result)
        for space, ty, lines in atomics(chip)
        for result in (["%old", "%v"] if "fadd" in lines else ["%old"])
    ]
    source = "".join(
        f"define void @f{number}(ptr addrspace({space}) inreg %p, {ty} %v, ptr addrspace(1) %o) {{"
        f"\n{lines}\nstore {ty} {result}, ptr addrspace(1) %o\nret void\n}}\n"
        for number, (space, ty, lines, result) in enumerate(cases)
    )
    ours = output(WAVEFOLD_OPT, "--mcpu", chip, "--passes", "raise,expand-atomics", stdin=source)
    functions = re.findall(r"(?ms)^define [^@]*@f(\d+)(.*?^\})", ours)
    # The loops are alike, so those of exchanges stand for all.
    left = {
        int(number): f"define void @f{number}{rest}\n"
        for number, rest in functions
        if "cmpxchg" not in rest or "xchg" in cases[int(number)][2]
    }
    tail = "".join(re.findall(r"(?m)^(?:declare|attributes|!).*\n", ours))
    failed: list[str] = []
    count = len(left)
    while left:
        llc = ["llc-22", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-O1", "-filetype=null"]
        result = run(*llc, stdin="".join(left.values()) + tail)
        if result.returncode == 0:
            break
        named = re.search(r"function:? '?@?f(\d+)", result.stderr)
        if not named:
            return [*failed, result.stderr[:500]], count
        failed.append(cases[int(named[1])][2])
        left = {number: text for number, text in left.items() if number > int(named[1])}
    return failed, count


def main() -> None:
    tally = Tally()
    for chip, (failed, count) in zip(CHIPS, each(faults, CHIPS), strict=True):
        tally.check(not failed and count > 0, f"{chip}, of {count}:\n" + "\n".join(failed))
    tally.finish()


if __name__ == "__main__":
    main()
