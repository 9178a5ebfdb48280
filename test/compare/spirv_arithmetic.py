"""Arithmetic of every width and vector length: our module on Intel's runtime, against lli-22.

One function applies each operation to operands from a buffer, and stores each result as an `i64`.
"""

import random
import struct
from collections.abc import Iterator
from itertools import product

from harness import Tally, output
from opencl import build, launch, spirv

SHAPES = [
    (1, 0),
    (4, 0),
    (8, 0),
    (24, 0),
    (33, 0),
    (48, 0),
    (64, 0),
    (1, 4),
    (7, 3),
    (16, 5),
    (32, 1),
]
BINARY = ["add", "sub", "mul", "and", "or", "xor"]
SAME_TYPE = ["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"]
CHECKED = [f"{sign}{name}.with.overflow" for sign in "su" for name in ("add", "sub", "mul")]
FLOATS = [0.0, -0.0, 1.5, -2.5, 1e-40, 3e9, -1e30, float("inf"), float("nan")]
GLOBAL = "ptr addrspace(1)"


class Body:
    """The instructions for one shape: a width, and a length or 0 for a scalar."""

    def __init__(self, bits: int, length: int) -> None:
        self.bits, self.length = bits, length
        self.lines: list[str] = []
        self.results: list[str] = []

    def of(self, scalar: str) -> str:
        return f"<{self.length} x {scalar}>" if self.length else scalar

    def splat(self, scalar: str, value: int) -> str:
        return f"splat ({scalar} {value})" if self.length else str(value)

    def add(self, instruction: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {instruction}")
        return f"%v{len(self.lines) - 1}"

    def operand(self, place: int, bits: int) -> str:
        address = self.add(f"getelementptr i64, {GLOBAL} %in, i64 {place}")
        wide = self.add(f"load {self.of('i64')}, {GLOBAL} {address}, align 8")
        return (
            wide
            if bits == 64
            else self.add(f"trunc {self.of('i64')} {wide} to {self.of(f'i{bits}')}")
        )

    def keep(self, instruction: str, bits: int = 0) -> None:
        bits, wide = bits or self.bits, self.of("i64")
        value = self.add(instruction)
        if bits < 64:
            value = self.add(f"zext {self.of(f'i{bits}')} {value} to {wide}")
        address = self.add(f"getelementptr i64, {GLOBAL} %out, i64 {len(self.results)}")
        self.lines.append(f"store {wide} {value}, {GLOBAL} {address}, align 8")
        self.results += [instruction] * max(self.length, 1)

    def integers(self) -> None:
        bits, scalar = self.bits, f"i{self.bits}"
        ty, flags = self.of(scalar), self.of("i1")
        x, y = self.operand(0, bits), self.operand(5, bits)
        for name in BINARY:
            self.keep(f"{name} {ty} {x}, {y}")
        for name in SAME_TYPE:
            self.keep(f"call {ty} @llvm.{name}({ty} {x}, {ty} {y})")
        for name in ("eq", "slt", "uge"):
            self.keep(f"icmp {name} {ty} {x}, {y}", 1)
        for name in CHECKED:
            pair = self.add(f"call {{{ty}, {flags}}} @llvm.{name}({ty} {x}, {ty} {y})")
            self.keep(f"extractvalue {{{ty}, {flags}}} {pair}, 0")
            self.keep(f"extractvalue {{{ty}, {flags}}} {pair}, 1", 1)
        for name in ("abs", "ctlz", "cttz"):
            self.keep(f"call {ty} @llvm.{name}({ty} {x}, i1 false)")
        for name in ["ctpop", "bitreverse"] + ["bswap"] * (bits % 16 == 0):
            self.keep(f"call {ty} @llvm.{name}({ty} {x})")
        for name in ("fshl", "fshr"):
            self.keep(f"call {ty} @llvm.{name}({ty} {x}, {ty} {y}, {ty} {y})")
        for name in ("scmp", "ucmp"):
            self.keep(f"call {self.of('i3')} @llvm.{name}({ty} {x}, {ty} {y})", 3)
        distance = self.add(f"urem {ty} {y}, {self.splat(scalar, bits)}")
        for name in ("shl", "lshr", "ashr"):
            self.keep(f"{name} {ty} {x}, {distance}")
        for name in ("sshl.sat", "ushl.sat"):
            self.keep(f"call {ty} @llvm.{name}({ty} {x}, {ty} {distance})")
        for name in ["udiv", "sdiv", "urem", "srem"] * (bits > 1):
            self.keep(f"{name} {ty} {x}, {self.splat(scalar, -3)}")
        if bits < 63:
            self.keep(f"sext {ty} {x} to {self.of('i63')}", 63)
        for name in ("sitofp", "uitofp"):
            converted = self.add(f"{name} {ty} {x} to {self.of('double')}")
            self.keep(f"bitcast {self.of('double')} {converted} to {self.of('i64')}", 64)
        if 1 < bits * self.length <= 64:
            whole = f"i{bits * self.length}"
            packed = self.add(f"bitcast {ty} {x} to {whole}")
            tripled = self.add(f"mul {whole} {packed}, 3")
            self.keep(f"bitcast {whole} {tripled} to {ty}")

    def floats(self) -> None:
        ty, words = self.of("float"), self.of("i32")
        x, y = (self.add(f"bitcast {words} {self.operand(it, 32)} to {ty}") for it in (10, 15))
        for name in ("fptosi.sat", "fptoui.sat"):
            self.keep(f"call {self.of(f'i{self.bits}')} @llvm.{name}({ty} {x})")
        for name in ("minimum", "maximum", "minimumnum", "maximumnum"):
            chosen = self.add(f"call {ty} @llvm.{name}({ty} {x}, {ty} {y})")
            for mask in (0x003, 0x02C, 0x150, 0x2B0):
                self.keep(f"call {self.of('i1')} @llvm.is.fpclass({ty} {chosen}, i32 {mask})", 1)


def inputs(noise: random.Random, bits: int) -> Iterator[list[int]]:
    """Ten integers and the bits of ten floats, edge values first."""
    edges = [0, 1, 2**64 - 1, 2 ** (bits - 1), 2 ** (bits - 1) - 1]
    floats = [struct.unpack("I", struct.pack("f", it))[0] for it in FLOATS]
    for index, (left, right) in enumerate(product(floats, floats)):
        integers = [noise.getrandbits(noise.choice([3, bits, 64])) for _ in range(10)]
        if index < len(edges) ** 2:
            integers[0], integers[5] = edges[index // 5], edges[index % 5]
        yield [*integers, left, *noise.choices(floats, k=4), right, *noise.choices(floats, k=4)]


def on_host(function: str, count: int, rows: list[list[int]]) -> list[int]:
    """Runs the function on each row with lli, and returns all its results."""
    table = ", ".join(f"i64 {value}" for row in rows for value in row)
    main = f"""
        @rows = addrspace(1) global [{20 * len(rows)} x i64] [{table}]
        @out = addrspace(1) global [{count * len(rows)} x i64] zeroinitializer
        @format = constant [6 x i8] c"%llu \\00"
        declare i32 @printf(ptr, ...)
        define i32 @main() {{
        entry:
          br label %row
        row:
          %r = phi i64 [0, %entry], [%next_r, %row]
          %in = getelementptr [20 x i64], {GLOBAL} @rows, i64 %r
          %out = getelementptr [{count} x i64], {GLOBAL} @out, i64 %r
          call void @run({GLOBAL} %out, {GLOBAL} %in)
          %next_r = add i64 %r, 1
          %more_rows = icmp ult i64 %next_r, {len(rows)}
          br i1 %more_rows, label %row, label %print
        print:
          %i = phi i64 [0, %row], [%next_i, %print]
          %place = getelementptr i64, {GLOBAL} @out, i64 %i
          %value = load i64, {GLOBAL} %place
          call i32 (ptr, ...) @printf(ptr @format, i64 %value)
          %next_i = add i64 %i, 1
          %more = icmp ult i64 %next_i, {count * len(rows)}
          br i1 %more, label %print, label %done
        done:
          ret i32 0
        }}"""
    return [*map(int, output("lli-22", "-O0", stdin=f"define {function}{main}").split())]


def main() -> None:
    tally, noise = Tally(), random.Random(0)
    for bits, length in SHAPES:
        body = Body(bits, length)
        body.integers()
        body.floats()
        lines, count = "\n".join(body.lines), len(body.results)
        function = f"void @run({GLOBAL} %out, {GLOBAL} %in) {{\n{lines}\nret void\n}}\n"
        # opt adds the suffixes and declarations of the intrinsics.
        kernel = f'target triple = "spirv64"\ndefine spir_kernel {function}'
        program = build(spirv(output("opt-22", "-S", stdin=kernel)))
        rows = list(inputs(noise, bits))
        expected, wrong = iter(on_host(function, count, rows)), {}
        for row in rows:
            flags = ["--kernel=run", "--groups=1", "--group-size=1", f"--arg=u64[{count}]"]
            found = launch(program, [*flags, f"--arg=u64[]:{','.join(map(str, row))}"])[0] or []
            for instruction, ours, theirs in zip(body.results, found, expected):
                if ours != theirs:
                    wrong[instruction] = f"{instruction}: {ours}, not {theirs}, for {row}"
        for instruction in set(body.results):
            tally.check(instruction not in wrong, wrong.get(instruction, ""))
    tally.finish()


if __name__ == "__main__":
    main()
