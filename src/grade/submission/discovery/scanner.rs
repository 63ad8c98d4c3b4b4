//! Classifies the files and directories that may be submissions.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::error::{Error, Result};
use crate::grade::submission::files::{
    self, DirectoryListing, decode_file_name, has_extension, is_archive, is_copy_of,
};
use crate::grade::submission::names::normalize_student_name;
use crate::grade::submission::required_file::RequiredFile;
use crate::grade::submission::roster::Roster;
use crate::grade::submission::student::{Student, SubmissionSource};

/// The number of bytes that are read to classify a file.
const MAX_SAMPLE_BYTES: u64 = 1 << 20;

/// Classifies paths by the files that the assignment requires, and by the roster.
pub struct SubmissionScanner<'a> {
    pub required_files: &'a [RequiredFile<'a>],
    pub roster: Option<&'a Roster<'a>>,
    /// The absolute output directory, which may be inside the submissions directory.
    output_directory: Option<PathBuf>,
}

/// Returns the name of the student whose directory or file is `path`.
pub fn get_student_name(path: &Path) -> String {
    let path = if path.file_name().is_none() {
        path.canonicalize().unwrap_or_default()
    } else {
        path.to_owned()
    };
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    let name = decode_file_name(name.unwrap_or_default().as_encoded_bytes());
    let inner_extensions = [".tar", ".zip", ".py"].iter().filter(|_| !path.is_dir());
    inner_extensions
        .fold(name.as_str(), |name, extension| name.trim_end_matches(extension))
        .to_owned()
}

/// Returns the first [`MAX_SAMPLE_BYTES`] of `path`, or `None` if it is not a readable file.
fn read_sample(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .ok()
        .filter(|_| path.is_file())?
        .take(MAX_SAMPLE_BYTES)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(bytes)
}

/// Returns true if `path` can contain a complete submission: it is a directory, an archive or a notebook.
pub fn is_container(path: &Path) -> bool {
    path.is_dir() || is_archive(path) || has_extension(path, "ipynb")
}

impl<'a> SubmissionScanner<'a> {
    pub fn new(
        required_files: &'a [RequiredFile<'a>],
        output_directory: &Path,
        roster: Option<&'a Roster<'a>>,
    ) -> Self {
        let absolute = std::path::absolute(output_directory).ok();
        Self {
            required_files,
            roster,
            output_directory: absolute.map(|path| path.canonicalize().unwrap_or(path)),
        }
    }

    /// Returns true if `file` is in the language of a task.
    pub fn is_code(&self, file: &Path) -> bool {
        self.required_files
            .iter()
            .filter_map(|required| required.path.rsplit_once('.'))
            .any(|(_, extension)| has_extension(file, extension))
    }

    /// Returns true if `file` has the name of a file that a task requires.
    pub fn is_required(&self, file: &Path) -> bool {
        self.required_files.iter().any(|required| is_copy_of(file, required.path))
    }

    /// Returns true if `path` is named after a student on the roster.
    pub fn is_on_roster(&self, path: &Path) -> bool {
        self.roster.is_some_and(|roster| roster.has_student(&get_student_name(path)))
    }

    /// Returns false only if nothing in the file or directory `path` could be a solution.
    pub fn may_contain_solution(&self, path: &Path) -> bool {
        let is_roster = |file: &Path| {
            let roster = self.roster.and_then(|roster| roster.source.path.canonicalize().ok());
            roster.is_some() && roster == file.canonicalize().ok()
        };
        let is_possible_solution = |file: &PathBuf| {
            read_sample(file).is_none_or(|bytes| files::may_contain_solution(file, &bytes))
                && !is_roster(file)
        };
        DirectoryListing::from_root(path).map_or(true, |listing| {
            !listing.unvisited.is_empty() || listing.files.iter().any(is_possible_solution)
        })
    }

    /// Returns true if `path` is an archive, or a directory with a required file or an archive.
    pub fn contains_required_file(&self, path: &Path) -> bool {
        if !path.is_dir() {
            return is_archive(path);
        }
        files::walk_files(path).flatten().any(|file| self.is_required(&file) || is_archive(&file))
    }

    /// Returns true if the file `path` defines a task's function or program, and is therefore a complete submission.
    pub fn is_single_file_submission(&self, path: &Path) -> bool {
        let is_defined = |text: &str, required: &RequiredFile| {
            if required.is_program() {
                self.is_code(path)
            } else {
                files::defines_function(text, required.function)
            }
        };
        // A handout can quote the function's signature.
        !files::has_any_extension(path, "md rst tex html")
            && read_sample(path).is_some_and(|bytes| {
                let text = files::decode_text(&bytes);
                self.required_files.iter().any(|required| is_defined(&text, required))
            })
    }

    /// Returns true if `path` is or contains a required file, an archive or a file that defines a task's function.
    pub fn contains_solution(&self, path: &Path) -> bool {
        self.contains_required_file(path)
            || files::walk_files(path).flatten().any(|file| self.is_single_file_submission(&file))
    }

    /// Builds the student who is named after `path` and submitted `sources`.
    pub fn build_student(&self, path: &Path, sources: &[PathBuf]) -> Student {
        // With several sources, each keeps its name, so that none shadows another.
        let get_inner_name = |source: &PathBuf| {
            let name = source.file_name().filter(|_| sources.len() > 1 || source.is_file());
            name.map_or_default(PathBuf::from)
        };
        let submission_source = match sources {
            [file]
                if file.is_file()
                    && self.is_code(file)
                    && !self.is_required(file)
                    && !is_archive(file) =>
            {
                SubmissionSource::SingleFile(file.clone())
            }
            _ => SubmissionSource::Files(
                sources.iter().map(|source| (source.clone(), get_inner_name(source))).collect(),
            ),
        };
        Student::from_name(get_student_name(path), submission_source)
    }

    /// Builds one student for each name in `paths`. A zip and the directory extracted from it are one student,
    /// as are names that differ in letter case or Unicode form.
    pub fn group_by_name(&self, paths: Vec<PathBuf>) -> Vec<Student> {
        let mut by_name: IndexMap<String, Vec<PathBuf>> = IndexMap::new();
        for path in paths {
            by_name.entry(normalize_student_name(&get_student_name(&path))).or_default().push(path);
        }
        by_name.into_values().map(|sources| self.build_student(&sources[0], &sources)).collect()
    }

    /// Returns true if `directory` contains only the results of this run or an earlier one.
    fn is_output(&self, directory: &Path) -> bool {
        if !directory.is_dir() {
            return false;
        }
        let contains_output_directory = self.output_directory.as_ref().is_some_and(|output| {
            directory.canonicalize().is_ok_and(|directory| output.starts_with(directory))
        });
        if contains_output_directory || files::has_output_marker(directory) {
            return !self.may_contain_solution(directory);
        }
        match files::list_directory(directory).as_deref() {
            // An interrupted run leaves this directory empty.
            Ok([]) => {
                directory.ends_with("feedback")
                    && directory.parent().is_some_and(files::has_output_marker)
            }
            Ok(children) => {
                !directory.is_symlink() && children.iter().all(|child| self.is_output(child))
            }
            Err(_) => false,
        }
    }

    /// Returns the sorted entries of `directory`, without hidden files and hstar's output.
    pub fn list_children(&self, directory: &Path) -> Result<Vec<PathBuf>> {
        let mut children = files::list_directory(directory).map_err(|error| {
            Error::from_io("list", directory, &error)
                .with_help("give a directory that has a directory or a zip file for each student")
        })?;
        children.retain(|path| {
            !path.file_name().is_some_and(files::is_ignored) && !self.is_output(path)
        });
        Ok(children)
    }
}
