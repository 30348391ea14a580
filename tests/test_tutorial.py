"""Follows docs/tutorial.md as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

TUTORIAL = Path(__file__).parent.parent / "docs" / "tutorial.md"
BLOCK = re.compile(r"(?:`(?P<file>[\w.]+)`:\n\n)?```(?P<kind>\w+)\n(?P<text>.*?)```", re.DOTALL)


def words(text):
    return " ".join(text.split())


def test_the_tutorials_commands_print_what_it_shows(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    commands = []
    for block in BLOCK.finditer(TUTORIAL.read_text("utf-8")):
        if block["kind"] != "console":
            with (tmp_path / block["file"]).open("a") as file:
                file.write(block["text"])
            continue
        for step in re.split(r"^\$ ", block["text"], flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            done = subprocess.run(
                command, shell=True, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            pattern = ".*".join(re.escape(words(part)) for part in shown.split("...\n"))
            assert re.fullmatch(pattern, words(done.stdout)), f"{command} printed:\n{done.stdout}"
            commands.append(command)
    assert "adtarget uploaded --version 1" in commands
