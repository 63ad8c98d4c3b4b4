//! Generates the feedback files of a class in parallel.

use rayon::prelude::*;

use super::feedback::format_feedback;
use super::format::assign_file_stems;
use crate::error::Result;
use crate::record::{Rubric, StudentResult};
use crate::report::html::render_feedback_page;

/// Calls `write_file` with the name and the contents of each student's text and HTML feedback, and returns its
/// results.
pub fn write_feedback_files<T: Send>(
    rubric: &Rubric,
    student_results: &[StudentResult],
    write_file: impl Fn(&str, &[u8]) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let write_student_files = |(student_result, stem): (&StudentResult, String)| {
        let text = format_feedback(rubric, student_result);
        let page = render_feedback_page(rubric, student_result);
        [
            write_file(&format!("{stem}.txt"), text.as_bytes()),
            write_file(&format!("{stem}.html"), page.as_bytes()),
        ]
    };
    student_results
        .par_iter()
        .zip(assign_file_stems(student_results))
        .flat_map_iter(write_student_files)
        .collect()
}
