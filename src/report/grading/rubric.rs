//! The rubric for the handout: the requirements and preconditions of each task, and the penalty of each fault.

use std::fmt::Write;

use super::format::{format_heading, format_points};
use crate::record::{Criterion, Language, Message, MessageId, Rubric, message};
use crate::report::format::join_nonempty;
use crate::report::messages::render_message;
use crate::text::{escape_controls, format_list};

/// Renders each of `messages` as an item of a Markdown list.
fn format_bullet_list(language: Language, messages: &[Message]) -> String {
    messages
        .iter()
        .flat_map(|message| ["- ".to_owned(), render_message(language, message), "\n".to_owned()])
        .collect()
}

/// Formats `criterion` as a list item, with its faults grouped by decreasing penalty.
fn format_criterion(language: Language, criterion: &Criterion) -> String {
    let title = message!(
        MessageId::RubricCriterion,
        title = render_message(language, &criterion.title),
        points = format_points(criterion.points)
    );
    let mut text = format_bullet_list(language, &[title]);
    let mut penalties = criterion.penalties.clone();
    penalties.sort_by(|(_, first), (_, second)| second.total_cmp(first));
    for group in penalties.chunk_by(|(_, first), (_, second)| first == second) {
        let (_, penalty) = group[0];
        let faults = format_list(group.iter().map(|(fault, _)| fault));
        let line =
            message!(MessageId::RubricPenalty, points = format_points(penalty), faults = faults);
        let _ = writeln!(text, "  - {}", render_message(language, &line));
    }
    text
}

/// Formats `rubric` as text that is also valid Markdown.
pub fn format_rubric(rubric: &Rubric) -> String {
    let language = rubric.language;
    let format_title = |name: &str, max_points: f64, underline| {
        let title =
            message!(MessageId::RubricTitle, title = name, points = format_points(max_points));
        format_heading(&render_message(language, &title), underline)
    };
    let mut parts = vec![
        format_title(&rubric.title, rubric.get_max_points(), '='),
        format_bullet_list(language, &rubric.requirements),
    ];
    for task in &rubric.tasks {
        parts.extend([
            format_title(&task.name, task.points, '-'),
            format_bullet_list(language, &task.requirements),
            render_message(language, &message!(MessageId::RubricPenalties)) + "\n",
            task.criteria.iter().map(|criterion| format_criterion(language, criterion)).collect(),
        ]);
    }
    escape_controls(&join_nonempty(parts, "\n")).into_owned()
}
