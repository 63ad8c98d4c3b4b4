//! Formats the trace of a search as a table with one row for each step.

use std::fmt::Write;

use super::format::join_nonempty;
use super::text_table::{Column, TextTable};
use crate::record::{SearchSettings, SuccessorStatus, Trace, TraceStep, TracedSuccessor};
use crate::text::{format_cost, format_count, format_list, format_thousands};

/// The values that the table shows for a successor.
#[derive(Clone, Copy)]
enum PriorityFormat {
    G,
    H,
    Sum,
    WeightedSum(f64),
}

impl PriorityFormat {
    fn from_settings(settings: &SearchSettings) -> Self {
        match settings.algorithm.as_str() {
            "greedy" => Self::H,
            _ if !settings.is_informed => Self::G,
            _ => settings.weight.map_or(Self::Sum, Self::WeightedSum),
        }
    }

    fn get_column_title(self) -> &'static str {
        match self {
            Self::G => "Successors, g",
            Self::H => "Successors, h",
            Self::Sum => "Successors, g + h = f",
            Self::WeightedSum(_) => "Successors, g + w*h = f",
        }
    }

    fn format_priority(self, successor: &TracedSuccessor) -> String {
        let [g, h, f] = [successor.g, successor.h, successor.f].map(format_cost);
        match self {
            Self::G => g,
            Self::H => h,
            Self::Sum => format!("{g}+{h}={f}"),
            Self::WeightedSum(weight) => format!("{g}+{}*{h}={f}", format_cost(weight)),
        }
    }
}

/// Lists the successors of `step` with their priorities: first the queued ones, and then the discarded ones.
pub fn format_successors(step: &TraceStep, settings: &SearchSettings) -> String {
    if step.is_goal {
        return "goal".to_owned();
    }
    let priority_format = PriorityFormat::from_settings(settings);
    let describe_successor = |successor: &TracedSuccessor| {
        let status = match successor.status {
            SuccessorStatus::Queued => "",
            SuccessorStatus::Reopened => " (reopened)",
            SuccessorStatus::NoImprovement => " is no improvement",
            SuccessorStatus::Closed => " is already closed",
            SuccessorStatus::BeyondBound => " exceeds the bound",
            SuccessorStatus::OnPath => " is on the current path",
        };
        format!("{} {}{status}", successor.state, priority_format.format_priority(successor))
    };
    let (queued, discarded): (Vec<_>, Vec<_>) =
        step.successors.iter().partition(|successor| successor.status.is_queued());
    let lists = [queued, discarded]
        .map(|successors| format_list(successors.into_iter().map(describe_successor)));
    join_nonempty(lists, "; ")
}

/// Lists as many frontier entries of `step` as fit on a line, with their priorities if `with_priorities` is true.
fn format_frontier(step: &TraceStep, with_priorities: bool) -> String {
    const MAX_WIDTH: usize = 90;
    let mut text = String::new();
    let mut listed_count = 0;
    for (state, priority) in &step.frontier {
        if text.len() > MAX_WIDTH {
            break;
        }
        let _ = write!(text, "{}{state}", if listed_count == 0 { "" } else { ", " });
        if with_priorities {
            let _ = write!(text, " {}", format_cost(*priority));
        }
        listed_count += 1;
    }
    if listed_count < step.frontier_size {
        let omitted_count = (step.frontier_size - listed_count) as u64;
        let _ = write!(text, " and {} more", format_thousands(omitted_count));
    }
    text
}

/// Returns the IDA* bound or the bidirectional search direction of `step`, or `None` for other algorithms.
fn format_phase(step: &TraceStep) -> Option<String> {
    step.bound.map(format_cost).or(step.direction.map(|direction| direction.to_string()))
}

/// Returns a table with one row for each step of `trace`, which must not be empty.
pub fn build_trace_table(trace: &Trace, settings: &SearchSettings) -> TextTable {
    let successors_title = PriorityFormat::from_settings(settings).get_column_title();
    let mut titles = vec!["Popped", successors_title, "Frontier afterwards"];
    if format_phase(&trace.steps[0]).is_some() {
        titles.insert(0, if trace.bounds.is_empty() { "Direction" } else { "Bound" });
    }
    let rows = trace.steps.iter().map(|step| {
        let cells = [
            step.state.to_string(),
            format_successors(step, settings),
            format_frontier(step, settings.has_priorities()),
        ];
        format_phase(step).into_iter().chain(cells).collect()
    });
    TextTable::new(titles.into_iter().map(Column::Text), rows)
}

/// Formats the table of `trace` for a terminal, followed by the IDA* bounds if there are any.
pub fn format_trace(trace: &Trace, settings: &SearchSettings) -> String {
    let mut text = build_trace_table(trace, settings).into_text();
    if trace.is_truncated {
        let steps = format_count(trace.steps.len(), "step");
        let _ = writeln!(text, "(the first {steps}; `--trace-steps` shows more)");
    }
    if !trace.bounds.is_empty() {
        let bounds = format_list(trace.bounds.iter().copied().map(format_cost));
        let _ = writeln!(text, "\nbounds: {bounds}");
    }
    text
}
