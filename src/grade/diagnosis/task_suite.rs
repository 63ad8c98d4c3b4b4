//! The test cases of one search task: the built-in cases, and those from the maps of the assignment.

use super::contract::SearchContract;
use super::map_cases::convert_map;
use super::test_case::TestCase;
use super::test_graph::CaseOrigin;
use super::test_suite::{SuiteEntry, build_builtin_cases};
use crate::check::select_default_heuristic;
use crate::error::{Error, Result};
use crate::grade::task_map::TaskMap;
use crate::heuristic::Heuristic;
use crate::input::{Instance, Options};
use crate::space::AnySpace;
use crate::text::format_thousands;

/// The maximum total number of states in the maps and instances of one task. Every submission receives all of them.
const MAX_TOTAL_STATES: usize = 5_000_000;

pub struct TaskSuite {
    pub contract: SearchContract,
    pub(super) builtin_cases: Vec<SuiteEntry>,
    pub(super) map_cases: Vec<SuiteEntry>,
    map_state_count: usize,
}

impl TaskSuite {
    /// Creates a suite without test cases.
    pub fn new(contract: SearchContract) -> Self {
        Self { contract, builtin_cases: Vec::new(), map_cases: Vec::new(), map_state_count: 0 }
    }

    /// Adds a case for each instance of `task_map` and each of `heuristics`, or the map's default heuristic if that is
    /// empty. The contract then allows the graph features of the map. Returns `Err` if a case violates the contract.
    pub fn add_map(&mut self, task_map: &TaskMap, heuristics: &[Heuristic]) -> Result<()> {
        let map = &task_map.map;
        let input_file = self.contract.capabilities.input_file;
        if input_file.is_some_and(|file| !file.is_maze && !file.converts_maps)
            && (map.is_python_problem() || !matches!(*map.space, AnySpace::Graph(_)))
        {
            let message = format!(
                "`{}` is not a graph, and the program would get it as a list of edges",
                map.name
            );
            return Err(Error::new(message).with_help(
                "under `[program]`, write `input = \"maze\"` if it reads a maze, or `input = \"graph\"` if it reads \
                 edges; a program that reads a board cannot be graded as a search",
            ));
        }
        let default_heuristic = heuristics.is_empty().then(|| select_default_heuristic(map));
        for instance in &map.instances {
            for heuristic in heuristics.iter().chain(&default_heuristic) {
                self.add_map_case(task_map, instance, heuristic, default_heuristic.is_some())?;
            }
        }
        Ok(())
    }

    /// Adds the case for `instance` and `heuristic`. If `is_default_heuristic` is true, h is lowered where the contract
    /// requires consistency.
    fn add_map_case(
        &mut self,
        TaskMap { map, is_hidden }: &TaskMap,
        instance: &Instance,
        heuristic: &Heuristic,
        is_default_heuristic: bool,
    ) -> Result<()> {
        let contract = &mut self.contract;
        let name = &map.name;
        let mut graph = convert_map(map, instance, heuristic, contract.takes_grid())?;
        self.map_state_count += graph.out_edges.len();
        if self.map_state_count > MAX_TOTAL_STATES {
            let limit = format_thousands(MAX_TOTAL_STATES as u64);
            return Err(Error::new(format!(
                "this task's problems have more than {limit} states in total"
            ))
            .with_help(
                "select fewer with `instances`; grading a class on all of them would take hours",
            ));
        }
        graph.origin = CaseOrigin::Map { name: name.clone(), is_hidden: *is_hidden };
        if is_default_heuristic
            && contract.guarantees_consistency
            && !TestCase::from(graph.clone()).is_consistent
        {
            graph.enforce_consistency(1.0);
        }
        let Some(entry) = SuiteEntry::new(graph, contract) else {
            let message = format!(
                "`{name}` has several goals, or a state without an edge, which the input of this search cannot represent"
            );
            return Err(Error::new(message).with_help("name one `goal` for it"));
        };
        let new_features: Vec<_> = contract
            .list_features(&entry.case)
            .filter(|feature| !contract.allowed_features.contains(feature))
            .collect();
        contract.allowed_features.extend(new_features);
        if let Some(key) = contract.find_violated_precondition(&entry.case) {
            let suffix = if key == "assume" {
                format!(" with the heuristic `{}`", heuristic.name)
            } else {
                String::new()
            };
            return Err(Error::new(format!(
                "`{name}`{suffix} violates the precondition that `{key}` states"
            ))
            .with_help(format!("change the map, or the task's `{key}`")));
        }
        self.map_cases.push(entry);
        Ok(())
    }

    /// Adds the built-in cases, whose mazes use `moves`. Call this after all maps are added, because they can extend
    /// the contract.
    pub fn add_builtin_cases(&mut self, moves: &Options) {
        self.builtin_cases = build_builtin_cases(&self.contract, moves);
    }

    /// Returns the number of states of the largest case within the contract's `max_states`.
    pub fn get_max_state_count(&self) -> usize {
        let entries = self.builtin_cases.iter().chain(&self.map_cases);
        let state_counts = entries.map(|entry| entry.case.out_edges.len());
        state_counts.filter(|&count| count <= self.contract.max_states).max().unwrap_or(0)
    }

    /// Returns the name of the map of each map case, and whether it is hidden.
    pub fn iter_map_names(&self) -> impl Iterator<Item = (&str, bool)> + Clone {
        self.map_cases.iter().filter_map(|entry| match &entry.case.origin {
            CaseOrigin::Map { name, is_hidden } => Some((name.as_str(), *is_hidden)),
            _ => None,
        })
    }
}
