//! Editable search problems, from which test cases are built.

use super::preconditions::StateType;
use crate::check::EditableGrid;
use crate::executor::StateValues;

/// The (neighbor, edge cost) pairs of each state.
pub type AdjacencyList = Vec<Vec<(u32, f64)>>;

/// A family of large graphs with a size parameter n.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GraphFamily {
    /// A path of n edges with h = h*.
    Line,
    /// A start state with n successors, of which only the most expensive leads to the goal.
    Fan,
    /// A path of n edges, with a dead-end branch of n states at each of its states.
    Comb,
    /// A path of n edges with h = 0, on which IDA* needs n iterations.
    Chain,
    /// A binary tree with g*(i) = i, on which IDA* needs n shallow iterations.
    Tree,
}

/// The source or the purpose of a test case.
#[derive(Clone)]
pub enum CaseOrigin {
    BuiltIn,
    /// Only a search without duplicate detection needs many expansions on this case.
    DuplicateStates,
    /// Only a search that re-expands a state for each path of equal cost needs many expansions on this case.
    EqualCostPaths,
    /// Only a search that ignores h expands the dead end next to the start state early.
    DeadEnd,
    /// A large generated graph: its family and its size parameter n.
    Family(GraphFamily, u32),
    /// A map of the assignment.
    Map {
        name: String,
        is_hidden: bool,
    },
}

/// The grid that a submission receives in place of a successor function.
#[derive(Clone)]
pub struct Maze {
    pub rows: Vec<String>,
    /// A copy for shrinking, or `None` if the grid cannot be edited.
    pub editable_grid: Option<EditableGrid>,
}

/// An editable search problem. `TestCase::from` computes its properties.
#[derive(Clone)]
pub struct TestGraph {
    pub values: StateValues,
    pub out_edges: AdjacencyList,
    pub h: Vec<f64>,
    /// The backward heuristic of a state is this fraction of its optimal cost from the start state.
    pub backward_h_factor: f64,
    pub start: u32,
    /// Sorted.
    pub goals: Vec<u32>,
    /// `None` unless the submission receives a grid.
    pub maze: Option<Maze>,
    pub origin: CaseOrigin,
}

/// Returns `state_count` distinct values of `state_type`. Integers count from `first_integer`, so they include a
/// value that is falsy in Python only if that is 0.
pub fn generate_state_values(
    state_type: StateType,
    state_count: usize,
    first_integer: i32,
) -> StateValues {
    let numbers = 0..state_count as i32;
    let generate_names = || (0..state_count).map(|number| format!("n{number}")).collect();
    match state_type {
        StateType::Strings => StateValues::Strings(generate_names()),
        StateType::Objects => StateValues::Objects(generate_names()),
        StateType::Integers => {
            StateValues::Integers(numbers.map(|number| number + first_integer).collect())
        }
        StateType::Tuples => {
            StateValues::Tuples(2, numbers.flat_map(|number| [number / 10, number % 10]).collect())
        }
    }
}

impl TestGraph {
    /// Creates a graph with start state 0 and h = 0.
    pub fn new(state_type: StateType, out_edges: AdjacencyList, goals: Vec<u32>) -> Self {
        Self {
            values: generate_state_values(state_type, out_edges.len(), 1),
            h: vec![0.0; out_edges.len()],
            out_edges,
            backward_h_factor: 0.0,
            start: 0,
            goals,
            maze: None,
            origin: CaseOrigin::BuiltIn,
        }
    }

    /// Returns every edge as (source, target, cost).
    pub fn iter_edges(&self) -> impl Iterator<Item = (u32, u32, f64)> + Clone {
        (0..)
            .zip(&self.out_edges)
            .flat_map(|(from, edges)| edges.iter().map(move |&(to, cost)| (from, to, cost)))
    }

    pub fn iter_states(&self) -> std::ops::Range<u32> {
        0..self.out_edges.len() as u32
    }

    pub fn is_goal(&self, state: u32) -> bool {
        self.goals.binary_search(&state).is_ok()
    }

    pub fn has_goal_successor(&self, state: u32) -> bool {
        self.out_edges[state as usize].iter().any(|&(successor, _)| self.is_goal(successor))
    }

    pub fn get_state_type(&self) -> StateType {
        match self.values {
            StateValues::Strings(_) => StateType::Strings,
            StateValues::Tuples(..) => StateType::Tuples,
            StateValues::Integers(_) => StateType::Integers,
            StateValues::Objects(_) => StateType::Objects,
        }
    }

    /// Returns true if one state is the integer 0, which is falsy in Python.
    pub fn has_zero_state(&self) -> bool {
        matches!(&self.values, StateValues::Integers(numbers) if numbers.contains(&0))
    }

    pub fn has_zero_heuristic(&self) -> bool {
        self.h.iter().all(|&h| h == 0.0)
    }

    /// Returns the number of cells of the maze, or 0 if there is none.
    pub fn count_cells(&self) -> usize {
        self.maze.iter().flat_map(|maze| &maze.rows).map(String::len).sum()
    }

    /// Renames the states to S (start), G and H (goals) and A, B, ..., if they have names and the letters suffice.
    pub fn relabel_with_letters(mut self) -> Self {
        let mut goal_letters = "GH".chars();
        let mut other_letters = ('A'..='Z').filter(|letter| !"GHS".contains(*letter));
        let assign_letter = |state| match state {
            _ if self.is_goal(state) => goal_letters.next().or_else(|| other_letters.next()),
            _ if state == self.start => Some('S'),
            _ => other_letters.next(),
        };
        let letters: Option<Vec<String>> =
            self.iter_states().map(assign_letter).map(|letter| letter.map(String::from)).collect();
        if let (StateValues::Strings(names) | StateValues::Objects(names), Some(letters)) =
            (&mut self.values, letters)
        {
            *names = letters;
        }
        self
    }

    /// Returns the subgraph induced by `kept_states`, which must be sorted and include the start state.
    pub fn induce_subgraph(&self, kept_states: &[u32]) -> Self {
        let get_index =
            |state: &u32| kept_states.binary_search(state).ok().map(|index| index as u32);
        let map_edges = |&state: &u32| {
            self.out_edges[state as usize]
                .iter()
                .filter_map(|(to, cost)| Some((get_index(to)?, *cost)))
                .collect()
        };
        Self {
            values: self.values.select_states(kept_states),
            out_edges: kept_states.iter().map(map_edges).collect(),
            h: kept_states.iter().map(|&state| self.h[state as usize]).collect(),
            start: get_index(&self.start).unwrap_or(0),
            goals: self.goals.iter().filter_map(get_index).collect(),
            backward_h_factor: self.backward_h_factor,
            maze: None,
            origin: self.origin.clone(),
        }
    }

    /// Lowers h until h(u) <= h(v) + `cost_factor` * c(u, v) holds for every edge (u, v).
    pub fn enforce_consistency(&mut self, cost_factor: f64) {
        let edges: Vec<_> = self.iter_edges().collect();
        let relax_edges = |h: &mut Vec<f64>| {
            edges.iter().fold(false, |has_changed, &(from, to, cost)| {
                let max_h = h[to as usize] + cost_factor * cost;
                let is_lowered = max_h < h[from as usize];
                h[from as usize] = h[from as usize].min(max_h);
                has_changed || is_lowered
            })
        };
        while relax_edges(&mut self.h) {}
    }
}
