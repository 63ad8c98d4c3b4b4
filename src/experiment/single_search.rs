//! Converts the search of `hstar solve` to an experiment, so that it can be visualized in the same way.

use super::planned_map::{InstanceId, PlannedMap};
use super::planned_search::extract_optimum;
use super::{Plan, PlannedSearch};
use crate::batch::ResultCache;
use crate::check::CheckOptions;
use crate::error::Result;
use crate::input::Map;
use crate::record::{Experiment, Guarantee, InstanceRecord, Run};
use crate::search::SearchLimits;
use crate::space::{Space, with_space};
use crate::verify::{HeuristicProperty, ReferenceData, evaluate_run, get_guarantee};

impl Plan {
    /// Returns an experiment with the baseline and `run`, which is the result of `planned_search` on the first
    /// instance of `map` within `limits`.
    pub fn visualize_run(
        mut map: Map,
        planned_search: &PlannedSearch,
        run: Run,
        limits: SearchLimits,
    ) -> Result<Experiment> {
        map.instances.truncate(1);
        let mut plan = Self {
            limits,
            title: map.name.clone(),
            ..Self::from_checks(Vec::new(), CheckOptions::default())
        };
        let baseline = (!planned_search.settings.is_baseline).then(PlannedSearch::new_baseline);
        let is_too_large = with_space!(&*map.space, |space| space.is_too_large_to_enumerate());
        let runs = baseline.iter().map(|baseline| {
            baseline.run_instance(
                &map.space,
                &map.instances[0],
                &plan.get_search_limits(baseline, is_too_large),
            )
        });
        let mut runs: Vec<Run> = runs.chain([run]).collect();
        let searches: Vec<PlannedSearch> =
            baseline.into_iter().chain([planned_search.clone()]).collect();
        // The heuristic was not checked, so it counts as consistent only if that is proven.
        let classify_heuristic = |planned_search: &PlannedSearch| {
            let is_proven = planned_search.heuristic.as_ref().is_some_and(|heuristic| {
                with_space!(&*map.space, |space| heuristic.is_provably_consistent(space))
            });
            if is_proven { HeuristicProperty::Consistent } else { HeuristicProperty::Unverified }
        };
        let mut optimal_searches = searches.iter().zip(&runs).filter(|(planned_search, _)| {
            get_guarantee(&planned_search.config, classify_heuristic(planned_search))
                == Guarantee::Optimal
        });
        let optimum = optimal_searches.find_map(|(_, run)| extract_optimum(run));
        let reference_data = ReferenceData {
            tolerance: map.space.get_tolerance(),
            optimal_cost: optimum.as_ref().map(|optimum| optimum.cost),
            min_step_count: None,
            baseline_bounds: None,
        };
        for (run, planned_search) in runs.iter_mut().zip(&searches) {
            run.evaluation = Some(evaluate_run(
                run,
                &planned_search.config,
                classify_heuristic(planned_search),
                None,
                &reference_data,
            ));
        }
        let record = InstanceRecord {
            descriptor: map.identify_instance(&map.instances[0]),
            series: None,
            optimum,
            references: Vec::new(),
            runs,
            checks: Vec::new(),
            dominance: [].into(),
        };
        plan.maps.push(PlannedMap::new(map, Vec::new(), searches));
        let mut experiment =
            plan.build_experiment(vec![(InstanceId { map_index: 0, instance_index: 0 }, record)]);
        plan.add_visualizations(&mut experiment, &ResultCache::default()).map(|()| experiment)
    }
}
