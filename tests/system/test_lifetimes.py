"""Contexts of a case's own, the end of the process, and leaks."""

from support import POCL_KNOWN, SystemTest, mishap

CONTEXTS = """clcase 1
buffer id=before size=8
kernel-store buffer=before size=8
context id=first from=type properties=platform destructors=2 released-first=yes alone=yes
query object=first what=property-list
query object=first what=device
retain object=first
queue id=q profiled=yes with-properties=yes
query object=q what=context
buffer id=b size=8
kernel-store buffer=b size=8 queue=q
context id=second destructors=1
program id=p
query object=second what=device-count
checkpoint
buffer id=after size=8
kernel-store buffer=after size=8
exit
"""

WATCHED = """clcase 1
watch-memory
buffer id=b size=64 alloc=use
user-event id=gate
fill buffer=b size=32 seed=1 wait=gate event=e
callback event=e
"""


class Contexts(SystemTest):
    def test_contexts_come_and_go_in_the_executor_and_in_c(self) -> None:
        case = self.write("a.clcase", CONTEXTS.replace("\n", "\nrepeat 2\n", 1))
        self.clstress("replay", case, self.write("b.clcase", CONTEXTS), "--strict", "--out", "out")
        self.assertEqual(self.summary()["judged"], 2)
        self.assertIn("PASS", self.run_reproducer(case))

    def test_a_search_finds_a_crash_at_exit(self) -> None:
        env = mishap(after_release="crash-at-exit")
        run = ["run", "--only", "context", "--cases", 600, "--seed", 1, "--fail-fast"]
        self.clstress(*run, "--known", POCL_KNOWN, "--out", "out", status=1, env=env)
        # PoCL calls exit() itself in one call, which then crashes too.
        (finding,) = (f for f in self.new_findings() if f["signature"] == "crash:SIGSEGV:exit")
        self.assertIn("as the process exits", finding["where"])
        self.assertIn("end_by_segfault", finding["backtrace"])
        case = self.dir / "out" / finding["case"]
        self.assertIn("FAIL", self.run_reproducer(case, status=1, env=env))


class Leaks(SystemTest):
    def test_a_leak_is_an_advisory_with_its_size_and_a_reproducer(self) -> None:
        env = mishap(leak_bytes="1000")
        case = self.write("a.clcase", WATCHED)
        self.clstress("replay", case, "--out", "out", env=env)
        (advisory,) = self.summary()["advisories"]
        self.assertRegex(advisory["actual"], r"grows by 1[01]\d\d bytes a repeat")
        shrunk = self.clstress("shrink", case, status=None, env=env).stdout
        self.assertIn("clcase 1\nbuffer id=b0 size=1\nwatch-memory\n", shrunk)
        minimal = self.write("b.clcase", "clcase 1\nbuffer id=b0 size=1\nwatch-memory\n")
        shown = self.run_reproducer(minimal, status=1, env=env)
        self.assertRegex(shown, r"ADVISORY: .* grows by 1[01]\d\d bytes a repeat")

    def test_neither_a_pool_nor_our_own_memory_is_a_leak(self) -> None:
        case = self.write("a.clcase", WATCHED)
        for env in ({}, mishap(leak_bytes="1000", pool_entries="500")):
            self.clstress("replay", case, "--strict", env=env)
            self.assertIn("PASS", self.run_reproducer(case, env=env))

    def test_memory_that_a_thread_frees_late_is_no_leak(self) -> None:
        case = self.write("a.clcase", "clcase 1\nuser-event id=e0\nwatch-memory\n")
        env = mishap(frees_after_milliseconds="100")
        self.clstress("replay", case, "--strict", env=env)
        self.assertIn("PASS", self.run_reproducer(case, env=env))
