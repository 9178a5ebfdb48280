"""No kernel gets more LDS from us than from LLVM, on LLVM's tests and on real kernels."""

import re
from pathlib import Path

import harness
from harness import WAVEFOLD_OPT, Tally, output, run

GRANULE = 512
PASS = "-passes=amdgpu-lower-module-lds"
STRATEGIES = ("module", "kernel", "table", "hybrid")


def chip_for(file: Path) -> str:
    if "barrier-lowering" in file.name:
        return "gfx1250"
    return "gfx950" if "gfx950" in file.name else "gfx90a"


def compiled_sizes(ir: str, chip: str) -> list[int] | None:
    """The LDS of each kernel according to llc, or None if it refuses the module."""
    result = run("llc-22", f"-mcpu={chip}", stdin=ir)
    sizes = re.findall(r"^; LDSByteSize: (\d+)", result.stdout, re.MULTILINE)
    return [int(size) for size in sizes] if result.returncode == 0 else None


def stated_sizes(ir: str) -> dict[str, int]:
    """The "amdgpu-lds-size" of each kernel in the output of opt."""
    groups = dict(re.findall(r'^attributes (#\d+) .*"amdgpu-lds-size"="(\d+)', ir, re.MULTILINE))
    kernels = re.findall(r"^define .*amdgpu_kernel .*?(@[^(]+)\(.*\).* (#\d+)", ir, re.MULTILINE)
    return {name: int(groups.get(group, 0)) for name, group in kernels}


def compare_strategy(file: Path, flags: list[str], tally: Tally) -> None:
    chip, label = chip_for(file), f"{file.name} {' '.join(flags)}"
    theirs = run("opt-22", "-S", f"-mcpu={chip}", PASS, *flags, file)
    ours = run(WAVEFOLD_OPT, "-S", f"-mcpu={chip}", PASS, *flags, file)
    their_sizes = compiled_sizes(theirs.stdout, chip) if theirs.returncode == 0 else None
    if ours.returncode != 0:
        tally.check(ours.returncode == 1 and their_sizes is None, f"{label}: {ours.stderr}")
        return
    again = output(WAVEFOLD_OPT, "-S", f"-mcpu={chip}", PASS, *flags, stdin=ours.stdout)
    tally.check(again == ours.stdout, f"{label}: a second run changes the module")
    our_sizes = compiled_sizes(ours.stdout, chip)
    if theirs.returncode != 0:
        tally.check(our_sizes is not None, f"{label}: neither refused nor lowered")
    elif their_sizes is None:
        verified = run("opt-22", "-passes=verify", "-disable-output", stdin=ours.stdout)
        tally.check(verified.returncode == 0, f"{label}: {verified.stderr}")
    else:
        fits = our_sizes is not None and all(
            mine <= other for mine, other in zip(our_sizes, their_sizes, strict=True)
        )
        tally.check(fits, f"{label}: {our_sizes} bytes against {their_sizes}")


def compare_test(file: Path, tally: Tally) -> None:
    for strategy in STRATEGIES:
        compare_strategy(file, [f"--amdgpu-lower-module-lds-strategy={strategy}"], tally)
    compare_strategy(file, ["--amdgpu-super-align-lds-globals=false"], tally)


def compare_real(file: Path, tally: Tally) -> None:
    theirs = stated_sizes(output("opt-22", "-S", PASS, file))
    lowered = output(WAVEFOLD_OPT, file, "--mcpu", "gfx90a", "--passes", "pack-lds")
    ours = stated_sizes(output("opt-22", "-S", stdin=lowered))
    for kernel, size in ours.items():
        fits = -(-size // GRANULE) <= -(-theirs[kernel] // GRANULE)
        has_lds = (size > 0) == (theirs[kernel] > 0)
        tally.check(fits and has_lds, f"{file.name} {kernel}: {size} against {theirs[kernel]}")


def has_lds_variables(file: Path) -> bool:
    return b"addrspace(3) global" in file.read_bytes()


def main() -> None:
    tally = Tally()
    harness.each(lambda file: compare_test(file, tally), harness.llvm_tests("lds"))
    real = filter(has_lds_variables, harness.real_kernels())
    harness.each(lambda file: compare_real(file, tally), real)
    tally.finish()


if __name__ == "__main__":
    main()
