"""darktable's OpenCL files, and their LLVM IR for SPIR-V."""

from pathlib import Path

from harness import REAL_KERNELS, TARGET, output, real_kernels

FOLDER = REAL_KERNELS / "debs/root/usr/share/darktable/kernels"
COMPILED = TARGET / "darktable-spirv"
CLANG = ["clang-22", "-x", "cl", "-cl-std=CL2.0", "-target", "spirv64", "-S", "-emit-llvm", "-w"]
LENIENT = ["-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion"]


def sources() -> list[Path]:
    real_kernels()
    return sorted(FOLDER.glob("*.cl"))


def as_llvm(source: Path) -> Path:
    """Compiles one file, on first use."""
    llvm = COMPILED / f"{source.stem}.ll"
    if not llvm.exists():
        COMPILED.mkdir(parents=True, exist_ok=True)
        output(*CLANG, *LENIENT, "-O2", "-I", FOLDER, source, "-o", llvm)
    return llvm
