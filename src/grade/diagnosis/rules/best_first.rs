//! The faulty priorities and duplicate policies of a best-first search.

use crate::grade::diagnosis::simulator::RelaxationCondition::{
    self, Cheaper, CheaperToGoal, CheaperWithoutPush, Never, NewFBelowOldG, NewGBelowOldF,
};
use crate::grade::diagnosis::simulator::{
    CostTerm, DecreaseKey, DuplicatePolicy, ParentUpdate, PriorityFunction, SearchModel, StaleCheck,
};
use crate::grade::diagnosis::verdict::TestResult;

/// The weights that students commonly put on h.
const COMMON_WEIGHTS: [f64; 7] = [1.1, 1.2, 1.5, 2.0, 3.0, 5.0, 10.0];

/// The conditions for (open, closed) states that relax open states correctly. Only the first reopens.
const RELAXING_CONDITIONS: [(RelaxationCondition, RelaxationCondition); 3] =
    [(Cheaper, Cheaper), (Cheaper, Never), (Cheaper, CheaperWithoutPush)];

/// Returns the policies with `conditions` for (open, closed) states that are correct in all other respects.
fn list_policies(
    conditions: &[(RelaxationCondition, RelaxationCondition)],
) -> Vec<DuplicatePolicy> {
    let list_variants = |&(open, closed)| {
        [true, false].map(|uses_node_g| DuplicatePolicy {
            open,
            closed,
            decrease_key: DecreaseKey::PushDuplicate,
            stale_check: StaleCheck::GAboveStoredG,
            uses_node_g,
            parent_update: ParentUpdate::IfAccepted,
        })
    };
    conditions.iter().flat_map(list_variants).collect()
}

/// Returns the result of `set_value` for every combination of one of `policies` and one of `values`.
fn vary_policies<T: Copy>(
    policies: &[DuplicatePolicy],
    values: &[T],
    set_value: fn(DuplicatePolicy, T) -> DuplicatePolicy,
) -> Vec<DuplicatePolicy> {
    let list_variants = |&policy| values.iter().map(move |&value| set_value(policy, value));
    policies.iter().flat_map(list_variants).collect()
}

fn vary_stale_check(policies: &[DuplicatePolicy], checks: &[StaleCheck]) -> Vec<DuplicatePolicy> {
    vary_policies(policies, checks, |policy, stale_check| DuplicatePolicy { stale_check, ..policy })
}

/// Returns the correct policies. They include those without reopening unless `must_reopen` is true.
pub fn list_correct_policies(must_reopen: bool) -> Vec<DuplicatePolicy> {
    list_policies(if must_reopen { &RELAXING_CONDITIONS[..1] } else { &RELAXING_CONDITIONS })
}

pub fn list_no_reopening_policies() -> Vec<DuplicatePolicy> {
    list_policies(&RELAXING_CONDITIONS[1..])
}

pub fn list_no_relaxation_policies() -> Vec<DuplicatePolicy> {
    list_policies(&[
        (Never, Never),
        (Never, Cheaper),
        (Never, CheaperWithoutPush),
        (CheaperToGoal, Never),
    ])
}

pub fn list_wrong_parent_policies() -> Vec<DuplicatePolicy> {
    vary_policies(
        &list_policies(&RELAXING_CONDITIONS),
        &[ParentUpdate::IfNew, ParentUpdate::Always, ParentUpdate::IfAcceptedOrOpen],
        |policy, parent_update| DuplicatePolicy { parent_update, ..policy },
    )
}

pub fn list_stale_priority_policies() -> Vec<DuplicatePolicy> {
    use DecreaseKey::{Ignore, KeepPriority, OverwriteInHeap, OverwriteInList};
    let policies = vary_policies(
        &list_policies(&RELAXING_CONDITIONS),
        &[Ignore, KeepPriority, OverwriteInHeap, OverwriteInList],
        |policy, decrease_key| DuplicatePolicy { decrease_key, ..policy },
    );
    vary_stale_check(&policies, &[StaleCheck::GAboveStoredG, StaleCheck::Never])
}

/// Returns the policies that compare a g with an f, in the relaxation or in the stale check.
pub fn list_g_f_mixup_policies() -> Vec<DuplicatePolicy> {
    let conditions = [NewFBelowOldG, NewGBelowOldF]
        .map(|mixed| [(mixed, mixed), (mixed, Never), (mixed, Cheaper), (Cheaper, mixed)]);
    let in_relaxation = vary_stale_check(
        &list_policies(conditions.as_flattened()),
        &[StaleCheck::GAboveStoredG, StaleCheck::GDiffersFromStoredG, StaleCheck::Never],
    );
    let in_stale_check = vary_stale_check(
        &list_policies(&RELAXING_CONDITIONS),
        &[StaleCheck::FAboveStoredG, StaleCheck::FAboveStoredGExceptStart],
    );
    [in_relaxation, in_stale_check].concat()
}

/// Returns `correct` with `cost_term` in place of g, or `None` if it does not use g.
pub fn replace_g(correct: PriorityFunction, cost_term: CostTerm) -> Option<PriorityFunction> {
    correct.uses_g().then_some(PriorityFunction { cost_term, ..correct })
}

/// Returns the model that has `cost_term` in place of the g in `correct`, or no model unless `correct` uses g and h.
pub fn list_informed_models(correct: PriorityFunction, cost_term: CostTerm) -> Vec<SearchModel> {
    if correct.uses_g_and_h() { vec![correct.with_cost_term(cost_term).into()] } else { Vec::new() }
}

/// Returns a model for each of `COMMON_WEIGHTS`, or no model unless `correct` uses g and h.
pub fn list_inflated_models(correct: PriorityFunction) -> Vec<SearchModel> {
    let weights: &[f64] = if correct.uses_g_and_h() { &COMMON_WEIGHTS } else { &[] };
    weights.iter().map(|&h_weight| PriorityFunction { h_weight, ..correct }.into()).collect()
}

/// Returns true if the last expansion of `result` is the first that generates a goal.
pub fn stops_at_first_generated_goal(result: &TestResult) -> bool {
    let expansions = result.list_first_expansions();
    let first_index = expansions.iter().position(|&state| result.case.has_goal_successor(state));
    first_index.is_some_and(|index| index + 1 == expansions.len())
}
