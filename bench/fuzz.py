#!/usr/bin/env python3
"""Prints how many schedules `warpsim fuzz` tries a second, and how many each policy needs for a rare bug.

It runs on one core, and needs nvcc.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUGS = ROOT / "tests/corpus/bugs"
SMALL_PROGRAM = BUGS / "check_then_act_overdraws_page_pool.cu"
POLICIES = ("round-robin", "greedy", "reverse", "random", "pct", "park", "aim", "mixed")


def header(source: Path, key: str) -> str:
    match = re.search(rf"^// {key}: (.*)$", source.read_text(), re.M)
    return match[1].strip() if match else ""


def fuzz(warpsim: str, source: Path, schedules: int, words: list[str]) -> dict[str, Any]:
    """Returns the JSON report."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.json"
        command = [warpsim, "fuzz", str(source), "--jobs", "1", "--schedules", str(schedules), *words]
        command += ["--report", str(path)]
        run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        if run.returncode not in (0, 66):
            sys.exit(f"{' '.join(command)} failed with status {run.returncode}:\n{run.stderr}")
        report: dict[str, Any] = json.loads(path.read_text())
        return report


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def print_speed(warpsim: str) -> None:
    """The times are those of the whole command, with the plain run and the baseline."""
    fuzz(warpsim, SMALL_PROGRAM, 1, ["-DFIXED"])  # Builds it.
    print(f"{'schedules a second':20}{'by the clock':>14}{'of processor time':>20}")
    for name, schedules, words in (("whole program", 2000, []), ("one launch", 40000, ["--launch", "0"])):
        wall, processor = time.monotonic(), processor_seconds()
        fuzz(warpsim, SMALL_PROGRAM, schedules, ["-DFIXED", *words])
        wall, processor = time.monotonic() - wall, processor_seconds() - processor
        print(f"{name:20}{schedules / wall:14.0f}{schedules / processor:20.0f}", flush=True)


def schedules_needed(warpsim: str, source: Path, policy: str, schedules: int) -> str:
    """Schedules are independent, so the mean wait for a failure is the tries over the failures."""
    words = [] if policy == "mixed" else ["--scheduler", policy]
    findings = fuzz(warpsim, source, schedules, words)["findings"]
    kinds = header(source, "expect").split("|")
    failures = max([0, *(found["sighting"]["schedules"] for found in findings if found["kind"] in kinds)])
    return f"{schedules / failures:.1f}" if failures else "-"


def print_policies(warpsim: str, schedules: int) -> None:
    print(f"\n{'mean schedules needed':36}" + "".join(f"{policy:>12}" for policy in POLICIES))
    for source in sorted(BUGS.glob("*.cu")):
        if header(source, "needs") == "fuzz":
            needed = (schedules_needed(warpsim, source, policy, schedules) for policy in POLICIES)
            print(f"{source.stem:36}" + "".join(f"{count:>12}" for count in needed), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warpsim", default=str(ROOT / "build/bin/warpsim"))
    parser.add_argument("--schedules", type=int, default=1000, help="for each bug and policy")
    options = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print_speed(options.warpsim)
    print_policies(options.warpsim, options.schedules)


if __name__ == "__main__":
    main()
