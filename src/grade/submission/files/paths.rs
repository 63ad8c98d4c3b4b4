//! Decodes file names and tests their extensions.

use std::path::Path;

/// Returns true if the extension of `path` is `expected`, in any letter case.
pub fn has_extension(path: &Path, expected: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(expected))
}

/// Returns true if the extension of `path` is in the space-separated list `extensions`.
pub fn has_any_extension(path: &Path, extensions: &str) -> bool {
    extensions.split(' ').any(|extension| has_extension(path, extension))
}

/// Decodes a file name. Chinese Windows writes GBK names to zip archives, with no marker.
pub fn decode_file_name(name: &[u8]) -> String {
    str::from_utf8(name).map_or_else(
        |_| encoding_rs::GBK.decode_without_bom_handling(name).0.into_owned(),
        str::to_owned,
    )
}

/// Returns the decoded last component of `path`.
pub fn get_file_name(path: &Path) -> String {
    decode_file_name(path.file_name().unwrap_or_default().as_encoded_bytes())
}
