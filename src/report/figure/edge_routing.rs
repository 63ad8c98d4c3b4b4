//! Routes the edges of a graph as quadratic Bézier curves that avoid its nodes.

use super::svg::{Point, compute_distance, interpolate_point};
use crate::record::GraphGeometry;
use crate::report::aggregate::group_by_key;

/// The distance between the midpoints of parallel edges, in pixels.
const PARALLEL_EDGE_SPACING: f64 = 24.0;

/// The rectangle of one state.
#[derive(Clone, Copy)]
pub struct NodeBox {
    pub centre: Point,
    /// Half the width and half the height.
    pub half_size: [f64; 2],
}

impl NodeBox {
    /// Returns true if `point` is inside the box or less than 4 pixels from it.
    fn is_near(&self, point: Point) -> bool {
        (0..2).all(|axis| (point[axis] - self.centre[axis]).abs() < self.half_size[axis] + 4.0)
    }

    /// Returns the point where the line from the centre to `target` leaves the box.
    fn intersect_border(&self, target: Point) -> Point {
        let [x_fraction, y_fraction] = [0, 1]
            .map(|axis| (self.half_size[axis] + 1.5) / (target[axis] - self.centre[axis]).abs());
        interpolate_point(self.centre, target, x_fraction.min(y_fraction).min(1.0))
    }
}

/// The curve of one edge, or of two opposite edges with the same cost.
pub struct EdgeCurve {
    /// The indices of the source state and of the target state.
    pub endpoints: [usize; 2],
    pub cost: f64,
    pub is_bidirectional: bool,
    /// The offset of the curve's midpoint from the straight line, in pixels.
    pub curvature: f64,
}

impl EdgeCurve {
    /// Returns true if the curve represents an edge from the state `source` to the state `target`.
    pub fn connects_states(&self, source: usize, target: usize) -> bool {
        self.endpoints == [source, target]
            || (self.is_bidirectional && self.endpoints == [target, source])
    }

    /// Returns the point of the curve that is farthest from the line between its `nodes`.
    pub fn compute_apex(&self, nodes: &[NodeBox]) -> Point {
        let [from, to] = self.endpoints.map(|state| nodes[state].centre);
        if from == to {
            [from[0], from[1] - 30.0]
        } else {
            offset_midpoint(from, to, self.curvature)
        }
    }

    /// Returns the start point, the control point and the end point of the curve between its `nodes`.
    pub fn compute_control_points(&self, nodes: &[NodeBox]) -> [Point; 3] {
        let [source, target] = self.endpoints.map(|state| nodes[state]);
        if self.endpoints[0] == self.endpoints[1] {
            let [x, y] = source.centre;
            let top = y - source.half_size[1];
            return [[x - 12.0, top], [x + self.curvature, top - 64.0], [x + 12.0, top]];
        }
        let control = offset_midpoint(source.centre, target.centre, 2.0 * self.curvature);
        [source.intersect_border(control), control, target.intersect_border(control)]
    }
}

/// Returns the point `offset` pixels to the left of the midpoint of the line from `from` to `to`.
fn offset_midpoint(from: Point, to: Point, offset: f64) -> Point {
    let scale = offset / compute_distance(from, to).max(1.0);
    [
        from[0].midpoint(to[0]) + scale * (to[1] - from[1]),
        from[1].midpoint(to[1]) - scale * (to[0] - from[0]),
    ]
}

/// Returns the point at parameter `t` on a quadratic Bézier curve.
pub fn evaluate_bezier([from, control, to]: [Point; 3], t: f64) -> Point {
    [0, 1].map(|axis| {
        (1.0 - t).powi(2) * from[axis] + 2.0 * t * (1.0 - t) * control[axis] + t * t * to[axis]
    })
}

/// Returns the smallest curvature with which the edge from `from` to `to` avoids all other `nodes`. The curvature
/// is proportional to the edge's length, so that the curves of collinear edges do not cross.
fn find_edge_curvature(from: Point, to: Point, nodes: &[NodeBox]) -> f64 {
    let avoids_other_nodes = |curvature: &f64| {
        let curve = [from, offset_midpoint(from, to, 2.0 * curvature), to];
        let mut points = (1..40).map(|index| evaluate_bezier(curve, f64::from(index) / 40.0));
        !points.any(|point| {
            nodes.iter().any(|node| node.centre != from && node.centre != to && node.is_near(point))
        })
    };
    let increment = 0.06 * compute_distance(from, to);
    [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0, -4.0]
        .into_iter()
        .map(|multiple| multiple * increment)
        .find(avoids_other_nodes)
        .unwrap_or(3.0 * increment)
}

/// Returns the curves of the edges of `graph`, which avoid `nodes` and separate parallel edges.
pub fn route_edges(graph: &GraphGeometry, nodes: &[NodeBox]) -> Vec<EdgeCurve> {
    let mut edges: Vec<EdgeCurve> = Vec::new();
    for &(source, target, cost) in &graph.edges {
        let reverse_edge = edges.iter_mut().find(|edge| {
            edge.endpoints == [target, source] && edge.cost == cost && !edge.is_bidirectional
        });
        if let Some(edge) = reverse_edge {
            edge.is_bidirectional = true;
        } else {
            let curvature = find_edge_curvature(nodes[source].centre, nodes[target].centre, nodes);
            let endpoints = [source, target];
            edges.push(EdgeCurve { endpoints, cost, is_bidirectional: false, curvature });
        }
    }
    let groups = group_by_key(&mut edges, |edge| {
        let [source, target] = edge.endpoints;
        [source.min(target), source.max(target)]
    });
    for parallel_edges in groups.into_values() {
        let middle_index = (parallel_edges.len() - 1) as f64 / 2.0;
        for (index, edge) in parallel_edges.into_iter().enumerate() {
            let sign = if edge.endpoints[0] <= edge.endpoints[1] { 1.0 } else { -1.0 };
            edge.curvature += PARALLEL_EDGE_SPACING * (index as f64 - middle_index) * sign;
        }
    }
    edges
}
