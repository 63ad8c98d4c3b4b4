//! The imports of `src` follow the layer order in `docs/architecture.md`, and no files form a cycle.

mod import_graph;
mod source_file;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use self::import_graph::ImportGraph;
use crate::harness::{REPOSITORY_ROOT, read_files};

fn build_crate_graph() -> ImportGraph {
    let graph = ImportGraph::from_sources(&read_files(&Path::new(REPOSITORY_ROOT).join("src")));
    assert!(graph.list_imports().count() > 500, "too few imports were resolved");
    graph
}

/// Returns the graph of a crate whose `files` are pairs of a path and its source.
fn build_test_graph(files: &[(&str, &str)]) -> ImportGraph {
    let sources: BTreeMap<PathBuf, Vec<u8>> =
        files.iter().map(|&(path, source)| (path.into(), source.into())).collect();
    ImportGraph::from_sources(&sources)
}

/// Returns the top-level modules in the first table of `docs/architecture.md`, highest layer first.
fn read_layers() -> Vec<String> {
    let page = fs::read_to_string(Path::new(REPOSITORY_ROOT).join("docs/architecture.md")).unwrap();
    page.lines()
        .skip_while(|line| !line.starts_with("| `"))
        .take_while(|line| line.starts_with("| `"))
        .flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2))
        .map(str::to_owned)
        .collect()
}

/// Returns a description of each import in `graph` from a module that comes earlier in `layers`.
fn list_upward_imports(graph: &ImportGraph, layers: &[String]) -> Vec<String> {
    let find_layer = |path: &Path| {
        let module = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let index = layers.iter().position(|layer| layer == module);
        index.unwrap_or_else(|| panic!("`{module}` is not in the table of docs/architecture.md"))
    };
    graph
        .list_imports()
        .filter(|&(importer, _)| importer != Path::new("lib.rs"))
        .filter(|&(importer, dependency)| find_layer(dependency) < find_layer(importer))
        .map(|(importer, dependency)| graph.describe_import(importer, dependency))
        .collect()
}

#[test]
fn imports_follow_layer_order() {
    let violations = list_upward_imports(&build_crate_graph(), &read_layers());
    assert!(violations.is_empty(), "imports from a higher layer:\n{}", violations.join("\n"));
}

#[test]
fn files_have_no_import_cycle() {
    let imports = build_crate_graph().list_cyclic_imports();
    assert!(imports.is_empty(), "imports that are part of a cycle:\n{}", imports.join("\n"));
}

#[test]
fn upward_import_is_detected() {
    let graph = build_test_graph(&[
        ("lib.rs", "mod high; mod low;"),
        ("high.rs", "pub struct High;"),
        ("low.rs", "use super::high::High;"),
    ]);
    assert_eq!(
        list_upward_imports(&graph, &["high".into(), "low".into()]),
        ["low.rs -> high.rs: High"]
    );
    assert_eq!(list_upward_imports(&graph, &["low".into(), "high".into()]), [""; 0]);
}

#[test]
fn cycle_is_detected_through_every_kind_of_path() {
    for source in [
        "use crate::parent::{first::{self, First}};",
        "use super::Renamed as Other;",
        "use super::first::*; fn run(_: First) {}",
        "use super::first; fn run() { first::First::new(); }",
        "fn run() { use crate::parent::Renamed; }",
        "fn run() -> Vec<super::Renamed> {}",
        "fn run() { println!(\"{}\", (1, super::Renamed::new())); }",
        "macro_rules! create { () => { $crate::parent::Renamed }; }",
        "pub use super::Renamed; fn run(_: Renamed) {}",
    ] {
        let graph = build_test_graph(&[
            ("lib.rs", "mod parent;"),
            ("parent/mod.rs", "mod first; mod second; pub use first::First as Renamed;"),
            ("parent/first.rs", "pub struct First(super::second::Second);"),
            ("parent/second.rs", &format!("pub struct Second; {source}")),
        ]);
        let expected = [
            "parent/first.rs -> parent/second.rs: Second",
            "parent/second.rs -> parent/first.rs: First",
        ];
        assert_eq!(graph.list_cyclic_imports(), expected, "{source}");
    }
}

#[test]
fn cycle_through_parent_and_path_attribute_is_detected() {
    let graph = build_test_graph(&[
        ("lib.rs", "mod parent; mod other; mod user;"),
        ("parent/mod.rs", "#[path = \"linux.rs\"] mod system; pub fn start() { system::run() }"),
        ("parent/linux.rs", "pub fn run() { crate::other::stop() }"),
        ("other.rs", "pub fn stop() { crate::parent::start() }"),
        ("user.rs", "use crate::other::stop;"),
    ]);
    let expected = [
        "other.rs -> parent/mod.rs: start",
        "parent/linux.rs -> other.rs: stop",
        "parent/mod.rs -> parent/linux.rs: run",
    ];
    assert_eq!(graph.list_cyclic_imports(), expected);
}

#[test]
fn declarations_reexports_tests_and_comments_are_not_imports() {
    let parent = "mod run; pub use run::{Child, run};
        /// See [`Child`].
        pub struct Parent;
        fn print(run: u8) { println!(\"Child {}\", run); }
        #[cfg(test)] mod tests { use super::run::Child; }";
    let graph = build_test_graph(&[
        ("lib.rs", "mod parent;"),
        ("parent/mod.rs", parent),
        ("parent/run.rs", "pub struct Child; pub fn run(_: super::Parent) {}"),
    ]);
    assert_eq!(graph.list_imports().count(), 1);
    assert_eq!(graph.list_cyclic_imports(), [""; 0]);
}
