"""The image, run as kustomize, kubectl and kpt run it."""

import json

import pytest

from support import EXAMPLES, by_identity, load, run
from wiring import wired_services

pytestmark = pytest.mark.usefixtures("docker")

AS_KPT = ["docker", "run", "--rm", "-i", "--network=none", "--user=nobody", "--security-opt=no-new-privileges"]
INSTALL = EXAMPLES / "conversion-webhook/install.yaml"


@pytest.mark.parametrize("host", [("kustomize", "build"), ("kubectl", "kustomize")], ids=" ".join)
def test_the_container_gives_what_render_gives(host):
    objects = load(run(*host, "--enable-alpha-plugins", EXAMPLES / "container").stdout)
    assert wired_services(objects) == {"library/converter"}
    assert by_identity(objects) == by_identity(load(run("certwire", "render", INSTALL).stdout))


def test_the_image_is_small_and_not_root():
    [image] = json.loads(run("docker", "image", "inspect", "certwire:local").stdout)
    assert image["Size"] < 10_000_000
    assert image["Config"]["User"] == "65534:65534"


def test_it_mints_certificates_with_no_network_and_a_read_only_root():
    command = [*AS_KPT, "--read-only", "certwire:local", "render", "--set", "provider=offline", "-"]
    assert "kubernetes.io/tls" in run(*command, stdin=INSTALL.read_text()).stdout


def test_the_image_takes_arguments():
    # No stdin: podman can lose the output of a container that exits with its input unread.
    assert "cert-manager" in run(*AS_KPT, "certwire:local", "--help").stdout
