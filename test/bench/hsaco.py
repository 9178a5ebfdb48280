"""`wavefold-opt --emit hsaco` beside llc-22 and ld.lld-22 alone: hsaco.py [FILE.ll...]

The default is rocPRIM from WAVEFOLD_REAL_KERNELS, and 200 generated kernels.
"""

import sys
import tempfile
from pathlib import Path

from generate import module
from measure import REAL_KERNELS, WAVEFOLD_OPT, race


def main() -> None:
    print("| File | Wall time: ours, LLVM's | CPU time |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        relocatable, out = f"{folder}/out.o", f"{folder}/out.hsaco"
        generated = Path(folder) / "200-kernels.ll"
        generated.write_text(module("kernels", 200))
        for file in sys.argv[1:] or [str(REAL_KERNELS / "rocprim.ll"), str(generated)]:
            ours = [
                [WAVEFOLD_OPT, file, "--mcpu=gfx90a", "--passes=default", "--emit=hsaco", "-o", out]
            ]
            theirs = [
                ["llc-22", file, "-mcpu=gfx90a", "-filetype=obj", "-o", relocatable],
                ["ld.lld-22", "-shared", relocatable, "-o", out],
            ]
            we, they = race([ours, theirs], 3)
            print(
                f"| {Path(file).stem} | {we.wall:.3g} s, {they.wall:.3g} s: {they.wall / we.wall:.2f}× "
                f"| {we.cpu:.3g} s, {they.cpu:.3g} s |",
                flush=True,
            )


if __name__ == "__main__":
    main()
