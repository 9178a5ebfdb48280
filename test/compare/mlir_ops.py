#!/usr/bin/env python3
"""Checks the writer's table of intrinsic ops against MLIR's own op definitions."""

import argparse
import difflib
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

TABLE = Path(__file__).resolve().parents[2] / "tools/formats/mlir/src/intrinsics/ops.txt"
HEADER = """\
# MLIR 22's ops that stand for one intrinsic each. `test/compare/mlir_ops.py --write` makes this
# file. A line has the op, the number of the intrinsic's arguments (* for any), the number of its
# type suffixes, each argument that is an attribute (position=name), and some of these words:
#   result      it has one                  scalar    it takes no vectors
#   fastmath    it holds fast-math flags    range     it holds the range of its result
#   aliasing    it holds scopes and TBAA    groups    it holds access groups
#   attributes  it holds the attributes of its operands and result
"""
DEFINITIONS = """\
include "mlir/Dialect/LLVMIR/LLVMIntrinsicOps.td"
include "mlir/Dialect/LLVMIR/ROCDLOps.td"
"""
# The result count, overloaded results and operands, and the positions and names of immediates.
BUILDER = re.compile(r"Intrinsic::\w+,(\d),\{(.*?)\},\{(.*?)\},\{(.*?)\},\{(.*)\}\)")
# Families that AMDGPU code has no use for, or whose ops are narrower than their intrinsics.
LEFT_OUT = re.compile(
    r"\.(vp|coro|matrix|masked|experimental|eh|invariant|dbg)\.|annotation|probability"
)
TRAITS = {
    "fastmathFlags": "fastmath",
    "range": "range",
    "alias_scopes": "aliasing",
    "access_groups": "groups",
    "arg_attrs": "attributes",
}
COMPANIONS = {"noalias_scopes", "tbaa", "res_attrs"}
SCALAR_CONSTRAINTS = {"AnySignlessInteger", "LLVM_AnyFloat"}


def table_line(records: dict[str, Any], record: dict[str, Any]) -> str | None:
    name = f"{records[record['opDialect']['def']]['name']}.{record['opName']}"
    builder = BUILDER.search(record["llvmBuilder"])
    if not builder or LEFT_OUT.search(name):
        return None
    results, result_overloads, operand_overloads, positions, attributes = builder.groups()
    immediates = list(
        zip(re.findall(r"\d+", positions), re.findall(r'"(\w+)"', attributes), strict=True)
    )

    words, arguments, is_variadic = set(), 0, False
    for constraint, argument in record["arguments"]["args"]:
        classes = records[constraint["def"]]["!superclasses"]
        if argument in TRAITS:
            words.add(TRAITS[argument])
        elif argument not in COMPANIONS:
            if "Attr" in classes and argument not in dict(immediates).values():
                return None
            arguments += 1
            is_variadic |= "Variadic" in classes
            if constraint["def"] in SCALAR_CONSTRAINTS:
                words.add("scalar")
    if results != "0":
        words.add("result")
    overloads = len(re.findall(r"\d+", f"{result_overloads} {operand_overloads}"))
    columns = [name, "*" if is_variadic else str(arguments), str(overloads)]
    return " ".join(columns + ["=".join(immediate) for immediate in immediates] + sorted(words))


def expected_table() -> str:
    include = subprocess.check_output(["llvm-config-22", "--includedir"], text=True).strip()
    dump = subprocess.check_output(
        ["llvm-tblgen-22", "--dump-json", "-I", include], input=DEFINITIONS, text=True
    )
    records = json.loads(dump)
    lines = [table_line(records, records[op]) for op in records["!instanceof"]["LLVM_IntrOpBase"]]
    return HEADER + "".join(sorted(f"{line}\n" for line in lines if line))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="bring the table up to date")
    expected = expected_table()
    if parser.parse_args().write:
        TABLE.write_text(expected)
    differences = list(
        difflib.unified_diff(TABLE.read_text().splitlines(), expected.splitlines(), lineterm="")
    )
    print("\n".join(differences) or "the table of intrinsic ops agrees with MLIR's definitions")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
