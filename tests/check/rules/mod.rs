//! Each rule on the faults that it must find, and on the near misses that it must pass.

mod bootstrap;
mod calls;
mod certificates;
mod delivery;
mod issuers;
mod order;
mod running;
mod scope;
mod trust;
mod workloads;

use serde_json::{Value, json};

use crate::install::{Install, sound};
use crate::support::command;

struct Rule {
    name: &'static str,
    cases: Vec<Case>,
}

struct Case {
    title: &'static str,
    install: Install,
    /// Of the gravest finding; `None` for a near miss.
    severity: Option<&'static str>,
    /// The configuration with which a render mends it.
    fix: Option<Value>,
}

fn rule(name: &'static str, cases: impl Into<Vec<Case>>) -> Rule {
    Rule { name, cases: cases.into() }
}

fn fine(title: &'static str, install: Install) -> Case {
    Case { title, install, severity: None, fix: None }
}

fn error(title: &'static str, install: Install) -> Case {
    Case { severity: Some("error"), ..fine(title, install) }
}

fn warning(title: &'static str, install: Install) -> Case {
    Case { severity: Some("warning"), ..fine(title, install) }
}

fn info(title: &'static str, install: Install) -> Case {
    Case { severity: Some("info"), ..fine(title, install) }
}

impl Case {
    fn fixed(self) -> Self {
        self.fixed_with(json!({}))
    }

    fn fixed_with(self, config: Value) -> Self {
        Self { fix: Some(config), ..self }
    }

    fn verify(&self, rule: &str) -> Result<(), String> {
        let of_rule = |install: &Install| {
            install.findings().into_iter().filter(|it| it["rule"] == rule).collect::<Vec<_>>()
        };
        let found = of_rule(&self.install);
        let mut severities = ["error", "warning", "info"].into_iter();
        let gravest =
            severities.find(|severity| found.iter().any(|it| it["severity"] == *severity));
        if gravest != self.severity {
            return Err(format!(
                "expected {:?} in:\n{}",
                self.severity,
                self.install.report("text")
            ));
        }
        let Some(config) = &self.fix else { return Ok(()) };
        let install = self.install.clone().configured(config.clone());
        let rendered = install.rendered();
        if !of_rule(&rendered).is_empty() {
            let notices = String::from_utf8(install.run(&["render"]).stderr).unwrap();
            Err(format!("a render leaves it:\n{notices}{}", rendered.report("text")))
        } else if rendered.rendered().text != rendered.text {
            Err("a second render changes more".into())
        } else if of_rule(&install).iter().any(|it| it["fixedByRender"] != true) {
            Err("it is not reported as fixed by render".into())
        } else {
            Ok(())
        }
    }
}

fn verify(rules: Vec<Rule>) {
    let mut failures = Vec::new();
    for Rule { name, cases } in rules {
        for case in cases {
            failures.extend(
                case.verify(name).err().map(|why| format!("{name}, {}: {why}", case.title)),
            );
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn rules_on_bootstraps() {
    verify(bootstrap::rules());
}

#[test]
fn rules_on_calls() {
    verify(calls::rules());
}

#[test]
fn rules_on_delivery() {
    verify(delivery::rules());
}

#[test]
fn rules_on_issuers() {
    verify(issuers::rules());
}

#[test]
fn rules_on_certificates() {
    verify(certificates::rules());
}

#[test]
fn rules_on_install_order() {
    verify(order::rules());
}

#[test]
fn rules_on_running_servers() {
    verify(running::rules());
}

#[test]
fn rules_on_scope() {
    verify(scope::rules());
}

#[test]
fn rules_on_trust() {
    verify(trust::rules());
}

#[test]
fn rules_on_workloads() {
    verify(workloads::rules());
}

#[test]
fn a_sound_install_passes() {
    let output = sound().and("conversion").and("api-service").and("delegation").run(&["check"]);
    assert_eq!(String::from_utf8_lossy(&output.stdout), "no findings\n");
    assert!(output.status.success());
}

#[test]
fn every_rule_has_a_fault_and_a_near_miss() {
    let families = [
        bootstrap::rules,
        calls::rules,
        certificates::rules,
        delivery::rules,
        issuers::rules,
        order::rules,
        running::rules,
        scope::rules,
        trust::rules,
        workloads::rules,
    ];
    let has_both = |rule: &Rule| {
        [true, false]
            .iter()
            .all(|&fault| rule.cases.iter().any(|it| it.severity.is_some() == fault))
    };
    let rules = families.into_iter().flat_map(|rules| rules());
    let mut tested: Vec<_> = rules.filter(has_both).map(|rule| rule.name).collect();
    // tests/status has these.
    tested.extend([
        "client-side-ca-bundle",
        "expiring-certificate",
        "stale-certificate",
        "unavailable-api-service",
        "uninjected-ca-bundle",
        "unready-certificate",
        "unready-service",
        "untrusted-certificate",
        "unusable-cert-manager",
    ]);
    tested.sort_unstable();

    let list = String::from_utf8(command(&["explain"]).output().unwrap().stdout).unwrap();
    let listed: Vec<_> = list.lines().map_while(|line| line.split_whitespace().next()).collect();
    assert_eq!(tested, listed);
}

#[test]
fn explain_describes_a_rule_or_suggests_one() {
    let known = command(&["explain", "san-mismatch"]).output().unwrap();
    assert!(String::from_utf8_lossy(&known.stdout).contains("SERVICE.NAMESPACE.svc"));

    let unknown = command(&["explain", "san-missmatch"]).output().unwrap();
    assert_eq!(unknown.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&unknown.stderr).contains("did you mean `san-mismatch`?"));
}
