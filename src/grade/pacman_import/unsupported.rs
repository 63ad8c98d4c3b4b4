//! The error of the checks on a course's files.

/// The reason why hstar cannot grade an edition or a question, as a clause.
pub type Unsupported = String;
