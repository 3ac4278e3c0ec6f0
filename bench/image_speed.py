#!/usr/bin/env python3
"""Times the image sweep against the CTS's image tests, on images of the same mean size."""

import argparse
import json
import math
import re
import statistics
import subprocess
import tempfile
import time
from bisect import bisect_left
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Each program of the CTS, and what its trace says once for each command that it checks.
CTS_PROGRAMS = {
    "clFillImage/test_cl_fill_images": "Filling at",
    "clCopyImage/test_cl_copy_images": "Copying from",
    "clReadWriteImage/test_cl_read_write_images": "Reading results",
}
# Its tests of 1D image buffers crash PoCL.
CTS_TYPES = ["1D", "2D", "3D", "1Darray", "2Darray"]
# The most pixels that the sweep gives to each of the six types, where that is few.
SWEEP_LIMITS = [8192, 65536, 8192 * 256, math.inf, math.inf, math.inf]


def timed(command: list[object]) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def pixel_counts(program: Path, mark: str) -> list[int]:
    """The size of the image of each configuration."""
    trace = subprocess.check_output([program, *CTS_TYPES, "debug_trace"], text=True)
    counts, pixels = [], 0
    for line in trace.splitlines():
        if size := re.search(r"at size ([\d,]+)", line):
            pixels = math.prod(map(int, size[1].split(",")))
        elif mark in line:
            counts.append(pixels)
    return counts


def elements_for(mean_pixels: float) -> int:
    def mean(elements: int) -> float:
        return statistics.mean(min(elements, limit) for limit in SWEEP_LIMITS)

    return bisect_left(range(1 << 23), mean_pixels, key=mean)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cts", type=Path, help="test_conformance/images in a build of the CTS")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--known", type=Path, default=ROOT / "corpus/known/pocl-3.1.txt")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    print("| CTS test | mean pixels | CTS | `sweep --only image` | ratio |\n|---|---|---|---|---|")
    for name, mark in CTS_PROGRAMS.items():
        counts = pixel_counts(arguments.cts / name, mark)
        theirs = len(counts) / timed([arguments.cts / name, *CTS_TYPES])
        mean = statistics.mean(counts)
        with tempfile.TemporaryDirectory() as out:
            sweep = [arguments.build / "clstress", "sweep", "--only", "image", "--seed", 1]
            sweep += ["--elements", elements_for(mean), "--jobs", arguments.jobs]
            seconds = timed([*sweep, "--known", arguments.known, "--out", out])
            ours = json.loads((Path(out) / "summary.json").read_text())["judged"] / seconds
        test = Path(name).parent
        print(f"| {test} | {mean:,.0f} | {theirs:,.0f}/s | {ours:,.0f}/s | {ours / theirs:.1f}x |")


if __name__ == "__main__":
    main()
