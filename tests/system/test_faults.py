"""Planted faults are found, shrunk, named and reproduced."""

from support import BUILD, MINIMA, POCL_KNOWN, ROOT, Json, SystemTest, faults


class Planted(SystemTest):
    def find(
        self, fault: str, only: str, cases: int, kind: str, seed: int = 1, out: str = "out"
    ) -> Json:
        """Finds the fault as one finding, with the exact minimum, and checks all that it leaves."""
        env = faults(fault)
        run = [
            "run",
            "--only",
            only,
            "--cases",
            cases,
            "--seed",
            seed,
            "--known",
            POCL_KNOWN,
            "--timeout",
            "1s",
        ]
        shown = self.clstress(*run, "--out", out, status=1, env=env).stdout
        (finding,) = self.new_findings(out)
        self.assertEqual(
            self.summary(out)["cases"]
            + self.summary(out)["properties"][only].get("unsupported", 0),
            cases,
        )
        self.assertEqual((finding["kind"], finding["replays"]["tried"]), (kind, 10))
        case = self.dir / out / finding["case"]
        lines = [line for line in case.read_text().splitlines() if not line.startswith("repeat")]
        self.assertEqual(lines, MINIMA[fault].splitlines())
        for part in (
            finding["expected"],
            finding["actual"],
            finding["where"],
            f"clstress replay {out}/{finding['case']}",
        ):
            self.assertIn(part, shown)

        self.clstress("replay", case, "--timeout", "1s", status=1, env=env)
        self.clstress("replay", case)
        program = self.compile(self.dir / out / finding["reproducer"])
        self.assertIn("expected", self.execute(program, status=1, env=env).stdout)
        self.execute(program)
        return finding

    def test_wrong_data(self) -> None:
        env = faults("fill-wide-pattern-short")
        finding = self.find("fill-wide-pattern-short", "fill", 300, "wrong-data")
        self.assertGreater(finding["count"], 1)
        self.assertEqual(finding["replays"]["failed"], 10)
        self.clstress("replay", finding["token"], status=1, env=env)
        self.clstress("replay", finding["token"].rsplit(":", 1)[0], status=1, env=env)
        self.assertEqual(
            self.clstress("shrink", finding["token"], status=1, env=env).stdout,
            MINIMA["fill-wide-pattern-short"],
        )
        again = self.find("fill-wide-pattern-short", "fill", 300, "wrong-data", seed=2, out="again")
        self.assertEqual(again["signature"], finding["signature"])

    def test_crash(self) -> None:
        finding = self.find("copy-offset-crash", "sequence", 60, "crash")
        self.clstress("replay", finding["token"], status=1, env=faults("copy-offset-crash"))

    def test_hang(self) -> None:
        finding = self.find("fill-offset-hang", "fill", 100, "hang")
        self.clstress(
            "replay", finding["token"], "--timeout", "1s", status=1, env=faults("fill-offset-hang")
        )

    def test_one_time_in_four(self) -> None:
        finding = self.find("write-flaky-short", "write", 200, "wrong-data")
        self.assertLess(finding["replays"]["failed"], 10)
        # All of 60 tries pass 3 times in 100 million.
        self.clstress("replay", *[finding["token"]] * 60, status=1, env=faults("write-flaky-short"))

    def test_a_fault_that_needs_history(self) -> None:
        env = faults("map-slots-exhausted")
        self.clstress(
            "run",
            "--only",
            "map-write",
            "--cases",
            2500,
            "--max-size",
            256,
            "--seed",
            1,
            "--out",
            "out",
            status=1,
            env=env,
        )
        (finding,) = self.new_findings()
        self.assertEqual(finding["operations"], 2)
        self.execute(self.compile(self.dir / "out" / finding["reproducer"]), status=1, env=env)

    def shrunk(self, fault: str, *lines: str) -> list[str]:
        """The signature and the minimal case."""
        case = self.write("found.clcase", "\n".join(["clcase 1", *lines]))
        result = self.clstress("shrink", case, status=1, env=faults(fault))
        return [result.stderr.splitlines()[0], *result.stdout.splitlines()[1:]]

    def test_a_counter_that_runs_over_shrinks_to_a_repeat(self) -> None:
        writes = (f"write buffer=b offset={1000 * i} size=1000 seed={i + 1}" for i in range(1100))
        name, repeat, *case = self.shrunk("write-staging-wrap", "buffer id=b size=1100000", *writes)
        self.assertEqual(name, "wrong-data:contents:write")
        self.assertGreater(int(repeat.removeprefix("repeat ")), 2**20 / 1000)
        self.assertEqual(case, ["buffer id=b0 size=1000", "write buffer=b0 size=1000 seed=1"])

    def test_a_race_is_reported_as_the_dependency_that_was_missed(self) -> None:
        name, *case = self.shrunk(
            "read-ignores-other-queue",
            "buffer id=b size=16777216",
            "queue id=q out-of-order=yes",
            "fill buffer=b size=16777216 seed=1 queue=q event=e",
            "read buffer=b offset=16777200 size=16 wait=e",
        )
        self.assertTrue(name.startswith("wrong-order:ran-early:marker.wait+read.wait"), name)
        self.assertEqual(len(case), 5)

    def test_a_hold_that_is_passed_on_becomes_a_direct_one(self) -> None:
        name, *_ = self.shrunk(
            "unmap-event-complete-early",
            "buffer id=b size=1",
            "user-event id=g",
            "map id=m buffer=b size=1 wait=g event=e",
            "unmap mapping=m wait=e event=f",
        )
        self.assertEqual(name, "wrong-order:ran-early:map+unmap.wait+user-event")

    def test_the_copy_that_ends_a_case_is_spelled_out(self) -> None:
        _, *case = self.shrunk("copy-offset-crash", "buffer id=b size=1048577 host=write-only")
        self.assertEqual(case, MINIMA["copy-offset-crash"].splitlines()[1:])

    def test_ways_to_a_complete_event_have_one_name(self) -> None:
        callback = "callback event=e on=submitted"
        ways = [
            ["user-event id=e", "set-event event=e"],
            ["buffer id=b size=9", "write buffer=b size=9 blocking=yes event=e"],
        ]
        names = {self.shrunk("callback-given-current-status", *way, callback)[0] for way in ways}
        self.assertEqual(names, {"wrong-status:callback-status:marker+callback.on=running"})

    def test_the_benchmark_scores_other_programs(self) -> None:
        (self.dir / "suite").mkdir()
        for name, fault in [
            ("cl-api-a", "copy-offset-crash"),
            ("cl-custom-b", "fill-wide-pattern-short"),
        ]:
            self.clstress("export", self.write("one.clcase", MINIMA[fault]), "-o", "one.c")
            self.compile(self.dir / "one.c").rename(self.dir / "suite" / name)
        bench = [ROOT / "bench/faults.py", "--build", BUILD, "--piglit", "suite", "--searches"]
        rows = self.execute(*bench).stdout.splitlines()
        self.assertEqual(
            [row.split()[1] for row in rows if row.endswith("| yes |")],
            ["copy-offset-crash", "fill-wide-pattern-short"],
        )

    def test_two_faults_are_two_findings(self) -> None:
        env = faults("fill-wide-pattern-short", "fill-word-overrun")
        self.clstress(
            "run", "--only", "fill", "--cases", 3000, "--seed", 1, "--out", "out", status=1, env=env
        )
        cases = [self.dir / "out" / finding["case"] for finding in self.new_findings()]
        statuses = [
            self.clstress("replay", case, status=None, env=faults("fill-word-overrun")).returncode
            for case in cases
        ]
        self.assertEqual(sorted(statuses), [0, 1])

    def test_known_findings_are_shown_and_do_not_fail_the_run(self) -> None:
        env = faults("fill-wide-pattern-short")
        run = ["run", "--only", "fill", "--cases", 200, "--known", "known.txt"]
        self.clstress(*run, "--seed", 1, "--update-known", status=1, env=env)
        signature = (self.dir / "known.txt").read_text().partition(",Fail\n")[0]
        self.assertIn(f"known  {signature}", self.clstress(*run, "--seed", 2, env=env).stdout)

    def test_fail_fast_stops_the_run(self) -> None:
        self.clstress(
            "run",
            "--only",
            "fill",
            "--time",
            "1h",
            "--fail-fast",
            status=1,
            env=faults("fill-wide-pattern-short"),
        )

    def test_the_benchmark_finds_a_fault_of_each_kind(self) -> None:
        names = [
            "wait-list-three-slots",
            "profiling-end-32-bit",
            "fill-misaligned-accepted",
            "copy-source-origin-lost",
            "read-host-overrun",
        ]
        options = [
            "--searches",
            "run",
            "--seeds",
            1,
            "--seconds",
            120,
            "--reproducers",
            "--build",
            BUILD,
        ]
        table = self.execute(ROOT / "bench/faults.py", *names, *options).stdout
        self.assertIn("found in 5 of 5 runs", table)
        self.assertIn("5 reproducers right", table)
