//! Predicts the expansions and the path of a best-first search that has a given fault.

use super::node::{Frontier, Node};
use super::priority::PriorityFunction;
use super::search::{DuplicateDetection, RelaxationCondition, Simulator, SimulatorState};
use crate::grade::diagnosis::test_case::TestCase;
use crate::space::Tolerance;

/// A prediction ends as undetermined after this many pops. A path of this length counts as an infinite loop.
const MAX_POPS: usize = 400;

/// How the frontier handles a new path to a state that it already holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecreaseKey {
    /// It inserts a second node.
    PushDuplicate,
    /// It leaves the old node unchanged.
    Ignore,
    /// It updates the g and the path of the old node, but not its priority.
    KeepPriority,
    /// It overwrites the old node in a binary heap, and does not restore the heap order.
    OverwriteInHeap,
    /// It overwrites the old node in a sorted list, and does not sort the list again.
    OverwriteInList,
}

/// The condition under which a popped node is skipped as stale.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StaleCheck {
    Never,
    GAboveStoredG,
    GDiffersFromStoredG,
    FAboveStoredG,
    /// As `FAboveStoredG`, in a search that pushes the start state with priority 0.
    FAboveStoredGExceptStart,
}

/// The condition under which a generated state stores its parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParentUpdate {
    IfAccepted,
    IfNew,
    Always,
    IfAcceptedOrOpen,
}

/// How an implementation handles a second path to a state.
#[derive(Debug, Clone, Copy)]
pub struct DuplicatePolicy {
    pub open: RelaxationCondition,
    pub closed: RelaxationCondition,
    pub decrease_key: DecreaseKey,
    pub stale_check: StaleCheck,
    /// True if the g of a successor is computed from the popped node, and false if from the table of g values.
    pub uses_node_g: bool,
    pub parent_update: ParentUpdate,
}

/// The parts of an implementation that do not depend on duplicates.
#[derive(Debug, Clone, Copy)]
pub struct SearchModel {
    pub priority: PriorityFunction,
    /// True if the search returns as soon as it generates a goal.
    pub has_early_goal_test: bool,
}

impl From<PriorityFunction> for SearchModel {
    fn from(priority: PriorityFunction) -> Self {
        Self { priority, has_early_goal_test: false }
    }
}

#[derive(Debug, PartialEq)]
pub enum PredictedOutcome {
    /// The path from each of two reconstruction methods. `None` means an infinite loop in the parent pointers.
    Paths([Option<Vec<u32>>; 2]),
    NoPath,
    /// The rest of the search depends on a tie, or it exceeds `MAX_POPS`.
    Undetermined,
}

pub struct Prediction {
    /// The expanded states in the order of their first expansion, up to the outcome.
    pub order: Vec<u32>,
    pub outcome: PredictedOutcome,
}

/// A binary heap with the algorithms of Python's `heapq`, or a sorted list with those of `bisect`.
struct PythonQueue {
    nodes: Vec<Node<u32>>,
    decrease_key: DecreaseKey,
    tolerance: Tolerance,
    /// True if a tie may have changed the layout of a queue that is out of order.
    has_ambiguous_layout: bool,
}

impl PythonQueue {
    fn contains_priority(&self, priority: f64) -> bool {
        self.nodes.iter().any(|node| self.tolerance.is_equal(node.priority, priority))
    }

    fn sift_up(&mut self, mut index: usize) {
        while index > 0 && self.nodes[index].priority < self.nodes[(index - 1) / 2].priority {
            self.nodes.swap(index, (index - 1) / 2);
            index = (index - 1) / 2;
        }
    }

    fn pop_node(&mut self) -> Option<Node<u32>> {
        self.nodes.first()?;
        if self.decrease_key != DecreaseKey::OverwriteInHeap {
            return Some(self.nodes.remove(0));
        }
        let root = self.nodes.swap_remove(0);
        let mut index = 0;
        while let Some(left) = self.nodes.get(2 * index + 1) {
            let right = self.nodes.get(2 * index + 2);
            let prefers_right = right.is_some_and(|right| right.priority <= left.priority);
            let child_index = 2 * index + 1 + usize::from(prefers_right);
            self.nodes.swap(index, child_index);
            index = child_index;
        }
        self.sift_up(index);
        Some(root)
    }
}

impl Frontier<u32> for PythonQueue {
    fn push_node(&mut self, node: Node<u32>) {
        let is_heap = self.decrease_key == DecreaseKey::OverwriteInHeap;
        self.has_ambiguous_layout |= (is_heap || self.decrease_key == DecreaseKey::OverwriteInList)
            && self.contains_priority(node.priority);
        if is_heap {
            self.nodes.push(node);
            return self.sift_up(self.nodes.len() - 1);
        }
        // The list may be out of order, and `partition_point` does not specify which elements it compares.
        let mut range = 0..self.nodes.len();
        while !range.is_empty() {
            let middle = usize::midpoint(range.start, range.end);
            if node.priority < self.nodes[middle].priority {
                range.end = middle;
            } else {
                range.start = middle + 1;
            }
        }
        self.nodes.insert(range.start, node);
    }

    fn update_node(&mut self, node: Node<u32>) {
        let old_index = self.nodes.iter().position(|old| old.state == node.state);
        match (old_index, self.decrease_key) {
            (None, _) | (_, DecreaseKey::PushDuplicate) => self.push_node(node),
            (_, DecreaseKey::Ignore) => {}
            (Some(index), DecreaseKey::KeepPriority) => {
                self.nodes[index] = Node { priority: self.nodes[index].priority, ..node };
            }
            (Some(index), DecreaseKey::OverwriteInHeap | DecreaseKey::OverwriteInList) => {
                self.has_ambiguous_layout |= self.contains_priority(node.priority);
                self.nodes[index] = node;
            }
        }
    }
}

struct Predictor<'a> {
    case: &'a TestCase,
    policy: DuplicatePolicy,
    simulator: Simulator<'a, TestCase>,
    search: SimulatorState<u32, PythonQueue>,
    parents: Vec<Option<u32>>,
    order: Vec<u32>,
    /// True if a relaxation depended on a detail that the policy does not specify.
    has_ambiguous_relaxation: bool,
}

impl Predictor<'_> {
    fn run_search(&mut self, has_early_goal_test: bool) -> PredictedOutcome {
        for _ in 0..MAX_POPS {
            let Some(mut node) = self.search.frontier.pop_node() else {
                return PredictedOutcome::NoPath;
            };
            let record = self.search.records[&node.state];
            let is_stale = match self.policy.stale_check {
                StaleCheck::Never => false,
                StaleCheck::GAboveStoredG => node.g > record.g,
                StaleCheck::GDiffersFromStoredG => node.g != record.g,
                StaleCheck::FAboveStoredG => node.priority > record.g,
                StaleCheck::FAboveStoredGExceptStart => node.depth > 0 && node.priority > record.g,
            };
            let is_goal = self.case.is_goal(node.state);
            if (is_stale && !is_goal)
                || (record.is_closed && self.policy.closed == RelaxationCondition::Never)
            {
                continue;
            }
            // A stale goal is ambiguous, because the goal test may precede or follow the stale check.
            if is_stale
                || self.has_ambiguous_relaxation
                || self.search.frontier.has_ambiguous_layout
                || self.search.frontier.contains_priority(node.priority)
            {
                break;
            }
            if is_goal {
                return self.reconstruct_paths(&node);
            }
            if !self.policy.uses_node_g {
                node.g = record.g;
            }
            if let Some(goal) = self.expand_node(&node).filter(|_| has_early_goal_test) {
                return self.reconstruct_paths(&goal);
            }
        }
        PredictedOutcome::Undetermined
    }

    /// Expands `node`, and returns the first goal node that it generates.
    fn expand_node(&mut self, node: &Node<u32>) -> Option<Node<u32>> {
        if !self.order.contains(&node.state) {
            self.order.push(node.state);
        }
        let mut goal = None;
        self.simulator.expand_node(&mut self.search, node, |relaxation| {
            let is_accepted = relaxation.accepted_node.is_some();
            // An implementation may store either 0 or f for the start state.
            self.has_ambiguous_relaxation |=
                relaxation.is_tie || (is_accepted && relaxation.state == self.case.start);
            let updates_parent = match self.policy.parent_update {
                ParentUpdate::IfAccepted => is_accepted,
                ParentUpdate::IfNew => relaxation.old_record.is_none(),
                ParentUpdate::Always => true,
                ParentUpdate::IfAcceptedOrOpen => {
                    is_accepted || relaxation.old_record.is_none_or(|record| !record.is_closed)
                }
            };
            if updates_parent {
                self.parents[relaxation.state as usize] = Some(node.state);
            }
            if goal.is_none() && self.case.is_goal(relaxation.state) {
                goal = relaxation.accepted_node;
            }
        });
        goal
    }

    fn reconstruct_paths(&self, goal: &Node<u32>) -> PredictedOutcome {
        let start = self.case.start;
        let pointer_path = collect_path(std::iter::successors(Some(goal.state), |&state| {
            self.parents[state as usize].filter(|_| state != start)
        }));
        let alternative_path = if self.policy.parent_update == ParentUpdate::IfAccepted {
            collect_path(self.simulator.iter_reversed_path(goal))
        } else {
            // A loop that stops at a state without a parent never ends if the start state has one.
            pointer_path.clone().filter(|_| self.parents[start as usize].is_none())
        };
        PredictedOutcome::Paths([alternative_path, pointer_path])
    }
}

/// Returns `reversed_states` in forward order, or `None` if there are `MAX_POPS` or more.
fn collect_path(reversed_states: impl Iterator<Item = u32>) -> Option<Vec<u32>> {
    let mut path: Vec<u32> = reversed_states.take(MAX_POPS).collect();
    path.reverse();
    (path.len() < MAX_POPS).then_some(path)
}

/// Simulates the search with `model` and `policy` on `case`, until it ends or a tie makes its next step ambiguous.
pub fn predict_search(case: &TestCase, model: SearchModel, policy: DuplicatePolicy) -> Prediction {
    let detection = DuplicateDetection::Table { open: policy.open, closed: policy.closed };
    let mut simulator = Simulator::new(case, model.priority, detection, true);
    let search = simulator.start_search(PythonQueue {
        nodes: Vec::new(),
        decrease_key: policy.decrease_key,
        tolerance: case.get_tolerance(),
        has_ambiguous_layout: false,
    });
    let mut predictor = Predictor {
        case,
        policy,
        simulator,
        search,
        parents: vec![None; case.out_edges.len()],
        order: Vec::new(),
        has_ambiguous_relaxation: false,
    };
    let outcome = predictor.run_search(model.has_early_goal_test);
    Prediction { order: predictor.order, outcome }
}

#[cfg(test)]
mod tests {
    use super::super::priority::CostTerm;
    use super::*;
    use crate::grade::diagnosis::testing::parse_case;

    const ASTAR: SearchModel = SearchModel {
        priority: PriorityFunction::new(CostTerm::PathCost, 1.0),
        has_early_goal_test: false,
    };
    const CORRECT_POLICY: DuplicatePolicy = DuplicatePolicy {
        open: RelaxationCondition::Cheaper,
        closed: RelaxationCondition::Cheaper,
        decrease_key: DecreaseKey::PushDuplicate,
        stale_check: StaleCheck::GAboveStoredG,
        uses_node_g: true,
        parent_update: ParentUpdate::IfAccepted,
    };

    /// Returns the predicted order on `graph`, and the path by parent pointers or the name of the outcome.
    fn format_prediction(graph: &str, model: SearchModel, policy: DuplicatePolicy) -> String {
        let case = parse_case(graph);
        let format_states = |states: &[u32]| -> String {
            states.iter().map(|&state| case.values.format_name(state)).collect()
        };
        let prediction = predict_search(&case, model, policy);
        let outcome = match prediction.outcome {
            PredictedOutcome::Paths([_, path]) => {
                path.map_or("loop".into(), |path| format_states(&path))
            }
            outcome => format!("{outcome:?}"),
        };
        format!("{} {outcome}", format_states(&prediction.order))
    }

    #[test]
    fn closed_state_is_reopened_only_if_the_policy_allows_it() {
        let graph = "SA:3 SB:1 BA:1 AG:3 B=4";
        let no_reopening = DuplicatePolicy { closed: RelaxationCondition::Never, ..CORRECT_POLICY };
        assert_eq!(format_prediction(graph, ASTAR, CORRECT_POLICY), "SAB SBAG");
        assert_eq!(format_prediction(graph, ASTAR, no_reopening), "SAB SAG");
    }

    #[test]
    fn missing_decrease_key_pops_the_goal_first() {
        let graph = "SA:5 SB:1 SG:4 BA:1 AG:1";
        assert_eq!(format_prediction(graph, ASTAR, CORRECT_POLICY), "SBA SBAG");
        for decrease_key in [
            DecreaseKey::Ignore,
            DecreaseKey::KeepPriority,
            DecreaseKey::OverwriteInHeap,
            DecreaseKey::OverwriteInList,
        ] {
            let policy = DuplicatePolicy { decrease_key, ..CORRECT_POLICY };
            assert_eq!(format_prediction(graph, ASTAR, policy), "SB SG", "{decrease_key:?}");
        }
    }

    #[test]
    fn early_goal_test_returns_the_first_generated_goal() {
        let model = SearchModel { has_early_goal_test: true, ..ASTAR };
        assert_eq!(format_prediction("SG:3 SA:1 AG:1", model, CORRECT_POLICY), "S SG");
    }

    #[test]
    fn unconditional_parent_update_creates_a_loop() {
        let policy = DuplicatePolicy { parent_update: ParentUpdate::Always, ..CORRECT_POLICY };
        assert_eq!(format_prediction("SA:1 AB:1 BA:1 BG:1", ASTAR, policy), "SAB loop");
    }

    #[test]
    fn prediction_ends_at_a_tie_or_an_empty_frontier() {
        assert_eq!(format_prediction("SA:1 SB:1 AG:1", ASTAR, CORRECT_POLICY), "S Undetermined");
        assert_eq!(format_prediction("SA:1", ASTAR, CORRECT_POLICY), "SA NoPath");
    }
}
