//! Test cases for a search: explicit graphs with their exact distances and other precomputed properties.

use std::ops::Deref;

use super::preconditions::CostKind;
use super::test_graph::{AdjacencyList, CaseOrigin, GraphFamily, TestGraph};
use crate::heuristic::HeuristicFunction;
use crate::search::Query;
use crate::space::{CostScale, DenseIndex, ReversedSpace, Space, SuccessorVisitor, Tolerance};
use crate::verify::{DistanceTable, find_min_step_count};

/// Test cases with at most this many states are used to classify faults. Larger ones only detect them.
const MAX_SMALL_STATE_COUNT: usize = 45;

/// A test case with an edge cost above this value is extreme.
const MAX_ORDINARY_COST: f64 = 1e5;

/// An immutable [`TestGraph`] with the properties that a result is checked against.
pub struct TestCase {
    graph: TestGraph,
    scale: CostScale,
    pub in_edges: AdjacencyList,
    pub backward_h: Vec<f64>,
    /// The optimal cost from the start state to each state.
    pub g_star: Vec<f64>,
    /// The optimal cost from each state to a goal.
    pub h_star: Vec<f64>,
    /// An optimal path, or empty if no path exists.
    pub optimal_path: Vec<u32>,
    /// The minimum number of edges of a path, or `None` if no path exists.
    pub min_step_count: Option<usize>,
    pub is_admissible: bool,
    pub is_consistent: bool,
    pub cost_kind: CostKind,
    pub max_cost: f64,
    pub self_loop_count: usize,
    has_parallel_edges: bool,
    /// The states that no edge leaves or enters.
    pub isolated_states: Vec<u32>,
}

impl Deref for TestCase {
    type Target = TestGraph;

    fn deref(&self) -> &TestGraph {
        &self.graph
    }
}

/// Returns the optimal cost from each state to the nearest of `targets`, and an optimal path from `start` (empty if
/// no path exists).
fn compute_distances(
    space: &impl Space<State = u32>,
    targets: &[u32],
    start: u32,
) -> (Vec<f64>, Vec<u32>) {
    let distance_table = DistanceTable::new(space, targets, u64::MAX);
    let path = if distance_table.get_distance(start).is_finite() {
        distance_table.get_path(start)
    } else {
        Vec::new()
    };
    (
        (0..space.count_states() as u32).map(|state| distance_table.get_distance(state)).collect(),
        path,
    )
}

impl From<TestGraph> for TestCase {
    fn from(graph: TestGraph) -> Self {
        let mut in_edges: AdjacencyList = vec![Vec::new(); graph.out_edges.len()];
        for (from, to, cost) in graph.iter_edges() {
            in_edges[to as usize].push((from, cost));
        }
        let isolated_states = graph
            .iter_states()
            .filter(|&state| {
                graph.out_edges[state as usize].is_empty() && in_edges[state as usize].is_empty()
            })
            .collect();
        let max_cost = graph.iter_edges().map(|edge| edge.2).fold(0.0, f64::max);
        let self_loop_count = graph.iter_edges().filter(|(from, to, _)| from == to).count();
        let mut case = Self {
            max_cost,
            self_loop_count,
            // The edges into a state are sorted by their source.
            has_parallel_edges: in_edges
                .iter()
                .any(|edges| edges.array_windows().any(|[a, b]| a.0 == b.0)),
            isolated_states,
            scale: CostScale::new_identity(graph.iter_edges().map(|edge| edge.2)),
            cost_kind: graph
                .iter_edges()
                .map(|edge| CostKind::from_cost(edge.2))
                .min()
                .unwrap_or(CostKind::Unit),
            graph,
            in_edges,
            backward_h: Vec::new(),
            g_star: Vec::new(),
            h_star: Vec::new(),
            optimal_path: Vec::new(),
            min_step_count: None,
            is_admissible: false,
            is_consistent: false,
        };
        let (h_star, optimal_path) = compute_distances(&case, &case.goals, case.start);
        let g_star = compute_distances(&ReversedSpace(&case), &[case.start], case.start).0;
        let max_g = g_star.iter().copied().filter(|g| g.is_finite()).fold(0.0, f64::max);
        let compute_backward_h = |g: &f64| case.backward_h_factor * g.min(max_g);
        let h = &case.h;
        let is_less = |a, b| case.get_tolerance().is_less(a, b);
        let is_admissible =
            h.iter().zip(&h_star).all(|(&h, &h_star)| h >= 0.0 && !is_less(h_star, h));
        let is_consistent = is_admissible
            && case
                .iter_edges()
                .all(|(from, to, cost)| !is_less(cost + h[to as usize], h[from as usize]));
        case.backward_h = g_star.iter().map(compute_backward_h).collect();
        case.min_step_count = find_min_step_count(&case, &case.build_query());
        Self { g_star, h_star, optimal_path, is_admissible, is_consistent, ..case }
    }
}

impl TestCase {
    pub fn to_graph(&self) -> TestGraph {
        self.graph.clone()
    }

    pub fn build_query(&self) -> Query<u32> {
        Query::new(self.start, self.goals.iter().copied())
    }

    pub fn get_tolerance(&self) -> Tolerance {
        self.scale.get_tolerance()
    }

    pub fn get_optimal_cost(&self) -> f64 {
        self.h_star[self.start as usize]
    }

    /// Returns g*(`state`) + h(`state`).
    pub fn get_optimal_f(&self, state: u32) -> f64 {
        self.g_star[state as usize] + self.h[state as usize]
    }

    pub fn is_solvable(&self) -> bool {
        !self.optimal_path.is_empty()
    }

    /// Returns true if a path exists and the start state is not a goal.
    pub fn has_nontrivial_path(&self) -> bool {
        self.is_solvable() && !self.is_goal(self.start)
    }

    /// Returns true if at most one path leads to each state, so that duplicate detection has no effect.
    pub fn is_tree(&self) -> bool {
        self.in_edges[self.start as usize].is_empty()
            && self.in_edges.iter().all(|edges| edges.len() <= 1)
    }

    /// Returns true if the reachable subgraph is a tree in which every edge also has its reverse edge.
    pub fn is_undirected_tree(&self) -> bool {
        let iter_reachable_states =
            || self.iter_states().filter(|&state| self.g_star[state as usize].is_finite());
        let edge_count: usize =
            iter_reachable_states().map(|state| self.out_edges[state as usize].len()).sum();
        let has_reverse_edge = |(from, to, _): (u32, u32, f64)| {
            self.out_edges[to as usize].iter().any(|edge| edge.0 == from)
        };
        edge_count == 2 * (iter_reachable_states().count() - 1)
            && self.iter_edges().all(has_reverse_edge)
    }

    /// Returns true if there are no parallel edges. With parallel edges, the result depends on the order of successors.
    pub fn is_simple(&self) -> bool {
        !self.has_parallel_edges
    }

    /// Returns true if this case only tests for a fixed limit in the submission, such as a finite value for infinity.
    pub fn is_extreme(&self) -> bool {
        match self.origin {
            CaseOrigin::Family(family, _) => {
                matches!(family, GraphFamily::Chain | GraphFamily::Tree)
            }
            CaseOrigin::Map { .. } => false,
            _ => self.max_cost > MAX_ORDINARY_COST,
        }
    }

    pub fn is_small(&self) -> bool {
        self.out_edges.len() <= MAX_SMALL_STATE_COUNT
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self.origin, CaseOrigin::Map { is_hidden: true, .. })
    }

    /// Returns a sort key that is lower for a case that is easier to check manually: the size of the graph, then the
    /// number of nonzero h values and of edge costs that are not small positive integers.
    pub fn get_complexity(&self) -> (usize, usize) {
        let irregular_value_count = self.h.iter().filter(|&&h| h != 0.0).count()
            + self
                .iter_edges()
                .filter(|edge| CostKind::from_cost(edge.2) < CostKind::Whole)
                .count();
        (
            self.out_edges.len() + self.iter_edges().count() + self.count_cells(),
            irregular_value_count,
        )
    }
}

fn visit_edges(edges: &[(u32, f64)], visitor: &mut impl SuccessorVisitor<u32>) -> u32 {
    for &(next, cost) in edges {
        visitor.visit_successor(next, cost);
    }
    edges.len() as u32
}

impl Space for TestCase {
    type State = u32;
    type Index = DenseIndex;

    fn create_index(&self) -> DenseIndex {
        DenseIndex(self.out_edges.len())
    }

    fn scale(&self) -> &CostScale {
        &self.scale
    }

    fn visit_successors(&self, state: u32, visitor: &mut impl SuccessorVisitor<u32>) -> u32 {
        visit_edges(&self.out_edges[state as usize], visitor)
    }

    fn visit_predecessors(&self, state: u32, visitor: &mut impl SuccessorVisitor<u32>) -> u32 {
        visit_edges(&self.in_edges[state as usize], visitor)
    }

    fn count_states(&self) -> u128 {
        self.out_edges.len() as u128
    }
}

impl HeuristicFunction<u32> for TestCase {
    fn estimate_cost(&self, state: u32) -> f64 {
        self.h[state as usize]
    }
}
