"""`amdgpu-atomic-optimizer` here and in LLVM, on LLVM's own test inputs.

We must combine whatever LLVM may rightly combine, give the input's results in the simulator, and
add nothing to code that either of us has lowered.
"""

import argparse
import itertools
import re
from pathlib import Path

from harness import WAVEFOLD_OPT, Tally, each, llvm_tests, output, run

Job = tuple[Path, tuple[str, str]]

QUICK = [("gfx90a", "dpp"), ("gfx1100", "iterative")]
CHIPS = ["gfx803", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"]
FUNCTION = re.compile(r"^define [^@]*@([^(]+)\((.*?)^}", re.DOTALL | re.MULTILINE)
WAVE_CALL = re.compile(r"call .*@llvm\.amdgcn\.(?:ballot|mbcnt)")
FLOAT_ATOMIC = re.compile(r"atomicrmw f")


def bodies(text: str) -> dict[str, str]:
    return dict(FUNCTION.findall(text))


def combined(before: str, after: str) -> set[str]:
    """The functions that gained wave operations. None of the inputs' has two atomics."""
    old = bodies(before)
    return {
        name
        for name, body in bodies(after).items()
        if len(WAVE_CALL.findall(body)) > len(WAVE_CALL.findall(old[name]))
    }


def must_stay(text: str) -> set[str]:
    """The functions with a volatile atomic, or a float atomic under `strictfp`."""
    strict = re.findall(r"^attributes (#\d+) = .*\bstrictfp\b", text, re.MULTILINE)
    return {
        name
        for name, body in bodies(text).items()
        if "atomicrmw volatile" in body
        or (FLOAT_ATOMIC.search(body) and set(strict) & set(body.split("\n")[0].split()))
    }


def compare(job: Job) -> list[tuple[bool, str]]:
    file, (chip, strategy) = job
    where = f"{file.name} on {chip} with {strategy}"
    flags = ["-S", f"-mcpu={chip}", f"-passes=amdgpu-atomic-optimizer<strategy={strategy}>"]
    text = output("opt-22", "-S", file)
    theirs = output("opt-22", *flags, stdin=text)
    checked = run(WAVEFOLD_OPT, "-", *flags, "--check", stdin=text)
    # Made-up inputs do not lead to the atomic of every kernel.
    if checked.returncode != 0 and "no rewrite ran" not in checked.stderr:
        return [(False, f"{where}: {checked.stderr[-1000:]}")]
    ours = checked.stdout or output(WAVEFOLD_OPT, "-", *flags, stdin=text)

    staying, by_us = must_stay(text), combined(text, ours)
    results = [
        (name in by_us, f"{where}: only LLVM combines @{name}")
        for name in combined(text, theirs) - staying
    ]
    results += [(name not in by_us, f"{where}: we combine @{name}") for name in staying]
    verified = run("opt-22", "-passes=verify", "-disable-output", stdin=ours)
    results.append((verified.returncode == 0, f"{where}: {verified.stderr[:1000]}"))
    for lowered, names in [(ours, set(bodies(text))), (theirs, combined(text, theirs))]:
        again = combined(lowered, output(WAVEFOLD_OPT, "-", *flags, stdin=lowered)) & names
        results.append((not again, f"{where}: combined twice: {sorted(again)}"))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every chip family and strategy")
    every = list(itertools.product(CHIPS, ["dpp", "iterative"]))
    targets = every if parser.parse_args().all else QUICK

    tally = Tally()
    for results in each(compare, itertools.product(llvm_tests("atomic-optimizer"), targets)):
        for holds, failure in results:
            tally.check(holds, failure)
    tally.finish()


if __name__ == "__main__":
    main()
