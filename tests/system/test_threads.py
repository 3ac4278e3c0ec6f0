"""The supervisor's threads under ThreadSanitizer, while failures of every kind come in."""

from support import BUILD, MINIMA, POCL_KNOWN, SystemTest, faults

PROGRAM = BUILD / "clstress-tsan"


class Threads(SystemTest):
    def check(self, *arguments: object) -> None:
        # Workers are this program too, but the driver in them is not instrumented. What they
        # report goes to their own logs, and must not end them.
        env = faults(*MINIMA) | {"TSAN_OPTIONS": "exitcode=0:handle_segv=0:handle_abort=0"}
        options = ["--jobs", 2, "--timeout", "1s", "--triage-time", "5s", "--known", POCL_KNOWN]
        result = self.execute(PROGRAM, *arguments, *options, "--out", "out", status=1, env=env)
        if "ThreadSanitizer" in result.stderr:
            self.fail(result.stderr)
        kinds = {finding["kind"] for finding in self.new_findings()}
        self.assertLessEqual({"wrong-data", "hang"}, kinds)

    def test_a_search(self) -> None:
        self.check("run", "--only", "fill,errors", "--cases", 150, "--seed", 1, "--max-size", 4096)

    def test_a_replay(self) -> None:
        for name, case in MINIMA.items():
            self.write(f"cases/{name}.clcase", case)
        self.check("replay", "cases")
