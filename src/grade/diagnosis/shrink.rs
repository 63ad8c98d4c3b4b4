//! Shrinks a failed test case while it still fails with the same kind of violation.

use hashbrown::HashSet;

use super::contract::SearchContract;
use super::map_cases;
use super::test_case::TestCase;
use super::test_graph::{CaseOrigin, TestGraph};
use super::test_suite::SuiteEntry;
use super::verdict::{TestResult, Violation};
use crate::check::EditableGrid;
use crate::executor::Limit;
use crate::shrink::{Shrinker, shrink_case};

/// The shrinking budget, in states sent to the submission. An attempt counts as at least [`MIN_ATTEMPT_COST`].
const SHRINK_BUDGET: usize = 120_000;
const MIN_ATTEMPT_COST: usize = 150;

/// Returns a copy of the graph of `case` after `edit`.
fn edit_copy(case: &TestCase, edit: impl FnOnce(&mut TestGraph)) -> TestGraph {
    let mut graph = case.to_graph();
    edit(&mut graph);
    graph
}

/// Returns `graph` without the states, other than the start state, for which `is_removed` is true. Returns `None` if
/// that removes no state or every goal.
fn remove_states(graph: &TestGraph, is_removed: impl Fn(u32) -> bool) -> Option<TestGraph> {
    let kept_states: Vec<u32> =
        graph.iter_states().filter(|&state| state == graph.start || !is_removed(state)).collect();
    let subgraph = graph.induce_subgraph(&kept_states);
    (!subgraph.goals.is_empty() && kept_states.len() < graph.out_edges.len()).then_some(subgraph)
}

/// Returns variants of the case of `result` with fewer states, the largest reductions first.
fn list_state_reductions(result: &TestResult) -> impl Iterator<Item = TestGraph> {
    let case = &*result.case;
    let mut used_states: HashSet<u32> = result.iter_logged_expansions(false).collect();
    used_states.extend(case.optimal_path.iter().chain(&case.goals));
    let without_unused_states = remove_states(case, |state| !used_states.contains(&state));
    let state_count = case.out_edges.len() as u32;
    let widths = std::iter::successors(Some(state_count.div_ceil(2)), |&width| {
        (width > 1).then(|| width.div_ceil(2))
    });
    let ranges = widths.flat_map(move |width| {
        (0..state_count).step_by(width as usize).map(move |first| first..first + width)
    });
    let without_range = ranges.filter_map(move |range| {
        remove_states(case, |state| range.contains(&state) && case.goals != [state])
    });
    let later_starts =
        case.optimal_path.iter().skip(1).step_by(case.optimal_path.len().div_ceil(4).max(1));
    let with_later_start = later_starts.filter_map(move |&start| {
        remove_states(&edit_copy(case, |graph| graph.start = start), |state| state == case.start)
    });
    // Bypasses a state that has one outgoing edge.
    let with_bypassed_state =
        case.iter_states().filter(|&state| !case.is_goal(state)).filter_map(move |state| {
            let &[(successor, outgoing_cost)] = &case.out_edges[state as usize][..] else {
                return None;
            };
            let graph = edit_copy(case, |graph| {
                for edge in graph.out_edges.iter_mut().flatten().filter(|edge| edge.0 == state) {
                    *edge = (successor, edge.1 + outgoing_cost);
                }
            });
            remove_states(&graph, |other| other == state)
        });
    without_unused_states
        .into_iter()
        .chain(without_range)
        .chain(with_later_start)
        .chain(with_bypassed_state)
}

/// Returns integers of at least `min_value` that are simpler than `value`.
fn list_simpler_values(value: f64, min_value: f64) -> impl Iterator<Item = f64> {
    [min_value, (value / 2.0).floor(), value.ceil() - 1.0].into_iter().filter(move |&candidate| {
        candidate >= min_value
            && (candidate < value || (candidate == min_value && value.fract() != 0.0))
    })
}

/// Returns variants of `case` with one edge fewer, with lower edge costs or with a lower h.
fn list_edge_reductions(case: &TestCase) -> impl Iterator<Item = TestGraph> {
    let edge_indices = case
        .out_edges
        .iter()
        .enumerate()
        .flat_map(|(from, edges)| (0..edges.len()).map(move |index| (from, index)));
    let without_edge = edge_indices
        .clone()
        .map(move |(from, index)| edit_copy(case, |graph| _ = graph.out_edges[from].remove(index)));
    let divisors =
        [100.0, 10.0, 3.0, 2.0].into_iter().filter(|&divisor| case.max_cost > 2.0 * divisor);
    let with_scaled_costs = divisors.map(move |divisor| {
        edit_copy(case, |graph| {
            graph
                .out_edges
                .iter_mut()
                .flatten()
                .for_each(|edge| edge.1 = (edge.1 / divisor).ceil());
            graph.h.iter_mut().for_each(|h| *h = (*h / divisor).floor());
        })
    });
    let with_lower_h = case.h.iter().enumerate().flat_map(move |(state, &h)| {
        list_simpler_values(h, 0.0).map(move |h| edit_copy(case, |graph| graph.h[state] = h))
    });
    let with_lower_cost = edge_indices.flat_map(move |(from, index)| {
        list_simpler_values(case.out_edges[from][index].1, 1.0)
            .map(move |cost| edit_copy(case, |graph| graph.out_edges[from][index].1 = cost))
    });
    without_edge.chain(with_scaled_costs).chain(with_lower_h).chain(with_lower_cost)
}

/// Returns simpler variants of the case of `result`, the largest reductions first.
fn list_reductions(result: &TestResult) -> Box<dyn Iterator<Item = TestGraph> + '_> {
    let case = &*result.case;
    let Some(maze) = &case.maze else {
        return Box::new(list_state_reductions(result).chain(list_edge_reductions(case)));
    };
    let grids = maze.editable_grid.iter().flat_map(EditableGrid::list_reductions);
    Box::new(grids.filter_map(|grid| {
        Some(TestGraph { origin: case.origin.clone(), ..map_cases::convert_editable_grid(&grid)? })
    }))
}

struct FailureShrinker<'a> {
    contract: &'a SearchContract,
    run_case: &'a mut dyn FnMut(&SuiteEntry) -> Option<TestResult>,
    remaining_budget: usize,
}

impl Shrinker for FailureShrinker<'_> {
    type Case = TestResult;
    type Candidate = TestGraph;
    const RESUMES_SCAN: bool = true;

    fn list_candidates(result: &TestResult) -> impl Iterator<Item = TestGraph> {
        list_reductions(result)
    }

    fn has_budget(&self) -> bool {
        self.remaining_budget > 0
    }

    /// Runs `graph`, and returns the result if its case has the same properties and violation as `original`.
    fn test_candidate(&mut self, graph: TestGraph, original: &TestResult) -> Option<TestResult> {
        self.remaining_budget = self.remaining_budget.saturating_sub(graph.out_edges.len() / 10);
        let entry = SuiteEntry::new(graph, self.contract).filter(|entry| {
            !self.contract.capabilities.requires_layout_graphs
                || entry.case.is_simple()
                || !original.case.is_simple()
        })?;
        let get_properties = |case: &TestCase| {
            (
                case.is_solvable(),
                case.has_nontrivial_path(),
                case.is_admissible,
                self.contract.is_required_case(case),
            )
        };
        // An inconsistent h could make the search fail only because it does not reopen states.
        if get_properties(&entry.case) != get_properties(&original.case)
            || (original.case.is_consistent && !entry.case.is_consistent)
        {
            return None;
        }
        self.remaining_budget =
            self.remaining_budget.saturating_sub(entry.case.out_edges.len().max(MIN_ATTEMPT_COST));
        let result = (self.run_case)(&entry)?;
        if matches!(result.violation, Some(Violation::LimitExceeded(_))) {
            self.remaining_budget = self.remaining_budget.saturating_sub(
                if result.has_violation(&Violation::LimitExceeded(Limit::Expansions)) {
                    SHRINK_BUDGET / 60
                } else {
                    SHRINK_BUDGET / 10
                },
            );
        }
        result.violation.as_ref()?.is_same_kind(original.violation.as_ref()?).then_some(result)
    }
}

/// Returns the smallest result found that fails like `result`. `run_case` returns `None` if it cannot run any more.
pub fn shrink_failure(
    mut result: TestResult,
    contract: &SearchContract,
    run_case: &mut dyn FnMut(&SuiteEntry) -> Option<TestResult>,
) -> TestResult {
    if result.case.is_hidden() || !result.is_failure() || result.has_exhausted_resources() {
        return result;
    }
    let mut shrinker = FailureShrinker { contract, run_case, remaining_budget: SHRINK_BUDGET };
    if let CaseOrigin::Family(family, mut failing_size) = result.case.origin {
        let mut passing_size = 1;
        while passing_size + 1 < failing_size {
            let size = u32::midpoint(passing_size, failing_size);
            let graph = family.build_graph(size, result.case.get_state_type());
            if let Some(smaller_result) = shrinker.test_candidate(graph, &result) {
                result = smaller_result;
                failing_size = size;
            } else {
                passing_size = size;
            }
        }
        return result;
    }
    let result = shrink_case(&mut shrinker, result);
    let relabeled_result =
        shrinker.test_candidate(result.case.to_graph().relabel_with_letters(), &result);
    // The states of an assignment's map keep their names.
    let is_assignment_map = matches!(result.case.origin, CaseOrigin::Map { .. });
    relabeled_result.filter(|_| !is_assignment_map).unwrap_or(result)
}
