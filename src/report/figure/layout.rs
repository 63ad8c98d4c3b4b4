//! Computes the node positions of a small graph.
//!
//! Stress majorisation makes distances proportional to hop counts, which suits both road maps and textbook graphs.
//! A layered layout would impose an arbitrary order on an undirected graph.

use super::svg::{Point, compute_distance, interpolate_point};
use crate::record::GraphGeometry;

/// The number of stress majorisation passes over all states.
const ITERATION_COUNT: usize = 150;
/// The number of initial layouts. The result with the fewest crossings is used.
const RESTART_COUNT: usize = 6;

/// Iterates over the unordered pairs of distinct indices below `count`.
fn iter_index_pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|first| (0..first).map(move |second| (first, second)))
}

/// Returns the smallest distance between two of `points`.
fn find_min_distance(points: &[Point]) -> f64 {
    iter_index_pairs(points.len())
        .map(|(first, second)| compute_distance(points[first], points[second]))
        .fold(f64::INFINITY, f64::min)
}

/// Returns the hop count between each pair of states, ignoring edge directions. Disconnected states get a finite
/// distance, which positions their components side by side.
fn compute_hop_distances(graph: &GraphGeometry) -> Vec<Vec<f64>> {
    let state_count = graph.names.len();
    let mut hops = vec![vec![f64::INFINITY; state_count]; state_count];
    for &(from, to, _) in &graph.edges {
        hops[from][to] = 1.0;
        hops[to][from] = 1.0;
    }
    for intermediate in 0..state_count {
        hops[intermediate][intermediate] = 0.0;
        for (first, second) in iter_index_pairs(state_count) {
            hops[first][second] =
                hops[first][second].min(hops[first][intermediate] + hops[intermediate][second]);
            hops[second][first] = hops[first][second];
        }
    }
    let diameter =
        hops.iter().flatten().copied().filter(|distance| distance.is_finite()).fold(1.0, f64::max);
    for distance in hops.iter_mut().flatten().filter(|distance| distance.is_infinite()) {
        *distance = 0.5 * diameter + 1.0;
    }
    hops
}

/// Returns positions whose distances approximate `hops`. The initial x is the hop count from `start`, and the
/// initial y is a pseudorandom value that depends on `seed`.
fn minimize_stress(hops: &[Vec<f64>], start: usize, seed: usize) -> Vec<Point> {
    let compute_initial_y =
        |state: usize| ((state + 1) * (state + 3 + 7 * seed) * 37 % 101) as f64 / 50.0;
    let mut points: Vec<Point> = (0..hops.len())
        .map(|state| [hops[start][state], compute_initial_y(state) + state as f64 * 1e-3])
        .collect();
    for _ in 0..ITERATION_COUNT {
        for state in 0..points.len() {
            let mut position_sum = [0.0; 2];
            let mut weight_sum = 0.0;
            for (other, &position) in points.iter().enumerate().filter(|(other, _)| *other != state)
            {
                let target_distance = hops[state][other];
                let weight = 1.0 / (target_distance * target_distance);
                let scale = target_distance / compute_distance(points[state], position).max(1e-6);
                let ideal_position = interpolate_point(position, points[state], scale);
                position_sum =
                    [0, 1].map(|axis| position_sum[axis] + weight * ideal_position[axis]);
                weight_sum += weight;
            }
            if weight_sum > 0.0 {
                points[state] = position_sum.map(|coordinate| coordinate / weight_sum);
            }
        }
    }
    points
}

/// Returns true if the ends of `segment` are strictly on opposite sides of the line through the other two points.
fn straddles_line(segment: [Point; 2], [from, to]: [Point; 2]) -> bool {
    let [first_side, second_side] =
        segment.map(|[x, y]| (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0]));
    first_side * second_side < 0.0
}

/// Returns the number of edge crossings, plus 8 for each time that an edge passes through a node.
fn count_crossings(graph: &GraphGeometry, points: &[Point]) -> usize {
    let segments: Vec<[Point; 2]> =
        graph.edges.iter().map(|&(source, target, _)| [points[source], points[target]]).collect();
    let crossing_count = iter_index_pairs(segments.len())
        .filter(|&(first, second)| {
            straddles_line(segments[first], segments[second])
                && straddles_line(segments[second], segments[first])
        })
        .count();
    let mut overlap_count = 0;
    for (&(source, target, _), &[from, to]) in graph.edges.iter().zip(&segments) {
        for (state, &point) in points.iter().enumerate() {
            let excess_length = compute_distance(from, point) + compute_distance(point, to)
                - compute_distance(from, to);
            if state != source && state != target && excess_length < 0.08 {
                overlap_count += 1;
            }
        }
    }
    crossing_count + 8 * overlap_count
}

/// Rotates `points` so that the node farthest from `start` is directly to its right.
fn rotate_to_horizontal(points: &mut [Point], start: usize) {
    let origin = points[start];
    let farthest = points
        .iter()
        .copied()
        .max_by(|&first, &second| {
            compute_distance(origin, first).total_cmp(&compute_distance(origin, second))
        })
        .unwrap_or(origin);
    let length = compute_distance(origin, farthest).max(1e-9);
    let [cos, sin] = [0, 1].map(|axis| (farthest[axis] - origin[axis]) / length);
    for point in points {
        *point = [point[0] * cos + point[1] * sin, point[1] * cos - point[0] * sin];
    }
}

/// Returns the position of each state of `graph`, scaled so that the closest pair is about 1 apart.
pub fn compute_layout(graph: &GraphGeometry, start: usize) -> Vec<Point> {
    /// The maximum extent of positions from the input file. In a larger layout the text would be too small.
    const MAX_SPAN: f64 = 16.0;
    let normalize_points = |points: Vec<Point>, min_unit: f64| -> Vec<Point> {
        let unit = find_min_distance(&points).clamp(min_unit, 1e300);
        let corner =
            [0, 1].map(|axis| points.iter().map(|point| point[axis]).fold(f64::INFINITY, f64::min));
        points.iter().map(|point| [0, 1].map(|axis| (point[axis] - corner[axis]) / unit)).collect()
    };
    let input_positions = graph
        .positions
        .as_ref()
        .map(|positions| normalize_points(positions.iter().map(|&[x, y]| [x, -y]).collect(), 0.0));
    if let Some(points) = input_positions
        .filter(|points| points.iter().flatten().all(|&coordinate| coordinate <= MAX_SPAN))
    {
        return points;
    }
    let hops = compute_hop_distances(graph);
    let candidates = (0..RESTART_COUNT).map(|seed| minimize_stress(&hops, start, seed));
    let mut points =
        candidates.min_by_key(|points| count_crossings(graph, points)).unwrap_or_default();
    rotate_to_horizontal(&mut points, start);
    normalize_points(points, 0.45)
}
