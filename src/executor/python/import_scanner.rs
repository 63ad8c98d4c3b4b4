//! Collects a Python file and the files in its directory that it references.
//!
//! The directory may be a home directory or contain an answer key. The code therefore gets copies of only the modules
//! that it imports and the data files whose names occur in its string literals.

use std::fs;
use std::path::{Component, Path, PathBuf};

use indexmap::IndexMap;

use super::function_path::split_python_path;
use crate::error::{Error, Result};

const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 5000;

/// The contents of each file, by its relative path. The first entry is the main file.
#[derive(Clone)]
pub struct SourceFiles(pub IndexMap<PathBuf, Vec<u8>>);

impl SourceFiles {
    /// Reads `file` and, recursively, the files that it references, except for `secrets`.
    pub fn collect(file: &Path, secrets: &[PathBuf]) -> Result<Self> {
        let make_read_error = |error| {
            Error::from_io("read", file, &error)
                .with_help("name a Python file; paths in a spec are relative to the spec")
        };
        let file = file.canonicalize().map_err(make_read_error)?;
        let directory = file.parent().unwrap_or(&file);
        let secrets: Vec<PathBuf> =
            secrets.iter().filter_map(|secret| secret.canonicalize().ok()).collect();
        let is_accessible = |name: &Path| {
            directory
                .join(name)
                .canonicalize()
                .is_ok_and(|path| path.starts_with(directory) && !secrets.contains(&path))
        };
        let mut files = IndexMap::new();
        let mut total_bytes = 0;
        let mut pending = vec![PathBuf::from(file.file_name().unwrap_or_default())];
        let mut visited = hashbrown::HashSet::new();
        while let Some(name) = pending.pop() {
            let path = directory.join(&name);
            if is_visible_relative_path(&name)
                && path.is_dir()
                && is_accessible(&name)
                && visited.insert(name.clone())
            {
                pending.extend(list_data_files(&path).into_iter().map(|file| name.join(file)));
            }
            if !visited.insert(name.clone())
                || !(files.is_empty()
                    || (is_visible_relative_path(&name) && is_accessible(&name) && path.is_file()))
            {
                continue;
            }
            total_bytes += path.metadata().map_or(0, |metadata| metadata.len());
            if total_bytes > MAX_BYTES || files.len() == MAX_FILES {
                let message = format!(
                    "`{}` and the files that it references exceed the size limit",
                    file.display()
                );
                let help = format!(
                    "the limit is {MAX_FILES} files and {} MB; use `--allow-read` and a full path for large data",
                    MAX_BYTES >> 20
                );
                return Err(Error::new(message).with_help(help));
            }
            let contents =
                fs::read(&path).map_err(|error| Error::from_io("read", &path, &error))?;
            crate::batch::dependency_tracker::record_dependency(&path);
            if split_python_path(&name.to_string_lossy()).is_some() {
                let parent = name.parent().unwrap_or(Path::new(""));
                let names = find_referenced_paths(&String::from_utf8_lossy(&contents));
                pending.extend(names.iter().flat_map(|name| [name.clone(), parent.join(name)]));
            }
            files.insert(name, contents);
        }
        Ok(Self(files))
    }

    /// Returns the name of the main file.
    pub fn main_file_name(&self) -> String {
        self.0.keys().next().map_or_default(|name| name.to_string_lossy().into_owned())
    }
}

/// Returns true if `path` is relative, and has no `..` component and no hidden component.
fn is_visible_relative_path(path: &Path) -> bool {
    let is_visible = |component| matches!(component, Component::Normal(name) if !name.to_string_lossy().starts_with('.'));
    path.file_name().is_some() && path.components().all(is_visible)
}

/// Returns the names of the files directly in `directory`, or none if it exceeds the size limits.
fn list_data_files(directory: &Path) -> Vec<std::ffi::OsString> {
    let entries: Vec<_> =
        directory.read_dir().into_iter().flatten().flatten().take(MAX_FILES / 10 + 1).collect();
    let total_bytes: u64 = entries
        .iter()
        .filter_map(|entry| entry.metadata().ok())
        .map(|metadata| metadata.len())
        .sum();
    let is_within_limits = entries.len() <= MAX_FILES / 10 && total_bytes <= MAX_BYTES / 4;
    entries
        .iter()
        .filter(|entry| is_within_limits && entry.path().is_file())
        .map(fs::DirEntry::file_name)
        .collect()
}

/// Returns the files and directories that the imports and string literals in `code` could refer to.
fn find_referenced_paths(code: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    // A parenthesized import list may span several lines.
    let statements = code.match_indices("import").map(|(offset, _)| {
        let start = code[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let line = code[offset..].lines().next().unwrap_or("");
        let length = if line.contains('(') {
            code[offset..].find(')').unwrap_or(0).min(2000)
        } else {
            line.len()
        };
        &code[start..offset + length]
    });
    for statement in statements.take(1000).filter(|statement| statement.len() < 4000) {
        let modules = statement
            .split(|character: char| !character.is_alphanumeric() && !"_.".contains(character))
            .map(|word| word.trim_matches('.').replace('.', "/"));
        let modules: Vec<PathBuf> =
            modules.filter(|word| !word.is_empty()).map(PathBuf::from).collect();
        let package = modules.iter().skip_while(|word| word.as_os_str() != "from").nth(1);
        for module in modules
            .iter()
            .cloned()
            .chain(package.iter().flat_map(|package| modules.iter().map(|name| package.join(name))))
        {
            paths.extend(
                module
                    .ancestors()
                    .flat_map(|module| [module.with_extension("py"), module.join("__init__.py")]),
            );
        }
    }
    for quote in ['"', '\''] {
        let literals =
            code.split(quote).filter(|text| (1..200).contains(&text.len()) && !text.contains('\n'));
        paths.extend(
            literals
                .take(2000)
                .filter_map(|text| text.trim_start_matches("./").split('{').next())
                .filter(|name| !name.is_empty())
                .map(PathBuf::from),
        );
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_and_string_literals_are_referenced() {
        let paths = find_referenced_paths(
            "from lib import (\n  queue,\n)\nopen('./costs.csv')\nanswers = 1\n",
        );
        for expected in ["lib/__init__.py", "lib/queue.py", "costs.csv"] {
            assert!(paths.contains(&PathBuf::from(expected)), "{expected}");
        }
        assert!(!paths.contains(&PathBuf::from("answers.py")));
    }
}
