"""wavefold-opt --emit spirv beside llc-22 -O0: both read LLVM IR and write a binary module.

Each file is one process. Files that llc fails on are left out for both.
"""

import sys
import tempfile
from pathlib import Path

from measure import ROOT, WAVEFOLD_OPT, race

sys.path.append(str(ROOT / "test" / "compare"))
from darktable import as_llvm, sources
from harness import llvm_tests, run

OURS = [WAVEFOLD_OPT, "--emit=spirv"]
THEIRS = ["llc-22", "-O0", "-filetype=obj"]


def row(name: str, files: list[Path], rounds: int, out: str) -> str:
    files = [file for file in files if run(*THEIRS, file, "-o", out).returncode == 0]
    jobs = [[[*tool, str(file), "-o", out] for file in files] for tool in (OURS, THEIRS)]
    we, they = race(jobs, rounds)
    return (
        f"| {name}, {len(files)} files "
        f"| {we.cpu:.3g} s, {they.cpu:.3g} s: {they.cpu / we.cpu:.1f}× "
        f"| {we.memory:.0f} MB, {they.memory:.0f} MB |"
    )


def main() -> None:
    rounds = int(sys.argv[1]) if sys.argv[1:] else 3
    print("| Work | CPU time: ours, llc's | Peak memory |\n|---|---|---|")
    with tempfile.NamedTemporaryFile() as out:
        print(row("LLVM's tests", llvm_tests("spirv"), rounds, out.name), flush=True)
        print(row("darktable", [*map(as_llvm, sources())], rounds, out.name))


if __name__ == "__main__":
    main()
