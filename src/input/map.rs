//! A state space and its problem instances.

use std::sync::Arc;

use super::{Options, Source};
use crate::error::{Error, Result};
use crate::executor::{BoardFormat, HeuristicFunction, Pickles};
use crate::heuristic::{ExternalHeuristic, Heuristic};
use crate::record::{InstanceDescriptor, Series};
use crate::search::Query;
use crate::space::{AnySpace, PackedState, State};

/// A start state and its goal states.
#[derive(Debug, Clone)]
pub struct Instance {
    /// The 1-based position in its file, or among the generated maps of one size.
    pub number: usize,
    /// The start state. It is `None` only if [`Options::is_start_optional`] was set.
    pub start: Option<PackedState>,
    /// The goal states, sorted and without duplicates. There is at least one.
    pub goals: Vec<PackedState>,
    /// The optimal cost that its file states. It is infinite if there is no path.
    pub published_cost: Option<f64>,
}

impl Instance {
    /// Returns instance `number` with `start` and a single `goal`.
    pub fn new(number: usize, start: PackedState, goal: PackedState) -> Self {
        Self { number, start: Some(start), goals: vec![goal], published_cost: None }
    }

    /// Returns the search query for this instance, with states of type `T`.
    pub fn to_query<T: State>(&self) -> Query<T> {
        Query::new(
            T::from_packed(self.start.unwrap_or(self.goals[0])),
            self.goals.iter().map(|&goal| T::from_packed(goal)),
        )
    }
}

/// A state space and its instances.
#[derive(Clone)]
pub struct Map {
    /// The name in results. Generated maps of one size have the same name.
    pub name: String,
    /// The display name of the format that the map was read in.
    pub format_title: &'static str,
    /// The state space.
    pub space: Arc<AnySpace>,
    /// The instances. There is at least one.
    pub instances: Vec<Instance>,
    /// The heuristic tables in its file.
    pub tables: Vec<Heuristic>,
    /// An opaque handle to the original states of a Python problem, which [`Self::bind_heuristic`] passes on.
    pub pickles: Option<Arc<Pickles>>,
    /// The family of the map, if it was generated.
    pub series: Option<Series>,
    /// Notes for the user on how the map was read.
    pub notes: Vec<String>,
}

impl Map {
    /// Returns the map `name` with `instances` in `space`, and without heuristic tables or notes.
    pub(crate) fn new(
        name: String,
        space: impl Into<Arc<AnySpace>>,
        instances: Vec<Instance>,
    ) -> Self {
        Self {
            name,
            format_title: "generated",
            space: space.into(),
            instances,
            tables: Vec::new(),
            pickles: None,
            series: None,
            notes: Vec::new(),
        }
    }

    /// Returns a map with one instance. The start and goals in `options` override `start` and `goals`.
    pub(super) fn from_single_instance(
        source: &Source,
        space: AnySpace,
        start: Option<PackedState>,
        goals: Vec<PackedState>,
        options: &Options,
    ) -> Result<Self> {
        let parse_state = |key, text| {
            space
                .parse_state(text)
                .map_err(options.locate_error(key))
                .map_err(|error| error.with_location(source.locate_file()))
        };
        let start =
            options.start.as_deref().map(|text| parse_state("start", text)).transpose()?.or(start);
        let mut goals = match options.goals.as_slice() {
            [] => goals,
            configured => {
                configured.iter().map(|text| parse_state("goal", text)).collect::<Result<_>>()?
            }
        };
        let make_missing_error = |key: &str| -> Error {
            source.make_error(format!("the file does not specify a {key}")).with_help(format!(
                "set one with `--{key}`, or with `{key} = ...` in the spec's table for this map"
            ))
        };
        if start.is_none() && !options.is_start_optional {
            return Err(make_missing_error("start"));
        }
        if goals.is_empty() {
            return Err(make_missing_error("goal"));
        }
        goals.sort_unstable();
        goals.dedup();
        Ok(Self::new(
            source.get_file_name(),
            space,
            vec![Instance { number: 1, start, goals, published_cost: None }],
        ))
    }

    /// Returns true if the map was explored from a problem that is defined in Python.
    pub fn is_python_problem(&self) -> bool {
        self.pickles.is_some()
    }

    /// Returns `function` as a heuristic on the states of this map, or `None` if it does not support the map.
    /// A board is passed to it in `board_format`.
    pub fn bind_heuristic(
        &self,
        function: &dyn HeuristicFunction,
        board_format: BoardFormat,
    ) -> Option<Arc<dyn ExternalHeuristic>> {
        function.bind_to_map(&self.space, self.pickles.as_ref(), board_format)
    }

    /// Returns one line with the format and the size of the map.
    pub fn format_summary(&self) -> String {
        format!("{}: {}", self.format_title, self.space.describe_space())
    }

    /// Returns the names that identify `instance` of this map in a record.
    pub fn identify_instance(&self, instance: &Instance) -> InstanceDescriptor {
        InstanceDescriptor {
            map: self.name.clone(),
            instance: instance.number.to_string(),
            start: instance.start.map(|start| self.space.get_label(start)),
            goals: instance.goals.iter().map(|&goal| self.space.get_label(goal)).collect(),
        }
    }
}
