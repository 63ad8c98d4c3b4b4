//! Extracts a class archive into a temporary directory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::batch::MANIFEST;
use crate::error::{Error, Result};
use crate::grade::submission::files::{
    ArchiveEntry, ArchiveFormat, find_ignored_prefix, get_file_name, has_extension,
};
use crate::grade::submission::student::SubmissionSource;
use crate::grade::submission::submission_set::SubmissionSet;
use crate::text::format_list;

const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_CLASS_BYTES: u64 = 16 << 30;

/// A class archive, extracted into a temporary directory.
pub struct ClassArchive {
    directory: TempDir,
    /// The files whose contents could not be extracted, with the reason.
    corrupt_files: BTreeMap<PathBuf, String>,
    /// The names of the entries for which no file could be created.
    failed_entries: Vec<String>,
}

/// Copies the entry in `reader`, whose declared size is `size`, to `file`. Returns the number of bytes written.
fn copy_entry(mut file: File, (size, reader): (u64, &mut dyn Read)) -> io::Result<u64> {
    // Grading skips a file of this size, so its contents are not needed.
    if size > MAX_FILE_BYTES {
        return file.set_len(MAX_FILE_BYTES).map(|()| 0);
    }
    io::copy(&mut reader.take(MAX_FILE_BYTES), &mut file)
}

impl ClassArchive {
    /// Extracts the archive at `path`, or returns `None` if it is not an archive.
    /// A corrupt or oversized entry affects only the student who submitted it.
    pub fn from_path(path: &Path) -> Result<Option<Self>> {
        let format = path.is_file().then(|| {
            ArchiveFormat::detect_file(path)
                .or(has_extension(path, "zip").then_some(ArchiveFormat::Zip))
        });
        format.flatten().map(|format| Self::extract_archive(path, format)).transpose().map_err(
            |error| {
                Error::from_io("unpack", path, &error)
                    .with_help("download it again, or unpack it yourself and give the directory")
            },
        )
    }

    fn extract_archive(path: &Path, format: ArchiveFormat) -> io::Result<Self> {
        let directory = crate::executor::create_private_directory()?;
        let mut archive =
            Self { directory, corrupt_files: BTreeMap::new(), failed_entries: Vec::new() };
        let mut byte_count = 0;
        format.for_each_entry(
            BufReader::new(File::open(path)?),
            MAX_CLASS_BYTES,
            &mut |entry| {
                byte_count += archive.write_entry(entry);
                if byte_count > MAX_CLASS_BYTES {
                    return Err(io::Error::other(format!(
                        "it contains more than {} GB",
                        MAX_CLASS_BYTES >> 30
                    )));
                }
                Ok(())
            },
        )?;
        Ok(archive)
    }

    /// Extracts `entry` and returns the number of bytes written.
    fn write_entry(&mut self, entry: ArchiveEntry) -> u64 {
        let (name, contents) = match entry {
            ArchiveEntry::File(name, contents) => (name, Some(contents)),
            ArchiveEntry::Link(name) => (name, None),
            ArchiveEntry::Invalid(name) => {
                self.failed_entries.push(name);
                return 0;
            }
        };
        let ignored_prefix =
            find_ignored_prefix(&name).filter(|prefix| !prefix.ends_with(MANIFEST));
        let Some(contents) = contents.filter(|_| ignored_prefix.is_none()) else {
            // An empty hidden directory records that the submission had this entry.
            let get_link_name = || {
                name.with_file_name(format!(".{}", name.file_name().unwrap_or_default().display()))
            };
            let _ = fs::create_dir_all(
                self.get_directory().join(ignored_prefix.unwrap_or_else(get_link_name)),
            );
            return 0;
        };
        let path = self.get_directory().join(&name);
        let create_result = fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| File::create_new(&path));
        let Ok(file) = create_result else {
            self.failed_entries.push(name.display().to_string());
            return 0;
        };
        contents.and_then(|contents| copy_entry(file, contents)).unwrap_or_else(|error| {
            let byte_count = path.metadata().map_or(0, |metadata| metadata.len());
            self.corrupt_files
                .insert(path, format!("`{}` cannot be unpacked: {error}", name.display()));
            byte_count
        })
    }

    /// Returns the directory that the archive was extracted to.
    pub fn get_directory(&self) -> &Path {
        self.directory.path()
    }

    /// Returns the extraction error of the file `path`, or of a file under the directory `path`.
    fn find_extraction_error(&self, path: &Path) -> Option<&str> {
        let (file, reason) = self.corrupt_files.range(path.to_owned()..).next()?;
        file.starts_with(path).then_some(reason)
    }

    /// Records the extraction errors in `submission_set`, which then owns the directory. `path` is the archive.
    pub fn attach_to(self, submission_set: &mut SubmissionSet, path: &Path) {
        for student in &mut submission_set.students {
            let paths = student.source.list_paths();
            if let Some(reason) =
                paths.into_iter().find_map(|path| self.find_extraction_error(path))
            {
                student.source = SubmissionSource::Corrupt(reason.to_owned());
            } else if !self.failed_entries.is_empty()
                && let SubmissionSource::Files(sources) = &student.source
            {
                // An entry that was not extracted could belong to any submission.
                student.source =
                    SubmissionSource::Partial(sources.clone(), vec![get_file_name(path).into()]);
            }
        }
        if !self.failed_entries.is_empty() {
            submission_set.notes.push(format!(
                "these entries of `{}` cannot be unpacked, and were not graded: {}",
                path.display(),
                format_list(&self.failed_entries)
            ));
        }
        submission_set.unmatched_names.extend(self.failed_entries);
        submission_set.extraction_directory = Some(self.directory);
    }
}
