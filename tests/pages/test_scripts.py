"""Runs the scripts' own tests, and holds their formatting against Python's."""

import json
import os
import random
import subprocess
from pathlib import Path

import pytest

from rooflinedb.output.model import Unit

ROOT = Path(__file__).parents[2]


def deno(*arguments):
    program = pytest.importorskip("deno").find_deno_bin()
    quiet = os.environ | {"NO_COLOR": "1", "DENO_NO_UPDATE_CHECK": "1"}
    return subprocess.run(
        [program, *arguments],
        cwd=ROOT,
        env=quiet,
        capture_output=True,
        encoding="utf-8",
    )


def test_the_scripts_pass_their_own_tests():
    done = deno("test", "--no-check", "tests/scripts")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_page_writes_numbers_as_every_other_medium_does():
    draw = random.Random(0)
    values = [0, 0.04, 0.25, 12.25, 2.675, 100.5, 999.9, 1e3, 1e6, 3e9, 1e-5, None]
    values += [10 ** draw.uniform(-6, 11) for _ in range(200)]
    values += [-value for value in values if value]
    units = [unit for unit in Unit if unit.numeric]
    cases = [(unit.name.lower(), value) for unit in units for value in values]
    script = f"""
        import {{ format }} from "page/format.js";
        console.log(JSON.stringify({json.dumps(cases)}.map((c) => format(...c))));"""
    expected = [unit.format(value) for unit in units for value in values]
    assert json.loads(deno("eval", script).stdout) == expected
