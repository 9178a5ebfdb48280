"""Intel's runtime on our modules, against our simulator on their input.

A histogram and a stream compaction run at every subgroup size, and each random kernel at 8 or 32.
All run with and without `aggregate-atomics`. A module that meets one of the runtime's two known
defects is listed, and not counted. Each defect is first shown from OpenCL C, so that neither excuse
outlives it.
"""

import json
import os
import re
import tempfile
from argparse import ArgumentParser
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from harness import BIN, ROOT, WAVEFOLD_RUN, Tally, output
from opencl import build, launch, launch_flags, spirv

SUBGROUP_SIZES = [8, 32, 64]
# The runtime takes ten times as long to compile a large kernel for 64 lanes.
QUICK_SIZES = [8, 32]
PIPELINES = ["raise", "raise,aggregate-atomics"]
INPUTS = ROOT / "test/spirv/Inputs"

# The runtime aborts with this where it runs a partial subgroup's `elect` lane by lane.
NOT_VECTORIZED = "execution breaks subgroup semantics"
# Once aggregated, these kernels have the shape of `merges_lanes`.
MERGES_LANES = {"134.ll"}


def execute(module: bytes | str, flags: list[str], log: Path) -> list[Any]:
    with log.open("w") as errors:
        os.dup2(errors.fileno(), 2)
    return launch(build(module, "-cl-std=CL2.0" if isinstance(module, str) else ""), flags)


class Runtime:
    """The runtime in a process of its own, which counts the modules that it aborts on."""

    def __init__(self, log: Path) -> None:
        self.log, self.aborts = log, 0
        self.restart()

    def restart(self) -> None:
        self.worker = ProcessPoolExecutor(1, get_context("spawn"))

    def run(self, module: bytes | str, flags: list[str]) -> list[Any] | None:
        try:
            return self.worker.submit(execute, module, flags, self.log).result()
        except BrokenProcessPool:
            if NOT_VECTORIZED not in self.log.read_text():
                raise
            self.aborts += 1
            self.restart()
            return None


def show_defects(tally: Tally, runtime: Runtime) -> None:
    source = (INPUTS / "runtime-defects.cl").read_text()

    def run(kernel: str, items: int, *arguments: str) -> list[Any] | None:
        flags = [f"--kernel={kernel}", "--groups=1", f"--group-size={items}"]
        return runtime.run(source, flags + [f"--arg={it}" for it in arguments])

    merged = run("merges_lanes", 8, "u32[]:5,6", "u32[8]", "u32:1")
    tally.check(merged is not None and merged[1][1] == 6, "the runtime no longer merges lanes")
    elected = run("elects_in_a_partial_subgroup", 7, "u32[1]")
    tally.check(elected is None, "the runtime no longer aborts in a partial subgroup")


def with_subgroup_size(text: str, size: int) -> str:
    required = rf"\1 !intel_reqd_sub_group_size !{{i32 {size}}} {{"
    text, count = re.subn(r"(define .* @run\(.*) \{", required, text)
    assert count == 1
    return text


def compare(tally: Tally, runtime: Runtime, file: Path, sizes: list[int]) -> int:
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
            name = f"{file.name}: {passes} at subgroup size {size}"
            if (results := runtime.run(module, flags)) is None:
                print(f"not compared, since the runtime aborts: {name}", flush=True)
            elif file.name in MERGES_LANES and passes != "raise":
                print(f"not compared, since the runtime merges lanes: {name}", flush=True)
            else:
                tally.check(settled(results) == simulated, name)
    return combined


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=40)
    given = parser.parse_args()
    tally, seeds = Tally(), range(given.seed, given.seed + given.count)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        runtime = Runtime(folder / "log")
        for kernel in ("histogram.ll", "compaction.ll"):
            combined = compare(tally, runtime, INPUTS / kernel, SUBGROUP_SIZES)
            tally.check(combined == len(SUBGROUP_SIZES), f"{kernel}: no atomic was combined")
        tally.check(runtime.aborts == 0, "the histogram or the compaction aborted")
        show_defects(tally, runtime)

        choice = [f"--seed={given.seed}", f"--count={given.count}"]
        output(
            BIN / "wavefold-random", "write", folder, *choice, "--portable", "--order-independent"
        )
        combined = 0
        for seed in seeds:
            size = QUICK_SIZES[seed % len(QUICK_SIZES)]
            combined += compare(tally, runtime, folder / f"{seed}.ll", [size])
    print(f"aggregate-atomics changed {combined} of {given.count} random kernels")
    tally.check(runtime.aborts * 4 <= given.count, f"{runtime.aborts} modules aborted")
    tally.finish()


if __name__ == "__main__":
    main()
