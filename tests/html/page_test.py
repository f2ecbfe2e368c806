"""The HTML report in a real browser, offline. What it should show follows from the kernels' sources."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from browser import CHROMIUM, Browser

ROOT = Path(__file__).resolve().parents[2]
WARPSIM = os.environ.get("WARPSIM", str(ROOT / "build/bin/warpsim"))
SCENES = "tests/html/scenes.cu"
FLIP_LAUNCH = ["--block", "64", "--arg", "f32[64]=iota", "--arg", "f32[64]=zeros"]
SKIPPED = 77

needs_nvcc = unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on the PATH")


def line_of(comment: str) -> int:
    lines = (ROOT / SCENES).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))


def at(what: str, comment: str) -> str:
    return f"{what} line {line_of(comment)}"


class PageTest(unittest.TestCase):
    browser: Browser
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def warpsim(self, status: int, command: str, *words: str) -> None:
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.folder)}
        outcome = subprocess.run([WARPSIM, command, *words], cwd=ROOT, env=environment, capture_output=True)
        self.assertEqual(outcome.returncode, status, outcome.stderr)

    def open(self, name: str, status: int, command: str, *words: str) -> None:
        page = self.folder / f"{name}.html"
        if not page.exists():
            self.warpsim(status, command, "--report", str(page), *words)
        self.browser.open(page)

    def open_flip(self) -> None:
        self.open("flip", 66, "run", "ptx_samples/flip.ptx", *FLIP_LAUNCH)

    def open_scene(self, kernel: str, view: str = "findings") -> None:
        self.open("scenes", 66, "run", SCENES, "--report", str(self.folder / "scenes.json"))
        self.browser.follow(f"nav a[href^='#{view}']")
        entries = self.browser.each("aside a small")
        number = next(number for number, entry in enumerate(entries, 1) if entry.startswith(kernel))
        self.browser.follow(f"aside a:nth-child({number})")

    def visit_everything(self) -> None:
        for tab in self.browser.each("nav a", "e.hash"):
            self.browser.follow(f"nav a[href='{tab}']")
            for entry in self.browser.each("aside a", "e.hash"):
                self.browser.follow(f"aside a[href='{entry}']")
                self.assertNotRegex(self.browser.value("document.body.innerText"), r"undefined\b|NaN|null")
            self.assertEqual(self.browser.each("body :is(script, img, iframe)"), [])

    def tearDown(self) -> None:
        self.assertEqual(
            self.browser.told("Runtime.exceptionThrown") + self.browser.told("Log.entryAdded"), []
        )
        requests = [event["request"]["url"] for event in self.browser.told("Network.requestWillBeSent")]
        self.assertEqual([url for url in requests if not url.endswith(".html")], [])

    def steps(self, selector: str = "") -> list[str]:
        labels = "[...e.querySelectorAll(':scope > text')].map(t => t.textContent).join(' ')"
        return list(self.browser.each(f".timeline .step{selector}", labels))

    def masks(self) -> dict[int, str]:
        rows = "[e.querySelector('.number').textContent, e.querySelector('.cells').title]"
        return {int(line): mask for line, mask in self.browser.each(".lanes tr.apart", rows)}

    def test_a_finding_stands_beside_its_source(self) -> None:
        self.open_flip()
        source = (ROOT / "ptx_samples/flip.cu").read_text().splitlines()
        self.assertEqual(self.browser.each(".listing :is(.site1, .site2) .code"), source[6:8])
        self.assertRegex(
            self.browser.each("h2")[0], r"^Write 1 and read 2 of shared tile\[\d+\] are not ordered$"
        )
        left, right = self.browser.each(".beside > div", "e.getBoundingClientRect().toJSON()")
        self.assertTrue(left["top"] == right["top"] and left["right"] < right["left"])

    def test_a_kernel_is_named_without_its_parameters(self) -> None:
        self.open_flip()
        for name in "k", "app::(anonymous namespace)::k", "k<(Mode)1>":
            self.assertEqual(self.browser.value(f"bareName('void {name}(int (*)(int))')"), name)

    def test_light_and_dark(self) -> None:
        self.open_flip()
        brightness = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
        self.assertGreater(self.browser.value(brightness), 200)
        self.browser.open(self.folder / "flip.html", scheme="dark", width=390)
        self.assertLess(self.browser.value(brightness), 50)
        self.browser.each("button", "e.click()")
        self.assertGreater(self.browser.value(brightness), 200)
        self.assertEqual(self.browser.value("document.documentElement.scrollWidth"), 390)

    def test_a_clean_run_and_a_failed_one(self) -> None:
        self.open("fixed", 0, "run", "ptx_samples/flip_fixed.ptx", *FLIP_LAUNCH)
        self.assertEqual(
            self.browser.each(".verdicts .clean") + self.browser.each("h2"),
            ["no findings", "Checked 1 launch"],
        )
        self.open("absent", 125, "run", "./absent")
        self.assertEqual(self.browser.each(".clean"), [])
        self.assertIn("absent", self.browser.each(".advice.error")[0])

    def test_the_heat_map(self) -> None:
        figures = self.folder / "profile.json"
        self.open(
            "profile", 0, "profile", "ptx_samples/flip_fixed.ptx", *FLIP_LAUNCH, "--report", str(figures)
        )
        (launch,) = json.loads(figures.read_text())["launches"]
        self.assertIn(f"{launch['cycles']:,} cycles", self.browser.each(".tile small"))
        headings = self.browser.each(".heat th.figure")
        load = dict(zip(headings, self.browser.each(".heat [data-line='7'] .figure"), strict=True))
        # Each whole warp loads 128 bytes that lie together, and stores a word to each bank.
        self.assertEqual((load["Lanes"], load["Sectors"], load["Conflicts"]), ("32.0", "4.0", "0"))
        # Nothing takes longer than waiting for that load, and a declaration takes no time.
        heat = dict(
            self.browser.each(".heat [data-line]", "[e.dataset.line, +e.style.getPropertyValue('--heat')]")
        )
        self.assertEqual((heat["7"], heat["4"]), (1, 0))
        self.visit_everything()

    def test_atomics_count_as_sectors(self) -> None:
        launch = ["--block", "32", "--arg", "u8[32]=iota", "--arg", "u32[256]=zeros"]
        self.open("atomics", 0, "profile", "ptx_samples/histogram_fixed.ptx", *launch)
        # The warp loads 32 bytes, which is one sector, and adds to 32 neighbouring words, which are four.
        self.assertIn("Global sectors51 loaded0 stored4 by atomics", self.browser.each(".tile"))

    def test_names_and_source_stay_text(self) -> None:
        attack = "</script><!--<script><img src=x onerror=alert(1)>&amp;'`(1)` /* data */"
        source = self.folder / "</script><img src=x onerror=alert(2)>.cu"
        source.parent.mkdir()
        source.write_bytes(f"{attack}\n".encode() * 7 + b"\xff\x1b[0m\t!\r\n")
        ptx = (ROOT / "ptx_samples/flip.ptx").read_text().replace('"flip.cu"', f'"{source}"')
        target = self.folder / "<b>\"'.ptx"
        target.write_text(ptx.replace("_Z4flipPKfPf", "_Z1kI6scriptEvv"))
        self.open("hostile", 66, "run", str(target), *FLIP_LAUNCH)
        self.assertEqual(self.browser.each(".listing :is(.site1, .site2) .code"), [attack, "??[0m   !"])
        self.assertEqual(
            self.browser.each(".path") + self.browser.each(".program"), [str(source), target.name]
        )
        self.assertEqual(self.browser.each(".eyebrow code"), ["void k<script>()"])
        self.visit_everything()
        self.open("hostile_profile", 66, "profile", str(target), *FLIP_LAUNCH)
        self.assertIn(attack, self.browser.each(".heat .code"))
        self.visit_everything()

    @needs_nvcc
    def test_a_race_between_warps(self) -> None:
        self.open_scene("reverse")
        self.assertEqual(sorted(self.browser.each(".track .strong")), ["warp 0", "warp 1"])
        self.assertEqual(sorted(self.steps(".racing")), [at("read", "reverses"), at("write", "fills")])
        self.assertEqual(self.steps()[0], at("barrier", "cleared"))
        self.assertEqual(self.steps(".barrier"), self.steps()[:1])

    @needs_nvcc
    def test_a_race_with_a_block_that_has_long_ended(self) -> None:
        self.open_scene("hand_over")
        self.assertEqual(self.browser.each(".track .quiet"), ["block (0,0,0)", "block (19999,0,0)"])
        sender = [
            ("write", "sends"),
            ("barrier", "gathers"),
            ("block fence", "fences"),
            ("atomic", "signals"),
        ]
        receiver = [("atomic", "polls"), ("read", "receives")]
        self.assertEqual(self.steps(), [at(*step) for step in sender + receiver])

    @needs_nvcc
    def test_what_is_left_out_is_counted(self) -> None:
        self.open_scene("far_apart")
        (gap,) = self.steps(".gap")
        self.assertEqual(len(self.steps(":is(.barrier, .signal)")) + int(gap), 2 * 40)
        self.assertIn("synchronising", self.browser.each(".gap title")[0])

    @needs_nvcc
    def test_a_race_with_the_host_claims_no_order(self) -> None:
        self.open_scene("fill")
        self.assertIn("cudaMemsetAsync", self.browser.each(".track .strong"))
        first, second = self.browser.each(".step circle", "e.cx.baseVal.value")
        self.assertEqual(first, second)

    @needs_nvcc
    def test_lane_masks(self) -> None:
        self.open_scene("ladder", "divergence")
        self.assertEqual(
            self.browser.each(".eyebrow .pill, h2"), ["2 times", at("The lanes of a warp part at", "parts")]
        )
        masks = self.masks()
        self.assertEqual((masks[line_of("low")], masks[line_of("odd")]), ("0x000000ff", "0xaaaaaa00"))
        self.assertEqual(self.browser.each(".rejoined .number"), [str(line_of("whole"))])

        self.open_scene("short_shuffle")
        self.assertEqual(self.masks()[line_of("shuffles")], "0x000fffff")
        self.assertEqual(self.browser.each(".lanes tr:has(.badge) .gone"), [""] * 12)
        self.visit_everything()

    @needs_nvcc
    def test_drawing_does_not_change_the_run(self) -> None:
        self.open_scene("reverse")
        self.warpsim(66, "run", SCENES, "--report", str(self.folder / "alone.json"))
        self.assertEqual((self.folder / "alone.json").read_text(), (self.folder / "scenes.json").read_text())

    @needs_nvcc
    def test_a_fuzzed_race_has_the_picture_of_its_schedule(self) -> None:
        self.open("fuzzed", 66, "fuzz", SCENES, "--schedules", "20", "--", "rare")
        self.assertEqual(sorted(self.steps(".racing")), [at("write", "first"), at("write", "second")])
        polled_first = self.browser.each(".step.access .shape", "e.getAttribute('class')")[0][-1]
        self.assertEqual(self.browser.each(f".track.site{polled_first} .quiet"), ["block (1,0,0)"])
        self.assertIn("run --schedule ", self.browser.each(".command")[0])


if __name__ == "__main__":
    if not CHROMIUM:
        sys.exit("Chromium is missing, and CI may not skip its test" if os.environ.get("CI") else SKIPPED)
    unittest.main()
