"""The documents of a run, as a browser, an XML parser and a C compiler read them."""

import json
import os
import shutil
from collections import Counter
from html.parser import HTMLParser
from xml.etree import ElementTree

from support import MINIMA, SystemTest, faults, mishap, stacked

HOSTILE = "<script>alert(1)</script> */ \"quoted\" 'too' ``` ??/ \\ ]]> &amp;"


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.elements: Counter[str] = Counter()
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        self.elements.update([tag, f"{tag}.{attributes.get('class')}"])
        self.elements["external"] += not (
            attributes.get("src") or attributes.get("href") or "#"
        ).startswith("#")

    def handle_data(self, data: str) -> None:
        self.text += data


class Reports(SystemTest):
    def render(self, out: str) -> Page:
        quiet = [
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ]
        root = ["--no-sandbox"] if os.geteuid() == 0 else []
        url = (self.dir / out / "report.html").as_uri()
        page = Page(
            self.execute(
                "chromium",
                "--headless",
                *quiet,
                *root,
                f"--user-data-dir={self.dir}/profile",
                "--dump-dom",
                url,
            ).stdout
        )
        self.assertEqual((page.elements["script"], page.elements["external"]), (0, 0))
        return page

    def fail_once(self, out: str, env: dict[str, str]) -> None:
        self.write("it's <b>.clcase", f"# {HOSTILE}\n" + MINIMA["fill-wide-pattern-short"])
        self.clstress("replay", "it's <b>.clcase", "--out", out, status=1, env=env)

    def test_no_findings(self) -> None:
        self.clstress("run", "--only", "fill", "--cases", 500, "--out", "out")
        page = self.render("out")
        self.assertIn("Nothing new found", page.text)
        self.assertEqual((page.elements["details.finding"], page.elements["polyline"]), (0, 2))
        self.assertGreater(page.elements["td.none"], 0)
        self.assertIn("copy-rect", self.summary()["reach"]["never"])

    def test_200_findings(self) -> None:
        self.fail_once("out", faults("fill-wide-pattern-short"))
        summary = self.summary()
        (first,) = summary["findings"]
        for number in range(199):
            shutil.copytree(self.dir / "out" / first["folder"], self.dir / f"out/findings/{number}")
            summary["findings"].append(
                first
                | {
                    "signature": f"crash:SIGSEGV:{number}",
                    "kind": "crash",
                    "folder": f"findings/{number}",
                }
            )
        self.write("out/summary.json", json.dumps(summary))
        self.clstress("report", "out", "--out", "merged", status=1)
        page = self.render("merged")
        self.assertEqual(page.elements["details.finding"], 200)
        self.assertLess(page.text.index("pattern=128+"), page.text.index("SIGSEGV"))
        for part in (
            "200 new findings",
            first["expected"],
            first["rule"],
            "10 of 10 replays",
            "run_case",
        ):
            self.assertIn(part, page.text)

    def test_hostile_text_stays_text_and_each_driver_gets_a_column(self) -> None:
        env = stacked(faults("fill-wide-pattern-short"), mishap(name=HOSTILE + "\x1b\udcff"))
        self.fail_once("out", env)
        (finding,) = self.new_findings()
        self.assertIn(HOSTILE, self.render("out").text)
        junit = ElementTree.parse(self.dir / "out/junit.xml")
        self.assertIn(HOSTILE, junit.getroot()[0].attrib["name"])
        self.assertEqual([test.get("name") for test in junit.iter("testcase")], ["it's <b>"])
        markdown = (self.dir / "out" / finding["markdown"]).read_text()
        self.assertIn(HOSTILE, markdown.split("````text\n")[1].split("\n````\n")[0])
        self.execute(self.compile(self.dir / "out" / finding["reproducer"]), status=1, env=env)

        self.fail_once("plain", faults("fill-wide-pattern-short"))
        self.clstress("report", "out", "plain", "--out", "merged", status=1)
        (merged,) = self.new_findings("merged")
        self.assertEqual((merged["count"], list(merged["drivers"].values())), (2, [1, 1]))
        self.assertEqual(self.render("merged").elements["table.drivers"], 1)
