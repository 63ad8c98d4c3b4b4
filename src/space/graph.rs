//! Explicit graphs with named states.

use std::sync::OnceLock;

use super::{CostBound, CostScale, DenseIndex, Space, StateFormat, StateNames, SuccessorVisitor};
use crate::error::{Error, Result};
use crate::record::{Geometry, GraphGeometry, Label};
use crate::text::{format_count, suggest_name};

/// One directed edge.
#[derive(Debug, Clone, Copy, serde::Serialize)]
pub struct Edge {
    /// The source state.
    pub from: u32,
    /// The target state.
    pub to: u32,
    /// The cost, which is finite and non-negative.
    pub cost: f64,
}

impl Edge {
    /// Returns the edge with source and target swapped.
    #[must_use]
    pub fn to_reversed(self) -> Self {
        Self { from: self.to, to: self.from, cost: self.cost }
    }
}

/// How the edges listed in a file are interpreted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Directedness {
    /// Each listed edge is directed.
    Directed,
    /// Each listed edge also exists in the opposite direction.
    Undirected,
    /// Each listed edge is directed, and its reverse is listed too.
    Symmetric,
}

/// The target and the cost of an edge. Packed, because padding would make a road network a third larger.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct OutgoingEdge(u32, f64);

/// Edges in compressed sparse row format: grouped by source state, each group in file order.
struct Adjacency {
    offsets: Vec<u32>,
    edges_by_source: Vec<OutgoingEdge>,
}

impl Adjacency {
    fn new(state_count: usize, edges: &(impl Iterator<Item = Edge> + Clone)) -> Self {
        // The out-degree of state s is counted at index s + 2, so that inserting its edges, which increments
        // index s + 1, leaves the start offset of every state at its own index.
        let mut offsets = vec![0; state_count + 2];
        for edge in edges.clone() {
            offsets[edge.from as usize + 2] += 1;
        }
        for state in 0..state_count {
            offsets[state + 2] += offsets[state + 1];
        }
        let mut edges_by_source = vec![OutgoingEdge(0, 0.0); offsets[state_count + 1] as usize];
        for edge in edges.clone() {
            let next_index = &mut offsets[edge.from as usize + 1];
            edges_by_source[*next_index as usize] = OutgoingEdge(edge.to, edge.cost);
            *next_index += 1;
        }
        Self { offsets, edges_by_source }
    }

    /// Calls `visitor` with each edge of `state` that its filter accepts. Returns the out-degree.
    #[inline(always)]
    fn visit_edges(&self, state: u32, visitor: &mut impl SuccessorVisitor<u32>) -> u32 {
        let start = self.offsets[state as usize];
        let end = self.offsets[state as usize + 1];
        for &OutgoingEdge(next, cost) in &self.edges_by_source[start as usize..end as usize] {
            if visitor.get_filter().is_none_or(|filter| {
                filter.bounds[next as usize].is_above(filter.source_cost + cost)
            }) {
                visitor.visit_successor(next, cost);
            }
        }
        end - start
    }
}

/// A weighted graph. An undirected edge is stored as two directed ones.
pub struct Graph {
    names: StateNames,
    forward: Adjacency,
    /// Built on first use, because most searches never need predecessors.
    backward: OnceLock<Adjacency>,
    /// Each directed edge, in file order.
    edges: Vec<Edge>,
    directedness: Directedness,
    positions: Option<Vec<[f64; 2]>>,
    scale: CostScale,
    /// Only the states with a lower id have known successors.
    expanded_count: u32,
    /// The number of states. Higher ids are placeholder goals.
    state_count: u32,
}

impl Graph {
    /// Returns the graph of `edges`. Both `edges` and `positions` identify states by their index in `names`.
    pub fn new(
        names: StateNames,
        mut edges: Vec<Edge>,
        directedness: Directedness,
        positions: Option<Vec<[f64; 2]>>,
    ) -> Self {
        if directedness == Directedness::Undirected {
            edges = edges.into_iter().flat_map(|edge| [edge, edge.to_reversed()]).collect();
        }
        Self {
            forward: Adjacency::new(names.len(), &edges.iter().copied()),
            backward: OnceLock::new(),
            scale: CostScale::new_identity(edges.iter().map(|edge| edge.cost)),
            edges,
            expanded_count: names.len() as u32,
            state_count: names.len() as u32,
            names,
            directedness,
            positions,
        }
    }

    /// Returns this graph as the explored part of a larger problem. Only the first `expanded_count` of its
    /// `state_count` states have known successors. Any further name is a placeholder for a goal that was not found.
    #[must_use]
    pub fn with_explored_range(self, expanded_count: usize, state_count: usize) -> Self {
        Self { expanded_count: expanded_count as u32, state_count: state_count as u32, ..self }
    }

    pub fn get_name(&self, state: u32) -> &str {
        &self.names[state as usize]
    }

    /// Returns the x and y coordinates of each state, or `None` if the file has none.
    pub fn positions(&self) -> Option<&[[f64; 2]]> {
        self.positions.as_deref()
    }

    /// Returns the state called `name`, or else the only state whose name differs from it just in letter case.
    pub fn find_state(&self, name: &str) -> Option<u32> {
        self.names.find_state(name).or_else(|| self.names.find_state(name.trim())).or_else(|| {
            let mut matches = (0..)
                .zip(self.names.iter())
                .filter(|(_, candidate)| StateNames::eq_ignore_case(candidate, name.trim()));
            Some(matches.next().filter(|_| matches.next().is_none())?.0)
        })
    }
}

impl Space for Graph {
    type State = u32;
    type Index = DenseIndex;

    fn create_index(&self) -> DenseIndex {
        DenseIndex(self.names.len())
    }

    fn scale(&self) -> &CostScale {
        &self.scale
    }

    #[inline(always)]
    fn visit_successors(&self, state: u32, visitor: &mut impl SuccessorVisitor<u32>) -> u32 {
        self.forward.visit_edges(state, visitor)
    }

    #[inline(always)]
    fn visit_predecessors(&self, state: u32, visitor: &mut impl SuccessorVisitor<u32>) -> u32 {
        let build_backward =
            || Adjacency::new(self.names.len(), &self.edges.iter().copied().map(Edge::to_reversed));
        self.backward.get_or_init(build_backward).visit_edges(state, visitor)
    }

    fn count_states(&self) -> u128 {
        self.state_count.into()
    }

    fn is_partially_explored(&self) -> bool {
        self.expanded_count < self.state_count
    }

    #[inline(always)]
    fn is_explored(&self, state: u32) -> bool {
        state < self.expanded_count || state >= self.state_count
    }

    fn contains(&self, state: u32) -> bool {
        state < self.state_count
    }
}

impl StateFormat for Graph {
    fn get_label(&self, state: u32) -> Label {
        Label::Name(self.get_name(state).to_owned())
    }

    fn parse_state(&self, text: &str) -> Result<u32> {
        self.find_state(text).ok_or_else(|| {
            Error::new(format!("the graph has no state `{text}`"))
                .with_help(suggest_name(text, self.names.iter()))
        })
    }

    fn describe_space(&self) -> String {
        let (kind, direction_count) = if self.directedness == Directedness::Directed {
            ("directed", 1)
        } else {
            ("undirected", 2)
        };
        let edge_count_text =
            format_count(self.forward.edges_by_source.len() / direction_count, "edge");
        format!("{kind} graph, {}, {edge_count_text}", format_count(self.state_count, "state"))
    }

    fn build_geometry(&self, _markers: &[(u32, char)]) -> Geometry {
        if !GraphGeometry::is_drawable(
            self.state_count as usize,
            self.forward.edges_by_source.len(),
        ) {
            return Geometry::TooLarge;
        }
        let mut edges = Vec::new();
        for from in 0..self.state_count {
            self.visit_successors(from, &mut |to: u32, cost| {
                edges.push((from as usize, to as usize, cost));
            });
        }
        let names = self.names.iter().take(self.state_count as usize).map(str::to_owned).collect();
        Geometry::Graph(GraphGeometry { names, edges, positions: self.positions.clone() })
    }

    fn hash_contents(&self, hasher: &mut blake3::Hasher) {
        let mut writer = std::io::BufWriter::with_capacity(1 << 16, hasher);
        let names: Vec<&str> = self.names.iter().collect();
        // Writing to a hasher cannot fail.
        let _ = rmp_serde::encode::write(
            &mut writer,
            &(names, &self.edges, &self.positions, [self.expanded_count, self.state_count]),
        );
    }

    fn hash_costs(&self, hasher: &mut blake3::Hasher) {
        // Edges are sorted by name, so that reordering the lines of a file does not invalidate its answer key.
        let mut edges = Vec::with_capacity(self.forward.edges_by_source.len());
        for (state, from) in self.names.iter().enumerate() {
            self.visit_successors(state as u32, &mut |to: u32, cost: f64| {
                edges.push((from, &self.names[to as usize], cost.to_bits()));
            });
        }
        edges.sort_unstable();
        for (from, to, cost) in edges {
            for name in [from, to] {
                hasher.update(&(name.len() as u64).to_le_bytes()).update(name.as_bytes());
            }
            hasher.update(&cost.to_le_bytes());
        }
    }
}
