//! The interface between grading and a learning management system (LMS). `grade::lms` implements it.

use std::path::{Path, PathBuf};

use super::files::is_copy_of;
use super::required_file::RequiredFile;
use super::roster_entry::RosterEntry;
use super::student::Student;
use crate::error::Result;
use crate::input::Source;
use crate::record::{Rubric, StudentResult};

/// The file formats of one LMS.
pub trait LmsFormat: Sync {
    /// Returns the name of the LMS, which is unique among the formats.
    fn get_name(&self) -> &'static str;

    /// Returns the submissions in `directory`, or `None` if it is not a download from this LMS.
    fn read_submissions(&self, directory: &DownloadDirectory) -> Result<Option<Download>>;

    /// Returns the students in the roster `source`, or `None` to leave it to the generic roster parser.
    fn read_roster(&self, _source: &Source) -> Option<Vec<RosterEntry>> {
        None
    }

    /// Returns true if the LMS gives the uploaded grade of one student to their whole group.
    fn has_group_grades(&self) -> bool {
        false
    }

    /// Returns `Err` if [`Self::write_grades`] cannot fill in the `--worksheet` file. Called before grading.
    fn validate_worksheet(&self, _worksheet: &Source) -> Result<()> {
        Ok(())
    }

    /// Adds to `uploads` the file with which the LMS imports the grades in `request`, if it can import them.
    fn write_grades(&self, _request: &UploadRequest, _uploads: &mut Uploads) {}
}

/// A directory that may be a class download.
pub struct DownloadDirectory<'a> {
    /// The sorted entries of the directory.
    pub children: &'a [PathBuf],
    pub required_files: &'a [RequiredFile<'a>],
    /// The due time, for an LMS that records submission times.
    pub due: Option<jiff::Timestamp>,
}

impl DownloadDirectory<'_> {
    /// Returns true if `file` has the name of a file that a task requires.
    pub fn is_required(&self, file: &Path) -> bool {
        self.required_files.iter().any(|required| is_copy_of(file, required.path))
    }
}

/// The contents of a class download.
#[derive(Default)]
pub struct Download {
    /// Never empty.
    pub students: Vec<Student>,
    /// The entries of the directory that belong to no student.
    pub unmatched_paths: Vec<PathBuf>,
    /// Whether the students have the user ids by which the LMS imports grades.
    pub has_user_ids: bool,
    /// Messages for the TA.
    pub notes: Vec<String>,
}

/// The grades of a class, and the exports that show which grades the LMS already has.
pub struct UploadRequest<'a> {
    pub rubric: &'a Rubric,
    pub students: &'a [Student],
    pub results: &'a [StudentResult],
    /// Whether the students have the user ids of the LMS that receives this request.
    pub has_user_ids: bool,
    /// The `--roster` file.
    pub roster: Option<&'a Source>,
    /// The `--worksheet` file.
    pub worksheet: Option<&'a Source>,
}

/// The upload files of one run.
#[derive(Default)]
pub struct Uploads {
    /// Each file's name and contents.
    pub files: Vec<(&'static str, Vec<u8>)>,
    /// Messages for the TA about rows that were omitted or scaled.
    pub notes: Vec<String>,
}
