"""The exit status is one that a pipeline can gate on: no false pass, and no false alarm."""

import json
import shutil
import signal
from xml.etree import ElementTree

from support import (
    MINIMA,
    PASSING,
    POCL_KNOWN,
    ROOT,
    SystemTest,
    faults,
    mishap,
    wait_until,
)

FILLS = ["run", "--only", "fill", "--seed", 1, "--max-size", 4096]
WIDE_FILL = faults("fill-wide-pattern-short")


class Verdict(SystemTest):
    def once(self, what: str) -> dict[str, str]:
        """The first fill that any process makes goes wrong in this way, and no other."""
        return mishap(once=what, once_if_exists=str(self.write("armed", "")))

    def states(self, out: str = "out") -> list[tuple[str, str]]:
        return sorted({(f["kind"], f["state"]) for f in self.new_findings(out)})

    def test_one_segfault_fails_a_run_among_known_bugs(self) -> None:
        env = mishap(once="segfault", once_if_exists=str(self.dir / "armed"))
        run = self.start("run", "--time", "6s", "--known", POCL_KNOWN, "--out", "out", env=env)
        wait_until(lambda: (self.dir / "out/summary.json").exists() and self.summary()["cases"] > 0)
        self.write("armed", "")
        self.assertEqual(run.wait(), 1)
        (finding,) = (f for f in self.new_findings() if "end_by_segfault" in f["site"])
        self.assertEqual(finding["state"], "unreproduced")
        self.assertIn("fill ", (self.dir / "out" / finding["original"]).read_text())

    def test_a_crash_has_its_backtrace_and_the_drivers_output_everywhere(self) -> None:
        self.write("a.clcase", PASSING)
        self.write("b.clcase", "clcase 1\nmarker\n")
        for what in ("segfault", "exit"):
            shown = self.clstress(
                "replay", "b.clcase", "a.clcase", "--out", what, status=1, env=self.once(what)
            ).stdout
            (finding,) = self.new_findings(what)
            out = self.dir / what
            files = ["report.html", "junit.xml", "summary.json", finding["markdown"]]
            for text in [shown, *((out / name).read_text() for name in files)]:
                self.assertRegex(text, rf"end_by_{what} at \S*mishaps.cpp:\d+")
            place = out / finding["folder"]
            self.assertIn("last words", (place / "driver-output.txt").read_text())
            self.assertIn("marker", (place / "history.clcase").read_text())

    def test_an_exception_that_leaves_the_driver_is_its_crash(self) -> None:
        self.write("a.clcase", PASSING)
        self.clstress("replay", "a.clcase", "--out", "out", status=1, env=self.once("throw"))
        self.assertEqual(self.states(), [("crash", "unreproduced")])

    def test_a_driver_without_symbols_gives_modules_and_offsets(self) -> None:
        case = ROOT / "corpus/pocl-3.1/copy-rect-sub-buffer-crash.clcase"
        shown = self.clstress("replay", case, status=1).stdout
        self.assertRegex(shown, r"#0 libpocl.so\+0x[0-9a-f]+|#0 \w+ at ")

    def test_a_hang_that_comes_and_goes_fails_a_replay(self) -> None:
        self.write("a.clcase", PASSING)
        self.write("known.txt", "hang:stuck:marker,Flake\n")
        replay = ["replay", "a.clcase", "--timeout", "300ms", "--known", "known.txt"]
        self.clstress(*replay, "--out", "out", status=1, env=self.once("hang"))
        self.assertEqual(self.states(), [("hang", "unreproduced")])
        (failure,) = ElementTree.parse(self.dir / "out/junit.xml").iter("failure")
        # The driver's own threads are there too.
        self.assertRegex(failure.text or "", r"(?s)mishaps.cpp.*libpocl")

    def test_the_deadline_ends_the_search_and_not_the_judging(self) -> None:
        env = faults("fill-offset-hang")
        self.clstress(
            *FILLS, "--time", "1500ms", "--timeout", "3s", "--out", "out", status=1, env=env
        )
        self.assertEqual(self.states(), [("hang", "confirmed")])

    def test_what_is_left_unjudged_fails_the_run_and_a_plain_resume_judges_it(self) -> None:
        env = faults("fill-offset-hang")
        hurried = ["--cases", 100, "--timeout", "1h", "--triage-time", "1ms", "--out", "out"]
        self.clstress(*FILLS, *hurried, status=1, env=env)
        self.assertEqual(self.states(), [("hang", "unjudged")])
        self.clstress("report", "out", "--out", "merged", status=1)
        self.clstress("run", "--out", "out", "--resume", "--timeout", "1s", status=1, env=env)
        self.assertEqual(self.states(), [("hang", "confirmed")])
        self.assertEqual(self.summary()["unjudged"], [])

    def test_an_interrupted_run_fails_on_a_failure_that_then_never_recurs(self) -> None:
        self.write("known.txt", "hang:*,Flake\n")
        options = ["--time", "1h", "--timeout", "1h", "--known", "known.txt", "--out", "out"]
        run = self.start(*FILLS, *options, env=self.once("hang"))
        wait_until(lambda: list(self.dir.glob("out/findings/*/original.clcase")))
        run.send_signal(signal.SIGINT)
        self.assertEqual(run.wait(), 1)
        self.clstress("run", "--out", "out", "--resume", "--time", "1ms", status=1)
        self.assertEqual(self.states(), [("hang", "unreproduced")])

    def test_a_slow_case_that_ends_in_a_wrong_answer_is_a_finding(self) -> None:
        self.clstress(*FILLS, "--cases", 5, "--out", "out", status=1, env=self.once("late-error"))
        self.assertEqual(self.states(), [("wrong-status", "unreproduced")])

    def test_the_shipped_lists_have_no_wildcards_and_hide_no_new_crash(self) -> None:
        for known in (ROOT / "corpus/known").iterdir():
            heads = [line for line in known.read_text().splitlines() if line[:1].isalpha()]
            self.assertTrue(heads and not any("*" in line for line in heads), known)
        # PoCL's own crash on a rect copy with a sub-buffer is listed, and is in this case too.
        self.write(
            "a.clcase",
            MINIMA["copy-offset-crash"]
            + "sub-buffer id=s parent=b0 size=1\ncopy-rect src=s dst=b1 width=1\n",
        )
        self.clstress("replay", "a.clcase", "--known", POCL_KNOWN)
        env = faults("copy-offset-crash")
        self.clstress("replay", "a.clcase", "--known", POCL_KNOWN, status=1, env=env)

    def test_a_list_excuses_one_site_and_no_other(self) -> None:
        run = [*FILLS, "--cases", 20, "--known", "known.txt"]
        self.clstress(*run, "--update-known", status=1, env=self.once("segfault"))
        self.assertRegex(
            (self.dir / "known.txt").read_text(), r"^crash:SIGSEGV:at-\w+,Flake\n\| site"
        )
        self.clstress(*run, env=self.once("segfault"))
        with (self.dir / "known.txt").open("a") as known:
            known.write("crash:exit:unreproduced,Flake\ncrash:exit:unshrunk,Flake\n")
        result = self.clstress(*run, status=1, env=self.once("exit"))
        self.assertIn("known.txt:3: 'crash:exit:unreproduced' names no bug", result.stderr)

    def test_a_hang_that_never_recurs_is_listed_only_by_a_stuck_thread(self) -> None:
        run = [*FILLS, "--cases", 20, "--timeout", "500ms", "--known", "known.txt"]
        self.clstress(*run, "--update-known", status=1, env=self.once("stuck-thread"))
        self.assertRegex((self.dir / "known.txt").read_text(), r"\| site: .*sleep_for_ever")
        self.clstress(*run, env=self.once("stuck-thread"))
        shown = self.clstress(*run, "--update-known", status=1, env=self.once("hang")).stdout
        self.assertIn("1 cannot be listed", shown)

    def test_a_search_steers_from_its_first_case_and_says_what_is_fixed(self) -> None:
        known = ["--known", "known.txt"]
        self.clstress(*FILLS, "--cases", 300, *known, "--update-known", status=1, env=WIDE_FILL)
        self.clstress(*FILLS, "--time", "1s", *known, "--out", "out", env=WIDE_FILL)
        self.assertGreater(self.summary()["steered"], 0)
        self.assertEqual(self.summary()["fixed"], [])
        shown = self.clstress(*FILLS, "--cases", 10, *known, "--update-known").stdout
        self.assertIn("FIXED  wrong-data:contents:fill", shown)
        self.assertEqual((self.dir / "known.txt").read_text(), "")

    def test_a_report_does_not_pass_over_missing_cases(self) -> None:
        for shard in (1, 2):
            self.clstress("sweep", "--only", "ndrange", "--shard", f"{shard}/2", "--out", shard)
        self.assertIn("2/2", self.clstress("report", 1, "--out", "half", status=3).stdout)
        self.clstress("report", "half", "--out", "again", status=3)
        self.clstress("report", "half", 2, "--out", "whole")

        sweep = self.start(
            "sweep", "--only", "fill", "--out", "out", env=mishap(fill_milliseconds="20")
        )
        wait_until(lambda: (self.dir / "out/summary.json").exists() and self.summary()["judged"])
        sweep.terminate()
        self.assertEqual(sweep.wait(), 3)
        self.clstress("report", "out", "whole", "--out", "merged", status=3)

    def test_an_operation_that_never_succeeds_was_not_tested(self) -> None:
        for call, name in (("fill", "fill"), ("launch", "kernel-copy")):
            run = ["run", "--only", "sequence", "--cases", 150, "--seed", 1, "--known", POCL_KNOWN]
            shown = self.clstress(*run, status=3, env=mishap(no_resources_for=call)).stdout
            self.assertIn(f"untested:     {name} was tried", shown)

    def test_a_driver_that_hangs_as_it_starts(self) -> None:
        result = self.clstress("run", "--timeout", "100ms", status=3, env=mishap(start_up="hang"))
        self.assertRegex(result.stderr, r"(?s)hung for 2s.*while starting.*mishaps.cpp")

    def test_a_folder_of_the_first_release(self) -> None:
        """Its run ended with one finding, and with a hang that it had no time to judge."""
        shutil.copytree(ROOT / "tests/data/run-0.1.0", self.dir / "out")
        self.clstress("report", "out", "--out", "merged", status=1)
        self.assertEqual(self.states("merged"), [("hang", "unjudged"), ("wrong-data", "confirmed")])
        # Only the device that the run was on may carry it on.
        self.clstress("sweep", "--only", "ndrange", "--shard", "1/9", "--out", "here")
        here = {"device": self.summary("here")["device"]}
        self.write("out/summary.json", json.dumps(self.summary() | here))
        env = faults("fill-wide-pattern-short", "fill-offset-hang")
        self.clstress("run", "--out", "out", "--resume", "--timeout", "1s", status=1, env=env)
        self.assertEqual(self.states(), [("hang", "confirmed"), ("wrong-data", "confirmed")])
