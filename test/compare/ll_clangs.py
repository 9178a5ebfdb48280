#!/usr/bin/env python3
"""Reads what each installed clang from 15 on makes of our OpenCL and HIP samples.

The output must be valid to LLVM 22, and the same as the input where LLVM 22 still reads that.
"""

import itertools
import shutil

import harness
from ll_damage import llvm_form

INPUTS = harness.ROOT / "test/ll/Inputs"
LANGUAGES = {
    "kernels.cl": "-target amdgcn-amd-amdhsa -mcpu=gfx90a -cl-std=CL2.0 -cl-no-stdinc",
    "classes.hip": "--offload-arch=gfx90a --cuda-device-only -nogpuinc",
}
LEVELS = ["-O0 -g", "-O2 -g -ffast-math", "-O3 -fno-discard-value-names"]


def fault(case: tuple[str, str, str]) -> str:
    clang, source, level = case
    flags = f"{LANGUAGES[source]} {level} -nogpulib -S -emit-llvm -o -".split()
    text = harness.output(clang, *flags, INPUTS / source)
    ours = harness.run(harness.WAVEFOLD_OPT, "-", stdin=text)
    if ours.returncode != 0:
        return ours.stderr
    found = llvm_form(ours.stdout)
    if found is None:
        return "LLVM refuses the output"
    return "" if llvm_form(text) in (None, found) else "the round trip differs"


def main() -> None:
    clangs = list(filter(shutil.which, (f"clang-{version}" for version in range(15, 23))))
    print("with", *clangs)
    cases = list(itertools.product(clangs, LANGUAGES, LEVELS))
    tally = harness.Tally()
    for case, found in zip(cases, harness.each(fault, cases), strict=True):
        tally.check(not found, f"{' '.join(case)}: {found}")
    tally.finish()


if __name__ == "__main__":
    main()
