#!/usr/bin/env python3
"""Damages the reader's samples a token at a time, and compares our verdict with LLVM's.

What LLVM takes must round-trip. What it refuses must be refused with a position, or at the least
stay invalid: we do not know the rules of each attribute, intrinsic and metadata node.
"""

import argparse
import random
import re

import harness
from ll_round_trip import canonical

TOKEN = re.compile(r'c?"[^"]*"|[%@!#$]?[-\w.+]+:?|\S')
POSITION = re.compile(r":\d+:\d+")


def damage(text: str, rng: random.Random) -> tuple[str, str]:
    """The text with a token dropped, doubled or replaced, and the line where that happened."""
    tokens = list(TOKEN.finditer(text))
    token = rng.choice(tokens)
    alike = [other[0] for other in tokens if kind(other[0]) == kind(token[0])]
    new = rng.choice(
        ["", f"{token[0]} {token[0]}", rng.choice(tokens)[0], *rng.choices(alike, k=4)]
    )
    changed = f"{text[: token.start()]}{new}{text[token.end() :]}"
    return changed, changed.split("\n")[text.count("\n", 0, token.start())]


def kind(token: str) -> str:
    if re.fullmatch(r"i\d+|float|half|ptr|void", token):
        return "type"
    return "word" if token[0].isalpha() else "number" if token[0].isdigit() else token[0]


def llvm_form(text: str) -> list[str] | None:
    try:
        return canonical(text)
    except RuntimeError:
        return None


def fault(text: str) -> str:
    ours, theirs = harness.run(harness.WAVEFOLD_OPT, "-", stdin=text), llvm_form(text)
    if ours.returncode != 0:
        if ours.returncode != 1 or not POSITION.search(ours.stderr):
            return f"exit code {ours.returncode}: {ours.stderr[:300]}"
        return "" if theirs is None else f"LLVM takes what we refuse: {ours.stderr[:300]}"
    if llvm_form(ours.stdout) == theirs:
        return ""
    return "invalid input became valid" if theirs is None else "the round trip differs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    samples = sorted((harness.ROOT / "tools/formats/ll/tests/samples").glob("*.ll"))
    cases = [damage(rng.choice(samples).read_text(), rng) for _ in range(options.count)]
    tally = harness.Tally()
    for (_, line), found in zip(
        cases, harness.each(lambda case: fault(case[0]), cases), strict=True
    ):
        tally.check(not found, f"{found}\n  after the change to: {line}")
    tally.finish()


if __name__ == "__main__":
    main()
