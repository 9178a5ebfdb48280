"""How time and memory grow when a module grows tenfold in one direction: scaling.py [SHAPE...]"""

import sys
import tempfile
from pathlib import Path

from generate import SHAPES, module
from measure import WAVEFOLD_OPT, race


def main() -> None:
    print("| Direction | Sizes | CPU time | Growth | Peak memory |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for shape in sys.argv[1:] or SHAPES:
            usual = 500 if shape == "kernels" else SHAPES[shape][1]
            jobs = []
            for size in (usual, usual * 10):
                file = Path(folder) / f"{size}.ll"
                file.write_text(module(shape, size))
                flags = ["--passes=default", "--disable-output"]
                # The report names the calls that bring each variable into each kernel.
                if shape == "kernels-by-depth":
                    flags += ["--report=text", "--report-file=/dev/null"]
                jobs.append([[WAVEFOLD_OPT, str(file), *flags]])
            small, large = race(jobs, 3)
            print(
                f"| {shape} | {usual:,}, {usual * 10:,} | {small.cpu:.3f} s, {large.cpu:.3f} s "
                f"| {large.cpu / small.cpu:.1f}× | {small.memory:.0f} MB, {large.memory:.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    main()
