"""Where the oracles draw their lines, in the executor and in the C reproducer alike."""

import unittest

from support import BUILD, HAS_FUZZ, SystemTest

DEFAULT, CPU, GPU = 1, 2, 4
ALLOCATION_FAILURE, OVERLAP, WAIT_LIST_FAILED, INVALID_VALUE = -4, -8, -14, -30
COMPLETE, RUNNING = 0, 1

BUFFER = "buffer id=b size=1024;"
PAST_THE_END = BUFFER + "read buffer=b offset=1024 size=1 invalid=range"
INVALID_COMMANDS = [
    PAST_THE_END,
    PAST_THE_END + " blocking=yes",
    "queue id=q out-of-order=yes; marker queue=q event=e;" + PAST_THE_END + " queue=q wait=e",
    BUFFER + "read buffer=b size=1 blocking=yes invalid=wait-null",
    BUFFER + "marker event=e; read buffer=b size=1 wait=e invalid=wait-count",
    BUFFER + "queue id=q out-of-order=yes; read buffer=b size=1 queue=q invalid=wait-entry",
]
# What the reproducer ends with, for each result of a replay that is not a failure.
ENDINGS = {"passed": "PASS", "inconclusive": "SKIP", "unsupported": "SKIP", "advisory": "ADVISORY"}


class Oracles(SystemTest):
    def setUp(self) -> None:
        super().setUp()
        self.runs = 0

    def quirks(self, **settings: object) -> dict[str, str]:
        """The environment for a driver with these quirks, and an empty log."""
        named = {"log": self.write("log", ""), **settings}
        layer = {"OPENCL_LAYERS": str(BUILD / "libclstress_quirks.so")}
        return layer | {f"CLSTRESS_{name.upper()}": str(value) for name, value in named.items()}

    def log(self) -> list[str]:
        return (self.dir / "log").read_text().splitlines()

    def write_case(self, name: str, lines: str) -> None:
        self.write(name, "clcase 1\n" + lines.replace(";", "\n") + "\n")

    def replay(self, lines: str, **settings: object) -> str:
        """The kind of the case's failure, or else passed, inconclusive or unsupported."""
        self.runs += 1
        out = f"out{self.runs}"
        self.write_case("it.clcase", lines)
        arguments = ["replay", "it.clcase", "--timeout", "1s", "--out", out]
        self.clstress(*arguments, status=None, env=self.quirks(**settings))
        summary = self.summary(out)
        (result,) = summary["results"]
        if found := summary["findings"] + summary["advisories"]:
            return str(found[0]["kind"])
        if result["outcome"] == "passed":
            return "passed"
        return "inconclusive" if "inconclusive" in str(result) else "unsupported"

    def reproduce(self, lines: str, **settings: object) -> str:
        """The word that the case's C program ends with."""
        self.write_case("it.clcase", lines)
        self.clstress("export", "it.clcase", "-o", "it.c")
        program = self.compile(self.dir / "it.c")
        result = self.execute(program, status=None, env=self.quirks(**settings))
        word = result.stdout.splitlines()[-1].split(":")[0]
        self.assertEqual(result.returncode, {"PASS": 0, "SKIP": 77}.get(word, 1), result.stdout)
        return word

    def expect(self, verdict: str, lines: str, **settings: object) -> None:
        with self.subTest(lines=lines, **settings):
            self.assertEqual(self.replay(lines, **settings), verdict)
            self.assertEqual(self.reproduce(lines, **settings), ENDINGS.get(verdict, "FAIL"))

    def test_an_accepted_invalid_command_runs_only_on_a_cpu(self) -> None:
        examples = [(lines, kind) for lines in INVALID_COMMANDS for kind in (CPU, GPU)]
        for lines, kind in [*examples, (PAST_THE_END, CPU | GPU), (PAST_THE_END, CPU | DEFAULT)]:
            for run, failure in ((self.replay, "wrong-status"), (self.reproduce, "FAIL")):
                with self.subTest(lines=lines, kind=kind, run=run.__name__):
                    self.assertEqual(run(lines, type=kind, accept=1), failure)
                    self.assertIn("accepted", self.log())
                    self.assertEqual("ran" in self.log(), not kind & GPU)

    def test_a_search_never_runs_an_invalid_command_on_a_gpu(self) -> None:
        arguments = ["run", "--only", "errors", "--cases", 60, "--seed", 1, "--timeout", "1s"]
        self.clstress(*arguments, status=1, env=self.quirks(type=GPU, accept=1))
        self.assertIn("accepted", self.log())
        self.assertNotIn("ran", self.log())

    @unittest.skipUnless(HAS_FUZZ, "the fuzz targets are not built")
    def test_a_fuzz_target_on_its_own_is_as_safe(self) -> None:
        self.write_case("input", PAST_THE_END)
        for kind in (CPU, GPU):
            env = self.quirks(type=kind, accept=1)
            result = self.execute(BUILD / "clstress-fuzz-errors", "input", status=None, env=env)
            self.assertIn("clEnqueueReadBuffer-accepts-range", result.stderr)
            self.assertEqual("ran" in self.log(), kind == CPU)

    def test_a_refused_command_leaves_a_gpu_in_working_order(self) -> None:
        for lines in INVALID_COMMANDS:
            self.expect("passed", lines + "; fill buffer=b size=4 seed=1", type=GPU)

    def test_the_gate_adds_no_barrier_to_an_out_of_order_queue(self) -> None:
        # PoCL 3.1 forgets the first of two such barriers, which this case would be blamed for.
        lines = (
            BUFFER + "queue id=q out-of-order=yes; user-event id=u; barrier queue=q wait=u;"
            "marker queue=q invalid=wait-null; fill buffer=b size=1 queue=q event=e"
        )
        self.expect("passed", lines, type=GPU)

    def test_an_empty_command_runs_on_a_gpu_only_where_it_is_valid(self) -> None:
        empty = BUFFER + "buffer id=c size=1; copy src=b dst=c size=0 invalid=empty"
        self.expect("passed", empty, type=GPU, opencl="2.1")
        self.expect("unsupported", empty, type=GPU, opencl="2.0")
        self.expect("passed", empty, type=CPU, opencl="2.0")

    def test_any_error_whose_condition_holds_is_right(self) -> None:
        copy = (
            BUFFER + "sub-buffer id=low parent=b size=512;"
            "sub-buffer id=high parent=b offset=512 size=512;"
            "copy src=low dst=high src-offset=500 size=100 invalid=range"
        )
        self.expect("passed", copy, error=INVALID_VALUE)
        self.expect("passed", copy, error=OVERLAP)
        self.expect("wrong-status", copy + " dst-offset=88", error=OVERLAP)
        empty = BUFFER + "sub-buffer id=s parent=b size=0 invalid=zero-size"
        self.expect("passed", empty, error=INVALID_VALUE)
        self.expect("wrong-status", empty, error=OVERLAP)

    def test_a_call_that_fails_gives_no_object_and_no_event(self) -> None:
        empty = BUFFER + "sub-buffer id=s parent=b size=0 invalid=zero-size"
        for lines in (empty, PAST_THE_END + " event=e"):
            self.expect("passed", lines)
            self.expect("wrong-status", lines, leave_result=1)

    def test_a_write_may_not_store_into_its_source(self) -> None:
        write = BUFFER + "write buffer=b size=64"
        self.expect("passed", write, touch_source=1)
        self.expect("passed", write + " read-only-pages=yes")
        self.expect("crash", write + " read-only-pages=yes", touch_source=1)

    def test_a_buffer_that_the_host_may_not_read_is_compared(self) -> None:
        fill = "buffer id=b size=64 host=no-access; fill buffer=b size=8 seed=1"
        self.expect("passed", fill)
        self.expect("wrong-data", fill, fill_status=COMPLETE)

    def test_no_kernel_is_released_while_a_command_is_held(self) -> None:
        lines = BUFFER + "user-event id=u; marker wait=u; kernel-store buffer=b size=1"
        self.assertEqual(self.replay(lines), "passed")
        self.assertNotIn("kernel released", self.log())

    def test_programs_that_lean_on_newer_rules_are_legal(self) -> None:
        loose = BUFFER + "queue id=q out-of-order=yes;"
        newer = [
            loose + "write buffer=b size=8 blocking=yes; read buffer=b size=8 queue=q",
            loose + "write buffer=b size=8 queue=q; write buffer=b offset=8 size=8 queue=q",
            "ndrange global-x=0",
        ]
        for lines in newer:
            self.expect("passed", lines)
            self.expect("unsupported", lines, opencl="1.2")
        self.expect("passed", BUFFER + "kernel-copy src=b dst=b size=64 dst-offset=64")
        self.expect("passed", "marker event=e; user-event id=u; marker wait=u; wait events=e")
        pinned = (
            "buffer id=p size=64 alloc=alloc; map id=m buffer=p size=64 mode=write blocking=yes;"
        )
        self.expect("passed", BUFFER + pinned + "read buffer=b size=60 skew=4 via=m")

    def test_a_buffer_may_be_too_large_before_opencl_3(self) -> None:
        large = "buffer id=b size=0x1000000000000 alloc=none invalid=too-large"
        self.expect("wrong-status", large, accept=1)
        self.assertEqual(self.replay(large, accept=1, opencl="2.2"), "passed")
        self.assertEqual(self.log(), ["destroyed"])
        self.assertEqual(self.reproduce(large, accept=1, opencl="2.2"), "PASS")
        self.assertEqual(self.log(), ["destroyed"])

    def test_a_marker_with_no_wait_list_may_start_early(self) -> None:
        gate = BUFFER + "user-event id=u;"
        behind_fill = gate + "fill buffer=b size=1 wait=u; marker event=e"
        self.expect("passed", behind_fill, marker_status=RUNNING)
        self.expect("wrong-order", behind_fill, marker_status=COMPLETE)
        self.expect("wrong-order", gate + "marker wait=u event=e", marker_status=RUNNING)
        self.expect("wrong-order", gate + "barrier wait=u; marker event=e", marker_status=RUNNING)

    def test_refusing_to_unmap_a_pending_map_is_an_advisory(self) -> None:
        mapped = BUFFER + "map id=m buffer=b size=1"
        self.expect("advisory", mapped + "; unmap mapping=m", refuse_unmap=1)
        self.expect("wrong-status", mapped + " blocking=yes; unmap mapping=m", refuse_unmap=1)

    def test_the_fate_of_a_failed_events_dependant_is_an_advisory(self) -> None:
        failed = "user-event id=u; marker wait=u event=e; set-event event=u status=failed"
        self.expect("passed", failed)
        self.expect("advisory", failed, wait_returns=0)
        self.expect("crash", failed, wait_crashes=1)
        self.expect("wrong-status", failed, wait_returns=0, user_wait_returns=0)
        self.assertEqual(self.replay(failed, wait_hangs=1), "advisory")
        self.assertEqual(self.replay(failed, user_wait_hangs=1), "hang")

    def test_a_late_shortage_is_inconclusive(self) -> None:
        fill = BUFFER + "fill buffer=b size=8 seed=1"
        waits = "; marker event=m; wait events=m"
        short = {"fill_status": ALLOCATION_FAILURE}
        self.expect("inconclusive", fill + " event=e", **short)
        self.expect("inconclusive", fill, notify="CL_OUT_OF_RESOURCES in a fill", **short)
        self.expect("inconclusive", fill + waits, wait_returns=WAIT_LIST_FAILED, **short)
        self.expect("inconclusive", fill + waits, marker_status=-1, **short)
        self.expect("inconclusive", fill + " event=e; release object=e" + waits, marker_status=-1)

    def test_a_failure_with_no_sign_of_a_shortage_is_blamed(self) -> None:
        fill = BUFFER + "fill buffer=b size=8 seed=1"
        watched = fill + " event=e; wait events=e"
        self.expect("wrong-data", fill, fill_status=COMPLETE, notify="something else")
        self.expect("wrong-status", watched, wait_returns=WAIT_LIST_FAILED)
        self.expect("wrong-status", watched, fill_status=INVALID_VALUE)

    def test_a_late_shortage_retires_the_worker(self) -> None:
        self.write_case("cases/a.clcase", BUFFER + "fill buffer=b size=8 seed=1 event=e; finish")
        self.write_case("cases/b.clcase", BUFFER)
        env = self.quirks(fill_status=ALLOCATION_FAILURE)
        self.clstress("replay", "cases", "--jobs", 1, status=None, env=env)
        fills, reads = (
            {line.split()[-1] for line in self.log() if line.startswith(call)}
            for call in ("fill", "read")
        )
        self.assertTrue(fills and reads and fills.isdisjoint(reads), self.log())

    def test_a_case_must_fit_the_global_memory(self) -> None:
        two = "buffer id=a size=0x200000; buffer id=b size=0x200000"
        self.expect("passed", two, memory=0x400000)
        self.expect("unsupported", two, memory=0x3FFFFF)
