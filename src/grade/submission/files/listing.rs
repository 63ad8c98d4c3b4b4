//! Lists directories without the files that tools or hstar generate.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use hashbrown::HashSet;

use crate::batch::MANIFEST;

/// The maximum number of entries that are visited in one directory tree or archive.
pub(super) const MAX_ENTRIES: usize = 50_000;
pub(super) const MAX_DIRECTORY_DEPTH: usize = 12;
const OUTPUT_PREFIX: &str = ".hstar-";

/// Returns true if `name` is metadata of an operating system, an editor or hstar, and cannot contain student code.
pub fn is_metadata(name: &OsStr) -> bool {
    const NAMES: [&str; 10] = [
        "__MACOSX",
        "Thumbs.db",
        "desktop.ini",
        ".DS_Store",
        ".gitattributes",
        ".gitignore",
        ".gitkeep",
        ".idea",
        ".keep",
        ".vscode",
    ];
    let name = name.to_string_lossy();
    name.starts_with("._") || name.starts_with(OUTPUT_PREFIX) || NAMES.contains(&&*name)
}

/// Returns true if a file or directory called `name` is never read: it is hidden, or a tool generates it.
pub fn is_ignored(name: &OsStr) -> bool {
    is_metadata(name)
        || name.as_encoded_bytes().starts_with(b".")
        || ["__pycache__", "site-packages", "venv", "node_modules"]
            .iter()
            .any(|ignored_name| name == *ignored_name)
}

/// Iterates over the regular files under `directory` in a fixed order.
/// Symbolic links are skipped, because one could point to a classmate's submission.
pub fn walk_files(directory: &Path) -> impl Iterator<Item = Result<PathBuf, walkdir::Error>> {
    let walk = walkdir::WalkDir::new(directory).max_depth(MAX_DIRECTORY_DEPTH).sort_by_file_name();
    let entries = walk
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_ignored(entry.file_name()))
        .take(MAX_ENTRIES);
    let is_file = |entry: &walkdir::DirEntry| {
        entry.file_type().is_file() || (entry.depth() == 0 && entry.path().is_file())
    };
    entries
        .filter(move |entry| entry.as_ref().map_or(true, is_file))
        .map(|entry| entry.map(walkdir::DirEntry::into_path))
}

/// Returns true if hstar has used `directory` as an output directory.
pub fn has_output_marker(directory: &Path) -> bool {
    let mut entries = directory.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().as_encoded_bytes().starts_with(OUTPUT_PREFIX.as_bytes()))
}

/// Returns the sorted entries of `directory`, without metadata and the files that its manifest lists.
pub fn list_directory(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let manifest = fs::read_to_string(directory.join(MANIFEST)).unwrap_or_default();
    let generated: HashSet<&str> =
        manifest.lines().filter_map(|line| Some(line.split_once(' ')?.1)).collect();
    let is_generated = |name: &str| {
        // An edited output file is renamed to `kept-NUMBER-NAME`.
        let original = name.strip_prefix("kept-").and_then(|rest| Some(rest.split_once('-')?.1));
        generated.contains(name) || original.is_some_and(|name| generated.contains(name))
    };
    let mut paths = Vec::new();
    for entry in directory.read_dir()? {
        let name = entry?.file_name();
        if !is_metadata(&name) && !is_generated(&name.to_string_lossy()) {
            paths.push(directory.join(name));
        }
    }
    paths.sort();
    Ok(paths)
}

/// The result of a recursive directory traversal.
#[derive(Default)]
pub struct DirectoryListing {
    /// The regular files.
    pub files: Vec<PathBuf>,
    /// The symbolic links, the ignored entries, and the directories beyond a limit.
    pub unvisited: Vec<PathBuf>,
    entry_count: usize,
}

impl DirectoryListing {
    /// Lists `root`, which may be a file or a symbolic link.
    pub fn from_root(root: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        if root.metadata()?.is_file() {
            listing.files.push(root.to_owned());
        } else {
            listing.visit_directory(root, 1)?;
        }
        Ok(listing)
    }

    fn visit_directory(&mut self, directory: &Path, depth: usize) -> io::Result<()> {
        for path in list_directory(directory)? {
            self.entry_count += 1;
            if self.entry_count > MAX_ENTRIES {
                self.unvisited.push(path);
                break;
            }
            let file_type = path.symlink_metadata()?.file_type();
            if path.file_name().is_some_and(is_ignored) {
                self.unvisited.push(path);
            } else if file_type.is_file() {
                self.files.push(path);
            } else if file_type.is_dir() && depth < MAX_DIRECTORY_DEPTH {
                self.visit_directory(&path, depth + 1)?;
            } else {
                self.unvisited.push(path);
            }
        }
        Ok(())
    }
}
