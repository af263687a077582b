//! What the manifests cannot show about a product. Product names appear nowhere else.

pub use crate::redirect::Redirect;

use crate::config::{Match, Recipe, Version};
use crate::error::{Error, Result};
use crate::k8s::Container;

const BUILT_IN: &str = include_str!(concat!(env!("OUT_DIR"), "/recipes.json"));

/// The user's recipes, then the built-in ones.
pub fn load(own: &[Recipe]) -> Result<Vec<Recipe>> {
    let built_in: Vec<Recipe> =
        serde_json::from_str(BUILT_IN).map_err(|cause| Error::at("built-in recipes", cause))?;
    Ok(own.iter().cloned().chain(built_in).collect())
}

impl Match {
    pub fn fits(&self, container: Container) -> bool {
        self.fits_in(container.image().0, container)
    }

    /// `repository` is that of the container's image.
    fn fits_in(&self, repository: &str, container: Container) -> bool {
        // Images are often pulled from a mirror, so only the end of the repository is compared.
        let image = |image: &String| {
            repository
                .strip_suffix(image.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        let runs =
            |wanted: &String| container.words().any(|word| word.rsplit('/').next() == Some(wanted));
        self.image.as_ref().is_none_or(image)
            && self.flags.iter().all(|flag| container.flag(flag).is_some())
            && self.env.iter().all(|name| container.variable(name).is_some())
            && self.command.iter().all(runs)
    }
}

/// The recipe for a container. Of several variants, it is the first that serves its version.
pub fn find<'r>(recipes: &'r [Recipe], container: Container) -> Option<&'r Recipe> {
    let repository = container.image().0;
    let fits = |entry: &Match| entry.fits_in(repository, container);
    let mut fitting = recipes.iter().filter(|recipe| recipe.matches.iter().any(fits));
    let first = fitting.next()?;
    let mut variants = [first].into_iter().chain(fitting.filter(|other| other.name == first.name));
    variants.find(|recipe| recipe.wrong_version(container).is_none()).or(Some(first))
}

impl Recipe {
    pub fn fits(&self, container: Container) -> bool {
        self.matches.iter().any(|entry| entry.fits(container))
    }

    /// Whether `container` is one that only makes and registers the server's certificate.
    pub fn is_bootstrap(&self, container: Container) -> bool {
        self.bootstrap.iter().any(|entry| entry.fits(container))
    }

    /// The Secret that `container` reads through the API.
    pub fn fetched_secret<'a>(&'a self, container: Container<'a>) -> Option<&'a str> {
        let flag = self.secret_flag.as_ref().and_then(|flag| container.flag_value(flag));
        match self.secret_env.as_ref().and_then(|name| container.variable(name)) {
            Some(variable) => flag.or(variable["value"].as_str()),
            None => flag.or(self.secret_name.as_deref()),
        }
    }

    /// Why the recipe does not apply to this container.
    pub fn objection(&self, container: Container) -> Option<String> {
        self.leave.clone().or_else(|| self.wrong_version(container))
    }

    /// A tag such as `latest` rules nothing out.
    fn wrong_version(&self, container: Container) -> Option<String> {
        let tag = container.image().1;
        let actual = Version::of(tag)?;
        let needed = match (&self.since, &self.before) {
            (Some(since), _) if Some(actual) < Version::of(since) => format!("{since} or later"),
            (_, Some(before)) if Some(actual) >= Version::of(before) => format!("below {before}"),
            _ => return None,
        };
        Some(format!("the {} recipe needs version {needed}, and the image is {tag}", self.name))
    }

    /// Why the source that was read may not be this container's, as a clause.
    pub fn unread_version(&self, container: Container) -> Option<String> {
        let (read, tag) = (Version::of(self.read_at.as_ref()?), container.image().1);
        match Version::of(tag) {
            None => Some("the image's tag shows no version".into()),
            actual => (actual > read).then(|| format!("the image is {tag}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    /// A user's recipe is read as YAML 1.1, and is often a copy of a built-in one.
    #[test]
    fn built_in_recipes_mean_the_same_in_a_configuration() {
        let files = crate::input::read::walk("src/recipes/builtin".as_ref(), None).unwrap();
        let mut copied = Vec::<Recipe>::new();
        for path in files.iter().filter(|path| !path.to_string_lossy().ends_with(".test.yaml")) {
            let source = Source::parse("", std::fs::read(path).unwrap()).unwrap();
            let roots = source.stream.roots();
            copied.extend(roots.map(|root| serde_json::from_value(root.to_json()).unwrap()));
        }
        assert_eq!(serde_json::json!(load(&[]).unwrap()), serde_json::json!(copied));
    }
}
