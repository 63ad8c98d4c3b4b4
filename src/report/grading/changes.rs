//! Describes the grades that changed since the previous run.

use super::format::{format_optional_score, format_section};
use crate::record::{ChangeReason, GradeChange};
use crate::text::format_list;

fn describe_reason(reason: &ChangeReason) -> String {
    match reason {
        ChangeReason::Regraded(text) => {
            format!("regraded: {text}").trim_end_matches([':', ' ']).replace('\n', " ")
        }
        ChangeReason::RegradeRemoved => "the regrade was removed".to_owned(),
        ChangeReason::Submission => "the submission changed".to_owned(),
        ChangeReason::Assignment => "the assignment changed".to_owned(),
        ChangeReason::Version => "hstar's version changed".to_owned(),
        ChangeReason::Infrastructure => {
            "no input changed, so an infrastructure error or a timeout affected one of the two runs"
                .to_owned()
        }
    }
}

/// Lists the `faults` that are not in `excluded` after `prefix`, or returns `None` if there are none.
fn format_difference(prefix: &str, faults: &[String], excluded: &[String]) -> Option<String> {
    let difference: Vec<&String> =
        faults.iter().filter(|fault| !excluded.contains(fault)).collect();
    (!difference.is_empty()).then(|| format!("{prefix} {}", format_list(difference)))
}

/// Formats `change` on one line.
fn format_change(change: &GradeChange) -> String {
    match change {
        GradeChange::Added(student) => format!("{student}: new in this run"),
        GradeChange::Removed(student) => format!("{student}: no longer among the submissions"),
        GradeChange::Modified { student, task, points, faults, reasons } => {
            let [old_score, new_score] = points.map(format_optional_score);
            let [old_faults, new_faults] = faults;
            let mut details: Vec<String> = reasons.iter().map(describe_reason).collect();
            details.extend(format_difference("no longer", old_faults, new_faults));
            details.extend(format_difference("now", new_faults, old_faults));
            format!("{student}, {task}: {old_score} -> {new_score} ({})", details.join("; "))
        }
    }
}

/// Formats at most `max_line_count` of `changes` since the previous run, with their reasons.
pub fn format_changes(changes: &[GradeChange], max_line_count: usize) -> String {
    if changes.is_empty() {
        return "\nNo grade has changed since the last run.\n".to_owned();
    }
    let lines: Vec<String> = changes.iter().map(format_change).collect();
    format_section("Changed since the last run", &lines, max_line_count)
}
