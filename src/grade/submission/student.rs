//! One student and the location of their submission.

use std::path::{Path, PathBuf};

use super::files::SubmissionFiles;
use crate::batch::CacheKey;
use crate::error::{Error, Result};
use crate::record::{Message, StudentIdentity};

/// Directories, archives and files, each with its path within the submission.
type SourcePaths = Vec<(PathBuf, PathBuf)>;

/// The location or contents of one student's submission.
#[derive(Clone)]
pub enum SubmissionSource {
    Files(SourcePaths),
    /// Files, and the names of unread files that may belong to the student, such as earlier attempts.
    Partial(SourcePaths, Vec<PathBuf>),
    /// One file named after the student, which is used as any required file.
    SingleFile(PathBuf),
    /// One answer for each task.
    Answers(Vec<String>),
    /// The student is on the roster and has no submission.
    Missing,
    /// The student's part of the class archive cannot be read. Holds the error message.
    Corrupt(String),
}

impl SubmissionSource {
    /// Reads the files, and returns them with the cache key of the whole submission.
    pub fn read_files(&self) -> (Result<SubmissionFiles>, CacheKey) {
        let (files, answers) = match self {
            Self::Files(sources) => (SubmissionFiles::from_sources(sources), None),
            Self::Partial(sources, unread) => {
                let add_unread = |mut files: SubmissionFiles| {
                    files.ignored.extend(unread.iter().cloned());
                    files
                };
                (SubmissionFiles::from_sources(sources).map(add_unread), None)
            }
            Self::SingleFile(path) => (SubmissionFiles::from_single_file(path), None),
            Self::Answers(answers) => (Ok(SubmissionFiles::default()), Some(answers)),
            Self::Missing => (Ok(SubmissionFiles::default()), None),
            Self::Corrupt(reason) => (Err(Error::new(reason)), None),
        };
        let key = CacheKey::from_debug(&(
            std::mem::discriminant(self),
            answers,
            files.as_ref().ok().map(|files| (files.compute_hash(), &files.skipped, &files.ignored)),
        ));
        (files, key)
    }

    /// Returns the directories, archives and files that the submission is read from.
    pub fn list_paths(&self) -> Vec<&Path> {
        match self {
            Self::Files(sources) | Self::Partial(sources, _) => {
                sources.iter().map(|(path, _)| path.as_path()).collect()
            }
            Self::SingleFile(path) => vec![path],
            _ => Vec::new(),
        }
    }
}

/// An uncertainty about the owner or the completeness of a submission, and its effect on the grade.
#[derive(Debug, Clone, PartialEq)]
pub enum ReviewFlag {
    /// The grade is kept, and flagged for manual review.
    Warn(Message),
    /// The tasks that were not attempted are withheld, because their solutions may be in another submission.
    WithholdUnattempted(Message),
    /// Every task is withheld.
    Withhold(Message),
}

/// One student and their submission.
#[derive(Clone)]
pub struct Student {
    /// The display name, which is unique within the class.
    pub name: String,
    /// The student's identity in the LMS.
    pub identity: StudentIdentity,
    /// Other names and identifiers of the student, from an answer sheet or the roster.
    pub aliases: Vec<String>,
    pub source: SubmissionSource,
    pub review_flags: Vec<ReviewFlag>,
}

impl Student {
    /// Creates a student whose display name is the name and the id in `identity`.
    pub fn new(identity: StudentIdentity, source: SubmissionSource) -> Self {
        let name = match (&identity.name, &identity.id) {
            (name, id) if name.is_empty() || id.is_empty() => format!("{name}{id}"),
            (name, id) => format!("{name} ({id})"),
        };
        Self { name, identity, aliases: Vec::new(), source, review_flags: Vec::new() }
    }

    /// Creates a student who has only a `name`, and no id.
    pub fn from_name(name: String, source: SubmissionSource) -> Self {
        Self::new(StudentIdentity { name, ..StudentIdentity::default() }, source)
    }

    /// Returns false if the student is only on the roster.
    pub fn has_submitted(&self) -> bool {
        !matches!(self.source, SubmissionSource::Missing)
    }
}
