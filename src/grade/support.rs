//! The support files, which a course adds to each submission.

use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::entry_point::EntryPoint;
use super::submission::files::walk_files;
use crate::batch::dependency_tracker;
use crate::error::{Error, Result};
use crate::input::expand_glob;
use crate::record::{Message, MessageId, message};
use crate::text::format_list;

const MAX_SUPPORT_BYTES: u64 = 256 << 20;

/// The course's support files. They are added to each submission, and replace files of the same name.
#[derive(Default)]
pub struct SupportFiles {
    /// Each file's content, by its path relative to the submission's directory.
    pub files: IndexMap<PathBuf, Vec<u8>>,
    /// The path that each file was read from, with the same keys as `files`.
    pub source_paths: IndexMap<PathBuf, PathBuf>,
}

impl SupportFiles {
    /// Adds the files and directories that `pattern` matches in `directory`, each under its last
    /// path component, and returns their names. Returns `Err` if a file is one of `secret_paths`, or
    /// is under one of them.
    pub fn add_pattern(
        &mut self,
        directory: &Path,
        pattern: &str,
        secret_paths: &[PathBuf],
    ) -> Result<Vec<PathBuf>> {
        let secret_paths: Vec<PathBuf> =
            secret_paths.iter().filter_map(|secret_path| secret_path.canonicalize().ok()).collect();
        // A student who checks their own directory may keep the assignment in it.
        let assignment_directory = directory.join(".").canonicalize().unwrap_or_default();
        let is_secret = |file: PathBuf| {
            secret_paths.iter().any(|secret_path| {
                *secret_path == file
                    || (file.starts_with(secret_path)
                        && !assignment_directory.starts_with(secret_path))
            })
        };
        let mut byte_count: u64 = self.files.values().map(|file| file.len() as u64).sum();
        let mut names = Vec::new();
        for path in expand_glob(directory, pattern)? {
            for file in walk_files(&path) {
                let file = file.map_err(|error| Error::from_io("list", &path, &error.into()))?;
                if file.canonicalize().is_ok_and(is_secret) {
                    return Err(Error::new(format!(
                        "students' code could read `{}` if it were a support file",
                        file.display()
                    ))
                    .with_help("name only the files that are meant for students"));
                }
                byte_count += file.metadata().map_or(0, |file| file.len());
                if byte_count > MAX_SUPPORT_BYTES {
                    return Err(Error::new(format!(
                        "the support files are larger than the limit of {} MB",
                        MAX_SUPPORT_BYTES >> 20
                    ))
                    .with_help("use `allow_read` under `[python]` for large data"));
                }
                dependency_tracker::record_dependency(&file);
                let root = path.parent().unwrap_or(directory);
                let name = file.strip_prefix(root).unwrap_or(&file).to_owned();
                let bytes =
                    fs::read(&file).map_err(|error| Error::from_io("read", &file, &error))?;
                self.files.insert(name.clone(), bytes);
                self.source_paths.insert(name.clone(), file);
                names.push(name);
            }
        }
        Ok(names)
    }

    /// Returns `Err` if a support file has the same name as the file of `entry_point`. It would be graded
    /// instead of the student's file, or students could import it as a solution.
    pub fn check_no_name_conflict(&self, entry_point: &EntryPoint) -> Result<()> {
        match self.files.keys().find(|name| name.ends_with(&entry_point.function.file)) {
            Some(name) => Err(Error::new(format!(
                "`{}` has the name of the file that students submit",
                name.display()
            ))
            .with_help("remove it from `support`")),
            None => Ok(()),
        }
    }

    /// Returns a student's `files` with the support files, which replace any of the same name.
    pub fn merge_into(&self, mut files: IndexMap<PathBuf, Vec<u8>>) -> IndexMap<PathBuf, Vec<u8>> {
        files.retain(|name, _| {
            !self.files.keys().any(|path| path.starts_with(name) || name.starts_with(path))
        });
        files.extend(self.files.clone());
        files
    }

    /// Returns true if `name` is the relative path of a support file.
    pub fn contains(&self, name: &str) -> bool {
        self.files.contains_key(Path::new(name))
    }

    /// Adds the name and content of each file to `hasher`.
    pub fn update_hash(&self, hasher: &mut blake3::Hasher) {
        for (name, bytes) in &self.files {
            hasher.update(name.as_os_str().as_encoded_bytes()).update(bytes);
        }
    }

    /// Returns the rubric's sentence that lists the files, or `None` if there are none.
    pub fn describe_files(&self) -> Option<Message> {
        (!self.files.is_empty()).then(|| {
            message!(
                MessageId::ContractSupport,
                files = format_list(self.files.keys().map(|name| name.display()))
            )
        })
    }
}
