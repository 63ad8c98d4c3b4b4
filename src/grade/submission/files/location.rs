//! Finds a required file in a submission by its name.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::paths::has_extension;
use super::submission_files::SubmissionFiles;

/// File contents by their paths in the working directory.
pub type Files = IndexMap<PathBuf, Vec<u8>>;

/// The suffix that a browser or an LMS appends to the stem of a repeated file name: ` (1)`, `-1` or a UUID.
static COPY_SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:\s*\(\d{1,4}\)|-\d{1,3}|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})*$")
        .expect("the pattern is valid")
});

/// Ranks how closely `name` matches `required`: 0 if it is equal, 1 for another letter case,
/// 2 for a numbered copy or a doubled extension. Returns `None` for any other name.
fn rank_name(name: &Path, required: &Path) -> Option<u8> {
    if name.ends_with(required) {
        return Some(0);
    }
    let [actual, expected] = [name, required].map(|path| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
            .nfc()
            .collect::<String>()
    });
    if actual == expected {
        return Some(1);
    }
    let (stem, extension) = expected.split_at(expected.rfind('.')?);
    let suffix = actual.strip_suffix(".txt").unwrap_or(&actual).strip_prefix(stem)?;
    let suffix = suffix.strip_suffix(extension)?;
    COPY_SUFFIX.is_match(suffix.strip_prefix(extension).unwrap_or(suffix)).then_some(2)
}

/// Returns true if `name` is `required`, in any letter case, or a numbered copy of it.
pub fn is_copy_of(name: &Path, required: &str) -> bool {
    rank_name(name, Path::new(required)).is_some()
}

/// Returns true if `first` and `second` differ at most in their line endings.
pub(super) fn is_same_text(first: &[u8], second: &[u8]) -> bool {
    let is_content = |byte: &&u8| **byte != b'\r';
    first.iter().filter(is_content).eq(second.iter().filter(is_content))
}

/// The result of looking for a required file in a submission.
pub enum FileLookup<'a> {
    Found(&'a Path),
    Missing,
    /// These files differ, and each is equally likely.
    Ambiguous(Vec<&'a Path>),
}

impl SubmissionFiles {
    /// Finds the file `required`. Of several files with that name, the one with the minimum depth is selected.
    pub fn locate_file(&self, required: &str) -> FileLookup<'_> {
        let get_rank =
            |name| rank_name(name, Path::new(required)).or(self.is_single_file.then_some(0));
        let mut matches: Vec<(usize, u8, &Path)> = self
            .files
            .keys()
            .filter_map(|name| Some((name.iter().count(), get_rank(name)?, name.as_path())))
            .collect();
        matches.sort();
        let min_depth = matches.first().map(|&(depth, ..)| depth);
        let shallowest = matches.into_iter().filter(|&(depth, ..)| Some(depth) == min_depth);
        self.select_unique(shallowest.map(|(.., name)| name).collect())
    }

    /// Selects the first of `names` if all have the same contents.
    pub(super) fn select_unique<'a>(&self, mut names: Vec<&'a Path>) -> FileLookup<'a> {
        let Some(&first) = names.first() else { return FileLookup::Missing };
        names.retain(|&name| name == first || !is_same_text(&self.files[name], &self.files[first]));
        if names.len() == 1 { FileLookup::Found(first) } else { FileLookup::Ambiguous(names) }
    }

    /// Returns the file `selected` under the name `required`, with the files in and below its directory.
    pub fn build_working_directory(&self, selected: &Path, required: &str) -> Files {
        let required = Path::new(required);
        let depth = if selected.ends_with(required) { required.iter().count() } else { 1 };
        let root = selected.ancestors().nth(depth).unwrap_or(Path::new(""));
        let siblings = self
            .files
            .iter()
            .filter_map(|(name, bytes)| Some((name.strip_prefix(root).ok()?, bytes)));
        // A second copy under the directory's name, for `from src.helper import h` in `src/search.py`.
        let package = root.file_name().map(Path::new).filter(|package| {
            package.extension().is_none() && !self.files.contains_key(&root.join(package))
        });
        let modules = siblings
            .clone()
            .filter(|(name, _)| has_extension(name, "py"))
            .filter_map(|(name, bytes)| Some((package?.join(name), bytes.clone())));
        let mut files: Files =
            modules.chain(siblings.map(|(name, bytes)| (name.to_owned(), bytes.clone()))).collect();
        files.retain(|name, _| name == required || !name.starts_with(required));
        files.insert(required.to_owned(), self.files[selected].clone());
        files
    }

    /// Returns the contents of `required`, for a task whose file imports it.
    pub fn get_required_file(&self, required: &str) -> Option<&[u8]> {
        match self.locate_file(required) {
            FileLookup::Found(name) if !self.is_single_file => Some(&self.files[name]),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbered_copies_match_the_required_name() {
        for name in [
            "hw/Search.PY",
            "search (1) (2).py",
            "search-7.py",
            "search-3f2b8c1e-7d4a-4e6b-9a15-0c8d2e5f7b31.py",
            "search.py.py",
            "search.py.txt",
        ] {
            assert!(is_copy_of(Path::new(name), "search.py"), "{name}");
        }
        for name in ["searchAgents.py", "search_final.py", "search.pyc", "research.py"] {
            assert!(!is_copy_of(Path::new(name), "search.py"), "{name}");
        }
        assert!(is_copy_of(Path::new("Search.java.java"), "Search.java"));
    }
}
