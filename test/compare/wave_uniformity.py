#!/usr/bin/env python3
"""Compares `print-uniformity` with opt's `print<uniformity>`, value by value and branch by branch.

Each difference must follow from one of the kinds that test/uniformity/ explains. --all adds LLVM's
other AMDGPU tests and the real kernels.
"""

import re
import sys
from collections import Counter, defaultdict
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
            listing = functions.setdefault(
                function[1].lstrip("0123456789") or f"#{len(functions)}", {}
            )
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


# The kinds of test/uniformity/ that occur in these files, by the tool that calls them divergent.
KINDS = {
    "LLVM": {"a phi whose edges agree": r"^phi .*\[ ([^,]+), .*\[ \1, "},
    "us": {"a phi with an undefined side": r"^phi .*\[ (undef|poison), "},
}


def explain(side: str, differing: dict[str, str]) -> dict[str, str]:
    """The kind that each difference is of, or follows from."""
    kinds = {
        key: kind
        for key, text in differing.items()
        for kind, shape in KINDS[side].items()
        if re.search(shape, text)
    }
    users = defaultdict(list)
    for key, text in differing.items():
        for operand in re.findall(NAME, text):
            users[operand].append(key)
    pending = list(kinds)
    while pending:
        cause = pending.pop()
        # A branch can reach any value, through a join or a loop's exit.
        for key in users[cause] if cause.startswith("%") else differing:
            if key not in kinds:
                kinds[key] = kinds[cause]
                pending.append(key)
    return kinds


def compare(file: Path) -> tuple[Counter[str], list[str]]:
    """The values and branches by verdict, and the differences that are of no known kind."""
    theirs = output_of("opt-22", "-passes=print<uniformity>", "-disable-output", file)
    ours = output_of(WAVEFOLD_OPT, "--passes", "print-uniformity", "-o", "/dev/null", file)
    our_functions, verdicts, unexplained = parse(ours), Counter[str](), []
    for function, llvm in parse(theirs).items():
        we = our_functions[function]
        lines = we | llvm
        to_llvm, to_us = ({key for key in one if one[key].divergent} for one in (llvm, we))
        verdicts["agree"] += len(lines) - len(to_llvm ^ to_us)
        for side, only in [("LLVM", to_llvm - to_us), ("us", to_us - to_llvm)]:
            kinds = explain(side, {key: lines[key].text for key in sorted(only)})
            verdicts.update(f"are divergent only to {side}, by {kind}" for kind in kinds.values())
            for key in sorted(only - kinds.keys()):
                unexplained.append(f"@{function} {key}, only to {side}: {lines[key].text}")
    return verdicts, unexplained


def output_of(*command: str | Path) -> str:
    """Both tools print to standard error."""
    result = run(*command)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))}: {result.stderr[:2000]}")
    return result.stderr


def main() -> None:
    folders = ["uniformity", "atomic-optimizer"]
    files = [file for folder in folders for file in llvm_tests(folder)]
    if "--all" in sys.argv:
        files = [file for file in llvm_tests() if file.parent.name != "spirv"] + real_kernels()
    tally, results = Tally(), each(compare, files)
    for file, (_, differences) in zip(files, results, strict=True):
        first = "".join(f"\n  {difference[:200]}" for difference in differences[:5])
        tally.check(not differences, f"{file.name}: {len(differences)} differ{first}")
    for verdict, count in sum((verdicts for verdicts, _ in results), Counter[str]()).items():
        print(f"{count} {verdict}")
    tally.finish()


if __name__ == "__main__":
    main()
