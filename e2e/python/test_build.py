"""What scripts/build-if-stale.sh shows, in a checkout whose ./mvnw is a script of the test's."""

import os
import pty
import re
import shutil
import subprocess

import pytest
from samples import ROOT

MODULE = "echo '[INFO] Building segue-proto 0.1.0        [2/9]'"
DOWNLOADS = 'for n in $(seq 250); do echo "[INFO] Downloaded from central: $n.jar (1 kB at 9 kB/s)"; done'


@pytest.fixture
def build(tmp_path):
    for module in ("cli", "libs/models", "stage-speech/talker"):
        (tmp_path / module / "src/main").mkdir(parents=True)
        (tmp_path / module / "pom.xml").touch()
    (tmp_path / "pom.xml").touch()
    (tmp_path / "scripts").mkdir()
    script = shutil.copy(ROOT / "scripts/build-if-stale.sh", tmp_path / "scripts")
    (tmp_path / "mvnw").touch(0o755)

    def start(*maven, stderr=subprocess.PIPE):
        if maven:
            (tmp_path / "mvnw").write_text("\n".join(["#!/usr/bin/env bash", *maven]))
        return subprocess.Popen([script], stdout=subprocess.PIPE, stderr=stderr, text=True)

    return start


def untimed(text):
    return re.sub(r"\d+ s\b", "N s", text)


def test_a_log_gets_a_line_for_each_of_real_mavens_modules_and_a_fresh_build_none(build):
    out, shown = build(f'cd "{ROOT}"', 'exec ./mvnw "${@/#package/validate}"').communicate()

    first, *modules, last = untimed(shown).splitlines()
    assert (out, first[:15], last) == ("", "Building Segue.", "Built Segue in N s.")
    counts = re.findall(r"\[(\d+)/(\d+)]", shown)
    assert {int(number) for number, _ in counts} == set(range(1, int(counts[0][1]) + 1))
    assert any(" segue-gateway" in line for line in modules)
    assert build().communicate() == ("", "")


def test_progress_comes_while_maven_runs_and_a_second_caller_says_that_it_waits(build, tmp_path):
    os.mkfifo(tmp_path / "gate")
    first = build(MODULE, DOWNLOADS, "cat gate")
    shown = [untimed(first.stderr.readline()) for _ in range(4)]
    second = build()
    waiting = second.stderr.readline()
    (tmp_path / "gate").write_text("")

    assert shown[1:] == [
        f"  [2/9] segue-proto{so_far}, N s\n" for so_far in ("", ", downloads: 100", ", downloads: 200")
    ]
    assert waiting == "Waiting for another build of Segue to finish.\n"
    assert (first.wait(), second.wait(), second.stderr.read()) == (0, 0, "")


def test_a_terminal_gets_one_line_that_is_rewritten_and_then_cleared(build):
    screen, terminal = pty.openpty()
    building = build(MODULE, DOWNLOADS, stderr=terminal)
    shown = ""
    while not re.search("Built Segue.*\n", shown):
        shown += os.read(screen, 4096).decode()

    _, *frames, last = untimed(shown).split("\r\x1b[K")
    assert (len(frames), frames[-1]) == (251, "  [2/9] segue-proto, downloads: 250, N s")
    assert "\n" not in "".join(frames)
    assert (building.wait(), last) == (0, "Built Segue in N s.\r\n")


def test_a_failure_shows_its_error_and_is_tried_again(build):
    failing = build("echo '[ERROR] Turn.java: cannot find symbol'", DOWNLOADS, "exit 1")
    _, shown = failing.communicate()

    assert failing.returncode == 1
    assert "cannot find symbol\nsegue: the build failed." in shown
    assert "Built Segue" in build("true").communicate()[1]
