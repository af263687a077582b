"""certwire as an exec function of `kustomize build`, and as a legacy plugin of kubectl."""

import os

import pytest

from support import (
    EXAMPLES,
    base,
    build,
    by_identity,
    dump,
    function_config,
    kustomization,
    load,
    of_kind,
    run,
    with_function,
)
from wiring import dangling_bindings, dns_names, wired_services

CERTGEN = EXAMPLES / "certgen-job/install.yaml"
SERVICES = {
    "certgen-job": "bakery/webhook",
    "cache-deployer": "pipelines/cache-server",
    "aggregated-api": "weather/forecasts",
    "conversion-webhook": "library/converter",
}


def test_the_first_example_loses_its_jobs_and_says_so():
    done = build(EXAMPLES / "certgen-job")
    objects = load(done.stdout)
    assert wired_services(objects) == {"bakery/webhook"}
    assert not [o for o in objects if "certgen" in o["metadata"]["name"]]
    assert "bakery/webhook" in done.stderr


@pytest.mark.parametrize(("name", "service"), SERVICES.items())
def test_the_function_gives_what_render_gives(name, service, tmp_path):
    install = EXAMPLES / name / "install.yaml"
    base(tmp_path / "base", install)
    objects = load(build(with_function(tmp_path / "overlay", resources=["../base"])).stdout)
    assert wired_services(objects) == {service}
    assert by_identity(objects) == by_identity(load(run("certwire", "render", install).stdout))


# kustomize does not rename the Service in a CRD's conversion, so that example is left out.
@pytest.mark.parametrize("name", ["certgen-job", "cache-deployer", "aggregated-api"])
def test_names_follow_a_rename_in_the_same_layer(name, tmp_path):
    base(tmp_path / "base", EXAMPLES / name / "install.yaml")
    overlay = with_function(tmp_path / "overlay", resources=["../base"], namespace="moved", namePrefix="p-")
    objects = load(build(overlay).stdout)
    assert wired_services(objects) == {f"moved/p-{SERVICES[name].split('/')[1]}"}
    assert len(of_kind(objects, "Deployment") + of_kind(objects, "Job")) == 1
    assert not dangling_bindings(objects)


def test_kubebuilder_project_needs_no_replacements():
    objects = load(build(EXAMPLES / "kubebuilder/config/default").stdout)
    assert wired_services(objects) == {"orchard-system/orchard-webhook-service"}


@pytest.mark.parametrize("name", ["certgen-job", "cache-deployer", "aggregated-api"])
def test_an_outer_run_repairs_an_inner_one_after_a_rename(name, tmp_path):
    base(tmp_path / "base", EXAMPLES / name / "install.yaml")
    with_function(tmp_path / "inner", resources=["../base"])
    rename = {"resources": ["../inner"], "namespace": "outer", "namePrefix": "o-"}
    service = f"o-{SERVICES[name].split('/')[1]}"
    stale = load(build(kustomization(tmp_path / "stale", **rename)).stdout)
    assert f"{service}.outer.svc" not in dns_names(stale)

    objects = load(build(with_function(tmp_path / "repaired", **rename)).stdout)
    assert wired_services(objects) == {f"outer/{service}"}
    assert not [host for host in dns_names(objects) if ".outer.svc" not in host]
    assert not dangling_bindings(objects)
    assert len(objects) == len(stale)


def test_a_second_run_changes_nothing(examples):
    twice = with_function(examples / "twice", resources=["../certgen-job"])
    assert build(twice).stdout == build(examples / "certgen-job").stdout


def test_under_generators_it_says_to_use_transformers(tmp_path):
    dump(tmp_path / "certwire.yaml", function_config())
    done = build(kustomization(tmp_path, generators=["certwire.yaml"]), code=1)
    assert "transformers:" in done.stderr


def test_an_unknown_key_fails_the_build_and_suggests_the_right_one(examples):
    done = build(with_function(examples / "typo", {"provder": "offline"}, resources=["../conversion-webhook"]), code=1)
    assert "provder" in done.stderr
    assert "provider" in done.stderr
    assert not done.stdout


def test_check_mode_fails_the_build_on_a_finding(tmp_path):
    base(tmp_path / "base", CERTGEN)
    done = build(with_function(tmp_path / "overlay", {"mode": "check"}, resources=["../base"]), code=1)
    assert "certgen-job" in done.stderr


def test_check_mode_passes_a_sound_install_through(examples):
    checked = with_function(examples / "checked", {"mode": "check"}, resources=["../certgen-job"])
    assert build(checked).stdout == build(examples / "certgen-job").stdout


def test_check_mode_changes_nothing_when_a_finding_is_tolerated(tmp_path):
    plain = base(tmp_path / "base", CERTGEN)
    checked = with_function(tmp_path / "overlay", {"mode": "check", "failOn": "error"}, resources=["../base"])
    assert build(checked).stdout == build(plain).stdout


def test_legacy_plugin_under_kubectl(tmp_path, monkeypatch):
    plugin = tmp_path / "plugins/certwire.dev/v1alpha1/certwire/Certwire"
    plugin.parent.mkdir(parents=True)
    plugin.symlink_to(os.environ["CERTWIRE"])
    monkeypatch.setenv("KUSTOMIZE_PLUGIN_HOME", str(tmp_path / "plugins"))
    base(tmp_path / "base", CERTGEN)
    overlay = kustomization(tmp_path / "overlay", resources=["../base"], transformers=["certs.yaml"], namePrefix="p-")
    dump(overlay / "certs.yaml", function_config(clusterDomain="example.net") | {"metadata": {"name": "certs"}})

    objects = load(run("kubectl", "kustomize", "--enable-alpha-plugins", overlay).stdout)
    assert wired_services(objects) == {"bakery/p-webhook"}
    assert "p-webhook.bakery.svc.example.net" in dns_names(objects)


def test_installs_that_share_a_namespace_keep_their_own_cas(tmp_path):
    # The deployer may write any mutating configuration, yet its neighbour's is not its own.
    for name in ("cache-deployer", "offline"):
        objects = load((EXAMPLES / name / "install.yaml").read_text())
        dump(tmp_path / f"{name}.yaml", *(item for item in objects if item["kind"] != "Namespace"))
    overlay = with_function(tmp_path, resources=["cache-deployer.yaml", "offline.yaml"], namespace="both")
    objects = load(build(overlay).stdout)
    assert wired_services(objects) == {"both/cache-server", "both/defaulter"}
    assert len(of_kind(objects, "Certificate")) == 4
