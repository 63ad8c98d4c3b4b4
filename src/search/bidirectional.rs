//! Bidirectional A*.
//!
//! The first meeting need not be on an optimal path. While a cheaper path is undiscovered, each frontier
//! contains one of its states with optimal g, the forward one no later on the path than the backward one.
//! So the best path found is optimal once its cost is at most the minimum f of either frontier, or the sum
//! of the two minimum g values. This requires only admissible heuristics, because both directions reopen nodes.

use super::best_first::ENTRY_BYTES;
use super::entry::{FifoEntry, FrontierEntry};
use super::frontier::Frontier;
use super::{
    BestFirstSearch, NodeTable, Query, SearchBudget, SearchObserver, SearchPolicy, SearchResult,
};
use crate::heuristic::HeuristicFunction;
use crate::record::{Direction, SearchCounts, Status};
use crate::space::{ReversedSpace, Space, StateIndex};

/// The best path found so far: its scaled cost, and a state on it that both directions have reached.
type Meeting<T> = Option<(f64, T)>;

/// The forward or the backward half of a bidirectional search.
struct DirectionalSearch<'a, S: Space, H> {
    search: BestFirstSearch<'a, S, S::Index, H>,
    /// A copy of the frontier, ordered by g.
    frontier_by_g: Frontier<FifoEntry>,
    /// For each node, the sequence number of its last expanded entry.
    expanded_sequence_numbers: Vec<u32>,
    pushed_nodes: Vec<u32>,
}

impl<'a, S: Space, H: HeuristicFunction<S::State>> DirectionalSearch<'a, S, H> {
    fn new(space: &'a S, heuristic: &'a H, policy: SearchPolicy, roots: &[S::State]) -> Self {
        let mut search = BestFirstSearch::new(space, heuristic, policy, SearchBudget::UNLIMITED);
        let mut frontier_by_g = Frontier::new(space.scale());
        for &root in roots {
            let node = search.push_root(root);
            frontier_by_g.push(0.0, 0, search.nodes().get_node(node).sequence_number, node);
        }
        Self {
            search,
            frontier_by_g,
            expanded_sequence_numbers: Vec::new(),
            pushed_nodes: Vec::new(),
        }
    }

    /// Returns the minimum f and the minimum g in the frontier, or `None` if it is empty.
    fn peek_min_f_and_g(&mut self) -> Option<(f64, f64)> {
        let f = self.search.peek_priority()?;
        loop {
            let entry = self.frontier_by_g.peek()?;
            if self.search.is_live(entry)
                && self.expanded_sequence_numbers.get(entry.get_node() as usize)
                    != Some(&entry.get_sequence_number())
            {
                return Some((f, entry.get_priority()));
            }
            self.frontier_by_g.pop();
        }
    }

    /// Expands one node, and updates `best_meeting` if a successor is also in `opposite_nodes`.
    fn expand_next_node(
        &mut self,
        opposite_nodes: &NodeTable<S::Index>,
        best_meeting: &mut Meeting<S::State>,
        observer: &mut impl SearchObserver<S::State>,
    ) -> Result<(), Status> {
        let (node, _) = self.search.pop().ok_or(Status::NoPath)?;
        if self.expanded_sequence_numbers.len() <= node as usize {
            self.expanded_sequence_numbers.resize(node as usize + 1, 0);
        }
        self.expanded_sequence_numbers[node as usize] =
            self.search.nodes().get_node(node).sequence_number;
        self.search.expand_node(node, observer, |node| self.pushed_nodes.push(node))?;
        for node in self.pushed_nodes.drain(..) {
            let nodes = self.search.nodes();
            let state = nodes.index.get_state(node);
            let g = nodes.get_g(node);
            self.frontier_by_g.push(g, 0, nodes.get_node(node).sequence_number, node);
            let cost = g + opposite_nodes
                .index
                .find_id(state)
                .map_or(f64::INFINITY, |node| opposite_nodes.get_g(node));
            if cost < best_meeting.map_or(f64::INFINITY, |(best_cost, _)| best_cost) {
                *best_meeting = Some((cost, state));
            }
        }
        Ok(())
    }

    fn estimate_bytes(&self) -> usize {
        self.search.estimate_bytes()
            + self.frontier_by_g.len() * ENTRY_BYTES
            + self.expanded_sequence_numbers.len() * size_of::<u32>()
    }

    fn trace_to_root(&self, state: S::State) -> Vec<S::State> {
        let nodes = self.search.nodes();
        nodes.index.find_id(state).map_or_default(|node| nodes.trace_to_root(node))
    }
}

/// Runs bidirectional A*. `heuristics` estimate the cost to the goals and to the start, in that order.
pub(super) fn run_search<S: Space, H: HeuristicFunction<S::State>>(
    space: &S,
    query: &Query<S::State>,
    heuristics: [&H; 2],
    policy: SearchPolicy,
    budget: SearchBudget,
    observer: &mut impl SearchObserver<S::State>,
) -> SearchResult<S::State> {
    let reversed = ReversedSpace(space);
    let mut forward = DirectionalSearch::new(space, heuristics[0], policy, &[query.start]);
    let mut backward = DirectionalSearch::new(&reversed, heuristics[1], policy, query.goals());
    let mut best_meeting = query.make_goal_test()(query.start).then_some((0.0, query.start));
    let mut peak_frontier = 0;
    let mut find_meeting = || loop {
        forward.search.check_status()?;
        peak_frontier = peak_frontier
            .max(forward.search.get_frontier_size() + backward.search.get_frontier_size());
        let lower_bound = match (forward.peek_min_f_and_g(), backward.peek_min_f_and_g()) {
            (Some((f, g)), Some((backward_f, backward_g))) => f.max(backward_f).max(g + backward_g),
            _ => return best_meeting.ok_or(Status::NoPath),
        };
        if let Some(meeting) =
            best_meeting.filter(|&(cost, _)| !space.scale().is_less(lower_bound, cost))
        {
            return Ok(meeting);
        }
        let expanded_count =
            forward.search.get_counts().expanded + backward.search.get_counts().expanded;
        budget.check_usage(expanded_count, forward.estimate_bytes() + backward.estimate_bytes())?;
        // Expanding the smaller frontier is cheaper.
        if forward.search.get_frontier_size() <= backward.search.get_frontier_size() {
            observer.on_direction(Direction::Forward);
            forward.expand_next_node(backward.search.nodes(), &mut best_meeting, observer)?;
        } else {
            observer.on_direction(Direction::Backward);
            backward.expand_next_node(forward.search.nodes(), &mut best_meeting, observer)?;
        }
    };
    let result = find_meeting().map(|(_, meeting_state)| {
        forward
            .trace_to_root(meeting_state)
            .into_iter()
            .rev()
            .chain(backward.trace_to_root(meeting_state).into_iter().skip(1))
            .collect()
    });
    let forward_counts = forward.search.get_counts();
    let backward_counts = backward.search.get_counts();
    let counts = SearchCounts {
        expanded: forward_counts.expanded + backward_counts.expanded,
        generated: forward_counts.generated + backward_counts.generated,
        popped: forward_counts.popped + backward_counts.popped,
        reopened: forward_counts.reopened.zip(backward_counts.reopened).map(|(a, b)| a + b),
        peak_frontier: peak_frontier as u64,
    };
    SearchResult::new(result, counts)
}
