//! An assignment whose files have been read and whose names have been resolved.

use std::path::PathBuf;

use super::support::ConfidentialFiles;
use crate::batch::CacheKey;
use crate::executor::ExecutorSettings;
use crate::grade::interface::Interface;
use crate::grade::support::SupportFiles;
use crate::grade::task::Task;
use crate::record::Rubric;

/// The tasks, files and limits with which submissions are graded.
pub struct Assignment {
    /// The requirements and penalties that are published to students.
    pub rubric: Rubric,
    /// A hash of all inputs to grading except the submissions.
    pub fingerprint: String,
    /// The CSV file of the TA's manual regrades, which need not exist.
    pub regrades_path: PathBuf,
    pub(in crate::grade) interface: Interface,
    /// The deadline, which applies if the LMS export has submission times.
    pub(in crate::grade) due: Option<jiff::Timestamp>,
    /// True if `[python]` sets `interpreter` or `allow_read`, which are paths on this host.
    pub(in crate::grade) has_custom_python: bool,
    /// The text encoding of its CSV files.
    pub encoding: Option<String>,
    pub(in crate::grade) student_column: Option<String>,
    pub(in crate::grade) tasks: Vec<Task>,
    /// A hash of `fingerprint` and of every file that the assignment references.
    pub(in crate::grade) cache_key: CacheKey,
    pub(in crate::grade) support: SupportFiles,
    pub(in crate::grade) confidential: ConfidentialFiles,
    pub(in crate::grade) settings: ExecutorSettings,
}

impl Assignment {
    /// Returns true if grading executes student code.
    pub fn runs_code(&self) -> bool {
        self.interface != Interface::Answers
    }

    /// Returns a hash of the interpreter and toolchain versions that the grades depend on.
    pub fn hash_environment(&self) -> CacheKey {
        let python = self.runs_code().then(|| crate::executor::hash_environment(&self.settings));
        CacheKey::from_debug(&(
            python,
            (self.interface == Interface::Program).then(crate::executor::hash_toolchain),
        ))
    }
}
