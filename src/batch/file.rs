//! Writes single files atomically.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

use crate::error::{Error, Result};

/// The name prefix of a file that is written but not yet renamed to its destination.
pub(super) const TEMPORARY_PREFIX: &str = ".hstar-new-";

/// Returns the directory that contains `path`, or `.` for a bare file name.
pub(super) fn get_parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Returns true if `path` names a directory entry, which may be a dangling symbolic link.
pub(super) fn has_entry(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub(super) fn make_write_error(path: &Path, error: &io::Error) -> Error {
    Error::from_io("write", path, error)
        .with_help("free disk space, or choose a writable location with `--out`")
}

/// Writes `bytes` next to `path` under a temporary name, which is removed unless it is persisted.
pub(super) fn write_temporary_file(path: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    let directory = get_parent(path);
    fs::create_dir_all(directory)?;
    // `File::create_new` is used because the default mode of a temporary file would deny other users read access.
    let mut file = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(directory, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    Ok(file.into_temp_path())
}

/// Atomically replaces the contents of `path` with `bytes`.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write_file = || Ok(write_temporary_file(path, bytes)?.persist(path)?);
    write_file().map_err(|error| make_write_error(path, &error))
}

/// Writes `files` under `directory`, or none of them if any exists already.
pub fn write_new_files(
    directory: &Path,
    files: &[(impl AsRef<Path>, impl AsRef<[u8]>)],
) -> Result<()> {
    if let Some(path) =
        files.iter().map(|(name, _)| directory.join(name)).find(|path| has_entry(path))
    {
        return Err(Error::new(format!("`{}` already exists", path.display()))
            .with_help("choose another directory; nothing was written"));
    }
    files.iter().try_for_each(|(name, bytes)| replace_file(&directory.join(name), bytes.as_ref()))
}

/// Creates `directory` if it is missing. Fails if no file can be written there.
pub fn create_writable_directory(directory: &Path) -> Result<()> {
    write_temporary_file(&directory.join("probe"), b"").map(drop).map_err(|error| {
        Error::from_io("write to the directory", directory, &error)
            .with_help("choose another with `--out`")
    })
}
