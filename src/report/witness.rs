//! Describes the witnesses and the coverage of a heuristic check.

use std::fmt::Write;

use super::format::select_cost_formatter;
use crate::record::{CheckResult, Label, Witness, WitnessKind};
use crate::text::{format_cost, format_count, format_thousands};

/// Formats h applied to `state`: `h(A)` or `h(3, 0)`.
fn format_h_call(state: &Label) -> String {
    match state {
        Label::Name(name) => format!("h({name})"),
        Label::Cell(_) => format!("h{state}"),
        Label::Tour { cell, .. } => format!("h{}", Label::Cell(*cell)),
    }
}

/// Describes the violation or the execution failure of `witness` in a clause.
pub fn describe_witness(witness: &Witness) -> String {
    let state = &witness.state;
    if let Some(message) = &witness.message {
        return format!("on the state {state} {message}");
    }
    let h_call = format_h_call(state);
    if let Some((next, cost, next_h)) = &witness.edge {
        let format_value = select_cost_formatter(witness.h, cost + next_h);
        let [h, cost, next_h] = [witness.h, *cost, *next_h].map(format_value);
        let next_h_call = format_h_call(next);
        return format!(
            "the step from {state} to {next} costs {cost}, but {h_call} = {h} and {next_h_call} = {next_h}: {h} > {cost} + {next_h}"
        );
    }
    let format_value = select_cost_formatter(witness.h, witness.distance);
    let h = format_value(witness.h);
    let distance = format_value(witness.distance);
    let origin =
        if matches!(state, Label::Tour { .. }) { state.to_string() } else { "there".to_owned() };
    match witness.kind {
        WitnessKind::InvalidValue if witness.h.is_nan() => {
            format!("{h_call} is NaN, which is not a number")
        }
        WitnessKind::InvalidValue => {
            format!("{h_call} = {}, but h must not be negative", format_cost(witness.h))
        }
        _ if witness.path.len() == 1 => {
            format!("{state} is a goal, so {h_call} must be 0, but it is {h}")
        }
        _ if witness.is_exact => {
            format!("{h_call} = {h}, but the optimal cost from {origin} is h* = {distance}")
        }
        _ => format!("{h_call} = {h}, but a path from {origin} costs only {distance}"),
    }
}

/// Formats `h = 3, h* = 1`. If `is_exact` is false, `distance` is printed as an upper bound on h*.
pub fn format_h_and_h_star(h: f64, distance: f64, is_exact: bool) -> String {
    let format_value = select_cost_formatter(h, distance);
    let operator = if is_exact { "=" } else { "≤" };
    format!("h = {}, h* {operator} {}", format_value(h), format_value(distance))
}

/// Formats the tooltip of a heatmap for `state`.
pub fn format_sample(state: &Label, h: f64, h_star: f64) -> String {
    format!("{state}: {}", format_h_and_h_star(h, h_star, true))
}

/// Describes the states that `check` covered.
pub fn describe_coverage(check: &CheckResult) -> String {
    let states = format_count(check.state_count, "state");
    if check.is_exhaustive {
        return states;
    }
    let mut text = format!("the {states} examined");
    if let Some(total_count) = check.total_state_count {
        let total = u64::try_from(total_count)
            .map_or_else(|_| format!("{:.1e}", total_count as f64), format_thousands);
        let _ = write!(text, ", out of {total}");
    }
    if check.sampled_state_count > 0 && check.state_count > check.sampled_state_count {
        let _ = write!(
            text,
            ": those up to h* = {}, and {} sampled by random walks and searches",
            format_cost(check.max_h_star),
            format_thousands(check.sampled_state_count)
        );
    }
    text
}
