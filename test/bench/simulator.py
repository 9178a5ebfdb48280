"""Times the simulation of a histogram of a million work-items, as written and lowered."""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from measure import ROOT, WAVEFOLD_OPT

WAVEFOLD_RUN = Path(WAVEFOLD_OPT).with_name("wavefold-run")
HISTOGRAM = ROOT / "examples" / "histogram.ll"
ITEMS = 1 << 20
GROUP = 256


def npy(samples: bytes) -> bytes:
    header = repr({"descr": "|u1", "fortran_order": False, "shape": (len(samples),)}) + "\n"
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode() + samples


def main() -> None:
    numbers = random.Random(0)
    # Half of the samples are zero, which the kernel counts with one atomic of its own.
    samples = bytes(max(0, numbers.randrange(-256, 256)) for _ in range(ITEMS))
    counts = Counter(samples)
    expected = [[0, *(counts[value] for value in range(1, 256))], [counts[0]]]
    print("| Module | Seconds | Instructions | Atomic lane operations |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        data, lowered = Path(folder, "samples.npy"), Path(folder, "lowered.ll")
        data.write_bytes(npy(samples))
        lower = [WAVEFOLD_OPT, str(HISTOGRAM), "--mcpu=gfx90a", "--passes=default", f"-o{lowered}"]
        subprocess.run(lower, check=True)
        flags = f"--mcpu=gfx90a --kernel=histogram --groups={ITEMS // GROUP} --group-size={GROUP}"
        arguments = [*flags.split(), f"--arg=@{data}", "--arg=u32[256]", "--arg=u32[1]", "--json"]
        for name, module in [("as written", HISTOGRAM), ("lowered", lowered)]:
            start = time.perf_counter()
            printed = subprocess.check_output([WAVEFOLD_RUN, module, *arguments])
            seconds = time.perf_counter() - start
            outcome = json.loads(printed)
            if outcome["args"][1:] != expected:
                sys.exit(f"the histogram is wrong, {name}")
            counters = outcome["counters"]
            costs = f"{counters['instructions']:,} | {counters['atomic_lane_ops']:,}"
            print(f"| {name} | {seconds:.2f} | {costs} |")


if __name__ == "__main__":
    main()
