//! The import graph between the files of a crate.
//!
//! A file imports another if it refers to an item that the other defines, directly or through re-exports.
//! A `mod` declaration or a `pub use` is not an import.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use pathfinding::prelude::strongly_connected_components;

use super::source_file::SourceFile;

/// The index of a file in [`ModuleTree::modules`].
type ModuleId = usize;

const CRATE_ROOT: ModuleId = 0;

/// Bounds the number of `use` declarations that a lookup follows, because globs can form a loop.
const MAX_LOOKUP_DEPTH: usize = 8;

struct Module {
    path: PathBuf,
    source: SourceFile,
    parent: ModuleId,
    /// Platform-specific children may share a name.
    children: Vec<(String, ModuleId)>,
}

/// A module or an item that a name refers to. One name can refer to both.
enum Definition {
    Module(ModuleId),
    Item { module: ModuleId, name: String },
}

#[derive(Default)]
struct ModuleTree {
    modules: Vec<Module>,
}

impl ModuleTree {
    /// Parses the file `path` of `sources` and its descendants, whose files are in `directory`.
    fn add_module(
        &mut self,
        sources: &BTreeMap<PathBuf, Vec<u8>>,
        path: &Path,
        directory: &Path,
        parent: ModuleId,
    ) -> ModuleId {
        let mut source = SourceFile::parse(str::from_utf8(&sources[path]).unwrap())
            .unwrap_or_else(|error| panic!("cannot parse {}: {error}", path.display()));
        let declarations = std::mem::take(&mut source.modules);
        let id = self.modules.len();
        self.modules.push(Module { path: path.to_owned(), source, parent, children: Vec::new() });
        for declaration in declarations {
            let child = if let Some(file) = &declaration.path {
                let child_path = path.with_file_name(file);
                self.add_module(sources, &child_path, child_path.parent().unwrap(), id)
            } else {
                let child_directory = directory.join(&declaration.name);
                let mut child_path = child_directory.with_extension("rs");
                if !sources.contains_key(&child_path) {
                    child_path = child_directory.join("mod.rs");
                }
                self.add_module(sources, &child_path, &child_directory, id)
            };
            self.modules[id].children.push((declaration.name, child));
        }
        id
    }

    /// Returns the definitions that `path` refers to in `scope`. A path into a type gives the type.
    /// `depth` is the number of `use` declarations followed so far.
    fn resolve_path(&self, scope: ModuleId, path: &[String], depth: usize) -> Vec<Definition> {
        let definitions = self.resolve_name(scope, &path[0], depth);
        if path.len() == 1 {
            return definitions;
        }
        let modules = select_modules(&definitions);
        if modules.is_empty() {
            return definitions;
        }
        modules
            .into_iter()
            .flat_map(|module| self.resolve_path(module, &path[1..], depth))
            .collect()
    }

    /// Returns the definitions of `name` in `scope`, or none if it is local or from another crate.
    fn resolve_name(&self, scope: ModuleId, name: &str, depth: usize) -> Vec<Definition> {
        let module = &self.modules[scope];
        match name {
            "crate" => return vec![Definition::Module(CRATE_ROOT)],
            "self" => return vec![Definition::Module(scope)],
            "super" => return vec![Definition::Module(module.parent)],
            _ if depth > MAX_LOOKUP_DEPTH => return Vec::new(),
            _ => {}
        }
        let children = module.children.iter().filter(|(child_name, _)| child_name == name);
        let mut definitions: Vec<_> =
            children.map(|&(_, child)| Definition::Module(child)).collect();
        if module.source.definitions.contains(name) {
            definitions.push(Definition::Item { module: scope, name: name.to_owned() });
        }
        for binding in module.source.bindings.iter().filter(|binding| binding.name == name) {
            definitions.extend(self.resolve_path(scope, &binding.target, depth + 1));
        }
        if definitions.is_empty() {
            for glob in module.source.globs.iter().filter(|glob| glob[0] != name) {
                for glob_module in select_modules(&self.resolve_path(scope, glob, depth + 1)) {
                    definitions.extend(self.resolve_name(glob_module, name, depth + 1));
                }
            }
        }
        definitions
    }
}

fn select_modules(definitions: &[Definition]) -> BTreeSet<ModuleId> {
    definitions
        .iter()
        .filter_map(|definition| match definition {
            Definition::Module(id) => Some(*id),
            Definition::Item { .. } => None,
        })
        .collect()
}

pub struct ImportGraph {
    /// The imported names, by importing file and then by defining file.
    edges: BTreeMap<PathBuf, BTreeMap<PathBuf, BTreeSet<String>>>,
}

impl ImportGraph {
    /// Builds the graph of the crate whose root is `lib.rs` in `sources`, which maps paths to contents.
    pub fn from_sources(sources: &BTreeMap<PathBuf, Vec<u8>>) -> Self {
        let mut tree = ModuleTree::default();
        tree.add_module(sources, Path::new("lib.rs"), Path::new(""), CRATE_ROOT);
        let mut edges = BTreeMap::new();
        for (id, importer) in tree.modules.iter().enumerate() {
            let mut imports = BTreeMap::<PathBuf, BTreeSet<String>>::new();
            let references = importer.source.references.iter();
            for definition in references.flat_map(|path| tree.resolve_path(id, path, 0)) {
                if let Definition::Item { module, name } = definition
                    && module != id
                {
                    imports.entry(tree.modules[module].path.clone()).or_default().insert(name);
                }
            }
            edges.insert(importer.path.clone(), imports);
        }
        Self { edges }
    }

    /// Returns every edge as a pair of the importing file and the imported file.
    pub fn list_imports(&self) -> impl Iterator<Item = (&Path, &Path)> {
        self.edges.iter().flat_map(|(importer, imports)| {
            imports.keys().map(|dependency| (importer.as_path(), dependency.as_path()))
        })
    }

    /// Formats an edge as `importer -> dependency: names`.
    pub fn describe_import(&self, importer: &Path, dependency: &Path) -> String {
        let names: Vec<&str> =
            self.edges[importer][dependency].iter().map(String::as_str).collect();
        format!("{} -> {}: {}", importer.display(), dependency.display(), names.join(", "))
    }

    /// Returns the description of each edge that is part of a cycle.
    pub fn list_cyclic_imports(&self) -> Vec<String> {
        let files: Vec<&Path> = self.edges.keys().map(PathBuf::as_path).collect();
        let components = strongly_connected_components(&files, |&file| {
            self.edges[file].keys().map(PathBuf::as_path)
        });
        let find_component =
            |file| components.iter().position(|component| component.contains(&file));
        self.list_imports()
            .filter(|&(importer, dependency)| {
                find_component(importer) == find_component(dependency)
            })
            .map(|(importer, dependency)| self.describe_import(importer, dependency))
            .collect()
    }
}
