//! Finds the product that a container runs.

use std::cell::OnceCell;
use std::cmp::Reverse;

use super::likeness::{Image, Likeness, names};
use super::product::{Basis, Product};
use super::version::Versions;
use super::words::{distinctive, split};
use crate::config::{Match, NO_RECIPE, Recipe};
use crate::evidence::Facts;
use crate::hash::HashSet;
use crate::k8s::Container;
use crate::multimap::MultiMap;

pub struct Recogniser<'f, 'a> {
    facts: &'f Facts<'a>,
    /// The indexes of the recipes, by each distinctive word of their names and images.
    by_word: MultiMap<String, usize>,
    /// By namespace and name, the products that some container is shown to run.
    present: OnceCell<HashSet<(&'a str, &'a str)>>,
}

impl<'f, 'a> Recogniser<'f, 'a> {
    pub fn new(facts: &'f Facts<'a>) -> Self {
        let words = facts.recipes.iter().enumerate().flat_map(|(index, recipe)| {
            let words = recipe.images().chain([recipe.name.as_str()]).flat_map(distinctive);
            words.map(move |word| (word.to_ascii_lowercase(), index))
        });
        Self { facts, by_word: words.collect(), present: OnceCell::new() }
    }

    /// `recipe` and `version` are what the user says of `container`.
    pub fn product(
        &self,
        container: Container<'a>,
        recipe: Option<&str>,
        version: Option<&'a str>,
    ) -> Option<Product<'a>> {
        let (name, basis) = match recipe {
            Some(NO_RECIPE) => return None,
            Some(name) => (name, Basis::Setting),
            None => self.identify(container)?,
        };
        let variants = self.variants(name, basis, container);
        let versions = version.map_or_else(
            || Versions::of(self.facts.install, &variants, container, basis != Basis::Match),
            Versions::given,
        );
        let all = || variants.iter().copied();
        let newer = all().filter(|recipe| recipe.versions().start >= versions.range.end);
        let recipe = (all().find(|recipe| versions.are_all_served_by(recipe)))
            .or(all().find(|recipe| versions.may_be_served_by(recipe)))
            .or(newer.min_by_key(|recipe| recipe.versions().start))
            .or(all().next())?;
        let is_other = basis != Basis::Setting && recipe.other_program(container).is_some();
        let basis = match basis {
            Basis::Suggested if is_other => return None,
            _ if is_other => Basis::OtherProgram,
            basis => basis,
        };
        let has_rival = all().filter(|recipe| versions.may_be_served_by(recipe)).count() > 1;
        Some(Product { recipe, basis, container, versions, has_rival })
    }

    /// The name of the recipe that fits `container` best.
    fn identify(&self, container: Container<'a>) -> Option<(&'a str, Basis)> {
        if let Some(recipe) = self.matching(container) {
            return Some((&recipe.name, Basis::Match));
        }
        let (recipe, likeness) = self.most_alike(container)?;
        let (namespace, name) = (container.workload.object.namespace, recipe.name.as_str());
        match likeness {
            Likeness::Shown => Some((name, Basis::Converging)),
            // Only labels suggest the product, and another container in the namespace is shown to
            // run it. So this one is an add-on or a sidecar that shares those labels.
            Likeness::Labelled if self.present().contains(&(namespace, name)) => None,
            _ => Some((name, Basis::Suggested)),
        }
    }

    fn matching(&self, container: Container) -> Option<&'a Recipe> {
        let fits = |entry: &Match| entry.fits(container);
        self.facts.recipes.iter().find(|recipe| recipe.matches.iter().any(fits))
    }

    /// Of equally good recipes, the one with the closest image, and then the first.
    fn most_alike(&self, container: Container<'a>) -> Option<(&'a Recipe, Likeness)> {
        let repository = container.image().0;
        let words = names(container).chain([repository]).flat_map(split);
        let mut indexes: Vec<_> =
            words.flat_map(|word| self.by_word.get(&word.to_ascii_lowercase())).collect();
        indexes.sort_unstable();
        indexes.dedup();
        let rated = indexes.into_iter().filter_map(|&index| {
            let recipe = &self.facts.recipes[index];
            Some((recipe, self.likeness(recipe, container)?))
        });
        rated.min_by_key(|&(recipe, likeness)| {
            let images = recipe.images().map(|image| recipe.image_likeness(image, repository));
            Reverse((likeness, images.max().unwrap_or(Image::Unlike)))
        })
    }

    fn likeness(&self, recipe: &Recipe, container: Container) -> Option<Likeness> {
        let has_feature =
            || recipe.features.iter().any(|feature| feature.is_in(self.facts.install, container));
        recipe.matches.iter().filter_map(|it| recipe.likeness(it, container, has_feature)).max()
    }

    /// The recipes called `name` that are for a container like this one, or else all of that name.
    fn variants(&self, name: &str, basis: Basis, container: Container) -> Vec<&'a Recipe> {
        let fits = |entry: &Match| match basis {
            Basis::Match => entry.fits(container),
            _ => entry.fits_settings(container),
        };
        let named = self.facts.recipes.iter().filter(|recipe| recipe.name == name);
        let (fitting, others): (Vec<_>, Vec<_>) =
            named.partition(|recipe| recipe.matches.iter().any(fits));
        if fitting.is_empty() { others } else { fitting }
    }

    fn present(&self) -> &HashSet<(&'a str, &'a str)> {
        let shown = |container: Container<'a>| {
            let recipe = self.matching(container).or_else(|| {
                let (recipe, likeness) = self.most_alike(container)?;
                (likeness == Likeness::Shown).then_some(recipe)
            })?;
            Some((container.workload.object.namespace, recipe.name.as_str()))
        };
        self.present.get_or_init(|| {
            let containers = self.facts.workloads.all().flat_map(|workload| workload.containers());
            containers.filter_map(shown).collect()
        })
    }
}
