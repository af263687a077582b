//! What the manifests cannot show about a product. Product names appear nowhere else.

pub use crate::redirect::Redirect;

use serde::Deserialize;

use crate::config::{Match, Recipe};
use crate::error::{Error, Result};
use crate::k8s::Container;

const BUILT_IN: &str = include_str!(concat!(env!("OUT_DIR"), "/recipes.yaml"));

/// The user's recipes, then the built-in ones.
pub fn load(own: &[Recipe]) -> Result<Vec<Recipe>> {
    let built_in = yaml_serde::Deserializer::from_str(BUILT_IN).map(|document| {
        Recipe::deserialize(document).map_err(|cause| Error::at("built-in recipes", cause))
    });
    own.iter().cloned().map(Ok).chain(built_in).collect()
}

impl Match {
    pub fn fits(&self, container: Container) -> bool {
        let repository = container.image().0;
        // Images are often pulled from a mirror, so only the end of the repository is compared.
        let image = |image: &String| {
            repository
                .strip_suffix(image.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        self.image.as_ref().is_none_or(image)
            && self.flags.iter().all(|flag| container.flag(flag).is_some())
    }
}

impl Recipe {
    pub fn fits(&self, container: Container) -> bool {
        self.matches.iter().any(|entry| entry.fits(container))
    }

    /// Why the recipe does not apply to this container. A tag such as `latest` counts as new
    /// enough.
    pub fn objection(&self, container: Container) -> Option<String> {
        let tag = container.image().1;
        let since = self
            .since
            .as_deref()
            .filter(|since| version(tag).is_some_and(|actual| Some(actual) < version(since)));
        let too_old = since.map(|since| {
            format!(
                "the {} recipe needs version {since} or later, and the image is {tag}",
                self.name
            )
        });
        self.leave.clone().or(too_old)
    }
}

fn version(tag: &str) -> Option<[u64; 3]> {
    let mut numbers = tag
        .trim_start_matches('v')
        .split(['-', '+'])
        .next()?
        .split('.')
        .map(|number| number.parse().ok());
    let version = [numbers.next()??, numbers.next()??, numbers.next().unwrap_or(Some(0))?];
    (version != [0; 3]).then_some(version)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    /// A user's recipe is read as YAML 1.1, and is often a copy of a built-in one.
    #[test]
    fn built_in_recipes_mean_the_same_in_a_configuration() {
        let source = Source::parse("", BUILT_IN.into()).unwrap();
        let copied: Vec<Recipe> = source
            .stream
            .roots()
            .map(|root| serde_json::from_value(root.to_json()).unwrap())
            .collect();
        assert_eq!(serde_json::json!(load(&[]).unwrap()), serde_json::json!(copied));
    }
}
