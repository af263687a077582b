"""ResourceLists shaped as kpt shapes them. kpt itself is not run."""

import copy

import pytest
import yaml

from support import EXAMPLES, load, of_kind, run
from wiring import wired_services

PACKAGE = EXAMPLES / "kpt/package"
INTERNAL = "internal.config.kubernetes.io/"
[KPTFILE] = load((PACKAGE / "Kptfile").read_text())


def as_items(path, objects):
    items = copy.deepcopy(objects)
    for index, item in enumerate(items):
        item.setdefault("metadata", {}).setdefault("annotations", {}).update(
            {
                "config.kubernetes.io/path": path,
                "config.kubernetes.io/index": str(index),
                f"{INTERNAL}path": path,
                f"{INTERNAL}index": str(index),
                f"{INTERNAL}id": f"{path}-{index}",
                f"{INTERNAL}seqindent": "wide",
                f"{INTERNAL}package-path": "/packages/bakery",
            }
        )
    return items


@pytest.fixture
def items():
    return as_items("Kptfile", [KPTFILE]) + as_items("app/bakery.yaml", load((PACKAGE / "bakery.yaml").read_text()))


def resource_list(items, config_map=None):
    request = {"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList", "items": items}
    if config_map:
        metadata = {"name": "function-input"}
        request["functionConfig"] = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": config_map}
    return yaml.safe_dump(request, sort_keys=False)


def call(items, config_map=None, code=0):
    [response] = load(run("certwire", stdin=resource_list(items, config_map), code=code).stdout)
    return response


def annotations(item):
    return item["metadata"]["annotations"]


def test_the_example_pipeline(items):
    [mutator], [validator] = KPTFILE["pipeline"]["mutators"], KPTFILE["pipeline"]["validators"]
    assert "warning" in {r["severity"] for r in call(items, validator["configMap"], code=1)["results"]}

    rendered = call(items, mutator["configMap"])["items"]
    assert wired_services(rendered) == {"bakery/webhook"}
    assert {c["spec"]["privateKey"]["algorithm"] for c in of_kind(rendered, "Certificate")} == {"ECDSA"}
    assert call(rendered, validator["configMap"])["items"] == rendered


def test_the_kptfile_and_nameless_items_pass_through(items):
    nameless = as_items("other/kustomization.yaml", [{"resources": ["elsewhere.yaml"]}])
    rendered = call(items + nameless)["items"]
    assert wired_services(rendered) == {"bakery/webhook"}
    assert items[0] in rendered
    assert nameless[0] in rendered


def test_existing_objects_keep_the_hosts_annotations(items):
    sent = {annotations(item)[f"{INTERNAL}id"]: annotations(item) for item in items}
    kept = [item for item in call(items)["items"] if item["kind"] not in ("Issuer", "Certificate")]
    assert of_kind(kept, "Deployment")
    for item in kept:
        assert sent[annotations(item)[f"{INTERNAL}id"]].items() <= annotations(item).items()


def test_new_objects_get_a_place_of_their_own(items):
    rendered = call(items)["items"]
    added = [annotations(item) for item in of_kind(rendered, "Issuer") + of_kind(rendered, "Certificate")]
    assert len(added) == 4
    for given in added:
        assert given[f"{INTERNAL}path"] == "app/webhook-certificates.yaml"
        assert given[f"{INTERNAL}package-path"] == "/packages/bakery"
        assert given[f"{INTERNAL}seqindent"] == "wide"
        assert f"{INTERNAL}id" not in given
    # kpt refuses two objects with one path and index.
    assert len({given[f"{INTERNAL}index"] for given in added}) == len(added)


def test_under_selectors_new_objects_carry_no_resource_id(items):
    for number, item in enumerate(items):
        annotations(item)[f"{INTERNAL}kpt-resource-id"] = str(number)
    rendered = call(items)["items"]
    assert {o["kind"] for o in rendered if f"{INTERNAL}kpt-resource-id" not in annotations(o)} == {
        "Issuer",
        "Certificate",
    }


def test_a_selector_that_hides_the_server_leaves_the_rest_untouched(items):
    selected = [item for item in items if item["kind"] != "Deployment"]
    response = call(selected)
    assert response["items"] == selected
    assert [r for r in response["results"] if r["severity"] == "warning" and "bakery/webhook" in r["message"]]


def test_a_selector_that_matches_nothing_is_no_error():
    assert call([])["items"] == []


def test_setter_comments_survive_in_an_edited_object(items):
    commented = "secretName: webhook-cert # kpt-set: ${secret}\n"
    request = resource_list(items).replace("secretName: webhook-cert\n", commented)
    response = run("certwire", stdin=request).stdout
    assert response.count(commented) == 1
    assert wired_services(load(response)[0]["items"]) == {"bakery/webhook"}


def test_messages_are_not_repeated_on_stderr(items):
    # kpt prints both, and writes both into the Kptfile.
    done = run("certwire", stdin=resource_list(items))
    assert load(done.stdout)[0]["results"]
    assert not done.stderr


def test_help_as_kpt_fn_doc_asks_for_it():
    assert "Usage: certwire" in run("certwire", "--help", stdin=resource_list([])).stdout
