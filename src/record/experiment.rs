//! The results of an experiment.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    CheckResult, Dominance, ExpansionBounds, InstanceDescriptor, Run, Status, Visualization,
    WitnessKind,
};

/// The parameter that varies within a family of generated maps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum SeriesParameter {
    /// The side length of a grid.
    Size,
    /// The solution length of a sliding-tile board.
    Depth,
}

/// The family of a generated map, and the map's parameter value.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Series {
    /// The family's name.
    pub family: String,
    /// The parameter that varies within the family.
    #[serde(rename = "axis")]
    pub parameter: SeriesParameter,
    /// This map's size or depth.
    pub value: u32,
}

/// The optimal path cost of an instance.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Optimum {
    /// The cost, which is infinite if there is no path.
    pub cost: f64,
    /// The source of the cost: `h*`, or the name of the search that found it.
    pub source: String,
}

/// An optimal cost from an external source.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReferenceCost {
    /// The source: `published` or `key`.
    pub source: String,
    /// The cost, which is infinite if the source states that there is no path.
    pub cost: f64,
    /// Whether `cost` equals the computed optimum, or `None` if the optimum is unknown.
    #[serde(rename = "held")]
    pub matches_optimum: Option<bool>,
}

/// One row of an answer key.
#[derive(Debug, Clone)]
pub struct AnswerKeyEntry {
    /// The instance.
    pub descriptor: InstanceDescriptor,
    /// A hash of the instance's content.
    pub fingerprint: String,
    /// The status of the search for the optimal cost.
    pub status: Status,
    /// The optimal cost, if there is a path.
    pub cost: Option<f64>,
}

/// All results for one instance.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct InstanceRecord {
    /// The instance.
    #[serde(rename = "subject")]
    pub descriptor: InstanceDescriptor,
    /// Its family, if it was generated.
    pub series: Option<Series>,
    /// The optimum, or `None` if no search found it within the limits.
    pub optimum: Option<Optimum>,
    /// The reference costs from published scenarios and answer keys.
    pub references: Vec<ReferenceCost>,
    /// The baseline run, followed by the runs of the spec's searches.
    pub runs: Vec<Run>,
    /// Each check result, shared by instances with the same goals, and its expansion bounds for this start state.
    pub checks: Vec<(Arc<CheckResult>, Option<ExpansionBounds>)>,
    /// The comparison of each pair of heuristics that were not found inadmissible.
    pub dominance: Arc<[Dominance]>,
}

impl InstanceRecord {
    /// Returns the baseline's number of expansions, or `None` if the baseline did not finish.
    pub fn get_baseline_expansion_count(&self) -> Option<u64> {
        self.runs
            .iter()
            .find(|run| run.settings.is_baseline && run.status.is_finished())
            .map(|run| run.counts.expanded)
    }

    /// Returns false if an infrastructure error or a wall-clock limit may have ended a check or a search.
    pub fn is_cacheable(&self) -> bool {
        let mut failures =
            self.checks.iter().filter_map(|(check, _)| check.find_execution_failure());
        failures.all(|failure| {
            !matches!(failure.kind, WitnessKind::OutOfTime | WitnessKind::Unavailable)
        }) && self.runs.iter().all(|run| run.status != Status::TimeLimit)
    }

    /// Returns the optimal cost, or `None` if it is unknown or there is no path.
    pub fn get_optimal_cost(&self) -> Option<f64> {
        self.optimum.as_ref().map(|optimum| optimum.cost).filter(|cost| cost.is_finite())
    }
}

/// The result of evaluating one expectation of the spec.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ExpectationResult {
    /// The expectation's line number in the spec.
    pub line: usize,
    /// The spec's description of the expectation.
    pub claim: Option<String>,
    /// The condition, as text.
    pub expected: String,
    /// The measured value, as text.
    #[serde(rename = "found")]
    pub actual: String,
    /// Whether the spec expects the condition to be false.
    #[serde(rename = "negated")]
    pub is_negated: bool,
    /// Whether the results match the expectation, including any negation.
    #[serde(rename = "held")]
    pub has_passed: bool,
}

/// The results of one spec.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Experiment {
    /// The title in charts and summaries.
    pub title: String,
    /// Each map's name, with a description of how its file was interpreted.
    pub maps: Vec<(String, String)>,
    /// The results for each instance, in the order of the spec.
    pub instances: Vec<InstanceRecord>,
    /// The result of each expectation, in the order of the spec.
    pub expectations: Vec<ExpectationResult>,
    /// Informational messages that do not indicate a failure.
    pub notes: Vec<String>,
    /// The visualized instances, in order of decreasing priority.
    #[serde(rename = "exhibits")]
    pub visualizations: Vec<Visualization>,
}

impl Experiment {
    /// Iterates over every run, with its instance.
    pub fn iter_runs(&self) -> impl Iterator<Item = (&InstanceRecord, &Run)> + Clone {
        self.instances
            .iter()
            .flat_map(|instance| instance.runs.iter().map(move |run| (instance, run)))
    }

    /// Iterates over every reference cost, with its instance.
    pub fn iter_references(
        &self,
    ) -> impl Iterator<Item = (&InstanceRecord, &ReferenceCost)> + Clone {
        self.instances.iter().flat_map(|instance| {
            instance.references.iter().map(move |reference| (instance, reference))
        })
    }

    /// Iterates over the runs that violated their algorithm's guarantee, with their instances.
    pub fn iter_guarantee_violations(
        &self,
    ) -> impl Iterator<Item = (&InstanceRecord, &Run)> + Clone {
        self.iter_runs().filter(|(_, run)| {
            run.evaluation.is_some_and(|evaluation| evaluation.meets_guarantee == Some(false))
        })
    }

    /// Returns true if no expectation, reference cost or guarantee failed.
    pub fn has_passed(&self) -> bool {
        self.expectations.iter().all(|expectation| expectation.has_passed)
            && self.iter_references().all(|(_, reference)| reference.matches_optimum != Some(false))
            && self.iter_guarantee_violations().next().is_none()
    }
}
