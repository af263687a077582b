"""The plugin's generate command, run in an application's folder as the sidecar would. Argo CD itself is not run."""

import pytest

from support import EXAMPLES, dump, function_config, kustomization, load, run
from wiring import dns_names, wired_services


def generate(folder, code=0):
    [plugin] = load((EXAMPLES / "argocd/plugin.yaml").read_text())
    step = plugin["spec"]["generate"]
    return run(*step["command"], *step["args"], cwd=folder, code=code).stdout


@pytest.mark.parametrize("namespace", ["library", ""])
def test_the_example_application_renders_the_same_each_time(namespace, monkeypatch):
    monkeypatch.setenv("ARGOCD_APP_NAMESPACE", namespace)
    [application] = load((EXAMPLES / "argocd/application.yaml").read_text())
    folder = EXAMPLES.parent / application["spec"]["source"]["path"]
    assert wired_services(load(generate(folder))) == {"library/converter"}
    assert generate(folder) == generate(folder)


def test_a_config_file_in_the_application_is_used(examples):
    dump(examples / "conversion-webhook/certwire.yaml", function_config(clusterDomain="example.net"))
    assert "converter.library.svc.example.net" in dns_names(load(generate(examples / "conversion-webhook")))


def test_a_failed_build_fails_instead_of_pruning_the_application(tmp_path):
    assert not generate(kustomization(tmp_path, resources=["missing.yaml"]), code=2)
