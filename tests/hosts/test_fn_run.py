"""`kustomize fn run`, which renders a folder in place with the same function runtime as kpt."""

import os
import shutil

import pytest

from support import EXAMPLES, base, build, load, of_kind, replace_in, run, snapshot
from wiring import dns_names, wired_services

CERTGEN = EXAMPLES / "certgen-job/install.yaml"


@pytest.fixture
def package(tmp_path):
    (tmp_path / "package/app").mkdir(parents=True)
    shutil.copyfile(CERTGEN, tmp_path / "package/app/install.yaml")
    return tmp_path / "package"


def fn_run(folder, *arguments, code=0):
    return run(
        "kustomize", "fn", "run", folder, "--enable-exec", "--exec-path", os.environ["CERTWIRE"], *arguments, code=code
    )


def objects_in(folder):
    return [item for text in snapshot(folder).values() for item in load(text.decode())]


def test_new_objects_land_beside_their_service_and_settle(package):
    fn_run(package)
    once = snapshot(package)
    assert set(once) == {"app/install.yaml", "app/webhook-certificates.yaml"}
    assert wired_services(objects_in(package)) == {"bakery/webhook"}
    assert not of_kind(objects_in(package), "Job")
    fn_run(package)
    assert snapshot(package) == once


def test_setter_comments_stay_and_are_not_copied(package):
    line = "  name: webhook # kpt-set: ${name}\n"
    replace_in(package / "app/install.yaml", "Service\nmetadata:\n  name: webhook\n", f"Service\nmetadata:\n{line}")
    fn_run(package)
    assert line in (package / "app/install.yaml").read_text()
    assert "kpt-set" not in (package / "app/webhook-certificates.yaml").read_text()


def test_flat_keys_configure_it(package):
    fn_run(package, "--", "clusterDomain=example.net")
    assert "webhook.bakery.svc.example.net" in dns_names(objects_in(package))


def test_a_kustomization_in_the_package_lists_the_new_file(tmp_path):
    fn_run(base(tmp_path, CERTGEN))
    assert wired_services(load(build(tmp_path).stdout)) == {"bakery/webhook"}


def test_check_mode_fails_with_results_and_writes_nothing(package, tmp_path):
    before, results = snapshot(package), tmp_path / "results"
    results.mkdir()
    fn_run(package, "--results-dir", results, "--", "mode=check", code=1)
    assert snapshot(package) == before
    [[found]] = [load(text.decode()) for text in snapshot(results).values()]
    assert {(r["resourceRef"]["kind"], r["file"]["path"]) for r in found} == {("Job", "app/install.yaml")}
