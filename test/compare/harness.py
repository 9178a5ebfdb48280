"""What the comparisons with LLVM share: where things are, running tools, and counting results.

Each `test/compare/*.py` beside this file is a script that exits non-zero on a difference.
`WAVEFOLD_BIN` names the folder of our binaries, `WAVEFOLD_SHARED` that of other people's inputs.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NoReturn, TypeVar

ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
BIN = Path(os.environ.get("WAVEFOLD_BIN", TARGET / "debug"))
SHARED = Path(os.environ.get("WAVEFOLD_SHARED", ROOT.parent / "shared"))
REAL_KERNELS = Path(os.environ.get("WAVEFOLD_REAL_KERNELS", TARGET / "real-kernels"))
TRITON_KERNELS = Path(os.environ.get("WAVEFOLD_TRITON_KERNELS", TARGET / "triton-kernels"))
CLANG_23 = TARGET / "llvm23" / "bin" / "clang-23"
WAVEFOLD_OPT = BIN / "wavefold-opt"
WAVEFOLD_RUN = BIN / "wavefold-run"

Item = TypeVar("Item")
Result = TypeVar("Result")


def run(*command: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    """Runs a command and captures its output, whatever its exit code."""
    return subprocess.run(
        command,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        check=False,
    )


def output(*command: str | Path, stdin: str = "") -> str:
    """The standard output of a command that must succeed."""
    result = run(*command, stdin=stdin)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))}: {result.stderr[:2000]}")
    return result.stdout


def llvm_tests(folder: str = "") -> list[Path]:
    """LLVM's own test inputs: those of one folder, or all."""
    files = sorted((SHARED / "llvm-tests" / folder).rglob("*.ll"))
    if not files:
        sys.exit(f"no inputs in {SHARED / 'llvm-tests' / folder}")
    return files


def real_kernels(libraries: bool = False) -> list[Path]:
    """Real GPU code as LLVM IR, built on first use. The two libraries hold no kernel."""
    if not (REAL_KERNELS / "library-libclc.ll").exists():
        output("bash", SHARED / "real-kernels", REAL_KERNELS)
    files = sorted(REAL_KERNELS.glob("*.ll"))
    return [file for file in files if libraries or not file.name.startswith("library-")]


def triton_kernels() -> list[Path]:
    """Triton's kernels for gfx942 as LLVM 23's IR, built on first use."""
    if not TRITON_KERNELS.exists():
        tools, draft = TARGET / "triton", TRITON_KERNELS.with_suffix(".draft")
        output(sys.executable, "-m", "venv", tools)
        output(tools / "bin/pip", "install", "--quiet", "triton==3.9.0", "numpy")
        output(tools / "bin/python", SHARED / "triton-kernels.py", draft)
        draft.rename(TRITON_KERNELS)
    return sorted(TRITON_KERNELS.glob("*.ll"))


def each(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Does the work for each item, on all cores, and returns the results in order."""
    with ThreadPoolExecutor(int(os.environ.get("WAVEFOLD_JOBS", os.cpu_count() or 1))) as pool:
        return list(pool.map(work, items))


class Tally:
    """Counts checks, and prints each one that fails."""

    def __init__(self) -> None:
        self.passed = 0
        self.failed = 0

    def check(self, holds: bool, failure: str) -> bool:
        if holds:
            self.passed += 1
        else:
            self.failed += 1
            print(f"FAIL: {failure}", flush=True)
        return holds

    def finish(self) -> NoReturn:
        """Prints the count and exits. Having checked nothing is a failure."""
        print(f"{Path(sys.argv[0]).stem}: {self.passed} passed, {self.failed} failed")
        sys.exit(1 if self.failed or not self.passed else 0)
