//! Expands glob patterns.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Returns the files and directories in `directory` that the name or glob `pattern` matches, or an error if none does.
pub fn expand_glob(directory: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    if directory.join(pattern).exists() {
        return Ok(vec![directory.join(pattern)]);
    }
    let full_pattern =
        Path::new(&glob::Pattern::escape(&directory.to_string_lossy())).join(pattern);
    let match_options =
        glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let matches =
        glob::glob_with(&full_pattern.to_string_lossy(), match_options).map_err(|error| {
            Error::new(format!("`{pattern}` is not a valid pattern: {}", error.msg))
                .with_help("`*` matches any part of a name")
        })?;
    let paths = matches
        .map(|path| path.map_err(|error| Error::from_io("list", error.path(), error.error())))
        .collect::<Result<Vec<_>>>()?;
    Some(paths).filter(|paths| !paths.is_empty()).ok_or_else(|| {
        Error::new(format!("no file matches `{pattern}`")).with_help(format!(
            "paths are relative to the spec, so the full pattern is `{}`",
            directory.join(pattern).display()
        ))
    })
}
