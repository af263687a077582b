"""What Flux users commit: files changed in place, overlay paths and Components, built with no plugin."""

import shutil

import pytest

from component import assert_component_equals_render, with_component
from support import EXAMPLES, dump, load, of_kind, replace_in, run, snapshot
from wiring import wired_services

CERTGEN = EXAMPLES / "certgen-job/install.yaml"
RENDER = ["certwire", "render", "--config", EXAMPLES / "flux/certwire.yaml"]


@pytest.fixture
def repo(tmp_path):
    return shutil.copytree(EXAMPLES / "flux/repo", tmp_path / "repo")


def test_in_place_the_app_builds_and_then_has_no_diff(repo):
    before = snapshot(repo)
    assert "+kind: Certificate" in run(*RENDER, "--diff", repo, code=1).stdout
    assert snapshot(repo) == before

    run(*RENDER, "--in-place", repo)
    objects = load(run("kustomize", "build", repo / "apps/bakery").stdout)
    assert wired_services(objects) == {"bakery/webhook"}
    assert not of_kind(objects, "Job")
    assert not run(*RENDER, "--diff", repo).stdout


def test_only_the_overlay_path_changes_in_the_flux_kustomizations(repo):
    apps = repo / "clusters/production/apps.yaml"
    before = apps.read_text()
    run(*RENDER, "--in-place", repo)
    assert apps.read_text() == before.replace("./deploy/standalone", "./deploy/cert-manager") != before


@pytest.mark.parametrize("install", sorted(EXAMPLES.glob("*/install.yaml")), ids=lambda path: path.parent.name)
def test_the_component_equals_render(install, tmp_path):
    assert_component_equals_render(tmp_path, install)


@pytest.fixture
def overlay(tmp_path):
    """Builds until a test changes its base."""
    folder = with_component(tmp_path, CERTGEN)
    run("kustomize", "build", folder)
    return folder


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Deployment\nmetadata:\n  name: webhook", "Deployment\nmetadata:\n  name: renamed"),
        ("name: tls\n", "name: renamed\n"),
        ("name: certgen-create", "name: renamed"),
    ],
    ids=["workload", "volume", "job"],
)
def test_a_rename_in_the_base_fails_the_build(old, new, overlay, tmp_path):
    replace_in(tmp_path / "base/install.yaml", old, new)
    run("kustomize", "build", tmp_path / "base")
    assert not run("kustomize", "build", overlay, code=1).stdout


def test_a_shifted_list_entry_fails_the_build(overlay, tmp_path):
    objects, extra = load(CERTGEN.read_text()), {"name": "other", "secret": {"secretName": "other"}}
    of_kind(objects, "Deployment")[0]["spec"]["template"]["spec"]["volumes"].insert(0, extra)
    dump(tmp_path / "base/install.yaml", *objects)
    assert "test" in run("kustomize", "build", overlay, code=1).stderr
