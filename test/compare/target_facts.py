"""Checks what `--describe-target` prints against LLVM, for every chip that `llc` lists."""

import re
import subprocess
from collections.abc import Iterator

from harness import CLANG_23, WAVEFOLD_OPT, Tally, each, output, run

Tables = dict[str, list[list[str]]]
SPACES = {"flat": 0, "global": 1, "LDS": 3, "constant": 4, "private": 5}
LANE_MOVES = {
    "row_shr": "v_mov_b32_dpp v0, v1 row_shr:1",
    "row_bcast": "v_mov_b32_dpp v0, v1 row_bcast:15",
    "wave_shr": "v_mov_b32_dpp v0, v1 wave_shr:1",
    "row_xmask": "v_mov_b32_dpp v0, v1 row_xmask:1",
    "permlanex16": "v_permlanex16_b32 v0, v1, s0, s0",
}


def llc(chip: str, text: str, os: str = "amdhsa") -> subprocess.CompletedProcess[str]:
    return run("llc-22", f"-mtriple=amdgcn-amd-{os}", f"-mcpu={chip}", stdin=text)


def bodies(assembly: str) -> dict[str, str]:
    """The instructions of each function, by name."""
    return dict(re.findall(r"(?ms)^(\w+):.*?\n(.*?)^\.Lfunc_end", assembly))


def listed_chips() -> list[str]:
    names = re.findall(r"Select the (gfx\S+) processor", llc("help", "").stderr)
    return [name for name in names if not re.fullmatch(r"gfx([67]..|80[12])", name)]


def describe(chip: str) -> Tables:
    printed = output(WAVEFOLD_OPT, "--describe-target", "--mcpu", chip)
    tables = (table.splitlines() for table in printed.split("\n\n"))
    return {lines[0]: [re.split(r"  +", line.strip()) for line in lines[2:]] for lines in tables}


def lds_kernel(name: str, size: int, convention: str = "amdgpu_kernel") -> str:
    return f"""@{name}.lds = addrspace(3) global [{size} x i8] poison
        define {convention} void @{name}() {{
          store volatile i8 0, ptr addrspace(3) @{name}.lds
          ret void
        }}
        """


def check_chip(chip: str, tables: Tables) -> Iterator[str]:
    facts = {name: value for name, value in tables["Chip"]}
    limit = int(facts["LDS bytes"])
    result = llc(chip, lds_kernel("fits", limit) + lds_kernel("over", limit + 1))
    if re.findall(r"exceeds limit \((\d+)\) in function '(\w+)'", result.stderr) != [
        (str(limit), "over")
    ]:
        yield f"the LDS limit is not {limit}"
    if f".wavefront_size: {facts['wave size']}" not in llc(chip, lds_kernel("k", 1)).stdout:
        yield f"the default wave size is not {facts['wave size']}"

    granule = int(facts["LDS granule"])
    # From RDNA 2 on, the register counts halves of what the hardware hands out.
    unit = 512 if granule == 1024 else granule
    shader = llc(chip, lds_kernel("k", 7 * unit + 1, "amdgpu_cs"), "amdpal").stdout
    register = re.findall(r"COMPUTE_PGM_RSRC2\)': (\w+)", shader)[0]
    # For gfx950, llc counts in blocks of 2,048 bytes, though its own guide gives 320 words.
    if int(register, 16) >> 15 & 511 != 8 and chip != "gfx950":
        yield f"the LDS granule is not {granule}"

    source = "\n".join(LANE_MOVES.values())
    errors = run("llvm-mc-22", "-triple=amdgcn", f"-mcpu={chip}", stdin=source).stderr
    for line, move in enumerate(LANE_MOVES, 1):
        if (f"<stdin>:{line}:" not in errors) != (move in facts["lane moves"].split(", ")):
            yield f"the assembler disagrees on {move}"


def check_addressing(chip: str, tables: Tables) -> Iterator[str]:
    """An offset at either end of the range is part of the load, and one step further is not."""
    source = ""
    expected: dict[str, tuple[str, bool, str]] = {}
    for space, offsets, _, _, prefetch in tables["Addressing"]:
        if space not in SPACES:
            continue
        pointer = f"ptr addrspace({SPACES[space]})"
        low, high = map(int, offsets.split(".."))
        for offset in {low - 1, low, high, high + 1} - {0}:
            name = f"load{len(expected)}"
            # The mask shows that the base is not negative, without which private offsets stay out.
            source += f"""define i8 @{name}(i64 %address) {{
              %small = and i64 %address, {65535 if space == "private" else -1}
              %base = inttoptr i64 %small to {pointer}
              %p = getelementptr inbounds i8, {pointer} %base, i32 {offset}
              %v = load volatile i8, {pointer} %p
              ret i8 %v
            }}
            """
            expected[name] = (
                rf"offset:{offset}\b",
                low <= offset <= high,
                f"{space} offset {offset}",
            )
        name = f"prefetch{len(expected)}"
        source += f"""define void @{name}({pointer} inreg %p) {{
          call void @llvm.prefetch.p{SPACES[space]}({pointer} %p, i32 0, i32 0, i32 1)
          ret void
        }}
        """
        expected[name] = (r"\t\w+_prefetch_[bd]", prefetch == "yes", f"{space} prefetch")
    for space, dso_local, address, folds in tables["Global variables"]:
        if space == "LDS":
            continue
        name, pointer = f"symbol{len(expected)}", f"ptr addrspace({SPACES[space]})"
        linkage = "dso_local" if dso_local == "yes" else ""
        source += f"""@{name}.v = external {linkage} addrspace({SPACES[space]}) global [99999 x i8]
        define {pointer} @{name}() {{
          ret {pointer} getelementptr (i8, {pointer} @{name}.v, i64 70000)
        }}
        """
        relocation = "gotpcrel" if address == "offset table" else "rel"
        addend = r"\+700\d\d" if folds == "yes" else r"\+\d\d?\b"
        expected[name] = (
            rf"@{relocation}\w*(@lo)?{addend}",
            True,
            f"the address of a {space} variable",
        )
    functions = bodies(llc(chip, source).stdout)
    for name, (pattern, present, fact) in expected.items():
        if bool(re.search(pattern, functions[name])) != present:
            yield f"llc disagrees on {fact}"


ATOMIC_TYPES = {
    "i8, i16": "i16",
    "f16, bf16": "half",
    "f32": "float",
    "f64": "double",
    "v2f16": "<2 x half>",
    "v2bf16": "<2 x bfloat>",
}
GLOBAL_COLUMNS = {4: 'syncscope("agent")', 5: ""}


def check_atomics(chip: str, tables: Tables) -> Iterator[str]:
    """Global atomics, with and without the hint: this shows which instructions the chip has."""
    rows = [row for row in tables["Atomics without hints"] if len(row) > 1]
    notes = {row[0].split()[0]: row[0] for row in tables["Atomics without hints"] if len(row) == 1}
    hints = ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}"
    source = ""
    expected: list[tuple[str, bool]] = []
    for row in rows:
        kind, ty = row[0], ATOMIC_TYPES.get(row[1], row[1])
        for column, scope in GLOBAL_COLUMNS.items():
            cell = row[column]
            if kind in ("sub", "fsub") or cell.startswith("masked"):
                continue
            loops = cell.startswith("retry")
            loops_with_hints = loops and "avoided by" not in notes[cell.split()[-1]]
            for suffix, retries in (("", loops), (hints, loops_with_hints)):
                atomic = f"atomicrmw {kind} ptr addrspace(1) %p, {ty} %v {scope} monotonic{suffix}"
                source += f"define {ty} @f{len(expected)}(ptr addrspace(1) %p, {ty} %v) {{\n"
                source += f"%r = {atomic}\nret {ty} %r\n}}\n"
                expected.append((atomic, retries))
    flags = ["-S", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}"]
    expanded = run(
        "opt-22", *flags, "-passes=require<libcall-lowering-info>,atomic-expand", stdin=source
    )
    for (atomic, retries), body in zip(
        expected, expanded.stdout.split("\ndefine ")[1:], strict=True
    ):
        if ("cmpxchg" in body) != retries:
            yield f"opt disagrees on the retry loop of `{atomic}`"


def differences(chip: str) -> list[str]:
    tables = describe(chip)
    checks = (check_chip, check_addressing, check_atomics)
    return [difference for check in checks for difference in check(chip, tables)]


def check_newer_chips(tally: Tally, older: list[str]) -> None:
    """Those that only LLVM 23 has: their LDS limit and their wave size."""
    listing = run(CLANG_23, "--target=amdgcn-amd-amdhsa", "--print-supported-cpus").stderr
    newer = sorted(set(re.findall(r"gfx1\S+", listing)) - set(older))
    tally.check(bool(newer), "LLVM 23 lists no newer chip")
    for chip in newer:
        facts = {name: value for name, value in describe(chip)["Chip"]}
        limit = int(facts["LDS bytes"])
        clang = ["-cc1", "-triple", "amdgcn-amd-amdhsa", "-target-cpu", chip, "-S", "-x", "ir"]
        fits, over = (
            run(CLANG_23, *clang, "-o", "-", "-", stdin=lds_kernel("k", size))
            for size in (limit, limit + 1)
        )
        agrees = f".wavefront_size: {facts['wave size']}" in fits.stdout
        tally.check(
            agrees and f"exceeds limit ({limit})" in over.stderr, f"{chip}: LLVM 23 differs"
        )


def main() -> None:
    tally, chips = Tally(), listed_chips()
    for chip, found in zip(chips, each(differences, chips), strict=True):
        tally.check(not found, f"{chip}: {'; '.join(found)}")
    check_newer_chips(tally, chips)
    tally.finish()


if __name__ == "__main__":
    main()
