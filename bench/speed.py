#!/usr/bin/env python3
"""Measures clstress, the CTS and a bare loop side by side. Prints a Markdown table."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
INTEGERS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]
# For each of our sweeps, the same tests of the CTS and how many configurations they have.
CTS_TESTS = {
    "fill": ([f"buffer_fill_{t}" for t in [*INTEGERS, "float", "struct"]], 1840),
    "write,map-write": (
        [f"buffer_write_{t}" for t in [*INTEGERS, "float", "half", "struct"]]
        + [f"buffer_map_write_{t}" for t in [*INTEGERS, "float", "struct"]]
        + [f"buffer_write_async_{t}" for t in [*INTEGERS, "float"]],
        3425,
    ),
}
MIB = 1 << 20


@dataclass
class Timing:
    seconds: float
    summary: dict[str, Any]
    out: Path

    def rate(self, key: str = "cases") -> float:
        return float(self.summary[key]) / self.seconds


def row(measure: str, ours: str, other: str, ratio: str) -> None:
    print(f"| {measure} | {ours} | {other} | {ratio} |", flush=True)


class Bench:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.build: Path = arguments.build.resolve()
        self.cts: Path | None = arguments.cts
        self.runs: int = arguments.runs
        self.jobs: int = arguments.jobs
        self.scratch = scratch

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def timed(
        self, command: list[Any], cold: bool = False, statuses: tuple[int, ...] = (0,)
    ) -> float:
        """The seconds of a whole process."""
        environment = dict(os.environ)
        if cold:
            environment |= dict.fromkeys(["POCL_CACHE_DIR", "CUDA_CACHE_PATH"], str(self.folder()))
        start = time.perf_counter()
        result = subprocess.run(
            list(map(str, command)), env=environment, capture_output=True, check=False
        )
        seconds = time.perf_counter() - start
        if result.returncode not in statuses:
            raise SystemExit(
                f"{command} failed:\n{(result.stdout + result.stderr).decode()[-2000:]}"
            )
        return seconds

    def once(self, *arguments: object, cold: bool = False) -> Timing:
        out = self.folder()
        seconds = self.timed([self.build / "clstress", *arguments, "--out", out], cold, (0, 1))
        return Timing(seconds, json.loads((out / "summary.json").read_text()), out)

    def warm(self, *arguments: object) -> Timing:
        """The median run, after one that fills the caches."""
        timings = [self.once(*arguments) for _ in range(self.runs + 1)][1:]
        return sorted(timings, key=Timing.rate)[len(timings) // 2]

    def median(self, measure: Callable[[], float]) -> float:
        return statistics.median(measure() for _ in range(self.runs))

    def sweeps(self, cold: bool = False) -> None:
        for only, (tests, configurations) in CTS_TESTS.items():
            sweep = ["sweep", "--only", only, "--seed", 1]
            timing = self.once(*sweep, cold=True) if cold else self.warm(*sweep)
            ours = timing.rate()
            measure = f"`sweep --only {only}`, {'cold' if cold else 'warm'}"
            if not cold:
                loop = [self.build / "clstress-bare-loop", only, 1]
                floor = self.median(partial(self.timed, loop)) / timing.seconds
                row(measure, f"{timing.seconds:.2f} s", "bare loop, whole process", f"{floor:.0%}")
            if self.cts is None:
                row(measure, f"{ours:.0f}/s", "no --cts", "-")
                continue
            seconds = [self.timed([self.cts, *tests], cold) for _ in range(1 if cold else 2)][-1]
            theirs = configurations / seconds
            row(measure, f"{ours:.0f}/s", f"CTS {theirs:.0f}/s", f"{ours / theirs:.1f}x")

    def against_bare_loop(self, cases: int, low: int, high: int, key: str) -> tuple[float, float]:
        """In turns, since the machine's speed drifts."""
        ours, bare = [], []
        for _ in range(self.runs + 1):
            sizes = ["--min-size", low, "--max-size", high]
            ours.append(
                self.once("run", "--only", "write", "--seed", 1, "--cases", cases, *sizes).rate(key)
            )
            command = [self.build / "clstress-bare-loop", "write", 1, cases, low, high]
            floor = {"cases": cases} | json.loads(subprocess.check_output(list(map(str, command))))
            bare.append(floor[key] / floor["seconds"])
        return statistics.median(ours[1:]), statistics.median(bare[1:])

    def floor(self) -> None:
        ours, bare = self.against_bare_loop(30000, 1, 4095, "cases")
        row("`run`, under 4 KiB", f"{ours:.0f}/s", f"bare loop {bare:.0f}/s", f"{ours / bare:.0%}")
        ours, bare = self.against_bare_loop(30, 64 * MIB, 64 * MIB, "bytes_checked")
        row(
            "`run`, 64 MiB",
            f"{ours / MIB:.0f} MiB/s",
            f"bare loop {bare / MIB:.0f} MiB/s",
            f"{ours / bare:.0%}",
        )

    def memory(self) -> None:
        def peak(size: int, *lines: str) -> int:
            path = self.folder() / "case.clcase"
            buffers = [f"buffer id={name} size={size} alloc=none" for name in "ab"]
            path.write_text("\n".join(["clcase 1", *buffers, *lines]).replace("SIZE", str(size)))
            with subprocess.Popen(
                [self.build / "clstress", "replay", *[path] * 8], stdout=subprocess.DEVNULL
            ) as run:
                most = 0
                while run.poll() is None:
                    listing = subprocess.check_output(["ps", "-e", "-o", "rss=,args="], text=True)
                    most = max(
                        [
                            most,
                            *(
                                int(p.split()[0])
                                for p in listing.splitlines()
                                if p.endswith("--worker")
                            ),
                        ]
                    )
            return most * 1024

        size = 256 * MIB
        lines = [
            "write buffer=a size=SIZE",
            "copy src=a dst=b size=SIZE",
            "read buffer=b size=SIZE",
        ]
        own = peak(size, *lines) - peak(1, *lines) - 2 * size
        row(
            "host memory beyond a CPU driver's",
            f"{own / MIB:.0f} MiB",
            f"buffers {2 * size // MIB} MiB",
            f"{own / (2 * size):.1f}x",
        )

    def compiling(self) -> None:
        """What a cold minute takes beyond the same cases again is the time spent compiling."""
        cache = self.folder()
        os.environ["POCL_CACHE_DIR"] = str(cache)
        cold = self.once("run", "--only", "ndrange", "--seed", 1, "--time", "1m")
        cases = cold.summary["cases"] + cold.summary["steered"]
        warm = self.once("run", "--only", "ndrange", "--seed", 1, "--cases", cases)
        del os.environ["POCL_CACHE_DIR"]
        kernels = len(list(cache.rglob("*.so")))
        share = max(0.0, 1 - warm.seconds / cold.seconds)
        row(
            f"`run --only ndrange`, a cold minute, {kernels} compilations",
            f"{cold.seconds:.0f} s",
            f"warm {warm.seconds:.0f} s",
            f"{share:.0%} compiling",
        )

    def stored(self, count: int) -> Path:
        """The first cases of `run --only write --seed 1`, as files."""
        folder = self.folder()
        subprocess.run(
            [self.build / "clstress-write-cases", "write", "1", str(count), folder], check=True
        )
        return folder

    def replay(self) -> None:
        generated = self.warm("run", "--only", "write", "--seed", 1, "--cases", 1000).seconds
        replayed = self.warm("replay", self.stored(1000)).seconds
        row(
            "`replay`, 1,000 cases",
            f"{replayed:.2f} s",
            f"`run` {generated:.2f} s",
            f"{replayed / generated:.1f}x the time",
        )
        larger = self.warm("replay", self.stored(10000)).seconds
        row(
            "`replay`, 10,000 cases",
            f"{larger:.2f} s",
            f"1,000 cases {replayed:.2f} s",
            f"{larger / replayed:.1f}x the time",
        )

    def fuzz(self) -> None:
        """The corpus holds the cases that passed and were new, so the replay has no failures."""
        fuzzed = self.once(
            "fuzz",
            "--only",
            "sequence",
            "--no-seeds",
            "--seed",
            1,
            "--time",
            "30s",
            "--known",
            ROOT / "corpus/known/pocl-3.1.txt",
        )
        replayed = self.once("replay", fuzzed.out / "corpus")
        ours, other = fuzzed.rate(), replayed.rate()
        row(
            "`fuzz --only sequence`",
            f"{ours:.0f}/s",
            f"`replay` of its corpus {other:.0f}/s",
            f"{ours / other:.0%}",
        )

    def scaling(self) -> None:
        def rate(jobs: int) -> float:
            return self.warm(
                "run",
                "--only",
                "write",
                "--max-size",
                4095,
                "--seed",
                1,
                "--time",
                "5s",
                "--jobs",
                jobs,
            ).rate()

        many, one = rate(self.jobs), rate(1)
        row(
            f"`--jobs {self.jobs}` on {os.cpu_count()} cores",
            f"{many:.0f}/s",
            f"`--jobs 1` {one:.0f}/s",
            f"{many / one:.1f}x",
        )

    def tenfold(self, measure: str, command: Callable[[int], list[Any]], small: int) -> None:
        def seconds(size: int) -> float:
            return self.median(
                lambda: self.timed([self.build / "clstress", *command(size)], statuses=(0, 1))
            )

        first, second = seconds(small), seconds(10 * small)
        row(
            measure.format(10 * small),
            f"{second:.2f} s",
            f"a tenth of that {first:.2f} s",
            f"{second / first:.1f}x the time",
        )

    def tools(self) -> None:
        def long_case(length: int, *last: str) -> Path:
            path = self.folder() / "long.clcase"
            fills = [
                f"fill buffer=b offset={i * 7919 % 65536} size=9 seed={i}" for i in range(length)
            ]
            path.write_text("\n".join(["clcase 1", "buffer id=b size=70000", *fills, *last]))
            return path

        def copies(count: int) -> list[Path]:
            return [shutil.copytree(run.out, self.folder() / "run") for _ in range(count)]

        run = self.once("run", "--seed", 1, "--cases", 5000)
        pocl_bug = "copy-rect src=b dst=b width=1 src-x=1"
        self.tenfold("`replay`, {:,} operations", lambda n: ["replay", long_case(n)], 5000)
        self.tenfold(
            "`shrink`, {:,} operations", lambda n: ["shrink", long_case(n, pocl_bug)], 5000
        )
        self.tenfold("`export`, {:,} operations", lambda n: ["export", long_case(n)], 5000)
        self.tenfold(
            "`report`, {} runs", lambda n: ["report", *copies(n), "--out", self.folder()], 10
        )
        row(
            "`devices`",
            f"{self.median(lambda: self.timed([self.build / 'clstress', 'devices'])):.2f} s",
            "",
            "",
        )


def main() -> None:
    parts: dict[str, Callable[[Bench], None]] = {
        "sweep": Bench.sweeps,
        "cold": lambda bench: bench.sweeps(cold=True),
        "floor": Bench.floor,
        "compiling": Bench.compiling,
        "fuzz": Bench.fuzz,
        "replay": Bench.replay,
        "jobs": Bench.scaling,
        "memory": Bench.memory,
        "tools": Bench.tools,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; default: all")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--cts", type=Path, help="the CTS's test_buffers binary")
    parser.add_argument("--runs", type=int, default=3, help="for each median")
    parser.add_argument("--jobs", type=int, default=8)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    print("| measure | clstress | against | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts or parts:
            parts[name](Bench(arguments, Path(scratch)))


if __name__ == "__main__":
    main()
