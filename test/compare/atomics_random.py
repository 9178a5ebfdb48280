"""Random retry loops, counted loops, guards and histograms, most of them near misses.

Each is simulated before and after every pass. A loop that does not end must keep its atomic, each
rewrite must fire somewhere, and lowering the result again must add nothing.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from harness import WAVEFOLD_OPT, Tally, each, output, run

BATCH = 100
CHIPS = ["gfx803", "gfx90a", "gfx1030", "gfx1200"]
ORDERS = ["slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
KINDS = ["add", "sub", "and", "or", "xor", "max", "min", "umax", "umin"]
RELAXED = 'syncscope("agent") monotonic'
LAUNCH = ["--groups", "1", "--group-size", "8,3", "--max-steps", "4000"]
REWRITES = ["became one atomic", "accumulates", "for the wave", "each address", "only one lane"]
GLOBAL = "ptr addrspace(1)"


def comparison(random: Random, name: str, value: str, orders: list[str]) -> str:
    left, right = random.sample([value, "%v"], 2)
    return f"{name} = icmp {random.choice(orders)} i32 {left}, {right}"


def branch(random: Random, condition: str, *targets: str) -> str:
    first, second = targets
    if random.random() < 0.7:
        return f"br i1 {condition}, label {first}, label {second}"
    flipped = f"{condition}.not = xor i1 {condition}, true"
    return f"{flipped}\nbr i1 {condition}.not, label {second}, label {first}"


def retry_loop(random: Random) -> str:
    """Tests before, in and after a try, which agree with the stored value only by chance."""
    sign = random.choice("su")
    orders = [order for order in ORDERS if order[0] == sign] * 4 + ["eq", "ne", *ORDERS]
    is_own = random.random() < 0.5
    first = random.choice([f"load i32, {GLOBAL} %cell"] * 3 + ["add i32 %n, 1"])
    extreme = f"call i32 @llvm.{sign}{random.choice(['min', 'max'])}.i32(i32 %seen, i32 %v)"
    arithmetic = f"{random.choice(KINDS[:5])} i32 " + ", ".join(random.sample(["%seen", "%v"], 2))
    new = random.choice(["add i32 %v, 0"] * 2 + [extreme] * 2 + [arithmetic])
    stored = "%v" if new.endswith(", 0") else "%new"
    tests = random.choice([[], ["in"], ["in"], ["before", "after"], ["before", "after"], ["after"]])
    unchanged = f"%skip = icmp eq i32 {stored}, %seen"
    lines = [
        f"%cell = getelementptr i32, {GLOBAL} %p, i32 {'%id' if is_own else 0}",
        f"%first = {first}",
        comparison(random, "%enter", "%first", orders),
        branch(random, "%enter", "%loop", "%end") if "before" in tests else "br label %loop",
        "loop:",
        "%seen = phi i32 [ %first, %entry ], [ %found, %try ]",
        f"%new = {new}",
        random.choice([comparison(random, "%skip", "%seen", orders)] * 3 + [unchanged]),
        branch(random, "%skip", "%left", "%try") if "in" in tests else "br label %try",
        "try:",
        f"%pair = cmpxchg {GLOBAL} %cell, i32 %seen, i32 {stored} {RELAXED} monotonic",
        "%found = extractvalue { i32, i1 } %pair, 0",
        "%ok = "
        + random.choice(["extractvalue { i32, i1 } %pair, 1", "icmp eq i32 %found, %seen"]),
        comparison(random, "%beaten", "%found", orders),
        "%stop = " + random.choice(["or i1 %ok, %beaten", "select i1 %ok, i1 true, i1 %beaten"]),
        branch(random, "%stop" if "after" in tests else "%ok", "%done", "%loop"),
        "done:",
        "%result = select i1 %ok, i32 %seen, i32 %found",
        # On a shared cell, what a lane that leaves early saw depends on the schedule.
        f"store i32 %result, {GLOBAL} %slot" if is_own or not tests else "",
        "br label %left",
        "left:",
        "br label %end",
    ]
    return "\n".join(lines)


def counter_loop(random: Random) -> str:
    """A counter of four bits that may wrap, skip its bound or stand still."""
    bound = random.choice([str(random.randrange(-8, 8)), "%any", "%even"])
    tested = random.sample([random.choice(["%i", "%next"]), bound], 2)
    return f"""%any = trunc i32 %id to i4
        %even = and i4 %any, {random.choice([-2, -4])}
        br label %loop
        loop:
        %i = phi i4 [ {random.choice([0, 0, 1, 4, "%any"])}, %entry ], [ %next, %loop ]
        atomicrmw add {GLOBAL} %p, i32 %v {RELAXED}
        %next = {random.choice(["add", "sub"])} i4 %i, {random.choice([0, 1, 1, 2, 3, 4, -2, -8])}
        %more = icmp {random.choice([*ORDERS, "eq", "ne", "ne"])} i4 {tested[0]}, {tested[1]}
        br i1 %more, {", ".join(random.sample(["label %loop", "label %end"], 2))}"""


class Nest:
    """Counted loops and conditions around updates of a few cells, with jumps out of them."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.kinds = [random.choice(KINDS) for _ in range(3)]
        self.lines: list[str] = []
        self.names = 0

    def name(self) -> str:
        self.names += 1
        return f"n{self.names}"

    def condition(self, counters: list[str]) -> str:
        mixed, test = self.name(), self.name()
        source = self.random.choice(["%id", "%v", "%n"])
        self.lines += [
            f"%{mixed} = add i32 {source}, {self.random.choice(counters)}",
            f"%{test}.low = and i32 %{mixed}, 3",
            f"%{test} = icmp eq i32 %{test}.low, 0",
        ]
        return f"%{test}"

    def statements(self, counters: list[str], exits: list[str]) -> None:
        for _ in range(self.random.randint(1, 3)):
            roll, name = self.random.random(), self.name()
            if roll < 0.3 and len(exits) < 5 or len(exits) == 1:
                self.loop(name, counters, exits)
            elif roll < 0.45:
                test, target = self.condition(counters), self.random.choice(exits)
                self.lines += [f"br i1 {test}, label %{target}, label %{name}", f"{name}:"]
            elif roll < 0.6:
                test = self.condition(counters)
                self.lines += [f"br i1 {test}, label %{name}, label %{name}.end", f"{name}:"]
                self.access(name, counters)
                self.lines += [f"br label %{name}.end", f"{name}.end:"]
            else:
                self.access(name, counters)

    def loop(self, name: str, counters: list[str], exits: list[str]) -> None:
        self.lines += [
            f"br label %{name}.before\n{name}.before:\nbr label %{name}\n{name}:",
            f"%{name}.i = phi i32 [ 0, %{name}.before ], [ %{name}.next, %{name}.latch ]",
        ]
        self.statements([*counters, f"%{name}.i"], [*exits, f"{name}.latch", f"{name}.end"])
        self.lines += [
            f"br label %{name}.latch\n{name}.latch:",
            f"%{name}.next = add i32 %{name}.i, 1",
            f"%{name}.more = icmp slt i32 %{name}.next, {self.random.choice(['2', '3', '%v'])}",
            f"br i1 %{name}.more, label %{name}, label %{name}.end\n{name}.end:",
        ]

    def access(self, name: str, counters: list[str]) -> None:
        cell, counter = self.random.randrange(3), self.random.choice(counters)
        base = "%slot" if cell == 2 else "%p"
        self.lines.append(f"%{name}.p = getelementptr i32, {GLOBAL} {base}, i32 {cell % 2}")
        if cell == 2 and self.random.random() < 0.3:
            self.lines.append(f"store i32 {counter}, {GLOBAL} %{name}.p")
            return
        self.lines += [
            f"%{name}.v = xor i32 {counter}, {self.random.choice(['%v', '%n'])}",
            f"atomicrmw {self.kinds[cell]} {GLOBAL} %{name}.p, i32 %{name}.v {RELAXED}",
        ]


def loop_nest(random: Random) -> str:
    nest = Nest(random)
    nest.statements(["1"], ["end"])
    return "\n".join([*nest.lines, "br label %end"])


def guarded_histogram(random: Random) -> str:
    test = random.choice(["eq i32 %x, 0", "eq i32 %id, 3", "ne i32 %id, 3", "slt i32 %v, 3"])
    return f"""%test = icmp {test}
        br i1 %test, label %update, label %end
        update:
        %clamped = call i32 @llvm.umin.i32(i32 %id, i32 {random.choice([2, 7, 99])})
        %bin = urem i32 %clamped, {random.choice([1, 2, 4, 5, 9, 24])}
        %cell = getelementptr i32, {GLOBAL} %p, i32 {random.choice(["%bin", "%bin", "0"])}
        %old = atomicrmw {random.choice([*KINDS, "xchg"])} {GLOBAL} %cell, i32 %v {RELAXED}
        store i32 {random.choice(["%old", "%old", "1"])}, {GLOBAL} %slot
        br label %end"""


def kernel(seed: int) -> str:
    random = Random(seed)
    shape = random.choice([retry_loop] * 4 + [counter_loop, loop_nest] * 2 + [guarded_histogram])
    return f"""define amdgpu_kernel void @k{seed}({GLOBAL} noalias %p, {GLOBAL} %out, i32 %n) {{
        entry:
        %x = call i32 @llvm.amdgcn.workitem.id.x()
        %y = call i32 @llvm.amdgcn.workitem.id.y()
        %row = shl i32 %y, 3
        %id = add i32 %row, %x
        %slot = getelementptr i32, {GLOBAL} %out, i32 %id
        store i32 0, {GLOBAL} %slot
        %mixed = mul i32 %id, {random.choice([3, 5, 7])}
        %small = and i32 %mixed, 7
        %v = sub i32 %small, 3
        {shape(random)}
        end:
        ret void
        }}
        """


def check_batch(first: int) -> tuple[list[tuple[bool, str]], Counter[str]]:
    seeds = range(first, first + BATCH)
    text = 'target triple = "amdgcn-amd-amdhsa"\n' + "".join(map(kernel, seeds))
    flags = ["-", "--passes", "default", "--group-by-address"]
    flags += ["--mcpu", CHIPS[first // BATCH % len(CHIPS)]]
    cells = "i32[]:" + ",".join(str(Random(first + cell).randint(-3, 4)) for cell in range(24))
    arguments = ["--arg", cells, "--arg", "i32[24]", "--arg", "i32:1"]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        checks = ["--check", *LAUNCH, *arguments, "--report", "json", "--report-file", str(report)]
        lowered = run(WAVEFOLD_OPT, *flags, *checks, "--verify-each", stdin=text)
        if lowered.returncode != 0:
            return [(False, lowered.stderr[-600:])], Counter()
        remarks = json.loads(report.read_text())["remarks"]

    agreeing = set(re.findall(r"@(k\d+) agrees", lowered.stderr))
    fired = Counter(
        rewrite
        for remark in remarks
        for rewrite in REWRITES
        if rewrite in remark["message"] and remark["function"] in agreeing
    )
    moved = {remark["function"] for remark in remarks if remark["message"].endswith("the loop")}
    results = [
        (f"k{seed}" in agreeing or f"k{seed}" not in moved, f"the loop of @k{seed} may not end")
        for seed in seeds
    ]
    again = output(WAVEFOLD_OPT, *flags, stdin=lowered.stdout)
    grows = again.count("\n") > lowered.stdout.count("\n")
    return [*results, (not grows, f"a second run adds to the kernels from seed {first}")], fired


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=500, help="how many kernels")
    parser.add_argument("--show", type=int, metavar="SEED", help="only print this kernel")
    options = parser.parse_args()
    if options.show is not None:
        print(kernel(options.show))
        return

    tally, fired = Tally(), Counter[str]()
    for results, batch in each(check_batch, range(0, options.count, BATCH)):
        fired += batch
        for holds, failure in results:
            tally.check(holds, failure)
    print(dict(fired))
    for rewrite in REWRITES:
        tally.check(fired[rewrite] > 0, f"no kernel that ran has the remark `{rewrite}`")
    tally.finish()


if __name__ == "__main__":
    main()
