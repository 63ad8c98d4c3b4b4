//! Runs the searches of one instance, and verifies them against its optimal cost and their guarantees.

use std::sync::Arc;

use rayon::prelude::*;

use super::planned_map::PlannedMap;
use super::planned_search::extract_optimum;
use super::{Plan, PlannedSearch};
use crate::batch::ResultCache;
use crate::check::{HeuristicAnalysis, KnownErrors};
use crate::error::Result;
use crate::heuristic::{BoundHeuristic, Heuristic, ZeroHeuristic};
use crate::record::{
    ExpansionBounds, Guarantee, InstanceRecord, Optimum, ReferenceCost, Run, Status,
};
use crate::search::{Algorithm, Query, SearchLimits};
use crate::verify::{
    HeuristicProperty, ReferenceData, compute_expansion_bounds, evaluate_run, find_min_step_count,
};

/// A search with at least this many expansions is also cached separately from its instance.
pub const MIN_CACHED_EXPANSIONS: u64 = 200_000;

impl Plan {
    /// Runs the searches of `planned_map` on the instance at `instance_index`. A long search is cached separately, so that its
    /// result remains valid when another search changes.
    pub(super) fn run_searches<S: KnownErrors>(
        &self,
        analysis: &HeuristicAnalysis<S>,
        planned_map: &PlannedMap,
        instance_index: usize,
        cache: &ResultCache,
    ) -> Result<Vec<Run>> {
        let space = analysis.distances.space;
        let instance = &planned_map.map.instances[instance_index];
        let query = instance.to_query();
        let run_or_load = |(search_index, planned_search): (usize, &PlannedSearch)| {
            let key = planned_map
                .cache_keys
                .get_search_key(search_index, instance)
                .filter(|_| !self.is_timed);
            if let Some(run) = key.and_then(|key| cache.get(key)) {
                return Ok(run);
            }
            let heuristic = planned_search
                .heuristic
                .as_ref()
                .map(|heuristic| analysis.get_fastest_form(heuristic));
            let run = planned_search.run_query(
                space,
                &query,
                heuristic,
                &self.get_search_limits(planned_search, space.is_too_large_to_enumerate()),
            );
            let key = key.filter(|_| {
                run.counts.expanded >= MIN_CACHED_EXPANSIONS
                    && run.failure.is_none()
                    && run.status != Status::InvalidHeuristic
            });
            key.map_or(Ok(()), |key| cache.insert(key, &run, true)).map(|()| run)
        };
        // On an enumerable space, each parallel search would allocate arrays of the space's size, in addition to h*.
        if space.is_too_large_to_enumerate() {
            planned_map.searches.par_iter().enumerate().map(run_or_load).collect()
        } else {
            planned_map.searches.iter().enumerate().map(run_or_load).collect()
        }
    }

    /// Returns the record of the instance at `instance_index` of `planned_map`, with the verified `runs`.
    pub(super) fn build_record<S: KnownErrors>(
        &self,
        analysis: &HeuristicAnalysis<S>,
        planned_map: &PlannedMap,
        instance_index: usize,
        mut runs: Vec<Run>,
    ) -> InstanceRecord {
        let space = analysis.distances.space;
        let instance = &planned_map.map.instances[instance_index];
        let query = instance.to_query();
        let optimum = instance
            .start
            .and_then(|_| self.find_optimum(analysis, &query, &planned_map.searches, &runs));
        let optimal_cost = optimum.as_ref().map(|optimum| optimum.cost);
        let bounds_cost = optimal_cost
            .filter(|_| !space.is_too_large_to_enumerate() && query.may_have_path(space));
        let max_expansions = SearchLimits::default().to_budget(space, Algorithm::Astar, true);
        let compute_bounds = |heuristic: &Heuristic| {
            let cost = bounds_cost.filter(|_| {
                analysis.get_proven_property(heuristic) >= HeuristicProperty::Admissible
            })?;
            compute_expansion_bounds(
                space,
                &query,
                &BoundHeuristic::new(space, analysis.get_fastest_form(heuristic), query.goals()),
                cost,
                max_expansions,
            )
        };
        let bounds_by_heuristic: Vec<Option<ExpansionBounds>> =
            planned_map.heuristics.iter().map(compute_bounds).collect();
        let is_solved_by_bfs =
            runs.iter().zip(&planned_map.searches).any(|(run, planned_search)| {
                planned_search.config.algorithm == Algorithm::Bfs && run.status == Status::Solved
            });
        let reference_data = ReferenceData {
            tolerance: space.scale().get_tolerance(),
            optimal_cost,
            min_step_count: is_solved_by_bfs.then(|| find_min_step_count(space, &query)).flatten(),
            baseline_bounds: bounds_cost.filter(|_| !runs.is_empty()).and_then(|cost| {
                compute_expansion_bounds(space, &query, &ZeroHeuristic, cost, max_expansions)
            }),
        };
        for (run, planned_search) in runs.iter_mut().zip(&planned_map.searches) {
            if let Some(heuristic) = &planned_search.heuristic {
                let heuristic_index =
                    planned_map.heuristics.iter().position(|other| other.name == heuristic.name);
                let bounds = heuristic_index
                    .map_or(reference_data.baseline_bounds, |heuristic_index| {
                        bounds_by_heuristic[heuristic_index]
                    });
                run.evaluation = Some(evaluate_run(
                    run,
                    &planned_search.config,
                    analysis.get_proven_property(heuristic),
                    bounds,
                    &reference_data,
                ));
            }
        }
        let build_reference =
            |source: &str, expected_cost: f64, absolute_tolerance: f64| ReferenceCost {
                source: source.to_owned(),
                cost: expected_cost,
                matches_optimum: optimal_cost.map(|cost| {
                    reference_data.tolerance.is_equal(cost, expected_cost)
                        || (expected_cost.is_finite()
                            && (cost - expected_cost).abs() <= absolute_tolerance)
                }),
            };
        // Published costs are rounded, some to two decimal places and some to six digits.
        let published_reference = instance.published_cost.map(|published_cost| {
            build_reference("published", published_cost, 0.0051 + 1e-5 * published_cost)
        });
        let answer_key_reference = planned_map
            .answer_key_costs
            .get(instance_index)
            .copied()
            .flatten()
            .map(|cost| build_reference("key", cost, 0.0));
        InstanceRecord {
            descriptor: planned_map.map.identify_instance(instance),
            series: planned_map.map.series.clone(),
            optimum,
            references: published_reference.into_iter().chain(answer_key_reference).collect(),
            runs,
            checks: analysis.checks.iter().cloned().zip(bounds_by_heuristic).collect(),
            dominance: Arc::clone(&analysis.dominance),
        }
    }

    /// Returns the limits of `planned_search`. The baseline cannot finish in a space that `is_too_large` to enumerate,
    /// so it has a lower expansion limit there.
    pub(super) fn get_search_limits(
        &self,
        planned_search: &PlannedSearch,
        is_too_large: bool,
    ) -> SearchLimits {
        let baseline_limit =
            self.limits.max_expansions.unwrap_or(u64::MAX).min(self.baseline_expansion_limit);
        if is_too_large && planned_search.settings.is_baseline {
            SearchLimits { max_expansions: Some(baseline_limit), ..self.limits }
        } else {
            self.limits
        }
    }

    /// Returns the optimal cost of `query`. It comes from h* if that covers the start state, or else from one of `runs`
    /// that is guaranteed to be optimal, or else from an additional search.
    fn find_optimum<S: KnownErrors>(
        &self,
        analysis: &HeuristicAnalysis<S>,
        query: &Query<S::State>,
        searches: &[PlannedSearch],
        runs: &[Run],
    ) -> Option<Optimum> {
        let space = analysis.distances.space;
        let h_star = if query.may_have_path(space) {
            analysis.distances.get_h_star(query.start)
        } else {
            Some(f64::INFINITY)
        };
        if h_star.is_some() || searches.is_empty() {
            return h_star.map(|cost| Optimum { cost, source: "h*".to_owned() });
        }
        let is_guaranteed_optimal = |planned_search: &PlannedSearch| {
            planned_search.heuristic.as_ref().is_some_and(|heuristic| {
                Guarantee::Optimal
                    == crate::verify::get_guarantee(
                        &planned_search.config,
                        analysis.get_proven_property(heuristic),
                    )
            })
        };
        let planned_optimum = searches
            .iter()
            .zip(runs)
            .filter(|(planned_search, _)| is_guaranteed_optimal(planned_search))
            .find_map(|(_, run)| extract_optimum(run));
        planned_optimum.or_else(|| {
            let reference_search = PlannedSearch::new_reference(space);
            extract_optimum(&reference_search.run_query(
                space,
                query,
                reference_search.heuristic.as_ref(),
                &self.limits,
            ))
        })
    }
}
