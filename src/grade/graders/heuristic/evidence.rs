//! Converts a counterexample to a finding with the state, the values, the map and code that reproduces it.

use crate::execution::{ErrorKind, ExecutionError};
use crate::grade::attribution::{find_fault, quote_error};
use crate::record::{
    CheckResult, Evidence, Fault, Finding, Label, Message, MessageId, Severity, Witness,
    WitnessKind, message,
};
use crate::text::{format_elided, format_number, format_thousands};

/// A longer path is printed with its middle elided.
const MAX_PATH_STATES: usize = 12;

/// Formats the states of one map for a student.
pub trait EvidenceFormatter {
    /// Returns true if the feedback must not reveal the map.
    fn is_hidden(&self) -> bool;

    /// Returns `state` in the form in which the student's code receives it.
    fn format_state(&self, state: &Label) -> String;

    /// Returns `state` in a short form for use in a path.
    fn format_path_state(&self, state: &Label) -> String {
        self.format_state(state)
    }

    /// Returns the map's name and a figure that highlights `witness`.
    fn describe_input(&self, witness: &Witness) -> Vec<Evidence>;

    /// Returns code that prints h for each state in `calls`, followed by that state's comment.
    fn build_repro(&self, calls: &[(&Label, String)]) -> Vec<Evidence>;

    /// Returns a hint about the likely cause of the violation in `check`.
    fn get_hint(&self, check: &CheckResult) -> Option<Message> {
        check.hint.clone()
    }
}

/// Returns the expected and the actual value of h on `witness`, whose states `format_state` formats.
pub fn describe_violation(witness: &Witness, format_state: impl Fn(&Label) -> String) -> Message {
    let state = format_state(&witness.state);
    let h = format_number(witness.h);
    match &witness.edge {
        Some((next, cost, next_h)) => message!(
            MessageId::HeuristicInconsistentEdge,
            state = state,
            h = h,
            next = format_state(next),
            next_h = format_number(*next_h),
            cost = format_number(*cost)
        ),
        None if witness.kind == WitnessKind::InvalidValue => {
            message!(MessageId::HeuristicInvalid, state = state, h = h)
        }
        None => message!(
            MessageId::HeuristicOverestimate,
            state = state,
            h = h,
            cost = format_number(witness.distance)
        ),
    }
}

/// Returns the number of violations in `check` that are of the same kind as `witness`.
fn describe_violation_count(witness: &Witness, check: &CheckResult) -> Message {
    if witness.edge.is_some() {
        return message!(
            MessageId::HeuristicEdges,
            count = format_thousands(check.inconsistent_edge_count),
            all = format_thousands(check.edge_count)
        );
    }
    message!(
        MessageId::HeuristicStates,
        count = format_thousands(check.overestimate_count + check.invalid_value_count),
        all = format_thousands(check.state_count)
    )
}

/// Returns the states on which to call the heuristic to reproduce `witness`, each with a Python
/// comment that gives the expected value.
fn list_repro_calls(witness: &Witness) -> Vec<(&Label, String)> {
    let Some((next, cost, next_h)) = &witness.edge else {
        return vec![(
            &witness.state,
            format!("  # 0 <= h <= {}", format_number(witness.distance)),
        )];
    };
    let next_h = format_number(*next_h);
    vec![
        (&witness.state, format!("  # <= {} + {next_h}", format_number(*cost))),
        (next, format!("  # {next_h}")),
    ]
}

/// Returns the finding for a `witness` whose value is an overestimate, negative, NaN or inconsistent.
pub fn build_value_finding(
    formatter: &dyn EvidenceFormatter,
    fault: Fault,
    witness: &Witness,
    check: &CheckResult,
) -> Finding {
    let violation = if witness.kind == WitnessKind::Overestimate && witness.path.len() == 1 {
        let state = formatter.format_state(&witness.state);
        message!(MessageId::HeuristicAtGoal, state = state, h = format_number(witness.h))
    } else {
        describe_violation(witness, |state| formatter.format_state(state))
    };
    let mut evidence = Vec::new();
    if witness.path.len() > 1 {
        let format_state = |state: &Label| formatter.format_path_state(state);
        let path = format_elided(&witness.path, MAX_PATH_STATES, " -> ", format_state);
        evidence.push(message!(MessageId::HeuristicPath, path = path).into());
    }
    evidence.push(describe_violation_count(witness, check).into());
    evidence.extend(formatter.build_repro(&list_repro_calls(witness)));
    let summary = formatter.get_hint(check).into_iter().chain([violation]).collect();
    Finding {
        input: formatter.describe_input(witness),
        is_hidden: formatter.is_hidden(),
        ..Finding::new(fault, Severity::Standard, summary, evidence)
    }
}

/// Returns the finding for a heuristic that failed with `error`, or returned different values, on the
/// state of `witness`.
pub fn build_error_finding(
    formatter: &dyn EvidenceFormatter,
    witness: &Witness,
    error: &ExecutionError,
    check: &CheckResult,
) -> Finding {
    let has_no_values = check.state_count == 0;
    let is_stub = has_no_values && error.kind == ErrorKind::ReturnedNone;
    let fault = if is_stub { Fault::NotImplemented } else { find_fault(error) };
    let severity = if has_no_values { Severity::Total } else { Severity::Standard };
    let state = formatter.format_state(&witness.state);
    let summary = match fault {
        Fault::ImpureHeuristic => message!(MessageId::HeuristicImpure, state = state),
        Fault::Timeout => message!(MessageId::CallTimeout, state = state),
        _ => message!(MessageId::CallFails, state = state, error = error.last_line()),
    };
    let mut evidence = vec![quote_error(error)];
    if fault != Fault::ImpureHeuristic {
        evidence.extend(formatter.build_repro(&[(&witness.state, String::new())]));
    }
    Finding {
        input: formatter.describe_input(witness),
        is_hidden: formatter.is_hidden(),
        ..Finding::new(fault, severity, vec![summary], evidence)
    }
}
