"""The post-renderer plugin under real Helm."""

import pytest

from support import EXAMPLES, load, of_kind, run
from wiring import wired_services

TEMPLATE = ["helm", "template", "ferry", EXAMPLES / "helm/chart", "--namespace", "docks"]


@pytest.fixture(autouse=True)
def _plugin(_isolated):
    run("helm", "plugin", "install", EXAMPLES / "helm/plugin")


def post_render(*arguments, code=0):
    return run(*TEMPLATE, "--post-renderer=certwire", *(f"--post-renderer-args={a}" for a in arguments), code=code)


def test_hook_jobs_go_and_the_report_says_so(tmp_path):
    assert of_kind(load(run(*TEMPLATE).stdout), "Job")
    objects = load(post_render("--namespace=docks", f"--report={tmp_path}/report").stdout)
    assert wired_services(objects, "docks") == {"docks/ferry"}
    assert not of_kind(objects, "Job")
    assert "docks/ferry" in (tmp_path / "report").read_text()


def test_the_namespace_is_inferred_when_not_given():
    assert wired_services(load(post_render().stdout), "docks") == {"docks/ferry"}


def test_an_error_fails_helm_and_reaches_the_report(tmp_path):
    post_render("--set=provder=offline", f"--report={tmp_path}/report", code=1)
    assert "provder" in (tmp_path / "report").read_text()
