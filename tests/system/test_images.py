"""Images and samplers, on drivers that have bugs of their own in them."""

import unittest

from support import OCLGRIND, POCL_KNOWN, ROOT, SystemTest, faults, oclgrind_checks

# The signature that each planted fault gets, beside PoCL's own bugs.
SIGNATURES = {
    "image-read-full-rows-packed": "wrong-data:contents:read-image.row-pitch.height+image.height",
    "image-over-buffer-write-origin-in-bytes": "wrong-data:contents:write-image.x.sub+image-over",
    "image-write-default-pitches-crash": "crash:SIGSEGV:write-image+image.type=3d",
}


class Pocl(SystemTest):
    def test_the_sweeps_find_only_listed_bugs(self) -> None:
        sweep = ["sweep", "--only", "image,image-kernel", "--elements", 300, "--seed", 1]
        self.clstress(*sweep, "--shard", "1/3", "--known", POCL_KNOWN, "--out", "out")
        summary = self.summary()
        cases = {name: entry["cases"] for name, entry in summary["properties"].items()}
        self.assertGreater(cases["image"], 3000)
        self.assertGreater(cases["image-kernel"], 800)
        self.assertEqual(summary["judged"], summary["cases"])

    def test_a_planted_fault_is_found_named_and_reproduced(self) -> None:
        run = ["run", "--only", "image", "--cases", 2500, "--seed", 1, "--known", POCL_KNOWN]
        for fault, signature in SIGNATURES.items():
            with self.subTest(fault):
                self.clstress(*run, "--out", fault, status=1, env=faults(fault))
                found = {finding["signature"]: finding for finding in self.new_findings(fault)}
                self.assertIn(signature, found)
                program = self.compile(self.dir / fault / found[signature]["reproducer"])
                self.execute(program, status=1, env=faults(fault))
                self.execute(program)

    def test_a_kernel_that_moves_pixels_shrinks_to_the_half_that_is_wrong(self) -> None:
        image = "image id=i order=r channel=half width=2 style=finite"
        case = self.write(
            "a.clcase", f"clcase 1\n{image}\nkernel-move-pixels image=i dst-x=1 width=1"
        )
        self.assertRegex(
            self.clstress("shrink", case, status=1).stdout, "kernel-(read|write)-image"
        )


@unittest.skipUnless(OCLGRIND["OCL_ICD_VENDORS"], "Oclgrind is not installed")
class Oclgrind(SystemTest):
    def test_our_kernels_have_no_race_and_stay_in_bounds(self) -> None:
        log = self.dir / "oclgrind.log"
        known = ROOT / "corpus/known/oclgrind-21.10.txt"
        run = ["run", "--only", "image-kernel", "--cases", 300, "--max-size", 1024, "--seed", 1]
        self.clstress(*run, "--known", known, "--out", "out", env=oclgrind_checks(log))
        self.assertGreater(self.summary()["judged"], 250)
        self.assertEqual(log.read_text(), "")
