//! Collects the files that an assignment reads.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::batch::{dependency_tracker, write_new_files};
use crate::error::{Error, Result};
use crate::grade::assignment::Assignment;
use crate::grade::submission::files::has_extension;
use crate::input::Source;

/// Files by their paths in a bundle.
pub type BundleFiles = Vec<(String, Vec<u8>)>;

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| Error::from_io("read", path, &error))
}

/// Returns `path` as an absolute path without `..`. Links are not resolved.
fn normalize_path(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_default().components() {
        if part == Component::ParentDir {
            normalized.pop();
        } else {
            normalized.push(part);
        }
    }
    normalized
}

/// Parses the assignment in `source`, and returns it with the files that it reads, each under
/// `assignment/`. The first file is the assignment.
pub fn collect_assignment_files(source: &Source) -> Result<(Assignment, BundleFiles)> {
    let (assignment, read_paths) =
        dependency_tracker::track_dependencies(|| Assignment::from_source(source, &[]));
    let assignment = assignment?;
    let assignment_path = normalize_path(&source.path);
    let paths: std::collections::BTreeSet<PathBuf> = read_paths
        .iter()
        .map(|path| normalize_path(path))
        .filter(|path| *path != assignment_path)
        .collect();
    let root = assignment_path
        .ancestors()
        .skip(1)
        .find(|root| paths.iter().all(|path| path.starts_with(root)))
        .unwrap_or(Path::new(""));
    let get_bundle_path = |path: &Path| {
        format!(
            "assignment/{}",
            path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/")
        )
    };
    let mut files = vec![(get_bundle_path(&assignment_path), source.text.clone().into_bytes())];
    for path in &paths {
        files.push((get_bundle_path(path), read_file(path)?));
    }
    // Verify that a copy of the files reads nothing outside its directory.
    let copy = crate::executor::create_private_directory()
        .map_err(|error| Error::from_io("create", Path::new("a temporary directory"), &error))?;
    write_new_files(copy.path(), &files)?;
    let (_, used_paths) = dependency_tracker::track_dependencies(|| {
        Assignment::read(&copy.path().join(&files[0].0), &[])
    });
    let copy_root = copy.path().canonicalize().unwrap_or_default();
    match used_paths
        .iter()
        .find(|path| !path.canonicalize().is_ok_and(|path| path.starts_with(&copy_root)))
    {
        Some(path) => Err(Error::new(format!(
            "`{}` is an absolute path, which is not valid on another machine",
            path.display()
        ))
        .with_help("use a path relative to the assignment file")),
        None => Ok((assignment, files)),
    }
}

/// Returns true if the bundle file `name` needs execute permission.
pub fn is_executable(name: &str) -> bool {
    !name.starts_with("assignment/") && !has_extension(Path::new(name), "txt")
}
