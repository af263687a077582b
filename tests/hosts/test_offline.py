"""OpenSSL's verdict on the pairs of `provider: offline`."""

import base64

import pytest

from support import EXAMPLES, load, of_kind, run
from wiring import client_configs

INSTALL = EXAMPLES / "offline/install.yaml"
HOST = "defaulter.harbour.svc"


def mint(folder, install, *options):
    """Renders offline into FOLDER: the manifests, the pair and the bundle. Returns the host that is called."""
    folder.mkdir(exist_ok=True)
    text = run("certwire", "render", "--set", "provider=offline", *options, install).stdout
    objects = load(text)
    assert not [o for o in objects if o["apiVersion"].startswith("cert-manager.io/")]
    [secret] = of_kind(objects, "Secret")
    [config] = [config for item in objects for config in client_configs(item)]
    (folder / "rendered.yaml").write_text(text)
    for name, value in (secret["data"] | {"bundle.pem": config["caBundle"]}).items():
        (folder / name).write_bytes(base64.b64decode(value))
    return "{name}.{namespace}.svc".format(**config["service"])


def verify(bundle, certificate, host, code=0):
    strictly = ["-x509_strict", "-purpose", "sslserver", "-verify_hostname", host]
    run("openssl", "verify", *strictly, "-CAfile", bundle, certificate, code=code)


@pytest.mark.parametrize("install", sorted(EXAMPLES.glob("*/install.yaml")), ids=lambda path: path.parent.name)
def test_the_pair_verifies_for_its_host_alone(install, tmp_path):
    host = mint(tmp_path, install)
    verify(tmp_path / "bundle.pem", tmp_path / "tls.crt", host)
    verify(tmp_path / "bundle.pem", tmp_path / "tls.crt", f"other-{host}", code=2)
    public_key = run("openssl", "pkey", "-pubout", "-in", tmp_path / "tls.key").stdout
    assert public_key == run("openssl", "x509", "-pubkey", "-noout", "-in", tmp_path / "tls.crt").stdout


def test_after_a_renewal_the_bundle_verifies_both_pairs(tmp_path):
    old, new, config = tmp_path / "old", tmp_path / "new", tmp_path / "certwire.yaml"
    mint(old, INSTALL)
    another_name = "  services: [{name: harbour/defaulter, dnsNames: [extra.example.com]}]\n"
    config.write_text((EXAMPLES / "offline/certwire.yaml").read_text() + another_name)
    mint(new, old / "rendered.yaml", "--config", config)
    verify(new / "bundle.pem", new / "tls.crt", "extra.example.com")
    verify(new / "bundle.pem", old / "tls.crt", HOST)


@pytest.mark.parametrize("key", [["rsa:2048"], ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"]], ids=["rsa", "ecdsa"])
def test_a_ca_made_by_openssl_signs(key, tmp_path):
    ca, ca_key, config = tmp_path / "ca.pem", tmp_path / "ca-key.pem", tmp_path / "certwire.yaml"
    fields = ["-subj", "/O=Example/CN=Example CA", "-days", "3650", "-addext", "keyUsage=critical,keyCertSign"]
    run("openssl", "req", "-x509", "-nodes", "-newkey", *key, *fields, "-keyout", ca_key, "-out", ca)
    config.write_text(
        (EXAMPLES / "offline/certwire.yaml").read_text() + f"  ca: {{certFile: {ca}, keyFile: {ca_key}}}\n"
    )
    mint(tmp_path / "out", INSTALL, "--config", config)
    verify(ca, tmp_path / "out/tls.crt", HOST)
