//! Infers how a best-first search handles duplicates, by comparing its results with the simulator's predictions.
//!
//! A fault is reported only if one faulty model is consistent with every small case, and predicts a failure.

use super::rules::{
    MatchContext, Matcher, find_matching_fault, iter_matchers, list_correct_policies,
    list_no_relaxation_policies,
};
use super::simulator::{
    DuplicatePolicy, PredictedOutcome, PriorityFunction, SearchModel, predict_search,
};
use super::verdict::{TestResult, Violation};
use crate::execution::ErrorKind;
use crate::executor::{Limit, SearchOutcome};
use crate::record::Fault;
use crate::search::algorithm::Reopening;

/// A result, with its order of first expansions if that is observable.
struct Observation<'a> {
    result: &'a TestResult,
    order: Option<Vec<u32>>,
}

impl Observation<'_> {
    /// Returns whether `model` with `policy` predicts this observation, or `None` if that cannot be decided.
    fn matches_model(&self, model: SearchModel, policy: DuplicatePolicy) -> Option<bool> {
        let result = self.result;
        let order = self.order.as_deref();
        // A process that is killed returns no log of its expansions.
        if result.has_exhausted_resources() && order.is_none_or(<[u32]>::is_empty) {
            return None;
        }
        let prediction = predict_search(&result.case, model, policy);
        let has_same_outcome = match (prediction.outcome, &result.trace.outcome) {
            (PredictedOutcome::Undetermined, _) => {
                return (!order?.starts_with(&prediction.order)).then_some(false);
            }
            (PredictedOutcome::Paths(paths), SearchOutcome::Path(actual)) => {
                paths.iter().flatten().any(|path| path == actual)
            }
            (PredictedOutcome::Paths(paths), _) => {
                let loops_forever = matches!(
                    result.violation,
                    Some(
                        Violation::LimitExceeded(Limit::Lines | Limit::Memory)
                            | Violation::Crash(ErrorKind::StackOverflow, _)
                    )
                );
                loops_forever && paths.contains(&None)
            }
            // The behavior on an empty frontier belongs to another fault.
            (PredictedOutcome::NoPath, _) => result.get_valid_path().is_none(),
        };
        Some(has_same_outcome && order.is_none_or(|order| prediction.order == order))
    }
}

/// Returns the small results of `context` that have no parallel edges.
fn list_observations(context: MatchContext<'_>) -> Vec<Observation<'_>> {
    let has_order = context.contract.has_observable_order();
    context
        .iter_small_results()
        .filter(|result| result.case.is_simple())
        .map(|result| Observation {
            result,
            order: has_order.then(|| result.list_first_expansions()),
        })
        .collect()
}

/// Returns true if `model` with one of `policies` predicts one of `failures` and contradicts none of `observations`.
fn explains_observations(
    model: SearchModel,
    policies: &[DuplicatePolicy],
    failures: &[&Observation],
    observations: &[Observation],
) -> bool {
    policies.iter().any(|&policy| {
        failures.iter().any(|failure| failure.matches_model(model, policy) == Some(true))
            && observations.iter().all(|other| other.matches_model(model, policy) != Some(false))
    })
}

/// Returns the first fault with a policy that, with `model`, explains `failures` and `observations`.
fn find_matching_policy(
    model: SearchModel,
    failures: &[&Observation],
    observations: &[Observation],
) -> Option<Fault> {
    find_matching_fault(|matcher| {
        matches!(matcher, Matcher::Policies(list_policies)
            if explains_observations(model, &list_policies(), failures, observations))
    })
}

/// Returns the fault whose policy predicts the orders and the paths in `context` where no correct policy does.
pub fn find_policy_fault(context: MatchContext) -> Option<Fault> {
    let observations = list_observations(context);
    let correct_policies =
        list_correct_policies(context.contract.get_spec().reopening != Reopening::Optional);
    [false, true].into_iter().find_map(|uses_pathmax| {
        let model = PriorityFunction { uses_pathmax, ..context.contract.get_priority() }.into();
        let contradicts_correct_policies = |observation: &&Observation| {
            let contradicts = |&policy| observation.matches_model(model, policy) == Some(false);
            correct_policies.iter().all(contradicts)
        };
        let failures: Vec<_> = observations.iter().filter(contradicts_correct_policies).collect();
        find_matching_policy(model, &failures, &observations)
    })
}

/// Returns the fault that predicts the paths in `context`, or `None` unless exactly one does.
pub fn find_fault_from_paths(context: MatchContext) -> Option<Fault> {
    let observations = list_observations(context);
    let failures: Vec<_> = observations
        .iter()
        .filter(|observation| observation.result.has_violation(&Violation::SuboptimalPath))
        .collect();
    let correct_priority = context.contract.get_priority();
    let policy_fault = find_matching_policy(correct_priority.into(), &failures, &observations);
    // A faulty model may be combined with a closed set or with a visited set. A visited set fixes the path to the
    // goal when it is generated, so on its own it returns the same paths as an early goal test.
    let mut policies = list_correct_policies(false);
    if policy_fault != Some(Fault::NoRelaxation) {
        policies.extend(list_no_relaxation_policies());
    }
    let explains_results =
        |model| explains_observations(model, &policies, &failures, &observations);
    let model_faults = iter_matchers().filter_map(|(fault, matcher)| {
        let Matcher::Models(list_models) = matcher else { return None };
        list_models(correct_priority).into_iter().any(explains_results).then_some(fault)
    });
    let mut faults = model_faults.chain(policy_fault);
    faults.next().filter(|_| faults.next().is_none())
}
