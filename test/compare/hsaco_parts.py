"""A code object that was linked from parts, beside the one that llc makes of the whole module.

AMD's own reader, libamd-comgr2, must find the same kernels with the same resources, and each
function must have the same instructions. Takes `.ll` files in place of its own choice.
"""

import ctypes
import re
import sys
import tempfile
from pathlib import Path
from typing import TypeAlias

from harness import ROOT, WAVEFOLD_OPT, Tally, output, real_kernels

Node: TypeAlias = "str | list[Node] | dict[str, Node]"
Handle = ctypes.c_uint64
EXECUTABLE = 8
STRING, MAP = 1, 2
FLAGS = ["--mcpu", "gfx90a", "--passes", "default"]

output(ROOT / "test" / "install", "libamd-comgr2")
COMGR = ctypes.CDLL("libamd_comgr.so.2")


def call(name: str, *arguments: object) -> None:
    if status := getattr(COMGR, f"amd_comgr_{name}")(*arguments):
        raise RuntimeError(f"amd_comgr_{name} failed with {status}")


def read_node(node: Handle) -> Node:
    kind, size = ctypes.c_int(), ctypes.c_size_t()
    call("get_metadata_kind", node, ctypes.byref(kind))
    if kind.value == STRING:
        call("get_metadata_string", node, ctypes.byref(size), None)
        text = ctypes.create_string_buffer(size.value)
        call("get_metadata_string", node, ctypes.byref(size), text)
        return text.value.decode()
    if kind.value == MAP:
        entries: dict[str, Node] = {}

        def visit(key: int, value: int, _: object) -> int:
            entries[str(read_node(Handle(key)))] = read_node(Handle(value))
            return 0

        visitor = ctypes.CFUNCTYPE(ctypes.c_int, Handle, Handle, ctypes.c_void_p)(visit)
        call("iterate_map_metadata", node, visitor, None)
        return entries
    call("get_metadata_list_size", node, ctypes.byref(size))
    items = [Handle() for _ in range(size.value)]
    for index, item in enumerate(items):
        call("index_list_metadata", node, ctypes.c_size_t(index), ctypes.byref(item))
    return [read_node(item) for item in items]


def kernels(code_object: Path) -> list[str]:
    """The metadata of each kernel, as a loader sees it."""
    data, root, content = Handle(), Handle(), code_object.read_bytes()
    call("create_data", EXECUTABLE, ctypes.byref(data))
    call("set_data", data, ctypes.c_size_t(len(content)), content)
    call("get_data_metadata", data, ctypes.byref(root))
    metadata = read_node(root)
    assert isinstance(metadata, dict)
    return sorted(map(str, metadata["amdhsa.kernels"]))


def functions(code_object: Path) -> set[tuple[str, str]]:
    """Each function with its instructions, but for padding and distances to other symbols."""
    text = output("llvm-objdump-22", "-d", "--no-leading-addr", code_object)
    text = re.sub(r"\s*//.*", "", text)
    distance = r"(s_getpc_b64.*\n(?:.*\n){0,2}?\s*s_add_u32 \S+ \S+).*\n(\s*s_addc_u32 \S+ \S+).*"
    found = re.findall(r"(?m)^<(.*)>:\n((?:\t.*\n)*)", re.sub(distance, r"\1\n\2", text))
    end = r"(?s)(.*(s_endpgm|s_setpc_b64|s_branch)[^\n]*).*"
    return {(name, re.sub(end, r"\1", body)) for name, body in found}


def compare(tally: Tally, module: Path, folder: Path) -> int:
    """Returns the number of parts."""
    parts, whole_object, whole = folder / "parts", folder / "whole.o", folder / "whole"
    output(WAVEFOLD_OPT, module, *FLAGS, "--emit", "hsaco", "-o", parts)
    output(WAVEFOLD_OPT, module, *FLAGS, "--emit", "obj", "-o", whole_object)
    output("ld.lld-22", "-shared", whole_object, "-o", whole)
    listed, code = kernels(whole), functions(whole)
    tally.check(bool(listed) and kernels(parts) == listed, f"{module.name}: the kernels differ")
    changed = sorted({name for name, _ in functions(parts) ^ code})
    tally.check(bool(code) and not changed, f"{module.name}: other code in {changed}")
    count = output("llvm-readelf-22", "--notes", parts).count("NT_AMDGPU_METADATA")
    print(f"{module.name}: {len(listed)} kernels in {count} parts")
    return count


def main() -> None:
    tally = Tally()
    with tempfile.TemporaryDirectory() as name:
        folder, modules = Path(name), [Path(path) for path in sys.argv[1:]]
        if not modules:
            generator = ROOT / "test" / "driver" / "Inputs" / "kernels.py"
            for calls in ["direct", "indirect"]:
                modules.append(folder / f"{calls}.ll")
                modules[-1].write_text(output(sys.executable, generator, f"--{calls}"))
            chosen = ["rocprim", "darktable-bilateral-debug", "darktable-bilateral-O0"]
            modules += [path for path in real_kernels() if path.stem in chosen]
        counts = [compare(tally, module, folder) for module in modules]
        tally.check(max(counts) > 1, "no module was cut")
    tally.finish()


if __name__ == "__main__":
    main()
