//! Replaces several files of an output directory in one atomic step.
//!
//! The new files are staged in `.hstar-transaction/new`. Writing `plan.json` commits them: from
//! then on, [`recover_transaction`] completes the transaction. Applying it has three phases, all idempotent:
//!
//! 1. Each affected path becomes a symbolic link through `current`, which points to `old`, a tree
//!    of hard links to the existing files. Readers still see the old contents.
//! 2. One rename points `current` to `new`. Readers now see the new contents of every path.
//! 3. Each link is replaced by the staged file, or removed.
//!
//! On a file system without links only phase 3 has an effect, and [`recover_transaction`] restores consistency.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::file::{get_parent, has_entry, make_write_error, replace_file};
use super::manifest::hash_contents;
use crate::error::Result;

const DIRECTORY: &str = ".hstar-transaction";
const PLAN: &str = "plan.json";
const OLD: &str = "old";
const NEW: &str = "new";
const CURRENT: &str = "current";

/// The operation on one path.
#[derive(Serialize, Deserialize)]
pub(super) enum Action {
    /// Replace the file regardless of its contents.
    Overwrite,
    /// Replace the file. An existing entry with none of these hashes is the user's, and is renamed first.
    Replace(Vec<String>),
    /// Remove the file if it has one of these hashes.
    Remove(Vec<String>),
}

/// A path relative to the output directory, and its action.
pub(super) type Change = (PathBuf, Action);

/// The transaction of one output directory. The caller must hold that directory's exclusive lock.
pub(super) struct Transaction {
    pub root: PathBuf,
}

#[cfg(unix)]
use std::os::unix::fs::symlink;

#[cfg(not(unix))]
fn symlink(_target: impl AsRef<Path>, _link: impl AsRef<Path>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Returns `result`, with an error of `kind` converted to `Ok`.
fn ignore_error(kind: io::ErrorKind, result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == kind { Ok(()) } else { Err(error) })
}

/// Completes a committed transaction in `root`, and discards an uncommitted one.
/// Returns the new paths of the user's files that it renamed. The caller must hold the exclusive lock.
pub fn recover_transaction(root: &Path) -> Result<Vec<PathBuf>> {
    let transaction = Transaction { root: root.to_owned() };
    let complete_transaction = || {
        let renamed = match fs::read(transaction.get_path(PLAN)) {
            Ok(plan) => transaction.apply_changes(serde_json::from_slice(&plan)?)?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            Err(error) => return Err(error),
        };
        ignore_error(io::ErrorKind::NotFound, fs::remove_dir_all(root.join(DIRECTORY)))?;
        Ok(renamed)
    };
    complete_transaction().map_err(|error| make_write_error(root, &error))
}

impl Transaction {
    fn get_path(&self, name: &str) -> PathBuf {
        self.root.join(DIRECTORY).join(name)
    }

    /// Returns the path at which the new contents of `path` are staged.
    fn get_staged_path(&self, path: &Path) -> PathBuf {
        self.get_path(NEW).join(path)
    }

    /// Stages `bytes` as the new contents of `path`.
    pub fn stage_file(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let staged = self.get_staged_path(path);
        fs::create_dir_all(get_parent(&staged))
            .and_then(|()| fs::write(&staged, bytes))
            .map_err(|error| make_write_error(&self.root.join(path), &error))
    }

    /// Makes `changes` durable. [`recover_transaction`] applies them.
    pub fn commit_changes(&self, changes: &[Change]) -> Result<()> {
        let path = self.get_path(PLAN);
        let plan =
            serde_json::to_vec(changes).map_err(|error| make_write_error(&path, &error.into()))?;
        replace_file(&path, &plan)
    }

    /// Removes the staged files, unless they are committed.
    pub fn discard_staged_files(&self) {
        if !has_entry(&self.get_path(PLAN)) {
            // After a failure, the next `recover_transaction` removes them.
            let _ = fs::remove_dir_all(self.root.join(DIRECTORY));
        }
    }

    /// Runs the three phases for `changes`. Returns the new paths of the user's files that it renamed.
    fn apply_changes(&self, changes: Vec<Change>) -> io::Result<Vec<PathBuf>> {
        let is_switched =
            fs::read_link(self.get_path(CURRENT)).is_ok_and(|target| target == Path::new(NEW));
        let mut pending = Vec::new();
        let mut renamed = Vec::new();
        for (path, action) in changes {
            let is_removal = matches!(action, Action::Remove(_));
            if !self.contains_path(&path)
                || !(is_removal || has_entry(&self.get_staged_path(&path)))
            {
                continue;
            }
            fs::create_dir_all(get_parent(&self.root.join(&path)))?;
            if let Action::Replace(hashes) | Action::Remove(hashes) = &action
                && let Some(file) = self.find_user_file(&path, hashes, is_switched)
            {
                if is_removal && !self.is_redirected(&path) {
                    continue;
                }
                renamed.push(self.rename_user_file(&path, &file)?);
            }
            pending.push((path, is_removal));
        }
        if !is_switched {
            // Without link support this fails, and only phase 3 has an effect.
            let _ = pending.iter().try_for_each(|(path, _)| self.redirect_path(path));
            let _ = self.replace_with_link(&self.get_path(CURRENT), Path::new(NEW));
        }
        for (path, is_removal) in pending {
            let target = self.root.join(&path);
            if is_removal {
                ignore_error(io::ErrorKind::NotFound, fs::remove_file(target))?;
            } else {
                fs::rename(self.get_staged_path(&path), target)?;
            }
        }
        fs::remove_file(self.get_path(PLAN))?;
        Ok(renamed)
    }

    /// Returns true if `path` is inside the output directory. A plan in a downloaded directory is untrusted.
    fn contains_path(&self, path: &Path) -> bool {
        let mut parents = path.ancestors().skip(1).filter(|parent| *parent != Path::new(""));
        path.file_name().is_some()
            && path.components().all(|component| matches!(component, Component::Normal(_)))
            && parents.all(|parent| !self.root.join(parent).is_symlink())
    }

    /// Returns the relative target of the link that redirects `path` through `current`.
    fn get_link_target(path: &Path) -> PathBuf {
        let parents: PathBuf = path.iter().skip(1).map(|_| "..").collect();
        parents.join(DIRECTORY).join(CURRENT).join(path)
    }

    fn is_redirected(&self, path: &Path) -> bool {
        fs::read_link(self.root.join(path))
            .is_ok_and(|target| target == Self::get_link_target(path))
    }

    /// Returns the entry that a change to `path` would destroy, if its contents match none of `hashes`.
    fn find_user_file(&self, path: &Path, hashes: &[String], is_switched: bool) -> Option<PathBuf> {
        let file = match self.is_redirected(path) {
            true if is_switched => return None,
            true => self.get_path(OLD).join(path),
            false => self.root.join(path),
        };
        let is_unchanged = || {
            file.is_file()
                && fs::read(&file).is_ok_and(|bytes| hashes.contains(&hash_contents(&bytes)))
        };
        (has_entry(&file) && !is_unchanged()).then_some(file)
    }

    /// Renames `file` to the first unused `kept-N-NAME` next to `path`.
    fn rename_user_file(&self, path: &Path, file: &Path) -> io::Result<PathBuf> {
        let name = path.file_name().unwrap_or_default().display();
        let new_path = (1..u32::MAX)
            .map(|number| self.root.join(path.with_file_name(format!("kept-{number}-{name}"))))
            .find(|new_path| !has_entry(new_path))
            .unwrap_or_default();
        fs::rename(file, &new_path).map(|()| new_path)
    }

    /// Runs phase 1 for `path`.
    fn redirect_path(&self, path: &Path) -> io::Result<()> {
        if self.is_redirected(path) {
            return Ok(());
        }
        let target = self.root.join(path);
        let old = self.get_path(OLD).join(path);
        let already_exists = io::ErrorKind::AlreadyExists;
        ignore_error(already_exists, symlink(OLD, self.get_path(CURRENT)))?;
        if has_entry(&target) {
            fs::create_dir_all(get_parent(&old))?;
            ignore_error(already_exists, fs::hard_link(&target, &old))?;
        }
        self.replace_with_link(&target, &Self::get_link_target(path))
    }

    /// Atomically replaces `path` with a symbolic link to `link_target`.
    fn replace_with_link(&self, path: &Path, link_target: &Path) -> io::Result<()> {
        let link = self.get_path("link");
        ignore_error(io::ErrorKind::NotFound, fs::remove_file(&link))?;
        symlink(link_target, &link)?;
        fs::rename(link, path)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Returns a committed transaction in `root` that replaces `a`, adds `d/b` and removes `c`.
    fn commit_example(root: &Path) -> Transaction {
        let transaction = Transaction { root: root.to_owned() };
        for name in ["a", "c"] {
            fs::write(root.join(name), "old").unwrap();
        }
        fs::create_dir(root.join("d")).unwrap();
        for path in ["a", "d/b"] {
            transaction.stage_file(Path::new(path), b"new").unwrap();
        }
        let build_hashes = || vec![hash_contents(b"old")];
        let changes = [
            ("a".into(), Action::Replace(build_hashes())),
            ("d/b".into(), Action::Replace(Vec::new())),
            ("c".into(), Action::Remove(build_hashes())),
        ];
        transaction.commit_changes(&changes).unwrap();
        transaction
    }

    fn read_example(root: &Path) -> [String; 3] {
        ["a", "d/b", "c"].map(|path| fs::read_to_string(root.join(path)).unwrap_or_default())
    }

    #[test]
    fn one_rename_switches_every_path() {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path();
        let transaction = commit_example(directory.path());
        for path in ["a", "d/b", "c"] {
            transaction.redirect_path(Path::new(path)).unwrap();
            assert_eq!(read_example(root), ["old", "", "old"]);
        }
        transaction.replace_with_link(&transaction.get_path(CURRENT), Path::new(NEW)).unwrap();
        assert_eq!(read_example(root), ["new", "new", ""]);
        assert_eq!(recover_transaction(root).unwrap().len(), 0);
        assert_eq!(read_example(root), ["new", "new", ""]);
        assert!(!has_entry(&root.join("c")) && !has_entry(&root.join(DIRECTORY)));
    }

    #[test]
    fn recovery_keeps_a_file_that_was_edited_after_the_interruption() {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path();
        commit_example(root).redirect_path(Path::new("a")).unwrap();
        fs::write(root.join("a"), "edited").unwrap();
        assert_eq!(recover_transaction(root).unwrap(), [root.join("kept-1-a")]);
        assert_eq!(fs::read_to_string(root.join("kept-1-a")).unwrap(), "edited");
        assert_eq!(read_example(root), ["new", "new", ""]);
    }

    #[test]
    fn a_plan_cannot_name_paths_outside_the_output_directory() {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().join("out");
        let outside = directory.path().join("file");
        fs::write(&outside, "x").unwrap();
        let changes = ["../file", "up/file"]
            .map(|path| (path.into(), Action::Remove(vec![hash_contents(b"x")])));
        Transaction { root: root.clone() }.commit_changes(&changes).unwrap();
        symlink("..", root.join("up")).unwrap();
        recover_transaction(&root).unwrap();
        assert!(outside.exists());
    }
}
