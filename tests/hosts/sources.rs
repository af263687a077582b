//! Flux sources other than the repository as it stands: generated artifacts, and other checkouts.

use crate::changes::{library, releases};
use crate::workspace::files;

const GENERATOR: &str = "\
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: all, namespace: flux-system}
spec:
  sources: [{alias: repo, kind: GitRepository, name: flux-system}]
  artifacts:
  - name: library
    copy:
    - {from: '@repo/apps/library/base/**', to: '@artifact/base/'}
    - {from: '@repo/apps/library/production/**', to: '@artifact/production/'}
";

#[test]
fn a_generated_artifact_is_built_from_the_files_that_it_copies() {
    let (workspace, apps) = (library(), "clusters/one/apps.yaml");
    workspace.write("clusters/one/artifacts.yaml", GENERATOR);
    workspace.replace(apps, "GitRepository, name: flux-system", "ExternalArtifact, name: library");
    workspace.replace(apps, "apps/library/production", "production");
    workspace.render().says(&["wrote apps/library/production/certwire/", "1 Flux Kustomization"]);

    workspace.replace("clusters/one/artifacts.yaml", "@artifact/base/", "@artifact/other/");
    workspace
        .certwire("check --build .")
        .exits(1)
        .says(&["the ArtifactGenerator hides apps/library/base"]);
}

#[test]
fn a_chart_in_another_checkout_is_only_read() {
    let workspace = releases();
    workspace.tool("git", &["init", "--quiet"]);
    workspace.tool("git", &["init", "--quiet", "../shipyard"]);
    workspace.tool(
        "git",
        &["-C", "../shipyard", "remote", "add", "origin", "git@example.com:a/boats.git"],
    );
    workspace.tool("mv", &["charts", "../shipyard"]);
    workspace.replace(
        "releases/ferry.yaml",
        "name: flux-system, namespace: flux-system",
        "name: boats",
    );
    workspace.append(
        "releases/charts.yaml",
        "---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n\
         metadata: {name: boats}\nspec: {url: 'https://example.com/a/boats'}\n",
    );
    workspace.certwire("check --build .").says(&["give a checkout of https://example.com/a/boats"]);
    let before = files(&workspace.path("shipyard"));
    workspace
        .certwire("render --in-place --build . ../shipyard")
        .exits(0)
        .says(&["wrote releases/ferry-certificates.yaml", "2 HelmReleases, 1 folder\n"]);
    assert_eq!(files(&workspace.path("shipyard")), before);
}

#[test]
fn a_release_behind_a_variable_path_is_counted_once() {
    let workspace = releases();
    let root = workspace.read("clusters/one/apps.yaml");
    let inner = root.replace("name: apps", "name: inner").replace("./releases", "./${folder}");
    workspace.write("boot/inner.yaml", &inner);
    workspace.write("boot/kustomization.yaml", "resources: [inner.yaml]\n");
    let fields = "./boot\n  postBuild: {substitute: {folder: releases}}";
    workspace.write("clusters/one/apps.yaml", &root.replace("./releases", fields));
    // A file that nothing builds claims the cluster, which is then walked after `releases`.
    workspace.write("boot/unlisted.yaml", &root.replace("./releases", "./clusters/one"));
    workspace.certwire("check --build .").says(&["Kustomizations, 2 HelmReleases"]);
}
