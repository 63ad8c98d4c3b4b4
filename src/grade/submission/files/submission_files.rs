//! Reads one submission into memory, within size limits.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use super::archives::{ArchiveEntry, ArchiveFormat, find_ignored_prefix, get_read_priority};
use super::listing::{DirectoryListing, MAX_ENTRIES, is_metadata};
use super::paths::decode_file_name;
use crate::error::{Error, Result};

const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_TOTAL_BYTES: u64 = 64 << 20;
const MAX_FILES: usize = 2000;
const MAX_ARCHIVE_DEPTH: usize = 3;
const MAX_TAR_BYTES: u64 = 512 << 20;

/// One submission in memory, with its archives extracted.
#[derive(Default)]
pub struct SubmissionFiles {
    /// The contents of each file, by its path within the submission.
    pub(super) files: BTreeMap<PathBuf, Vec<u8>>,
    /// Whether the submission is one file named after the student, which is then used as any required file.
    pub(super) is_single_file: bool,
    /// The files that exceed a limit, and the archives and archive members that could not be read.
    pub skipped: Vec<String>,
    /// The paths that are never read but could contain code: links, hidden files, tool directories, earlier attempts.
    pub ignored: BTreeSet<PathBuf>,
    pub(super) byte_count: u64,
    pub(super) file_count: usize,
}

impl SubmissionFiles {
    /// Reads `sources`: each is a directory, archive or file, and its path within the submission.
    /// Returns `Err` only if the file system fails.
    pub fn from_sources(sources: &[(PathBuf, PathBuf)]) -> Result<Self> {
        let mut submission = Self::default();
        for (root, root_name) in sources {
            let mut listing = DirectoryListing::from_root(root)
                .map_err(|error| Error::from_io("list", root, &error))?;
            let get_name = |path: &Path| -> PathBuf {
                let parts = path.strip_prefix(root).into_iter().flatten();
                let parts = parts.map(|part| decode_file_name(part.as_encoded_bytes()).into());
                [root_name.clone()].into_iter().chain(parts).collect()
            };
            submission.ignored.extend(listing.unvisited.iter().map(|path| get_name(path)));
            listing.files.sort_by_cached_key(|path| get_read_priority(&get_name(path)));
            for path in listing.files {
                File::open(&path)
                    .and_then(|file| submission.add_file(get_name(&path), file))
                    .map_err(|error| Error::from_io("read", &path, &error))?;
            }
        }
        Ok(submission)
    }

    /// Reads the file at `path`, which is named after the student, as a complete submission.
    pub fn from_single_file(path: &Path) -> Result<Self> {
        Ok(Self {
            is_single_file: true,
            ..Self::from_sources(&[(path.to_owned(), path.file_name().unwrap_or_default().into())])?
        })
    }

    /// Adds `file` under `name`, or its entries if it is an archive.
    fn add_file(&mut self, name: PathBuf, file: File) -> io::Result<()> {
        let size = file.metadata()?.len();
        let mut reader = io::BufReader::new(file);
        if let Some(format) = ArchiveFormat::detect_stream(&name, &mut reader) {
            self.extract_archive(&name, format, reader, 1);
            return Ok(());
        }
        reader.rewind()?;
        if let Some(bytes) = self.read_within_limits(&name, size, reader)? {
            self.insert_file(name, bytes);
        }
        Ok(())
    }

    /// Stores `bytes` under `name`. A duplicate name gets a copy number, so that neither file shadows the other.
    fn insert_file(&mut self, mut name: PathBuf, bytes: Vec<u8>) {
        if self.files.contains_key(&name) {
            name.set_file_name(format!(
                "{} ({}).{}",
                name.file_stem().unwrap_or_default().display(),
                self.file_count,
                name.extension().unwrap_or_default().display()
            ));
        }
        self.files.insert(name, bytes);
    }

    /// Adds the entries of the archive `name` at nesting `depth`, or adds `name` to `self.skipped` on an error.
    fn extract_archive(
        &mut self,
        name: &Path,
        format: ArchiveFormat,
        reader: impl Read + Seek,
        depth: usize,
    ) {
        let mut entry_count = 0;
        let mut visit = |entry: ArchiveEntry| {
            entry_count += 1;
            if entry_count > MAX_ENTRIES {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            self.add_entry(name, entry, depth);
            Ok(())
        };
        if depth > MAX_ARCHIVE_DEPTH
            || format.for_each_entry(reader, MAX_TAR_BYTES, &mut visit).is_err()
        {
            self.skipped.push(name.display().to_string());
        }
    }

    /// Adds `entry` of the archive `archive_name`, which is nested `depth` archives deep.
    fn add_entry(&mut self, archive_name: &Path, entry: ArchiveEntry, depth: usize) {
        let (path, contents) = match entry {
            ArchiveEntry::File(path, contents) => (path, Some(contents)),
            ArchiveEntry::Link(path) => (path, None),
            ArchiveEntry::Invalid(name) => return self.skipped.push(name),
        };
        let name = archive_name.join(&path);
        let ignored_prefix = find_ignored_prefix(&path);
        let Some(contents) = contents.filter(|_| ignored_prefix.is_none()) else {
            let path = ignored_prefix.unwrap_or(path);
            if !path.file_name().is_some_and(is_metadata) {
                self.ignored.insert(archive_name.join(path));
            }
            return;
        };
        match contents.and_then(|(size, reader)| self.read_within_limits(&name, size, reader)) {
            Ok(Some(bytes)) => {
                match ArchiveFormat::detect_stream(&name, &mut Cursor::new(&bytes)) {
                    Some(format) => {
                        self.extract_archive(&name, format, Cursor::new(bytes), depth + 1);
                    }
                    None => self.insert_file(name, bytes),
                }
            }
            Ok(None) => {}
            Err(_) => self.skipped.push(name.display().to_string()),
        }
    }

    /// Returns the contents of `reader`, or adds `name` to `self.skipped` if a limit is exceeded.
    /// `size` is the declared size, which may be wrong in an archive.
    fn read_within_limits(
        &mut self,
        name: &Path,
        size: u64,
        reader: impl Read,
    ) -> io::Result<Option<Vec<u8>>> {
        let capacity = MAX_FILE_BYTES.min(MAX_TOTAL_BYTES.saturating_sub(self.byte_count));
        self.file_count += 1;
        if size <= capacity && self.file_count <= MAX_FILES {
            let mut bytes = Vec::new();
            let result = reader.take(capacity + 1).read_to_end(&mut bytes);
            self.byte_count += bytes.len() as u64;
            if result? as u64 <= capacity {
                return Ok(Some(bytes));
            }
        }
        self.skipped.push(name.display().to_string());
        Ok(None)
    }

    /// Returns a hash of the names and contents of the files.
    pub fn compute_hash(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        for (name, bytes) in &self.files {
            hasher
                .update(name.as_os_str().as_encoded_bytes())
                .update(blake3::hash(bytes).as_bytes());
        }
        hasher.finalize()
    }

    /// Iterates over the paths of the files.
    pub fn iter_names(&self) -> impl Iterator<Item = std::path::Display<'_>> {
        self.files.keys().map(|name| name.display())
    }
}
