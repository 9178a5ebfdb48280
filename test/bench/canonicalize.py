"""`canonicalize,cse,dce` beside `mlir-opt-22 --canonicalize --cse` and `opt-22`, each on one core.

The input is made-up kernels as a front end leaves them, or the given `.ll` files. MLIR has its own
translation of each. It also counts the instructions that we and `opt-22` leave.
"""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

from measure import WAVEFOLD_OPT, Command, race

OURS = ["--passes", "canonicalize,cse,dce"]
OPT = ["opt-22", "-S", "-passes=instsimplify,early-cse,simplifycfg,dce"]

# One statement of a structured language: a bounds check by a flag, an index and an update.
STATEMENT = """\
  br label %s{n}
s{n}:
  %base{n} = mul i32 {n}, 64
  %row{n} = add i32 %base{n}, %id
  %at{n} = mul i32 %row{n}, 1
  %in{n} = icmp ult i32 %at{n}, %size
  br i1 %in{n}, label %yes{n}, label %no{n}
yes{n}:
  br label %test{n}
no{n}:
  br label %test{n}
test{n}:
  %flag{n} = phi i8 [ 1, %yes{n} ], [ 0, %no{n} ]
  %set{n} = icmp ne i8 %flag{n}, 0
  br i1 %set{n}, label %then{n}, label %end{n}
then{n}:
  %index{n} = phi i32 [ %at{n}, %test{n} ]
  %wide{n} = zext i32 %index{n} to i64
  %from{n} = getelementptr float, ptr addrspace(1) %data, i64 %wide{n}
  %old{n} = load float, ptr addrspace(1) %from{n}
  %new{n} = fmul float %old{n}, %scale
  %unused{n} = fadd float %new{n}, %old{n}
  %again{n} = zext i32 %index{n} to i64
  %to{n} = getelementptr float, ptr addrspace(1) %data, i64 %again{n}
  store float %new{n}, ptr addrspace(1) %to{n}
  br label %end{n}
end{n}:
"""
KERNEL = """\
define amdgpu_kernel void @k{n}(ptr addrspace(1) %data, i32 %size, float %scale) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
{body}  ret void
}}
"""


def made_up(kernels: int) -> str:
    body = "".join(STATEMENT.format(n=n) for n in range(9))
    header = 'target triple = "amdgcn-amd-amdhsa"\ndeclare i32 @llvm.amdgcn.workitem.id.x()\n'
    return header + "".join(KERNEL.format(n=n, body=body) for n in range(kernels))


def instructions(files: list[str]) -> int:
    return sum(
        len(re.findall(r"^  [%a-z]", Path(file).read_text(), re.MULTILINE)) for file in files
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--kernels", type=int, default=2000, help="of 200 instructions each")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        inputs: list[str] = arguments.files or [f"{folder}/made-up.ll"]
        if not arguments.files:
            Path(inputs[0]).write_text(made_up(arguments.kernels))
        jobs: list[list[Command]] = [[], [], []]
        for number, file in enumerate(inputs):
            stem = f"{folder}/{number}"
            subprocess.run(
                ["mlir-translate-22", "--import-llvm", file, "-o", f"{stem}.mlir"], check=True
            )
            mlir = ["mlir-opt-22", "--mlir-disable-threading", "--canonicalize", "--cse"]
            jobs[0].append([WAVEFOLD_OPT, *OURS, file, "-o", f"{stem}.ours"])
            jobs[1].append([*mlir, f"{stem}.mlir", "-o", f"{stem}.out"])
            jobs[2].append([*OPT, file, "-o", f"{stem}.opt"])
        costs = race(jobs, arguments.rounds)
        ours, theirs = (instructions([command[-1] for command in jobs[job]]) for job in (0, 2))
        print(f"Of {instructions(inputs)} instructions, we leave {ours} and opt-22 {theirs}.\n")
    print("| | Time | Beside ours |\n|---|---|---|")
    for name, cost in zip(["wavefold-opt", "mlir-opt-22", "opt-22"], costs):
        print(f"| {name} | {cost.wall:.3g} s | {cost.wall / costs[0].wall:.1f}× |")


if __name__ == "__main__":
    main()
