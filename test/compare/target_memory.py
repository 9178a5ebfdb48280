"""Checks `legalize-memory`, `lower-casts` and `lower-kernel-arguments` against `llc`."""

import argparse
import re
from itertools import product
from pathlib import Path

from harness import WAVEFOLD_OPT, Tally, each, llvm_tests, output, run

TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'
CHIPS = ["gfx803", "gfx900", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1200", "gfx1250"]
TYPES = [
    *("i16", "i24", "i32", "i56", "i64", "i96", "i128", "ptr", "<3 x i8>", "<8 x i8>", "<16 x i8>"),
    *(
        "<3 x half>",
        "<6 x i16>",
        "<3 x float>",
        "<4 x i32>",
        "<5 x i32>",
        "<3 x i64>",
        "<16 x i32>",
    ),
]
ACCESS = r"(load|store) (<[^>]*>|\w+)[^,]*, (?:%\S+, )?ptr(?: addrspace\((\d)\))? \S+, align (\d+)"
# A register that is saved and restored is marked `Folded`, and is no part of the access.
INSTRUCTION = r"(?m)^\t(?:ds_|(?:flat|global|scratch|buffer|s)_(?:load|store))(?!.*Folded)"
LOWERINGS = "infer-address-spaces,lower-kernel-arguments,legalize-memory,lower-casts"


def access_function(name: str, kind: str, ty: str, space: str, align: str, uniform: bool) -> str:
    """One access, whose value comes from or goes to registers."""
    pointer = f"ptr addrspace({space or 0})"
    parameter = f"{pointer} {'inreg' if uniform else ''} %p"
    if kind == "store":
        body = f"store {ty} %v, {pointer} %p, align {align}\n  ret void"
        return f"define void @{name}({parameter}, {ty} %v) {{\n  {body}\n}}\n"
    body = f"%v = load {ty}, {pointer} %p, align {align}\n  ret {ty} %v"
    return f"define {ty} @{name}({parameter}) {{\n  {body}\n}}\n"


def pieces_that_split(job: tuple[str, str]) -> tuple[int, list[str]]:
    """Splits a matrix of accesses, then compiles each distinct piece alone, so that none merge."""
    chip, features = job
    places = [
        *product(["load", "store"], "0135", [False]),
        ("load", "4", False),
        ("load", "4", True),
    ]
    pieces: set[tuple[str, str, str, str, bool]] = set()
    for uniform in (False, True):
        source = TRIPLE
        for n, ((kind, space, is_uniform), ty, align) in enumerate(
            product(places, TYPES, [1, 2, 4, 8, 16])
        ):
            if is_uniform == uniform:
                source += access_function(f"f{n}", kind, ty, space, str(align), uniform)
        flags = [f"-mcpu={chip}", f"-mattr={features}"]
        split = output(WAVEFOLD_OPT, *flags, "--passes", "legalize-memory", stdin=source)
        pieces |= {
            (kind, ty, space, align, uniform)
            for kind, ty, space, align in re.findall(ACCESS, split)
        }
    ordered = sorted(pieces)
    alone = "".join(access_function(f"f{n}", *piece) for n, piece in enumerate(ordered))
    functions = re.split(r"(?m)^f\d+:", output("llc-22", *flags, stdin=TRIPLE + alone))[1:]
    counts = (len(re.findall(INSTRUCTION, function)) for function in functions)
    faults = [f"{piece}: {n}" for piece, n in zip(ordered, counts, strict=True) if n != 1]
    return len(ordered), faults


def argument_offsets() -> list[str]:
    """Each kernel reads its last argument, whose offset must be the one that `llc` records."""
    types = ["i1", "i8", "i16", "<3 x i8>", "i32", "i64", "i128", "<3 x i32>", "<8 x double>"]
    types += ["ptr addrspace(3)", "ptr addrspace(1)", "{ i8, i64 }", "<{ i8, i32 }>", "[3 x i16]"]
    firsts = [*types, "ptr addrspace(4) byref([5 x i8]) align 32"]
    source = TRIPLE
    for n, (first, last) in enumerate(product(firsts, types)):
        source += f"define amdgpu_kernel void @k{n}(i8, {first}, {last} %v) {{\n"
        source += f"  store volatile {last} %v, ptr addrspace(1) null\n  ret void\n}}\n"
    lowered = output(WAVEFOLD_OPT, "--mcpu=gfx90a", "--passes=lower-kernel-arguments", stdin=source)
    ours = []
    for kernel in lowered.split("\ndefine ")[1:]:
        offset, shift = (re.search(rf"{op} .* (\d+)\n", kernel) for op in ("getelementptr", "lshr"))
        ours.append((int(offset[1]) if offset else 0) + (int(shift[1]) // 8 if shift else 0))
    notes = output("llc-22", "-mcpu=gfx90a", stdin=lowered).split(".args:")[1:]
    theirs = [int(re.findall(r"\.offset:\s+(\d+)", note)[2]) for note in notes]
    return [
        f"@k{n}: {a}, not {b}" for n, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b
    ]


def still_compiles(job: tuple[Path, str]) -> str:
    """The error, if our output fails where the input does not."""
    file, chip = job
    llc = ["llc-22", f"-mcpu={chip}", "-filetype=null"]
    result = run(WAVEFOLD_OPT, file, "--mcpu", chip, "--passes", LOWERINGS)
    if result.returncode == 0:
        result = run(*llc, stdin=result.stdout)
    return result.stderr[:400] if result.returncode != 0 and run(*llc, file).returncode == 0 else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all-chips", action="store_true", help="compile LLVM's inputs for each")
    every_chip = parser.parse_args().all_chips
    tally = Tally()

    settings = [*product(CHIPS, ["+unaligned-access-mode", "-unaligned-access-mode"])]
    settings += [("gfx900", "+max-private-element-size-8"), ("gfx900", "-enable-ds128")]
    settings += [("gfx900", "+enable-flat-scratch"), ("gfx1010", "+cumode")]
    results = each(pieces_that_split, settings)
    for setting, (count, faults) in zip(settings, results, strict=True):
        tally.check(count > 0 and not faults, f"{setting}: not one instruction: {faults[:12]}")
    print(f"{sum(count for count, _ in results)} distinct pieces on {len(settings)} targets")

    faults = argument_offsets()
    tally.check(not faults, f"kernel arguments: {faults}")

    files = llvm_tests("addrspace") + llvm_tests("load-store")
    in_turn = [(file, CHIPS[n % len(CHIPS)]) for n, file in enumerate(files)]
    jobs = [*product(files, CHIPS)] if every_chip else in_turn
    for (file, chip), error in zip(jobs, each(still_compiles, jobs), strict=True):
        tally.check(not error, f"{file.name} on {chip}: {error}")
    tally.finish()


if __name__ == "__main__":
    main()
