//! Replays the expansions of a submission in the simulator, to find its first wrong step.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::node::{Frontier, Node};
use super::priority::{CostTerm, PriorityFunction};
use super::search::{DuplicateDetection, RelaxationCondition, Simulator};
use crate::grade::diagnosis::test_case::TestCase;
use crate::space::Space;

/// The selection of a node while the frontier held one with a better priority.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OrderViolation {
    /// The position in the replayed order, counted from 1.
    pub step: usize,
    pub selected: Node<u32>,
    pub preferred: Node<u32>,
}

/// An expansion that found a path to a state with a lower cost than the returned path has at that state.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MissedRelaxation {
    /// The position of the expansion in the replayed order, counted from 1.
    pub step: usize,
    pub expanded_state: u32,
    pub successor: u32,
    pub cheaper_cost: f64,
    pub returned_cost: f64,
}

/// A priority queue with one node for each state and removal by state.
#[derive(Default)]
struct IndexedFrontier {
    /// The nodes by priority and state.
    nodes: BTreeMap<(i64, u32), Node<u32>>,
    sort_keys: HashMap<u32, i64>,
}

impl IndexedFrontier {
    fn remove_node(&mut self, state: u32) -> Option<Node<u32>> {
        self.nodes.remove(&(self.sort_keys.remove(&state)?, state))
    }
}

impl Frontier<u32> for IndexedFrontier {
    fn push_node(&mut self, node: Node<u32>) {
        // The bits of non-negative floats have the same order as their values.
        let magnitude = node.priority.abs().to_bits() as i64;
        let sort_key = if node.priority < 0.0 { -magnitude } else { magnitude };
        self.sort_keys.insert(node.state, sort_key);
        self.nodes.insert((sort_key, node.state), node);
    }

    fn update_node(&mut self, node: Node<u32>) {
        self.remove_node(node.state);
        self.push_node(node);
    }
}

/// Returns the first of `selected_states` that `priority` would not select on `case`, or `None` if the order is valid.
///
/// `selected_states` are the expansions, optionally followed by the goal. Any tie-break is valid, and so is a repeated
/// expansion of a closed state. If `reopens` is true, a cheaper path puts a closed state back into the frontier.
pub fn find_order_violation(
    case: &TestCase,
    selected_states: &[u32],
    priority: PriorityFunction,
    reopens: bool,
) -> Option<OrderViolation> {
    use RelaxationCondition::{CheaperBeyondTolerance, Never};
    let open = if priority.uses_g() { CheaperBeyondTolerance } else { Never };
    let detection = DuplicateDetection::Table { open, closed: if reopens { open } else { Never } };
    let mut simulator = Simulator::new(case, priority, detection, false);
    let mut search = simulator.start_search(IndexedFrontier::default());
    // BFS and DFS may leave a goal in the frontier. Only the returned path shows whether that is wrong.
    let may_skip_goals = priority.h_weight == 0.0
        && matches!(
            priority.cost_term,
            CostTerm::Depth | CostTerm::NegativeDepth | CostTerm::EdgeCount
        );
    for (step, &state) in (1..).zip(selected_states) {
        let Some(selected) = search.frontier.remove_node(state) else {
            // The rest of the order cannot be checked after a state that was never generated.
            search.records.get(&state)?;
            continue;
        };
        let mut open_nodes = search.frontier.nodes.values();
        if let Some(&preferred) =
            open_nodes.find(|node| !(may_skip_goals && case.is_goal(node.state)))
            && case.get_tolerance().is_less(preferred.priority, selected.priority)
        {
            return Some(OrderViolation { step, selected, preferred });
        }
        if case.is_goal(state) {
            break;
        }
        simulator.expand_node(&mut search, &selected, |_| {});
    }
    None
}

/// Returns the relaxation that `expansions` allowed for the first state of `path` that they reached at a lower cost,
/// or `None` if there is no such state.
pub fn find_missed_relaxation(
    case: &TestCase,
    expansions: &[u32],
    path: &[u32],
) -> Option<MissedRelaxation> {
    let condition = RelaxationCondition::Cheaper;
    let detection = DuplicateDetection::Table { open: condition, closed: condition };
    let priority = PriorityFunction::new(CostTerm::PathCost, 0.0);
    let mut simulator = Simulator::new(case, priority, detection, false);
    let mut search = simulator.start_search(IndexedFrontier::default());
    let mut last_relaxations: HashMap<u32, (usize, u32)> =
        HashMap::from([(case.start, (0, case.start))]);
    for (step, &state) in (1..).zip(expansions) {
        let Some(node) = search.frontier.remove_node(state) else { continue };
        simulator.expand_node(&mut search, &node, |relaxation| {
            if relaxation.accepted_node.is_some() {
                last_relaxations.insert(relaxation.state, (step, state));
            }
        });
    }
    let mut returned_cost = 0.0;
    path.array_windows().find_map(|edge @ &[_, successor]| {
        returned_cost += case.compute_path_cost(edge)?;
        let cheaper_cost = search.records.get(&successor)?.g;
        let (step, expanded_state) = last_relaxations[&successor];
        let missed =
            MissedRelaxation { step, expanded_state, successor, cheaper_cost, returned_cost };
        case.get_tolerance().is_less(cheaper_cost, returned_cost).then_some(missed)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grade::diagnosis::testing::{parse_case, parse_states};

    const ASTAR: PriorityFunction = PriorityFunction::new(CostTerm::PathCost, 1.0);

    /// Returns the step of the first violation in `order` on `graph`, and the name of the preferred state.
    fn replay_order(
        graph: &str,
        order: &str,
        priority: PriorityFunction,
        reopens: bool,
    ) -> Option<(usize, String)> {
        let case = parse_case(graph);
        find_order_violation(&case, &parse_states(&case, order), priority, reopens)
            .map(|violation| (violation.step, case.values.format_name(violation.preferred.state)))
    }

    #[test]
    fn any_tie_break_is_valid() {
        for order in ["SABG", "SBAG", "SASBG"] {
            assert_eq!(replay_order("SA:1 SB:1 AG:1 BG:1", order, ASTAR, false), None, "{order}");
        }
    }

    #[test]
    fn early_goal_test_is_a_violation() {
        assert_eq!(replay_order("SG:3 SA:1 AG:1", "SG", ASTAR, false), Some((2, "A".into())));
    }

    #[test]
    fn reopened_state_is_preferred_only_with_reopening() {
        let graph = "SA:3 SB:1 BA:1 AG:3 B=4";
        assert_eq!(replay_order(graph, "SABG", ASTAR, false), None);
        assert_eq!(replay_order(graph, "SABG", ASTAR, true), Some((4, "A".into())));
    }

    #[test]
    fn depth_first_priority_prefers_the_deepest_node() {
        let priority = PriorityFunction::new(CostTerm::NegativeDepth, 0.0);
        let graph = "SA:1 SB:1 AC:1 BG:1";
        assert_eq!(replay_order(graph, "SACB", priority, false), None);
        assert_eq!(replay_order(graph, "SAB", priority, false), Some((3, "C".into())));
    }

    #[test]
    fn missed_relaxation_names_the_expansion_that_found_the_cheaper_path() {
        let case = parse_case("SA:5 SB:1 BA:1 AG:1");
        let find_for_path = |path| {
            find_missed_relaxation(&case, &parse_states(&case, "SBA"), &parse_states(&case, path))
        };
        let missed = find_for_path("SAG").unwrap();
        assert_eq!((missed.step, missed.cheaper_cost, missed.returned_cost), (2, 2.0, 5.0));
        assert_eq!(find_for_path("SBAG"), None);
    }
}
