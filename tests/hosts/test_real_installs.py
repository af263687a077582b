"""Other projects' manifests through real kustomize. They are not part of this repository."""

import os
import shutil
from pathlib import Path

import pytest

from component import assert_component_equals_render
from support import ROOT, base, build, dump, function_config, load, of_kind, run, snapshot, with_function
from wiring import dns_names, wired_services

DATA = Path(os.environ.get("CERTWIRE_DATA", ROOT.parent / "shared"))
if not (DATA / "corpus").is_dir():
    pytest.skip(f"no real installs at {DATA}; CERTWIRE_DATA names their folder", allow_module_level=True)

CASES = {path.parent.name: load(path.read_text())[0] for path in sorted(DATA.glob("corpus/*/case.yaml"))}


@pytest.fixture
def kubeflow(tmp_path):
    tree = shutil.copytree(DATA / "trees/kubeflow-1.5.1", tmp_path / "kubeflow")
    run("chmod", "-R", "u+w", tree)
    return tree


def bootstrap_objects(objects):
    names = [item["metadata"]["name"] for item in objects]
    return [name for name in names if "cache-deployer" in name or "cert-generator" in name]


def test_kubeflow_with_the_function(kubeflow):
    example = kubeflow / "example"
    assert bootstrap_objects(load(build(example).stdout))
    dump(example / "certwire.yaml", function_config())
    with (example / "kustomization.yaml").open("a") as file:
        file.write("transformers: [certwire.yaml]\n")

    objects = load(build(example).stdout)
    assert wired_services(objects) == {"kubeflow/cache-server", "kubeflow/katib-controller"}
    assert not bootstrap_objects(objects)
    assert_emitted_names(objects, "kubeflow", ["cache-server", "katib-controller"])


def test_ingress_nginx_under_a_namespace_and_a_prefix(tmp_path):
    base(tmp_path / "base", DATA / "corpus/ingress-nginx-1.15.1/input.yaml")
    overlay = with_function(tmp_path / "overlay", resources=["../base"], namespace="edge", namePrefix="blue-")
    objects = load(build(overlay).stdout)
    assert wired_services(objects) == {"edge/blue-ingress-nginx-controller-admission"}
    assert not of_kind(objects, "Job")
    assert [o["metadata"]["name"] for o in of_kind(objects, "ServiceAccount")] == ["blue-ingress-nginx"]
    assert_emitted_names(objects, "edge", ["blue-ingress-nginx-controller-admission"])


def assert_emitted_names(objects, namespace, services):
    emitted = {
        (o["kind"], o["metadata"]["namespace"], o["metadata"]["name"])
        for o in of_kind(objects, "Issuer") + of_kind(objects, "Certificate")
    }
    parts = [("Issuer", "selfsigned"), ("Certificate", "ca"), ("Issuer", "ca"), ("Certificate", "tls")]
    assert emitted == {(kind, namespace, f"{service}-{part}") for service in services for kind, part in parts}
    assert {f"{s}.{namespace}.svc{domain}" for s in services for domain in ("", ".cluster.local")} <= dns_names(objects)
    assert not [name for name in dns_names(objects) if "$" in name]


def test_kubeflow_in_place_changes_two_paths_and_nothing_else(kubeflow):
    expected = snapshot(kubeflow)
    expected["example/kustomization.yaml"] = (
        expected["example/kustomization.yaml"]
        .replace(b"env/platform-agnostic-multi-user", b"env/cert-manager/platform-agnostic-multi-user")
        .replace(b"installs/katib-standalone", b"installs/katib-cert-manager")
    )
    run("certwire", "render", "--in-place", ".", cwd=kubeflow)
    assert snapshot(kubeflow) == expected

    objects = load(run("kustomize", "build", kubeflow / "example").stdout)
    assert not bootstrap_objects(objects)
    assert {"cache-server.kubeflow.svc", "katib-controller.kubeflow.svc"} <= dns_names(objects)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["expect"] == "wire"])
def test_the_component_equals_render(name, tmp_path):
    namespace = CASES[name]["source"].get("namespace")
    options = ["--namespace", namespace] if namespace else []
    assert_component_equals_render(tmp_path, DATA / "corpus" / name / "input.yaml", *options)
