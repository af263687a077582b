//! Gathers the built-in recipes, so that adding one is adding a file. They become JSON, which every
//! run reads several times sooner than YAML.

use std::{env, error::Error, fs, path::Path};

use serde::Deserialize;

fn main() -> Result<(), Box<dyn Error>> {
    let directory = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("src/recipes/builtin");
    println!("cargo::rerun-if-changed=src/recipes/builtin");
    let mut paths = fs::read_dir(directory)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| !path.to_string_lossy().ends_with(".test.yaml"));
    paths.sort();
    let mut recipes = Vec::new();
    for path in paths {
        for document in yaml_serde::Deserializer::from_str(&fs::read_to_string(&path)?) {
            let located = |cause| format!("{}: {cause}", path.display());
            recipes.push(serde_json::Value::deserialize(document).map_err(located)?);
        }
    }
    let json = serde_json::to_string(&recipes)?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("recipes.json"), json)?;
    Ok(())
}
