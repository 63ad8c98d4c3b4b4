//! Builds the panels of one geometry: searches, heatmaps, replays and counterexamples.

use maud::{Html, html};

use super::boards::{draw_board_frames, draw_board_rows};
use super::graph::GraphView;
use super::grid::GridView;
use super::histogram::draw_histogram;
use super::legend::LegendEntry;
use super::overlay::{Overlay, TARGET_MARKER};
use super::panel::{CaptionedPanel, Panel};
use crate::record::{
    CheckResult, Figure, Geometry, Heatmap, HeatmapData, Label, Language, RecordedSearch, Run,
    Trace, Visualization, WitnessKind,
};
use crate::report::format::format_outcome;
use crate::report::witness::format_h_and_h_star;
use crate::text::{format_cost, format_count, format_significant, format_thousands};

/// The maximum number of boards in a drawn solution.
const MAX_BOARDS: usize = 100;
/// The maximum number of goal markers.
const MAX_GOALS: usize = 200;

/// A [`Geometry`] that is prepared for drawing.
enum View<'a> {
    Grid(GridView<'a>),
    Graph(GraphView<'a>),
    Boards,
    TooLarge,
}

/// A geometry with the markers that all its panels show.
pub struct Scene<'a> {
    view: View<'a>,
    markers: Vec<(Label, char)>,
}

/// Prepends a target marker for each remaining target of the first tour state in `markers`.
fn add_target_markers(markers: Vec<(Label, char)>) -> Vec<(Label, char)> {
    let targets = markers.iter().find_map(|(state, _)| match state {
        Label::Tour { remaining_targets, .. } => Some(remaining_targets.clone()),
        _ => None,
    });
    let target_markers =
        targets.into_iter().flatten().map(|cell| (Label::Cell(cell), TARGET_MARKER));
    target_markers.chain(markers).collect()
}

/// Draws the board of each of `markers`, with the goal last and with captions in `language`.
fn draw_marked_boards(markers: &[(Label, char)], language: Language) -> Panel {
    let mut boards: Vec<_> = markers
        .iter()
        .map(|(board, letter)| {
            (board, LegendEntry::from_letter(*letter).format_description(language))
        })
        .collect();
    boards.sort_by_key(|&(board, _)| {
        markers.iter().any(|(state, letter)| state == board && *letter == 'G')
    });
    draw_board_rows(&boards, false)
}

/// Draws the boards of the first witnesses of `check`, or returns `None` if it has none.
fn draw_witness_boards(check: &CheckResult) -> Option<CaptionedPanel> {
    let mut boards = Vec::new();
    if let Some(witness) = check.find_state_witness() {
        let caption = format_h_and_h_star(witness.h, witness.distance, witness.is_exact);
        boards.push((&witness.state, caption));
    }
    if let Some(witness) = check.find_witness(WitnessKind::InconsistentEdge)
        && let Some((next, _, next_h)) = &witness.edge
    {
        boards.push((&witness.state, format!("h = {}", format_cost(witness.h))));
        boards.push((next, format!("successor: h = {}", format_cost(*next_h))));
    }
    (!boards.is_empty()).then(|| CaptionedPanel {
        title: check.heuristic.clone(),
        caption: "the violations nearest to the goal".to_owned(),
        panel: draw_board_rows(&boards, false),
    })
}

/// Formats the expansions of `search`, their percentage of those of `baseline`, and its cost.
fn format_search_caption(search: &RecordedSearch, baseline: Option<&Run>) -> String {
    let run = &search.run;
    let percentage = baseline
        .filter(|baseline| !run.settings.is_baseline && baseline.counts.expanded > 0)
        .map(|baseline| 100.0 * run.counts.expanded as f64 / baseline.counts.expanded as f64)
        .map_or_default(|percentage| format!(" ({}%)", format_significant(percentage, 3)));
    let outcome = match run.cost {
        Some(cost) => format!("cost {}", format_cost(cost)),
        None => format_outcome(run),
    };
    let suffix = if run.is_optimal() == Some(false) {
        ", not optimal"
    } else if search.expansion_frames.is_empty() {
        "; not drawn"
    } else {
        ""
    };
    format!("{}{percentage} expanded, {outcome}{suffix}", format_thousands(run.counts.expanded))
}

impl<'a> Scene<'a> {
    /// Creates a scene of `geometry`. `id` must be unique in the document.
    fn new(
        geometry: &'a Geometry,
        id: String,
        markers: Vec<(Label, char)>,
        has_value_labels: bool,
        language: Language,
    ) -> Self {
        let start =
            markers.iter().find(|(_, letter)| matches!(letter, 'S' | 'X')).map(|(state, _)| state);
        let view = match geometry {
            Geometry::Grid(grid) => View::Grid(GridView::new(grid, id)),
            Geometry::Graph(graph) => {
                View::Graph(GraphView::new(graph, start, has_value_labels, language))
            }
            Geometry::Boards => View::Boards,
            Geometry::TooLarge => View::TooLarge,
        };
        Self { view, markers: add_target_markers(markers) }
    }

    /// Creates the scene of `visualization`, with its start and its goals marked.
    pub fn from_visualization(visualization: &'a Visualization, id: String) -> Self {
        let Visualization { descriptor, geometry, searches, heatmaps, .. } = visualization;
        let mut markers: Vec<_> =
            descriptor.start.iter().map(|start| (start.clone(), 'S')).collect();
        let goals = descriptor.goals.iter().filter(|goal| !matches!(goal, Label::Tour { .. }));
        markers.extend(goals.take(MAX_GOALS).map(|goal| (goal.clone(), 'G')));
        let has_value_labels = !heatmaps.is_empty()
            || searches.iter().any(|search| !search.heuristic_values.is_empty());
        Self::new(geometry, id, markers, has_value_labels, Language::English)
    }

    /// Draws `figure` as a self-contained panel, or returns `None` if its graph is too large.
    pub fn draw_counterexample(
        figure: &'a Figure,
        id: String,
        language: Language,
    ) -> Option<Panel> {
        if figure.geometry == Geometry::Boards {
            return Some(draw_marked_boards(&figure.markers, language));
        }
        let mut overlay = Overlay {
            path: &figure.expected_path,
            path_entry: LegendEntry::IdenticalPaths,
            heuristic_values: &figure.heuristic_values,
            ..Overlay::default()
        };
        if figure.student_path != figure.expected_path {
            overlay.path_entry = LegendEntry::ExpectedPath;
            overlay.student_path = &figure.student_path;
        }
        let has_value_labels = !figure.heuristic_values.is_empty();
        let markers = figure.markers.clone();
        let scene = Self::new(&figure.geometry, id, markers, has_value_labels, language);
        let panel = scene.draw_panel(overlay)?;
        Some(Panel { body: html! { (scene.render_definitions()) (panel.body) }, ..panel })
    }

    /// Returns the SVG definitions that the scene's panels reference.
    pub fn render_definitions(&self) -> Html {
        html! { @if let View::Grid(grid) = &self.view { defs { (grid.render_definitions()) } } }
    }

    /// Draws the map with its markers and `overlay`, or returns `None` unless it is a grid or a small graph.
    fn draw_panel(&self, overlay: Overlay) -> Option<Panel> {
        let overlay = Overlay { markers: &self.markers, ..overlay };
        match &self.view {
            View::Grid(grid) => Some(grid.draw_panel(&overlay)),
            View::Graph(graph) => Some(graph.draw_panel(&overlay)),
            View::Boards | View::TooLarge => None,
        }
    }

    /// Returns a panel for each of `searches`. For boards, it returns one panel with the shortest solution.
    pub fn draw_searches(&self, searches: &[RecordedSearch]) -> Vec<CaptionedPanel> {
        if matches!(self.view, View::Boards) && !searches.is_empty() {
            return vec![self.draw_board_solution(searches)];
        }
        let baseline = searches
            .iter()
            .map(|search| &search.run)
            .find(|run| run.settings.is_baseline && run.status.is_finished());
        let panels = searches.iter().filter_map(|search| {
            Some(CaptionedPanel {
                title: search.run.settings.format_label(),
                caption: format_search_caption(search, baseline),
                panel: self.draw_panel(Overlay::from_search(search))?,
            })
        });
        panels.collect()
    }

    /// Draws the shortest path of `searches`, or only the start and the goal if no path is within [`MAX_BOARDS`].
    fn draw_board_solution(&self, searches: &[RecordedSearch]) -> CaptionedPanel {
        let shortest = searches
            .iter()
            .filter_map(|search| Some((search.run.path.as_ref()?, &search.run)))
            .filter(|(path, _)| path.len() <= MAX_BOARDS)
            .min_by_key(|(path, run)| (path.len(), run.counts.expanded));
        let Some((path, run)) = shortest else {
            return CaptionedPanel {
                title: "The start and the goal".to_owned(),
                caption: String::new(),
                panel: draw_marked_boards(&self.markers, Language::English),
            };
        };
        let format_caption = |step| match step {
            0 => "start".to_owned(),
            _ if step + 1 == path.len() => format!("{step}: goal"),
            _ => step.to_string(),
        };
        let boards: Vec<_> =
            path.iter().enumerate().map(|(step, board)| (board, format_caption(step))).collect();
        CaptionedPanel {
            title: format!("The solution of {}", run.settings.format_label()),
            caption: format_count(path.len() - 1, "move"),
            panel: draw_board_rows(&boards, true),
        }
    }

    /// Returns the panel of `heatmap`. For boards, a second panel shows the first witnesses.
    pub fn draw_heatmap(&self, heatmap: &Heatmap) -> Vec<CaptionedPanel> {
        let check = &heatmap.check;
        let panel = match &heatmap.data {
            HeatmapData::Spatial { .. } => {
                self.draw_panel(Overlay { heatmap: Some(heatmap), ..Overlay::default() })
            }
            HeatmapData::Histogram { bin_widths, bins } => Some(draw_histogram(*bin_widths, bins)),
        };
        let mut panels = Vec::new();
        if let Some(panel) = panel {
            let caption =
                format!("admissible: {}, consistent: {}", check.admissible, check.consistent);
            panels.push(CaptionedPanel { title: check.heuristic.clone(), caption, panel });
        }
        if matches!(self.view, View::Boards) {
            panels.extend(draw_witness_boards(check));
        }
        panels
    }

    /// Draws `search` with one frame for each step of `trace`, which must not be empty.
    pub fn draw_replay(&self, search: &RecordedSearch, trace: &Trace) -> Option<Panel> {
        if matches!(self.view, View::Boards) {
            let boards: Vec<&Label> = trace.steps.iter().map(|step| &step.state).collect();
            return Some(draw_board_frames(&boards));
        }
        self.draw_panel(Overlay::from_trace(search, trace))
    }
}
