#!/usr/bin/env python3
"""Plants five faults at once, beside the driver's own bugs, and counts the bugs that are reported."""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from planted import Fault, Layer
from searches import Searcher

ROOT = Path(__file__).resolve().parent.parent
# These need thousands of calls in one process, which no worker lives to make among crashes.
NEED_HISTORY = {"map-slots-exhausted", "write-staging-wrap"}
# These fail only now and then, or let a command overtake one that it must wait for.
RACES = {
    "write-flaky-short",
    "launch-flaky-last-group",
    "read-ignores-other-queue",
    "wait-list-three-slots",
    "wait-list-own-queue-collapsed",
}


def draw_set(faults: list[Fault], number: int) -> list[Fault]:
    """Two crashes, one race and two others."""
    draw = random.Random(number)
    crashes = [fault for fault in faults if fault.kind == "crash"]
    races = [fault for fault in faults if fault.name in RACES]
    # A leak is an advisory, and so is not among the bugs that are counted.
    others = [
        f
        for f in faults
        if f not in crashes + races and f.name not in NEED_HISTORY and f.kind != "leak"
    ]
    return [*draw.sample(crashes, 2), races[number % len(races)], *draw.sample(others, 2)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default=ROOT / "build")
    add("--known", type=Path, default=ROOT / "corpus/known/pocl-3.1.txt", help="the driver's bugs")
    add("--sets", type=int, default=10)
    add("--first-set", type=int, default=1)
    add("--seeds", type=int, default=5)
    add("--seconds", type=float, default=20, help="of each search")
    arguments = parser.parse_args()
    layer = Layer(arguments.build.resolve())
    searcher = Searcher(layer, arguments.known, arguments.seconds, whole=True, reproducers=False)
    faults = sorted(layer.faults(), key=lambda fault: fault.name)

    print("| faults | faults found | new findings |\n|---|---|---|", flush=True)
    runs = complete = exact = 0
    for number in range(arguments.first_set, arguments.first_set + arguments.sets):
        planted = draw_set(faults, number)
        found, reported, notes = [], [], []
        for seed in range(1, arguments.seeds + 1):
            with tempfile.TemporaryDirectory() as folder:
                out = Path(folder) / "out"
                blamed = searcher.findings("run", planted, 100 * number + seed, out)
                findings = json.loads((out / "summary.json").read_text())["findings"]
            found.append(sum(bool(own) for own in blamed.values()))
            reported.append(sum(not finding["known"] for finding in findings))
            for fault, own in blamed.items():
                if len(own) != 1:
                    notes.append(f"seed {seed}: {fault.name}: {[f['signature'] for f in own]}")
            runs += 1
            complete += found[-1] == len(planted)
            exact += found[-1] == reported[-1] == len(planted)
        names = ", ".join(fault.name for fault in planted)
        cells = (" ".join(map(str, counts)) for counts in (found, reported))
        print(f"| {names} | {' | '.join(cells)} |", flush=True)
        for note in notes:
            print(note, file=sys.stderr)
    print(f"\nAll five found in {complete} of {runs} runs, and as exactly five bugs in {exact}")


if __name__ == "__main__":
    main()
