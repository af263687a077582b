//! The rules in words: the output of `explain`.

use super::registry::{all, names};
use super::rule::Rule;
use crate::config;
use crate::error::{Error, Result};

/// One rule's explanation, or the list of all rules.
pub fn explain(name: Option<&str>) -> Result<String> {
    let Some(name) = name else { return Ok(list()) };
    let rule = all().find(|rule| rule.name == name);
    let rule = rule.ok_or_else(|| Error::new(config::unknown("rule", name, &names())))?;
    Ok(format!("{name} ({})\n\n{}\n", rule.severity.name(), rule.description()))
}

fn list() -> String {
    let width = all().map(|rule| rule.name.len()).max().unwrap_or_default();
    let line = |rule: &Rule| {
        format!("{:width$}  {:7}  {}\n", rule.name, rule.severity.name(), rule.summary)
    };
    all().map(line).collect::<String>() + "\nRun `certwire explain RULE` for more.\n"
}

#[cfg(test)]
mod tests {
    use super::all;

    const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
    const MARKER: &str = "<!-- The rest is generated from src/rules. -->\n";

    fn reference() -> String {
        let row = |rule: &super::Rule| {
            format!(
                "| [`{0}`](#{0}) | {1} | {2} |\n",
                rule.name,
                rule.severity.name(),
                rule.summary
            )
        };
        let rows: String = all().map(row).collect();
        let sections = all().map(|rule| format!("\n### {}\n\n{}\n", rule.name, rule.description()));
        format!(
            "\n| Rule | Usual severity | Fault |\n|---|---|---|\n{rows}{}",
            sections.collect::<String>()
        )
    }

    #[test]
    fn rules_page_is_current() {
        let page = std::fs::read_to_string(PAGE).unwrap();
        let current = format!("{}{MARKER}{}", page.split_once(MARKER).unwrap().0, reference());
        if std::env::var_os("UPDATE").is_some() {
            return std::fs::write(PAGE, current).unwrap();
        }
        assert!(page == current, "docs/rules.md is stale; run `UPDATE=1 cargo test rules_page`");
    }
}
