//! One student's HTML feedback. It contains nothing about other students or about hidden maps.

use std::cell::Cell;

use maud::{Html, html};

use super::components::{render_inline_code, render_legend};
use super::document::{Audience, render_document};
use super::table::{HtmlCell, render_table};
use crate::record::{
    Evidence, ExpansionComparison, Figure, Finding, Language, Message, MessageId, Rubric,
    StudentResult, message,
};
use crate::report::figure::Scene;
use crate::report::grading::feedback::{
    explain_fault, format_finding_title, format_notices, format_score, select_new_remarks,
};
use crate::report::messages::render_message;
use crate::report::text_table::Column;
use crate::text::format_list;

struct FeedbackPage {
    language: Language,
    /// The number of figures rendered, which makes their IDs unique.
    figure_count: Cell<usize>,
}

impl FeedbackPage {
    /// Renders the catalog entry `id`, which must have no placeholders.
    fn render_text(&self, id: MessageId) -> String {
        render_message(self.language, &message!(id))
    }

    /// Renders each line of `messages` on its own line.
    fn render_lines(&self, messages: &[Message]) -> Html {
        let texts: Vec<String> =
            messages.iter().map(|message| render_message(self.language, message)).collect();
        html! {
            @for (index, line) in texts.iter().flat_map(|text| text.lines()).enumerate() {
                @if index > 0 { br; "\n" }
                (render_inline_code(line))
            }
        }
    }

    /// Renders `figure` with `text` in a collapsed section, or only `text` if the figure cannot be drawn.
    fn render_figure(&self, figure: &Figure, text: Option<&str>) -> Html {
        let id = format!("map{}", self.figure_count.replace(self.figure_count.get() + 1));
        let text = text.map(|text| html! { pre { (text.trim_end()) } });
        let Some(panel) = Scene::draw_counterexample(figure, id, self.language) else {
            return text.unwrap_or_default();
        };
        html! {
            figure {
                (panel.render_svg(&self.render_text(MessageId::PageFigure)))
                (render_legend(&panel.legend, self.language))
            }
            @if let Some(text) = text { details { summary { (self.render_text(MessageId::PageAsText)) } (text) } }
        }
    }

    /// Renders the row at `index` of the table of `comparison`.
    fn render_expansion_row(&self, comparison: &ExpansionComparison, index: usize) -> Html {
        let step = comparison.first_step + index;
        let is_incorrect = comparison.first_incorrect_step == Some(step);
        let expected = comparison.expected.get(index);
        let actual = comparison.actual.get(index);
        let note = if actual.is_some() && actual == expected {
            MessageId::PageSuccessorError
        } else {
            MessageId::PageFirstError
        };
        html! {
            tr.incorrect[is_incorrect] {
                td.number { (step) }
                @if !comparison.expected.is_empty() { td { @if let Some(state) = expected { (state) } } }
                td { @if let Some(state) = actual { (state) } }
                td { @if is_incorrect { span.fail { (self.render_text(note)) } } }
            }
        }
    }

    /// Renders the expected and the actual expansion order of `comparison` as a table.
    fn render_expansions(&self, comparison: &ExpansionComparison) -> Html {
        let has_expected = !comparison.expected.is_empty();
        let [is_actual_truncated, is_expected_truncated] = comparison.is_truncated;
        let min_row_count =
            comparison.first_incorrect_step.map_or(0, |step| step + 1 - comparison.first_step);
        let row_count = comparison.actual.len().max(comparison.expected.len()).max(min_row_count);
        html! {
            div.scroll { table.steps {
                thead { tr {
                    th.number { (self.render_text(MessageId::PageStep)) }
                    @if has_expected { th { (self.render_text(MessageId::PageExpected)) } }
                    th { (self.render_text(MessageId::PageActual)) }
                    th {}
                } }
                tbody {
                    @for index in 0..row_count { (self.render_expansion_row(comparison, index)) }
                    @if is_actual_truncated || is_expected_truncated {
                        tr {
                            td {}
                            @if has_expected { td { @if is_expected_truncated { "…" } } }
                            td { @if is_actual_truncated { "…" } }
                            td {}
                        }
                    }
                }
            } }
            @if has_expected { p.muted { (self.render_text(MessageId::PageTies)) } }
        }
    }

    fn render_evidence(&self, evidence: &[Evidence]) -> Html {
        html! {
            @for item in evidence {
                @match item {
                    // This message accompanies the text form of a graph. The figure already shows every h.
                    Evidence::Message(message) if message.key == MessageId::InputOtherH.key() => {},
                    Evidence::Message(message) => p { (self.render_lines(std::slice::from_ref(message))) },
                    Evidence::Verbatim(text) => pre { (text.trim_end()) },
                    Evidence::Figure(figure, text) => (self.render_figure(figure, text.as_deref())),
                    Evidence::Expansions(comparison, _) => {
                        @if !comparison.actual.is_empty() { (self.render_expansions(comparison)) }
                    },
                }
            }
        }
    }

    /// Renders `finding`: its explanation, its input, the expected and the actual behaviour, and its evidence.
    fn render_finding(&self, finding: &Finding) -> Html {
        html! {
            h3 { (format_finding_title(self.language, finding)) }
            p { (render_inline_code(&explain_fault(self.language, finding))) }
            @if finding.is_hidden {
                p { (self.render_text(MessageId::FeedbackHidden)) }
            } @else {
                (self.render_evidence(&finding.input))
                p { strong { (self.render_lines(&finding.summary)) } }
                (self.render_evidence(&finding.evidence))
            }
        }
    }

    /// Renders the score and the penalized faults of each task, with a link to its section.
    fn render_task_table(&self, rubric: &Rubric, student_result: &StudentResult) -> Html {
        let results = rubric.tasks.iter().zip(&student_result.task_results);
        let rows = results.enumerate().map(|(index, (task, result))| {
            let link = html! { a href={"#task" (index)} { (task.name) } };
            vec![
                HtmlCell::with_markup(String::new(), link),
                format_score(self.language, result.get_score(), task.points).into(),
                format_list(result.iter_penalized_findings().map(|finding| finding.fault)).into(),
            ]
        });
        let [task_title, score_title, faults_title] =
            [MessageId::PageTask, MessageId::PageGrade, MessageId::PageFaults]
                .map(|id| self.render_text(id));
        let columns =
            [Column::Text(&task_title), Column::Number(&score_title), Column::Text(&faults_title)];
        render_table(&columns, rows.collect(), false)
    }
}

/// Returns the HTML feedback for `student_result`, in the language of `rubric`.
pub fn render_feedback_page(rubric: &Rubric, student_result: &StudentResult) -> String {
    let language = rubric.language;
    let results = &student_result.task_results;
    let page = FeedbackPage { language, figure_count: Cell::new(0) };
    let score = format_score(language, student_result.get_score(), rubric.get_max_points());
    let conclusion =
        message!(MessageId::PageScore, student = student_result.student, score = score);
    let body = html! {
        h1 { (rubric.title) }
        p.conclusion { (render_message(language, &conclusion)) }
        (page.render_task_table(rubric, student_result))
        @for (index, (task, result)) in rubric.tasks.iter().zip(results).enumerate() {
            section id={"task" (index)} {
                h2 { (task.name) ": " (format_score(language, result.get_score(), task.points)) }
                @for notice in format_notices(language, result) { p { (render_inline_code(&notice)) } }
                @for finding in &result.findings { (page.render_finding(finding)) }
                @let remarks = select_new_remarks(result, &results[..index]);
                @if !remarks.is_empty() {
                    h3 { (page.render_text(MessageId::FeedbackRemarks)) }
                    (page.render_evidence(&remarks))
                }
            }
        }
    };
    let title = format!("{}, {}", rubric.title, student_result.student);
    render_document(&title, Audience::Student(language), &body)
}
