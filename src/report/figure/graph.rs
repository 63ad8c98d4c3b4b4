//! Draws a small graph, with a box for each state and a cost label for each edge.

use maud::{Html, html};

use super::colours::get_accuracy_colour;
use super::edge_routing::{EdgeCurve, NodeBox, evaluate_bezier, route_edges};
use super::layout::compute_layout;
use super::legend::{Legend, LegendEntry};
use super::overlay::Overlay;
use super::panel::Panel;
use super::svg::{
    Point, compute_distance, draw_arrowhead, draw_letter, format_point, interpolate_point,
    measure_text_width, round_pixels, show_in_frames,
};
use crate::record::{AccuracyLevel, GraphGeometry, HeatmapData, Label, Language};
use crate::report::witness::{describe_witness, format_sample};
use crate::text::{format_list, format_significant, truncate_text};

/// The maximum number of characters of a state's name in its box.
const MAX_NAME_LENGTH: usize = 16;

/// A graph with the pixel positions of its nodes and edges.
pub struct GraphView<'a> {
    graph: &'a GraphGeometry,
    language: Language,
    nodes: Vec<NodeBox>,
    edges: Vec<EdgeCurve>,
    size: [f64; 2],
}

/// Formats an edge cost or a heuristic value compactly.
fn format_label_value(value: f64) -> String {
    if value.is_infinite() { "∞".to_owned() } else { format_significant(value, 5) }
}

/// Returns the width of the label of an edge with `cost`.
fn measure_cost_label(cost: f64) -> f64 {
    measure_text_width(&format_label_value(cost), 12.0)
}

/// Returns the box of each state of `graph`, laid out from the state `start` and spaced to fit the cost labels.
fn position_nodes(graph: &GraphGeometry, start: usize, has_value_labels: bool) -> Vec<NodeBox> {
    let measure_half_size = |name: &String| {
        let width = measure_text_width(&truncate_text(name, MAX_NAME_LENGTH), 15.0) / 2.0 + 8.0;
        if has_value_labels { [width.max(27.0), 20.0] } else { [width.max(17.0), 16.0] }
    };
    let half_sizes: Vec<[f64; 2]> = graph.names.iter().map(measure_half_size).collect();
    let half_widths = half_sizes.iter().map(|[half_width, _]| *half_width);
    let max_half_width = half_widths.clone().fold(0.0, f64::max);
    let mean_half_width = half_widths.sum::<f64>() / half_sizes.len() as f64;
    let max_cost_width =
        graph.edges.iter().map(|&(.., cost)| measure_cost_label(cost)).fold(0.0, f64::max);
    let [x_padding, y_spacing] = if graph.names.len() > 6 { [34.0, 88.0] } else { [90.0, 125.0] };
    let x_spacing = max_half_width + mean_half_width + max_cost_width + x_padding;
    compute_layout(graph, start)
        .into_iter()
        .zip(half_sizes)
        .map(|([x, y], half_size)| NodeBox { centre: [x_spacing * x, y_spacing * y], half_size })
        .collect()
}

impl<'a> GraphView<'a> {
    /// Lays out `graph` from `start`. If `has_value_labels` is true, each box has a second line of text.
    pub fn new(
        graph: &'a GraphGeometry,
        start: Option<&Label>,
        has_value_labels: bool,
        language: Language,
    ) -> Self {
        let start = start.and_then(|start| graph.find_state_index(start)).unwrap_or(0);
        let mut nodes = position_nodes(graph, start, has_value_labels);
        let edges = route_edges(graph, &nodes);
        let mut extreme_points: Vec<Point> = nodes.iter().map(|node| node.centre).collect();
        extreme_points.extend(edges.iter().map(|edge| edge.compute_apex(&nodes)));
        let max_half_width = nodes.iter().map(|node| node.half_size[0]).fold(0.0, f64::max);
        let mut size = [0.0; 2];
        for (axis, margin) in [max_half_width + 14.0, 42.0].into_iter().enumerate() {
            let coordinates = extreme_points.iter().map(|point| point[axis]);
            let min = coordinates.clone().fold(0.0, f64::min);
            let max = coordinates.fold(0.0, f64::max);
            size[axis] = max - min + 2.0 * margin;
            for node in &mut nodes {
                node.centre[axis] = node.centre[axis] + margin - min;
            }
        }
        Self { graph, language, nodes, edges, size }
    }

    /// Returns the position of each edge's cost label, which avoids the arrowhead and the previous labels.
    fn position_cost_labels(&self) -> Vec<Point> {
        /// The candidate positions in order of preference: the curve parameter, and the side of the curve.
        const CANDIDATES: [(f64, f64); 6] =
            [(0.45, 1.0), (0.45, -1.0), (0.28, 1.0), (0.28, -1.0), (0.62, 1.0), (0.16, 1.0)];
        let mut positions: Vec<Point> = Vec::new();
        for edge in &self.edges {
            let curve @ [from, _, to] = edge.compute_control_points(&self.nodes);
            let length = compute_distance(from, to).max(1.0);
            let normal = [(to[1] - from[1]) / length, (from[0] - to[0]) / length];
            let preferred_side =
                if edge.curvature == 0.0 { -normal[1] } else { edge.curvature }.signum();
            let clearance = [measure_cost_label(edge.cost) / 2.0 + 5.0, 10.0];
            let candidates = CANDIDATES.map(|(t, side)| {
                let point = evaluate_bezier(curve, t);
                let sign = side * preferred_side;
                [0, 1].map(|axis| point[axis] + sign * normal[axis] * clearance[axis])
            });
            let has_clearance = |&candidate: &Point| {
                positions
                    .iter()
                    .all(|&other| compute_distance(other, candidate) > clearance[0] + 18.0)
            };
            positions.push(candidates.into_iter().find(has_clearance).unwrap_or(candidates[0]));
        }
        positions
    }

    /// Returns true if the edges of `state` leave more space for a label above it than below it.
    fn has_more_space_above(&self, state: usize) -> bool {
        let centre = self.nodes[state].centre;
        let downward_slopes = self
            .edges
            .iter()
            .filter(|edge| edge.endpoints.contains(&state))
            .flat_map(|edge| edge.endpoints)
            .filter(|&neighbour| neighbour != state)
            .map(|neighbour| self.nodes[neighbour].centre)
            .map(|position| (position[1] - centre[1]) / compute_distance(centre, position));
        -downward_slopes.clone().fold(0.0, f64::min) < downward_slopes.fold(0.0, f64::max)
    }

    /// Draws `edge` with the CSS class `class`, and with an arrowhead at `head_state` if that is `Some`.
    fn draw_edge(&self, edge: &EdgeCurve, class: &str, head_state: Option<usize>) -> Html {
        let mut curve = edge.compute_control_points(&self.nodes);
        if head_state.is_some_and(|state| state != edge.endpoints[1]) {
            curve.reverse();
        }
        let [from, control, to] = curve;
        let head_length = if class == "edge" { 10.0 } else { 14.0 };
        // The line ends before the tip, because a thick line would be visible beside the arrowhead.
        let end = if head_state.is_some() {
            let fraction = 0.8 * head_length / compute_distance(control, to).max(head_length);
            interpolate_point(to, control, fraction)
        } else {
            to
        };
        html! {
            path class=(class) d={"M" (format_point(from)) "Q" (format_point(control)) " " (format_point(end))} {}
            @if head_state.is_some() { (draw_arrowhead(control, to, head_length, &format!("{class}-head"))) }
        }
    }

    /// Draws the lowest-cost edge from `from` to `to` in the style of `entry`, or returns `None` if there is none.
    fn draw_highlighted_edge(&self, from: &Label, to: &Label, entry: &LegendEntry) -> Option<Html> {
        let source = self.graph.find_state_index(from)?;
        let target = self.graph.find_state_index(to)?;
        let edge = self
            .edges
            .iter()
            .filter(|edge| edge.connects_states(source, target))
            .min_by(|first, second| first.cost.total_cmp(&second.cost))?;
        Some(self.draw_edge(edge, entry.get_css_class(), Some(target)))
    }

    /// Draws the edges of `path` in the style of `entry`.
    fn draw_path(&self, path: &[Label], entry: &LegendEntry) -> Html {
        html! {
            @for [from, to] in path.array_windows() {
                @if let Some(edge) = self.draw_highlighted_edge(from, to, entry) { (edge) }
            }
        }
    }

    /// Draws all edges with their costs, and the paths and inconsistent edges of `overlay`.
    fn draw_edges(&self, overlay: &Overlay, legend: &mut Legend) -> Html {
        let mut inconsistent_edges = Vec::new();
        for witness in overlay.heatmap.iter().flat_map(|heatmap| &heatmap.check.witnesses) {
            if let Some((next, ..)) = &witness.edge
                && let Some(edge) =
                    self.draw_highlighted_edge(&witness.state, next, &LegendEntry::InconsistentEdge)
            {
                legend.insert(LegendEntry::InconsistentEdge);
                inconsistent_edges
                    .push(html! { g { title { (describe_witness(witness)) } (edge) } });
            }
        }
        html! {
            @for edge in &self.edges {
                (self.draw_edge(edge, "edge", (!edge.is_bidirectional).then_some(edge.endpoints[1])))
            }
            (overlay.draw_paths(legend, |path, entry| self.draw_path(path, entry)))
            @for edge in inconsistent_edges { (edge) }
            @for (edge, [x, y]) in self.edges.iter().zip(self.position_cost_labels()) {
                text.small.halo x=(round_pixels(x)) y=(round_pixels(y + 4.0)) { (format_label_value(edge.cost)) }
            }
        }
    }

    /// Draws the box of `state` with the CSS class `class`, whose colour `fill` overrides.
    fn draw_box(&self, state: usize, class: &str, fill: Option<&str>) -> Html {
        let NodeBox { centre: [x, y], half_size: [half_width, half_height] } = self.nodes[state];
        html! {
            rect class=(class) style=[fill.map(|fill| format!("fill:{fill}"))]
                x=(round_pixels(x - half_width)) y=(round_pixels(y - half_height))
                width=(round_pixels(2.0 * half_width)) height=(round_pixels(2.0 * half_height)) rx="9" {}
        }
    }

    /// Draws the box of `state` in the colour of `level`, and over it the boxes for its expansion and highlights.
    fn draw_boxes(
        &self,
        state: usize,
        level: Option<AccuracyLevel>,
        overlay: &Overlay,
        legend: &mut Legend,
    ) -> Html {
        let mut boxes = Vec::new();
        if level == Some(AccuracyLevel::Inadmissible) {
            legend.insert(LegendEntry::InadmissibleState);
            boxes.push(self.draw_box(state, "inadmissible", None));
        } else {
            legend.extend(level.map(LegendEntry::Accuracy));
            boxes.push(self.draw_box(state, "node", level.map(get_accuracy_colour)));
        }
        if let Some(&frame @ 1..) = overlay.expansion_frames.get(state) {
            legend.insert(LegendEntry::Expanded);
            let expanded_box = self.draw_box(state, "expanded", None);
            boxes.push(overlay.show_from_frame(usize::from(frame) - 1, expanded_box));
        }
        let label = Label::Name(self.graph.names[state].clone());
        for highlight in overlay.highlights.iter().filter(|highlight| *highlight.state == label) {
            legend.insert(highlight.entry.clone());
            let highlight_box = self.draw_box(state, highlight.entry.get_css_class(), None);
            boxes.push(show_in_frames(&highlight.frames, &highlight_box));
        }
        html! { @for element in boxes { (element) } }
    }

    /// Draws the name of `state` and below it `value_label`, in white if `is_dark` is true.
    fn draw_node_text(&self, state: usize, value_label: Option<String>, is_dark: bool) -> Html {
        let NodeBox { centre: [x, y], half_size: [half_width, _] } = self.nodes[state];
        let name_y = y + if value_label.is_some() { -2.0 } else { 5.0 };
        let max_width = 2.0 * half_width - 4.0;
        html! {
            text.bold.inverse[is_dark] x=(round_pixels(x)) y=(round_pixels(name_y)) {
                (truncate_text(&self.graph.names[state], MAX_NAME_LENGTH))
            }
            @if let Some(text) = value_label {
                @let max_font_size = max_width / measure_text_width(&text, 1.0);
                @let style = (max_font_size < 12.0).then(|| format!("font-size:{}px", round_pixels(max_font_size)));
                text.small.inverse[is_dark] style=[style] x=(round_pixels(x)) y=(round_pixels(y + 13.0)) { (text) }
            }
        }
    }

    /// Draws the `letters` of `state`: a caption for the start and the goal, and a circle for any other letter.
    fn draw_markers(&self, state: usize, letters: &[char], legend: &mut Legend) -> Html {
        let NodeBox { centre: [x, y], half_size: [half_width, half_height] } = self.nodes[state];
        let (roles, other_letters): (Vec<char>, Vec<char>) =
            letters.iter().partition(|letter| matches!(letter, 'S' | 'G'));
        legend.extend(other_letters.iter().copied().map(LegendEntry::from_letter));
        let caption = format_list(
            roles
                .iter()
                .map(|&role| LegendEntry::from_letter(role).format_description(self.language)),
        );
        html! {
            @if !roles.is_empty() {
                @let is_above = self.has_more_space_above(state);
                @let caption_y = if is_above { y - half_height - 7.0 } else { y + half_height + 15.0 };
                text.small.bold.halo x=(round_pixels(x)) y=(round_pixels(caption_y)) { (caption) }
            }
            @if let Some(&letter) = other_letters.last() { (draw_letter([x + half_width, y - half_height], 9.0, letter)) }
        }
    }

    /// Draws `state` with its elements from `overlay`, and adds their entries to `legend`.
    fn draw_state(&self, state: usize, overlay: &Overlay, legend: &mut Legend) -> Html {
        let name = &self.graph.names[state];
        let label = Label::Name(name.clone());
        let mut level = None;
        let mut tooltip = name.clone();
        let mut value_label =
            overlay.heuristic_values.get(state).map(|&h| format!("h={}", format_label_value(h)));
        if let Some(heatmap) = overlay.heatmap
            && let HeatmapData::Spatial { levels, samples, .. } = &heatmap.data
        {
            level = AccuracyLevel::from_repr(levels[state]);
            if let Some(&(_, h, h_star)) = samples.iter().find(|(sampled, ..)| *sampled == label) {
                tooltip = format_sample(&label, h, h_star);
                value_label = Some([h, h_star].map(format_label_value).join(" / "));
            }
        }
        let markers = overlay.markers.iter().filter(|(marked, _)| *marked == label);
        let letters: Vec<char> = markers.map(|(_, letter)| *letter).collect();
        html! {
            g {
                title { (tooltip) }
                (self.draw_boxes(state, level, overlay, legend))
                (self.draw_node_text(state, value_label, level == Some(AccuracyLevel::Below25)))
                (self.draw_markers(state, &letters, legend))
            }
        }
    }

    /// Draws the graph with `overlay`.
    pub fn draw_panel(&self, overlay: &Overlay) -> Panel {
        let mut legend = Legend::new();
        let body = html! {
            (self.draw_edges(overlay, &mut legend))
            @for state in 0..self.nodes.len() { (self.draw_state(state, overlay, &mut legend)) }
        };
        Panel { size: self.size, body, legend }
    }
}
