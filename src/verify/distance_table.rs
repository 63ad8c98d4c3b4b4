//! Computes h*, the optimal cost from each state to the nearest goal, by one backward search from the goals.

use crate::heuristic::{HeuristicFunction, ZeroHeuristic};
use crate::search::{
    BestFirstSearch, FifoEntry, NodeTable, NullObserver, RelaxationRule, SearchBudget, SearchPolicy,
};
use crate::space::{MAX_ENUMERATED_STATES, ReversedSpace, Space, StateIndex};

/// h* for all states of a space, or for as many states nearest to the goals as the budget allows. In the
/// latter case, sampled states can be added, each with an upper bound on h* that may be infinite.
pub struct DistanceTable<'a, S: Space> {
    /// The space that the distances refer to.
    pub space: &'a S,
    nodes: NodeTable<S::Index>,
    is_exhausted: bool,
    /// Distances up to this cost equal h*. Larger distances are upper bounds.
    exact_radius: f64,
    sampled_count: u64,
}

impl<'a, S: Space> DistanceTable<'a, S> {
    /// Computes the distances to `goals` for all states of a graph or grid, or for at most `max_states` otherwise.
    #[inline(never)]
    pub fn new(space: &'a S, goals: &[S::State], max_states: u64) -> Self {
        let policy = SearchPolicy {
            relaxation: RelaxationRule::StrictlyCheaper,
            quantizes_g: S::Index::IS_DENSE,
            ..SearchPolicy::ASTAR
        };
        let budget = SearchBudget {
            max_expansions: if S::Index::IS_DENSE { u64::MAX } else { max_states },
            ..SearchBudget::UNLIMITED
        };
        let reversed = ReversedSpace(space);
        let mut index = space.create_index();
        index.reserve(
            space.count_states().min(max_states.min(MAX_ENUMERATED_STATES).into()) as usize
        );
        let mut search = BestFirstSearch::<_, _, _, FifoEntry>::with_index(
            &reversed,
            index,
            &ZeroHeuristic,
            policy,
            budget,
        );
        for &goal in goals.iter().filter(|&&goal| space.contains(goal)) {
            search.push_root(goal);
        }
        let stop_priority = loop {
            let Some((node, g)) = search.pop() else { break None };
            if search.expand_with_policy(policy, node, &mut NullObserver, |_| {}).is_err() {
                break Some(g);
            }
        };
        // From any state, a cheaper path may lead through unexplored states.
        let exact_radius = if space.is_partially_explored() {
            0.0
        } else {
            stop_priority.map_or(f64::INFINITY, |g| space.scale().unscale_cost(g))
        };
        Self {
            space,
            nodes: search.into_nodes(),
            is_exhausted: stop_priority.is_none(),
            exact_radius,
            sampled_count: 0,
        }
    }

    /// Returns true if h* is known for every state.
    pub fn is_complete(&self) -> bool {
        self.exact_radius == f64::INFINITY
    }

    /// Returns true if `distance`, a result of [`Self::get_distance`], is h* and not only an upper bound.
    #[inline(always)]
    pub fn is_exact(&self, distance: f64) -> bool {
        distance <= self.exact_radius
    }

    /// Returns the number of states that [`Self::add_walk`] has added.
    pub fn sampled_count(&self) -> u64 {
        self.sampled_count
    }

    /// Returns h*(`state`), or `None` if it is unknown.
    pub fn get_h_star(&self, state: S::State) -> Option<f64> {
        Some(self.find_id(state).map_or(f64::INFINITY, |id| self.get_distance(id)))
            .filter(|&distance| self.is_exact(distance))
    }

    /// Adds the states of `walk`. If it reaches a state with a known distance, that bounds h* of the earlier states.
    pub fn add_walk(&mut self, walk: &[S::State]) {
        let mut following_node: Option<(S::State, u32)> = None;
        for &state in walk.iter().rev() {
            let id = self.nodes.insert_state(state);
            let mut edge_cost = f64::INFINITY;
            self.space.visit_successors(state, &mut |next, scaled_cost: f64| {
                self.nodes.insert_state(next);
                if following_node.is_some_and(|(following, _)| following == next) {
                    edge_cost = edge_cost.min(scaled_cost);
                }
            });
            if let Some((_, next)) = following_node
                .filter(|&(_, next)| self.nodes.get_g(next) + edge_cost < self.nodes.get_g(id))
            {
                self.nodes.set_path(id, self.nodes.get_g(next) + edge_cost, next, 0);
            }
            self.sampled_count += u64::from(!self.nodes.is_expanded(id));
            self.nodes.mark_expanded(id);
            following_node = Some((state, id));
        }
    }

    /// Returns the value of `heuristic` for each id: the covered states and their neighbors.
    pub fn evaluate_heuristic(&self, heuristic: &impl HeuristicFunction<S::State>) -> Vec<f64> {
        let mut values = vec![0.0; self.get_id_count()];
        for (id, value) in (0..).zip(&mut values) {
            if self.is_state(id) {
                *value = heuristic.estimate_cost(self.get_state(id));
            }
        }
        values
    }

    pub fn get_id_count(&self) -> usize {
        self.nodes.index.len()
    }

    /// Returns false if `id` is not a valid state, such as a wall cell.
    #[inline(always)]
    pub fn is_state(&self, id: u32) -> bool {
        !S::Index::IS_DENSE || self.space.contains(self.get_state(id))
    }

    /// Returns the ids of the states that a check examines.
    #[inline(always)]
    pub fn list_covered_ids(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.get_id_count() as u32).filter(
            #[inline(always)]
            |&id| if self.is_exhausted { self.is_state(id) } else { self.nodes.is_expanded(id) },
        )
    }

    /// Returns the id of `state`, or `None` if it is neither covered nor a neighbor of a covered state.
    #[inline(always)]
    pub fn find_id(&self, state: S::State) -> Option<u32> {
        self.nodes.index.find_id(state)
    }

    /// Returns the state that has `id`.
    #[inline(always)]
    pub fn get_state(&self, id: u32) -> S::State {
        self.nodes.index.get_state(id)
    }

    /// Returns the cost of the cheapest known path from state `id` to a goal, or infinity if none is known.
    #[inline(always)]
    pub fn get_distance(&self, id: u32) -> f64 {
        self.space.scale().unscale_cost(self.nodes.get_g(id))
    }

    /// Returns the id that follows `id` on its cheapest known path to a goal.
    pub fn get_next_id(&self, id: u32) -> Option<u32> {
        self.nodes.get_parent(id)
    }

    /// Returns the cheapest known path from state `id` to a goal.
    pub fn get_path(&self, id: u32) -> Vec<S::State> {
        self.nodes.trace_to_root(id)
    }
}
