//! The files that students must not access: hidden maps, reference heuristics, and their dependencies.
//!
//! Files are compared by content, so a link or a copy is as confidential as its original.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use indexmap::IndexMap;

use super::map_files::MapFile;
use crate::error::{Error, Result};

/// The files that were read for an assignment's maps and heuristics, by purpose.
#[derive(Default)]
pub struct FileUsage {
    /// Read for a visible map, or as a heuristic table of a visible map.
    pub visible: BTreeSet<PathBuf>,
    /// Read for a hidden map, or as a reference heuristic table.
    pub hidden: BTreeSet<PathBuf>,
    /// The Python files that define a reference heuristic.
    pub reference_modules: BTreeSet<PathBuf>,
    /// The `reference_modules`, and the modules and data files that they read.
    pub reference_dependencies: BTreeSet<PathBuf>,
}

/// Why a file is confidential, from the least to the most restricted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConfidentialityReason {
    /// A hidden map or a reference heuristic reads it.
    Dependency,
    /// A hidden map takes its states and edges from it, but has a different start or goal.
    MapWithHiddenEndpoints,
    /// It defines a reference heuristic.
    ReferenceHeuristic,
    /// It holds a hidden problem.
    HiddenMap,
    /// It is the assignment or its regrades.
    GradingInput,
}

impl ConfidentialityReason {
    fn describe_reason(self) -> &'static str {
        match self {
            Self::Dependency => "a hidden map or a reference heuristic reads it",
            Self::MapWithHiddenEndpoints | Self::HiddenMap => "it holds a hidden map",
            Self::ReferenceHeuristic => "it defines a reference heuristic",
            Self::GradingInput => "it is for the course staff only",
        }
    }
}

/// A file that students must not access.
pub struct ConfidentialFile {
    pub path: PathBuf,
    pub reason: ConfidentialityReason,
}

impl ConfidentialFile {
    /// Returns the reason why `path`, which has this file's content, is confidential.
    pub fn explain_restriction(&self, path: &Path) -> String {
        let reason = self.reason.describe_reason();
        if path.canonicalize().ok() == self.path.canonicalize().ok() {
            return reason.to_owned();
        }
        format!("it is a copy of `{}`, and {reason}", self.path.display())
    }
}

/// Hashes `bytes` without a byte order mark, blank lines and trailing whitespace, which editors
/// change. Returns `None` for a blank file such as `__init__.py`, which reveals nothing.
fn hash_content(bytes: &[u8]) -> Option<blake3::Hash> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut hasher = blake3::Hasher::new();
    let lines = bytes.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii_end);
    for line in lines.filter(|line| !line.is_empty()) {
        hasher.update(line).update(b"\n");
    }
    (hasher.count() > 0).then(|| hasher.finalize())
}

fn hash_file(path: &Path) -> Option<blake3::Hash> {
    hash_content(&fs::read(path).ok()?)
}

/// An assignment's confidential files, by the hash of their content.
#[derive(Default)]
pub struct ConfidentialFiles(IndexMap<blake3::Hash, Vec<ConfidentialFile>>);

impl ConfidentialFiles {
    /// Classifies the files in `usage` and `map_files`. `grading_inputs` are always confidential.
    pub fn new(usage: &FileUsage, map_files: &[MapFile], grading_inputs: &[PathBuf]) -> Self {
        let mut files = Self::default();
        let dependencies: Vec<_> = usage.hidden.union(&usage.reference_dependencies).collect();
        // Visible maps can be large, so they are hashed only if some file is hidden.
        if !dependencies.is_empty() {
            let visible: HashSet<_> =
                usage.visible.iter().filter_map(|path| hash_file(path)).collect();
            for path in dependencies {
                let hash = hash_file(path).filter(|hash| !visible.contains(hash));
                files.insert(hash, path, ConfidentialityReason::Dependency);
            }
            files.insert_hidden_maps(map_files);
        }
        for path in &usage.reference_modules {
            files.insert(hash_file(path), path, ConfidentialityReason::ReferenceHeuristic);
        }
        for path in grading_inputs.iter().filter(|path| path.is_file()) {
            files.insert(hash_file(path), path, ConfidentialityReason::GradingInput);
        }
        files
    }

    fn insert_hidden_maps(&mut self, map_files: &[MapFile]) {
        let (hidden_files, visible_files): (Vec<_>, Vec<_>) = map_files
            .iter()
            .map(|file| (file, hash_file(&file.path)))
            .partition(|(file, _)| file.is_hidden);
        for (hidden, hash) in hidden_files {
            let is_visible = visible_files.iter().any(|(visible, visible_hash)| {
                *visible_hash == hash && visible.selection.includes(&hidden.selection)
            });
            let reason = match hidden.selection.endpoints {
                Some(_) => ConfidentialityReason::MapWithHiddenEndpoints,
                None => ConfidentialityReason::HiddenMap,
            };
            self.insert(hash.filter(|_| !is_visible), &hidden.configured_path, reason);
        }
    }

    fn insert(&mut self, hash: Option<blake3::Hash>, path: &Path, reason: ConfidentialityReason) {
        if let Some(hash) = hash {
            self.0
                .entry(hash)
                .or_default()
                .push(ConfidentialFile { path: path.to_owned(), reason });
        }
    }

    /// Returns the most restricted file whose content is `bytes`.
    pub fn find_by_content(&self, bytes: &[u8]) -> Option<&ConfidentialFile> {
        self.0.get(&hash_content(bytes)?)?.iter().max_by_key(|file| file.reason)
    }

    /// Removes the files whose content is `bytes`, because students can access that content.
    pub fn mark_public(&mut self, bytes: &[u8]) {
        if let Some(hash) = hash_content(bytes) {
            self.0.shift_remove(&hash);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &ConfidentialFile> {
        self.0.values().flatten()
    }

    /// Marks as public each dependency that `readable_paths`, from `allow_read`, lists by name. Returns
    /// `Err` if any other confidential file is under one of those paths.
    pub fn apply_allow_read(&mut self, readable_paths: &[PathBuf]) -> Result<()> {
        let roots: Vec<_> =
            readable_paths.iter().filter_map(|root| root.canonicalize().ok()).collect();
        let is_listed = |file: &ConfidentialFile| {
            file.reason == ConfidentialityReason::Dependency
                && file.path.canonicalize().is_ok_and(|path| roots.contains(&path))
        };
        self.0.retain(|_, copies| !copies.iter().all(is_listed));
        let is_readable = |file: &&ConfidentialFile| {
            let path = file.path.canonicalize();
            path.is_ok_and(|path| roots.iter().any(|root| path.starts_with(root)))
        };
        self.iter().find(is_readable).map_or(Ok(()), |file| {
            Err(Error::new(format!(
                "students' code could read `{}` through `allow_read`, but {}",
                file.path.display(),
                file.reason.describe_reason()
            ))
            .with_help(
                "move the file out of that directory, or list each public file in `allow_read`",
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::hash_content;

    #[test]
    fn hash_ignores_line_endings_and_blank_files() {
        assert_eq!(hash_content(b"S.\n.G"), hash_content("\u{feff}S. \r\n.G\r\n\r\n".as_bytes()));
        assert_ne!(hash_content(b"S.\n.G"), hash_content(b"S..G"));
        assert_eq!(hash_content(b" \n"), None);
    }
}
