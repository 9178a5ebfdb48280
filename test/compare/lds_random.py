"""Table look-ups and granules of the default placement against LLVM's, on seeded random modules.

Every kernel also runs in the simulator before and after. A helper names each of its variables
once, so both tools count one look-up for a variable that a helper cannot address directly.
"""

import argparse
import json
import random
import re
import tempfile
from pathlib import Path

import harness
from harness import WAVEFOLD_OPT, WAVEFOLD_RUN, Tally, output

KERNELS, HELPERS, VARIABLES = 8, 12, 14
GRANULE = 512

# First every variable is filled with its tag. Then each visit counts in the first byte, and
# returns that with the last byte, so a wrong address or an overlap changes the kernel's result.
PRELUDE = """target triple = "amdgcn-amd-amdhsa"
define internal i32 @visit(ptr addrspace(3) %start, i32 %size, i8 %tag, i1 %fill) noinline {
  br i1 %fill, label %first, label %later
first:
  call void @llvm.memset.p3.i32(ptr addrspace(3) %start, i8 %tag, i32 %size, i1 false)
  ret i32 0
later:
  %count = load i8, ptr addrspace(3) %start
  %next = add i8 %count, 1
  store i8 %next, ptr addrspace(3) %start
  %offset = sub i32 %size, 1
  %end = getelementptr i8, ptr addrspace(3) %start, i32 %offset
  %last = load i8, ptr addrspace(3) %end
  %both = mul i8 %next, %last
  %wide = zext i8 %both to i32
  ret i32 %wide
}
"""


def steps(calls: list[str], fill: str, prefix: str) -> str:
    """Makes the calls, and mixes their results into `%{prefix}sum`."""
    text, mixed = "", "0"
    for index, call in enumerate(calls):
        name = f"%{prefix}{index}"
        text += f"  {name} = call i32 {call}i1 {fill})\n  {name}.old = mul i32 {mixed}, 31\n"
        text += f"  {name}.new = add i32 {name}.old, {name}\n"
        mixed = f"{name}.new"
    return f"{text}  %{prefix}sum = add i32 {mixed}, 0\n"


def module(seed: int) -> str:
    dice = random.Random(seed)
    sizes = [
        dice.choice([dice.randint(1, 64), dice.randint(1, 4096), 1 << dice.randint(0, 12)])
        for _ in range(VARIABLES)
    ]

    def calls(variables: int, helpers: range, callees: int) -> list[str]:
        visits = [
            f"@visit(ptr addrspace(3) @v{it}, i32 {sizes[it]}, i8 {it * 8 + 1}, "
            for it in dice.sample(range(VARIABLES), variables)
        ]
        return visits + [f"@h{it}(" for it in dice.sample(helpers, min(callees, len(helpers)))]

    text = PRELUDE
    for index, size in enumerate(sizes):
        align = 1 << dice.randint(0, 4)
        text += f"@v{index} = internal addrspace(3) global [{size} x i8] poison, align {align}\n"
    for index in range(HELPERS):
        body = calls(dice.randint(1, 2), range(index + 1, HELPERS), dice.randint(0, 2))
        text += f"define internal i32 @h{index}(i1 %fill) noinline {{\n"
        text += f"{steps(body, '%fill', 'r')}  ret i32 %rsum\n}}\n"
    for index in range(KERNELS):
        body = calls(dice.randint(0, 2), range(HELPERS), dice.randint(1, 3))
        text += f"define amdgpu_kernel void @k{index}(ptr addrspace(1) %out) {{\n"
        text += steps(body, "true", "w") + steps(body, "false", "r")
        text += "  store i32 %rsum, ptr addrspace(1) %out\n  ret void\n}\n"
    return text


def lookups(ir: str) -> int:
    return len(re.findall(r"getelementptr .*@llvm\.amdgcn\.lds\.offset\.table", ir))


def granules(ir: str) -> list[int]:
    sizes = re.findall(r"LDSByteSize: (\d+)", output("llc-22", "-mcpu=gfx90a", "-O1", stdin=ir))
    return [-(-int(size) // GRANULE) for size in sizes]


def results(ir: str) -> list[object]:
    launch = ["--mcpu", "gfx90a", "--groups", "1", "--group-size", "1", "--arg", "i32[1]", "--json"]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "module.ll")
        file.write_text(ir)
        runs = (output(WAVEFOLD_RUN, file, "--kernel", f"k{it}", *launch) for it in range(KERNELS))
        return [json.loads(printed)["args"] for printed in runs]


def compare(seed: int, tally: Tally) -> tuple[int, int, int]:
    """The look-ups of LLVM, of the default, and of the default with the occupancy budget."""
    source = module(seed)
    theirs = output("opt-22", "-S", "-passes=amdgpu-lower-module-lds", stdin=source)
    ours, relaxed = (
        output(WAVEFOLD_OPT, "--mcpu", "gfx90a", "--passes", passes, stdin=source)
        for passes in ("default", "pack-lds{budget=occupancy}")
    )
    mine, other = granules(ours), granules(theirs)
    fits = len(mine) == KERNELS and all(a <= b for a, b in zip(mine, other, strict=True))
    tally.check(fits, f"seed {seed}: {mine} granules against {other}")
    tally.check(results(source) == results(ours), f"seed {seed}: the results differ")
    return lookups(theirs), lookups(ours), lookups(relaxed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modules", type=int, default=48)
    tally = Tally()
    counts = harness.each(lambda seed: compare(seed, tally), range(parser.parse_args().modules))
    theirs, ours, relaxed = (sum(column) for column in zip(*counts, strict=True))
    without = sum(1 for _, count, _ in counts if count == 0)
    print(f"look-ups: LLVM {theirs}, Wavefold {ours}, with budget=occupancy {relaxed}")
    print(f"modules without any table: {without} of {len(counts)}")
    tally.check(0 < theirs >= 4 * ours, "more than a quarter of LLVM's look-ups")
    tally.finish()


if __name__ == "__main__":
    main()
