"""Compares the simulator's verdicts on races with those of Oclgrind, on OpenCL kernels with and
without a planted bug.

Oclgrind knows no waves, so each bug lies between waves, and no sound kernel relies on lanes running
in step. Where the two differ by design, the case says why.
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, WAVEFOLD_OPT, WAVEFOLD_RUN, Tally, each, output, run

GROUPS = 2
GROUP_SIZE = 128
WORDS = 1024

# OpenCL's built-ins, as AMD's device library has them.
BUILT_INS = """
#define get_local_id(axis) __builtin_amdgcn_workitem_id_x()
#define get_group_id(axis) __builtin_amdgcn_workgroup_id_x()
#define mem_fence(flags) __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup")
#define barrier(flags) (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), \\
    __builtin_amdgcn_s_barrier(), __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define atomic_add(p, x) __atomic_fetch_add(p, x, __ATOMIC_RELAXED)
#define atomic_max(p, x) __atomic_fetch_max(p, x, __ATOMIC_RELAXED)
#define atomic_xchg(p, x) __atomic_exchange_n(p, x, __ATOMIC_RELAXED)
"""

# `l` is the work-item in its workgroup, `m` its mirror image there, and `g` the one in the grid.
KERNEL = """
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
kernel void {name}(global int *in, global int *out) {{
  local int t[256];
  int l = get_local_id(0), m = 127 - l, b = get_group_id(0), g = 128 * b + l;
  {body}
}}
"""


@dataclass(frozen=True)
class Case:
    name: str
    sound: str
    # The bug replaces the first of these texts with the second.
    bug: tuple[str, str]
    # Why Oclgrind reports the sound kernel, if it does.
    stricter: str = ""


NO_SYNC = ("SYNC;", "")
NO_SECOND = ("SYNC; /* second */", "")
CASES = [
    Case("reverse", "t[l] = in[g]; SYNC; out[g] = t[m];", NO_SYNC),
    Case(
        "only_fence", "t[l] = g; SYNC; out[g] = t[m];", ("SYNC", "mem_fence(CLK_LOCAL_MEM_FENCE)")
    ),
    Case("broadcast", "if (l == 0) t[0] = in[b]; SYNC; out[g] = t[0];", NO_SYNC),
    Case("late_broadcast", "if (l == 127) t[0] = in[b]; SYNC; out[g] = t[0];", NO_SYNC),
    Case(
        "reuse",
        "int s = 0; for (int r = 0; r < in[3]; r++) { t[l] = in[g + r]; SYNC; s += t[m];"
        " SYNC; /* second */ } out[g] = s;",
        NO_SECOND,
    ),
    Case(
        "tree_sum",
        "t[l] = in[g]; SYNC; for (int d = 64; d; d /= 2) { if (l < d) t[l] += t[l + d]; SYNC; }"
        " if (l == 0) out[b] = t[0];",
        NO_SYNC,
    ),
    Case(
        "scan",
        "t[l] = in[g]; SYNC; for (int d = 1; d < 128; d *= 2) { int x = l >= d ? t[l - d] : 0;"
        " SYNC; /* second */ t[l] += x; SYNC; } out[g] = t[l];",
        NO_SECOND,
    ),
    Case(
        "two_buffers",
        "t[l] = in[g]; SYNC; for (int r = 0; r < 4; r++) {"
        " t[(r + 1) % 2 * 128 + l] = t[r % 2 * 128 + m] + 1; SYNC; } out[g] = t[l];",
        ("(r + 1) % 2", "r % 2"),
    ),
    Case("transpose", "t[l] = in[g]; SYNC; out[g] = t[l % 16 * 8 + l / 16];", NO_SYNC),
    Case(
        "stencil",
        "t[l + 1] = in[g]; if (l < 2) t[129 * l] = 0; SYNC; out[g] = t[l] + t[l + 2];",
        NO_SYNC,
    ),
    Case(
        "clear_bins",
        "t[l] = 0; SYNC; atomic_add(&t[in[g] * 7 % 128], 1); SYNC; out[g] = t[l];",
        NO_SYNC,
    ),
    Case(
        "read_bins",
        "t[l] = 0; SYNC; atomic_add(&t[m], 1); SYNC; /* second */ out[g] = t[l];",
        NO_SECOND,
    ),
    Case(
        "plain_bins",
        "t[l] = 0; SYNC; atomic_add(&t[l % 64], 1); SYNC; out[g] = t[l];",
        ("atomic_add(&t[l % 64], 1)", "t[l % 64] += 1"),
    ),
    Case(
        "bytes",
        "((local char *)t)[l % 64 * 2 + l / 64] = l; SYNC; out[g] = t[l % 32];",
        ("* 2 + l / 64", "* 2"),
    ),
    Case(
        "vectors",
        "((local int2 *)t)[l] = (int2)(l, g); SYNC; out[g] = t[2 * m + 1];",
        NO_SYNC,
    ),
    Case("counter", "if (l == 0) atomic_add(out, 1);", ("atomic_add(out, 1)", "*out += 1")),
    Case(
        "maximum",
        "if (l % 64 == 0) atomic_max(out, g + 1);",
        ("atomic_max(out, g + 1)", "if (*out <= g) *out = g + 1"),
    ),
    Case("own_row", "out[g] = in[g];", ("out[g]", "out[l]")),
    Case("shift", "out[g] = in[g + 64];", ("out[g]", "in[g]")),
    Case("through_global", "out[g] = g + 1; SYNC; in[g] = out[128 * b + m];", NO_SYNC),
    Case("other_group", "out[g] = g + 1; SYNC; in[g] = out[g ^ 64];", ("^ 64", "^ 128")),
    Case("compact", "out[1 + atomic_add(out, 1)] = g;", ("atomic_add(out, 1)", "(*out)++")),
    Case(
        "reset",
        "if (g == 0) atomic_xchg(out, 5); if (g == 200) atomic_add(out, 1);",
        ("atomic_xchg(out, 5)", "*out = 5"),
    ),
    Case("same_value", "if (l % 64 == 0) *out = 1;", ("= 1", "= g + 1")),
    Case(
        "volatile_flag",
        "volatile global int *flag = out; if (g == 0) *flag = 1; if (g == 200) in[0] = *flag;",
        ("volatile", ""),
        stricter="Oclgrind takes volatile accesses for plain ones",
    ),
    Case(
        "in_step",
        "t[l] = g; mem_fence(CLK_LOCAL_MEM_FENCE); out[g] = t[l ^ 1];",
        ("^ 1", "^ 64"),
        stricter="the two lanes are of one wave",
    ),
]


def kernels(case: Case) -> dict[str, str]:
    wrong = case.sound.replace(*case.bug, 1)
    assert wrong != case.sound, case.name
    return {case.name: case.sound, f"{case.name}_bug": wrong}


def oclgrind_finds_race(folder: Path, name: str, body: str) -> bool:
    source, script = folder / f"{name}.cl", folder / f"{name}.sim"
    source.write_text(KERNEL.format(name=name, body=body))
    buffers = [f"<size={4 * WORDS} int {fill}>" for fill in (f"range=0:1:{WORDS - 1}", "fill=0")]
    shape = [f"{GROUPS * GROUP_SIZE} 1 1", f"{GROUP_SIZE} 1 1"]
    script.write_text("\n".join([str(source), name, *shape, *buffers, ""]))
    result = run("oclgrind-kernel", "--data-races", "--max-errors", "1", script)
    assert result.returncode == 0, result.stderr
    assert "data race" in result.stderr or not result.stderr, result.stderr
    return "data race" in result.stderr


def we_find_race(module: Path, name: str) -> bool:
    numbers = ",".join(map(str, range(WORDS)))
    launch = [f"--kernel={name}", f"--groups={GROUPS}", f"--group-size={GROUP_SIZE}"]
    result = run(WAVEFOLD_RUN, module, *launch, f"--arg=i32[]:{numbers}", f"--arg=i32[{WORDS}]")
    assert "error: race" in result.stderr or not result.stderr, f"{name}: {result.stderr}"
    return result.returncode == 1


def main() -> None:
    output(ROOT / "test" / "install", "oclgrind", "clang-22")
    tally = Tally()
    bodies = {name: body for case in CASES for name, body in kernels(case).items()}
    explained = {case.name: case.stricter for case in CASES if case.stricter}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        module, lowered = folder / "kernels.ll", folder / "lowered.ll"
        source = "".join(KERNEL.format(name=name, body=body) for name, body in bodies.items())
        flags = (
            "-x cl -cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O1 -S -emit-llvm"
        )
        output("clang-22", *flags.split(), "-", "-o", module, stdin=BUILT_INS + source)
        output(WAVEFOLD_OPT, module, "--passes=default", "-o", lowered)

        def verdicts(name: str) -> tuple[bool, bool, bool]:
            theirs = oclgrind_finds_race(folder, name, bodies[name])
            return theirs, we_find_race(module, name), we_find_race(lowered, name)

        for name, (theirs, before, after) in zip(bodies, each(verdicts, bodies), strict=True):
            has_bug = name.endswith("_bug")
            ours_hold = before == after == has_bug
            tally.check(
                ours_hold and theirs == (has_bug or name in explained),
                f"{name}: Oclgrind {theirs}; we {before}, and {after} after lowering",
            )
    for name, reason in explained.items():
        print(f"{name}: only Oclgrind reports it, since {reason}")
    tally.finish()


if __name__ == "__main__":
    main()
