//! Large test cases, which detect a hard-coded limit on the depth, the frontier size or the number of expansions.
//!
//! Each is large in only one dimension, so that a search that scans its frontier or copies its paths still finishes
//! quickly. Each is defined by a formula, so that a counterexample can be printed in one line.

use super::preconditions::StateType;
use super::test_graph::{CaseOrigin, GraphFamily, TestGraph};

/// The sizes of the comb and fan graphs. The first measures the work per state of a submission, and the second would
/// be too slow if that work is large.
pub const COMB_SIZES: [u32; 2] = [20, 143];
pub const FAN_SIZES: [u32; 2] = [60, 1100];
pub const LINE_LENGTH: u32 = 1100;
pub const CHAIN_LENGTH: u32 = 130;

impl GraphFamily {
    /// Returns the graph of this family with size parameter `n` and states of `state_type`.
    pub fn build_graph(self, n: u32, state_type: StateType) -> TestGraph {
        let goal = match self {
            Self::Line | Self::Chain | Self::Tree => n,
            Self::Fan => n + 1,
            Self::Comb => n * n,
        };
        let list_edges = |i: u32| match self {
            _ if i == goal => Vec::new(),
            Self::Line | Self::Chain => vec![(i + 1, 1.0)],
            Self::Tree => (2 * i + 1..=n.min(2 * i + 2)).map(|j| (j, f64::from(j - i))).collect(),
            Self::Fan if i == 0 => (1..=n).map(|j| (j, f64::from(1 + j / n))).collect(),
            Self::Fan if i == n => vec![(goal, 1.0)],
            Self::Fan => Vec::new(),
            Self::Comb => {
                let branch_edge = (!(i + 1).is_multiple_of(n)).then_some((i + 1, 1.0));
                let path_edge = i.is_multiple_of(n).then_some((i + n, f64::from(n)));
                branch_edge.into_iter().chain(path_edge).collect()
            }
        };
        let mut graph =
            TestGraph::new(state_type, (0..=goal).map(list_edges).collect(), vec![goal]);
        if self == Self::Line {
            graph.h = (0..=n).rev().map(f64::from).collect();
        }
        TestGraph { origin: CaseOrigin::Family(self, n), ..graph }
    }

    /// Returns a size at which a search exceeds `limit` on its depth, frontier size, iterations or expansions.
    pub fn get_size_above(self, limit: u32) -> u32 {
        if self == Self::Comb { limit.isqrt() + 2 } else { limit + 10 }
    }

    /// Returns the size that has half as many states as size `n`.
    pub fn get_half_size(self, n: u32) -> u32 {
        if self == Self::Comb { (n * n / 2).isqrt() } else { n / 2 }
    }

    /// Returns Python code that builds the graph from `n` and a function `s` that maps an index to its state.
    pub fn get_python_source(self) -> &'static str {
        match self {
            Self::Line => {
                "edges = {s(i): [(s(i + 1), 1)] for i in range(n)}\nh = {s(i): n - i for i in range(n)}"
            }
            Self::Chain => "edges = {s(i): [(s(i + 1), 1)] for i in range(n)}\nh = {}",
            Self::Tree => {
                "edges = {s(i): [(s(j), j - i) for j in (2 * i + 1, 2 * i + 2) if j <= n] for i in range(n)}\nh = {}"
            }
            Self::Fan => {
                "edges = {s(0): [(s(i), 1 + i // n) for i in range(1, n + 1)], s(n): [(s(n + 1), 1)]}\nh = {}"
            }
            Self::Comb => {
                "edges = {s(i): [(s(i + 1), 1)] * ((i + 1) % n > 0) + [(s(i + n), n)] * (i % n == 0) for i in range(n * n)}\nh = {}"
            }
        }
    }
}
