"""Building what `certwire overlay` writes."""

from pathlib import Path

from support import base, by_identity, kustomization, load, run


def with_component(folder: Path, install: Path, *options: str) -> Path:
    """A kustomization of FOLDER/base and the Component generated for it."""
    base(folder / "base", install)
    run("certwire", "overlay", *options, install, "--output", folder / "component")
    return kustomization(folder / "overlay", resources=["../base"], components=["../component"])


def assert_component_equals_render(folder: Path, install: Path, *options: str) -> None:
    built = run("kustomize", "build", with_component(folder, install, *options)).stdout
    # Through kustomize too, which normalises what it reads.
    (folder / "rendered.yaml").write_text(run("certwire", "render", *options, install).stdout)
    rendered = run("kustomize", "build", base(folder / "rendered", folder / "rendered.yaml")).stdout
    assert by_identity(load(built)) == by_identity(load(rendered))
    assert built != run("kustomize", "build", folder / "base").stdout, "nothing was wired"
