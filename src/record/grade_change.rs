//! The differences between two grading runs.

/// The reason why a grade differs from the previous run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ChangeReason {
    /// The TA overrode the grade with this reason.
    Regraded(String),
    /// The TA's override was removed.
    RegradeRemoved,
    /// The student's files or answers changed.
    Submission,
    /// The assignment, or a file that it references, changed.
    Assignment,
    /// The version of hstar changed.
    Version,
    /// No input changed, so an infrastructure error or a wall-clock limit affected one of the two runs.
    Infrastructure,
}

/// A difference from the previous grading run.
#[derive(Debug, Clone)]
pub enum GradeChange {
    /// This student was not in the previous run.
    Added(String),
    /// This student is not in the current run.
    Removed(String),
    /// The result of one task changed.
    Modified {
        /// The student's name.
        student: String,
        /// The task's name.
        task: String,
        /// The previous and the current score.
        points: [Option<f64>; 2],
        /// The previous and the current names of the penalized faults.
        faults: [Vec<String>; 2],
        /// The reasons for the change. There is at least one.
        reasons: Vec<ChangeReason>,
    },
}
