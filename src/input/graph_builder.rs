//! Builds a graph for any reader: interns state names, validates costs and resolves directedness.

use std::hash::BuildHasher;

use super::{Map, Options, Source, positions, spelling};
use crate::error::{Error, Result};
use crate::space::{AnySpace, Directedness, Edge, Graph, PackedState, StateNames};
use crate::text::format_number;

/// The largest edge cost. The cost of any path is then far below `f64::MAX`.
pub const MAX_COST: f64 = 1e100;

/// The contents of a graph file, which a reader adds incrementally.
#[derive(Default)]
pub struct GraphBuilder {
    pub names: StateNames,
    pub edges: Vec<Edge>,
    pub notes: Vec<String>,
    pub positions: Option<Vec<[f64; 2]>>,
    /// Whether the format delimits names exactly, so that punctuation in them is intended.
    pub has_exact_names: bool,
    /// Whether the file declares the graph to be directed.
    pub is_directed: Option<bool>,
    /// The start state in the file.
    pub start: Option<PackedState>,
    /// The goal states in the file.
    pub goals: Vec<PackedState>,
}

impl GraphBuilder {
    /// Returns the index of the state `name`, which is added if it is new.
    pub fn add_state(&mut self, name: &str) -> u32 {
        self.names.insert(name)
    }

    /// Adds an edge between the states named `from` and `to`. Returns an error if a name is empty or `cost` is invalid.
    pub fn add_named_edge(&mut self, from: &str, to: &str, cost: f64) -> Result<()> {
        if from.trim().is_empty() || to.trim().is_empty() {
            return Err(Error::new("this edge has an empty state name")
                .with_help("write each edge as `from`, `to` and `cost`"));
        }
        let edge = Edge { from: self.add_state(from), to: self.add_state(to), cost };
        self.add_edge(edge)
    }

    /// Adds `edge`. Returns an error if its cost is not in `0..=MAX_COST`.
    #[inline(always)]
    pub fn add_edge(&mut self, edge: Edge) -> Result<()> {
        if !(0.0..=MAX_COST).contains(&edge.cost) {
            return Err(self.make_cost_error(edge));
        }
        self.edges.push(Edge { cost: edge.cost + 0.0, ..edge });
        Ok(())
    }

    #[cold]
    fn make_cost_error(&self, edge: Edge) -> Error {
        let from = &self.names[edge.from as usize];
        let to = &self.names[edge.to as usize];
        let (adjective, help) = if edge.cost < 0.0 {
            ("negative", "A* and uniform-cost search need costs of 0 or more")
        } else {
            ("invalid", "use a number from 0 to 1e100, or remove the edge")
        };
        Error::new(format!(
            "the edge from `{from}` to `{to}` has the {adjective} cost {}",
            format_number(edge.cost)
        ))
        .with_help(help)
    }

    /// Returns an edge whose reverse is not listed with the same cost, or `None` if there is no such edge. An edge
    /// whose reverse is listed with another cost is preferred, and the flag is then true.
    fn find_asymmetric_edge(&self) -> Option<(Edge, bool)> {
        let get_key = |edge: Edge| (edge.from, edge.to, edge.cost.to_bits());
        // Comparing sums of hashes decides the common, symmetric case in one pass.
        let hash_edge =
            |edge: Edge| foldhash::quality::FixedState::default().hash_one(get_key(edge));
        if self.edges.iter().fold(0u64, |sum, &edge| {
            sum.wrapping_add(hash_edge(edge)).wrapping_sub(hash_edge(edge.to_reversed()))
        }) == 0
        {
            return None;
        }
        let edge_keys: hashbrown::HashSet<_> = self.edges.iter().copied().map(get_key).collect();
        let asymmetric_edges: Vec<Edge> = self
            .edges
            .iter()
            .copied()
            .filter(|edge| !edge_keys.contains(&get_key(edge.to_reversed())))
            .collect();
        let endpoints: hashbrown::HashSet<_> =
            asymmetric_edges.iter().map(|edge| (edge.from, edge.to)).collect();
        let conflicting_edge =
            asymmetric_edges.iter().find(|edge| endpoints.contains(&(edge.to, edge.from)));
        conflicting_edge
            .or(asymmetric_edges.first())
            .map(|&edge| (edge, conflicting_edge.is_some()))
    }

    /// Returns true if the reverse of every edge is listed with the same cost.
    pub fn is_symmetric(&self) -> bool {
        self.find_asymmetric_edge().is_none()
    }

    /// Returns the directedness that `options` or the file specify. If neither does, the edges must be symmetric.
    fn resolve_directedness(&mut self, source: &Source, options: &Options) -> Result<Directedness> {
        let is_directed = options.is_directed.or(self.is_directed);
        match (is_directed, self.is_directed) {
            (Some(true), _) => return Ok(Directedness::Directed),
            (Some(false), Some(false)) => return Ok(Directedness::Undirected),
            _ => {}
        }
        // A list that has every edge in both directions is complete, so no reverse edges are added.
        let Some((edge, has_cost_conflict)) = self.find_asymmetric_edge() else {
            return Ok(Directedness::Symmetric);
        };
        let from = &self.names[edge.from as usize];
        let to = &self.names[edge.to as usize];
        let cost = format_number(edge.cost);
        if is_directed.is_none() {
            let cause = format!(
                "the file does not specify whether the graph is directed: the edge from \
                 `{from}` to `{to}` with cost {cost} has no matching reverse edge"
            );
            return Err(source.make_error(cause).with_help(
                "add `--undirected` or `--directed`; in a spec or a graph file, \
                 `directed = false` or `true`. If the file is not a graph, set its format with \
                 `--dialect`",
            ));
        }
        if has_cost_conflict {
            self.notes.push(format!(
                "the edges between `{from}` and `{to}` have different costs in the two directions, \
                 and each is read as an undirected edge"
            ));
        }
        Ok(Directedness::Undirected)
    }

    /// Returns the map of the graph in `source`. `options` override its directedness, start, goals and positions.
    pub fn build_map(mut self, source: &Source, options: &Options) -> Result<Map> {
        if self.names.is_empty() {
            return Err(source
                .make_error("the file lists no edges")
                .with_help("write a line `from,to,cost` for each edge"));
        }
        if !self.names.is_lowercase_ascii() {
            self.notes.extend(spelling::check_spellings(source, &self.names)?);
            if !self.has_exact_names {
                spelling::check_punctuation(source, &self.names)?;
                spelling::check_columns(source, &self.names, &self.edges)?;
            }
        }
        let directedness = self.resolve_directedness(source, options)?;
        if let Some(path) = &options.positions_path {
            let position_source = Source::from_file(path, options.encoding.as_deref())
                .map_err(options.locate_error("positions"))?;
            self.positions = Some(positions::read_positions(&position_source, &self.names)?);
        }
        let space =
            AnySpace::Graph(Graph::new(self.names, self.edges, directedness, self.positions));
        Ok(Map {
            notes: self.notes,
            ..Map::from_single_instance(source, space, self.start, self.goals, options)?
        })
    }
}
