"""Scores other test suites on the planted faults."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from planted import Fault, Layer

Test = tuple[str, ...]

WHOLE_CTS_SUITES = ["buffers", "profiling", "events"]
# Of the suite `basic`, the tests of buffers and NDRanges.
CTS_BASIC = [
    "arrayreadwrite",
    "arraycopy",
    "bufferreadwriterect",
    "enqueue_map_buffer",
    "hostptr",
    "global_work_offsets",
    "get_global_offset",
    "work_item_functions",
]
PIGLIT_PATTERNS = ["cl-api-*", "cl-custom-*"]


def programs(folder: Path, pattern: str) -> list[str]:
    found = sorted(str(path.resolve()) for path in folder.rglob(pattern) if path.is_file())
    if not found:
        sys.exit(f"{folder}: it has no program named {pattern}")
    return found


def cts_tests(folder: Path) -> list[Test]:
    tests: list[Test] = [(programs(folder, "test_basic")[0], name) for name in CTS_BASIC]
    for suite in WHOLE_CTS_SUITES:
        program = programs(folder, f"test_{suite}")[0]
        usage = subprocess.run([program, "--help"], capture_output=True, text=True, check=False)
        names = usage.stdout.partition("Test names:")[2].split()
        if not names:
            sys.exit(f"{program}: --help lists no tests")
        tests += [(program, name) for name in names]
    return tests


def piglit_tests(folder: Path) -> list[Test]:
    return [(program,) for pattern in PIGLIT_PATTERNS for program in programs(folder, pattern)]


@dataclass(frozen=True)
class Peer:
    layer: Layer
    tests: list[Test]
    timeout: float

    def outcome(self, test: Test, faults: Sequence[Fault]) -> frozenset[str]:
        """What went wrong. piglit names its failing subtests."""
        with tempfile.TemporaryDirectory() as scratch:
            try:
                result = subprocess.run(
                    test,
                    env=self.layer.environment(faults),
                    capture_output=True,
                    check=False,
                    timeout=self.timeout,
                    cwd=scratch,
                )
            except subprocess.TimeoutExpired:
                return frozenset({"time-out"})
        lines = result.stdout.decode(errors="replace").splitlines()
        status = [f"status {result.returncode}"] if result.returncode else []
        return frozenset([line for line in lines if '"fail"' in line] + status)

    def caught_by(self, test: Test, faults: list[Fault], anyway: frozenset[str]) -> set[Fault]:
        """Halves the faults until each that the test catches stands alone."""
        if not faults or self.outcome(test, faults) <= anyway:
            return set()
        if len(faults) == 1:
            return set(faults)
        half = len(faults) // 2
        return self.caught_by(test, faults[:half], anyway) | self.caught_by(
            test, faults[half:], anyway
        )

    def caught(self, faults: list[Fault]) -> set[Fault]:
        """Each test runs once with all the faults that are left, since most catch none."""
        found: set[Fault] = set()
        for test in self.tests:
            left = [fault for fault in faults if fault not in found]
            if not left or not self.outcome(test, left):
                continue
            start = time.monotonic()
            anyway = self.outcome(test, [])
            # A hang is met again at every halving.
            brief = replace(self, timeout=min(self.timeout, 2 + 4 * (time.monotonic() - start)))
            found |= brief.caught_by(test, left, anyway)
        return found
