//! One student on a roster.

use super::delimited::parse_points;
use super::names::{is_number, normalize_identifier};
use crate::record::StudentIdentity;

/// One row of a roster.
#[derive(Default)]
pub struct RosterEntry {
    pub identity: StudentIdentity,
    /// The spellings of the name.
    pub names: Vec<String>,
    /// The cells under an id, login or e-mail heading.
    pub identifiers: Vec<String>,
    /// The cells whose meaning is unknown, and that could be identifiers.
    pub other_cells: Vec<String>,
    /// The cells that could name the student's group.
    pub groups: Vec<String>,
    /// The submission status in the LMS, such as `Submitted for grading`, if the roster has one.
    pub status: String,
    /// The row's line in the file.
    pub line: String,
}

/// Returns false if `cell` is a grade or a row number, which could equal another student's id.
fn may_identify_student(cell: &str) -> bool {
    parse_points(cell).is_none()
        || (is_number(&normalize_identifier(cell)) && normalize_identifier(cell).len() >= 4)
}

/// Returns the `cells` that could identify a student, for [`RosterEntry::other_cells`].
pub fn list_other_cells<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<String> {
    cells.filter(|cell| !cell.is_empty() && may_identify_student(cell)).map(str::to_owned).collect()
}
