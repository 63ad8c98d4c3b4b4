//! Compares the public Rust API with the `pathfinding` crate.

use hstar::{Model, Problem, Verdict};
use pathfinding::prelude::dijkstra;
use proptest::prelude::*;

struct EdgeList(Vec<(u8, u8, u8)>);

impl EdgeList {
    fn compute_optimal_cost(&self, start: u8) -> Option<f64> {
        let list_successors = |&state: &u8| {
            self.successors(&state)
                .into_iter()
                .map(|(to, cost)| (to, cost as u32))
                .collect::<Vec<_>>()
        };
        dijkstra(&start, list_successors, |state| self.is_goal(state)).map(|(_, cost)| cost.into())
    }
}

impl Problem for EdgeList {
    type State = u8;

    fn start(&self) -> u8 {
        0
    }

    fn is_goal(&self, state: &u8) -> bool {
        *state >= 6
    }

    fn successors(&self, state: &u8) -> impl IntoIterator<Item = (u8, f64)> {
        self.0
            .iter()
            .filter(|edge| edge.0 == *state)
            .map(|edge| (edge.1, edge.2.into()))
            .collect::<Vec<_>>()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn searches_and_checks_agree_with_dijkstra(edges in prop::collection::vec((0..8u8, 0..8u8, 0..9u8), 0..20)) {
        let problem = EdgeList(edges);
        let model = Model::explore(&problem, 100).unwrap();
        let h_star = |&state: &u8| problem.compute_optimal_cost(state).unwrap_or(1000.0);
        let solution = model.solve("astar", h_star).unwrap();
        prop_assert_eq!(solution.as_ref().map(|solution| solution.cost), problem.compute_optimal_cost(0));
        prop_assert_eq!(model.check(h_star).unwrap().admissible, Verdict::Yes);
        if let Some(solution) = solution {
            prop_assert!(solution.path[0] == 0 && problem.is_goal(solution.path.last().unwrap()));
            prop_assert_eq!(model.check(|state| h_star(state) + 0.5).unwrap().admissible, Verdict::No);
        }
    }
}

#[test]
fn truncated_model_reports_unknown_and_node_limit() {
    let model =
        Model::explore(&EdgeList(vec![(0, 1, 1), (0, 6, 9), (1, 2, 1), (2, 6, 1)]), 2).unwrap();
    assert_eq!(model.check(|_| 0.0).unwrap().admissible, Verdict::Unknown);
    assert!(model.solve("ucs", |_| 0.0).unwrap_err().cause().contains("node-limit"));
}
