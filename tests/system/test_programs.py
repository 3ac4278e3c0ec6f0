"""Programs and kernels as objects of a case, on drivers that have bugs of their own in them."""

import unittest

from support import INTEL, OCLGRIND, POCL_KNOWN, ROOT, SystemTest, mishap, oclgrind_checks

# A linked program and a rebuilt one, with most kinds of argument and some queries.
MANY_CALLS = """clcase 1
buffer id=reports size=4096
buffer id=input size=16 seed=3
program id=p from=pieces arg1=struct arg2=float3 arg3=constant arg4=local struct-size=9 \
struct-alignment=8 copies=2 kernels=2 name-length=40
query-program program=p what=source
compile program=p mark-from=external device-list=yes
link id=linked program=p with=library mark=5
query-program program=linked what=kernel-names
kernel id=k program=linked number=1 among-all=yes
set-argument kernel=k argument=2 style=finite seed=1
set-argument kernel=k argument=3 buffer=input
set-argument kernel=k argument=4 local-bytes=100
query-kernel kernel=k what=name
release object=linked
launch kernel=k buffer=reports groups=3 event=e
callback event=e then=enqueue
program id=q from=source arg1=int
build program=q broken=yes
build program=q mark=7 option=argument-info
query-program program=q what=status
kernel id=l program=q
query-argument kernel=l what=type
launch kernel=l buffer=reports offset=2000 task=yes
marker opencl-1.1=yes event=m
barrier opencl-1.1=yes
"""


class Pocl(SystemTest):
    def test_many_calls_pass_in_the_executor_and_in_c(self) -> None:
        case = self.write("a.clcase", MANY_CALLS)
        self.clstress("replay", case)
        self.assertIn("PASS", self.run_reproducer(case))

    def test_a_real_bug_is_shrunk_to_its_argument_and_reproduced(self) -> None:
        case = self.write(
            "a.clcase",
            "clcase 1\nprogram id=p arg1=int arg2=struct struct-size=12\nkernel id=k program=p\n"
            "set-argument kernel=k argument=2 invalid=argument-size\n",
        )
        shrunk = self.clstress("shrink", case, status=1).stdout
        self.assertIn("program id=p0 arg1=struct\n", shrunk)
        self.run_reproducer(case, status=1)

    def test_printed_text_is_compared(self) -> None:
        for items in (1, 4):
            case = self.write("a.clcase", f"clcase 1\nprint global-x={items} lines=3 seed=7\n")
            self.clstress("replay", case)
            self.assertIn("PASS", self.run_reproducer(case))
            wrong = mishap(misreads="%X", reads_instead="%x")
            shown = self.clstress("replay", case, status=1, env=wrong).stdout
            self.assertIn("wrong-data:printf:print", shown)
            self.assertIn("first line of output", self.run_reproducer(case, status=1, env=wrong))

    def test_a_search_finds_only_listed_bugs(self) -> None:
        run = ["run", "--only", "arguments,build", "--time", "10s", "--seed", 1]
        self.clstress(*run, "--known", POCL_KNOWN, "--out", "out")
        self.assertGreater(self.summary()["operation_kinds"]["launch"]["carried_out"], 0)


@unittest.skipUnless(OCLGRIND["OCL_ICD_VENDORS"], "Oclgrind is not installed")
class Oclgrind(SystemTest):
    def test_our_kernels_have_no_race_and_stay_in_bounds(self) -> None:
        log = self.dir / "oclgrind.log"
        known = ROOT / "corpus/known/oclgrind-21.10.txt"
        run = ["run", "--only", "arguments", "--cases", 300, "--seed", 1]
        self.clstress(*run, "--known", known, "--out", "out", env=oclgrind_checks(log))
        self.assertGreater(self.summary()["judged"], 250)
        self.assertEqual(log.read_text(), "")


@unittest.skipUnless(INTEL["OCL_ICD_VENDORS"], "Intel's runtime is not installed")
class Intel(SystemTest):
    def test_children_that_do_not_wait_are_caught(self) -> None:
        lines = "clcase 1\ndevice-graph depth=3 local-bytes=9 gated=yes by-marker=yes timed=yes\n"
        case = self.write("a.clcase", lines)
        self.clstress("replay", case, env=INTEL)
        self.assertIn("PASS", self.run_reproducer(case, env=INTEL))
        case = self.write("b.clcase", "clcase 1\ndevice-graph children=8 fan-in=7 depth=3\n")
        hasty = mishap(
            misreads="if (count == 0 && gated)", reads_instead="count = 0, list = 0; if (0)"
        )
        shown = self.clstress("replay", case, status=1, env=INTEL | hasty).stdout
        self.assertIn("child-ran-early", shown)
