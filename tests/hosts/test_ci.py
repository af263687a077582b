"""The steps of the example workflow, run by hand, and the hooks under real pre-commit."""

import json
import shutil

import pytest

from support import EXAMPLES, ROOT, dump, load, run


@pytest.fixture
def repo(tmp_path):
    """A repository whose manifests still have a certgen Job."""
    (tmp_path / "repo/manifests").mkdir(parents=True)
    shutil.copy(EXAMPLES / "certgen-job/install.yaml", tmp_path / "repo/manifests")
    run("git", "init", tmp_path / "repo")
    return tmp_path / "repo"


def step(name, repo, code=0):
    [workflow] = load((EXAMPLES / "ci/workflow.yaml").read_text())
    [script] = [s["run"] for s in workflow["jobs"]["check"]["steps"] if s.get("name") == name]
    return run("bash", "-ec", script, cwd=repo, code=code).stdout


def test_the_workflow_writes_sarif_that_points_into_the_job(repo):
    step("Write SARIF", repo)
    [sarif] = json.loads((repo / "certwire.sarif").read_text())["runs"]
    assert {result["ruleId"] for result in sarif["results"]} == {"certgen-job"}
    location = sarif["results"][0]["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"] == "manifests/install.yaml"
    above = (repo / "manifests/install.yaml").read_text().splitlines()[: location["region"]["startLine"]]
    assert [line for line in above if line.startswith("apiVersion")][-1] == "apiVersion: batch/v1"


def test_the_workflow_fails_with_annotations_until_the_install_is_rendered(repo):
    assert "::warning file=manifests/install.yaml,line=" in step("Annotate the change", repo, code=1)
    run("certwire", "render", "--in-place", "manifests", cwd=repo)
    assert "::warning" not in step("Annotate the change", repo)


def assert_the_hook_fails_until_rendered(repo):
    run("git", "add", ".", cwd=repo)
    assert "certgen-job" in run("pre-commit", "run", "--all-files", cwd=repo, code=1).stdout
    run("certwire", "render", "--in-place", "manifests", cwd=repo)
    assert "Passed" in run("pre-commit", "run", "--all-files", cwd=repo).stdout


def test_the_example_pre_commit_config(repo):
    shutil.copy(EXAMPLES / "ci/pre-commit-config.yaml", repo / ".pre-commit-config.yaml")
    assert_the_hook_fails_until_rendered(repo)


def test_the_hook_that_uses_the_installed_binary(repo):
    [hooks] = load((ROOT / ".pre-commit-hooks.yaml").read_text())
    [hook] = [hook for hook in hooks if hook["id"] == "certwire-check-system"]
    dump(repo / ".pre-commit-config.yaml", {"repos": [{"repo": "local", "hooks": [hook]}]})
    assert_the_hook_fails_until_rendered(repo)
