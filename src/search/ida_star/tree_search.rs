//! The IDA* loop, and the interface of the trees that it traverses.

use crate::record::{SearchCounts, Status};
use crate::search::{Query, SearchBudget, SearchResult};
use crate::space::{Space, StateSet};

/// The estimated size of a node on the stack or the path, in addition to its state.
const NODE_BYTES: usize = 24;

/// A depth-first traversal under an f bound. It uses an explicit stack, because recursion would overflow on large maps.
pub trait SearchTree<T> {
    type Node: Copy;

    /// Starts an iteration with the smallest bound that admits a new node. Fails if there is no such bound.
    fn start_iteration(&mut self) -> Result<(), Status>;

    /// Pops the next node and appends it to the current path. Returns the node and its state.
    fn pop_node(&mut self) -> Option<(Self::Node, T)>;

    /// Pushes the children of `node` that are within the bound, the first on top. Returns the number of successors.
    fn expand_node(&mut self, node: Self::Node) -> u32;

    /// Returns the number of nodes on the stack and the path.
    fn count_stored_nodes(&self) -> usize;

    /// Returns true if the heuristic has returned NaN.
    #[inline(always)]
    fn has_nan_value(&self) -> bool {
        false
    }

    /// Returns the current path, which ends at the goal `node`.
    fn take_goal_path(&mut self, node: Self::Node) -> Vec<T>;
}

/// Runs IDA* on `tree` until it reaches a goal of `query`, exhausts the tree, or exceeds `budget`.
#[inline(never)]
pub fn search_tree<S: Space>(
    space: &S,
    query: &Query<S::State>,
    mut tree: impl SearchTree<S::State>,
    budget: SearchBudget,
) -> SearchResult<S::State> {
    let mut expanded_states =
        (!space.is_too_large_to_enumerate()).then(|| StateSet::new(space.create_index()));
    let mut counts = SearchCounts { peak_frontier: 1, ..SearchCounts::default() };
    let mut reopened_count = 0;
    let is_goal = query.make_goal_test();
    let result = loop {
        let Some((node, state)) = tree.pop_node() else {
            match tree.start_iteration() {
                Ok(()) => continue,
                Err(status) => {
                    counts.popped = counts.expanded;
                    break Err(status);
                }
            }
        };
        counts.popped = counts.expanded + 1;
        if is_goal(state) {
            let path = tree.take_goal_path(node);
            break if tree.has_nan_value() { Err(Status::InvalidHeuristic) } else { Ok(path) };
        }
        if tree.has_nan_value() {
            break Err(Status::InvalidHeuristic);
        }
        let stored_count = tree.count_stored_nodes();
        // The memory limit can be exceeded only at a new peak, which is rare.
        if stored_count as u64 > counts.peak_frontier || counts.expanded >= budget.max_expansions {
            counts.peak_frontier = counts.peak_frontier.max(stored_count as u64);
            if let Err(status) = budget
                .check_usage(counts.expanded, stored_count * (size_of::<S::State>() + NODE_BYTES))
            {
                break Err(status);
            }
        }
        if !space.is_explored(state) {
            break Err(Status::NodeLimit);
        }
        counts.expanded += 1;
        if let Some(expanded_states) = &mut expanded_states {
            reopened_count += u64::from(expanded_states.set_membership(state, true));
        }
        counts.generated += u64::from(tree.expand_node(node));
    };
    SearchResult::new(
        result,
        SearchCounts { reopened: expanded_states.map(|_| reopened_count), ..counts },
    )
}
