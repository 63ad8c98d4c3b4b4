//! The best-first search loop that all frontier-based algorithms share.
//!
//! It exposes single steps, so that bidirectional search, the h* computation and the expansion bounds
//! can each run it with their own termination condition.

use super::entry::{FifoEntry, FrontierEntry, IntegerEntry, TieBreakEntry};
use super::frontier::Frontier;
use super::nodes::{NO_PARENT, Node, NodeTable};
use super::{
    Query, RelaxationRule, SearchBudget, SearchObserver, SearchPolicy, SearchResult, TieBreak,
};
use crate::heuristic::HeuristicFunction;
use crate::record::{SearchCounts, Status, SuccessorStatus, TracedSuccessor};
use crate::space::{CostBound, CostScale, Space, StateIndex, SuccessorFilter, SuccessorVisitor};

/// The estimated size of a frontier entry. It is constant so that memory limits do not depend on the tie-break.
pub(super) const ENTRY_BYTES: usize = size_of::<TieBreakEntry>();
/// The number of states reserved in advance. Growing a hash table to this size would dominate a short search.
const INITIAL_CAPACITY: usize = 14_000;
/// The number of expansions between checks of the memory limit.
const LIMIT_CHECK_INTERVAL: u64 = 128;
/// Ids have 31 bits and sequence numbers 32. The margin exceeds the successors generated between two limit checks.
const MAX_SEQUENCE_NUMBER: u32 = 1 << 30;

/// A best-first search in progress.
pub struct BestFirstSearch<'a, S, I, H, E: FrontierEntry = TieBreakEntry> {
    space: &'a S,
    heuristic: &'a H,
    scale: CostScale,
    policy: SearchPolicy,
    budget: SearchBudget,
    nodes: NodeTable<I>,
    frontier: Frontier<E>,
    counts: SearchCounts,
    reopened_count: u64,
    pushed_count: u32,
    comparison_margin: (f64, f64),
    has_nan_priority: bool,
    /// The expansion count at which the limits are checked next.
    next_limit_check: u64,
}

impl<'a, S: Space, H: HeuristicFunction<S::State>> BestFirstSearch<'a, S, S::Index, H> {
    /// Returns a search with an empty frontier that supports every tie-break.
    pub fn new(space: &'a S, heuristic: &'a H, policy: SearchPolicy, budget: SearchBudget) -> Self {
        Self::with_index(space, space.create_index(), heuristic, policy, budget)
    }
}

impl<'a, S: Space, H: HeuristicFunction<S::State>> BestFirstSearch<'a, S, S::Index, H, FifoEntry> {
    /// Returns a search with an empty frontier that is specialized for first-in, first-out ties.
    /// `policy.tie_break` must be [`TieBreak::FirstIn`].
    pub fn new_fifo(
        space: &'a S,
        heuristic: &'a H,
        policy: SearchPolicy,
        budget: SearchBudget,
    ) -> Self {
        Self::with_index(space, space.create_index(), heuristic, policy, budget)
    }
}

impl<'a, S: Space, H: HeuristicFunction<S::State>>
    BestFirstSearch<'a, S, S::Index, H, IntegerEntry>
{
    /// Returns a search under [`SearchPolicy::ASTAR`] with integer priorities, which is the fastest variant.
    /// Returns `None` unless all scaled edge costs and the scaled heuristic value of `start` are integers.
    pub(super) fn try_new_integer(
        space: &'a S,
        heuristic: &'a H,
        start: S::State,
        budget: SearchBudget,
    ) -> Option<Self> {
        (space.has_integer_costs() && heuristic.estimate_scaled_cost(start).is_some()).then(|| {
            Self::with_index(space, space.create_index(), heuristic, SearchPolicy::ASTAR, budget)
        })
    }
}

impl<'a, S: Space, I: StateIndex<S::State>, H: HeuristicFunction<S::State>, E: FrontierEntry>
    BestFirstSearch<'a, S, I, H, E>
{
    /// Returns a search with an empty frontier that identifies states through `index`.
    pub fn with_index(
        space: &'a S,
        mut index: I,
        heuristic: &'a H,
        policy: SearchPolicy,
        budget: SearchBudget,
    ) -> Self {
        index.reserve(INITIAL_CAPACITY);
        Self {
            space,
            heuristic,
            scale: *space.scale(),
            policy,
            budget,
            nodes: NodeTable::new(index),
            frontier: Frontier::new(space.scale()),
            counts: SearchCounts::default(),
            reopened_count: 0,
            pushed_count: 0,
            comparison_margin: space.scale().get_comparison_margin(),
            has_nan_priority: false,
            next_limit_check: 0,
        }
    }

    /// Searches from the start of `query` until a goal is popped, calling `on_expand` with each expanded state.
    #[inline(never)]
    pub fn find_path(
        &mut self,
        query: &Query<S::State>,
        observer: &mut impl SearchObserver<S::State>,
        on_expand: impl FnMut(S::State),
    ) -> SearchResult<S::State> {
        self.push_root(query.start);
        // The loop is specialized for the common policies, so that the compiler folds their constants.
        let SearchPolicy { g_weight, h_weight, reopen, .. } = self.policy;
        let is_fifo = size_of::<E>() == size_of::<FifoEntry>();
        let weighted = SearchPolicy { g_weight, h_weight, reopen, ..SearchPolicy::ASTAR };
        let goal = match self.policy {
            policy if E::IS_INTEGER || (is_fifo && policy == SearchPolicy::ASTAR) => {
                self.find_goal(SearchPolicy::ASTAR, query, observer, on_expand)
            }
            policy if is_fifo && policy == weighted => {
                self.find_goal(weighted, query, observer, on_expand)
            }
            policy => self.find_goal(policy, query, observer, on_expand),
        };
        let path = self
            .check_status()
            .and(goal)
            .map(|goal| self.nodes.trace_to_root(goal).into_iter().rev().collect());
        SearchResult::new(path, self.get_counts())
    }

    /// Runs the main loop under `policy`. Returns the id of the popped goal, or the status that ended the search.
    #[inline(always)]
    fn find_goal(
        &mut self,
        policy: SearchPolicy,
        query: &Query<S::State>,
        observer: &mut impl SearchObserver<S::State>,
        mut on_expand: impl FnMut(S::State),
    ) -> Result<u32, Status> {
        let is_goal = query.make_goal_test();
        while let Some((node, _)) = self.pop() {
            let state = self.nodes.index.get_state(node);
            if is_goal(state) {
                observer.on_pop(true, || self.get_g_and_h(node));
                observer.on_goal(state);
                return Ok(node);
            }
            self.expand_with_policy(policy, node, observer, |_| {})?;
            on_expand(state);
        }
        Err(Status::NoPath)
    }

    /// Pushes `state` onto the frontier with g = 0, and returns its node id.
    pub fn push_root(&mut self, state: S::State) -> u32 {
        let node = self.nodes.insert_state(state);
        self.push_node(self.policy, state, node, 0.0, NO_PARENT);
        self.counts.peak_frontier = self.frontier.len() as u64;
        node
    }

    /// Pops the next entry that is not stale, and returns its node id and its scaled priority.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(u32, f64)> {
        loop {
            let entry = self.frontier.pop()?;
            if self.is_live(entry) {
                return Some((entry.get_node(), entry.get_priority()));
            }
        }
    }

    /// Returns the priority that [`Self::pop`] would return.
    pub(super) fn peek_priority(&mut self) -> Option<f64> {
        loop {
            let entry = self.frontier.peek()?;
            if self.is_live(entry) {
                return Some(entry.get_priority());
            }
            self.frontier.pop();
        }
    }

    /// Returns true if `entry` is the latest entry of its node. Earlier entries are stale.
    #[inline(always)]
    pub(super) fn is_live(&self, entry: impl FrontierEntry) -> bool {
        self.nodes.get_node(entry.get_node()).sequence_number == entry.get_sequence_number()
    }

    /// Generates the successors of the popped `node`, and calls `on_push` with each node that is pushed.
    /// Returns an error without expanding if a limit is reached or the heuristic has returned NaN.
    #[inline(always)]
    pub fn expand_node(
        &mut self,
        node: u32,
        observer: &mut impl SearchObserver<S::State>,
        on_push: impl FnMut(u32),
    ) -> Result<(), Status> {
        self.expand_with_policy(self.policy, node, observer, on_push)
    }

    /// Like [`Self::expand_node`], but takes `policy` as an argument so that the compiler can fold a constant one.
    #[inline(always)]
    pub fn expand_with_policy(
        &mut self,
        policy: SearchPolicy,
        node: u32,
        observer: &mut impl SearchObserver<S::State>,
        on_push: impl FnMut(u32),
    ) -> Result<(), Status> {
        if !self.space.is_explored(self.nodes.index.get_state(node)) {
            return Err(Status::NodeLimit);
        }
        if self.counts.expanded >= self.next_limit_check {
            self.check_limits()?;
        }
        let space = self.space;
        let state = self.nodes.index.get_state(node);
        let previous = self.nodes.close_node(node);
        self.counts.expanded += 1;
        self.reopened_count += u64::from(previous.is_expanded());
        observer.on_pop(false, || self.get_g_and_h(node));
        observer.on_expand(state, || {
            self.nodes.get_parent(node).map(|parent| self.nodes.index.get_state(parent))
        });
        let generated_count = space.visit_successors(
            state,
            &mut EdgeRelaxer { search: self, policy, observer, on_push, node, g: previous.g },
        );
        self.counts.generated += u64::from(generated_count);
        self.counts.peak_frontier = self.counts.peak_frontier.max(self.frontier.len() as u64);
        observer.on_frontier(|max_count| self.list_open_entries(max_count));
        Ok(())
    }

    /// Returns an error if a limit is reached, and otherwise schedules the next check.
    #[cold]
    fn check_limits(&mut self) -> Result<(), Status> {
        self.check_status()?;
        self.budget.check_usage(self.counts.expanded, self.estimate_bytes())?;
        self.next_limit_check =
            self.budget.max_expansions.min(self.counts.expanded + LIMIT_CHECK_INTERVAL);
        Ok(())
    }

    /// Returns an error if a priority was NaN or the sequence numbers are exhausted.
    pub(super) fn check_status(&self) -> Result<(), Status> {
        match (self.has_nan_priority, self.pushed_count) {
            (true, _) => Err(Status::InvalidHeuristic),
            (_, MAX_SEQUENCE_NUMBER..) => Err(Status::NodeLimit),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn compute_priority(&self, policy: SearchPolicy, g: f64, h: f64) -> f64 {
        policy.g_weight * g + self.scale.scale_cost(policy.h_weight * h)
    }

    /// Records the path to `node` through `parent` with the scaled cost `g`, and pushes a new entry for it.
    #[inline(always)]
    fn push_node(&mut self, policy: SearchPolicy, state: S::State, node: u32, g: f64, parent: u32) {
        self.pushed_count += 1;
        let sequence_number = self.pushed_count;
        self.nodes.set_path(node, g, parent, sequence_number);
        if E::IS_INTEGER {
            let h = self.heuristic.estimate_scaled_cost(state).unwrap_or(0);
            return self.frontier.push_rank(
                CostScale::convert_to_integer(g) + h,
                0,
                sequence_number,
                node,
            );
        }
        let priority = if let Some(h) =
            self.heuristic.estimate_scaled_cost(state).filter(|_| policy.h_weight == 1.0)
        {
            policy.g_weight * (if policy.quantizes_g { self.scale.quantize_cost(g) } else { g })
                + h as f64
        } else {
            let priority = self.compute_priority(policy, g, self.heuristic.estimate_cost(state));
            if priority.is_nan() {
                self.has_nan_priority = true;
                self.next_limit_check = 0;
            }
            priority
        };
        let tie_key = match policy.tie_break {
            TieBreak::FirstIn => 0,
            TieBreak::LastIn => !u64::from(sequence_number),
            TieBreak::LargerG => !g.to_bits(),
        };
        self.frontier.push(priority, tie_key, sequence_number, node);
    }

    /// Returns how `policy` treats a new path to `node` with the scaled cost `g`.
    #[inline(always)]
    fn classify_successor(&self, policy: SearchPolicy, node: u32, g: f64) -> SuccessorStatus {
        let existing = self.nodes.get_node(node);
        let is_accepted = match policy.relaxation {
            RelaxationRule::CheaperBeyondTolerance => {
                g * self.comparison_margin.0 + self.comparison_margin.1 < existing.g
                    || self.scale.is_less(g, existing.g)
            }
            RelaxationRule::StrictlyCheaper => g < existing.g,
            RelaxationRule::Never => existing.g == f64::INFINITY,
            RelaxationRule::Always => true,
        };
        match (is_accepted, existing.is_expanded(), policy.reopen) {
            (false, ..) => SuccessorStatus::NoImprovement,
            (true, false, _) => SuccessorStatus::Queued,
            (true, true, true) => SuccessorStatus::Reopened,
            (true, true, false) => SuccessorStatus::Closed,
        }
    }

    fn get_g_and_h(&self, node: u32) -> [f64; 2] {
        [
            self.scale.unscale_cost(self.nodes.get_g(node)),
            self.heuristic.estimate_cost(self.nodes.index.get_state(node)),
        ]
    }

    /// Returns the first `max_count` live entries in pop order, and the total number of live entries.
    fn list_open_entries(&self, max_count: usize) -> (Vec<TracedSuccessor<S::State>>, usize) {
        let mut live_entries: Vec<E> =
            self.frontier.iter().filter(|&entry| self.is_live(entry)).collect();
        live_entries.sort_unstable();
        let to_traced = |entry: &E| {
            let [g, h] = self.get_g_and_h(entry.get_node());
            let f = self.scale.unscale_cost(entry.get_priority());
            TracedSuccessor {
                state: self.nodes.index.get_state(entry.get_node()),
                g,
                h,
                f,
                status: SuccessorStatus::Queued,
            }
        };
        (live_entries.iter().take(max_count).map(to_traced).collect(), live_entries.len())
    }

    #[inline(always)]
    pub(super) fn estimate_bytes(&self) -> usize {
        self.nodes.index.len() * (size_of::<Node>() + I::BYTES_PER_STATE)
            + self.frontier.len() * ENTRY_BYTES
    }

    pub(super) fn get_frontier_size(&self) -> usize {
        self.frontier.len()
    }

    /// Returns the node counts so far.
    #[inline(always)]
    pub fn get_counts(&self) -> SearchCounts {
        let popped_count = u64::from(self.pushed_count) - self.frontier.len() as u64;
        SearchCounts { reopened: Some(self.reopened_count), popped: popped_count, ..self.counts }
    }

    #[inline(always)]
    pub fn nodes(&self) -> &NodeTable<I> {
        &self.nodes
    }

    /// Consumes the search and returns its node table.
    pub fn into_nodes(self) -> NodeTable<I> {
        self.nodes
    }
}

/// Relaxes the outgoing edges of one node.
struct EdgeRelaxer<'s, 'a, S, I, H, E: FrontierEntry, O, F> {
    search: &'s mut BestFirstSearch<'a, S, I, H, E>,
    observer: &'s mut O,
    on_push: F,
    node: u32,
    g: f64,
    policy: SearchPolicy,
}

impl<S: Space, I, H, E: FrontierEntry, O: SearchObserver<S::State>, F>
    EdgeRelaxer<'_, '_, S, I, H, E, O, F>
{
    /// Returns true if paths that are not cheaper than the best known path can be skipped without reporting them.
    #[inline(always)]
    fn can_skip_non_improving(&self) -> bool {
        self.policy.relaxation != RelaxationRule::Always && !self.observer.needs_all_successors()
    }
}

impl<S, I, H, E: FrontierEntry, O, F> SuccessorVisitor<S::State>
    for EdgeRelaxer<'_, '_, S, I, H, E, O, F>
where
    S: Space,
    I: StateIndex<S::State>,
    H: HeuristicFunction<S::State>,
    O: SearchObserver<S::State>,
    F: FnMut(u32),
{
    #[inline(always)]
    fn get_filter(&self) -> Option<SuccessorFilter<'_, impl CostBound>> {
        (I::IS_DENSE && self.can_skip_non_improving())
            .then(|| SuccessorFilter { source_cost: self.g, bounds: self.search.nodes.table() })
    }

    #[inline(always)]
    fn get_pruned_state(&self) -> Option<S::State> {
        let nodes = &self.search.nodes;
        nodes
            .get_parent(self.node)
            .filter(|_| I::DETECTS_DUPLICATES && self.can_skip_non_improving())
            .map(|parent| nodes.index.get_state(parent))
    }

    #[inline(always)]
    fn visit_successor(&mut self, next: S::State, scaled_cost: f64) {
        let search = &mut *self.search;
        let node = search.nodes.insert_state(next);
        let g = self.g + scaled_cost;
        let status = search.classify_successor(self.policy, node, g);
        if status.is_queued() {
            search.push_node(self.policy, next, node, g, self.node);
            (self.on_push)(node);
        }
        self.observer.on_successor(|| {
            let h = search.heuristic.estimate_cost(next);
            TracedSuccessor {
                state: next,
                g: search.scale.unscale_cost(g),
                h,
                f: search.scale.unscale_cost(search.compute_priority(self.policy, g, h)),
                status,
            }
        });
    }
}
