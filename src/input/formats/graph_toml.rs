//! Reads graph files: edges, start, goals, positions and heuristic tables in TOML.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::error::{Error, Result};
use crate::heuristic::{Heuristic, HeuristicDefinition, HeuristicTable};
use crate::input::format::InputFormat;
use crate::input::graph_builder::GraphBuilder;
use crate::input::positions::validate_position;
use crate::input::spelling::make_missing_states_error;
use crate::input::{Map, Options, Source};
use crate::space::{PackedState, StateNames};
use crate::text::{format_list, suggest_name};

/// A graph with its start, goals and heuristic tables, in TOML.
pub static FORMAT: InputFormat = InputFormat {
    name: "graph",
    title: "graph file",
    is_detection_reliable: true,
    read_maps: |source, options| Ok(vec![read_graph_file(source, options)?]),
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GraphFile {
    directed: Option<bool>,
    start: Option<Spanned<Value>>,
    #[serde(alias = "goal")]
    goals: Option<Spanned<Value>>,
    edges: Vec<Spanned<Value>>,
    #[serde(default)]
    states: Vec<Spanned<Value>>,
    positions: Option<Spanned<IndexMap<String, Spanned<[f64; 2]>>>>,
    #[serde(default)]
    heuristics: IndexMap<String, Spanned<IndexMap<String, f64>>>,
}

fn parse_state_name(value: &Value) -> Result<String> {
    match value {
        Value::String(name) => Ok(name.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        _ => Err(Error::new(format!("`{value}` is not a valid state name"))
            .with_help("write one name, in \"quotes\"")),
    }
}

fn add_edge(builder: &mut GraphBuilder, edge: &Value) -> Result<()> {
    let (from, to, cost) = match edge.as_array().map(Vec::as_slice) {
        Some([from, to]) => (from, to, 1.0),
        Some([from, to, Value::Integer(cost)]) => (from, to, *cost as f64),
        Some([from, to, Value::Float(cost)]) => (from, to, *cost),
        _ => {
            return Err(Error::new(format!("`{edge}` is not an edge"))
                .with_help("write `[\"A\", \"B\", 5]`: from, to, and the cost as a number"));
        }
    };
    builder.add_named_edge(&parse_state_name(from)?, &parse_state_name(to)?, cost)
}

/// Returns the value in `entries` for each state of `names`, or an error if two keys are Unicode forms of one name.
fn index_by_state<'a, T>(
    entries: &'a IndexMap<String, T>,
    names: &StateNames,
) -> Result<Vec<Option<&'a T>>> {
    let mut by_state = vec![None; names.len()];
    for (name, value) in entries {
        if names
            .find_state(name)
            .is_some_and(|state| by_state[state as usize].replace(value).is_some())
        {
            return Err(Error::new(format!(
                "`{name}` occurs twice in this table, in two Unicode forms"
            ))
            .with_help("keep one of the two entries"));
        }
    }
    Ok(by_state)
}

/// Returns the heuristic `table_name` with `values`, or an error if a state has no value. The first `declared_count`
/// of `names` come from the edges, and the rest only from tables and positions.
fn build_heuristic(
    table_name: &str,
    values: &IndexMap<String, f64>,
    names: &StateNames,
    declared_count: usize,
) -> Result<Heuristic> {
    let values = index_by_state(values, names)?;
    for states in [0..declared_count, declared_count..names.len()] {
        let missing_names: Vec<String> = states
            .filter(|&state| values[state].is_none())
            .map(|state| names[state].to_owned())
            .collect();
        if !missing_names.is_empty() {
            return Err(make_missing_states_error(
                &format!("the table `{table_name}`"),
                &missing_names,
                names.iter().skip(declared_count),
            ));
        }
    }
    let table: HeuristicTable = (0..).zip(values.into_iter().flatten().copied()).collect();
    if table_name == "zero" && table.values().any(|&h| h != 0.0) {
        return Err(Error::new("the name `zero` is reserved for the baseline")
            .with_help("rename this table"));
    }
    Ok(Heuristic {
        name: table_name.to_owned(),
        definition: HeuristicDefinition::Table(Arc::new(table)),
    })
}

fn read_graph_file(source: &Source, options: &Options) -> Result<Map> {
    if source.iter_lines().any(|line| line.starts_with("maps") || line.starts_with("[[maps]]"))
        && !source.text.contains("edges")
    {
        return Err(source
            .make_error("this file is an experiment spec, not a problem file")
            .with_help("run it with `hstar run`, or pass one of its map files"));
    }
    let file: GraphFile = source.parse_toml()?;
    let locate_error = |span| move |error: Error| error.with_location(source.locate_span(span));
    let mut builder = GraphBuilder {
        has_exact_names: true,
        is_directed: file.directed,
        ..GraphBuilder::default()
    };
    let has_cost =
        |edge: &Spanned<Value>| edge.get_ref().as_array().is_some_and(|parts| parts.len() > 2);
    let is_weighted = file.edges.iter().any(has_cost);
    for edge in &file.edges {
        add_edge(&mut builder, edge.get_ref()).map_err(locate_error(edge.span()))?;
        if is_weighted && !has_cost(edge) {
            return Err(locate_error(edge.span())(
                Error::new("this edge has no cost, but other edges have one")
                    .with_help("add its cost as a third value"),
            ));
        }
    }
    for state in file.states.iter().chain(file.start.as_ref().filter(|_| file.edges.is_empty())) {
        builder.add_state(&parse_state_name(state.get_ref()).map_err(locate_error(state.span()))?);
    }
    let declared_count = builder.names.len();
    let table_states = file.heuristics.values().flat_map(|table| table.get_ref().keys());
    for state in
        table_states.chain(file.positions.iter().flat_map(|positions| positions.get_ref().keys()))
    {
        builder.add_state(state);
    }
    if builder.names.len() > declared_count {
        builder.notes.push(format!(
            "no edge starts or ends at {}",
            format_list(builder.names.iter().skip(declared_count))
        ));
    }
    let iter_unmatched_names = || builder.names.iter().skip(declared_count);
    if let Some(positions) = &file.positions {
        let by_state = index_by_state(positions.get_ref(), &builder.names)
            .map_err(locate_error(positions.span()))?;
        let get_position = |(state, position): (&str, Option<&Spanned<[f64; 2]>>)| match position {
            Some(position) => {
                validate_position(*position.get_ref()).map_err(locate_error(position.span()))
            }
            None => Err(locate_error(positions.span())(make_missing_states_error(
                "`positions`",
                &[state.to_owned()],
                iter_unmatched_names(),
            ))),
        };
        builder.positions =
            Some(builder.names.iter().zip(by_state).map(get_position).collect::<Result<_>>()?);
    }
    let build_table = |(table_name, values): (&String, &Spanned<_>)| {
        build_heuristic(table_name, values.get_ref(), &builder.names, declared_count)
            .map_err(locate_error(values.span()))
    };
    let tables = file.heuristics.iter().map(build_table).collect::<Result<_>>()?;
    let parse_state = |value: &Value| -> Result<PackedState> {
        let name = parse_state_name(value)?;
        builder.names.find_state(&name).map(PackedState::from).ok_or_else(|| {
            let hint = suggest_name(&name, builder.names.iter());
            Error::new(format!("the graph has no state `{name}`"))
                .with_help(format!("{hint} (list a state that has no edges under `states`)"))
        })
    };
    builder.start = file
        .start
        .as_ref()
        .map(|start| parse_state(start.get_ref()).map_err(locate_error(start.span())))
        .transpose()?;
    builder.goals = file.goals.as_ref().map_or(Ok(Vec::new()), |goals| {
        let list =
            goals.get_ref().as_array().map_or(std::slice::from_ref(goals.get_ref()), Vec::as_slice);
        list.iter().map(parse_state).collect::<Result<_>>().map_err(locate_error(goals.span()))
    })?;
    Ok(Map { tables, ..builder.build_map(source, options)? })
}
