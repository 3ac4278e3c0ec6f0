"""Bad input gives a clear message and the documented exit status."""

from support import PASSING, SystemTest


class Usage(SystemTest):
    def refuses(
        self, status: int, message: str, *arguments: object, env: dict[str, str] | None = None
    ) -> None:
        self.assertIn(message, self.clstress(*arguments, status=status, env=env).stderr)

    def test_wrong_options(self) -> None:
        for message, *arguments in (
            ("--frobnicate", "run", "--frobnicate"),
            ("Subcommands",),
            ("a duration such as 30s", "run", "--time", "10"),
            ("one of write, map-write", "run", "--only", "fil"),
            ("sweep has no property 'errors'", "sweep", "--only", "errors"),
            ("from 1 to 2", "run", "--shard", "3/2"),
            ("--jobs", "run", "--jobs", "0"),
            ("--seed", "run", "--seed", "-1"),
            ("no device matches 'abacus'", "run", "--device", "abacus"),
            ("no device matches '3'", "run", "--device", "3"),
        ):
            with self.subTest(arguments):
                self.refuses(2, message, *arguments)
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_bad_files(self) -> None:
        self.write("typo.clcase", PASSING + "fil buffer=b0\n")
        self.write("race.clcase", PASSING + "queue id=q\nread buffer=b0 size=1 queue=q\n")
        self.write("greedy.clcase", "clcase 1\nbuffer id=b size=0x10000000000 alloc=none\n")
        self.write("good.clcase", PASSING)
        self.write("known.txt", "# fine\nsome-case,Maybe\n")
        with self.write("huge.clcase", PASSING).open("r+b") as huge:
            huge.truncate(1 << 30)
        for command in ("replay", "shrink", "export"):
            self.refuses(2, "typo.clcase:4: unknown operation 'fil'", command, "typo.clcase")
        self.refuses(2, "race.clcase:5: read: nothing orders it", "replay", "race.clcase")
        self.refuses(
            2,
            "greedy.clcase:2: buffer: the case asks for more than the limit",
            "replay",
            "greedy.clcase",
        )
        self.refuses(2, "huge.clcase: the file is larger than the limit", "replay", "huge.clcase")
        self.refuses(2, "gone.clcase: cannot read", "replay", "gone.clcase")
        self.refuses(
            2, "known.txt:2: expected 'name,Fail'", "replay", "good.clcase", "--known", "known.txt"
        )
        self.refuses(2, "not the folder of a run", "report", ".", "--out", "merged")

    def test_a_stale_token_is_refused(self) -> None:
        self.clstress("replay", "fill:42:1093")
        self.refuses(2, "the token is stale", "replay", "fill:42:1093:000000")
        self.refuses(2, "a token reads", "replay", "fill:42:x")

    def test_no_driver(self) -> None:
        nothing = {"OCL_ICD_VENDORS": str(self.dir)}
        for command in ("devices", "sweep", "run"):
            self.refuses(3, "no OpenCL device was found", command, env=nothing)
        self.assertIn(
            "run_case", self.clstress("export", self.write("a.clcase", PASSING), env=nothing).stdout
        )

    def test_a_run_that_tests_nothing_does_not_pass(self) -> None:
        self.assertIn(
            "Nothing was tested", self.clstress("run", "--only", "device-enqueue", status=3).stdout
        )
        (self.dir / "empty").mkdir()
        self.clstress("replay", "empty", status=3)

    def test_a_used_folder_is_left_alone(self) -> None:
        notes = self.write("out/notes.txt", "mine")
        self.refuses(2, "the folder is not empty", "run", "--cases", 1, "--out", "out")
        self.refuses(2, "the folder is not empty", "run", "--cases", 1, "--out", "out", "--resume")
        self.assertEqual(list(notes.parent.iterdir()), [notes])
