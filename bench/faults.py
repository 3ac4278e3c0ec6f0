#!/usr/bin/env python3
"""Scores clstress, and any peers, on the planted faults. Prints a Markdown table."""

import argparse
import statistics
from collections.abc import Sequence
from pathlib import Path

from peers import Peer, cts_tests, piglit_tests
from planted import Fault, Layer
from searches import COMMANDS, Score, Searcher

ROOT = Path(__file__).resolve().parent.parent
MANY_CONDITIONS = 3

Scores = dict[Fault, Score]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("faults", nargs="*", help="default: all")
    add("--build", type=Path, default=ROOT / "build")
    add("--known", type=Path, default=ROOT / "corpus/known/pocl-3.1.txt", help="the driver's bugs")
    add(
        "--searches",
        nargs="*",
        choices=COMMANDS,
        default=["run", "fuzz"],
        help="blind is fuzz without feedback",
    )
    add("--seeds", type=int, default=5)
    add("--first-seed", type=int, default=1)
    add("--seconds", type=float, default=10, help="of each search")
    add("--set", choices=["all", "tuning", "held-out"], default="all")
    add("--conditions", type=int, default=0, help="only faults that need at least this many")
    add("--whole", action="store_true", help="do not stop at the first finding")
    add(
        "--pairs",
        action="store_true",
        help="plant each with its neighbour by name; implies --whole",
    )
    add("--reproducers", action="store_true", help="build and run one C reproducer per fault")
    add("--verbose", action="store_true", help="print the signatures")
    add("--cts", type=Path, help="a build folder of the Khronos CTS")
    add("--piglit", type=Path, help="a folder with piglit's cl-* programs")
    add("--peer-timeout", type=float, default=60, help="for each of their tests")
    return parser.parse_args()


def chosen_faults(layer: Layer, arguments: argparse.Namespace) -> list[Fault]:
    faults = sorted(layer.faults(), key=lambda fault: fault.name)
    if unknown := set(arguments.faults) - {fault.name for fault in faults}:
        raise SystemExit(f"no such fault: {', '.join(sorted(unknown))}")
    return [
        fault
        for fault in faults
        if (not arguments.faults or fault.name in arguments.faults)
        and fault.conditions >= arguments.conditions
        and arguments.set in ("all", "held-out" if fault.held_out else "tuning")
    ]


def median_cell(values: Sequence[float]) -> str:
    return f"{statistics.median(values):.0f}" if values else "-"


def cells(fault: Fault, scores: Sequence[Score]) -> list[str]:
    row = [fault.name + (" (held out)" if fault.held_out else ""), str(fault.conditions)]
    for score in scores:
        seconds = f"{score.median_seconds():.2f}".replace("inf", "-")
        row += [f"{len(score.firsts)}/{score.runs}", seconds]
    firsts = [finding for score in scores for finding in score.firsts]
    return [
        *row,
        median_cell([finding["operations"] for finding in firsts]),
        median_cell([finding["shrinking"]["executions"] for finding in firsts]),
    ]


def print_totals(name: str, scores: Sequence[Score]) -> None:
    firsts = [finding for score in scores for finding in score.firsts]
    operations = [finding["operations"] for finding in firsts]
    shrinking = [finding["shrinking"]["seconds"] for finding in firsts]
    print(
        f"\n{name}: found in {len(firsts)} of {sum(s.runs for s in scores)} runs;"
        f" {sum(len(s.firsts) == s.runs for s in scores)} of {len(scores)} faults under every seed,"
        f" {sum(bool(s.firsts) for s in scores)} under some,"
        f" {sum(len(s.signatures) == 1 for s in scores)} always with one signature;"
        f" median {statistics.median(s.median_seconds() for s in scores):.2f} s to find;"
        f" operations median {median_cell(operations)}, most {max(operations, default=0)};"
        f" median {statistics.median(shrinking or [0]):.2f} s to shrink"
    )


def print_comparison(guided: Scores, blind: Scores, limit: float) -> None:
    """By geometric means, in which a miss counts as the whole search."""
    faults = [fault for fault in guided if fault.conditions >= MANY_CONDITIONS]
    if not faults:
        return
    ratios = [
        statistics.geometric_mean(blind[fault].times(limit))
        / statistics.geometric_mean(guided[fault].times(limit))
        for fault in faults
    ]
    totals = [sum(sum(s[fault].times(limit)) for fault in faults) for s in (guided, blind)]
    print(
        f"\nWith {MANY_CONDITIONS} or more conditions, feedback is sooner on"
        f" {sum(ratio > 1 for ratio in ratios)} of {len(faults)} faults, and"
        f" {statistics.geometric_mean(ratios):.2f} times as fast;"
        f" it searched for {totals[0]:.0f} s in all, against {totals[1]:.0f} s"
    )


def main() -> None:
    arguments = parse_arguments()
    layer = Layer(arguments.build.resolve())
    faults = chosen_faults(layer, arguments)
    suites = {"CTS": (arguments.cts, cts_tests), "piglit": (arguments.piglit, piglit_tests)}
    peers = {
        name: Peer(layer, tests(folder), arguments.peer_timeout)
        for name, (folder, tests) in suites.items()
        if folder
    }
    caught = {name: peer.caught(faults) for name, peer in peers.items()}

    whole = arguments.whole or arguments.pairs
    searcher = Searcher(layer, arguments.known, arguments.seconds, whole, arguments.reproducers)
    scores = {search: {fault: Score() for fault in faults} for search in arguments.searches}
    heads = ["fault", "conditions", *(head for search in scores for head in (search, "seconds"))]
    heads += ["operations", "shrink executions", *caught]
    print(f"| {' | '.join(heads)} |\n|{'---|' * len(heads)}", flush=True)
    together = 2 if arguments.pairs else 1
    for group in (faults[i : i + together] for i in range(0, len(faults), together)):
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
            for search, column in scores.items():
                searcher.search(search, {fault: column[fault] for fault in group}, seed)
        for fault in group:
            own = [column[fault] for column in scores.values()]
            row = cells(fault, own) + ["yes" if fault in c else "no" for c in caught.values()]
            print(f"| {' | '.join(row)} |", flush=True)
            if arguments.verbose:
                for signature in sorted({name for score in own for name in score.signatures}):
                    print(f"    {signature}", flush=True)

    for search, column in scores.items():
        print_totals(search, list(column.values()))
    if arguments.reproducers and "run" in scores:
        print(f"\n{sum(s.reproducers_right for s in scores['run'].values())} reproducers right")
    if "fuzz" in scores and "blind" in scores:
        print_comparison(scores["fuzz"], scores["blind"], arguments.seconds)
    for name, found in caught.items():
        print(f"\n{name}: {len(found)} caught")
    if len(caught) > 1:
        print(f"\n{' and '.join(caught)}: {len(set().union(*caught.values()))} caught between them")


if __name__ == "__main__":
    main()
