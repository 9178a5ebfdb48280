"""Kernels give the same results from our module as from their OpenCL source, on Intel's runtime.

They are some of darktable's, and ours that call the built-ins. Integers must be equal. Floats may
differ in their last bits, since each compiler fuses and folds in its own way.
"""

import math
import random
from typing import Any

from darktable import CLANG, FOLDER, as_llvm, sources
from harness import ROOT, Tally, output
from opencl import build, launch, launch_flags, spirv

NOISE = random.Random(0)
PIXELS = ",".join(f"{NOISE.random():.4f}" for _ in range(251))
IN, OUT, SIZE = f"f32<4>:{PIXELS}", "f32<4>", "i32:16 i32:16"
# Each file's kernel, with its arguments.
DARKTABLE = {
    "bloom": ("bloom_threshold", f"{IN} f32<1> {SIZE} f32:1.5 f32:0.6"),
    "soften": ("soften_overexposed", f"{IN} {OUT} {SIZE} f32:0.8 f32:1.3"),
    "sharpen": ("sharpen_mix", f"{IN} f32<4>:0.5,0.25 {OUT} {SIZE} f32:2 f32:0.1"),
    "hazeremoval": ("hazeremoval_box_min_x", f"{SIZE} f32<1>:{PIXELS} f32<1> i32:2"),
    "gaussian": ("gaussian_transpose_4c", f"f32[1024]:{PIXELS} f32[1024] {SIZE} u32:8 lds[1152]"),
    "bilateral": (
        "splat",
        f"{IN} f32[1024] {SIZE} i32:5 i32:5 i32:5 f32:4 f32:0.25 lds[256] lds[2048]",
    ),
}


def are_close(left: Any, right: Any) -> bool:
    if isinstance(left, int):
        return bool(left == right)
    return repr(left) == repr(right) or math.isclose(left, right, rel_tol=1e-5, abs_tol=1e-6)


def compare(tally: Tally, name: str, ours: Any, theirs: Any, flags: list[str]) -> None:
    for index, (found, expected) in enumerate(zip(launch(ours, flags), launch(theirs, flags))):
        if found and expected:
            pairs = enumerate(zip(found, expected))
            wrong = [(place, pair) for place, pair in pairs if not are_close(*pair)]
            tally.check(not wrong, f"{name}, {flags[1]}, argument {index}: {wrong[:8]}")
            tally.check(any(expected), f"{name}, {flags[1]}: argument {index} is all zeros")


def main() -> None:
    tally = Tally()
    builtins = ROOT / "test" / "spirv" / "Inputs" / "builtins.cl"
    theirs = build(builtins.read_text(), "-cl-std=CL2.0")
    for level, options in [("-O0", []), ("-O2", ["--passes=default", "--spirv-version=1.4"])]:
        ours = build(spirv(output(*CLANG, level, builtins, "-o", "-"), *options))
        for flags in launch_flags(builtins.read_text()):
            compare(tally, f"{builtins.name} {level}", ours, theirs, flags)

    for source in (source for source in sources() if source.stem in DARKTABLE):
        kernel, arguments = DARKTABLE[source.stem]
        flags = ["--kernel", kernel, "--groups=2,2", "--group-size=8,8"]
        flags += [f"--arg={argument}" for argument in arguments.split()]
        theirs = build(source.read_text(), f"-cl-std=CL2.0 -I {FOLDER}")
        compare(tally, source.name, build(spirv(as_llvm(source).read_text())), theirs, flags)
    tally.finish()


if __name__ == "__main__":
    main()
