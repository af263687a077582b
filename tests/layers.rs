//! Imports point down the layers, and no files import each other in a circle.
//!
//! A file imports another if it names an item that the other defines, in a `use` or in a path.
//! Re-exports are followed to the definition, and are not imports themselves. Code under
//! `#[cfg(test)]` is exempt. A method call names no file, so it is not seen.
#![allow(clippy::unwrap_used, clippy::panic)]

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};

/// What lies at the top of `src/`, highest first. Other single files belong to the last layer.
const LAYERS: &[&[&str]] = &[
    &["lib", "fuzz"],
    &["cli"],
    &["commands"],
    &["delivery"],
    &["installs"],
    &["output"],
    &["plan"],
    &["proof"],
    &["rules"],
    &["change"],
    &["topology"],
    &["recipes"],
    &["evidence"],
    &["repository"],
    &["cluster"],
    &["input"],
    &["kustomize"],
    &["diagnostic"],
    &["k8s"],
    &["config", "pki", "yaml"],
];

/// A path such as `crate::yaml::Node`, as its segments.
type Segments = Vec<String>;
/// The files that each file imports, by their paths below `src/`.
type Imports = BTreeMap<String, BTreeSet<String>>;

#[derive(Default)]
struct Module {
    file: String,
    children: BTreeSet<String>,
    /// The names that `use` brings in, each with its path as it is written.
    aliases: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    /// Every path that the module uses, as it is written.
    paths: Vec<Segments>,
}

/// Modules by their path from the crate's root.
#[derive(Default)]
struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    /// `read` gives the text of a file below `src/`.
    fn parse(read: &dyn Fn(&str) -> Option<String>) -> Self {
        let mut parsed = Self::default();
        let root = syn::parse_file(&read("lib.rs").unwrap()).unwrap();
        parsed.add(Vec::new(), "lib.rs", &root.items, read);
        parsed
    }

    fn add(
        &mut self,
        path: Segments,
        file: &str,
        items: &[syn::Item],
        read: &dyn Fn(&str) -> Option<String>,
    ) {
        let mut module = Module { file: file.into(), ..Module::default() };
        for item in items {
            let syn::Item::Mod(child) = item else {
                module.visit_item(item);
                continue;
            };
            if is_test_only(&child.attrs) {
                continue;
            }
            module.children.insert(child.ident.to_string());
            let path = [&path[..], &[child.ident.to_string()]].concat();
            if let Some((_, items)) = &child.content {
                self.add(path, file, items, read);
                continue;
            }
            let files = [".rs", "/mod.rs"].map(|ending| path.join("/") + ending);
            let (file, text) = files.iter().find_map(|file| Some((file, read(file)?))).unwrap();
            self.add(path, file, &syn::parse_file(&text).unwrap().items, read);
        }
        self.0.insert(path, module);
    }

    /// The module that `path` names when it is written in `from`. Other crates give `None`.
    fn module(&self, from: &[String], path: &[String]) -> Option<Segments> {
        path.iter().try_fold(from.to_vec(), |at, segment| match segment.as_str() {
            "crate" => Some(Vec::new()),
            "self" => Some(at),
            "super" => Some(at.split_last()?.1.to_vec()),
            name if self.0[&at].children.contains(name) => Some([at, vec![name.into()]].concat()),
            name => {
                let alias = self.0[&at].aliases.get(name).filter(|alias| alias[0] != name)?;
                self.module(&at, alias)
            }
        })
    }

    /// The files that may define the item that `path` names when it is written in `from`.
    fn definitions(&self, from: &[String], path: &[String]) -> Vec<&str> {
        let longest = (1..path.len())
            .rev()
            .find_map(|length| Some((self.module(from, &path[..length])?, &path[length])));
        let Some((at, name)) = longest else { return Vec::new() };
        let module = &self.0[&at];
        match module.aliases.get(name) {
            // A single name is an item of the same module, such as a macro.
            Some(alias) if alias.len() == 1 => vec![&module.file],
            Some(alias) => self.definitions(&at, alias),
            // Naming a module imports nothing yet. The paths that go through it do.
            None if module.children.contains(name) => Vec::new(),
            // Which item a glob brings is not worked out, so each of its modules counts.
            None => self.glob_files(&at).chain([module.file.as_str()]).collect(),
        }
    }

    fn glob_files(&self, at: &Segments) -> impl Iterator<Item = &str> {
        let modules = self.0[at].globs.iter().filter_map(|glob| self.module(at, glob));
        modules.map(|path| self.0[&path].file.as_str()).collect::<Vec<_>>().into_iter()
    }

    fn imports(&self) -> Imports {
        let mut imports = Imports::new();
        for (at, module) in &self.0 {
            let files = module.paths.iter().flat_map(|path| self.definitions(at, path));
            let others = files.filter(|file| *file != module.file).map(String::from);
            imports.entry(module.file.clone()).or_default().extend(others);
        }
        imports
    }
}

impl Module {
    fn add_use(&mut self, mut path: Segments, tree: &syn::UseTree, is_import: bool) {
        let (ident, name) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree, is_import);
            }
            syn::UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.add_use(path.clone(), tree, is_import));
            }
            syn::UseTree::Glob(_) if is_import => {
                return self.paths.push([path, vec!["*".into()]].concat());
            }
            syn::UseTree::Glob(_) => return self.globs.push(path),
            syn::UseTree::Name(name) => (&name.ident, None),
            syn::UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        path.extend((ident != "self").then(|| ident.to_string()));
        self.paths.extend(is_import.then(|| path.clone()));
        self.aliases.insert(name.unwrap_or_else(|| path.last().unwrap().clone()), path);
    }

    /// syn leaves the arguments of a macro as tokens, so paths are picked out of those.
    fn add_paths_in(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Segments::new(), 0);
        for token in tokens {
            if matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':') {
                colons += 1;
                continue;
            }
            if std::mem::take(&mut colons) != 2 {
                self.paths.push(std::mem::take(&mut path));
            }
            match token {
                TokenTree::Ident(ident) => path.push(ident.to_string()),
                TokenTree::Group(group) => self.add_paths_in(group.stream()),
                _ => {}
            }
        }
        self.paths.push(path);
    }
}

/// Overrides methods of [`Visit`] so that they pass over items for tests.
macro_rules! visit_unless_test_only {
    ($($method:ident: $item:ident),*) => {$(
        fn $method(&mut self, item: &syn::$item) {
            if !is_test_only(&item.attrs) {
                visit::$method(self, item);
            }
        }
    )*};
}

impl Visit<'_> for Module {
    visit_unless_test_only!(
        visit_item_fn: ItemFn, visit_item_impl: ItemImpl, visit_impl_item_fn: ImplItemFn,
        visit_item_struct: ItemStruct, visit_item_enum: ItemEnum, visit_item_const: ItemConst,
        visit_item_static: ItemStatic, visit_item_trait: ItemTrait, visit_item_type: ItemType,
        visit_item_macro: ItemMacro
    );

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !is_test_only(&item.attrs) {
            self.add_use(Vec::new(), &item.tree, matches!(item.vis, syn::Visibility::Inherited));
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_paths_in(call.tokens.clone());
    }

    // The path in `pub(in crate::x)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn is_test_only(attributes: &[syn::Attribute]) -> bool {
    let mut lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

fn layer(file: &str) -> usize {
    let top = file.split(['/', '.']).next().unwrap();
    let listed = LAYERS.iter().position(|names| names.contains(&top));
    assert!(listed.is_some() || !file.contains('/'), "add src/{top} to LAYERS");
    listed.unwrap_or(LAYERS.len() - 1)
}

fn upward(imports: &Imports) -> Vec<String> {
    let edges = imports.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to)));
    let upward = edges.filter(|(from, to)| layer(to) < layer(from));
    upward.map(|(from, to)| format!("{from} -> {to}")).collect()
}

/// The shortest circle through each file that lies on one, without repeats.
fn circles(imports: &Imports) -> Vec<String> {
    let circles = imports.keys().filter_map(|start| {
        let (mut seen, mut queue) = (BTreeSet::new(), VecDeque::from([vec![start.as_str()]]));
        while let Some(mut trail) = queue.pop_front() {
            let next = &imports[*trail.last().unwrap()];
            if next.contains(start) {
                let first = (0..trail.len()).min_by_key(|&index| trail[index]).unwrap();
                trail.rotate_left(first);
                return Some(format!("{} -> {}", trail.join(" -> "), trail[0]));
            }
            let unseen = next.iter().filter(|file| seen.insert(*file));
            queue.extend(unseen.map(|file| [&trail[..], &[file.as_str()]].concat()));
        }
        None
    });
    circles.collect::<BTreeSet<_>>().into_iter().collect()
}

fn our_imports() -> Imports {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    Crate::parse(&|file| std::fs::read_to_string(src.join(file)).ok()).imports()
}

#[test]
fn imports_point_down() {
    let found = upward(&our_imports());
    assert!(found.is_empty(), "these imports point up:\n{}", found.join("\n"));
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let found = circles(&our_imports());
    assert!(found.is_empty(), "these files import each other:\n{}", found.join("\n"));
}

#[test]
fn faults_are_seen_through_re_exports_and_macros_but_not_in_tests() {
    let files = BTreeMap::from([
        ("lib.rs", "mod cli; mod yaml;"),
        ("cli.rs", "use crate::yaml; pub fn run() { yaml::Node::new(); }"),
        ("yaml/mod.rs", "mod node; mod parse; pub use node::Node;"),
        (
            "yaml/node.rs",
            "fn f() { dbg!(super::parse::read()); } #[cfg(test)] use crate::cli::run;",
        ),
        ("yaml/parse.rs", "use super::{Node as Value}; fn read() { crate::cli::run() }"),
    ]);
    let imports = Crate::parse(&|file| files.get(file).map(ToString::to_string)).imports();
    assert_eq!(upward(&imports), ["yaml/parse.rs -> cli.rs"]);
    assert_eq!(
        circles(&imports),
        [
            "cli.rs -> yaml/node.rs -> yaml/parse.rs -> cli.rs",
            "yaml/node.rs -> yaml/parse.rs -> yaml/node.rs"
        ]
    );
}
