//! The record of which inputs an output directory belongs to.
//!
//! Paths are relative to the output directory. The record is therefore independent of the working
//! directory, and remains valid when a project is moved or cloned.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::file::{get_parent, make_write_error, write_temporary_file};
use crate::error::Result;

/// The record's file name.
pub(super) const PROVENANCE: &str = ".hstar-source";
const FORMAT_VERSION: u32 = 1;

/// The inputs of one output directory.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    format: u32,
    /// The experiment's or the assignment's file.
    pub spec: String,
    /// The graded submissions. `None` for an experiment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submissions: Option<String>,
}

/// Returns the absolute form of `path`, which need not exist, with links to directories resolved.
/// A link to a file is kept, because the paths in a spec are relative to the link.
pub fn resolve_path(path: &Path) -> PathBuf {
    match path.file_name().filter(|_| !path.is_dir()) {
        Some(name) => resolve_path(get_parent(path)).join(name),
        None => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
    }
}

/// Returns the path from `base` to `target`, both absolute, with `/` as the separator.
fn format_relative_path(base: &Path, target: &Path) -> String {
    let common_count = base.iter().zip(target).take_while(|(a, b)| a == b).count();
    let parents = base.iter().skip(common_count).map(|_| "..".into());
    let children = target.iter().skip(common_count).map(|name| name.to_string_lossy());
    parents.chain(children).collect::<Vec<_>>().join("/")
}

impl Provenance {
    /// Creates the record that a run of `spec` on `submissions` writes in `directory`.
    pub fn new(directory: &Path, spec: &Path, submissions: Option<&Path>) -> Self {
        let base = resolve_path(directory);
        let make_relative = |path: &Path| format_relative_path(&base, &resolve_path(path));
        Self {
            format: FORMAT_VERSION,
            spec: make_relative(spec),
            submissions: submissions.map(make_relative),
        }
    }

    /// Reads the record in `directory`, if there is one in a known format.
    pub fn from_directory(directory: &Path) -> Option<Self> {
        let bytes = std::fs::read(directory.join(PROVENANCE)).ok()?;
        serde_json::from_slice(&bytes).ok().filter(|record: &Self| record.format == FORMAT_VERSION)
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        (serde_json::to_string(self).unwrap_or_default() + "\n").into_bytes()
    }

    /// Writes the record in `directory`, unless one exists. Of concurrent callers, one succeeds.
    pub fn write_if_absent(&self, directory: &Path) -> Result<()> {
        let path = directory.join(PROVENANCE);
        if path.exists() {
            return Ok(());
        }
        let write_record =
            || Ok(write_temporary_file(&path, &self.to_bytes())?.persist_noclobber(&path)?);
        write_record().or_else(|error: std::io::Error| match error.kind() {
            ErrorKind::AlreadyExists => Ok(()),
            _ => Err(make_write_error(&path, &error)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equivalent_paths_give_the_same_relative_record() {
        let project = tempfile::tempdir().unwrap();
        let root = project.path();
        std::fs::create_dir(root.join("hw")).unwrap();
        let record = Provenance::new(&root.join("results/a"), &root.join("hw/a.toml"), None);
        assert_eq!(record.to_bytes(), b"{\"format\":1,\"spec\":\"../../hw/a.toml\"}\n");
        let [directory, spec] =
            ["hw/../results/a", "hw/../hw/./a.toml"].map(|path| root.join(path));
        assert_eq!(Provenance::new(&directory, &spec, None), record);
    }
}
