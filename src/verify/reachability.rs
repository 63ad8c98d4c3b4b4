//! Reachability by a simple breadth-first search that shares no code with the searches that it verifies.

use std::collections::VecDeque;

use crate::search::Query;
use crate::space::{Space, StateSet};

/// Returns each state reachable from `starts` with its depth, in breadth-first order.
fn traverse_breadth_first<S: Space>(
    space: &S,
    starts: &[S::State],
) -> impl Iterator<Item = (S::State, usize)> {
    let mut visited = StateSet::new(space.create_index());
    let mut queue: VecDeque<_> = starts
        .iter()
        .filter(|&&start| !visited.set_membership(start, true))
        .map(|&start| (start, 0))
        .collect();
    std::iter::from_fn(move || {
        let (state, depth) = queue.pop_front()?;
        space.visit_successors(state, &mut |next, _| {
            if !visited.set_membership(next, true) {
                queue.push_back((next, depth + 1));
            }
        });
        Some((state, depth))
    })
}

/// Returns at most `max_count` states reachable from `starts`, in breadth-first order.
pub fn list_reachable_states<S: Space>(
    space: &S,
    starts: &[S::State],
    max_count: usize,
) -> Vec<S::State> {
    traverse_breadth_first(space, starts).take(max_count).map(|(state, _)| state).collect()
}

/// Returns the minimum number of edges from the start of `query` to a goal, or `None` if there is no path.
pub fn find_min_step_count<S: Space>(space: &S, query: &Query<S::State>) -> Option<usize> {
    traverse_breadth_first(space, std::slice::from_ref(&query.start))
        .find(|(state, _)| query.make_goal_test()(*state))
        .map(|(_, depth)| depth)
}
