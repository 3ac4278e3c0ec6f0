"""Runs the built programs the way a user does."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLSTRESS_BUILD", ROOT / "build"))
CLSTRESS = BUILD / "clstress"
POCL = "/etc/OpenCL/vendors/pocl.icd"
POCL_KNOWN = ROOT / "corpus/known/pocl-3.1.txt"
OCLGRIND = {"OCL_ICD_VENDORS": os.environ.get("CLSTRESS_OCLGRIND_ICD", "")}
INTEL = {"OCL_ICD_VENDORS": os.environ.get("CLSTRESS_INTEL_ICD", "")}
HAS_FUZZ = (BUILD / "clstress-fuzz-sequence").exists()

PASSING = "clcase 1\nbuffer id=b0 size=64\nfill buffer=b0 size=32 pattern=4 seed=1\n"
# Each of these fails under the planted fault of its name, and is as small as that fault allows.
MINIMA = {
    "fill-wide-pattern-short": "clcase 1\nbuffer id=b0 size=256\nfill buffer=b0 size=256 pattern=128 seed=1\n",
    "copy-offset-crash": "clcase 1\nbuffer id=b0 size=17\nbuffer id=b1 size=1 seed=1\ncopy src=b0 dst=b1 src-offset=16 size=1\n",
    "fill-offset-hang": "clcase 1\nbuffer id=b0 size=32\nfill buffer=b0 offset=16 size=16 pattern=16 seed=1\n",
    "write-flaky-short": "clcase 1\nbuffer id=b0 size=64\nwrite buffer=b0 size=64 seed=1\n",
}

Json = dict[str, Any]
Result = subprocess.CompletedProcess[str]


def faults(*names: str, layer: str = "libclstress_faults.so") -> dict[str, str]:
    return {"OPENCL_LAYERS": str(BUILD / layer), "CLSTRESS_FAULTS": ",".join(names)}


def mishap(**settings: str) -> dict[str, str]:
    """A driver that has no bug for a case to set off, but is slow, lost, leaking and so on."""
    layer = {"OPENCL_LAYERS": str(BUILD / "libclstress_mishaps.so")}
    return layer | {f"CLSTRESS_{name.upper()}": value for name, value in settings.items()}


def oclgrind_checks(log: Path) -> dict[str, str]:
    """Oclgrind, writing each race and stray access of a kernel to `log`."""
    return OCLGRIND | {"OCLGRIND_DATA_RACES": "1", "OCLGRIND_LOG": str(log)}


def stacked(*envs: dict[str, str]) -> dict[str, str]:
    layers = ":".join(env["OPENCL_LAYERS"] for env in envs)
    return {name: value for env in envs for name, value in env.items()} | {"OPENCL_LAYERS": layers}


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.02)


class SystemTest(unittest.TestCase):
    def setUp(self) -> None:
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def environment(self, env: dict[str, str] | None) -> dict[str, str]:
        return {**os.environ, "OCL_ICD_VENDORS": POCL, "TEST_FOLDER": str(self.dir), **(env or {})}

    def execute(
        self, *command: object, status: int | None = 0, env: dict[str, str] | None = None
    ) -> Result:
        result = subprocess.run(
            list(map(str, command)),
            cwd=self.dir,
            env=self.environment(env),
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
            check=False,
        )
        if status is not None:
            self.assertEqual(
                result.returncode,
                status,
                f"{command}\n{result.stdout[-6000:]}{result.stderr[-6000:]}",
            )
        return result

    def clstress(
        self, *arguments: object, status: int | None = 0, env: dict[str, str] | None = None
    ) -> Result:
        return self.execute(CLSTRESS, *arguments, status=status, env=env)

    def start(
        self, *arguments: object, env: dict[str, str] | None = None
    ) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [CLSTRESS, *map(str, arguments)],
            cwd=self.dir,
            env=self.environment(env),
            stdout=subprocess.DEVNULL,
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def summary(self, out: str = "out") -> Json:
        summary: Json = json.loads((self.dir / out / "summary.json").read_text())
        return summary

    def new_findings(self, out: str = "out") -> list[Json]:
        return [finding for finding in self.summary(out)["findings"] if not finding["known"]]

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def compile(self, source: Path, *options: str) -> Path:
        program = source.with_suffix("")
        self.execute(
            "cc", *options, "-Wall", "-Wextra", "-Werror", source, "-lOpenCL", "-o", program
        )
        return program

    def run_reproducer(self, case: Path, status: int = 0, env: dict[str, str] | None = None) -> str:
        """What the case's C reproducer prints."""
        source = self.write("repro.c", self.clstress("export", case).stdout)
        return self.execute(self.compile(source), status=status, env=env).stdout

    def workers(self) -> list[int]:
        """The live worker processes that this test has caused."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                ours = f"TEST_FOLDER={self.dir}\0".encode() in (process / "environ").read_bytes()
                if ours and b"--worker" in (process / "cmdline").read_bytes():
                    found.append(int(process.name))
            except OSError:
                continue
        return found
