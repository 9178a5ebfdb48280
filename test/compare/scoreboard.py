"""Compares each kernel in some folders of .ll files with what LLVM 22 and 23 make of it alone.

Both sides go through LLVM's optimizer and back end at -O3; ours starts from `--passes default`.
The simulator runs each side's IR as the back end has it once it has combined and expanded atomics.
Every kernel in which we are worse is listed. The exit code is 1 if one gives another result, loses
occupancy, or executes over 2% more without issuing fewer atomics or permutes.
"""

import argparse
import hashlib
import json
import re
import tempfile
import textwrap
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from harness import CLANG_23, TARGET, WAVEFOLD_OPT, WAVEFOLD_RUN, Tally, each, output

COMPILERS = {"22": "clang-22", "23": str(CLANG_23)}
CACHE = TARGET / "scoreboard"
STATIC = ["instructions", "VGPRs", "occupancy", "ds_bpermute"]
DYNAMIC = {"executed": "instructions", "atomics": "atomic_lane_ops", "permutes": "lds_permutes"}
TOLERANCE = 1.02

Costs = dict[str, int]


@dataclass
class Row:
    """One kernel under one LLVM."""

    file: str
    kernel: str
    llvm: str
    alone: Costs
    ours: Costs
    faults: list[str] = field(default_factory=list)

    def changes(self, worse: bool) -> list[str]:
        sign = 1 if worse else -1
        return [
            f"{name} {alone} -> {self.ours[name]}"
            for name, alone in self.alone.items()
            if (self.ours[name] - alone) * sign * (-1 if name == "occupancy" else 1) > 0
        ]

    def judge(self) -> None:
        if self.ours["occupancy"] < self.alone["occupancy"]:
            self.faults.append("it loses occupancy")
        if (
            "executed" in self.alone
            and self.ours["executed"] > self.alone["executed"] * TOLERANCE
            and all(self.ours[name] >= self.alone[name] for name in ("atomics", "permutes"))
        ):
            self.faults.append("it executes more, for no fewer atomics or permutes")


def compiled(llvm: str, text: str, chip: str) -> tuple[str, str]:
    """The assembly and the back end's IR. They are kept, since LLVM takes nearly all of the time."""
    entry = CACHE / hashlib.sha256(f"{llvm} {chip} {text}".encode()).hexdigest()
    if not entry.exists():
        triple = re.search(r'^target triple = "(.+)"', text, re.MULTILINE)
        clang = [COMPILERS[llvm], "-cc1", "-O3", "-w", "-x", "ir", "-o", "-", "-triple"]
        clang += [triple[1] if triple else "amdgcn-amd-amdhsa"]
        clang += ["-target-cpu", chip] if clang[-1].startswith("amdgcn-") else []
        optimized = output(*clang, "-emit-llvm", stdin=text)
        clang += ["-S", "-disable-llvm-passes"]
        halfway = output(*clang, "-mllvm", "-stop-after=atomic-expand", stdin=optimized)
        ir = textwrap.dedent(halfway.removeprefix("--- |\n").split("\n...\n")[0])
        with tempfile.NamedTemporaryFile("w", dir=CACHE, delete=False) as draft:
            json.dump([output(*clang, stdin=optimized), ir], draft)
        Path(draft.name).replace(entry)
    assembly, ir = json.loads(entry.read_text())
    return assembly, ir


def static_costs(assembly: str) -> dict[str, Costs]:
    costs = {}
    for function in assembly.split("; -- Begin function ")[1:]:
        if occupancy := re.search(r"^; Occupancy: (?:occupancy\()?(\d+)", function, re.MULTILINE):
            code = re.findall(
                r"^\t([a-z]\w+)", function.split("; -- End function")[0], re.MULTILINE
            )
            registers = re.search(r"^; NumVgprs: (\d+)", function, re.MULTILINE)
            permutes = sum(mnemonic.startswith("ds_bpermute") for mnemonic in code)
            figures = [
                len(code),
                int(registers[1]) if registers else 0,
                int(occupancy[1]),
                permutes,
            ]
            costs[function.split("\n")[0].strip()] = dict(zip(STATIC, figures, strict=True))
    return costs


def simulate(file: Path, chip: str, texts: list[str], rows: list[Row]) -> None:
    """Adds what each side executes. `texts` are the two sides of each LLVM in turn."""
    llvms = list(dict.fromkeys(row.llvm for row in rows))
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.ll") for index in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        others = [f"--against={path}" for path in paths]
        runs = json.loads(output(WAVEFOLD_RUN, file, "--mcpu", chip, "--json", *others))
    for row in rows:
        if isinstance(runs.get(row.kernel), list):
            alone, ours = runs[row.kernel][2 * llvms.index(row.llvm) :][:2]
            if "counters" in alone and "counters" in ours:
                row.alone |= {name: alone["counters"][key] for name, key in DYNAMIC.items()}
                row.ours |= {name: ours["counters"][key] for name, key in DYNAMIC.items()}
            if alone.get("agrees") and not ours.get("agrees"):
                row.faults.append(ours.get("error", "it gives another result"))


def score(file: Path, chip: str, flags: list[str]) -> tuple[list[Row], list[str]]:
    """The rows of one file, and the LLVMs that cannot compile it even without us."""
    text = file.read_text()
    lowered = output(WAVEFOLD_OPT, file, "--mcpu", chip, "--passes", "default", *flags)
    rows, texts, refusing = [], [], []
    for llvm in COMPILERS:
        try:
            alone = compiled(llvm, text, chip)
        except RuntimeError:
            refusing.append(f"LLVM {llvm} cannot compile {file.name} alone")
            continue
        ours = compiled(llvm, lowered, chip)
        before, after = static_costs(alone[0]), static_costs(ours[0])
        rows += [Row(file.stem, name, llvm, before[name], after[name]) for name in before]
        texts += [alone[1], ours[1]] if before else []
    if rows:
        simulate(file, chip, texts, rows)
    for row in rows:
        row.judge()
    return rows, refusing


def print_totals(llvm: str, rows: list[Row]) -> None:
    kinds = Counter((bool(row.changes(worse=False)), bool(row.changes(worse=True))) for row in rows)
    print(
        f"\nLLVM {llvm}: {len(rows)} kernels, {sum('executed' in row.alone for row in rows)} of them "
        f"simulated. {kinds[True, False]} better, {kinds[True, True]} mixed, "
        f"{kinds[False, False]} the same, {kinds[False, True]} worse\n"
    )
    print("| Sum over the kernels | LLVM alone | With Wavefold |\n|---|--:|--:|")
    for name in [*STATIC, *DYNAMIC]:
        alone = sum(row.alone.get(name, 0) for row in rows)
        print(f"| {name} | {alone:,} | {sum(row.ours.get(name, 0) for row in rows):,} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="or a file")
    parser.add_argument("--mcpu", default="gfx90a", help="for functions that name no chip")
    parser.add_argument("--flags", default="", help="more flags for wavefold-opt")
    parser.add_argument("--all", action="store_true", help="also list the kernels that only gain")
    options = parser.parse_args()
    files = [
        file
        for folder in options.folders
        for file in (sorted(folder.glob("*.ll")) if folder.is_dir() else [folder])
        if "amdgpu_kernel" in file.read_text()
    ]
    CACHE.mkdir(parents=True, exist_ok=True)
    scores = each(lambda file: score(file, options.mcpu, options.flags.split()), files)
    rows, tally = [row for rows, _ in scores for row in rows], Tally()
    for _, refusing in scores:
        print(*refusing, sep="\n", end="\n" if refusing else "")
    for row in rows:
        name = f"{row.file}: {row.kernel}, LLVM {row.llvm}"
        worse, better = (", ".join(row.changes(worse)) or "nothing" for worse in (True, False))
        if row.changes(worse=True) or options.all and row.changes(worse=False):
            print(f"{name}\n    worse: {worse}\n    better: {better}")
        tally.check(not row.faults, f"{name}: {'; '.join(row.faults)}")
    for llvm in COMPILERS:
        print_totals(llvm, [row for row in rows if row.llvm == llvm])
    tally.finish()


if __name__ == "__main__":
    main()
