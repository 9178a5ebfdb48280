#!/usr/bin/env python3
"""Compares `print-uniformity` with opt's `print<uniformity>`, value by value and branch by branch.

A difference is followed back to where it starts, which must be of a kind that
test/uniformity/ explains. --all adds the real kernels to LLVM's tests, and --list prints each start.
"""

import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from harness import WAVEFOLD_OPT, Tally, each, llvm_tests, real_kernels, run

NAME = r'%(?:[-\w.$]+|"[^"]*")'


@dataclass(frozen=True)
class Line:
    """A parameter, an instruction with a result, or a branch, as one tool printed it."""

    divergent: bool
    text: str


Listing = dict[str, Line]


def parse(printed: str) -> dict[str, Listing]:
    """By function, then by value or block. A function that is all uniform has no lines."""
    functions: dict[str, Listing] = {}
    listing: Listing = {}
    section = block = ""
    for line in printed.splitlines():
        divergent = line.startswith("  DIVERGENT:")
        text = line.removeprefix("  DIVERGENT:").strip()
        if function := re.match(r"UniformityInfo for function '(.*)':", line):
            listing = functions.setdefault(function[1].lstrip("0123456789") or f"#{len(functions)}", {})
        elif line.startswith("BLOCK "):
            block = line.removeprefix("BLOCK ").strip('%"')
        elif line[:1].isupper():
            section = line
        elif section == "DIVERGENT ARGUMENTS:" and divergent:
            listing[re.findall(NAME, text)[-1]] = Line(True, text)
        elif section == "DEFINITIONS" and (value := re.match(f"({NAME}) = ", text)):
            listing[value[1]] = Line(divergent, text[value.end() :])
        elif section == "TERMINATORS" and text.startswith(("br ", "switch ")):
            listing[f"the branch of {block}"] = Line(divergent, text.partition("label")[0])
    return functions


# What the instruction at the start of a difference looks like, by who calls it divergent.
ONLY_LLVM: dict[str, str] = {}
ONLY_WE: dict[str, str] = {}


def compare(file: Path) -> tuple[int, list[tuple[str, str | None, str]]]:
    """How many lines agree, and for each difference that starts somewhere: side, kind and place."""
    theirs = run("opt-22", "-passes=print<uniformity>", "-disable-output", file)
    if theirs.returncode != 0:
        return 0, []
    ours = run(WAVEFOLD_OPT, "--passes", "print-uniformity", "-o", "/dev/null", file)
    if ours.returncode != 0:
        return 0, [("error", None, f"{file.name}: {ours.stderr[:300]}")]
    our_functions = parse(ours.stderr)
    agreed, starts = 0, []
    for function, llvm in parse(theirs.stderr).items():
        we = our_functions[function]
        lines = we | llvm
        marked = [{key for key, line in side.items() if line.divergent} for side in (llvm, we)]
        agreed += len(lines) - len(marked[0] ^ marked[1])
        for side, only, kinds in [
            ("LLVM", marked[0] - marked[1], ONLY_LLVM),
            ("we", marked[1] - marked[0], ONLY_WE),
        ]:
            for key in sorted(only):
                text = lines[key].text
                if not only.intersection(re.findall(NAME, text)):
                    kind = next((k for k, shape in kinds.items() if re.search(shape, text)), None)
                    starts.append((side, kind, f"{file.name} @{function} {key}: {text[:150]}"))
    return agreed, starts


def main() -> None:
    files = [file for file in llvm_tests() if file.parent.name != "spirv"]
    files += real_kernels(libraries=True) if "--all" in sys.argv else []
    tally, kinds, agreed = Tally(), Counter[tuple[str, str | None]](), 0
    for lines, starts in each(compare, files):
        agreed += lines
        tally.passed += lines > 0
        for side, kind, place in starts:
            kinds[side, kind] += 1
            if tally.check(kind is not None, f"only {side}: {place}") and "--list" in sys.argv:
                print(f"{kind}: {place}")
    print(f"{agreed} values and branches agree")
    for (side, kind), count in sorted(kinds.items(), key=str):
        print(f"{count} divergent only as {side} see it: {kind}")
    tally.finish()


if __name__ == "__main__":
    main()
