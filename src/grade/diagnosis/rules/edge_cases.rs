//! Recognizes the faults that one feature of the input triggers.

use super::rule::MatchContext;
use crate::execution::ErrorKind;
use crate::executor::Limit;
use crate::grade::diagnosis::preconditions::StateType;
use crate::grade::diagnosis::test_graph::CaseOrigin;
use crate::grade::diagnosis::verdict::{TestResult, Violation};

/// Returns true if `result` crashed with an error of `kind`.
pub fn has_crashed_with(result: &TestResult, kind: ErrorKind) -> bool {
    matches!(result.violation, Some(Violation::Crash(actual, _)) if actual == kind)
}

/// Returns true if `result` missed a path on a case whose states cannot be ordered.
pub fn misses_path_on_objects(result: &TestResult) -> bool {
    result.case.get_state_type() == StateType::Objects
        && result.has_violation(&Violation::MissedPath)
}

/// Returns true if `result` shows a tie crash that a bare `except` hides: the submission misses paths only on states
/// that cannot be ordered, and passes another such case.
pub fn has_suppressed_tie_crash(context: MatchContext, result: &TestResult) -> bool {
    let has_objects = |result: &TestResult| result.case.get_state_type() == StateType::Objects;
    let misses_path = |result: &&TestResult| result.has_violation(&Violation::MissedPath);
    misses_path(&result)
        && result.case.is_small()
        && context.iter_results().filter(misses_path).all(has_objects)
        && context.iter_results().any(|other| has_objects(other) && !other.is_failure())
}

/// Returns true if the case of `result` has the state 0, and the same graph passes with other integers.
pub fn passes_without_zero_state(context: MatchContext, result: &TestResult) -> bool {
    let is_control_case = |other: &&TestResult| {
        other.case.get_state_type() == StateType::Integers
            && !other.case.has_zero_state()
            && other.case.out_edges == result.case.out_edges
    };
    result.case.has_zero_state()
        && context.iter_results().find(is_control_case).is_some_and(|other| !other.is_failure())
}

/// Returns true if `result` exceeded the expansion limit. A program has no such limit, so any limit counts for it.
pub fn expands_too_many_states(context: MatchContext, result: &TestResult) -> bool {
    matches!(result.violation, Some(Violation::LimitExceeded(limit))
        if limit == Limit::Expansions || context.contract.capabilities.runs_in_fresh_process)
}

/// Returns true if `result` expanded too many states on a case with many duplicates, and no tree shows the same.
pub fn expands_duplicates(context: MatchContext, result: &TestResult) -> bool {
    let fails_on_similar_tree = |other: &TestResult| {
        expands_too_many_states(context, other)
            && other.case.is_tree()
            && other.case.is_solvable() == result.case.is_solvable()
    };
    expands_too_many_states(context, result)
        && matches!(result.case.origin, CaseOrigin::DuplicateStates)
        && !context.iter_results().any(fails_on_similar_tree)
}

/// Returns true if the failure in `result` is caused by the absence of a path.
pub fn mishandles_unreachable_goal(context: MatchContext, result: &TestResult) -> bool {
    !result.case.is_solvable()
        && !result.violation.as_ref().is_some_and(Violation::is_expansion_violation)
        // On a graph with duplicates, a general fault can cause the same failure.
        && (!context.has_general_fault || result.case.is_tree())
}

/// Returns true if the start state of `result` is a goal, and no other fault explains a failure on it.
pub fn starts_at_goal(context: MatchContext, result: &TestResult) -> bool {
    !context.is_start_is_goal_explained && result.case.is_goal(result.case.start)
}
