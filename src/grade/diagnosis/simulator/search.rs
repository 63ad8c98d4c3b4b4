//! Node expansion and duplicate detection, which all drivers of the simulator share.

use std::hash::Hash;

use hashbrown::HashMap;
use indexmap::IndexSet;

use super::node::{Frontier, Node};
use super::priority::PriorityFunction;
use super::problem::SimulatedProblem;

/// The condition under which a new path to a reached state replaces the previous one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RelaxationCondition {
    Never,
    Always,
    /// The new g is less than the old g by more than rounding error.
    CheaperBeyondTolerance,
    /// The new g is less than the old g.
    Cheaper,
    /// As `Cheaper`, but the state is not pushed onto the frontier again.
    CheaperWithoutPush,
    /// As `Cheaper` for a goal, and as `Never` for other states.
    CheaperToGoal,
    NewFBelowOldG,
    NewGBelowOldF,
}

/// How a search treats a state that it reaches more than once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DuplicateDetection {
    /// Graph search, with one condition for open states and one for closed states.
    Table { open: RelaxationCondition, closed: RelaxationCondition },
    /// Tree search: every path is a separate node.
    Disabled,
    /// IDA*: a successor is pruned if it is on the current path, or if its f exceeds the bound.
    CurrentPath,
}

/// What a graph search stores for a reached state.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StateRecord {
    pub g: f64,
    pub is_closed: bool,
}

/// A search between two expansions.
#[derive(Clone, PartialEq)]
pub struct SimulatorState<S: Eq + Hash, F> {
    pub frontier: F,
    pub records: HashMap<S, StateRecord>,
    /// The bound on f under [`DuplicateDetection::CurrentPath`].
    pub f_bound: f64,
    /// The minimum f that has exceeded `f_bound`.
    pub next_f_bound: Option<f64>,
}

/// The result of generating one successor.
pub struct Relaxation<S> {
    pub state: S,
    /// The record of `state` before this step, or `None` if it had none.
    pub old_record: Option<StateRecord>,
    /// The new node, or `None` if the path was discarded.
    pub accepted_node: Option<Node<S>>,
    /// True if the relaxation condition compared two equal values, so that `<` and `<=` give different results.
    pub is_tie: bool,
}

/// Generates the nodes of a best-first search on one problem.
pub struct Simulator<'a, P: SimulatedProblem> {
    problem: &'a P,
    priority: PriorityFunction,
    detection: DuplicateDetection,
    /// Each path as the index of its prefix and its last state, or `None` if paths are not stored.
    paths: Option<IndexSet<(usize, P::State)>>,
}

impl<'a, P: SimulatedProblem> Simulator<'a, P> {
    /// Creates a simulator. [`Self::iter_reversed_path`] requires `stores_paths` to be true.
    pub fn new(
        problem: &'a P,
        priority: PriorityFunction,
        detection: DuplicateDetection,
        stores_paths: bool,
    ) -> Self {
        let needs_paths = stores_paths || detection == DuplicateDetection::CurrentPath;
        Self { problem, priority, detection, paths: needs_paths.then(IndexSet::new) }
    }

    /// Pushes the start node onto the empty `frontier`, and returns the initial state of the search.
    pub fn start_search<F: Frontier<P::State>>(
        &mut self,
        mut frontier: F,
    ) -> SimulatorState<P::State, F> {
        let start = self.problem.get_start();
        frontier.push_node(self.create_node(None, start, 0.0));
        SimulatorState {
            frontier,
            records: HashMap::from([(start, StateRecord { g: 0.0, is_closed: false })]),
            f_bound: self.problem.get_h(start),
            next_f_bound: None,
        }
    }

    /// Closes the state of `node` and generates its successors in `search`. Calls `on_relaxation` once for each successor.
    pub fn expand_node<F: Frontier<P::State>>(
        &mut self,
        search: &mut SimulatorState<P::State, F>,
        node: &Node<P::State>,
        mut on_relaxation: impl FnMut(Relaxation<P::State>),
    ) {
        if let Some(record) = search.records.get_mut(&node.state) {
            record.is_closed = true;
        }
        let problem = self.problem;
        for &(state, edge_cost) in problem.list_successors(node.state).iter() {
            let g = self.priority.compute_g(problem, node, state, edge_cost);
            on_relaxation(self.relax_state(search, node, state, g));
        }
    }

    /// Returns the states of the path of `node`, from `node.state` back to the start state.
    pub fn iter_reversed_path(&self, node: &Node<P::State>) -> impl Iterator<Item = P::State> {
        let get_path = |index: usize| self.paths.as_ref()?.get_index(index);
        std::iter::successors(get_path(node.path_index), move |(prefix, _)| get_path(*prefix))
            .map(|(_, state)| *state)
    }

    fn create_node(
        &mut self,
        parent: Option<&Node<P::State>>,
        state: P::State,
        g: f64,
    ) -> Node<P::State> {
        let prefix = parent.map_or(usize::MAX, |parent| parent.path_index);
        Node {
            state,
            g,
            priority: self.priority.compute_priority(self.problem, parent, state, g),
            depth: parent.map_or(0, |parent| parent.depth + 1),
            path_index: self.paths.as_mut().map_or(0, |paths| paths.insert_full((prefix, state)).0),
            is_stale: false,
        }
    }

    /// Applies the duplicate detection to the path of cost `g` that reaches `state` from `parent`.
    fn relax_state<F: Frontier<P::State>>(
        &mut self,
        search: &mut SimulatorState<P::State, F>,
        parent: &Node<P::State>,
        state: P::State,
        g: f64,
    ) -> Relaxation<P::State> {
        let mut relaxation =
            Relaxation { state, old_record: None, accepted_node: None, is_tie: false };
        let DuplicateDetection::Table { open, closed } = self.detection else {
            if !self.prune_tree_node(search, parent, state, g) {
                let node = self.create_node(Some(parent), state, g);
                search.frontier.push_node(*relaxation.accepted_node.insert(node));
            }
            return relaxation;
        };
        // Like most submissions, the simulator represents an unreached state by an infinite g.
        relaxation.old_record = search.records.get(&state).copied().filter(|old| old.g.is_finite());
        let old_record =
            relaxation.old_record.unwrap_or(StateRecord { g: f64::INFINITY, is_closed: false });
        let condition = if old_record.is_closed { closed } else { open };
        let (new_value, old_value) = self.get_compared_values(condition, state, g, old_record.g);
        relaxation.is_tie = self.problem.get_cost_tolerance().is_equal(new_value, old_value);
        let is_rounding_error =
            relaxation.is_tie && condition == RelaxationCondition::CheaperBeyondTolerance;
        if relaxation.old_record.is_some() && (new_value >= old_value || is_rounding_error) {
            return relaxation;
        }
        let stays_closed = condition == RelaxationCondition::CheaperWithoutPush;
        search.records.insert(state, StateRecord { g, is_closed: stays_closed });
        let node = *relaxation.accepted_node.insert(self.create_node(Some(parent), state, g));
        if relaxation.old_record.is_none() {
            search.frontier.push_node(node);
        } else if !stays_closed {
            search.frontier.update_node(node);
        }
        relaxation
    }

    /// Returns the two values that `condition` compares. The new path is accepted if the first is less.
    fn get_compared_values(
        &self,
        condition: RelaxationCondition,
        state: P::State,
        new_g: f64,
        old_g: f64,
    ) -> (f64, f64) {
        let compute_weighted_h = || self.priority.compute_weighted_h(self.problem, state);
        match condition {
            RelaxationCondition::CheaperToGoal if self.problem.is_goal_state(state) => {
                (new_g, old_g)
            }
            RelaxationCondition::Never | RelaxationCondition::CheaperToGoal => {
                (new_g, f64::NEG_INFINITY)
            }
            RelaxationCondition::Always => (new_g, f64::INFINITY),
            RelaxationCondition::NewFBelowOldG => (new_g + compute_weighted_h(), old_g),
            RelaxationCondition::NewGBelowOldF => (new_g, old_g + compute_weighted_h()),
            RelaxationCondition::CheaperBeyondTolerance
            | RelaxationCondition::Cheaper
            | RelaxationCondition::CheaperWithoutPush => (new_g, old_g),
        }
    }

    /// Returns true if IDA* prunes `state` with cost `g` as a successor of `parent`. Updates `search.next_f_bound`.
    fn prune_tree_node<F>(
        &self,
        search: &mut SimulatorState<P::State, F>,
        parent: &Node<P::State>,
        state: P::State,
        g: f64,
    ) -> bool {
        if self.detection != DuplicateDetection::CurrentPath {
            return false;
        }
        if self.iter_reversed_path(parent).any(|ancestor| ancestor == state) {
            return true;
        }
        let f = g + self.problem.get_h(state);
        let exceeds_bound = self.problem.get_cost_tolerance().is_less(search.f_bound, f);
        if exceeds_bound {
            search.next_f_bound = Some(search.next_f_bound.map_or(f, |bound| bound.min(f)));
        }
        exceeds_bound
    }
}
