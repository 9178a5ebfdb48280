"""spirv-val accepts our module for each of LLVM's SPIR-V tests and each of darktable's files."""

import tempfile
from pathlib import Path

from darktable import as_llvm, sources
from harness import WAVEFOLD_OPT, Tally, each, llvm_tests, run

OPTIONS = [[], ["--passes=default", "--spirv-version=1.6", "--spirv-ext=all"]]


def complaint(job: tuple[Path, list[str]]) -> str:
    file, options = job
    with tempfile.NamedTemporaryFile() as module:
        result = run(WAVEFOLD_OPT, file, "--emit=spirv", *options, "-o", module.name)
        if result.returncode == 0:
            result = run("spirv-val", module.name)
    return f"{file.name} {options}: {result.stderr[:400]}" if result.returncode else ""


def main() -> None:
    files = llvm_tests("spirv") + each(as_llvm, sources())
    tally = Tally()
    for text in each(complaint, [(file, options) for options in OPTIONS for file in files]):
        tally.check(not text, text)
    tally.finish()


if __name__ == "__main__":
    main()
