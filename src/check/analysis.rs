//! Checks several heuristics against one h* table.

use std::sync::Arc;

use super::KnownErrors;
use super::hint::find_hint;
use super::sampling::add_samples;
use super::suboptimal_path::find_suboptimal_path;
use super::values::HeuristicValues;
use crate::execution::ExecutionError;
use crate::heuristic::{Heuristic, HeuristicDefinition};
use crate::record::{CheckResult, Dominance, Verdict};
use crate::space::{MAX_ENUMERATED_STATES, StateIndex};
use crate::verify::{DistanceTable, HeuristicProperty, compute_dominance, list_reachable_states};

/// The maximum number of witnesses of each kind in a check.
pub const MAX_WITNESS_COUNT: usize = 10;

/// The options of a heuristic check.
#[derive(Debug, Clone, Copy)]
pub struct CheckOptions {
    /// The maximum number of states of an implicit space for which h* is computed exactly.
    pub max_states: u64,
    /// True to search for a start from which an overestimate makes A* return a suboptimal path.
    pub finds_suboptimal_path: bool,
    /// True to exclude the states that are unreachable from every start.
    pub is_reachable_only: bool,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            max_states: MAX_ENUMERATED_STATES,
            finds_suboptimal_path: false,
            is_reachable_only: false,
        }
    }
}

/// Returns the states to check with their distances to `goals`. If the space is too large to enumerate and
/// one of `heuristics` is not provably consistent, sampled states are included.
pub fn build_distance_table<'a, S: KnownErrors>(
    space: &'a S,
    goals: &[S::State],
    starts: &[S::State],
    heuristics: &[Heuristic],
    options: CheckOptions,
) -> DistanceTable<'a, S> {
    let mut distances = DistanceTable::new(space, goals, options.max_states);
    if !distances.is_complete()
        && !space.is_partially_explored()
        && !heuristics.iter().all(|heuristic| heuristic.is_provably_consistent(space))
    {
        add_samples(&mut distances, goals, starts);
    }
    distances
}

/// The results of checking several heuristics for one set of goals.
pub struct HeuristicAnalysis<'a, S: KnownErrors> {
    /// The h* values, shared by all heuristics.
    pub distances: DistanceTable<'a, S>,
    /// The check of each heuristic, in input order.
    pub checks: Vec<Arc<CheckResult>>,
    /// For each heuristic, the error of its code, if it failed.
    pub errors: Vec<Option<ExecutionError>>,
    /// The dominance relation of each pair of heuristics that may be admissible.
    pub dominance: Arc<[Dominance]>,
    /// For each external heuristic that was evaluated completely, its values as a table.
    tabulated_heuristics: Vec<Option<Heuristic>>,
}

impl<'a, S: KnownErrors> HeuristicAnalysis<'a, S> {
    /// Checks `heuristics`, which must be defined on `space`. `starts` are the starts of instances with `goals`.
    pub fn new(
        space: &'a S,
        goals: &[S::State],
        starts: &[S::State],
        heuristics: &[Heuristic],
        options: CheckOptions,
    ) -> Self {
        let distances = build_distance_table(space, goals, starts, heuristics, options);
        // In an implicit space, the states that can reach a goal are exactly those reachable from a start.
        let reachable_states = (options.is_reachable_only && S::Index::IS_DENSE)
            .then(|| list_reachable_states(space, starts, usize::MAX));
        let mut checks = Vec::new();
        let mut dominance_pairs = Vec::new();
        let mut tabulated_heuristics = Vec::new();
        let mut errors = Vec::new();
        let mut unrefuted_heuristics: Vec<(&str, Vec<f64>)> = Vec::new();
        for heuristic in heuristics {
            let values = HeuristicValues::evaluate_heuristic(
                &distances,
                goals,
                heuristic,
                reachable_states.as_deref(),
            );
            errors.push(values.get_error().cloned());
            let mut check = values.check_values(&distances, goals, heuristic, MAX_WITNESS_COUNT);
            let tabulated_heuristic = values.to_table(&distances).map(|table| Heuristic {
                name: heuristic.name.clone(),
                definition: HeuristicDefinition::Table(Arc::new(table)),
            });
            if check.overestimate_count + check.inconsistent_edge_count > 0 {
                check.hint = find_hint(&distances, goals, heuristic, &values.by_id, &check);
            }
            if options.finds_suboptimal_path && check.overestimate_count > 0 {
                check.suboptimal_path = find_suboptimal_path(
                    &distances,
                    goals,
                    starts,
                    tabulated_heuristic.as_ref().unwrap_or(heuristic),
                    &values.by_id,
                );
            }
            if check.admissible != Verdict::No && values.is_complete() {
                let current = (heuristic.name.as_str(), values.by_id.as_slice());
                dominance_pairs.extend(unrefuted_heuristics.iter().map(
                    |(name, earlier_values)| {
                        compute_dominance(&distances, [(name, earlier_values), current])
                    },
                ));
                unrefuted_heuristics.push((&heuristic.name, values.by_id));
            }
            checks.push(Arc::new(check));
            tabulated_heuristics.push(tabulated_heuristic);
        }
        Self { distances, checks, errors, dominance: dominance_pairs.into(), tabulated_heuristics }
    }

    /// Returns the check of `heuristic`, or `None` if it was not analyzed.
    pub fn find_check(&self, heuristic: &Heuristic) -> Option<&CheckResult> {
        self.checks.iter().find(|check| check.heuristic == heuristic.name).map(Arc::as_ref)
    }

    /// Returns the tabulated form of `heuristic` if there is one, and otherwise `heuristic`.
    pub fn get_fastest_form<'h>(&'h self, heuristic: &'h Heuristic) -> &'h Heuristic {
        self.tabulated_heuristics
            .iter()
            .flatten()
            .find(|tabulated| tabulated.name == heuristic.name)
            .unwrap_or(heuristic)
    }

    /// Returns the strongest property of `heuristic` that its check or, if that is incomplete, a proof establishes.
    pub fn get_proven_property(&self, heuristic: &Heuristic) -> HeuristicProperty {
        match self.find_check(heuristic).map(|check| (check.admissible, check.consistent)) {
            Some((_, Verdict::Yes)) => HeuristicProperty::Consistent,
            Some((Verdict::Yes, _)) => HeuristicProperty::Admissible,
            None | Some((Verdict::Unknown, _))
                if heuristic.is_provably_consistent(self.distances.space) =>
            {
                HeuristicProperty::Consistent
            }
            _ => HeuristicProperty::Unverified,
        }
    }
}
