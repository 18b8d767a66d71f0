"""Times the long jobs of this version and of an earlier one, once each, on the same machine.

    git worktree add ../earlier COMMIT
    python benchmarks/side_by_side.py ../earlier/src SOURCES MORE_SOURCES LINKS [--jobs JOB ...]

The first argument is the earlier version's source folder, or the Python that has it installed.
SOURCES holds the files that both versions read, MORE_SOURCES those that only this one reads, and
LINKS is the table that `evaluate` is timed on. Every job is a whole command. `ingest` and `demo`
make a new database, once each version has filled a cache of its own with the jars and its class
archive; the others find their server running.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

JOBS = {
    "ingest": "`ingest` of both folders, against the first alone",
    "train": "`train`",
    "train-more": "`train` on both folders, against the first alone",
    "evaluate": "`evaluate disease --links paper`",
    "demo": "`demo`",
    "tall": "The tall matrix, against this version on the matrix as loaded",
}
FILL_CACHE = """
from metabolink.graph import jars, java
java.java_command(jars.jar_folder(jars.SERVER_PINS))
"""
HERE = Path(__file__).resolve().parent
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Version:
    def __init__(self, code, folder):
        self.folder = folder
        self.python = sys.executable if code.is_dir() else str(code.absolute())
        dropped = (*THREAD_LIMITS, "PYTHONPATH")
        self.environment = {key: v for key, v in os.environ.items() if key not in dropped}
        self.environment["METABOLINK_CACHE"] = str(folder / "cache")  # each prepares its own jars
        if code.is_dir():
            self.environment["PYTHONPATH"] = str(code.resolve())

    def output(self, *words):
        command = [self.python, *map(str, words)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{shlex.join(command)} failed:\n{done.stderr}")
        return done.stdout

    def run(self, db, *words):
        """Seconds for one command."""
        start = time.perf_counter()
        self.output("-m", "metabolink", "--db", self.folder / db, *words)
        seconds = time.perf_counter() - start
        print(f"{self.folder.name}, {db}: {words[0]} {seconds:.1f} s", file=sys.stderr)
        return seconds

    def started(self, stack, db, *words):
        """As `run`, for a command that starts a server. That ends with the stack."""
        stack.callback(self.run, db, "db", "stop")
        return self.run(db, *words)


def on_sources(version, options, jobs):
    """Seconds by job, on the files that both versions read."""
    with ExitStack() as stack:
        seconds = {"ingest": version.started(stack, "sources", "ingest", options.sources)}
        if "train" in jobs:
            seconds["train"] = version.run("sources", "train")
        if "evaluate" in jobs:
            version.run("sources", "ingest", options.links, "--name", "paper")
            seconds["evaluate"] = version.run("sources", "evaluate", "disease", "--links", "paper")
        if "tall" in jobs:
            script = HERE / "model_scaling.py", "--db", version.folder / "sources"
            shapes = "--shape", "as loaded", "taller"
            lines = version.output(*script, "--model", "evidence", *shapes)
            print(lines, end="", file=sys.stderr)
            (seconds["loaded"], _), (seconds["tall"], seconds["tall memory"]) = (
                map(float, found) for found in re.findall(r"([\d.]+) s +([\d.]+) GB", lines)
            )
    return seconds


def on_both_folders(version, options, jobs):
    with ExitStack() as stack:
        folders = options.sources, options.more_sources
        seconds = {"ingest": version.started(stack, "both", "ingest", *folders)}
        if "train-more" in jobs:
            seconds["train-more"] = version.run("both", "train")
    return seconds


def compare(earlier, current, options):
    """Seconds by job, for each of the two."""
    jobs, theirs, ours = set(options.jobs), {}, {}
    if jobs & {"ingest", "train", "train-more", "evaluate"}:
        needed = (jobs - {"tall"}) | ({"train"} if "train-more" in jobs else set())
        theirs = on_sources(earlier, options, needed)
        theirs["train-more"] = theirs.get("train")
    if jobs & {"train", "evaluate", "tall"}:
        ours = on_sources(current, options, jobs)
        theirs["tall"] = ours.get("loaded")
    if jobs & {"ingest", "train-more"}:
        ours |= on_both_folders(current, options, jobs)
    for version, seconds in ((earlier, theirs), (current, ours)) if "demo" in jobs else ():
        with ExitStack() as stack:
            seconds["demo"] = version.started(stack, "demo", "demo")
    return theirs, ours


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("earlier", "sources", "more_sources", "links"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        earlier = Version(options.earlier, Path(folder, "earlier"))
        current = Version(HERE.parent / "src", Path(folder, "current"))
        for version in (earlier, current):  # so that no timed command does what is done once
            version.output("-c", FILL_CACHE)
        theirs, ours = compare(earlier, current, options)
    print("| job | baseline | this version | times as fast |\n|---|--:|--:|--:|")
    for job in options.jobs:
        memory = f", {ours['tall memory']:.1f} GB" if job == "tall" else ""
        times = f"{theirs[job]:.1f} s | {ours[job]:.1f} s{memory} | {theirs[job] / ours[job]:.2f}"
        print(f"| {JOBS[job]} | {times} |")


if __name__ == "__main__":
    main()
