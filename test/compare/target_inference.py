"""Compares `infer-address-spaces` with LLVM's pass on generated kernels and on real ones.

We may leave no more flat accesses than LLVM does.
"""

import random
import re

from harness import WAVEFOLD_OPT, Tally, each, output, real_kernels

HEADER = """target triple = "amdgcn-amd-amdhsa"
@tile = addrspace(3) global [64 x i32] poison
@table = addrspace(1) global [64 x i32] zeroinitializer
"""
SOURCES = {
    "lds": ["%lds", "addrspacecast (ptr addrspace(3) @tile to ptr)"],
    "private": ["%private"],
    "global": ["%global", "%flat", "addrspacecast (ptr addrspace(1) @table to ptr)"],
}
USES = [
    "{v} = load i32, ptr {p}",
    "store i32 %n, ptr {p}",
    "store volatile i32 %n, ptr {p}",
    "store ptr {q}, ptr {p}",
    "{v} = atomicrmw add ptr {p}, i32 1 monotonic",
    "{v} = cmpxchg ptr {p}, i32 0, i32 1 monotonic monotonic",
    "{v} = load atomic i32, ptr {p} monotonic, align 4",
    "call void @llvm.memcpy.p0.p0.i64(ptr {p}, ptr {q}, i64 8, i1 false)",
    "call void @llvm.memset.p0.i64(ptr {p}, i8 0, i64 8, i1 false)",
    "{v} = icmp eq ptr {p}, {q}",
    "{v} = call i1 @llvm.amdgcn.is.shared(ptr {p})",
]
ACCESS = r"(?m)^.*\b(?:load|store|atomicrmw|cmpxchg|call void @llvm\.mem).*$"


def kernel(seed: int) -> str:
    rng = random.Random(seed)
    pools = {space: list(names) for space, names in SOURCES.items()}
    lines = [
        f"define amdgpu_kernel void @k{seed}(ptr %flat, ptr addrspace(1) %g, i32 %n, i1 %c) {{",
        "b:",
        "%slot = alloca [64 x i32], addrspace(5)",
        "%private = addrspacecast ptr addrspace(5) %slot to ptr",
        "%lds = addrspacecast ptr addrspace(3) @tile to ptr",
        "%global = addrspacecast ptr addrspace(1) %g to ptr",
    ]
    block = "b"
    for n in range(24):
        pool, v = rng.choice([*pools.values()]), f"%v{n}"
        others = rng.choice([pool] * 6 + [["null"], ["poison"], rng.choice([*pools.values()])])
        p, q = rng.choice(pool), rng.choice(others)
        flag = rng.choice(["", "inbounds"])
        step = rng.choice(["offset", "select", "loop", "branch", *["use"] * 5])
        if step == "use":
            lines.append(rng.choice(USES).format(v=v, p=p, q=q))
            continue
        if step == "offset":
            lines.append(f"{v} = getelementptr {flag} i32, ptr {p}, i32 {rng.choice(['%n', 3])}")
        elif step == "select":
            lines.append(f"{v} = select i1 %c, ptr {p}, ptr {q}")
        elif step == "branch":
            lines += [f"br i1 %c, label %a{n}, label %b{n}", f"a{n}:", f"br label %b{n}", f"b{n}:"]
            lines.append(f"{v} = phi ptr [ {p}, %{block} ], [ {q}, %a{n} ]")
            block = f"b{n}"
        else:
            lines += [f"br label %a{n}", f"a{n}:"]
            lines.append(f"{v} = phi ptr [ {p}, %{block} ], [ {v}.next, %a{n} ]")
            lines += [
                f"store i32 0, ptr {v}",
                f"{v}.next = getelementptr {flag} i32, ptr {v}, i64 1",
            ]
            lines += [f"br i1 %c, label %a{n}, label %b{n}", f"b{n}:"]
            block = f"b{n}"
        pool.append(v)
    return "\n".join([*lines, "ret void", "}\n"])


def flat_accesses(module: str) -> list[int]:
    """For each function, the flat pointers that its accesses go through."""
    counts = []
    for function in module.split("\ndefine ")[1:]:
        count = 0
        for line in re.findall(ACCESS, function.split("\n}")[0]):
            if "@llvm.mem" in line:
                count += line.split("(")[0].count(".p0")
            else:
                # Outside parentheses, the address is the first pointer of an atomic update and else the last.
                outside = line
                while (
                    inner := re.sub(r"(?<!addrspace)\((?:[^()]|addrspace\(\d+\))*\)", "", outside)
                ) != outside:
                    outside = inner
                spaces = re.findall(r"\bptr( addrspace\()?", outside)
                count += (
                    bool(spaces) and not spaces[0 if re.search("atomicrmw|cmpxchg", line) else -1]
                )
        counts.append(count)
    return counts


def compare(source: str) -> list[list[int]]:
    """The flat accesses of the input, of our output and of LLVM's."""
    ours = output(WAVEFOLD_OPT, "--passes=infer-address-spaces", stdin=source)
    theirs = output("opt-22", "-S", "-passes=infer-address-spaces", stdin=source)
    return [flat_accesses(text) for text in (source, output("opt-22", "-S", stdin=ours), theirs)]


def main() -> None:
    tally = Tally()
    generated = [("generated", HEADER + "".join(map(kernel, range(500))))]
    real = [(file.name, file.read_text()) for file in real_kernels()]
    for title, inputs in (("generated", generated), ("real", real)):
        results = each(compare, [text for _, text in inputs])
        for (name, _), (_, ours, theirs) in zip(inputs, results, strict=True):
            worse = [n for n, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a > b]
            tally.check(
                not worse, f"{name}: more flat accesses than LLVM in functions {worse[:10]}"
            )
        before, left, left_by_llvm = (sum(sum(result[n]) for result in results) for n in range(3))
        print(f"{title}: of {before} flat accesses we leave {left} and LLVM {left_by_llvm}")
    tally.finish()


if __name__ == "__main__":
    main()
