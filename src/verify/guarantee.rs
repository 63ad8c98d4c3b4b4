//! Compares the result of a search with the optimal cost and with the guarantee of its algorithm.

use crate::record::{ExpansionBounds, Guarantee, Run, RunEvaluation, Status};
use crate::search::SearchConfig;
use crate::search::algorithm::OrderCheck;
use crate::space::Tolerance;

/// The strongest property of a heuristic that a complete check or a proof has established.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum HeuristicProperty {
    /// No property is established.
    Unverified,
    /// The heuristic never overestimates.
    Admissible,
    /// The heuristic is admissible, and f never decreases along a path.
    Consistent,
}

/// Data about an instance that is computed independently of the evaluated search. `None` means unknown.
#[derive(Debug, Clone, Copy)]
pub struct ReferenceData {
    /// The tolerance for comparing costs.
    pub tolerance: Tolerance,
    /// The optimal cost, or infinity if there is no path.
    pub optimal_cost: Option<f64>,
    /// The minimum number of edges of any path.
    pub min_step_count: Option<usize>,
    /// The expansion bounds for h = 0.
    pub baseline_bounds: Option<ExpansionBounds>,
}

/// Returns the guarantee of `config` with a heuristic that has `property`.
pub fn get_guarantee(config: &SearchConfig, property: HeuristicProperty) -> Guarantee {
    let required = if config.reopens_nodes() {
        HeuristicProperty::Admissible
    } else {
        HeuristicProperty::Consistent
    };
    let spec = config.algorithm.get_spec();
    match spec.guarantee {
        _ if spec.is_informed && property < required => Guarantee::AnyPath,
        Guarantee::WithinWeight if config.weight() <= 1.0 => Guarantee::Optimal,
        guarantee => guarantee,
    }
}

/// Compares `run` with `reference`. It used `config` and a heuristic with `property` and the expansion `bounds`.
pub fn evaluate_run(
    run: &Run,
    config: &SearchConfig,
    property: HeuristicProperty,
    bounds: Option<ExpansionBounds>,
    reference: &ReferenceData,
) -> RunEvaluation {
    let guarantee = get_guarantee(config, property);
    let costs = reference
        .optimal_cost
        .filter(|_| run.status.is_finished())
        .map(|optimal_cost| (run.cost.unwrap_or(f64::INFINITY), optimal_cost));
    let tolerance = reference.tolerance;
    let meets_guarantee = |(cost, optimal_cost): (f64, f64)| {
        let is_valid = (run.status == Status::Solved) == cost.is_finite()
            && cost.is_finite() == optimal_cost.is_finite()
            && !tolerance.is_less(cost, optimal_cost);
        is_valid
            && match guarantee {
                Guarantee::Optimal => tolerance.is_equal(cost, optimal_cost),
                Guarantee::WithinWeight => !tolerance.is_less(config.weight() * optimal_cost, cost),
                Guarantee::FewestSteps => run.path_length == reference.min_step_count,
                Guarantee::AnyPath => true,
            }
    };
    let compute_ratio = |(cost, optimal_cost): (f64, f64)| {
        if tolerance.is_equal(cost, optimal_cost) { 1.0 } else { cost / optimal_cost }
    };
    let has_bounds = config.algorithm.get_spec().order_check == OrderCheck::ExpansionBounds;
    let distinct_count = run.counts.count_distinct_expanded().filter(|_| has_bounds);
    RunEvaluation {
        is_optimal: costs.map(|(cost, optimal_cost)| tolerance.is_equal(cost, optimal_cost)),
        cost_ratio: costs
            .filter(|(cost, _)| cost.is_finite())
            .map(compute_ratio)
            .filter(|ratio| ratio.is_finite()),
        guarantee,
        meets_guarantee: costs.map(meets_guarantee),
        expansion_bounds: bounds.filter(|_| has_bounds && guarantee == Guarantee::Optimal),
        exceeds_baseline: distinct_count
            .zip(reference.baseline_bounds)
            .map(|(distinct_count, bounds)| distinct_count > bounds.upper),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Algorithm;

    #[test]
    fn guarantee_depends_on_the_heuristic_and_on_reopening() {
        use Guarantee::{AnyPath, FewestSteps, Optimal, WithinWeight};
        use HeuristicProperty::{Admissible, Consistent, Unverified};
        let weighted = SearchConfig::new(Algorithm::WeightedAstar);
        for (config, expected) in [
            (SearchConfig::new(Algorithm::Astar), [AnyPath, Optimal, Optimal]),
            (SearchConfig::new(Algorithm::IdaStar), [AnyPath, Optimal, Optimal]),
            (SearchConfig::new(Algorithm::AstarClosed), [AnyPath, AnyPath, Optimal]),
            (SearchConfig::new(Algorithm::Ucs), [Optimal; 3]),
            (SearchConfig::new(Algorithm::Bfs), [FewestSteps; 3]),
            (SearchConfig::new(Algorithm::Greedy), [AnyPath; 3]),
            (weighted, [AnyPath, AnyPath, WithinWeight]),
            (weighted.with_reopen(true).unwrap(), [AnyPath, WithinWeight, WithinWeight]),
            (weighted.with_weight(1.0).unwrap(), [AnyPath, AnyPath, Optimal]),
        ] {
            let actual = [Unverified, Admissible, Consistent]
                .map(|property| get_guarantee(&config, property));
            assert_eq!(actual, expected, "{config:?}");
        }
    }
}
