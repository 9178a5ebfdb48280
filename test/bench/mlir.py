"""wavefold-opt beside mlir-opt-22: each reads, verifies and prints a million instructions.

Ours has the `.ll` file. MLIR has its own translation of that file, made by mlir-translate-22.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from generate import module
from measure import WAVEFOLD_OPT, race


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", type=int, default=5000, help="of 200 instructions each")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        llvm, mlir, out = (str(Path(folder) / name) for name in ("in.ll", "in.mlir", "out"))
        Path(llvm).write_text(module("kernels", arguments.kernels))
        subprocess.run(["mlir-translate-22", "--import-llvm", llvm, "-o", mlir], check=True)
        jobs = [[[WAVEFOLD_OPT, llvm, "-o", out]], [["mlir-opt-22", mlir, "-o", out]]]
        ours, theirs = race(jobs, arguments.rounds)
    print("| | wavefold-opt | mlir-opt-22 | Ratio |\n|---|---|---|---|")
    for name, unit, we, they in [
        ("Wall time", "s", ours.wall, theirs.wall),
        ("CPU time", "s", ours.cpu, theirs.cpu),
        ("Peak memory", "MB", ours.memory, theirs.memory),
    ]:
        print(f"| {name} | {we:.4g} {unit} | {they:.4g} {unit} | {they / we:.1f}× |")


if __name__ == "__main__":
    main()
