//! One student's plain-text feedback. It contains nothing about other students or about hidden maps.

use super::format::{format_heading, format_points};
use crate::record::{
    Evidence, Finding, Language, Message, MessageId, Rubric, StudentResult, TaskResult, TaskRubric,
    message,
};
use crate::report::messages::{render_message, render_paragraph};
use crate::text::escape_controls;

/// Renders each of `messages` on its own line.
fn format_lines(language: Language, messages: &[Message]) -> String {
    messages.iter().map(|message| render_message(language, message) + "\n").collect()
}

/// Formats `evidence` with one message on each line. Verbatim text is fenced and not indented, so that Python code
/// can be pasted.
fn format_evidence(language: Language, evidence: &[Evidence]) -> String {
    let format_item = |item: &Evidence| match item {
        Evidence::Message(message) => render_message(language, message) + "\n",
        Evidence::Verbatim(text) | Evidence::Figure(_, Some(text)) => {
            format!("```\n{}\n```\n", text.trim_end())
        }
        Evidence::Figure(_, None) => String::new(),
        Evidence::Expansions(_, messages) => format_lines(language, messages),
    };
    evidence.iter().map(format_item).collect()
}

/// Returns the explanation of `finding`: the assignment's custom text if it has one, and otherwise the default.
pub fn explain_fault(language: Language, finding: &Finding) -> String {
    match &finding.custom_explanation {
        Some(explanation) => explanation.clone(),
        None => render_message(language, &message!(finding.fault.get_explanation_id())),
    }
}

/// Returns the heading of `finding`, with the fault's name and its penalty.
pub fn format_finding_title(language: Language, finding: &Finding) -> String {
    let id = if finding.penalty > 0.0 {
        MessageId::FeedbackPenalty
    } else {
        MessageId::FeedbackNoPenalty
    };
    let points = format_points(finding.penalty);
    render_message(language, &message!(id, fault = finding.fault, points = points))
}

/// Formats `score` out of `max_points`. `None` is a withheld grade.
pub fn format_score(language: Language, score: Option<f64>, max_points: f64) -> String {
    match score {
        Some(score) => format!("{} / {}", format_points(score), format_points(max_points)),
        None => render_message(language, &message!(MessageId::FeedbackNotGraded)),
    }
}

/// Returns the status messages of `result`, which precede its findings.
pub fn format_notices(language: Language, result: &TaskResult) -> Vec<String> {
    let render_notice = |message| render_message(language, &message);
    let mut notices = Vec::new();
    if let Some((_, reason)) = &result.regrade {
        notices.push(render_notice(message!(MessageId::FeedbackRegraded, reason = reason)));
    } else if result.points.is_none() {
        notices.push(render_notice(message!(MessageId::FeedbackWithheld)));
        notices.push(render_paragraph(language, &result.review_flags));
    }
    if result.points.is_some() && result.findings.is_empty() {
        notices.push(render_notice(message!(MessageId::FeedbackCorrect)));
    }
    notices
}

/// Returns the remarks of `result`, except a `RemarkDemo` message or non-message evidence, such as a traceback,
/// that one of `earlier_results` also contains.
pub fn select_new_remarks(result: &TaskResult, earlier_results: &[TaskResult]) -> Vec<Evidence> {
    let is_duplicate = |remark: &Evidence| {
        !matches!(remark, Evidence::Message(message) if message.key != MessageId::RemarkDemo.key())
            && earlier_results.iter().any(|earlier| earlier.remarks.contains(remark))
    };
    result.remarks.iter().filter(|remark| !is_duplicate(remark)).cloned().collect()
}

/// Formats `finding`: its explanation, its input, the expected and the actual behaviour, and its evidence.
fn format_finding(language: Language, finding: &Finding) -> String {
    let heading = format_heading(&format_finding_title(language, finding), '-');
    let mut paragraphs = vec![heading + &explain_fault(language, finding) + "\n"];
    if finding.is_hidden {
        paragraphs.push(format_lines(language, &[message!(MessageId::FeedbackHidden)]));
    } else {
        paragraphs.extend([
            format_evidence(language, &finding.input),
            format_lines(language, &finding.summary),
            format_evidence(language, &finding.evidence),
        ]);
    }
    paragraphs.retain(|paragraph| !paragraph.trim().is_empty());
    paragraphs.join("\n")
}

/// Formats the feedback for `task`. `earlier_results` are the results of the preceding tasks.
pub fn format_task_feedback(
    language: Language,
    task: &TaskRubric,
    result: &TaskResult,
    earlier_results: &[TaskResult],
) -> String {
    let score = format_score(language, result.get_score(), task.points);
    let mut header = format_heading(&format!("{}: {score}", task.name), '=');
    header.extend(format_notices(language, result).into_iter().map(|notice| notice + "\n"));
    let mut sections = vec![header];
    sections.extend(result.findings.iter().map(|finding| format_finding(language, finding)));
    let remarks = select_new_remarks(result, earlier_results);
    if !remarks.is_empty() {
        let title = render_message(language, &message!(MessageId::FeedbackRemarks));
        sections.push(format_heading(&title, '-') + &format_evidence(language, &remarks));
    }
    sections.join("\n")
}

/// Formats the score of `student_result`, and for each task the findings with their evidence.
pub fn format_feedback(rubric: &Rubric, student_result: &StudentResult) -> String {
    let language = rubric.language;
    let title = message!(
        MessageId::FeedbackTitle,
        title = rubric.title,
        student = student_result.student,
        score = format_score(language, student_result.get_score(), rubric.get_max_points())
    );
    let results = &student_result.task_results;
    let mut sections = vec![format_lines(language, &[title])];
    for (index, task) in rubric.tasks.iter().enumerate() {
        sections.push(format_task_feedback(language, task, &results[index], &results[..index]));
    }
    escape_controls(&sections.join("\n")).into_owned()
}
