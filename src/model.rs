//! The public API: a problem defined in Rust is explored into a graph, which is then searched and checked.

use std::fmt::{self, Debug};
use std::hash::Hash;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::batch::ResultCache;
use crate::check::CheckOptions;
use crate::error::{Error, Result};
use crate::experiment::{Plan, PlannedSearch, RecordingOptions};
use crate::heuristic::{BuiltinHeuristic, Heuristic, HeuristicDefinition};
use crate::input::{Map, build_explored_map, parse_choice};
use crate::record::{Label, Status, Verdict};
use crate::report::check;
use crate::search::{SearchConfig, SearchLimits};
use crate::space::Edge;

/// A search problem: a start state, a goal test and a successor function.
pub trait Problem {
    /// The state type. Explanations print states with `Debug`.
    type State: Clone + Eq + Hash + Debug;

    /// Returns the start state.
    fn start(&self) -> Self::State;

    /// Returns true if `state` is a goal.
    fn is_goal(&self, state: &Self::State) -> bool;

    /// Returns each successor of `state` with the cost of its edge, which must be between 0 and 1e100.
    fn successors(&self, state: &Self::State) -> impl IntoIterator<Item = (Self::State, f64)>;
}

/// The explicit graph of the states that are reachable from the start of a [`Problem`].
pub struct Model<S> {
    states: IndexSet<S>,
    map: Map,
}

/// The result of [`Model::check`]. `Display` prints the report of `hstar check`, including counterexamples.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Verdicts {
    /// Whether 0 <= h <= h* on every state.
    pub admissible: Verdict,
    /// Whether h is 0 on every goal, and h(s) <= cost(s, t) + h(t) on every edge from s to t.
    pub consistent: Verdict,
    explanation: String,
}

impl fmt::Display for Verdicts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.explanation)
    }
}

/// The result of a successful [`Model::solve`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Solution<S> {
    /// The states from the start to a goal, inclusive.
    pub path: Vec<S>,
    /// The sum of the edge costs along `path`.
    pub cost: f64,
    /// The number of node expansions, including re-expansions.
    pub expanded: u64,
}

impl<S: Clone + Eq + Hash + Debug> Model<S> {
    /// Returns the model of `problem`, built by expanding at most `max_states` states in breadth-first order.
    /// If unexpanded states remain, [`Model::check`] never returns [`Verdict::Yes`].
    ///
    /// # Errors
    ///
    /// Fails if an edge cost is not between 0 and 1e100.
    pub fn explore(problem: &impl Problem<State = S>, max_states: u32) -> Result<Self> {
        let mut states = IndexSet::from([problem.start()]);
        let mut edges = Vec::new();
        let mut from = 0;
        while let Some(state) =
            states.get_index(from as usize).filter(|_| from < max_states).cloned()
        {
            for (next, cost) in problem.successors(&state) {
                edges.push(Edge { from, to: states.insert_full(next).0 as u32, cost });
            }
            from += 1;
        }
        let goals: Vec<u32> = (0..)
            .zip(&states)
            .filter(|(_, state)| problem.is_goal(state))
            .map(|(id, _)| id)
            .collect();
        let names = states.iter().map(|state| format!("{state:?}")).collect();
        let map =
            build_explored_map("the problem".to_owned(), names, edges, from as usize, &goals)?;
        Ok(Self { states, map })
    }

    fn tabulate_heuristic(&self, h: impl Fn(&S) -> f64) -> Heuristic {
        // If no goal was found, a placeholder goal follows the last state.
        let values = self.states.iter().map(h).chain([0.0]);
        Heuristic {
            name: "h".to_owned(),
            definition: HeuristicDefinition::Table(Arc::new((0..).zip(values).collect())),
        }
    }

    /// Checks the heuristic `h` for admissibility on every state and for consistency on every edge.
    /// Returns both verdicts, with counterexamples.
    pub fn check(&self, h: impl Fn(&S) -> f64) -> Result<Verdicts> {
        let maps = vec![(self.map.clone(), vec![self.tabulate_heuristic(h)])];
        let plan = Plan::from_checks(
            maps,
            CheckOptions { finds_suboptimal_path: true, ..CheckOptions::default() },
        );
        let records = plan.run_all(&ResultCache::default(), &|| ())?.instances;
        let (check_result, _) = &records[0].checks[0];
        Ok(Verdicts {
            admissible: check_result.admissible,
            consistent: check_result.consistent,
            explanation: check::format_checks(&records, &|_| None),
        })
    }

    /// Searches with the heuristic `h` and `algorithm`, a name that `hstar solve` accepts, such as `"astar"`.
    /// Returns the path found, or `None` if no path exists.
    ///
    /// # Errors
    ///
    /// Fails if `algorithm` is unknown, `h` returns NaN, or the search reaches an unexpanded state or a limit.
    pub fn solve(&self, algorithm: &str, h: impl Fn(&S) -> f64) -> Result<Option<Solution<S>>> {
        let config = SearchConfig::new(parse_choice("algorithm", algorithm)?);
        let heuristic = if config.algorithm.is_informed() {
            self.tabulate_heuristic(h)
        } else {
            BuiltinHeuristic::Zero.into()
        };
        let planned_search = PlannedSearch {
            recording: RecordingOptions { records_path: true, step_count: 0 },
            ..PlannedSearch::new(config, heuristic)
        };
        let run = planned_search.run_instance(
            &self.map.space,
            &self.map.instances[0],
            &SearchLimits::default(),
        );
        let resolve_state = |label: &Label| {
            Ok(self.states[self.map.space.parse_state(&label.to_string())? as usize].clone())
        };
        match (run.status, run.cost) {
            (Status::NoPath, _) => Ok(None),
            (Status::Solved, Some(cost)) => {
                let path = run.path.iter().flatten().map(resolve_state).collect::<Result<_>>()?;
                Ok(Some(Solution { path, cost, expanded: run.counts.expanded }))
            }
            (status, _) => Err(Error::new(format!("the search ended with the status `{status}`"))
                .with_help("explore more states, and check that the heuristic never returns NaN")),
        }
    }
}
