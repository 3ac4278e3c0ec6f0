"""The libFuzzer targets, under `clstress fuzz` and on their own."""

import re
import unittest

from support import BUILD, HAS_FUZZ, MINIMA, PASSING, POCL_KNOWN, ROOT, SystemTest, faults

SEQUENCE = BUILD / "clstress-fuzz-sequence"


@unittest.skipUnless(HAS_FUZZ, "this build has no fuzz targets")
class Fuzz(SystemTest):
    def test_it_carries_on_after_a_crash_and_a_hang(self) -> None:
        env = faults("copy-offset-crash", "fill-offset-hang")
        options = [
            "--cases",
            2500,
            "--seed",
            1,
            "--no-seeds",
            "--timeout",
            "1s",
            "--known",
            POCL_KNOWN,
        ]
        self.clstress("fuzz", *options, "--out", "out", status=1, env=env)
        self.assertEqual(self.summary()["cases"], 2500)
        self.assertGreater(self.summary()["properties"]["errors"]["cases"], 0)
        minima = [
            (self.dir / "out" / finding["case"]).read_text() for finding in self.new_findings()
        ]
        self.assertIn(MINIMA["copy-offset-crash"], minima)
        self.assertIn(MINIMA["fill-offset-hang"], minima)
        self.assertEqual(list(self.dir.glob("crash-*")), [])

    def test_the_corpus_persists_and_can_be_minimised(self) -> None:
        def inputs() -> set[str]:
            return {path.name for path in (self.dir / "corpus/sequence").iterdir()}

        fuzz = [
            "fuzz",
            "--only",
            "sequence",
            "--no-seeds",
            "--corpus",
            "corpus",
            "--known",
            POCL_KNOWN,
        ]
        # What PoCL gets wrong on the way is beside the point.
        self.clstress(*fuzz, "--cases", 200, "--seed", 1, status=None)
        first = inputs()
        self.clstress(*fuzz, "--cases", 2000, "--seed", 2, status=None)
        grown = inputs()
        self.assertTrue(first & grown and len(grown) > len(first))
        twin = (self.dir / "corpus/sequence" / min(grown)).read_text() + "# with nothing new\n"
        self.write("corpus/sequence/" + 40 * "0", twin)
        self.clstress("corpus", "minimise", "corpus")
        self.assertTrue(set() < inputs() <= grown)

    def test_a_target_on_its_own_saves_a_case_that_replays(self) -> None:
        self.write("seeds/one", MINIMA["fill-wide-pattern-short"])
        env = faults("fill-wide-pattern-short")
        self.assertIn(
            "clstress: wrong-data",
            self.execute(SEQUENCE, "-runs=0", "seeds", status=77, env=env).stderr,
        )
        (crash,) = self.dir.glob("crash-*")
        self.clstress("replay", crash, status=1, env=env)

    def test_an_instrumented_driver_adds_its_coverage(self) -> None:
        def coverage(layer: str) -> int:
            self.write("seeds/one", PASSING)
            log = self.execute(
                SEQUENCE, "-runs=0", "seeds", env=faults("fill-wide-pattern-short", layer=layer)
            ).stderr
            return max(map(int, re.findall(r" cov: (\d+)", log)), default=0)

        self.assertEqual(coverage("libclstress_faults.so"), 0)
        self.assertGreater(coverage("libclstress_faults_coverage.so"), 0)

    def test_the_parser_under_sanitizers(self) -> None:
        (self.dir / "new").mkdir()
        log = self.execute(
            BUILD / "clstress-fuzz-parser", "-runs=30000", "-seed=1", "new", ROOT / "corpus"
        ).stderr
        self.assertIn("Done 30000 runs", log)
