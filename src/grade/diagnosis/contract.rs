//! The contract of a search task: the required algorithm and signature, and the preconditions on its inputs.

use strum::IntoEnumIterator;

use super::preconditions::{CostKind, GraphFeature, StateType};
use super::simulator::PriorityFunction;
use super::test_case::TestCase;
use crate::executor::{Capabilities, SearchArgument, Signature};
use crate::record::Guarantee;
use crate::search::SearchConfig;
use crate::search::algorithm::{AlgorithmSpec, Reopening, Strategy};
use crate::verify::{HeuristicProperty, get_guarantee};

#[derive(Debug, Clone)]
pub struct SearchContract {
    pub config: SearchConfig,
    /// True if h is always consistent, and false if it is only admissible.
    pub guarantees_consistency: bool,
    /// True if a path always exists.
    pub guarantees_path: bool,
    /// Sorted and not empty.
    pub state_types: Vec<StateType>,
    pub cost_kind: CostKind,
    /// The features that graphs may have, because the task allows them or its maps have them.
    pub allowed_features: Vec<GraphFeature>,
    pub max_cost: f64,
    pub max_states: usize,
    /// The parameters of the function, if the assignment lists them.
    pub arguments: Option<Vec<SearchArgument>>,
    pub capabilities: Capabilities,
}

impl SearchContract {
    pub fn get_spec(&self) -> AlgorithmSpec {
        self.config.algorithm.get_spec()
    }

    /// Returns the priority function of a correct submission.
    pub fn get_priority(&self) -> PriorityFunction {
        PriorityFunction::from_config(&self.config)
    }

    /// Returns the guarantee that a submission must satisfy on `case`.
    pub fn get_guarantee(&self, case: &TestCase) -> Guarantee {
        let property = if case.is_consistent {
            HeuristicProperty::Consistent
        } else if self.get_spec().reopening == Reopening::Optional {
            // A submission need not reopen states, and then admissibility guarantees nothing.
            HeuristicProperty::Unverified
        } else {
            HeuristicProperty::Admissible
        };
        get_guarantee(&self.config, property)
    }

    /// Returns true if the submission reads every edge as valid in both directions.
    pub fn is_undirected(&self) -> bool {
        self.capabilities.input_file.is_some_and(|file| file.is_undirected)
    }

    fn lists_argument(&self, argument: SearchArgument) -> bool {
        self.arguments.as_ref().is_some_and(|arguments| arguments.contains(&argument))
    }

    /// Returns true if the submission receives a grid and generates the moves itself. Every case is then a maze.
    pub fn takes_grid(&self) -> bool {
        self.lists_argument(SearchArgument::Grid)
    }

    /// Returns true if the expansion order of the submission is observable.
    pub fn has_observable_order(&self) -> bool {
        !self.takes_grid() && self.capabilities.reports_order
    }

    pub fn requires_single_goal(&self) -> bool {
        !self.capabilities.supports_multiple_goals
            || self.get_spec().strategy == Strategy::Bidirectional
            || self.lists_argument(SearchArgument::Goal)
    }

    /// Lists the features of `case` that the submission can observe.
    pub fn list_features(&self, case: &TestCase) -> impl Iterator<Item = GraphFeature> {
        GraphFeature::iter().filter(move |feature| match feature {
            GraphFeature::ParallelEdges => !case.is_simple(),
            GraphFeature::SelfLoops => case.self_loop_count > 0,
            // A maze can have enclosed cells, and a goal test does not reveal an unreachable state.
            GraphFeature::IsolatedStates if case.maze.is_some() => false,
            GraphFeature::IsolatedStates if self.requires_single_goal() => {
                !case.isolated_states.is_empty()
            }
            GraphFeature::IsolatedStates => case.isolated_states.contains(&case.start),
        })
    }

    /// Returns the TOML key of the first precondition that `case` violates, or `None` if it satisfies all.
    pub fn find_violated_precondition(&self, case: &TestCase) -> Option<&'static str> {
        let checks = [
            ("assume", !case.is_admissible || (self.guarantees_consistency && !case.is_consistent)),
            ("solvable", self.guarantees_path && !case.is_solvable()),
            ("states", !self.state_types.contains(&case.get_state_type())),
            ("costs", case.cost_kind < self.cost_kind),
            ("max_cost", case.max_cost > self.max_cost),
            ("max_states", case.out_edges.len() > self.max_states),
            (
                "allow",
                self.list_features(case).any(|feature| !self.allowed_features.contains(&feature)),
            ),
        ];
        checks.into_iter().find_map(|(key, is_violated)| is_violated.then_some(key))
    }

    /// Returns true if `case` satisfies all preconditions, so that a failure on it deducts points.
    pub fn is_required_case(&self, case: &TestCase) -> bool {
        self.find_violated_precondition(case).is_none()
    }

    /// Returns the `arguments` that the assignment lists, or else the defaults of the algorithm.
    pub fn list_default_arguments(&self) -> Vec<SearchArgument> {
        use SearchArgument::{
            BackwardHeuristic, Goal, GoalTest, Heuristic, Predecessors, Start, Successors, Weight,
        };
        let spec = self.get_spec();
        let extra_arguments: &[SearchArgument] = match spec.strategy {
            Strategy::Bidirectional => &[Heuristic, Goal, Predecessors, BackwardHeuristic],
            _ if spec.is_weighted() => &[Heuristic, Weight],
            _ if spec.is_informed => &[Heuristic],
            _ => &[],
        };
        self.arguments
            .clone()
            .unwrap_or_else(|| [&[Start, GoalTest, Successors], extra_arguments].concat())
    }

    /// Returns the arguments to pass to a function with `signature`. Courses differ in whether a search takes a weight
    /// or an unused h, and in the parameter order of a bidirectional search, so `signature` decides these.
    pub fn resolve_arguments(&self, signature: &Signature) -> Vec<SearchArgument> {
        let mut arguments = self.list_default_arguments();
        let spec = self.get_spec();
        match spec.strategy {
            _ if self.arguments.is_some() => {}
            _ if spec.is_weighted() && signature.names.len() == 4 && !signature.is_variadic => {
                arguments.truncate(4);
            }
            Strategy::Bidirectional => {
                let inferred_arguments: Vec<SearchArgument> =
                    signature.names.iter().map_while(|name| infer_argument(name)).collect();
                let are_distinct = inferred_arguments
                    .iter()
                    .enumerate()
                    .all(|(index, argument)| !inferred_arguments[..index].contains(argument));
                if are_distinct
                    && inferred_arguments.len() >= signature.required_count
                    && inferred_arguments.contains(&SearchArgument::Predecessors)
                {
                    arguments = inferred_arguments;
                }
            }
            _ if !spec.is_informed && signature.required_count == 4 => {
                arguments.push(SearchArgument::Heuristic);
            }
            _ => {}
        }
        arguments
    }
}

/// Returns the argument that a parameter called `name` expects, or `None` if the name is not recognized.
fn infer_argument(name: &str) -> Option<SearchArgument> {
    let name = name.to_lowercase();
    let contains_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let is_heuristic = contains_any(&["heur"])
        || ["hb", "hf"].contains(&name.as_str())
        || name.split('_').any(|word| word == "h");
    let is_backward = contains_any(&["back", "bwd", "rev", "start", "hb"]) || name.ends_with("_b");
    let candidates = [
        (is_heuristic && is_backward, SearchArgument::BackwardHeuristic),
        (is_heuristic, SearchArgument::Heuristic),
        (contains_any(&["pred"]), SearchArgument::Predecessors),
        (contains_any(&["succ", "neighb"]), SearchArgument::Successors),
        (contains_any(&["test", "is_goal", "isgoal"]), SearchArgument::GoalTest),
        (contains_any(&["goal", "target"]), SearchArgument::Goal),
        (contains_any(&["start", "initial", "source"]), SearchArgument::Start),
    ];
    candidates.into_iter().find_map(|(is_match, argument)| is_match.then_some(argument))
}
