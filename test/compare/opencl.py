"""Runs kernels on Intel's CPU OpenCL runtime, which test/spirv/install-runtime installs.

Importing this restarts the script under that environment's Python.
"""

import os
import shlex
import struct
import subprocess
import sys
import warnings
from argparse import ArgumentParser
from dataclasses import dataclass
from importlib import import_module
from math import prod
from typing import Any

from harness import ROOT, WAVEFOLD_OPT

VENV = ROOT / "target" / "opencl"
if sys.prefix != str(VENV):
    if not (VENV / "vendors").exists():
        sys.exit("run test/spirv/install-runtime first")
    runtime = {"OCL_ICD_VENDORS": str(VENV / "vendors"), "LD_LIBRARY_PATH": str(VENV / "lib")}
    python = str(VENV / "bin" / "python")
    os.execve(python, [python, *sys.argv], os.environ | runtime | {"PYOPENCL_NO_CACHE": "1"})

cl = import_module("pyopencl")
warnings.simplefilter("ignore", cl.CompilerWarning)
CONTEXT = cl.Context(cl.get_platforms()[0].get_devices())
QUEUE = cl.CommandQueue(CONTEXT)
CODES = dict(
    zip(["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64"], "bBhHiIqQefd")
)
IMAGE_SIDE = 16


@dataclass
class Argument:
    """An argument as wavefold-run's `--arg` spells it, or `f32<4>`: an image of four channels."""

    code: str
    form: str
    data: bytes

    @staticmethod
    def parse(spec: str) -> "Argument":
        shape, _, listed = spec.partition(":")
        element, bracket, length = shape.replace("<", "[").rstrip("]>").partition("[")
        if element == "lds":
            return Argument("B", "local", bytes(int(length)))
        code = CODES[element]
        values = [(float if code in "efd" else int)(it) for it in (listed or "0").split(",")]
        form = "image" if "<" in shape else "buffer" if bracket else "scalar"
        count = int(length or len(values)) * (IMAGE_SIDE**2 if form == "image" else 1)
        repeated = (values[index % len(values)] for index in range(count))
        return Argument(code, form, struct.pack(f"{count}{code}", *repeated))

    def values(self, data: bytes) -> list[Any]:
        return [value for (value,) in struct.iter_unpack(self.code, data)]

    def upload(self) -> Any:
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        if self.form == "buffer":
            return cl.Buffer(CONTEXT, flags, hostbuf=self.data)
        if self.form == "image":
            is_single = len(self.values(self.data)) == IMAGE_SIDE**2
            kind = {"f": "FLOAT", "H": "UNSIGNED_INT16", "b": "SIGNED_INT8"}[self.code]
            order = cl.channel_order.R if is_single else cl.channel_order.RGBA
            texel = cl.ImageFormat(order, getattr(cl.channel_type, kind))
            return cl.create_image(CONTEXT, flags, texel, (IMAGE_SIDE,) * 2, hostbuf=self.data)
        return cl.LocalMemory(len(self.data)) if self.form == "local" else self.data

    def download(self, memory: Any) -> list[Any] | None:
        if self.form not in ("buffer", "image"):
            return None
        data = bytearray(self.data)
        whole = {"origin": (0, 0), "region": (IMAGE_SIDE,) * 2} if self.form == "image" else {}
        cl.enqueue_copy(QUEUE, data, memory, **whole)
        return self.values(bytes(data))


def launch_flags(text: str) -> list[list[str]]:
    """The flags of each `LAUNCH:` line, which are those of wavefold-run."""
    lines = (line.partition("LAUNCH:")[2] for line in text.splitlines())
    return [shlex.split(line) for line in lines if line]


def spirv(llvm: str, *flags: str) -> bytes:
    """Our module for some LLVM IR, after spirv-val has accepted it."""
    emit = [str(WAVEFOLD_OPT), "-", "--emit=spirv", *flags]
    result = subprocess.run(emit, input=llvm.encode(), capture_output=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(result.stderr.decode())
    subprocess.run(["spirv-val", "-"], input=result.stdout, check=True)
    return result.stdout


def build(program: bytes | str, options: str = "") -> Any:
    """Builds a SPIR-V module, or OpenCL C."""
    return cl.Program(CONTEXT, program).build(options)


def launch(program: Any, flags: list[str]) -> list[list[Any] | None]:
    """Runs a kernel, and returns the final contents of each buffer and image."""
    parser = ArgumentParser()
    for name in ("--kernel", "--groups", "--group-size", "--dynamic-lds"):
        parser.add_argument(name)
    parser.add_argument("--arg", action="append", type=Argument.parse)
    given = parser.parse_args(flags)
    groups, size = ([*map(int, it.split(",")), 1, 1][:3] for it in (given.groups, given.group_size))
    memories = [argument.upload() for argument in given.arg]
    cl.Kernel(program, given.kernel)(QUEUE, [*map(prod, zip(groups, size))], size, *memories)
    return [argument.download(memory) for argument, memory in zip(given.arg, memories)]


def same_bits(left: list[list[Any] | None], right: list[list[Any] | None]) -> bool:
    """Whether two results are equal, where NaNs are alike and zeros of two signs are not."""
    return repr(left) == repr(right)
