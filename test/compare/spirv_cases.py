"""Runs each test of test/spirv that has a `LAUNCH:` line, and checks its `EXPECT:` lines.

`EXPECT: 0 = 1, 2` gives the first values that argument 0 ends with.
"""

import re

from harness import ROOT, Tally
from opencl import build, launch, launch_flags, spirv


def main() -> None:
    tally = Tally()
    for file in sorted((ROOT / "test" / "spirv").glob("*.ll")):
        text = file.read_text()
        for flags in launch_flags(text):
            for options in ([], ["--spirv-ext=all", "--spirv-version=1.4"]):
                results = launch(build(spirv(text, *options)), flags)
                for index, listed in re.findall(r"EXPECT: (\d+) = (.*)", text):
                    expected = listed.split(", ")
                    found = list(map(str, results[int(index)] or []))[: len(expected)]
                    tally.check(
                        found == expected, f"{file.name} {options}: {found}, not {expected}"
                    )
    tally.finish()


if __name__ == "__main__":
    main()
