//! What submission discovery needs to know about an assignment and a run.

use std::path::Path;

use crate::grade::submission::answer_sheet::AnswerSheetLayout;
use crate::grade::submission::lms_format::LmsFormat;
use crate::grade::submission::required_file::RequiredFile;
use crate::input::Source;

/// What students submit.
pub enum SubmissionKind<'a> {
    /// Source code, with the required file of each task.
    Code(Vec<RequiredFile<'a>>),
    /// Written answers, in one sheet for the class.
    Answers(AnswerSheetLayout<'a>),
}

/// The inputs of submission discovery, other than the path of the submissions.
pub struct DiscoveryOptions<'a> {
    pub kind: SubmissionKind<'a>,
    /// The LMS formats to detect, in order of precedence.
    pub lms_formats: &'static [&'static dyn LmsFormat],
    /// The file that lists the students who should have submitted.
    pub roster: Option<&'a Source>,
    /// The time after which a submission is late.
    pub due: Option<jiff::Timestamp>,
    /// The output directory, which is not a submission even if it is inside the submissions directory.
    pub output_directory: &'a Path,
}
