//! Writes the table in `docs/products.md` from the recipes and `docs/products.yaml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::recipe_cases;
use crate::run::documents;
use crate::support::assert_file;

const HEADER: &str = "| Product | Version | Result | Notes |\n|---|---|---|---|\n";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    name: String,
    version: String,
    result: Outcome,
    #[serde(default)]
    note: String,
}

#[derive(Clone, Copy, Deserialize)]
enum Outcome {
    Wired,
    OnCertManager,
    ByChart,
    Left,
}

impl Outcome {
    fn label(self) -> &'static str {
        match self {
            Self::Wired => "Wired",
            Self::OnCertManager => "On cert-manager",
            Self::ByChart => "By its chart's values",
            Self::Left => "Left",
        }
    }
}

fn row_of(recipe: &Value, file: &Path) -> Row {
    let version = match ["since", "readAt", "before"].map(|key| recipe[key].as_str()) {
        [Some(since), Some(read), _] if since != read => format!("{since} to {read}"),
        [_, Some(read), _] => read.into(),
        [_, None, Some(before)] => format!("below {before}"),
        _ => panic!("{file:?} needs `readAt` or `before`"),
    };
    let (result, note) = match recipe["leave"].as_str() {
        Some(reason) => (Outcome::Left, reason),
        None if recipe["noSwitch"] == true => (Outcome::Left, "it has no switch"),
        None if recipe["chartValues"].is_array() => (Outcome::ByChart, ""),
        None if recipe["furtherSecrets"].is_array() => {
            (Outcome::Wired, "once you agree to a new CA for all of its parts")
        }
        None if recipe["keepsGivenPair"] == true => {
            (Outcome::Wired, "it keeps the pair that it finds")
        }
        None if recipe["reloads"] == false => {
            (Outcome::Wired, "it reads its pair only when it starts")
        }
        None => (Outcome::Wired, ""),
    };
    let link = format!("[Recipe](../src/recipes/builtin/{})", file.file_name().unwrap().display());
    let note = if note.is_empty() { link } else { format!("{link}: {note}") };
    Row { name: recipe["name"].as_str().unwrap().into(), version, result, note }
}

#[test]
fn the_table_of_products_is_current() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    let read = |path: &Path| std::fs::read_to_string(path).unwrap();
    let mut rows: Vec<Row> = yaml_serde::from_str(&read(&docs.join("products.yaml"))).unwrap();
    for file in recipe_cases::files() {
        rows.extend(documents(&read(&file)).iter().map(|recipe| row_of(recipe, &file)));
    }
    let mut lines = BTreeMap::new();
    for Row { name, version, result, note } in rows {
        let line = format!("| {name} | {version} | {} | {note} |\n", result.label());
        assert!(
            lines.insert((name.to_lowercase(), version), line).is_none(),
            "{name} is there twice"
        );
    }
    let page = docs.join("products.md");
    let text = read(&page);
    let (introduction, _) = text.split_once(HEADER).unwrap();
    assert_file(
        &page,
        &format!("{introduction}{HEADER}{}", lines.into_values().collect::<String>()),
    );
}
