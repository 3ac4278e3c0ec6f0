"""The planted faults, and running a program over a driver that has some."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Fault:
    name: str
    kind: str
    conditions: int
    held_out: bool


@dataclass(frozen=True)
class Layer:
    build: Path

    def faults(self) -> list[Fault]:
        listing = subprocess.check_output([self.build / "clstress-list-faults"], text=True)
        rows = [line.split("\t") for line in listing.splitlines()]
        return [Fault(row[0], row[1], int(row[2]), row[3] == "1") for row in rows]

    def environment(self, faults: Sequence[Fault]) -> dict[str, str]:
        return os.environ | {
            "OPENCL_LAYERS": str(self.build / "libclstress_faults.so"),
            "CLSTRESS_FAULTS": ",".join(fault.name for fault in faults),
        }

    def run(
        self, command: Sequence[object], faults: Sequence[Fault]
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [str(word) for word in command],
            env=self.environment(faults),
            capture_output=True,
            text=True,
            check=False,
        )
