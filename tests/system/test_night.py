"""Signals, kills, a full disk, and a driver that is slow, leaks or is lost."""

import contextlib
import os
import pty
import signal
import subprocess
import time

from support import CLSTRESS, SystemTest, faults, mishap, wait_until

FAULT = faults("fill-wide-pattern-short")
FILLS = ["run", "--only", "fill", "--seed", 1, "--max-size", 4096, "--out", "out"]


class Night(SystemTest):
    def has_finding(self) -> bool:
        return (self.dir / "out/summary.json").exists() and any(
            f["shrinking"]["finished"] for f in self.new_findings()
        )

    def has_cases(self) -> bool:
        return (self.dir / "out/summary.json").exists() and self.summary()["cases"] > 0

    def signal_workers(self, number: int) -> None:
        for pid in self.workers():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def interrupt(self, number: int) -> None:
        run = self.start(*FILLS, "--time", "1h", "--jobs", 2, env=FAULT)
        wait_until(self.has_finding)
        run.send_signal(number)
        self.assertEqual(run.wait(timeout=30), 1)
        self.assertEqual(self.summary()["state"], "interrupted")
        self.assertRegex(
            (self.dir / "out/report.html").read_text(),
            r"1 new finding(, \d+ unjudged failures?)? \(the run was interrupted\)",
        )
        wait_until(lambda: not self.workers())

    def test_sigint(self) -> None:
        self.interrupt(signal.SIGINT)

    def test_sigterm(self) -> None:
        self.interrupt(signal.SIGTERM)

    def test_sigkill_and_resume(self) -> None:
        run = self.start(*FILLS, "--cases", 60000, env=FAULT)
        wait_until(lambda: self.has_finding() and self.has_cases())
        self.clstress(*FILLS, "--resume", status=2)
        run.kill()
        wait_until(lambda: not self.workers())
        self.assertEqual(self.summary()["state"], "running")
        self.assertLess(self.summary()["cases"], 60000)

        self.assertIn(
            "another --seed",
            self.clstress("run", "--out", "out", "--resume", "--seed", 2, status=2).stderr,
        )
        self.clstress("run", "--out", "out", "--resume", status=1, env=FAULT)
        self.clstress(*FILLS[:-1], "whole", "--cases", 60000, status=1, env=FAULT)
        for key in ("cases", "operations", "state"):
            self.assertEqual(self.summary()[key], self.summary("whole")[key])
        self.assertEqual(len(self.new_findings()), 1)

    def test_a_run_killed_in_a_hang_names_the_case_and_loses_nothing(self) -> None:
        env = faults("fill-offset-hang")
        run = self.start(*FILLS, "--cases", 300, "--timeout", "1h", env=env)
        wait_until(lambda: list(self.dir.glob("out/findings/*/original.clcase")))
        run.kill()
        wait_until(lambda: not self.workers())
        token = (self.dir / "out/in-flight/worker-1.txt").read_text().strip()
        self.clstress("replay", token)
        resumed = self.clstress(
            "run", "--out", "out", "--resume", "--timeout", "1s", status=1, env=env
        )
        self.assertIn(f"In flight when the run was killed: {token}", resumed.stdout)
        self.assertEqual([f["kind"] for f in self.new_findings()], ["hang"])
        self.assertEqual(len(list(self.dir.glob("out/findings/*"))), 1)

    def test_killed_and_stopped_workers_are_no_findings(self) -> None:
        run = self.start(*FILLS, "--time", "1h", "--timeout", "300ms")
        wait_until(self.has_cases)
        self.signal_workers(signal.SIGSTOP)
        time.sleep(1.5)
        self.signal_workers(signal.SIGCONT)
        self.signal_workers(signal.SIGKILL)
        wait_until(lambda: self.summary()["killed_workers"] > 0)
        before = self.summary()["cases"]
        wait_until(lambda: self.summary()["cases"] > before)
        run.terminate()
        self.assertEqual(run.wait(), 0)

    def test_a_slow_driver_does_not_hang(self) -> None:
        self.clstress(*FILLS, "--cases", 3, env=mishap(fill_milliseconds="400"))
        self.assertEqual((self.summary()["findings"], self.summary()["judged"]), ([], 3))

    def test_a_leaking_worker_is_replaced(self) -> None:
        shown = self.clstress(
            *FILLS, "--cases", 6000, "--max-growth", "100M", env=mishap(leak_bytes="200000")
        ).stdout
        self.assertGreater(self.summary()["recycled"]["workers"], 1)
        self.assertIn("the driver may leak", shown)

    def test_a_lost_device_ends_the_run(self) -> None:
        run = self.start(
            *FILLS, "--time", "1h", env=mishap(lost_if_exists=str(self.dir / "unplugged"))
        )
        wait_until(self.has_cases)
        self.write("unplugged", "")
        self.assertEqual(run.wait(timeout=120), 3)
        self.assertRegex(self.summary()["error"], "the device is lost.*CL_DEVICE_NOT_AVAILABLE")

    def test_a_full_disk(self) -> None:
        """A limit on file size fails a write as a full disk does, and needs no root."""
        run = self.start(*FILLS, "--time", "1h")
        wait_until(self.has_cases)
        self.execute("prlimit", "--pid", run.pid, "--fsize=1000")
        self.assertEqual(run.wait(timeout=120), 3)
        self.assertGreater(self.summary()["cases"], 0)
        self.assertEqual(list(self.dir.glob("out/*.tmp")), [])
        full = self.clstress("export", "fill:1:1", "-o", "/dev/full", status=3)
        self.assertIn("cannot write /dev/full: No space left on device", full.stderr)

    def test_progress_is_live_on_a_terminal_and_plain_in_a_log(self) -> None:
        ours, theirs = pty.openpty()
        command = [str(CLSTRESS), "run", "--only", "fill", "--time", "1s"]
        subprocess.run(command, cwd=self.dir, env=self.environment(None), stdout=theirs, check=True)
        self.assertRegex(
            os.read(ours, 65536),
            rb"\r\x1b\[K\S+ elapsed, \S+ left, \d+ cases \(\d+/s\), findings: 0",
        )
        log = self.clstress(*FILLS, "--time", "6s").stdout
        self.assertRegex(log, r"\n\S+ elapsed, .* findings: 0 new, 0 known\n")
        self.assertNotIn("\x1b", log)
