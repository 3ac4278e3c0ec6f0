"""The package runs from wherever it is put, with nothing from the checkout."""

from pathlib import Path

from support import BUILD, HAS_FUZZ, SystemTest


class Install(SystemTest):
    def test_the_deb_runs_every_command(self) -> None:
        self.execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "packed")
        (package,) = self.dir.glob("packed/*.deb")
        self.assertIn("libopencl", self.execute("dpkg-deb", "--field", package, "Depends").stdout)
        self.execute("dpkg-deb", "--extract", package, "root")
        clstress = self.dir / "root/usr/bin/clstress"
        corpus = Path(self.execute(clstress, "corpus", "path").stdout.strip())
        self.assertEqual(corpus, self.dir / "root/usr/share/clstress/corpus")
        known = ["--known", corpus / "known/pocl-3.1.txt"]
        case = corpus / "pocl-3.1/copy-rect-refuses-disjoint.clcase"

        self.execute(clstress, "devices")
        self.execute(clstress, "sweep", "--only", "fill", "--shard", "1/50", "--out", "a")
        self.execute(clstress, "run", "--only", "write", "--cases", 50, "--out", "b")
        self.execute(clstress, "report", "a", "b", "--out", "c", status=3)
        self.execute(clstress, "replay", case, *known)
        self.execute(clstress, "shrink", case, status=1)
        self.execute(clstress, "export", case)
        if HAS_FUZZ:
            self.execute(clstress, "fuzz", "--only", "sequence", "--cases", 20, "--seed", 1, *known)
