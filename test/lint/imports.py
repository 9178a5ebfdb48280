"""Fails if files of one crate import each other in a circle, or a crate imports against the flow."""

import re
import sys
import tomllib
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Each folder may use those before it. Those on one line may not use each other.
FLOW = [
    ["dialects/target"],
    ["dialects"],
    ["dialects/spirv", "rewrites/engine"],
    ["rewrites/pass"],
    ["rewrites/analysis"],
    ["rewrites/canonical"],
    ["rewrites/memory"],
    ["rewrites/wave"],
    ["rewrites/atomics", "rewrites/lds", "rewrites/spirv"],
    ["rewrites/pipeline"],
    ["tools/formats/ll", "tools/formats/mlir", "tools/formats/spirv", "tools/sim"],
    ["tools/wavefold"],
    ["tools/mlir"],
]
NO_REWRITES = ("tools/formats/", "tools/sim")

Module = tuple[str, ...]


def spelled_out(tree: str) -> Iterator[list[str]]:
    """The paths of a `use` tree such as `a::{b, c::d as e}`."""
    stack: list[list[str]] = [[]]
    path: list[str] = []
    for token in re.findall(r"\w+|[{},*]", re.sub(r" as \w+", "", tree)) + [","]:
        if token == "{":
            stack.append(stack[-1] + path)
        elif token not in ",}":
            path.append(token)
            continue
        elif path:
            yield stack[-1] + path
        if token == "}":
            stack.pop()
        path = []


def code_of(file: Path) -> str:
    """The file without its tests, strings and comments."""
    code = file.read_text().split("#[cfg(test)]\nmod tests {")[0]
    return re.sub(r"""//.*|'\\?"'|"(?:[^"\\]|\\[\s\S])*\"""", "", code)


class Crate:
    def __init__(self, folder: Path) -> None:
        self.files: dict[Module, Path] = {}
        for file in sorted((folder / "src").rglob("*.rs")):
            parts = file.relative_to(folder / "src").with_suffix("").parts
            if "tests" not in parts and parts[0] != "bin":
                self.files[parts[:-1] if parts[-1] in ("mod", "lib") else parts] = file
        self.code = {module: code_of(file) for module, file in self.files.items()}
        self.uses = {
            module: [
                path for tree in re.findall(r"\buse ([^;]+);", code) for path in spelled_out(tree)
            ]
            for module, code in self.code.items()
        }

    def home(self, module: Module, path: list[str]) -> Module | None:
        """The module that defines what `path` names in `module`, through any re-exports."""
        if path[0] not in ("crate", "super", "self") and (*module, path[0]) not in self.files:
            return None
        for name in path:
            if name in ("crate", "super", "self"):
                module = {"crate": (), "super": module[:-1], "self": module}[name]
            elif (*module, name) in self.files:
                module = (*module, name)
            else:
                brought = next((use for use in self.uses[module] if use[-1] == name), None)
                return module if brought is None or brought == path else self.home(module, brought)
        return module

    def imports(self, module: Module) -> set[Module]:
        code = re.sub(r"\bpub(\([^)]*\))? use [^;]+;", "", self.code[module])
        trees = re.findall(r"\buse ([^;]+);", code)
        paths = [path for tree in trees for path in spelled_out(tree)]
        rest = re.sub(r"\buse [^;]+;", "", code)
        paths += [path.split("::") for path in re.findall(r"(?<![:\w$])[a-z_]+(?:::\w+)+", rest)]
        # What a file re-exports, it imports only if its own code names it.
        paths += [use for use in self.uses[module] if re.search(rf"\b{re.escape(use[-1])}\b", rest)]
        homes = (self.home(module, path) for path in paths if path[-1] != "*")
        return {home for home in homes if home is not None and home != module}

    def circles(self) -> Iterator[str]:
        graph = {module: self.imports(module) for module in self.files}
        while True:
            try:
                TopologicalSorter(graph).prepare()
                return
            except CycleError as error:
                circle: list[Module] = error.args[1][::-1]
                graph[circle[-2]].discard(circle[-1])
                yield " -> ".join("/".join(module) or "lib" for module in circle)


def faults() -> Iterator[str]:
    rows = {folder: row for row, folders in enumerate(FLOW) for folder in folders}
    manifests = {
        folder: tomllib.loads((ROOT / folder / "Cargo.toml").read_text()) for folder in rows
    }
    folders = {manifest["package"]["name"]: folder for folder, manifest in manifests.items()}
    for folder, manifest in manifests.items():
        for used in (
            folders[name]
            for name in manifest.get("dependencies", {})
            if name.startswith("wavefold")
        ):
            if (
                rows[used] >= rows[folder]
                or folder.startswith(NO_REWRITES)
                and used.startswith("rewrites/")
            ):
                yield f"{folder} uses {used}"
        yield from (f"{folder}: {circle}" for circle in Crate(ROOT / folder).circles())


if __name__ == "__main__":
    found = list(faults())
    print(*found, f"{len(found)} imports go against the flow", sep="\n")
    sys.exit(1 if found else 0)
