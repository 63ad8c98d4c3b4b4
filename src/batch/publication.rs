//! Publishes the results of one run in an output directory that may also contain the user's files.
//!
//! Only a file that still matches its manifest is replaced or removed. Readers see either all of
//! the earlier results or all of the new ones, even if the process is killed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::file::{TEMPORARY_PREFIX, has_entry};
use super::manifest::{MANIFEST, Manifest, hash_contents};
use super::parallel::lock_ignoring_poison;
use super::provenance::{PROVENANCE, Provenance};
use super::transaction::{Action, Change, Transaction, recover_transaction};
use crate::error::{Error, Result};

/// The policy for earlier results that a publication does not replace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StaleFiles {
    /// They are removed from each directory that receives a file.
    Remove,
    /// They are kept.
    Keep,
}

/// Staged results. Dropping them before [`Self::commit`] leaves the output directory unchanged.
pub struct Publication {
    transaction: Transaction,
    /// The new manifest of each directory, by its path relative to the output directory.
    manifests: Mutex<BTreeMap<PathBuf, Manifest>>,
    /// The staged files that no manifest lists.
    unlisted: Vec<PathBuf>,
}

impl Publication {
    /// Starts a publication in `root`. The caller holds its exclusive lock, and has called [`recover_transaction`].
    pub fn begin(root: &Path) -> Self {
        let transaction = Transaction { root: root.to_owned() };
        Self { transaction, manifests: Mutex::default(), unlisted: Vec::new() }
    }

    /// Stages the file `name` in `directory`, which is empty or the name of a subdirectory.
    pub fn add_file(&self, directory: &str, name: &str, bytes: &[u8]) -> Result<()> {
        let subdirectory = self.transaction.root.join(directory);
        if !directory.is_empty()
            && subdirectory.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir())
        {
            return Err(Error::new(format!(
                "`{}` is a file or a symbolic link, and the results need a directory of that name",
                subdirectory.display()
            ))
            .with_help("rename it, or choose another `--out`"));
        }
        let hashes = vec![hash_contents(bytes)];
        lock_ignoring_poison(&self.manifests)
            .entry(directory.into())
            .or_default()
            .0
            .insert(name.into(), hashes);
        self.stage_file_if_changed(&Path::new(directory).join(name), bytes)
    }

    /// Stages `bytes` for the relative `path`, unless the existing file has the same contents.
    fn stage_file_if_changed(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let target = self.transaction.root.join(path);
        if target.is_file() && fs::read(target).is_ok_and(|existing| existing == bytes) {
            return Ok(());
        }
        self.transaction.stage_file(path, bytes)
    }

    /// Stages the record of which inputs the results come from.
    pub fn add_provenance(&mut self, provenance: &Provenance) -> Result<()> {
        self.unlisted.push(PROVENANCE.into());
        self.stage_file_if_changed(Path::new(PROVENANCE), &provenance.to_bytes())
    }

    /// Stages a copy of the earlier results of each directory that has received a file.
    /// Returns the path of the copy, the first unused `archive-N`.
    pub fn archive_earlier_results(&mut self) -> Result<PathBuf> {
        let root = &self.transaction.root;
        let archive = (1..u32::MAX)
            .map(|number| PathBuf::from(format!("archive-{number}")))
            .find(|archive| !has_entry(&root.join(archive)))
            .unwrap_or_default();
        for directory in lock_ignoring_poison(&self.manifests).keys() {
            let names = Manifest::from_directory(&root.join(directory)).0.into_keys();
            let paths = names.chain([MANIFEST.to_owned()]).map(|name| directory.join(name));
            for path in paths.filter(|path| root.join(path).is_file()) {
                let source = root.join(&path);
                let copy = archive.join(&path);
                let bytes =
                    fs::read(&source).map_err(|error| Error::from_io("read", &source, &error))?;
                self.transaction.stage_file(&copy, &bytes)?;
                self.unlisted.push(copy);
            }
        }
        Ok(root.join(archive))
    }

    /// Replaces the earlier results. A conflicting file that hstar did not write, or that was
    /// edited, is renamed; the new paths of such files are returned.
    pub fn commit(self, stale_files: StaleFiles) -> Result<Vec<PathBuf>> {
        let root = &self.transaction.root;
        let mut changes: Vec<Change> =
            self.unlisted.iter().map(|path| (path.clone(), Action::Overwrite)).collect();
        for (directory, manifest) in &mut *lock_ignoring_poison(&self.manifests) {
            remove_temporary_files(&root.join(directory));
            let mut earlier_hashes = Manifest::from_directory(&root.join(directory)).0;
            for name in manifest.0.keys() {
                let hashes = earlier_hashes.remove(name).unwrap_or_default();
                changes.push((directory.join(name), Action::Replace(hashes)));
            }
            match stale_files {
                StaleFiles::Keep => manifest.0.extend(earlier_hashes),
                StaleFiles::Remove => changes.extend(
                    earlier_hashes
                        .into_iter()
                        .map(|(name, hashes)| (directory.join(name), Action::Remove(hashes))),
                ),
            }
            self.stage_file_if_changed(&directory.join(MANIFEST), manifest.to_text().as_bytes())?;
            changes.push((directory.join(MANIFEST), Action::Overwrite));
        }
        self.transaction.commit_changes(&changes)?;
        recover_transaction(root)
    }
}

impl Drop for Publication {
    fn drop(&mut self) {
        self.transaction.discard_staged_files();
    }
}

/// Removes the temporary files that a killed process left in `directory`.
fn remove_temporary_files(directory: &Path) {
    for entry in directory.read_dir().into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
