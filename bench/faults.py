#!/usr/bin/env python3
"""Scores clstress, and any peers, on the planted faults. Prints a Markdown table."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CTS_SUITES = {
    "buffers": [],
    "profiling": [],
    "events": [],
    "basic": [
        "arrayreadwrite",
        "arraycopy",
        "bufferreadwriterect",
        "enqueue_map_buffer",
        "hostptr",
        "global_work_offsets",
        "get_global_offset",
        "work_item_functions",
    ],
}
PIGLIT_PATTERNS = [
    "cl-api-*buffer*",
    "cl-api-*event*",
    "cl-api-*mem-object*",
    "cl-api-set-kernel-arg",
    "cl-custom-*",
]


@dataclass
class Fault:
    name: str
    conditions: int
    held_out: bool


@dataclass
class Score:
    """The runs of one search on one fault; each list has an entry per run that found it."""

    runs: int = 0
    seconds: list[float] = field(default_factory=list)
    operations: list[int] = field(default_factory=list)
    executions: list[int] = field(default_factory=list)
    shrink_seconds: list[float] = field(default_factory=list)
    signatures: set[str] = field(default_factory=set)
    reproducers_right: int = 0

    def median_seconds(self) -> float:
        """A miss counts as for ever."""
        return statistics.median(self.seconds + [float("inf")] * (self.runs - len(self.seconds)))

    def cells(self) -> list[str]:
        median = self.median_seconds()
        return [
            f"{len(self.seconds)}/{self.runs}",
            "-" if median == float("inf") else f"{median:.2f}",
        ]


class Bench:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.arguments = arguments
        self.build: Path = arguments.build.resolve()
        self.scratch = scratch
        self.peer_baselines: dict[tuple[str, ...], set[str]] = {}

    def environment(self, fault: str) -> dict[str, str]:
        layer = self.build / "libclstress_faults.so"
        return {**os.environ, "OPENCL_LAYERS": str(layer), "CLSTRESS_FAULTS": fault}

    def faults(self) -> list[Fault]:
        listing = subprocess.check_output([self.build / "clstress-list-faults"], text=True)
        rows = [line.split("\t") for line in listing.splitlines()]
        faults = [Fault(row[0], int(row[2]), row[3] == "1") for row in rows]
        wanted = self.arguments
        return [
            fault
            for fault in faults
            if (not wanted.faults or fault.name in wanted.faults)
            and fault.conditions >= wanted.conditions
            and wanted.set in ("all", "held-out" if fault.held_out else "tuning")
        ]

    def fails(self, command: list[Any], fault: str) -> int:
        return subprocess.run(
            command, env=self.environment(fault), capture_output=True, check=False
        ).returncode

    def search(self, command: list[str], fault: str, seed: int, score: Score) -> None:
        """One run. A finding is the fault's if its minimal case passes without the fault."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            out = Path(folder) / "out"
            known = Path(folder) / "known.txt"
            known.write_text(self.arguments.known.read_text())
            options = [
                "--seed",
                str(seed),
                "--time",
                self.arguments.time,
                "--known",
                known,
                "--out",
                out,
            ]
            stop = [] if self.arguments.whole else ["--fail-fast"]
            score.runs += 1
            for resume in range(8):
                self.fails([self.build / "clstress", *command, *options, *stop, "--resume"], fault)
                findings = [
                    f
                    for f in json.loads((out / "summary.json").read_text())["findings"]
                    if not f["known"]
                ]
                planted = [
                    f
                    for f in findings
                    if self.fails([self.build / "clstress", "replay", out / f["case"]], "") == 0
                ]
                if planted or not findings or self.arguments.whole:
                    break
                # One of the driver's own bugs stopped the run under a name that is not listed.
                print(
                    f"{fault}, seed {seed}, start {resume + 1}: unlisted {findings[0]['signature']}",
                    file=sys.stderr,
                )
                with known.open("a") as listed:
                    listed.writelines(f"{f['signature']},Fail\n" for f in findings)
            if planted:
                self.record(
                    min(planted, key=lambda f: f["found_after"]["seconds"]), out, fault, score
                )
                score.signatures.update(f["signature"] for f in planted)

    def record(self, finding: dict[str, Any], out: Path, fault: str, score: Score) -> None:
        score.seconds.append(finding["found_after"]["seconds"])
        score.operations.append(finding["operations"])
        score.executions.append(finding["shrinking"]["executions"])
        score.shrink_seconds.append(finding["shrinking"]["seconds"])
        if len(score.seconds) == 1 and self.arguments.reproducers:
            program = out / "repro"
            subprocess.run(
                ["cc", out / finding["reproducer"], "-lOpenCL", "-o", program], check=True
            )
            statuses = (self.fails([program], fault), self.fails([program], ""))
            score.reproducers_right += statuses == (1, 0)
            if statuses != (1, 0):
                print(
                    f"{fault}: its reproducer exits {statuses} with and without it", file=sys.stderr
                )

    def peer_failures(self, command: tuple[str, ...], fault: str) -> set[str]:
        try:
            result = subprocess.run(
                command,
                env=self.environment(fault),
                capture_output=True,
                check=False,
                timeout=self.arguments.peer_timeout,
                cwd=self.scratch,
            )
        except subprocess.TimeoutExpired:
            return {"time-out"}
        lines = result.stdout.decode(errors="replace").splitlines()
        failures = {line for line in lines if line.endswith(" FAILED") or '"fail"' in line}
        return failures | ({f"status {result.returncode}"} if result.returncode else set())

    def peer_finds(self, commands: list[tuple[str, ...]], fault: str) -> bool:
        """Whether anything fails with the fault that does not fail without it."""
        for command in commands:
            if command not in self.peer_baselines:
                self.peer_baselines[command] = self.peer_failures(command, "")
            if self.peer_failures(command, fault) - self.peer_baselines[command]:
                return True
        return False


def peers(arguments: argparse.Namespace) -> dict[str, list[tuple[str, ...]]]:
    found: dict[str, list[tuple[str, ...]]] = {}
    if arguments.cts:
        found["CTS"] = [
            (str(binary.resolve()), *tests)
            for suite, tests in CTS_SUITES.items()
            for binary in arguments.cts.rglob(f"test_{suite}")
            if binary.is_file()
        ]
    if arguments.piglit:
        found["piglit"] = [
            (str(b.resolve()),)
            for pattern in PIGLIT_PATTERNS
            for b in sorted(arguments.piglit.rglob(pattern))
        ]
    for name, commands in found.items():
        if not commands:
            sys.exit(f"no {name} binaries were found in that folder")
    return found


def median_cell(values: list[Any]) -> str:
    return f"{statistics.median(values):g}" if values else "-"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", help="default: all")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument(
        "--known",
        type=Path,
        default=ROOT / "corpus/known/pocl-3.1.txt",
        help="the driver's own bugs",
    )
    parser.add_argument(
        "--searches",
        default="run,fuzz",
        help="of run, fuzz and blind (fuzz without feedback); may be empty",
    )
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--time", default="10s")
    parser.add_argument("--set", choices=["all", "tuning", "held-out"], default="all")
    parser.add_argument(
        "--conditions", type=int, default=0, help="only faults that need at least this many"
    )
    parser.add_argument(
        "--whole", action="store_true", help="do not stop at the first finding, to count duplicates"
    )
    parser.add_argument(
        "--reproducers", action="store_true", help="build and run one C reproducer per fault"
    )
    parser.add_argument("--verbose", action="store_true", help="print the signatures")
    parser.add_argument("--cts", type=Path, help="a build folder of the Khronos CTS")
    parser.add_argument("--piglit", type=Path, help="a folder with piglit's cl-* binaries")
    parser.add_argument("--peer-timeout", type=float, default=300)
    return parser.parse_args()


def print_totals(name: str, scores: list[Score], reproducers: bool) -> None:
    operations = [count for score in scores for count in score.operations]
    shrinking = [seconds for score in scores for seconds in score.shrink_seconds]
    print(
        f"\n{name}: found in {len(operations)} of {sum(s.runs for s in scores)} runs;"
        f" {sum(len(s.seconds) == s.runs for s in scores)} of {len(scores)} faults under every seed,"
        f" {sum(bool(s.seconds) for s in scores)} under some, {sum(len(s.signatures) == 1 for s in scores)} always with one signature;"
        f" median {statistics.median(s.median_seconds() for s in scores):.2f} s to find;"
        f" operations median {median_cell(operations)}, most {max(operations, default=0)};"
        f" median {statistics.median(shrinking or [0]):.2f} s to shrink"
        + (f"; {sum(s.reproducers_right for s in scores)} reproducers right" if reproducers else "")
    )


def main() -> None:
    arguments = parse_arguments()
    commands = {
        "run": ["run"],
        "fuzz": ["fuzz", "--no-seeds"],
        "blind": ["fuzz", "--no-seeds", "--no-feedback"],
    }
    scores: dict[str, list[Score]] = {name: [] for name in arguments.searches.split(",") if name}
    others = peers(arguments)
    caught = dict.fromkeys(others, 0)
    heads = [
        "fault",
        "conditions",
        *(h for name in scores for h in (name, "seconds")),
        "operations",
        "shrink executions",
        *others,
    ]
    print(f"| {' | '.join(heads)} |\n|{'---|' * len(heads)}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments, Path(scratch))
        for fault in bench.faults():
            row = [fault.name + (" (held out)" if fault.held_out else ""), str(fault.conditions)]
            for name, column in scores.items():
                column.append(Score())
                for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
                    bench.search(commands[name], fault.name, seed, column[-1])
                row += column[-1].cells()
            own = [column[-1] for column in scores.values()]
            row += [
                median_cell([n for s in own for n in s.operations]),
                median_cell([n for s in own for n in s.executions]),
            ]
            for name, peer_commands in others.items():
                finds = bench.peer_finds(peer_commands, fault.name)
                caught[name] += finds
                row.append("yes" if finds else "no")
            print(f"| {' | '.join(row)} |", flush=True)
            for signature in (
                sorted({signature for s in own for signature in s.signatures})
                if arguments.verbose
                else []
            ):
                print(f"    {signature}", flush=True)
    for name, column in scores.items():
        print_totals(name, column, arguments.reproducers)
    for name, count in caught.items():
        print(f"\n{name}: {count} caught")


if __name__ == "__main__":
    main()
