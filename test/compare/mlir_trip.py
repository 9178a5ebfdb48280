#!/usr/bin/env python3
"""Takes modules through `--emit mlir` and MLIR's tools, and compares them with the direct road.

Every kernel must reach llc's output with the same wave operations and enough LDS: the same amount
where the direct road needed no table. Random modules must also compute what their input does.
"""

import argparse
import json
import re
import shlex
import tempfile
from collections import Counter
from pathlib import Path

from harness import BIN, WAVEFOLD_OPT, WAVEFOLD_RUN, Tally, each, output, real_kernels

CHIPS = ["gfx90a", "gfx1100", "gfx942", "gfx1200", "gfx1030"]
# llc takes most of the time, so by default it gets only the real modules up to this size.
QUICK_LLC_BYTES = 130_000
WAVE_OPERATIONS = re.compile(
    r"call [^@\n]*@llvm\.amdgcn\.(update\.dpp|permlane\w+|read\w*lane|writelane|mbcnt|set\.inactive|strict\.wwm)"
    r"|= (atomicrmw (?:volatile )?\w+|cmpxchg)"
)
KERNEL = re.compile(r'^define [^@]*amdgpu_kernel [^@]*@("[^"]*"|[^(]*)\(.* #(\d+)', re.MULTILINE)
ASSEMBLED = re.compile(r"\.amdhsa_kernel (.*)\n\s*\.amdhsa_group_segment_fixed_size (\d+)")


def through_mlir(module: Path, *flags: str) -> str:
    text = output(WAVEFOLD_OPT, "--passes", "default", "--emit", "mlir", *flags, module)
    printed = output("mlir-opt-22", "--mlir-print-debuginfo", stdin=text)
    return output("mlir-translate-22", "--mlir-to-llvmir", stdin=printed)


def stated_lds(llvm_ir: str) -> dict[str, int]:
    """The bytes of LDS that each kernel says it needs."""
    groups = dict(re.findall(r"^attributes #(\d+) = (.*)", llvm_ir, re.MULTILINE))
    sizes = {
        number: re.search(r'"amdgpu-lds-size"="(\d+)', text) for number, text in groups.items()
    }
    return {
        name: int(size[1]) if (size := sizes[group]) else 0
        for name, group in KERNEL.findall(llvm_ir)
    }


def allocated_lds(llvm_ir: str) -> dict[str, int]:
    """The bytes of LDS that llc gives each kernel."""
    assembly = output("llc-22", "-amdgpu-atomic-optimizer-strategy=None", stdin=llvm_ir)
    return {name: int(size) for name, size in ASSEMBLED.findall(assembly)}


def compare(tally: Tally, module: Path, compile_it: bool, *flags: str) -> str:
    """Compares the two roads, and returns the LLVM IR that came back from MLIR."""
    direct = output(
        "opt-22", "-S", stdin=output(WAVEFOLD_OPT, "--passes", "default", *flags, module)
    )
    trip = through_mlir(module, *flags)
    name = " ".join([module.name, *flags])
    expected, found = stated_lds(direct), stated_lds(trip)
    tally.check(found.keys() == expected.keys(), f"{name}: the kernels differ")
    operations = [Counter(WAVE_OPERATIONS.findall(text)) for text in (direct, trip)]
    tally.check(operations[0] == operations[1], f"{name}: wave operations {operations}")
    if "llvm.amdgcn.lds.kernel.id" not in direct:
        tally.check(found == expected, f"{name}: LDS {found}, but {expected} on the direct road")
    if compile_it:
        allocated = allocated_lds(trip)
        tally.check(allocated.keys() == found.keys(), f"{name}: llc left kernels out")
        # llc may move private arrays into the LDS of a kernel that has none.
        agree = all(allocated.get(kernel) == size for kernel, size in found.items() if size)
        tally.check(agree, f"{name}: llc allocates {allocated} for {found}")
    return trip


def compare_random(tally: Tally, module: Path) -> None:
    source, chip = module.read_text(), ["--mcpu", CHIPS[int(module.stem) % len(CHIPS)]]
    trip = compare(tally, module, True, *chip)
    launch = shlex.split(source.splitlines()[0].removeprefix("; LAUNCH: "))
    before, after = (
        output(WAVEFOLD_RUN, "-", "--json", *chip, *launch, stdin=text) for text in (source, trip)
    )
    tally.check(
        json.loads(before)["args"] == json.loads(after)["args"], f"{module.name}: results differ"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20, help="the number of random modules")
    parser.add_argument("--llc-all", action="store_true", help="compile the large real modules too")
    parser.add_argument("--only-random", action="store_true", help="leave the real modules out")
    arguments = parser.parse_args()

    tally = Tally()
    if not arguments.only_random:
        each(
            lambda module: compare(
                tally, module, arguments.llc_all or module.stat().st_size < QUICK_LLC_BYTES
            ),
            real_kernels(),
        )
    with tempfile.TemporaryDirectory() as folder:
        selection = [
            "--seed",
            str(arguments.seed),
            "--count",
            str(arguments.count),
            "--order-independent",
        ]
        output(BIN / "wavefold-random", "write", folder, *selection)
        each(lambda module: compare_random(tally, module), sorted(Path(folder).glob("*.ll")))
    tally.finish()


if __name__ == "__main__":
    main()
