#!/usr/bin/env python3
"""Checks that reading and writing loses nothing: LLVM prints our output as it prints the input.

Each file goes through `wavefold-opt` with no passes, and small ones also through pliron's text.
"""

import argparse
import difflib
import re
from pathlib import Path

import harness

PHI_INPUT = re.compile(r"\[ .*? \]")
COMMENT = re.compile(r"^;.*|\s+; (preds = .*|No predecessors!)$")
# pliron's parser is slow, and worse without optimisation.
PLIRON_BYTES = 40_000


def canonical(text: str) -> list[str]:
    """What `opt` prints, without comments and with the inputs of each phi sorted."""
    lines = []
    for line in harness.output("opt-22", "-S", stdin=text).splitlines():
        line = COMMENT.sub("", line)
        if " = phi " in line:
            line = PHI_INPUT.sub("", line) + " ".join(sorted(PHI_INPUT.findall(line)))
        lines.append(line)
    return lines


def difference(text: str, through_pliron: bool) -> str:
    """The first lines that a round trip changes, or the error that stops it."""
    try:
        expected = canonical(text)
        outputs = [harness.output(harness.WAVEFOLD_OPT, "-", stdin=text)]
        if through_pliron:
            stage = harness.output(harness.WAVEFOLD_OPT, "-", "--emit", "pliron", stdin=text)
            outputs.append(harness.output(harness.WAVEFOLD_OPT, "-", stdin=stage))
        for found in map(canonical, set(outputs)):
            if found != expected:
                return "\n".join(list(difflib.unified_diff(expected, found, n=0, lineterm=""))[:8])
    except RuntimeError as error:
        return str(error)
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="add the libraries and large files")
    everything: bool = parser.parse_args().all
    files = [
        *sorted((harness.ROOT / "tools/formats/ll/tests/samples").glob("*.ll")),
        *sorted((harness.SHARED / "cases").glob("*.ll")),
        *harness.llvm_tests(),
        *harness.real_kernels(libraries=everything),
    ]

    def check(file: Path) -> str:
        text = file.read_text(encoding="utf-8", errors="surrogateescape")
        is_library = file.name.startswith("library-")
        return difference(text, len(text) < PLIRON_BYTES or (everything and not is_library))

    tally = harness.Tally()
    for file, found in zip(files, harness.each(check, files), strict=True):
        tally.check(not found, f"{file}\n{found}")
    tally.finish()


if __name__ == "__main__":
    main()
