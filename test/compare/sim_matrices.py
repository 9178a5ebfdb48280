"""Multiplies matrices with each family of MFMA and WMMA, and with Triton's split-K kernel, and
compares the products with those computed here.

Operands are spread over the lanes as the chips' manuals show them, element by element. The
simulator has its layouts the other way round, from the lane to the element.
"""

import json
import random
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import WAVEFOLD_OPT, WAVEFOLD_RUN, Tally, output, triton_kernels

Matrix = list[list[int]]
# From the block, row and column of a result to its lane and its element there.
Layout = Callable[[int, int, int], tuple[int, int]]

KERNEL = """
define amdgpu_kernel void @run(ptr addrspace(1) %as, ptr addrspace(1) %bs, ptr addrspace(1) %cs) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %pa = getelementptr {factor}, ptr addrspace(1) %as, i32 %id
  %pb = getelementptr {factor}, ptr addrspace(1) %bs, i32 %id
  %pc = getelementptr {total}, ptr addrspace(1) %cs, i32 %id
  %a = load {factor}, ptr addrspace(1) %pa
  %b = load {factor}, ptr addrspace(1) %pb
  %c = load {total}, ptr addrspace(1) %pc
  %d = call {total} @llvm.amdgcn.{name}({arguments})
  store {total} %d, ptr addrspace(1) %pc
  ret void
}}
"""
MFMA = "{0} %a, {0} %b, {1} %c, i32 0, i32 0, i32 0"
WMMA = "{0} %a, {0} %b, {1} %c"
SIGNED_WMMA = "i1 true, {0} %a, i1 true, {0} %b, {1} %c, i1 false"


@dataclass(frozen=True)
class Case:
    name: str
    chip: str
    lanes: int
    # The side of a block, the depth of the product, and the blocks.
    shape: tuple[int, int, int]
    # For the factors and then the result: the type of a lane's operand, and that of an element.
    factor: tuple[str, str]
    total: tuple[str, str]
    layout: Layout
    arguments: str = MFMA


def tall(block: int, i: int, j: int) -> tuple[int, int]:
    return 32 * (i // 4 % 2) + j, 16 * block + 4 * (i // 8) + i % 4


def square(block: int, i: int, j: int) -> tuple[int, int]:
    return 16 * (i // 4) + j, 4 * block + i % 4


def tiny(block: int, i: int, j: int) -> tuple[int, int]:
    return 4 * block + j, i


def row_by_row(rows: int, step: int = 1, first: int = 0) -> Layout:
    return lambda _, i, j: (16 * (i % rows) + j, i // rows * step + first)


def halves(_: int, i: int, j: int) -> tuple[int, int]:
    return 16 * (i // 8) + j, i % 8


def quarters(_: int, i: int, j: int) -> tuple[int, int]:
    return 32 * (i // 4 % 2) + 16 * (i // 8) + j, i % 4


def vector(count: int, element: str) -> tuple[str, str]:
    llvm = {"f16": "half", "bf16": "i16", "f32": "float", "f64": "double", "i32": "i32"}[element]
    return (f"<{count} x {llvm}>" if count > 1 else llvm), element


# fmt: off
CASES = [
    Case("mfma.f32.32x32x8f16", "gfx90a", 64, (32, 8, 1), vector(4, "f16"), vector(16, "f32"), tall),
    Case("mfma.f32.32x32x1f32", "gfx90a", 64, (32, 1, 2), vector(1, "f32"), vector(32, "f32"), tall),
    Case("mfma.f32.16x16x4f16", "gfx90a", 64, (16, 4, 4), vector(4, "f16"), vector(16, "f32"), square),
    Case("mfma.f32.4x4x4f16", "gfx90a", 64, (4, 4, 16), vector(4, "f16"), vector(4, "f32"), tiny),
    Case("mfma.f32.16x16x16bf16.1k", "gfx90a", 64, (16, 16, 1), vector(4, "bf16"), vector(4, "f32"), square),
    Case("mfma.f64.16x16x4f64", "gfx90a", 64, (16, 4, 1), vector(1, "f64"), vector(4, "f64"), row_by_row(4)),
    Case("mfma.i32.16x16x32.i8", "gfx942", 64, (16, 32, 1), ("i64", "i8"), vector(4, "i32"), square),
    Case("mfma.f32.16x16x32.fp8.fp8", "gfx942", 64, (16, 32, 1), ("i64", "fnuz"), vector(4, "f32"), square),
    Case("mfma.f32.32x32x16.f16", "gfx950", 64, (32, 16, 1), vector(8, "f16"), vector(16, "f32"), tall),
    Case("wmma.f32.16x16x16.f16", "gfx1100", 32, (16, 16, 1), vector(16, "f16"), vector(8, "f32"), row_by_row(2), WMMA),
    Case("wmma.f32.16x16x16.bf16", "gfx1100", 64, (16, 16, 1), vector(16, "bf16"), vector(4, "f32"), row_by_row(4), WMMA),
    Case("wmma.f16.16x16x16.f16", "gfx1100", 32, (16, 16, 1), vector(16, "f16"), vector(16, "f16"), row_by_row(2, 2, 1), WMMA + ", i1 true"),
    Case("wmma.i32.16x16x16.iu8", "gfx1100", 32, (16, 16, 1), ("<4 x i32>", "i8"), vector(8, "i32"), row_by_row(2), SIGNED_WMMA),
    Case("wmma.f32.16x16x16.f16", "gfx1200", 32, (16, 16, 1), vector(8, "f16"), vector(8, "f32"), halves, WMMA),
    Case("wmma.f32.16x16x16.f16", "gfx1200", 64, (16, 16, 1), vector(4, "f16"), vector(4, "f32"), quarters, WMMA),
    Case("wmma.f32.16x16x16.bf8.bf8", "gfx1200", 32, (16, 16, 1), ("<2 x i32>", "bf8"), vector(8, "f32"), halves, WMMA),
]
# fmt: on


def listed(element: str, values: list[int]) -> str:
    if element == "bf8":
        element, values = "u8", [struct.pack(">e", value)[0] for value in values]
    elif element == "fnuz":
        codes = {0: 0, 1: 0x40, 2: 0x48, 3: 0x4C}
        element, values = "u8", [codes[abs(value)] + 128 * (value < 0) for value in values]
    return f"--arg={element}[]:{','.join(map(str, values))}"


def matrix(numbers: random.Random, rows: int, columns: int) -> Matrix:
    return [[numbers.randint(-3, 3) for _ in range(columns)] for _ in range(rows)]


def dot(row: list[int], column: list[int]) -> int:
    return sum(a * b for a, b in zip(row, column, strict=True))


def spread(case: Case, lines: list[Matrix]) -> list[int]:
    """Each lane's share of the rows of A, or the columns of B. On gfx11 each has a whole one."""
    side, depth, blocks = case.shape
    each = depth if case.chip == "gfx1100" else depth * side * blocks // case.lanes
    starts = [(lane, lane // (side * blocks) * each % depth) for lane in range(case.lanes)]
    return [
        x for lane, k in starts for x in lines[lane // side % blocks][lane % side][k : k + each]
    ]


def results(*arguments: str | Path, module: str) -> Any:
    return json.loads(output(WAVEFOLD_RUN, "-", "--json", *arguments, stdin=module))["args"][2]


def check_instruction(case: Case, tally: Tally, numbers: random.Random) -> None:
    side, depth, blocks = case.shape
    rows, columns = ([matrix(numbers, side, depth) for _ in range(blocks)] for _ in range(2))
    places = [(b, i, j) for b in range(blocks) for i in range(side) for j in range(side)]
    each = int(case.total[0][1:].split()[0])
    addends = matrix(numbers, 1, each * case.lanes)[0]
    expected = addends.copy()
    for block, i, j in places:
        lane, element = case.layout(block, i, j)
        expected[lane * each + element] += dot(rows[block][i], columns[block][j])
    factor, total = case.factor[0], case.total[0]
    arguments = case.arguments.format(factor, total)
    module = KERNEL.format(name=case.name, factor=factor, total=total, arguments=arguments)
    buffers = [listed(case.factor[1], spread(case, lines)) for lines in (rows, columns)]
    flags = ["--kernel=run", f"--mcpu={case.chip}", f"--wave-size={case.lanes}"]
    found = results(*flags, *buffers, listed(case.total[1], addends), module=module)
    tally.check(found == expected, f"{case.name} on {case.chip} in waves of {case.lanes}")


def check_split_k(file: Path, tally: Tally, numbers: random.Random) -> None:
    """Tiles of 64 x 64, with K in steps of 32 over four workgroups."""
    m, n, k = 64, 128, 128
    a, b = matrix(numbers, m, k), matrix(numbers, k, n)
    expected = [dot(row, list(column)) for row in a for column in zip(*b, strict=True)]
    buffers = [listed("f16", [x for row in rows for x in row]) for rows in (a, b)]
    sizes = [f"--arg=i32:{size}" for size in (m, n, k)]
    flags = ["--kernel=splitk", "--groups=1,2,4", "--group-size=256", "--dynamic-lds=32768"]
    arguments = [*flags, *buffers, f"--arg=f32[{m * n}]", *sizes, "--arg=u64:0", "--arg=u64:0"]
    lowered = output(WAVEFOLD_OPT, file, "--passes=default")
    for form, module in (("as written", file.read_text()), ("lowered", lowered)):
        tally.check(results(*arguments, module=module) == expected, f"{file.name}, {form}")


def main() -> None:
    tally, numbers = Tally(), random.Random(0)
    for case in CASES:
        check_instruction(case, tally, numbers)
    for file in triton_kernels():
        if "splitk" in file.name:
            check_split_k(file, tally, numbers)
    tally.finish()


if __name__ == "__main__":
    main()
