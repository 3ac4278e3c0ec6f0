"""SVM, command buffers, host threads and contexts of two devices."""

import unittest

from support import BUILD, INTEL, OCLGRIND, POCL_KNOWN, ROOT, SystemTest, faults

SVM = """clcase 1
svm id=coarse size=4096
svm id=fine size=4096 grain=fine alignment=64
svm id=plain size=64 grain=system skew=3
svm-write svm=coarse size=4096 seed=1
svm-store svm=fine size=4096 seed=2
svm-fill svm=fine offset=64 size=128 pattern=16 seed=3
svm-store svm=fine offset=1024 size=8 seed=4
svm-copy src=coarse dst=plain src-offset=5 size=60
svm-kernel-copy src=fine dst=coarse src-offset=64 dst-offset=256 size=256 type=uint interior=yes
svm-kernel-follow src=coarse dst=fine src-offset=250 dst-offset=2000 size=30
svm-migrate svm=coarse offset=16 size=32 also=fine to=host
svm-map id=m svm=coarse offset=100 size=300 mode=read-write blocking=yes
unmap mapping=m seed=5 skip-front=200
svm-read svm=fine size=4096 blocking=yes
svm-buffer id=b svm=coarse size=1024
fill buffer=b offset=512 size=16 seed=6
query-svm buffer=b
svm-free svm=fine callback=yes
svm id=refused size=1 invalid=flags
"""
COMMAND_BUFFER = """clcase 1
buffer id=a size=256
buffer id=b size=256 seed=1
image id=i width=4 height=4 seed=2
command-buffer id=c sync-points=yes simultaneous=yes
fill buffer=a size=16 pattern=4 seed=3 into=c
copy src=a dst=b src-offset=8 size=64 into=c after=last
barrier into=c after=all
buffer-to-image image=i buffer=b width=4 height=2 into=c
kernel-copy src=a dst=b src-offset=100 dst-offset=200 size=8 into=c
finalize commands=c
query object=c what=status
enqueue-commands commands=c
write buffer=a size=256 seed=4
enqueue-commands commands=c queue-list=yes event=e
query object=e what=type
fill buffer=a size=1 into=c invalid=finalized
release object=c
"""
THREADS = """clcase 1
repeat 20
buffer id=source size=64
buffer id=a size=64 seed=1
user-event id=gate
set-event event=gate thread=3
copy src=source dst=a size=32 wait=gate event=copied thread=1
wait events=copied thread=1
retain object=source thread=2
queue id=own thread=2
buffer id=b size=64 seed=2 thread=2
kernel-copy src=source dst=b size=64 arguments=fresh-kernel queue=own thread=2
read buffer=b size=64 blocking=yes queue=own thread=2
release object=source thread=2
join
map id=m buffer=a size=64 blocking=yes thread=1
read buffer=b size=64 thread=2
"""
TWO_DEVICES = """clcase 1
context id=c devices={}
queue id=other second-device=yes
query object=other what=device
buffer id=a size=64
buffer id=b size=64 seed=1
fill buffer=a size=32 seed=2 event=filled
kernel-copy src=a dst=b size=48 queue=other wait=filled
"""
TWIN_DEVICES = {"POCL_DEVICES": "pthread pthread"}


class Sharing(SystemTest):
    def passes_in_both(self, text: str, env: dict[str, str] | None = None) -> None:
        case = self.write("a.clcase", text)
        self.clstress("replay", case, env=env)
        self.assertIn("PASS", self.run_reproducer(case, env=env))

    def test_each_family_passes_in_the_executor_and_in_c(self) -> None:
        self.passes_in_both(SVM)
        self.passes_in_both(COMMAND_BUFFER)
        self.passes_in_both(THREADS)
        self.passes_in_both(TWO_DEVICES.format("by-counts devices-released-first=yes"))
        self.passes_in_both(TWO_DEVICES.format("platform"), TWIN_DEVICES)

    def test_a_second_gpu_is_used_only_if_it_is_named(self) -> None:
        gpus = TWIN_DEVICES | {
            "OPENCL_LAYERS": str(BUILD / "libclstress_quirks.so"),
            "CLSTRESS_TYPE": "4",
        }
        case = self.write("a.clcase", TWO_DEVICES.format("platform"))
        unnamed = self.clstress("replay", case, status=3, env=gpus)
        self.assertIn("no second --device", unnamed.stdout)
        self.clstress("replay", "--device", 1, "--device", 0, case, "--out", "out", env=gpus)
        self.assertEqual(self.summary()["operation_kinds"]["kernel-copy"]["on_second_device"], 1)
        program = self.compile(self.write("repro.c", self.clstress("export", case).stdout))
        self.execute(program, status=77, env=gpus)
        self.assertIn("PASS", self.execute(program, 1, 0, env=gpus).stdout)

    def test_a_second_device_must_be_another_like_the_first(self) -> None:
        for second, devices in ((0, "pthread pthread"), (1, "pthread basic")):
            run = ["run", "--cases", 1, "--device", 0, "--device", second]
            refused = self.clstress(*run, status=2, env={"POCL_DEVICES": devices})
            self.assertIn("another of the same platform and name", refused.stderr)

    def test_queries_of_the_device_pass_in_both(self) -> None:
        asked = ("device-type", "device-available", "platform-name", "device-opencl-c-features")
        lines = "".join(f"query-device what={what}\n" for what in asked)
        self.passes_in_both(f"clcase 1\n{lines}query-device invalid=short-result\n")
        self.run_reproducer(ROOT / "corpus/pocl-3.1/enqueue-capabilities-size.clcase", status=1)

    def test_floats_are_printed_and_buffers_take_properties(self) -> None:
        self.passes_in_both(
            "clcase 1\nprint of=floats global-x=1 lines=9\nbuffer id=b size=8 with-properties=yes\n"
        )

    def test_the_report_counts_each_family(self) -> None:
        self.clstress("replay", self.write("a.clcase", THREADS), "--out", "out")
        self.assertEqual(self.summary()["operation_kinds"]["map"]["threaded"], 1)
        page = (self.dir / "out/report.html").read_text()
        self.assertIn("<th>thread</th><td>1</td>", page)
        self.assertIn("<th>svm</th><td>0</td>", page)

    @unittest.skipUnless(INTEL["OCL_ICD_VENDORS"], "Intel's runtime is not installed")
    def test_another_version_of_command_buffers_has_other_signatures(self) -> None:
        self.passes_in_both(COMMAND_BUFFER, INTEL)

    @unittest.skipUnless(OCLGRIND["OCL_ICD_VENDORS"], "Oclgrind is not installed")
    def test_what_a_device_lacks_is_skipped(self) -> None:
        for text in (SVM, COMMAND_BUFFER, TWO_DEVICES.format("equally")):
            self.assertIn("SKIP", self.run_reproducer(self.write("a.clcase", text), 77, OCLGRIND))

    def test_a_recorded_launch_that_loses_its_arguments_is_shrunk_out_of_svm(self) -> None:
        case = self.write(
            "a.clcase",
            "clcase 1\nsvm id=a size=8\nsvm id=b size=8\nsvm-write svm=a size=8 seed=1\n"
            "svm-write svm=b size=8 seed=2\ncommand-buffer id=c\n"
            "svm-kernel-copy src=a dst=b size=8 into=c\nfinalize commands=c\n"
            "svm-kernel-copy src=a dst=b size=4\nenqueue-commands commands=c\n",
        )
        shrunk = self.clstress("shrink", case, status=1).stdout
        self.assertEqual((shrunk.count("\nkernel-store "), shrunk.count("svm")), (2, 0), shrunk)
        self.run_reproducer(case, status=1)

    def test_threads_that_a_failure_does_not_need_are_removed(self) -> None:
        case = self.write(
            "a.clcase",
            "clcase 1\nbuffer id=a size=256\nbuffer id=b size=256 seed=1\n"
            "fill buffer=a size=256 pattern=128 seed=2 thread=1\n"
            "read buffer=a size=256 blocking=yes thread=1\nread buffer=b size=256 thread=2\n",
        )
        env = faults("fill-wide-pattern-short")
        self.assertNotIn("thread", self.clstress("shrink", case, status=1, env=env).stdout)
        self.run_reproducer(case, status=1, env=env)

    def test_a_search_finds_only_listed_bugs(self) -> None:
        run = ["run", "--only", "svm,command-buffer,devices", "--cases", 400, "--seed", 1]
        self.clstress(*run, "--known", POCL_KNOWN, "--out", "out")
        self.assertGreater(self.summary()["steered"], 0)
        for kind in ("svm-free", "svm-migrate", "enqueue-commands"):
            self.assertGreater(self.summary()["operation_kinds"][kind]["carried_out"], 0)
