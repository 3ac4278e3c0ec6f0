"""The fixed matrix and the random properties, on drivers that get them right."""

import json
import unittest

from support import BUILD, INTEL, OCLGRIND, ROOT, SystemTest, oclgrind_checks

TYPED = "write,map-write,fill,profile-write,profile-read"
NO_IMAGES = TYPED + ",ndrange,device-enqueue"


class Pocl(SystemTest):
    def test_sweep_covers_the_cts_matrix(self) -> None:
        self.clstress("sweep", "--only", NO_IMAGES, "--out", "out", "--jobs", 2)
        summary = self.summary()
        cases = {name: entry["cases"] for name, entry in summary["properties"].items()}
        self.assertGreaterEqual(cases["fill"], 1840)
        self.assertGreaterEqual(cases["write"] + cases["map-write"], 3425)
        self.assertGreaterEqual(cases["profile-write"] + cases["profile-read"], 92)
        self.assertIn("device-side enqueue", summary["properties"]["device-enqueue"]["skipped"])
        self.assertEqual((summary["judged"], summary["inconclusive"]), (summary["cases"], 0))

    def test_a_seed_gives_the_same_cases_however_the_work_is_split(self) -> None:
        def totals(out: str) -> list[object]:
            summary = self.summary(out)
            return [
                summary[key]
                for key in ("cases", "operations", "bytes_checked", "properties", "reach")
            ]

        run = ["run", "--only", TYPED, "--seed", 5, "--cases", 1001]
        self.clstress(*run, "--out", "one")
        self.clstress(*run, "--out", "three", "--jobs", 3)
        for shard in (1, 2, 3):
            self.clstress(*run, "--out", f"shard{shard}", "--shard", f"{shard}/3")
        self.clstress("report", "shard1", "shard2", "shard3", "--out", "merged")
        self.assertEqual(totals("one")[0], 1001)
        self.assertEqual(totals("three"), totals("one"))
        self.assertEqual(totals("merged"), totals("one"))

    def test_devices_says_what_cannot_run(self) -> None:
        (device,) = json.loads(self.clstress("devices", "--json").stdout)
        self.assertTrue(device["properties"]["fill"]["supported"])
        self.assertIn("device-side enqueue", device["properties"]["device-enqueue"]["skipped"])

    def test_reproducers_agree_with_the_executor(self) -> None:
        counts = {
            "sequence": 25,
            "errors": 15,
            "ndrange": 3,
            "profile-read": 4,
            "image": 15,
            "image-kernel": 6,
            "arguments": 6,
            "build": 3,
        }
        for name, count in counts.items():
            folder = self.dir / name
            folder.mkdir()
            self.execute(BUILD / "clstress-write-cases", name, 2, count, folder)
            for case in sorted(folder.iterdir()):
                replay = ["replay", case, "--strict", "--timeout", "300ms"]
                verdict = self.clstress(*replay, status=None)
                # A hang would cost the reproducer's whole alarm; another test has one.
                if "nothing happened within the time-out" in verdict.stdout:
                    continue
                with self.subTest(verdict=verdict.stdout):
                    self.clstress("export", case, "-o", "repro.c")
                    self.execute(
                        self.compile(self.dir / "repro.c", "-std=gnu11"),
                        status={0: 0, 1: 1, 3: 77}[verdict.returncode],
                    )

    def test_a_reproducer_skips_what_the_device_lacks(self) -> None:
        self.clstress(
            "export", self.write("a.clcase", "clcase 1\ndevice-enqueue global-x=4\n"), "-o", "a.c"
        )
        self.execute(self.compile(self.dir / "a.c"), status=77)


@unittest.skipUnless(INTEL["OCL_ICD_VENDORS"], "Intel's runtime is not installed")
class Intel(SystemTest):
    def test_sweep_runs_device_side_enqueue(self) -> None:
        self.clstress("sweep", "--only", NO_IMAGES, "--elements", 1000, "--out", "out", env=INTEL)
        summary = self.summary()
        self.assertEqual(summary["properties"]["device-enqueue"], {"cases": 15})
        self.assertEqual(summary["judged"], summary["cases"])

    def test_a_device_enqueue_reproducer_runs(self) -> None:
        self.clstress("export", "device-enqueue@100:1:14", "-o", "a.c", env=INTEL)
        self.assertIn("PASS", self.execute(self.compile(self.dir / "a.c"), env=INTEL).stdout)

    def test_the_corpus_replays(self) -> None:
        known = ROOT / "corpus/known/intel-2026.2.txt"
        self.clstress("replay", ROOT / "corpus", "--known", known, "--timeout", "2s", env=INTEL)


@unittest.skipUnless(OCLGRIND["OCL_ICD_VENDORS"], "Oclgrind is not installed")
class Oclgrind(SystemTest):
    def test_our_kernels_have_no_race_and_stay_in_bounds(self) -> None:
        log = self.dir / "oclgrind.log"
        sweep = ["sweep", "--only", NO_IMAGES, "--elements", 19, "--shard", "1/7"]
        self.clstress(*sweep, "--out", "out", env=oclgrind_checks(log))
        self.assertGreater(self.summary()["properties"]["ndrange"]["cases"], 0)
        self.assertEqual(log.read_text(), "")
