"""The commands in the examples' READMEs run as printed."""

import re

import pytest

from support import EXAMPLES, run, snapshot


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.iterdir() if path.is_dir()))
def test_commands_run_and_leave_the_examples_alone(name, examples, request):
    if name == "container":
        request.getfixturevalue("docker")
    blocks = re.findall(r"^```sh\n(.*?)^```", (examples / name / "README.md").read_text(), re.M | re.S)
    assert blocks
    before = snapshot(examples)
    run("bash", "-euo", "pipefail", "-c", "".join(blocks), cwd=examples / name)
    assert snapshot(examples) == before
    assert f"]({name})" in (examples / "README.md").read_text()
