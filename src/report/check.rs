//! Formats the output of `hstar check`: each heuristic's verdicts with their witnesses.

use std::fmt::Write;

use super::aggregate::group_checks;
use super::check_summary::build_verdict_table;
use super::dominance::{describe_dominance, format_dominance_summary};
use super::format::{MapRenderer, format_goals, format_path, join_nonempty, select_cost_formatter};
use super::messages::render_english;
use super::witness::{describe_coverage, describe_witness};
use crate::record::{
    CheckResult, ExpansionBounds, InstanceRecord, Label, SuboptimalPath, Verdict, Witness,
    WitnessKind,
};
use crate::text::{format_count, format_number, format_thousands};

/// Returns the map with `witness` marked and a legend, or `None` if `draw_map` has no map.
fn draw_witness(witness: &Witness, goals: &[Label], draw_map: MapRenderer) -> Option<String> {
    let next = witness.edge.as_ref().map(|(next, ..)| next);
    let mut markers: Vec<(&Label, char)> = witness.path.iter().map(|state| (state, '*')).collect();
    let mut legend = format!("X is {}", witness.state);
    markers.push((&witness.state, 'X'));
    if let Some(next) = next {
        markers.push((next, 'Y'));
        let _ = write!(legend, ", Y is {next}");
    }
    for goal in witness.path.last().map_or(goals, std::slice::from_ref) {
        if *goal != witness.state && Some(goal) != next {
            markers.push((goal, 'G'));
        }
    }
    let drawing = draw_map(&markers)?;
    let is_tour = matches!(witness.state, Label::Tour { .. });
    for (marker, description) in [('*', "the path"), ('T', "a target"), ('G', "the goal")] {
        if drawing.contains(marker) && (marker != 'T' || is_tour) {
            let _ = write!(legend, ", {marker} {description}");
        }
    }
    Some(format!("\n{drawing}{legend}\n\n"))
}

/// Indents each non-empty line of `text` by four spaces.
fn indent_lines(text: &str) -> String {
    text.lines()
        .map(|line| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") })
        .collect()
}

/// Formats `witness` as an indented paragraph with its path, followed by `drawing` if that is `Some`.
fn format_witness(witness: &Witness, drawing: Option<String>) -> String {
    let mut text = describe_witness(witness) + if witness.message.is_some() { "\n" } else { ".\n" };
    if witness.path.len() > 1 {
        let label = if witness.is_exact { "An optimal path" } else { "The path" };
        let _ = writeln!(text, "{label}: {}", format_path(&witness.path, 12));
    }
    text.extend(drawing);
    indent_lines(&text)
}

/// Formats both paths of `example` as an indented paragraph.
fn format_suboptimal_path(example: &SuboptimalPath) -> String {
    let (returned_cost, returned_path) = &example.found;
    let (cheaper_cost, cheaper_path) = &example.cheaper;
    let format_value = select_cost_formatter(*returned_cost, *cheaper_cost);
    indent_lines(&format!(
        "With this heuristic A* returns a suboptimal path from {}:\n  returned: {}, with cost {}\n  cheaper:  {}, with cost {}\n",
        returned_path[0],
        format_path(returned_path, 16),
        format_value(*returned_cost),
        format_path(cheaper_path, 16),
        format_value(*cheaper_cost)
    ))
}

/// Returns the reason for the admissibility verdict of `check`.
fn explain_admissibility(check: &CheckResult) -> String {
    let coverage = describe_coverage(check);
    let mut violations = Vec::new();
    if check.overestimate_count > 0 {
        violations.push(format!("overestimates on {}", format_thousands(check.overestimate_count)));
    }
    if check.invalid_value_count > 0 {
        let count = format_thousands(check.invalid_value_count);
        violations.push(format!("is negative or NaN on {count}"));
    }
    match check.admissible {
        Verdict::Yes => format!("0 <= h <= h* on all {}", format_count(check.state_count, "state")),
        Verdict::Unknown => format!("no violation on {coverage}"),
        Verdict::No if violations.is_empty() => "its code failed".to_owned(),
        Verdict::No => format!("it {} of {coverage}", violations.join(" and ")),
    }
}

/// Returns the reason for the consistency verdict of `check`.
fn explain_consistency(check: &CheckResult) -> String {
    let edges = format_count(check.edge_count, "edge");
    match (check.consistent, check.inconsistent_edge_count) {
        (Verdict::Yes, _) => format!("h(n) <= c + h(n') on all {edges}"),
        (Verdict::Unknown, _) => format!("no violation on their {edges}"),
        (Verdict::No, 0) => "for the same reason".to_owned(),
        (Verdict::No, count) => {
            format!(
                "h decreases by more than the step cost on {} of {edges}",
                format_thousands(count)
            )
        }
    }
}

/// Describes `factor`, the largest admissible multiple of h. It is an upper bound unless `is_exhaustive` is true.
fn describe_admissible_factor(factor: f64, is_exhaustive: bool) -> String {
    if factor == 0.0 {
        return "no positive factor makes it admissible".to_owned();
    }
    let qualifier = if is_exhaustive { "" } else { "at most " };
    format!("largest factor that keeps it admissible: {qualifier}{}", format_number(factor))
}

/// Describes `bounds`, and omits a lower bound of 0, which is uninformative.
fn describe_expansion_bounds(bounds: ExpansionBounds) -> String {
    let qualifier = match bounds.lower {
        lower if lower == bounds.upper => "exactly".to_owned(),
        0 => "at most".to_owned(),
        lower => format!("between {} and", format_thousands(lower)),
    };
    let states = format_count(bounds.upper, "distinct state");
    format!("with any tie-breaking rule, A* expands {qualifier} {states} from this start")
}

/// Formats the verdicts of `check` with its first witnesses, of which one is drawn with `draw_map`.
fn format_verdicts(
    check: &CheckResult,
    bounds: Option<ExpansionBounds>,
    goals: &[Label],
    draw_map: MapRenderer,
) -> String {
    let mut text = format!("{}\n", check.heuristic);
    let _ = writeln!(text, "  admissible: {} ({})", check.admissible, explain_admissibility(check));
    if let Some(failure) = check.find_execution_failure() {
        text += &format_witness(failure, None);
    }
    let state_witness = check.find_state_witness();
    if let Some(witness) = state_witness {
        text += &format_witness(witness, draw_witness(witness, goals, draw_map));
    }
    if let Some(example) = &check.suboptimal_path {
        text += &format_suboptimal_path(example);
    }
    let _ = writeln!(text, "  consistent: {} ({})", check.consistent, explain_consistency(check));
    if let Some(witness) = check.find_witness(WitnessKind::InconsistentEdge) {
        let drawing =
            if state_witness.is_none() { draw_witness(witness, goals, draw_map) } else { None };
        text += &format_witness(witness, drawing);
    }
    if let Some(hint) = &check.hint {
        let _ = writeln!(text, "  advice: {}", render_english(hint));
    }
    if let Some(factor) = check.max_admissible_factor {
        let _ = writeln!(text, "  {}", describe_admissible_factor(factor, check.is_exhaustive));
    }
    if let Some(mean) = check.informedness {
        let _ = writeln!(text, "  mean h/h*: {mean:.3}");
    }
    if let Some(bounds) = bounds {
        let _ = writeln!(text, "  {}", describe_expansion_bounds(bounds));
    }
    text
}

/// Formats the checks of `records`, which are on one map. If their goals differ, it returns a table of the
/// verdicts and explains the first failure of each heuristic.
pub fn format_checks(records: &[InstanceRecord], draw_map: MapRenderer) -> String {
    let first = &records[0];
    let mut parts = Vec::new();
    if records.iter().all(|record| record.descriptor.goals == first.descriptor.goals) {
        let goals = &first.descriptor.goals;
        parts.push(format!("toward {}\n", format_goals(goals)));
        for (check, bounds) in &first.checks {
            let bounds = bounds.filter(|_| records.len() == 1);
            parts.push(format_verdicts(check, bounds, goals, draw_map));
        }
        let relations = first.dominance.iter().map(|pair| describe_dominance(pair, "") + "\n");
        parts.push(relations.collect());
    } else {
        parts.push(format!("{}\n", format_count(records.len(), "instance")));
        parts.push(build_verdict_table(records, false).into_text());
        for checks in group_checks(records, true).values() {
            let first_failure = checks
                .iter()
                .find(|(_, check)| check.admissible == Verdict::No)
                .or(checks.iter().find(|(_, check)| check.consistent == Verdict::No));
            if let Some((record, check)) = first_failure {
                let goals = &record.descriptor.goals;
                parts.push(format!(
                    "instance {}, toward {}: {}",
                    record.descriptor.instance,
                    format_goals(goals),
                    format_verdicts(check, None, goals, draw_map)
                ));
            }
        }
        parts.push(format_dominance_summary(records));
    }
    join_nonempty(parts, "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expansion_bounds_omit_zero_lower_bound() {
        for (lower, upper, expected) in [
            (0, 12, "expands at most 12 distinct states"),
            (3, 1200, "expands between 3 and 1,200 distinct states"),
            (1, 1, "expands exactly 1 distinct state from"),
        ] {
            let text = describe_expansion_bounds(ExpansionBounds { lower, upper });
            assert!(text.contains(expected), "{text}");
        }
    }
}
