"""wavefold-opt beside opt-22: both read, lower LDS, combine atomics and write, a process a file.

Ours runs all of `--passes default`. The real kernels are those in WAVEFOLD_REAL_KERNELS.
"""

import sys
import tempfile
from pathlib import Path

from generate import module
from measure import REAL_KERNELS, WAVEFOLD_OPT, race

THEIR_PASSES = "-passes=amdgpu-lower-module-lds,function(amdgpu-atomic-optimizer)"


def row(name: str, files: list[Path], rounds: int, out: Path) -> str:
    ours = [WAVEFOLD_OPT, "--mcpu=gfx90a", "--passes=default"]
    theirs = ["opt-22", "-S", "-mcpu=gfx90a", THEIR_PASSES]
    jobs = [[[*tool, str(file), "-o", str(out)] for file in files] for tool in (ours, theirs)]
    we, they = race(jobs, rounds)
    return (
        f"| {name} | {we.wall:.3g} s, {they.wall:.3g} s: {they.wall / we.wall:.1f}× "
        f"| {we.cpu:.3g} s, {they.cpu:.3g} s: {they.cpu / we.cpu:.1f}× "
        f"| {we.memory:.0f} MB, {they.memory:.0f} MB: {we.memory / they.memory:.2f} |"
    )


def main() -> None:
    real = sorted(REAL_KERNELS.glob("*.ll"))
    if not real:
        sys.exit(f"no real kernels in {REAL_KERNELS}")
    libraries = [file for file in real if file.name.startswith("library-")]
    with tempfile.TemporaryDirectory() as folder:
        small, large, out = (Path(folder) / name for name in ("small.ll", "large.ll", "out.ll"))
        small.write_text(module("kernels", 3))
        large.write_text(module("kernels", 5000))
        print("| Work | Wall time: ours, opt's | CPU time | Peak memory |\n|---|---|---|---|")
        for name, files, rounds in [
            ("Three kernels", [small], 100),
            ("5,000 kernels of 200 instructions", [large], 3),
            ("The real kernels", [file for file in real if file not in libraries], 3),
            ("The two libraries", libraries, 3),
        ]:
            print(row(name, files, rounds, out), flush=True)


if __name__ == "__main__":
    main()
