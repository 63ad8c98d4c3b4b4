//! The TA's page: score statistics, fault frequencies, and the results that need manual review.

use std::cmp::Reverse;

use indexmap::IndexSet;
use maud::{Html, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::components::{render_inline_code, render_sections};
use super::document::{Audience, render_document};
use super::table::{HtmlCell, render_table, render_text_table};
use crate::record::{Fault, Rubric, StudentResult};
use crate::report::grading::feedback::explain_fault;
use crate::report::grading::format::{
    FEEDBACK_DIRECTORY, assign_file_stems, format_optional_score, format_points,
    format_review_reasons,
};
use crate::report::grading::statistics::{
    FaultGroup, ScoreStatistics, build_statistics_table, group_findings_by_fault,
    iter_penalized_findings,
};
use crate::report::text_table::Column;
use crate::text::{format_count, format_list, truncate_text};

/// The characters that are percent-encoded in a link to a student's page.
const LINK_ESCAPE_SET: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
/// The maximum number of student names that are always visible for a fault.
const MAX_VISIBLE_NAMES: usize = 8;
/// The maximum number of further names in a fault's collapsed list.
const MAX_COLLAPSED_NAMES: usize = 300;

struct ClassPage<'a> {
    rubric: &'a Rubric,
    student_results: &'a [StudentResult],
    /// The file name stem of each student's feedback.
    file_stems: hashbrown::HashMap<&'a str, String>,
    /// The faults, in order of decreasing frequency.
    fault_groups: Vec<FaultGroup<'a>>,
}

impl<'a> ClassPage<'a> {
    fn new(rubric: &'a Rubric, student_results: &'a [StudentResult]) -> Self {
        let names = student_results.iter().map(|result| result.student.as_str());
        let file_stems = names.zip(assign_file_stems(student_results)).collect();
        let mut fault_groups = group_findings_by_fault(rubric, student_results);
        fault_groups.sort_by_key(|group| Reverse(group.students.len()));
        Self { rubric, student_results, file_stems, fault_groups }
    }

    /// Renders the student's name as a link to the feedback for `student_result`.
    fn render_link(&self, student_result: &StudentResult) -> Html {
        let name = student_result.student.as_str();
        let file_stem = utf8_percent_encode(&self.file_stems[name], LINK_ESCAPE_SET);
        html! { a href={(FEEDBACK_DIRECTORY) "/" (file_stem) ".html"} { (name) } }
    }

    /// Returns the name and the score of `student_result` as the first cells of a row.
    fn build_student_cells(&self, student_result: &StudentResult) -> Vec<HtmlCell> {
        vec![
            HtmlCell::with_markup(student_result.student.clone(), self.render_link(student_result)),
            format_optional_score(student_result.get_score()).into(),
        ]
    }

    /// Returns the review flags of `student_result`, and a line for each task with a penalized unexplained fault.
    fn list_review_reasons(&self, student_result: &StudentResult) -> Vec<String> {
        let mut reasons = format_review_reasons(self.rubric, student_result);
        for (task, finding) in iter_penalized_findings(self.rubric, student_result) {
            if finding.fault == Fault::Unexplained {
                reasons.push(format!("{}: The failure matches no known fault.", task.name));
            }
        }
        reasons
    }

    /// Summarizes the scores, the most frequent fault, the withheld grades and the results to review.
    fn format_conclusion(&self) -> String {
        let student_count = self.student_results.len();
        let max_points = self.rubric.get_max_points();
        let scores = self.student_results.iter().filter_map(StudentResult::get_score);
        let withheld_count = student_count - scores.clone().count();
        let select_verb = |count| if count == 1 { "has" } else { "have" };
        let mut sentences = Vec::new();
        if let Some(statistics) = ScoreStatistics::from_scores(scores, max_points) {
            sentences.push(format!(
                "{} of {} {} the full score, and the median is {} of {}.",
                statistics.full_score_count,
                format_count(student_count, "student"),
                select_verb(statistics.full_score_count),
                format_points(statistics.median),
                format_points(max_points)
            ));
        }
        if let Some(group) = self.fault_groups.first().filter(|group| group.students.len() > 1) {
            sentences.push(format!(
                "The most frequent fault is `{}` in {} ({} students).",
                group.first_finding.fault,
                group.task_name,
                group.students.len()
            ));
        }
        if withheld_count > 0 {
            let students = format_count(withheld_count, "student");
            sentences.push(format!("{students} {} no grade yet.", select_verb(withheld_count)));
        }
        let needs_review = |result: &&StudentResult| !self.list_review_reasons(result).is_empty();
        sentences.push(match self.student_results.iter().filter(needs_review).count() {
            0 => "None needs manual review.".to_owned(),
            1 => "1 needs manual review.".to_owned(),
            count => format!("{count} need manual review."),
        });
        sentences.join(" ")
    }

    fn render_review_table(&self) -> Html {
        let mut rows = Vec::new();
        for student_result in self.student_results {
            let reasons = self.list_review_reasons(student_result);
            if reasons.is_empty() {
                continue;
            }
            let markup = html! { @for reason in &reasons { div { (render_inline_code(&truncate_text(reason, 400))) } } };
            let mut row = self.build_student_cells(student_result);
            row.push(HtmlCell::with_markup(reasons.join(" "), markup));
            rows.push(row);
        }
        let columns = [Column::Text("student"), Column::Number("score"), Column::Text("reason")];
        html! { @if !rows.is_empty() { (render_table(&columns, rows, true)) } }
    }

    /// Renders a histogram of the scores in bins of 10%, with a separate bin for the maximum score.
    fn render_score_histogram(&self) -> Html {
        let max_points = self.rubric.get_max_points();
        let mut counts = [0usize; 11];
        for score in self.student_results.iter().filter_map(StudentResult::get_score) {
            let decile = ((10.0 * score / max_points + 1e-9) as usize).min(9);
            counts[if score >= max_points { 10 } else { decile }] += 1;
        }
        let max_count = counts.into_iter().max().unwrap_or(0);
        html! {
            @if max_count > 0 {
                figure {
                    div.histogram { @for (bin, count) in counts.into_iter().enumerate() {
                        div {
                            b { @if count > 0 { (count) } }
                            i style={"height:" (count * 1000 / max_count / 6) "px"} {}
                            span { (10 * bin) "%" }
                        }
                    } }
                    figcaption.muted {
                        "Number of students by percentage of the " (format_points(max_points))
                        " points, rounded down to a multiple of 10%"
                    }
                }
            }
        }
    }

    /// Returns a cell with links to the first of `students`, and to further ones in a collapsed list.
    fn build_names_cell(&self, students: &[&StudentResult]) -> HtmlCell {
        let render_links = |students: &[&StudentResult]| {
            html! {
                @for (index, student_result) in students.iter().take(MAX_COLLAPSED_NAMES).enumerate() {
                    @if index > 0 { ", " }
                    (self.render_link(student_result))
                }
            }
        };
        let (visible, collapsed) = students.split_at(students.len().min(MAX_VISIBLE_NAMES));
        let markup = html! {
            (render_links(visible))
            @if !collapsed.is_empty() {
                details {
                    summary { (collapsed.len()) " more" }
                    (render_links(collapsed))
                    @if collapsed.len() > MAX_COLLAPSED_NAMES { ", and others in the table below" }
                }
            }
        };
        let text = visible.iter().map(|result| result.student.as_str()).collect();
        HtmlCell::with_markup(text, markup)
    }

    fn render_fault_table(&self) -> Html {
        let Some(most_frequent) = self.fault_groups.first() else { return html! {} };
        let rows = self.fault_groups.iter().map(|group| {
            let fault = group.first_finding.fault.to_string();
            let explanation = explain_fault(self.rubric.language, group.first_finding);
            let fault_markup = html! {
                b { (fault) }
                details.muted { summary { "Explanation for students" } (render_inline_code(&explanation)) }
            };
            let count = group.students.len();
            let bar_width = count * 100 / most_frequent.students.len();
            let count_markup = html! { (count) span.bar { i style={"width:" (bar_width) "%"} {} } };
            vec![
                HtmlCell::with_markup(fault, fault_markup),
                group.task_name.to_owned().into(),
                HtmlCell::with_markup(count.to_string(), count_markup),
                self.build_names_cell(&group.students),
            ]
        });
        let columns = [
            Column::Text("fault"),
            Column::Text("task"),
            Column::Number("students"),
            Column::Text("names"),
        ];
        html! { div.faults { (render_table(&columns, rows.collect(), true)) } }
    }

    /// Lists the distinct penalized faults of `student_result`, and whether it is late or regraded.
    fn format_fault_labels(&self, student_result: &StudentResult) -> String {
        let mut labels: IndexSet<String> = iter_penalized_findings(self.rubric, student_result)
            .map(|(_, finding)| finding.fault.to_string())
            .collect();
        if student_result.identity.is_late == Some(true) {
            labels.insert("(late)".to_owned());
        }
        if student_result.task_results.iter().any(|result| result.regrade.is_some()) {
            labels.insert("(regraded)".to_owned());
        }
        format_list(labels)
    }

    fn render_student_table(&self) -> Html {
        let has_task_columns = self.rubric.tasks.len() > 1;
        let mut columns = vec![Column::Text("student"), Column::Number("score")];
        if has_task_columns {
            columns.extend(self.rubric.tasks.iter().map(|task| Column::Number(&task.name)));
        }
        columns.push(Column::Text("faults"));
        let rows = self.student_results.iter().map(|student_result| {
            let mut row = self.build_student_cells(student_result);
            if has_task_columns {
                let results = student_result.task_results.iter();
                row.extend(results.map(|result| format_optional_score(result.get_score()).into()));
            }
            row.push(self.format_fault_labels(student_result).into());
            row
        });
        html! {
            p.muted { "Each name links to that student's feedback in the directory " (FEEDBACK_DIRECTORY) "/." }
            div.lazy { (render_table(&columns, rows.collect(), true)) }
        }
    }
}

/// Returns the TA's HTML page for `student_results`.
pub fn render_class_page(rubric: &Rubric, student_results: &[StudentResult]) -> String {
    let page = ClassPage::new(rubric, student_results);
    let sections = vec![
        ("Needs manual review", page.render_review_table()),
        ("Grades", page.render_score_histogram()),
        ("Faults", page.render_fault_table()),
        ("Students", page.render_student_table()),
    ];
    let body = html! {
        h1 { (rubric.title) }
        p.muted { (format_count(student_results.len(), "student")) ", " (format_count(rubric.tasks.len(), "task")) }
        p.conclusion { (render_inline_code(&page.format_conclusion())) }
        (render_text_table(build_statistics_table(rubric, student_results), true))
        (render_sections(sections))
    };
    render_document(&rubric.title, Audience::Ta, &body)
}
