//! Builds the map of a problem that is defined in Python or in Rust, from its explored states.

use super::graph_builder::MAX_COST;
use super::{Instance, Map};
use crate::error::{Error, Result};
use crate::space::{AnySpace, Directedness, Edge, Graph, PackedState, StateNames};

/// Returns the map of a graph that was explored from state 0. `labels` has the printed form of each state, and the
/// first `expanded_count` states have all their outgoing edges in `edges`.
pub fn build_explored_map(
    map_name: String,
    labels: Vec<String>,
    edges: Vec<Edge>,
    expanded_count: usize,
    goals: &[u32],
) -> Result<Map> {
    if edges.iter().any(|edge| !(0.0..=MAX_COST).contains(&edge.cost)) {
        return Err(Error::new(format!(
            "`{map_name}` has an edge whose cost is not in the range 0 to 1e100"
        )));
    }
    let mut names = StateNames::default();
    let state_count = labels.len();
    // A search requires a goal, so an unreachable placeholder state is added if no goal was found.
    let placeholder_goal = goals.is_empty().then(|| "(none found)".to_owned());
    for name in labels.into_iter().chain(placeholder_goal) {
        let unique_name = if names.find_state(&name).is_some() {
            format!("{name} #{}", names.len())
        } else {
            name
        };
        if names.len() != names.insert(&unique_name) as usize {
            return Err(Error::new("too many different states have the same printed form")
                .with_help(
                    "define `__repr__` (in Rust, `Debug`) so that it is different for each state",
                ));
        }
    }
    let mut goals: Vec<PackedState> = goals.iter().copied().map(PackedState::from).collect();
    if goals.is_empty() {
        goals.push(state_count as PackedState);
    }
    goals.sort_unstable();
    let graph = Graph::new(names, edges, Directedness::Directed, None)
        .with_explored_range(expanded_count, state_count);
    let instance = Instance { number: 1, start: Some(0), goals, published_cost: None };
    Ok(Map::new(map_name, AnySpace::Graph(graph), vec![instance]))
}
