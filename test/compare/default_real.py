"""`--passes default` on the real kernels: the result verifies, compiles, and takes no more LDS.

The two libraries are only verified, unless `--libraries` is given: llc needs minutes for them.
"""

import re
import sys
from pathlib import Path

import harness

GRANULE = 512
LLC = ["llc-22", "-mcpu=gfx90a", "-o", "-"]
KERNEL = re.compile(r"\.amdhsa_kernel (\S+)\s+\.amdhsa_group_segment_fixed_size (\d+)")


def granules(assembly: str) -> dict[str, int]:
    return {name: -(-int(size) // GRANULE) for name, size in KERNEL.findall(assembly)}


def problem(file: Path) -> str | None:
    try:
        lowered = harness.output(harness.WAVEFOLD_OPT, file, "--mcpu=gfx90a", "--passes=default")
        if file.name.startswith("library-") and "--libraries" not in sys.argv:
            harness.output("opt-22", "-passes=verify", "-disable-output", stdin=lowered)
            return None
        # llc verifies what it reads.
        ours = granules(
            harness.output(*LLC, "-amdgpu-atomic-optimizer-strategy=None", stdin=lowered)
        )
        if not any(ours.values()):
            return None
        theirs = granules(harness.output(*LLC, file))
    except RuntimeError as error:
        return str(error)
    if ours.keys() != theirs.keys():
        return "the kernels are not LLVM's"
    larger = [name for name in ours if ours[name] > theirs[name]]
    return f"more LDS than with LLVM alone: {larger}" if larger else None


def main() -> None:
    tally = harness.Tally()
    files = harness.real_kernels(libraries=True)
    for file, found in zip(files, harness.each(problem, files)):
        tally.check(found is None, f"{file.name}: {found}")
    tally.finish()


if __name__ == "__main__":
    main()
