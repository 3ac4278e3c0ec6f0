"""Runs clstress over planted faults, and tells which findings are theirs."""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from planted import Fault, Layer

Finding = dict[str, Any]

COMMANDS = {
    "run": ["run"],
    "fuzz": ["fuzz", "--no-seeds"],
    "blind": ["fuzz", "--no-seeds", "--no-feedback"],
}


@dataclass
class Score:
    """The runs of one search on one fault."""

    runs: int = 0
    firsts: list[Finding] = field(default_factory=list)  # of each run that found it
    signatures: set[str] = field(default_factory=set)
    reproducers_right: int = 0

    def times(self, for_a_miss: float) -> list[float]:
        found = [finding["found_after"]["seconds"] for finding in self.firsts]
        return found + [for_a_miss] * (self.runs - len(found))

    def median_seconds(self) -> float:
        return statistics.median(self.times(float("inf")))


@dataclass(frozen=True)
class Searcher:
    layer: Layer
    known: Path
    seconds: float
    whole: bool
    reproducers: bool

    def recurs(self, finding: Finding, out: Path, faults: Sequence[Fault]) -> bool:
        """Whether its minimal case fails in the same way with these faults."""
        # The run has already waited out a hang.
        command = [
            self.layer.build / "clstress",
            "replay",
            "--timeout",
            "1s",
            out / finding["case"],
        ]
        heading = "ADVISORY" if finding["kind"] == "advisory" else "FOUND"
        return f"{heading}  {finding['kind']}:" in self.layer.run(command, faults).stdout

    def blame(
        self, out: Path, faults: Sequence[Fault], only: str | None = None
    ) -> dict[Fault, list[Finding]]:
        """A finding is a fault's if its minimal case does not fail so without the fault."""
        blamed: dict[Fault, list[Finding]] = {fault: [] for fault in faults}
        summary = json.loads((out / "summary.json").read_text())
        for finding in summary["findings"] + summary["advisories"]:
            if finding["known"] or only not in (None, finding["signature"]):
                continue
            if finding["state"] != "confirmed":
                if self.whole:
                    print(f"{finding['state']}: {finding['signature']}", file=sys.stderr)
                continue
            culprits = [
                fault
                for fault in faults
                if not self.recurs(finding, out, [other for other in faults if other != fault])
            ]
            for fault in culprits:
                blamed[fault].append(finding)
            if not culprits:
                print(f"not listed, and not planted: {finding['signature']}", file=sys.stderr)
        return blamed

    def check_reproducer(self, source: Path, fault: Fault) -> bool:
        program = source.with_suffix("")
        subprocess.run(["cc", source, "-lOpenCL", "-o", program], check=True)
        statuses = tuple(self.layer.run([program], each).returncode for each in ([fault], []))
        if statuses != (1, 0):
            print(f"{fault.name}: its reproducer exits {statuses}, not (1, 0)", file=sys.stderr)
        return statuses == (1, 0)

    def findings(
        self, search: str, faults: Sequence[Fault], seed: int, out: Path
    ) -> dict[Fault, list[Finding]]:
        command = [str(self.layer.build / "clstress"), *COMMANDS[search], "--seed", str(seed)]
        command += ["--time", f"{self.seconds}s", "--known", str(self.known), "--out", str(out)]
        # This only shortens the wait before a hang that has been found is reported.
        command += ["--timeout", "1s"]
        with subprocess.Popen(
            command,
            env=self.layer.environment(faults),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            for line in process.stdout or []:
                if self.whole or not line.startswith(("FOUND", "ADVISORY")):
                    continue
                named = self.blame(out, faults, line.split()[1])
                if all(named.values()):
                    process.terminate()
                    process.communicate()
                    return named
        return self.blame(out, faults)

    def search(self, search: str, scores: dict[Fault, Score], seed: int) -> None:
        """One run with all these faults planted together."""
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "out"
            for fault, found in self.findings(search, list(scores), seed, out).items():
                score = scores[fault]
                score.runs += 1
                if not found:
                    continue
                first = min(found, key=lambda finding: finding["found_after"]["seconds"])
                score.firsts.append(first)
                score.signatures.update(finding["signature"] for finding in found)
                if self.reproducers and search == "run" and len(score.firsts) == 1:
                    score.reproducers_right += self.check_reproducer(
                        out / first["reproducer"], fault
                    )
