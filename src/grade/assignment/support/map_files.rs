//! The files that the tasks' map lists reference, and which problems in them are visible or hidden.

use std::path::{Path, PathBuf};

use toml::{Spanned, Value};

use crate::error::{Error, Result};
use crate::executor::split_python_path;
use crate::grade::assignment::spec::TaskTable;
use crate::input::spec::{Entry, MapTable, NameOrTable, OptionalSpanned};
use crate::input::{Source, expand_glob};

/// Which problems of a file an entry uses. All fields are `None` for the file as it is written.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Selection {
    /// The `name` in `file.py:name`.
    pub python_name: Option<String>,
    /// The entry's `start`, `goal` and `goals`, if it has any of them.
    pub endpoints: Option<String>,
    /// The entry's `instances`.
    pub instances: Option<String>,
}

impl Selection {
    /// Returns true if showing these problems also shows those of `other` in the same file.
    pub fn includes(&self, other: &Self) -> bool {
        self.python_name == other.python_name
            && (other.endpoints.is_some() || self.endpoints.is_none())
            && (self.instances.is_none() || self.instances == other.instances)
    }
}

/// One file that an entry of `maps` or `hidden_maps` names.
pub struct MapFile<'a> {
    /// The canonical path.
    pub path: PathBuf,
    /// The path as it is written in the assignment.
    pub configured_path: PathBuf,
    pub selection: Selection,
    pub is_hidden: bool,
    /// Whether the entry is in `hidden_maps`, and not in `maps`.
    pub is_in_hidden_maps: bool,
    entry: &'a Entry<MapTable>,
    /// The entry's glob, or `None` if it names the file literally.
    glob: Option<&'a str>,
}

fn read_selection(table: &MapTable) -> Selection {
    let format_value =
        |value: &OptionalSpanned<Value>| value.as_ref().map(|value| value.get_ref().to_string());
    let goals = table.goals.as_ref().map(|goals| Value::from(goals.get_ref().clone()).to_string());
    let endpoints = [format_value(&table.start), format_value(&table.goal), goals];
    Selection {
        python_name: None,
        endpoints: endpoints.iter().any(Option::is_some).then(|| format!("{endpoints:?}")),
        instances: format_value(&table.instances),
    }
}

fn list_entry_files<'a>(
    directory: &Path,
    entry: &'a Entry<MapTable>,
    is_hidden: bool,
    is_in_hidden_maps: bool,
) -> Vec<MapFile<'a>> {
    let (text, mut selection) = match entry.get_ref() {
        NameOrTable::Name(text) => (text, Selection::default()),
        NameOrTable::Table(table) => match &table.file {
            Some(file) => (file.get_ref(), read_selection(table)),
            None => return Vec::new(),
        },
    };
    let (pattern, name) = split_python_path(text).unwrap_or((text, None));
    selection.python_name = name.map(str::to_owned);
    let pattern_exists = |pattern: &str| directory.join(pattern).exists();
    let portable_pattern =
        if pattern_exists(pattern) { pattern.to_owned() } else { pattern.replace('\\', "/") };
    let describe_file = |configured_path: PathBuf| {
        Some(MapFile {
            path: configured_path.canonicalize().ok()?,
            configured_path,
            selection: selection.clone(),
            is_hidden,
            entry,
            glob: (!pattern_exists(&portable_pattern)).then_some(pattern),
            is_in_hidden_maps,
        })
    };
    // A board matches no file, and the map reader reports any other pattern that matches none.
    let paths = expand_glob(directory, &portable_pattern).unwrap_or_default();
    paths.into_iter().filter(|path| path.is_file()).filter_map(describe_file).collect()
}

/// Lists the files of all map lists in `tasks`, with paths relative to `source`.
pub fn list_map_files<'a>(source: &Source, tasks: &'a [Spanned<TaskTable>]) -> Vec<MapFile<'a>> {
    let mut files = Vec::new();
    for task in tasks {
        for ((entries, is_hidden), is_in_hidden_maps) in
            task.get_ref().get_map_lists().into_iter().zip([false, true])
        {
            files.extend(entries.iter().flat_map(|entry| {
                list_entry_files(source.get_directory(), entry, is_hidden, is_in_hidden_maps)
            }));
        }
    }
    files
}

/// Returns `Err` if a task shows a hidden problem by accident: through a glob, or by listing the
/// same file under `maps` and `hidden_maps`.
pub fn check_hidden_maps_not_visible(source: &Source, files: &[MapFile]) -> Result<()> {
    let (hidden_files, visible_files): (Vec<_>, Vec<_>) =
        files.iter().partition(|file| file.is_hidden);
    for visible in visible_files {
        let is_conflict = |hidden: &&MapFile| {
            let is_accidental = visible.glob.is_some() && visible.glob != hidden.glob;
            let is_contradiction = hidden.is_in_hidden_maps
                && [*hidden, visible]
                    .iter()
                    .all(|file| matches!(file.entry.get_ref(), NameOrTable::Name(_)));
            hidden.path == visible.path
                && hidden.selection.endpoints == visible.selection.endpoints
                && visible.selection.includes(&hidden.selection)
                && (is_accidental || is_contradiction)
        };
        if hidden_files.iter().any(is_conflict) {
            return Err(Error::new(format!(
                "this shows `{}`, which is among the `hidden_maps`, or the maps of a task with `hidden = true`",
                visible.configured_path.display()
            ))
            .with_help("keep hidden maps in a separate directory")
            .with_location(source.locate_span(visible.entry.span())));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::Selection;

    #[test]
    fn selection_includes_only_what_it_reveals() {
        let whole_file = Selection::default();
        let custom_endpoints = Selection { endpoints: Some("A to B".into()), ..whole_file.clone() };
        let first = Selection { instances: Some("1".into()), ..whole_file.clone() };
        let second = Selection { instances: Some("2".into()), ..whole_file.clone() };
        let named = Selection { python_name: Some("hard".into()), ..whole_file.clone() };
        assert!(
            whole_file.includes(&custom_endpoints)
                && whole_file.includes(&first)
                && first.includes(&first)
        );
        assert!(
            !custom_endpoints.includes(&whole_file)
                && !first.includes(&second)
                && !first.includes(&whole_file)
        );
        assert!(!whole_file.includes(&named));
    }
}
