//! Seeded random test graphs. Trees test only the priority function, and general graphs also test the handling of
//! duplicate states.

use super::preconditions::{CostKind, StateType};
use super::test_case::TestCase;
use super::test_graph::{AdjacencyList, TestGraph};
use crate::random::SeededRng;

/// Pairs of a maximum numerator and a denominator for random edge costs. Wide ranges avoid ties, so that only one
/// order is correct. Narrow ranges create ties.
const COST_RANGES: [(usize, f64); 6] =
    [(997, 1.0), (9, 1.0), (997, 256.0), (1, 1.0), (97, 1.0), (30, 10.0)];

#[derive(Clone, Copy, PartialEq, Eq)]
enum HeuristicKind {
    Zero,
    Consistent,
    /// Admissible, and usually inconsistent.
    Admissible,
    /// h = h*.
    Perfect,
}

struct RandomGraphGenerator {
    rng: SeededRng,
    state_type: StateType,
    cost_range: (usize, f64),
}

impl RandomGraphGenerator {
    fn new(stream: usize, state_type: StateType, cost_kind: CostKind) -> Self {
        let default_range = COST_RANGES[stream % COST_RANGES.len()];
        // Most cases must satisfy the precondition, so that enough required cases remain to classify a fault.
        let cost_range = match cost_kind {
            CostKind::Unit if !stream.is_multiple_of(5) => (1, 1.0),
            CostKind::Whole if !stream.is_multiple_of(5) => (default_range.0, 1.0),
            _ => default_range,
        };
        Self { rng: SeededRng::new(4, stream as u64), state_type, cost_range }
    }

    fn generate_cost(&mut self) -> f64 {
        (1 + self.rng.sample_index(self.cost_range.0)) as f64 / self.cost_range.1
    }

    /// Returns a tree of `state_count` states, in which the parent of each state is one of the `window_size` before it.
    fn generate_tree(&mut self, state_count: usize, window_size: usize) -> AdjacencyList {
        let mut out_edges: AdjacencyList = vec![Vec::new(); state_count];
        for state in 1..state_count {
            let parent = state - 1 - self.rng.sample_index(window_size.min(state));
            out_edges[parent].push((state as u32, self.generate_cost()));
        }
        out_edges
    }

    /// Returns a tree of `state_count` states with up to `extra_edge_count` further edges.
    fn generate_graph(&mut self, state_count: usize, extra_edge_count: usize) -> AdjacencyList {
        let mut out_edges = self.generate_tree(state_count, 3);
        for _ in 0..extra_edge_count {
            let from = self.rng.sample_index(state_count - 1);
            let to = self.rng.sample_index(state_count);
            // An edge that skips many states is expensive, so that the first path found to a state is often suboptimal.
            let cost = (0..to.saturating_sub(from).div_ceil(2).max(1))
                .map(|_| self.generate_cost())
                .sum::<f64>();
            if from != to && out_edges[from].iter().all(|edge| edge.0 != to as u32) {
                let index = self.rng.sample_index(out_edges[from].len() + 1);
                out_edges[from].insert(
                    index,
                    (to as u32, if self.cost_range.0 == 1 { 1.0 } else { cost.min(997.0) }),
                );
            }
        }
        out_edges
    }

    /// Returns two or three paths from state 0 to state 1 that share no other state.
    fn generate_disjoint_paths(&mut self) -> AdjacencyList {
        let mut out_edges: AdjacencyList = vec![Vec::new(); 2];
        for _ in 0..2 + self.rng.sample_index(2) {
            let mut current = 0;
            for _ in 0..=self.rng.sample_index(4) {
                let next = out_edges.len();
                out_edges[current].push((next as u32, self.generate_cost()));
                out_edges.push(Vec::new());
                current = next;
            }
            out_edges[current].push((1, self.generate_cost()));
        }
        out_edges
    }

    /// Returns a test graph with `out_edges`, `goals` and a random h of `heuristic_kind`.
    fn attach_heuristic(
        &mut self,
        out_edges: AdjacencyList,
        goals: Vec<u32>,
        heuristic_kind: HeuristicKind,
    ) -> TestGraph {
        use HeuristicKind::{Admissible, Consistent, Perfect, Zero};
        let mut graph = TestGraph::new(self.state_type, out_edges, goals);
        let h_star = TestCase::from(graph.clone()).h_star;
        let max_h =
            h_star.iter().copied().filter(|h| h.is_finite()).fold(self.generate_cost(), f64::max);
        let mut generate_h = |h_star: &f64| {
            let fraction = self.rng.sample_fraction();
            let h_star =
                if h_star.is_finite() { *h_star } else { max_h * self.rng.sample_fraction() };
            match heuristic_kind {
                Zero => 0.0,
                Consistent => h_star * fraction.sqrt(),
                Admissible if self.rng.sample_index(3) == 0 => 0.2 * h_star * fraction,
                Admissible => h_star * (1.0 - 0.2 * fraction),
                Perfect => h_star,
            }
        };
        graph.h = h_star.iter().map(&mut generate_h).collect();
        if heuristic_kind != Admissible {
            graph.enforce_consistency(if heuristic_kind == Consistent { 0.9 } else { 1.0 });
        }
        if heuristic_kind != Perfect {
            // Rounding down to a unit that divides every edge cost preserves consistency.
            let denominator = if self.cost_range == (1, 1.0) { 64.0 } else { self.cost_range.1 };
            graph.h.iter_mut().for_each(|h| *h = (*h * denominator).floor() / denominator);
        }
        graph.backward_h_factor = match heuristic_kind {
            Zero => 0.0,
            Consistent => 0.5,
            Admissible => 0.25,
            Perfect => 1.0,
        };
        graph
    }
}

/// Returns 180 graphs with states of `state_type`: trees, then disjoint paths, then general graphs of increasing size.
/// Most have costs of `cost_kind`.
pub fn build_random_graphs(state_type: StateType, cost_kind: CostKind) -> Vec<TestGraph> {
    use HeuristicKind::{Admissible, Consistent, Perfect, Zero};
    let build_graph = |stream: usize| {
        let mut generator = RandomGraphGenerator::new(stream, state_type, cost_kind);
        let heuristic_kind =
            [Consistent, Zero, Admissible, Consistent, Admissible, Consistent, Perfect][stream % 7];
        let state_count = match stream {
            0..150 => 5 + stream % 11,
            150..174 => 16 + stream % 23,
            _ => 60 + 20 * (stream - 174),
        };
        let (out_edges, mut goals) = match stream {
            0..48 => (generator.generate_tree(state_count + 3, 4), vec![state_count as u32 + 2]),
            48..60 => (generator.generate_disjoint_paths(), vec![1]),
            _ => (
                generator.generate_graph(state_count, state_count * (1 + stream % 3)),
                vec![state_count as u32 - 1],
            ),
        };
        if stream % 4 == 3 && !(48..60).contains(&stream) {
            goals.insert(0, goals[0] - 1 - generator.rng.sample_index(2) as u32);
        }
        let graph = generator.attach_heuristic(
            out_edges,
            goals,
            if (48..60).contains(&stream) { Zero } else { heuristic_kind },
        );
        if stream.is_multiple_of(2) { graph.relabel_with_letters() } else { graph }
    };
    (0..180).map(build_graph).collect()
}
