"""Compares the simulator's arithmetic with LLVM's constant folder, on seeded operands.

A kernel stores the result of each expression. It runs as written, and as `opt` folded it.
"""

import json
import random
import struct
from collections.abc import Iterator

from harness import WAVEFOLD_RUN, Tally, output

WIDTHS = [1, 4, 8, 13, 16, 32, 48, 64, 96, 128]
INTEGER_OPS = [
    "add",
    "sub",
    "mul",
    "and",
    "or",
    "xor",
    "shl",
    "lshr",
    "ashr",
    "udiv",
    "urem",
    "sdiv",
    "srem",
]
INTEGER_INTRINSICS = ["umin", "umax", "smin", "smax"]
NARROW_INTRINSICS = ["uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"]
INTEGER_PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]
FLOATS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}
FLOAT_PREDICATES = [
    "oeq",
    "ogt",
    "oge",
    "olt",
    "ole",
    "one",
    "ord",
    "ueq",
    "ugt",
    "uge",
    "ult",
    "ule",
    "une",
    "uno",
]
UNARY_FLOAT = ["fabs", "floor", "ceil", "trunc", "round", "roundeven"]
BINARY_FLOAT = ["minimum", "maximum", "minimumnum", "maximumnum", "copysign"]
SLOT = 16

numbers = random.Random(0)


def integer(width: int) -> str:
    top = 1 << (width - 1)
    value = numbers.choice([0, 1, 3, -1, top, top - 1, *[numbers.getrandbits(width)] * 4])
    return str((value + top) % (2 * top) - top)


def real(kind: str) -> str:
    value = numbers.choice([0.0, -0.0, 2.5, -3.5, float("inf"), float("nan"), 2.0**-20])
    value = numbers.choice([value, numbers.uniform(-4, 4), numbers.uniform(-6e4, 6e4)])
    if kind == "half":
        return "0xH" + struct.pack(">e", value).hex()
    if kind == "bfloat":
        return "0xR" + struct.pack(">f", value).hex()[:4]
    if kind == "float":
        (value,) = struct.unpack(">f", struct.pack(">f", value))
    return "0x" + struct.pack(">d", value).hex()


def call(result: str, name: str, *arguments: str) -> tuple[str, str]:
    return result, f"call {result} @llvm.{name}({', '.join(arguments)})"


def integer_expressions(width: int) -> Iterator[tuple[str, str]]:
    kind = f"i{width}"

    def operand() -> str:
        return f"{kind} {integer(width)}"

    for op in INTEGER_OPS:
        right = str(numbers.randrange(width)) if "sh" in op else integer(width)
        if not (op[1:] in ("div", "rem") and right in ("0", "-1")):
            yield kind, f"{op} {operand()}, {right}"
    yield "i1", f"icmp {numbers.choice(INTEGER_PREDICATES)} {operand()}, {integer(width)}"
    for other in WIDTHS:
        if other != width:
            cast = "trunc" if other < width else numbers.choice(["zext", "sext"])
            yield f"i{other}", f"{cast} {operand()} to i{other}"
    for name in INTEGER_INTRINSICS + (NARROW_INTRINSICS if width <= 64 else []):
        yield call(kind, name, operand(), operand())
    for name in ["ctlz", "cttz", "abs"]:
        yield call(kind, name, operand(), "i1 false")
    yield call(kind, "ctpop", operand())
    if width <= 64:
        yield call(kind, "bitreverse", operand())
        yield call(kind, numbers.choice(["fshl", "fshr"]), operand(), operand(), operand())
        for target in FLOATS:
            yield target, f"{numbers.choice(['sitofp', 'uitofp'])} {operand()} to {target}"
    if width % 16 == 0:
        yield f"<{width // 16} x i16>", f"bitcast {operand()} to <{width // 16} x i16>"


def float_expressions(kind: str) -> Iterator[tuple[str, str]]:
    def operand() -> str:
        return f"{kind} {real(kind)}"

    for op in ["fadd", "fsub", "fmul", "fdiv", "frem"]:
        yield kind, f"{op} {operand()}, {real(kind)}"
    yield "i1", f"fcmp {numbers.choice(FLOAT_PREDICATES)} {operand()}, {real(kind)}"
    for other, width in FLOATS.items():
        if width != FLOATS[kind]:
            yield other, f"{'fptrunc' if width < FLOATS[kind] else 'fpext'} {operand()} to {other}"
    for name in UNARY_FLOAT:
        yield call(kind, name, operand())
    for name in BINARY_FLOAT:
        yield call(kind, name, operand(), operand())
    yield call(kind, "fma", operand(), operand(), operand())
    yield call(kind, "ldexp", operand(), f"i32 {numbers.randrange(-160, 160)}")
    yield call("i1", "is.fpclass", operand(), f"i32 {numbers.randrange(1024)}")
    yield call("i13", numbers.choice(["fptosi.sat", "fptoui.sat"]), operand())


def kernel(expressions: list[tuple[str, str]]) -> str:
    lines = ['target triple = "amdgcn-amd-amdhsa"', "define void @all(ptr addrspace(1) %out) {"]
    for index, (kind, text) in enumerate(expressions):
        lines.append(f"%v{index} = {text}")
        stored = f"%v{index}"
        if kind in FLOATS:
            # Which NaN an operation gives is not specified.
            lines.append(f"%nan{index} = fcmp uno {kind} %v{index}, 0.0")
            lines.append(f"%s{index} = select i1 %nan{index}, {kind} 48.0, {kind} %v{index}")
            stored = f"%s{index}"
        lines.append(f"%p{index} = getelementptr i8, ptr addrspace(1) %out, i32 {SLOT * index}")
        lines.append(f"store {kind} {stored}, ptr addrspace(1) %p{index}, align 1")
    return "\n".join([*lines, "ret void", "}", ""])


def results(module: str, count: int) -> list[bytes]:
    flags = ["--kernel=all", "--group-size=1", f"--arg=u8[{SLOT * count}]", "--json"]
    stored = bytes(json.loads(output(WAVEFOLD_RUN, "-", *flags, stdin=module))["args"][0])
    return [stored[start : start + SLOT] for start in range(0, len(stored), SLOT)]


def main() -> None:
    expressions: list[tuple[str, str]] = []
    for _ in range(10):
        expressions += [each for width in WIDTHS for each in integer_expressions(width)]
        expressions += [each for kind in list(FLOATS) * 2 for each in float_expressions(kind)]
    written = output("opt-22", "-S", stdin=kernel(expressions))
    folded = output("opt-22", "-S", "-passes=instsimplify", stdin=written)
    tally = Tally()
    pairs = zip(results(written, len(expressions)), results(folded, len(expressions)), strict=True)
    unfolded = {line.split()[0] for line in folded.splitlines() if line.startswith("  %v")}
    for index, ((_, text), (ours, theirs)) in enumerate(zip(expressions, pairs, strict=True)):
        if f"%v{index}" not in unfolded:
            tally.check(ours == theirs, f"{text}: {ours.hex()}, not {theirs.hex()}")
    tally.finish()


if __name__ == "__main__":
    main()
