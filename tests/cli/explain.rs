//! `render --explain`, and the evidence that warnings cite.

use crate::install::*;
use crate::run::Repo;

/// The line of `install` that the first message with `fact` in it cites.
#[track_caller]
fn cited<'i>(install: &'i str, messages: &str, fact: &str) -> &'i str {
    let message = messages.lines().find(|line| line.contains(fact)).expect(messages);
    let number = message.split("install.yaml:").nth(1).unwrap().split(':').next().unwrap();
    install.lines().nth(number.parse::<usize>().unwrap() - 1).unwrap()
}

#[test]
fn each_action_cites_a_conclusion_and_each_conclusion_a_line() {
    let install = with_certgen();
    let repo = Repo::new(&[("install.yaml", &install)]);
    let run = repo.run(&["render", "--explain", "install.yaml"]);
    assert_eq!(run.stdout, repo.run(&["render", "install.yaml"]).stdout);
    assert!(cited(&install, &run.stderr, "names its private key").contains("--tls-private-key"));
    assert!(cited(&install, &run.stderr, "writes Secret hook-cert").contains("[create,"));

    let removal = run.stderr.split("action: remove Job shop/create, by ").nth(1).unwrap();
    let number = removal.lines().next().unwrap();
    run.says(&[&format!("{number} Job shop/create only looks after its certificate")]);
}

#[test]
fn a_warning_cites_what_stands_in_the_way() {
    let script = "command: [sh, -c, 'kubectl create secret tls hook-cert && psql']";
    let install = base().and(&job("init", script));
    let repo = Repo::new(&[("install.yaml", &install)]);
    let warning = repo.run(&["render", "install.yaml"]).stderr;
    assert!(cited(&install, &warning, "`psql` is not a command").contains("&& psql"));
    repo.run(&["render", "--explain", "install.yaml"])
        .says(&["against: install.yaml:", "no action"]);
}
