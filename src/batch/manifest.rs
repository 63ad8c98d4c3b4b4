//! The list of the files that hstar wrote in one directory, with a hash of each.

use std::collections::BTreeMap;
use std::path::Path;

use super::file::get_parent;

/// The manifest's file name. Each line of the file is `HASH NAME`.
pub const MANIFEST: &str = ".hstar-files";

/// Returns the hash of `bytes` as it is written in a manifest.
pub(super) fn hash_contents(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..16].to_owned()
}

/// Hashes by file name. An interrupted run of hstar 0.1.0 lists both the old and the new hash.
#[derive(Default)]
pub(super) struct Manifest(pub BTreeMap<String, Vec<String>>);

impl Manifest {
    /// Reads the manifest of `directory`, which is empty if there is none.
    pub fn from_directory(directory: &Path) -> Self {
        let text = std::fs::read_to_string(directory.join(MANIFEST)).unwrap_or_default();
        let mut manifest = Self::default();
        for (hash, name) in text.lines().filter_map(|line| line.split_once(' ')) {
            // A downloaded manifest is untrusted, so names outside its directory are ignored.
            if Path::new(name).file_name().is_some_and(|file_name| file_name == name) {
                manifest.0.entry(name.to_owned()).or_default().push(hash.to_owned());
            }
        }
        manifest
    }

    pub fn to_text(&self) -> String {
        let entries =
            self.0.iter().flat_map(|(name, hashes)| hashes.iter().map(move |hash| (hash, name)));
        entries.flat_map(|(hash, name)| [hash, " ", name, "\n"]).collect()
    }
}

/// Returns true if any file that hstar published in `directory` still exists.
pub fn has_published_files(directory: &Path) -> bool {
    Manifest::from_directory(directory).0.keys().any(|name| directory.join(name).exists())
}

/// Returns true if `path` is listed in the manifest of its directory.
pub fn is_published_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Manifest::from_directory(get_parent(path)).0.contains_key(&*name)
}
