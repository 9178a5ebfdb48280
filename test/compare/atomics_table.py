"""What becomes of each atomic in the real kernels, beside LLVM's atomic optimizer.

Fails if an atomic has no remark, or if we leave one that LLVM combines and several lanes reach.
"""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from harness import WAVEFOLD_OPT, Tally, each, output, real_kernels, run

ATOMIC = re.compile(r"^  (%\S+) = (?:atomicrmw|cmpxchg) ")
PASSES = "raise-retry-loops,accumulate-atomics,aggregate-atomics"


@dataclass(frozen=True, order=True)
class Fate:
    outcome: str
    reason: str


@dataclass(frozen=True)
class Row:
    place: str
    fate: Fate | None
    is_grouped: bool
    llvm_combines: bool


def atomics(text: str) -> dict[tuple[str, str], int]:
    """The line of each atomic, by its function and the name of its result."""
    found, function = {}, ""
    for number, line in enumerate(text.splitlines(), 1):
        if line.startswith("define "):
            function = line.split("@")[1].split("(")[0]
        elif atomic := ATOMIC.match(line):
            found[function, atomic[1]] = number
    return found


def fates(text: str, *flags: str) -> dict[int, Fate]:
    """What our report says last of each line."""
    command = ["--passes", PASSES, "--report", "json", "--disable-output", *flags]
    report = json.loads(run(WAVEFOLD_OPT, "-", *command, stdin=text).stderr)
    found: dict[int, Fate] = {}
    for remark in report["remarks"]:
        line, reason = remark["line"], remark["message"]
        if remark["pass"] == "raise-retry-loops" and remark["outcome"] == "applied":
            found[line] = Fate("Raised", reason)
        elif remark["pass"] == "aggregate-atomics":
            if line in found:
                found[line] = Fate("Raised", f"{found[line].reason}; then {reason}")
            elif remark["outcome"] == "applied":
                found[line] = Fate("Combined", reason)
            else:
                is_alone = reason.startswith("only one lane")
                found[line] = Fate("Skipped" if is_alone else "Left", reason)
    return found


def rows(file: Path) -> list[Row]:
    # LLVM replaces an atomic that it combines with one that has no name.
    text = output("opt-22", "-S", "-strip-debug", "-passes=instnamer", file)
    optimizer = "-passes=amdgpu-atomic-optimizer<strategy=iterative>"
    kept = atomics(output("opt-22", "-S", optimizer, stdin=text))
    ours, grouped = fates(text), fates(text, "--group-by-address")
    return [
        Row(
            f"{file.name}: {name[1]} in @{name[0]}",
            ours.get(line),
            line in grouped and "for each address" in grouped[line].reason,
            name not in kept,
        )
        for name, line in atomics(text).items()
    ]


def table(all_rows: list[Row]) -> str:
    ours = Counter(row.fate for row in all_rows if row.fate)
    grouped = Counter(row.fate for row in all_rows if row.is_grouped)
    llvm = Counter(row.fate for row in all_rows if row.llvm_combines)
    lines = [
        "| Outcome | Remark | Atomics | With `--group-by-address`, grouped | LLVM combines |",
        "|---|---|--:|--:|--:|",
        *(
            f"| {fate.outcome} | {fate.reason} | {ours[fate]} | {grouped[fate]} | {llvm[fate]} |"
            for fate in sorted(ours)
        ),
        f"| All | | {ours.total()} | {grouped.total()} | {llvm.total()} |",
    ]
    return "\n".join(lines) + "\n"


def main() -> None:
    files = [file for file in real_kernels() if atomics(file.read_text())]
    all_rows = [row for found in each(rows, files) for row in found]
    tally = Tally()
    for row in all_rows:
        is_missed = row.fate is not None and row.fate.outcome == "Left" and row.llvm_combines
        tally.check(row.fate is not None, f"{row.place} has no remark")
        tally.check(not is_missed, f"{row.place} is combined only by LLVM: {row.fate}")

    print(table(all_rows))
    tally.finish()


if __name__ == "__main__":
    main()
