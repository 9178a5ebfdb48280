"""Simulates rocPRIM's scans and histograms and darktable's float add, before and after lowering,
and compares the results with those computed here."""

import json
import random
import re
import struct
import tempfile
from collections import Counter
from itertools import accumulate
from pathlib import Path
from typing import Any

from harness import REAL_KERNELS, WAVEFOLD_OPT, WAVEFOLD_RUN, Tally, output, real_kernels

BINS = 256
BLOCK = 256
SCANNED_PER_BLOCK = 16 * BLOCK
COUNTED_PER_BLOCK = 8 * BLOCK
# The look-back state starts with a wave's worth of entries that stand for no block.
STATE_PADDING = 64

FLOAT_SUM = """
define amdgpu_kernel void @sum(ptr addrspace(1) %values, ptr addrspace(1) %totals) #1 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr float, ptr addrspace(1) %values, i32 %id
  %value = load float, ptr addrspace(1) %slot
  call void @atomic_add_f(ptr addrspace(1) %totals, float %value)
  %parity = and i32 %id, 1
  %by_parity = getelementptr [1 x float], ptr addrspace(1) %totals, i32 1, i32 %parity
  call void @atomic_add_f(ptr addrspace(1) %by_parity, float %value)
  ret void
}
"""


def listed(element: str, values: list[int] | list[float]) -> str:
    return f"{element}[]:{','.join(map(str, values))}"


def launch(module: Path, pattern: str, groups: int, arguments: list[str], *flags: str) -> Any:
    """The final buffers of the first kernel whose name matches."""
    kernel = re.findall(rf"amdgpu_kernel void @(\w*{pattern}\w*)\(", module.read_text())[0]
    command = ["--kernel", kernel, "--groups", str(groups), "--group-size", str(BLOCK), *flags]
    command += [f"--arg={argument}" for argument in arguments]
    return json.loads(output(WAVEFOLD_RUN, module, "--json", *command))["args"]


def check_scans(module: Path, tally: Tally, numbers: random.Random) -> None:
    values = [numbers.randrange(-99, 100) for _ in range(2 * SCANNED_PER_BLOCK + 77)]
    sums = list(accumulate(values))
    few = 1000
    arguments = [listed("i32", values[:few]), f"u64:{few}", "i32:0", f"i32[{few}]", "bytes:00"]
    found = launch(module, "single_scan_kernel", 1, arguments)[3]
    tally.check(found == sums[:few], f"{module.name}: the scan of one block")

    blocks = "u32:3"
    arguments = [f"u64[{STATE_PADDING + 3}]", blocks, "u32[1]:9", "u32:0", "u64:0"]
    state, _, next_block, _, _ = launch(module, "init_lookback_scan_state_kernel", 1, arguments)
    arguments = [listed("i32", values), f"i32[{len(values)}]", f"u64:{len(values)}", "i32:0"]
    arguments += ["bytes:00", listed("u64", state), blocks, listed("u32", next_block)]
    arguments += ["u64:0", "u64:0", "i1:0", "i1:0"]
    # Under a seed the blocks run side by side, and wait for each other's prefixes.
    for schedule in ([], ["--seed=1"]):
        found = launch(module, "20lookback_scan_kernel", 3, arguments, *schedule)[1]
        tally.check(found == sums, f"{module.name}: the look-back scan {schedule}")


def check_histograms(module: Path, tally: Tally, numbers: random.Random) -> None:
    samples = [int(numbers.gauss(128, 70)) for _ in range(COUNTED_PER_BLOCK + 500)]
    counts = Counter(samples)
    expected = [counts[bin] for bin in range(BINS)]
    # The number of bins, the two levels, and a divider by 1.
    to_bin = "bytes:" + struct.pack("<6i", BINS, 0, BINS, 0, 0, 0).hex()
    data, size, bins = listed("i32", samples), f"u32:{len(samples)}", f"u32[{BINS}]"

    arguments = [data, size, "u32:1", size, "u32:1", bins, to_bin, f"u32:{BINS}"]
    found = launch(module, "histogram_shared_kernel", 2, arguments, f"--dynamic-lds={4 * BINS}")
    tally.check(found[5] == expected, f"{module.name}: the histogram in LDS")
    arguments = [data, size, size, bins, to_bin, f"u32:{BINS.bit_length() - 1}"]
    found = launch(module, "histogram_global_kernel", 2, arguments)
    tally.check(found[3] == expected, f"{module.name}: the histogram in global memory")


def check_float_sum(module: Path, tally: Tally, numbers: random.Random) -> None:
    # Quarters add up exactly, in any order.
    values = [numbers.randrange(-400, 400) / 4 for _ in range(BLOCK)]
    found = launch(module, "sum", 2, [listed("f32", values), "f32[3]"], "--seed=2")[1]
    expected = [2 * sum(values), 2 * sum(values[::2]), 2 * sum(values[1::2])]
    tally.check(found == expected, f"{module.name}: {found}, not {expected}")


def main() -> None:
    real_kernels()
    tally, numbers = Tally(), random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        darktable = Path(folder, "float-sum.ll")
        darktable.write_text((REAL_KERNELS / "darktable-bilateral.ll").read_text() + FLOAT_SUM)
        for module, checks in [
            (REAL_KERNELS / "rocprim.ll", [check_scans, check_histograms]),
            (darktable, [check_float_sum]),
        ]:
            lowered = Path(folder, f"lowered-{module.name}")
            output(WAVEFOLD_OPT, module, "--passes", "default", "-o", lowered)
            for check in checks:
                check(module, tally, numbers)
                check(lowered, tally, numbers)
    tally.finish()


if __name__ == "__main__":
    main()
