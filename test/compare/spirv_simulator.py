"""Intel's runtime on our modules, against our simulator on their input.

A histogram and a stream compaction run at every subgroup size, and each random kernel at 8 or 32.
All run with and without `aggregate-atomics`.
"""

import json
import re
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from harness import BIN, ROOT, WAVEFOLD_RUN, Tally, output
from opencl import build, launch, launch_flags, spirv

SUBGROUP_SIZES = [8, 32, 64]
# The runtime takes ten times as long to compile a large kernel for 64 lanes.
QUICK_SIZES = [8, 32]
PIPELINES = ["raise", "raise,aggregate-atomics"]


def with_subgroup_size(text: str, size: int) -> str:
    required = rf"\1 !intel_reqd_sub_group_size !{{i32 {size}}} {{"
    text, count = re.subn(r"(define .* @run\(.*) \{", required, text)
    assert count == 1
    return text


def compare(tally: Tally, file: Path, sizes: list[int]) -> int:
    """Returns at how many sizes `aggregate-atomics` changed the module."""
    text = file.read_text()
    [flags] = launch_flags(text)
    unordered = [int(index) for index in re.findall(r"UNORDERED: (\d+)", text)]

    def settled(results: list[Any]) -> list[Any]:
        return [sorted(it) if index in unordered else it for index, it in enumerate(results)]

    simulated = settled(json.loads(output(WAVEFOLD_RUN, file, "--json", *flags))["args"])
    combined = 0
    for size in sizes:
        modules = {spirv(with_subgroup_size(text, size), f"--passes={it}"): it for it in PIPELINES}
        combined += len(modules) - 1
        for module, passes in modules.items():
            results = settled(launch(build(module), flags))
            tally.check(results == simulated, f"{file.name}: {passes} at subgroup size {size}")
    return combined


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    given = parser.parse_args()
    tally = Tally()
    for name in ("histogram.ll", "compaction.ll"):
        combined = compare(tally, ROOT / "test" / "spirv" / "Inputs" / name, SUBGROUP_SIZES)
        tally.check(combined == len(SUBGROUP_SIZES), f"{name}: no atomic was combined")
    with tempfile.TemporaryDirectory() as folder:
        choice = [f"--seed={given.seed}", f"--count={given.count}"]
        output(
            BIN / "wavefold-random", "write", folder, *choice, "--portable", "--order-independent"
        )
        combined = 0
        for seed in range(given.seed, given.seed + given.count):
            size = QUICK_SIZES[seed % len(QUICK_SIZES)]
            combined += compare(tally, Path(folder) / f"{seed}.ll", [size])
    print(f"aggregate-atomics changed {combined} of {given.count} random kernels")
    tally.finish()


if __name__ == "__main__":
    main()
