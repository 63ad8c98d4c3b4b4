//! The paths, markers and values that are drawn on a grid or a graph.

use std::ops::Range;

use indexmap::IndexMap;
use maud::Html;

use super::legend::{Legend, LegendEntry};
use super::svg::show_in_frames;
use crate::record::{Direction, Heatmap, Label, RecordedSearch, Trace, TraceStep};

/// The marker character of an unvisited target.
pub const TARGET_MARKER: char = '.';

/// A highlight of one state that a replay shows only in some frames.
pub struct Highlight<'a> {
    pub state: &'a Label,
    /// Determines the style of the highlight.
    pub entry: LegendEntry,
    pub frames: Range<usize>,
}

/// The elements to draw on a map.
#[derive(Default)]
pub struct Overlay<'a> {
    /// See [`RecordedSearch::expansion_frames`].
    pub expansion_frames: &'a [u8],
    pub path: &'a [Label],
    /// The legend entry of `path`.
    pub path_entry: LegendEntry,
    pub student_path: &'a [Label],
    pub markers: &'a [(Label, char)],
    pub heuristic_values: &'a [f64],
    pub heatmap: Option<&'a Heatmap>,
    /// The number of frames, if this is a replay.
    pub frame_count: Option<usize>,
    pub highlights: Vec<Highlight<'a>>,
}

/// Returns a highlight for each interval of `steps` during which a state is in the frontier.
fn build_frontier_highlights(steps: &[TraceStep]) -> Vec<Highlight<'_>> {
    let mut insertion_frames: IndexMap<(&Label, Option<Direction>), usize> = IndexMap::new();
    let mut highlights = Vec::new();
    let mut add_highlight =
        |state, frames| highlights.push(Highlight { state, entry: LegendEntry::Frontier, frames });
    for (frame, step) in steps.iter().enumerate() {
        let is_new_iteration = frame > 0 && steps[frame - 1].bound != step.bound;
        insertion_frames.retain(|&(state, direction), &mut insertion_frame| {
            let is_popped = *state == step.state && direction == step.direction;
            let is_removed = is_new_iteration || is_popped;
            if is_removed {
                add_highlight(state, insertion_frame..frame);
            }
            !is_removed
        });
        let queued_states = step
            .successors
            .iter()
            .filter(|successor| successor.status.is_queued())
            .map(|successor| &successor.state);
        for state in queued_states.chain(step.frontier.iter().map(|(state, _)| state)) {
            insertion_frames.entry((state, step.direction)).or_insert(frame);
        }
    }
    for ((state, _), insertion_frame) in insertion_frames {
        add_highlight(state, insertion_frame..steps.len());
    }
    highlights
}

impl<'a> Overlay<'a> {
    /// Creates the overlay of the expanded states and the path of `search`.
    pub fn from_search(search: &'a RecordedSearch) -> Self {
        Self {
            expansion_frames: &search.expansion_frames,
            path: search.run.path.as_deref().unwrap_or_default(),
            heuristic_values: &search.heuristic_values,
            ..Self::default()
        }
    }

    /// Creates the overlay of `search` with one frame for each step of `trace`. The frontier is shown only if the
    /// trace has every step.
    pub fn from_trace(search: &'a RecordedSearch, trace: &'a Trace) -> Self {
        let mut highlights =
            if search.stride == 1 { build_frontier_highlights(&trace.steps) } else { Vec::new() };
        highlights.extend(trace.steps.iter().enumerate().map(|(frame, step)| Highlight {
            state: &step.state,
            entry: LegendEntry::Current,
            frames: frame..frame + 1,
        }));
        Self { frame_count: Some(trace.steps.len()), highlights, ..Self::from_search(search) }
    }

    /// Makes `content` visible from `frame` onward in a replay. Outside a replay it returns `content` unchanged.
    pub fn show_from_frame(&self, frame: usize, content: Html) -> Html {
        match self.frame_count {
            Some(count) => show_in_frames(&(frame.min(count - 1)..count), &content),
            None => content,
        }
    }

    /// Draws both paths with `draw_path`, and adds their entries to `legend`. A replay shows them in its last frame.
    pub fn draw_paths(
        &self,
        legend: &mut Legend,
        draw_path: impl Fn(&[Label], &LegendEntry) -> Html,
    ) -> Html {
        let mut content = String::new();
        let paths = [(self.path, &self.path_entry), (self.student_path, &LegendEntry::StudentPath)];
        for (path, entry) in paths {
            if path.len() > 1 {
                legend.insert(entry.clone());
                content += &draw_path(path, entry).into_string();
            }
        }
        self.show_from_frame(usize::MAX, Html::from_already_escaped(content))
    }
}
