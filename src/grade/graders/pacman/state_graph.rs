//! The state graph of a layout, built from hstar's model or from a student's problem class.

use std::collections::VecDeque;

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::layout::Layout;
use crate::executor::{ACTIONS, PacmanTransitions};
use crate::grade::graders::move_comparison::{MoveDifference, compare_moves};
use crate::input::{Instance, Map};
use crate::random::SeededRng;
use crate::record::{Message, MessageId, message};
use crate::space::{
    AnySpace, Directedness, Edge, Graph, PackedState, StateNames, Tour, iter_set_bits,
};
use crate::text::{format_number, format_thousands};
use crate::verify::list_reachable_states;

/// A layout with more states than this is sampled.
const MAX_ENUMERATED_STATES: usize = 100_000;
const WALK_COUNT: u64 = 4;
/// Once a walk has this many dots remaining, all states that are reachable from it are sampled.
const EXHAUSTIVE_DOT_COUNT: u32 = 2;

/// The explored states of a layout, and the edges between them.
pub struct StateGraph {
    /// A graph whose states are named by their indices. The start is 0, and every edge costs 1.
    pub map: Map,
    /// The state of the model that corresponds to each index.
    pub states: Vec<PackedState>,
    /// The action and the successor's index of each edge, for each expanded state.
    edges: Vec<Vec<(usize, u32)>>,
    /// True if every reachable state was expanded.
    pub is_complete: bool,
}

/// A state in which a problem class differs from the model.
pub struct Mismatch {
    /// The actions that lead from the start to `state`.
    pub actions: Vec<usize>,
    pub state: PackedState,
    pub summary: Message,
    /// True if the states and moves are correct, and only a cost is wrong.
    pub is_cost_only: bool,
}

/// The edge by which a traversal first reached a node.
#[derive(Clone, Copy)]
struct ParentEdge {
    parent_index: usize,
    action: usize,
}

/// Returns the actions on the path from the root to the node with `index`. `get_parent_edge` returns
/// `None` for the root.
fn trace_actions(
    index: usize,
    get_parent_edge: impl Fn(usize) -> Option<ParentEdge>,
) -> Vec<usize> {
    let edges =
        std::iter::successors(get_parent_edge(index), |edge| get_parent_edge(edge.parent_index));
    let mut actions: Vec<usize> = edges.map(|edge| edge.action).collect();
    actions.reverse();
    actions
}

fn is_goal(state: PackedState) -> bool {
    Tour::unpack_state(state).1 == 0
}

/// Returns the states on random walks that collect every dot of `tour`, and all states near their ends.
fn sample_states(tour: &Tour, layout: &Layout) -> IndexSet<PackedState> {
    let mut states = IndexSet::from([tour.get_start_state()]);
    for walk_index in 0..WALK_COUNT {
        let mut rng = SeededRng::new(5, walk_index);
        let mut state = tour.get_start_state();
        while Tour::unpack_state(state).1.count_ones() > EXHAUSTIVE_DOT_COUNT {
            let (cell, remaining_dots) = Tour::unpack_state(state);
            let mut targets: Vec<usize> = iter_set_bits(remaining_dots).collect();
            targets.sort_by_key(|&target| tour.get_cost_to_target(cell, target) as u64);
            let target = targets[rng.sample_index(targets.len().min(1 + walk_index as usize))];
            while Tour::unpack_state(state).1 == remaining_dots {
                let get_distance = |next: &PackedState| {
                    tour.get_cost_to_target(Tour::unpack_state(*next).0, target) as u64
                };
                let Some(next) = layout
                    .list_moves(state)
                    .into_iter()
                    .map(|(_, next)| next)
                    .min_by_key(get_distance)
                else {
                    return states;
                };
                state = next;
                states.insert(state);
            }
        }
        states.extend(list_reachable_states(tour, &[state], MAX_ENUMERATED_STATES / 100));
    }
    states
}

impl StateGraph {
    fn new(layout: &Layout, states: Vec<PackedState>, edges: Vec<Vec<(usize, u32)>>) -> Self {
        let graph_edges = (0..).zip(&edges).flat_map(|(from, state_edges)| {
            state_edges.iter().map(move |&(_, to)| Edge { from, to, cost: 1.0 })
        });
        let mut goals: Vec<PackedState> = (0..edges.len())
            .filter(|&index| is_goal(states[index]))
            .map(|index| index as PackedState)
            .collect();
        // A search needs a goal, so an unreachable one is added if none was found.
        let state_count = states.len() + usize::from(goals.is_empty());
        if goals.is_empty() {
            goals.push(states.len() as PackedState);
        }
        let graph = Graph::new(
            StateNames::from_range(0, state_count),
            graph_edges.collect(),
            Directedness::Directed,
            None,
        )
        .with_explored_range(edges.len(), states.len());
        let instance = Instance { number: 1, start: Some(0), goals, published_cost: None };
        Self {
            map: Map::new(layout.name.clone(), AnySpace::Graph(graph), vec![instance]),
            is_complete: edges.len() == states.len(),
            states,
            edges,
        }
    }

    /// Returns the graph of hstar's model of `layout`, which is a sample if the layout is too large.
    pub fn from_model(layout: &Layout) -> Self {
        let mut states: IndexSet<PackedState> = layout.get_tour().map_or([0].into(), |tour| {
            match list_reachable_states(tour, &[tour.get_start_state()], MAX_ENUMERATED_STATES + 1)
            {
                reachable if reachable.len() <= MAX_ENUMERATED_STATES => {
                    reachable.into_iter().collect()
                }
                _ => sample_states(tour, layout),
            }
        });
        let edges = (0..states.len())
            .map(|index| {
                layout
                    .list_moves(states[index])
                    .into_iter()
                    .map(|(action, next)| (action, states.insert_full(next).0 as u32))
                    .collect()
            })
            .collect();
        Self::new(layout, states.into_iter().collect(), edges)
    }

    pub fn count_states(&self) -> usize {
        self.states.len()
    }

    /// Returns the maximum number of states to explore in a student's class. A class that stores the corners
    /// in visit order has about five times as many states as the model.
    pub fn get_exploration_limit(&self) -> usize {
        if self.is_complete {
            (8 * self.count_states() + 200).min(2 * MAX_ENUMERATED_STATES)
        } else {
            self.count_states()
        }
    }

    /// Returns the graph of a class with the successor lists `actual`, and its first mismatch with `model`. It
    /// traverses both in parallel, because a class may have several states for one state of the model.
    pub fn from_class(
        layout: &Layout,
        model: &Self,
        actual: &[PacmanTransitions],
    ) -> (Self, Option<Mismatch>) {
        // Each key is the index of a state of the class, and the corresponding state of the model.
        let mut pairs: IndexMap<(u32, PackedState), Option<ParentEdge>> =
            [((0, layout.get_start_state()), None)].into();
        let mut mismatch = None;
        let mut is_goal_reached = false;
        for pair_index in 0.. {
            let Some((&(index, state), _)) = pairs.get_index(pair_index) else { break };
            let Some(successors) = actual.get(index as usize) else { continue };
            let expected = layout.list_moves(state);
            if let Some(difference) = compare_successors(successors, &expected, state) {
                let actions = trace_actions(pair_index, |index| pairs[index]);
                let difference = Mismatch { actions, ..difference };
                if !difference.is_cost_only {
                    let graph = Self::new(layout, vec![layout.get_start_state()], Vec::new());
                    return (graph, Some(difference));
                }
                mismatch.get_or_insert(difference);
            }
            is_goal_reached |= is_goal(state);
            for &(next, action, _) in successors.iter().flatten() {
                if let Some(&(_, expected_next)) =
                    expected.iter().find(|(expected_action, _)| *expected_action == action)
                {
                    let edge = ParentEdge { parent_index: pair_index, action };
                    pairs.entry((next, expected_next)).or_insert(Some(edge));
                }
            }
        }
        if model.is_complete && !is_goal_reached {
            let summary = message!(
                MessageId::PacmanTooMany,
                states = format_thousands(actual.len() as u64),
                model = format_thousands(model.count_states() as u64)
            );
            mismatch = Some(Mismatch {
                actions: Vec::new(),
                state: layout.get_start_state(),
                summary,
                is_cost_only: false,
            });
        }
        let paired_count = pairs.keys().map(|&(index, _)| index as usize + 1).max().unwrap_or(1);
        let mut states = vec![0; paired_count.max(actual.len())];
        for &(index, state) in pairs.keys().rev() {
            states[index as usize] = state;
        }
        let edges = actual
            .iter()
            .map(|successors| {
                successors
                    .iter()
                    .flatten()
                    .map(|&(next, action, _)| (action, next))
                    .filter(|&(_, next)| (next as usize) < states.len())
                    .collect()
            })
            .collect();
        (Self::new(layout, states, edges), mismatch)
    }

    /// Returns a shortest sequence of actions from the start to the state with the index `target`.
    pub fn find_actions_to(&self, target: u32) -> Vec<usize> {
        let mut parent_edges = HashMap::<usize, Option<ParentEdge>>::from([(0, None)]);
        let mut queue = VecDeque::from([0]);
        while let Some(index) = queue.pop_front() {
            for &(action, next) in self.edges.get(index).into_iter().flatten() {
                let edge = ParentEdge { parent_index: index, action };
                if parent_edges.try_insert(next as usize, Some(edge)).is_ok() {
                    queue.push_back(next as usize);
                }
            }
        }
        trace_actions(target as usize, |index| *parent_edges.get(&index)?)
    }
}

fn get_action_name(action: usize) -> &'static str {
    ACTIONS.get(action).map_or("?", |(name, _)| name)
}

/// Returns the first difference between the `actual` and the `expected` successors of `state`, with
/// an empty list of `actions`.
fn compare_successors(
    actual: &PacmanTransitions,
    expected: &[(usize, PackedState)],
    state: PackedState,
) -> Option<Mismatch> {
    let mut is_cost_only = false;
    let summary = match (actual, is_goal(state)) {
        (None, true) => return None,
        (None, false) => message!(MessageId::PacmanFalseGoal),
        (Some(_), true) => message!(MessageId::PacmanMissedGoal),
        (Some(successors), false) => match compare_moves(
            successors,
            expected,
            |(_, action, _), (expected_action, _)| action == expected_action,
            |&(.., cost), _| cost == 1.0,
        )? {
            MoveDifference::Illegal(&(_, action, _)) => {
                message!(MessageId::PacmanIllegal, action = get_action_name(action))
            }
            MoveDifference::Missing(&(action, _)) => {
                message!(MessageId::PacmanMissing, action = get_action_name(action))
            }
            MoveDifference::WrongCost { actual: &(_, action, cost), .. } => {
                is_cost_only = true;
                message!(
                    MessageId::PacmanCost,
                    action = get_action_name(action),
                    cost = format_number(cost)
                )
            }
        },
    };
    Some(Mismatch { actions: Vec::new(), state, summary, is_cost_only })
}
