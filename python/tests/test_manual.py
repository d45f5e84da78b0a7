"""The examples in the manual and in docstrings, as written."""

import doctest
import re
import subprocess
import sys

import pytest
from conftest import EXAMPLES

import placate
import placate._prior


def test_the_manual_runs(tmp_path):
    blocks = re.findall(
        r"^```python\n(.*?)^```", (EXAMPLES.parent / "docs/python.md").read_text(), re.M | re.S
    )
    (tmp_path / "examples").symlink_to(EXAMPLES)
    (tmp_path / "manual.py").write_text("\n".join(blocks))
    subprocess.run([sys.executable, "manual.py"], cwd=tmp_path, check=True)
    assert placate.load(tmp_path / "fit").size.fitted == 100


@pytest.mark.parametrize("module", [placate, placate._prior])
def test_docstrings_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted > failed == 0
