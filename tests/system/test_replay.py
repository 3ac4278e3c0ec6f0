"""Replay in CI: the corpus, JUnit, known-bug lists and bisecting."""

import os
from xml.etree import ElementTree

from support import BUILD, MINIMA, PASSING, POCL_KNOWN, ROOT, SystemTest, faults

BROKEN = faults("copy-offset-crash", "fill-wide-pattern-short")


class Replay(SystemTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("cases/a-crash.clcase", MINIMA["copy-offset-crash"])
        self.write("cases/b-fine.clcase", PASSING)
        self.write("cases/sub/c-wrong.clcase", MINIMA["fill-wide-pattern-short"])

    def outcomes(self, out: str = "out") -> dict[str, str]:
        return {result["name"]: result["outcome"] for result in self.summary(out)["results"]}

    def test_the_shipped_corpus(self) -> None:
        self.clstress(
            "replay", ROOT / "corpus", "--known", POCL_KNOWN, "--timeout", "1s", "--out", "out"
        )
        own = {
            name: outcome
            for name, outcome in self.outcomes().items()
            if name.startswith("pocl-3.1/")
        }
        self.assertGreater(len(own), 10)
        self.assertEqual(set(own.values()), {"known", "skipped"}, own)
        # What is skipped must still be a bug, though a use after free need not show.
        del own["pocl-3.1/sub-device-freed-in-use"]
        for name in (name for name, outcome in own.items() if outcome == "skipped"):
            case = (ROOT / "corpus" / name).with_suffix(".clcase")
            self.clstress("replay", case, status=1, env={"POCL_DEVICES": "pthread pthread"})

    def test_a_linked_folder_is_followed_once_and_a_broken_link_is_an_error(self) -> None:
        self.write("elsewhere/d-linked.clcase", PASSING)
        (self.dir / "cases/more").symlink_to("../elsewhere")
        (self.dir / "cases/sub/loop").symlink_to("..")
        self.clstress("replay", "cases", "--out", "out")
        self.assertEqual(
            list(self.outcomes()), ["a-crash", "b-fine", "more/d-linked", "sub/c-wrong"]
        )
        (self.dir / "elsewhere").rename(self.dir / "moved")
        self.assertIn("cases/more: cannot read", self.clstress("replay", "cases", status=2).stderr)

    def test_each_case_runs_and_is_one_junit_test(self) -> None:
        self.clstress("replay", "cases", "--out", "out", status=1, env=BROKEN)
        tests = ElementTree.parse(self.dir / "out/junit.xml").iter("testcase")
        failures = {test.get("name"): [child.get("type") for child in test] for test in tests}
        self.assertEqual(
            failures, {"a-crash": ["crash"], "b-fine": [], "sub/c-wrong": ["wrong-data"]}
        )

    def test_shards_share_the_cases_out(self) -> None:
        self.clstress("replay", "cases", "--shard", "1/2", "--out", "one")
        self.clstress("replay", "cases", "--shard", "2/2", "--out", "two")
        self.assertEqual(
            (list(self.outcomes("one")), list(self.outcomes("two"))),
            (["a-crash", "sub/c-wrong"], ["b-fine"]),
        )

    def test_a_list_as_people_save_it(self) -> None:
        self.write(
            "known.txt",
            '\ufeff# ours\r\n\r\n"A-Crash.clcase",\tSKIP \r\nc-wrong , fail # since Monday\r\nb-fine,Flake,\r\n',
        )
        self.clstress("replay", "cases", "--known", "known.txt", "--out", "out", env=BROKEN)
        self.assertEqual(
            self.outcomes(), {"a-crash": "skipped", "b-fine": "passed", "sub/c-wrong": "known"}
        )

    def test_a_listed_case_does_not_excuse_its_twin(self) -> None:
        self.write("cases/twin.clcase", MINIMA["copy-offset-crash"])
        self.write("known.txt", "a-crash,Fail\nc-wrong,Fail\n")
        self.clstress("replay", "cases", "--known", "known.txt", status=1, env=BROKEN)

    def test_updating_the_list_and_noticing_fixes(self) -> None:
        known = self.write("known.txt", "# keep me\nb-fine,Fail\n")
        self.clstress("replay", "cases", "--known", known, "--update-known", status=1, env=BROKEN)
        self.assertEqual(known.read_text(), "# keep me\na-crash,Fail\nsub/c-wrong,Fail\n")
        self.clstress("replay", "cases", "--known", known, env=BROKEN)
        self.assertIn("FIXED  a-crash", self.clstress("replay", "cases", "--known", known).stdout)

    def test_a_listed_case_that_passes_now_and_then_is_still_known(self) -> None:
        # A run passes about half of the time, so 32 of them do once in a hundred million.
        rare = MINIMA["write-flaky-short"]
        write = rare.splitlines()[-1]
        for number in range(12):
            more = f"read buffer=b0 size=64 blocking=yes\n{write}\n"
            self.write(f"rare/{number}.clcase", rare + more)
        self.write("known.txt", "".join(f"{number},Fail\n" for number in range(12)))
        env = faults("write-flaky-short")
        self.clstress("replay", "rare", "--known", "known.txt", "--out", "out", env=env)
        self.assertEqual(set(self.outcomes().values()), {"known"})

    def test_from_a_finding_to_a_corpus(self) -> None:
        run = ["run", "--only", "fill", "--cases", 200, "--seed", 1, "--out", "out"]
        self.clstress(*run, "--known", "known.txt", "--update-known", status=1, env=BROKEN)
        (finding,) = self.new_findings()
        self.clstress("corpus", "add", f"out/{finding['folder']}", "mine", "--name", "wide")
        self.assertIn(finding["signature"], (self.dir / "mine/wide.clcase").read_text())
        self.clstress("replay", "mine", "--known", "known.txt", env=BROKEN)
        self.assertIn("FIXED  wide", self.clstress("replay", "mine", "--known", "known.txt").stdout)
        self.clstress("corpus", "add", "cases/b-fine.clcase", "mine", "--name", "wide", status=2)

    def test_the_bisect_example_finds_the_bad_commit(self) -> None:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
        self.execute(*git, "init", "-q")
        for number in range(6):
            self.write("driver", "copy-offset-crash" if number >= 4 else "")
            self.execute(*git, "add", "driver")
            self.execute(*git, "commit", "-q", "--allow-empty", "-m", f"change {number}")
        # Each commit's "driver" is PoCL with the faults that the file names.
        self.write(
            "bin/clstress", f'#!/bin/sh\nCLSTRESS_FAULTS=$(cat driver) exec {BUILD}/clstress "$@"\n'
        ).chmod(0o755)
        env = faults() | {"PATH": f"{self.dir}/bin:{os.environ['PATH']}"}
        self.execute(*git, "bisect", "start", "HEAD", "HEAD~5")
        self.execute(
            *git,
            "bisect",
            "run",
            ROOT / "examples/bisect.sh",
            "cases/a-crash.clcase",
            "true",
            env=env,
        )
        self.assertEqual(
            self.execute(*git, "log", "-1", "--format=%s", "refs/bisect/bad").stdout, "change 4\n"
        )
