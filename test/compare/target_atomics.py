"""Compares our `atomic-expand` with LLVM's pass, on a matrix of atomics and on LLVM's own inputs.

We may emit a retry loop only where LLVM does, and LLVM must add none to our output.
"""

import re
from itertools import product

from harness import WAVEFOLD_OPT, Tally, each, llvm_tests, output, run

CHIPS = ["gfx803", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1200"]
INTEGER_KINDS = [
    *("xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"),
    *("uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"),
]
FLOAT_KINDS = ["fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum"]
FLOAT_TYPES = ["half", "bfloat", "float", "double", "<2 x half>", "<2 x bfloat>", "<2 x float>"]
FINE, REMOTE = ", !amdgpu.no.fine.grained.memory !{}", ", !amdgpu.no.remote.memory !{}"
DENORMAL, NOT_PRIVATE = ", !amdgpu.ignore.denormal.mode !{}", ", !noalias.addrspace !{i32 5, i32 6}"
FLUSH = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'


def matrix() -> str:
    operations = [*product(INTEGER_KINDS, ["i8", "i16", "i32", "i64"])]
    operations += [*product(FLOAT_KINDS, FLOAT_TYPES), ("xchg", "float"), ("xchg", "ptr")]
    places = [(3, "workgroup", ""), (5, "", ""), (0, "agent", FINE + NOT_PRIVATE)]
    places += product([0, 1, 7], ["agent", ""], ["", FINE, REMOTE])
    places += [(1, "workgroup", ""), (1, "one-as", ""), (1, "agent-one-as", "")]
    functions: list[str] = []
    for (kind, ty), (space, scope, hints) in product(operations, places):
        # Only float addition depends on denormals, and on whether its result is used.
        variants = [("", "", "%old")]
        if kind in ("fadd", "fsub") and ty in ("float", "<2 x half>"):
            variants = [*product(["", DENORMAL], ["", FLUSH], ["%old", "%v"])]
        for denormal, attribute, result in variants:
            pointer = f"ptr addrspace({space}) %p"
            atomic = f'{kind} {pointer}, {ty} %v syncscope("{scope}") monotonic{hints}{denormal}'
            functions.append(
                f"define {ty} @f{len(functions)}({pointer}, {ty} %v) {attribute} {{\n"
                f"  %old = atomicrmw {atomic}\n  ret {ty} {result}\n}}\n"
            )
    return 'target triple = "amdgcn-amd-amdhsa"\n' + "".join(functions)


def bodies(module: str) -> dict[str, str]:
    return dict(re.findall(r"(?ms)^define [^@]*(@[^(]+)\(.*?\{$(.*?)^\}", module))


def loops(body: str) -> int:
    """The blocks that hold a compare-and-swap and that a later branch, or their own, leads back to."""
    parts = re.split(r"(?m)^([\w.]+):.*$", body)
    labels, blocks = parts[1::2], parts[2::2]
    return sum(
        "cmpxchg" in block
        and any(re.search(rf"label %{label}(,|$)", later, re.MULTILINE) for later in blocks[index:])
        for index, (label, block) in enumerate(zip(labels, blocks, strict=True))
    )


def compare(job: tuple[str, str, str]) -> tuple[list[str], int, int, int]:
    """The faults, the functions, and the loops that we and LLVM emit."""
    name, source, chip = job
    llvm = ["opt-22", "-S", f"-mcpu={chip}", "-passes=require<libcall-lowering-info>,atomic-expand"]
    ours = run(WAVEFOLD_OPT, "--mcpu", chip, "--passes", "atomic-expand", stdin=source)
    if ours.returncode != 0:
        compiles = run("llc-22", f"-mcpu={chip}", "-filetype=null", stdin=source).returncode == 0
        return [f"{name} on {chip}: {ours.stderr[:300]}"] * compiles, 0, 0, 0
    before, mine = bodies(source), bodies(ours.stdout)
    theirs, again = (bodies(output(*llvm, stdin=text)) for text in (source, ours.stdout))
    faults = []
    for function, body in mine.items():
        where = f"{name} on {chip}, {function}:{before.get(function, '')}"
        # LLVM keeps these two, and then cannot compile them.
        is_unselectable = re.search(
            r"_wrap ptr addrspace\(7\)|xchg ptr addrspace\(7\) %\w+, ptr", where
        )
        if loops(body) > loops(theirs[function]) and not is_unselectable:
            faults.append(f"{where}a loop that LLVM does not need")
        if loops(again[function]) > loops(body):
            faults.append(f"{where}LLVM adds a loop")
    return faults, len(mine), sum(map(loops, mine.values())), sum(map(loops, theirs.values()))


def main() -> None:
    tally = Tally()
    files = [(file.name, file.read_text()) for file in llvm_tests("atomic-expand")]
    for title, inputs in (("matrix", [("matrix", matrix())]), ("LLVM's inputs", files)):
        results = each(compare, [(name, text, chip) for name, text in inputs for chip in CHIPS])
        for faults, *_ in results:
            tally.check(not faults, "\n".join(faults[:5]))
        _, *counts = zip(*results, strict=True)
        functions, ours, theirs = map(sum, counts)
        print(f"{title}: {functions} functions, {ours} retry loops to LLVM's {theirs}")
        tally.check(ours > 0, f"{title}: no loop was recognised")
    tally.finish()


if __name__ == "__main__":
    main()
