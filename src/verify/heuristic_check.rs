//! Checks admissibility on each state and consistency on each edge.

use super::DistanceTable;
use crate::heuristic::HeuristicFunction;
use crate::record::{CheckResult, Verdict, Witness, WitnessKind};
use crate::space::{
    CostBound, Space, StateFormat, StateIndex, SuccessorFilter, SuccessorVisitor, Tolerance,
};

/// The placeholder for a value that was not evaluated. No arithmetic produces this NaN.
pub const NOT_EVALUATED: f64 = f64::from_bits(u64::MAX);

/// Returns true unless `value` is [`NOT_EVALUATED`].
pub fn is_evaluated(value: f64) -> bool {
    value.to_bits() != u64::MAX
}

/// Returns a margin for `h` that is far below both the tolerance and 1. A well-informed heuristic is within
/// this margin of a violation on most states and edges, which can then be skipped without the full comparison.
#[inline(always)]
fn get_rounding_margin(h: f64) -> f64 {
    let relative = 1e-13 * h.abs();
    if relative < 0.25 { relative } else { 0.25 }
}

/// Returns the kind of admissibility violation of `h` given `h_star`, or `None` if `h` is admissible.
#[inline(always)]
pub fn classify_value(tolerance: Tolerance, h: f64, h_star: f64) -> Option<WitnessKind> {
    if h.is_nan() || tolerance.is_less(h, 0.0) {
        return Some(WitnessKind::InvalidValue);
    }
    (h - get_rounding_margin(h) > h_star && tolerance.is_less(h_star, h))
        .then_some(WitnessKind::Overestimate)
}

/// A violation on a state, or on one of its outgoing edges.
#[derive(Clone, Copy)]
struct Violation {
    h_star: f64,
    excess: f64,
    state_id: u32,
    /// The id of the edge's target, and the edge's cost.
    edge: Option<(u32, f64)>,
}

impl Violation {
    /// Returns true if this violation is nearer to the goal than `other`, and so easier to verify by hand.
    /// At equal distance, the larger excess is preferred.
    fn is_simpler_than(&self, other: &Self) -> bool {
        (self.h_star, -self.excess) < (other.h_star, -other.excess)
    }
}

/// Counts the violations of one kind and keeps the simplest ones.
struct ViolationCollector {
    count: u64,
    max_witness_count: usize,
    simplest: Vec<Violation>,
}

impl ViolationCollector {
    fn add_violation(&mut self, violation: Violation) {
        self.count += 1;
        if self
            .simplest
            .get(self.max_witness_count - 1)
            .is_none_or(|last| violation.is_simpler_than(last))
        {
            let index = self.simplest.partition_point(|other| !violation.is_simpler_than(other));
            self.simplest.insert(index, violation);
            self.simplest.truncate(self.max_witness_count);
        }
    }
}

/// Checks consistency on the outgoing edges of one state.
struct ConsistencyChecker<'a, S: Space, H> {
    /// The heuristic, if evaluating it is faster than looking up a state in `values`.
    direct_heuristic: Option<&'a H>,
    distances: &'a DistanceTable<'a, S>,
    values: &'a [f64],
    state_id: u32,
    h: f64,
    /// For a dense index, each value scaled and negated, which is the form that a `SuccessorFilter` compares.
    negated_values: &'a [f64],
    scale_factor: f64,
    inconsistent: &'a mut ViolationCollector,
}

impl<S: Space, H: HeuristicFunction<S::State>> SuccessorVisitor<S::State>
    for ConsistencyChecker<'_, S, H>
{
    #[inline(always)]
    fn get_filter(&self) -> Option<SuccessorFilter<'_, impl CostBound>> {
        self.negated_values.get(self.state_id as usize).map(|&negated_h| SuccessorFilter {
            source_cost: negated_h + get_rounding_margin(self.h) * self.scale_factor,
            bounds: self.negated_values,
        })
    }

    #[inline(always)]
    fn visit_successor(&mut self, next: S::State, scaled_cost: f64) {
        let scale = self.distances.space.scale();
        let cost = scale.unscale_cost(scaled_cost);
        let parent = (self.distances.get_state(self.state_id), self.h);
        if self.direct_heuristic.is_some_and(|heuristic| {
            self.h <= cost + heuristic.estimate_cost_incrementally(parent, next)
        }) {
            return;
        }
        let Some(id) = self.distances.find_id(next) else { return };
        let bound = cost + self.values[id as usize];
        if scale.get_tolerance().is_less(bound, self.h) {
            let h_star = self.distances.get_distance(self.state_id);
            self.inconsistent.add_violation(Violation {
                h_star,
                excess: self.h - bound,
                state_id: self.state_id,
                edge: Some((id, cost)),
            });
        }
    }
}

/// Checks the `values` from [`DistanceTable::evaluate_heuristic`] against `distances`, and returns the verdicts
/// with at most `max_witness_count` witnesses of each kind. `direct_heuristic` must return the same values.
pub fn check_heuristic<S: StateFormat>(
    distances: &DistanceTable<S>,
    heuristic_name: &str,
    values: &[f64],
    direct_heuristic: Option<&impl HeuristicFunction<S::State>>,
    max_witness_count: usize,
) -> CheckResult {
    let space = distances.space;
    let tolerance = space.scale().get_tolerance();
    // The values are not rounded to integers, which would hide the smallest violations.
    let negated_factor = -space.scale().scale_cost(1.0);
    let negated_values: Vec<f64> = if S::Index::IS_DENSE {
        values.iter().map(|&h| h * negated_factor).collect()
    } else {
        Vec::new()
    };
    let [mut invalid, mut overestimates, mut inconsistent] =
        [(); 3].map(|()| ViolationCollector { count: 0, max_witness_count, simplest: Vec::new() });
    let mut state_count = 0;
    let mut edge_count = 0;
    let mut max_h_star = 0.0;
    let mut ratio_sum = 0.0_f64;
    let mut ratio_count = 0;
    let mut max_admissible_factor = f64::INFINITY;
    let mut is_complete = distances.is_complete();
    for state_id in distances.list_covered_ids() {
        let h = values[state_id as usize];
        let h_star = distances.get_distance(state_id);
        if !is_evaluated(h) {
            is_complete = false;
            continue;
        }
        match classify_value(tolerance, h, h_star) {
            None => {}
            Some(WitnessKind::InvalidValue) => {
                invalid.add_violation(Violation { h_star, excess: 0.0, state_id, edge: None });
            }
            Some(_) => overestimates.add_violation(Violation {
                h_star,
                excess: h - h_star,
                state_id,
                edge: None,
            }),
        }
        if h_star < max_admissible_factor * h && tolerance.is_less(0.0, h) {
            max_admissible_factor = h_star / h;
        }
        if h_star > 0.0 && h_star < f64::INFINITY && distances.is_exact(h_star) {
            ratio_sum += h / h_star;
            ratio_count += 1;
            max_h_star = if h_star > max_h_star { h_star } else { max_h_star };
        }
        let mut visitor = ConsistencyChecker {
            direct_heuristic,
            distances,
            values,
            state_id,
            h,
            negated_values: &negated_values,
            scale_factor: -negated_factor,
            inconsistent: &mut inconsistent,
        };
        edge_count +=
            u64::from(space.visit_successors(distances.get_state(state_id), &mut visitor));
        state_count += 1;
    }
    let get_verdict = |violation_count: u64| match (violation_count, is_complete) {
        (0, true) => Verdict::Yes,
        (0, false) => Verdict::Unknown,
        _ => Verdict::No,
    };
    let collectors = [
        (WitnessKind::InvalidValue, &invalid),
        (WitnessKind::Overestimate, &overestimates),
        (WitnessKind::InconsistentEdge, &inconsistent),
    ];
    CheckResult {
        heuristic: heuristic_name.to_owned(),
        admissible: get_verdict(invalid.count + overestimates.count),
        // Consistency implies admissibility, so an admissibility violation refutes both.
        consistent: get_verdict(invalid.count + overestimates.count + inconsistent.count),
        state_count,
        edge_count,
        sampled_state_count: distances.sampled_count(),
        is_exhaustive: is_complete,
        total_state_count: if is_complete {
            Some(state_count.into())
        } else {
            space.get_exact_state_count()
        },
        // No factor makes a negative value admissible.
        max_admissible_factor: Some(max_admissible_factor)
            .filter(|factor| factor.is_finite() && invalid.count == 0),
        hint: None,
        suboptimal_path: None,
        overestimate_count: overestimates.count,
        inconsistent_edge_count: inconsistent.count,
        invalid_value_count: invalid.count,
        informedness: Some(ratio_sum / f64::from(ratio_count)).filter(|mean| mean.is_finite()),
        max_h_star,
        witnesses: collectors
            .into_iter()
            .flat_map(|(kind, collector)| list_witnesses(distances, values, kind, collector))
            .collect(),
    }
}

/// Returns a witness of `kind` for the state `id`, without an edge, a path or a message.
pub fn make_witness<S: StateFormat>(
    distances: &DistanceTable<S>,
    values: &[f64],
    kind: WitnessKind,
    id: u32,
) -> Witness {
    let state = distances.space.get_label(distances.get_state(id));
    let distance = distances.get_distance(id);
    Witness {
        kind,
        state,
        h: values[id as usize],
        distance,
        is_exact: distances.is_exact(distance),
        message: None,
        edge: None,
        path: Vec::new(),
    }
}

/// Returns the violations in `collector` as witnesses of `kind`. The first overestimate includes a path to a goal.
fn list_witnesses<S: StateFormat>(
    distances: &DistanceTable<S>,
    values: &[f64],
    kind: WitnessKind,
    collector: &ViolationCollector,
) -> Vec<Witness> {
    let get_label = |state| distances.space.get_label(state);
    let to_witness = |(index, violation): (usize, &Violation)| {
        let includes_path = index == 0 && kind == WitnessKind::Overestimate;
        Witness {
            edge: violation.edge.map(|(next, cost)| {
                (get_label(distances.get_state(next)), cost, values[next as usize])
            }),
            path: if includes_path {
                distances.get_path(violation.state_id).into_iter().map(get_label).collect()
            } else {
                Vec::new()
            },
            ..make_witness(distances, values, kind, violation.state_id)
        }
    };
    collector.simplest.iter().enumerate().map(to_witness).collect()
}
