//! Draws a grid. All cells of one colour form one SVG path of horizontal runs, which keeps large maps small.

use std::fmt::Write;

use maud::{Html, html};
use strum::IntoEnumIterator;

use super::colours::{
    EXPANDED_COLOUR, HATCH_COLOUR, WALL_COLOUR, get_accuracy_colour, get_terrain_colour,
};
use super::legend::{Legend, LegendEntry};
use super::overlay::{Overlay, TARGET_MARKER};
use super::panel::Panel;
use super::svg::{
    Point, draw_arrowhead, draw_letter, draw_target, format_point, interpolate_point, round_pixels,
    show_in_frames,
};
use crate::record::{AccuracyLevel, GridGeometry, Heatmap, HeatmapData, Label, Witness};
use crate::report::witness::{describe_witness, format_sample};
use crate::text::format_cost;

/// The space for the row and column numbers, in pixels.
const MARGIN: f64 = 22.0;
/// The minimum cell size in pixels at which grid lines and per-cell markers are drawn.
const MIN_DETAILED_CELL_SIZE: f64 = 9.0;
/// The maximum number of terrain types in the legend.
const MAX_TERRAIN_ENTRIES: usize = 8;

/// A grid with its scale in pixels.
pub struct GridView<'a> {
    grid: &'a GridGeometry,
    /// The prefix of the IDs of its shared SVG definitions.
    id: String,
    /// The side length of a block in pixels.
    block_pixels: f64,
    /// The number of rows of blocks.
    row_count: usize,
}

impl<'a> GridView<'a> {
    /// Scales `grid` to fit a panel. `id` must be unique in the document.
    pub fn new(grid: &'a GridGeometry, id: String) -> Self {
        let row_count = grid.terrain.len() / grid.width.max(1);
        let max_pixels = (620.0 / grid.width as f64).min(512.0 / row_count as f64).min(36.0);
        let block_pixels =
            if max_pixels > 4.0 { max_pixels.floor() } else { round_pixels(max_pixels).max(1.0) };
        Self { grid, id, block_pixels, row_count }
    }

    /// Returns true if the cells are large enough for grid lines and per-cell markers.
    fn is_detailed(&self) -> bool {
        self.block_pixels >= MIN_DETAILED_CELL_SIZE
    }

    /// Returns each non-zero value in `values` with the SVG path data of its horizontal runs. If `extend_under_walls`
    /// is true, a run continues through walls, which are drawn over it later.
    fn encode_runs(&self, values: &[u8], extend_under_walls: bool) -> Vec<(u8, Html)> {
        let mut paths = vec![(String::new(), [0; 2]); 256];
        let rows = values.chunks(self.grid.width).zip(self.grid.terrain.chunks(self.grid.width));
        for (row, (row_values, row_terrain)) in rows.enumerate() {
            let mut column = 0;
            while let Some(&value) = row_values.get(column) {
                let run_start = column;
                let run_length = (run_start..row_values.len())
                    .take_while(|&index| {
                        row_values[index] == value
                            || (extend_under_walls && row_terrain[index] == 0)
                    })
                    .count();
                column += run_length;
                if value != 0 {
                    let (path, cursor) = &mut paths[usize::from(value)];
                    let dx = run_start as i64 - cursor[0];
                    let dy = row as i64 - cursor[1];
                    let _ = write!(path, "m{dx} {dy}h{run_length}");
                    *cursor = [column as i64, row as i64];
                }
            }
        }
        (0..=255)
            .zip(paths)
            .filter(|(_, (path, _))| !path.is_empty())
            .map(|(value, (path, _))| (value, Html::from_already_escaped(path)))
            .collect()
    }

    /// Returns the legend entry of each terrain type, which is `None` for the type with the lowest cost.
    fn build_terrain_entries(&self) -> Vec<Option<LegendEntry>> {
        let costs = &self.grid.costs;
        let build_entry = |&cost: &f64| {
            let rank = costs.iter().filter(|&&other| other < cost).count();
            (rank > 0).then(|| LegendEntry::Terrain(rank * 7 / costs.len(), format_cost(cost)))
        };
        costs.iter().map(build_entry).collect()
    }

    /// Returns the SVG definitions that all panels of this map share. A document must contain them exactly once.
    pub fn render_definitions(&self) -> Html {
        let terrain_entries = self.build_terrain_entries();
        let terrain: &[u8] = if terrain_entries.len() > 1 { &self.grid.terrain } else { &[] };
        let walls: Vec<u8> =
            self.grid.terrain.iter().map(|&terrain_type| u8::from(terrain_type == 0)).collect();
        let period = 6.0 / self.block_pixels;
        html! {
            pattern id={(self.id) "-hatch"} width=(period) height=(period)
                patternUnits="userSpaceOnUse" patternTransform="rotate(45)" {
                rect width=(period) height=(period) fill=(get_accuracy_colour(AccuracyLevel::Inadmissible)) {}
                rect width=(period / 5.0) height=(period) fill=(HATCH_COLOUR) {}
            }
            g id={(self.id) "-terrain"} fill="none" shape-rendering="crispEdges" {
                @for (terrain_type, runs) in self.encode_runs(terrain, true) {
                    @if let Some(LegendEntry::Terrain(rank, _)) = terrain_entries[usize::from(terrain_type) - 1] {
                        path stroke=(get_terrain_colour(rank)) d=(runs) {}
                    }
                }
            }
            g id={(self.id) "-walls"} fill="none" stroke=(WALL_COLOUR) shape-rendering="crispEdges" {
                @for (_, runs) in self.encode_runs(&walls, false) { path d=(runs) {} }
            }
        }
    }

    /// Returns the centre of the cell of `state` in pixels, or `None` if it is outside the window.
    fn locate_centre(&self, state: &Label) -> Option<Point> {
        let [row, column] = self.grid.locate_state(state)?;
        Some([column, row].map(|index| {
            MARGIN + (index as f64 + 0.5) * self.block_pixels / self.grid.block_size as f64
        }))
    }

    /// Draws a square with the CSS class `class` on the cell of `state`, at least 7 pixels wide.
    fn draw_cell_highlight(&self, state: &Label, class: &str) -> Html {
        let Some([x, y]) = self.locate_centre(state) else { return html! {} };
        let size = (self.block_pixels - 3.0).max(7.0);
        html! {
            rect class=(class) x=(round_pixels(x - size / 2.0)) y=(round_pixels(y - size / 2.0))
                width=(round_pixels(size)) height=(round_pixels(size)) {}
        }
    }

    /// Draws the lines between the cells of a grid that is `width` by `height` pixels.
    fn draw_grid_lines(&self, width: f64, height: f64) -> Html {
        let map_to_pixel = |index: usize| MARGIN + index as f64 * self.block_pixels;
        html! {
            path.grid-line d={
                @for row in 1..self.row_count { "M" (MARGIN) " " (map_to_pixel(row)) "h" (width) }
                @for column in 1..self.grid.width { "M" (map_to_pixel(column)) " " (MARGIN) "v" (height) }
            } {}
        }
    }

    /// Draws the row and column numbers in the map's coordinate system.
    fn draw_axis_labels(&self) -> Html {
        let has_label =
            |(_, number): &(usize, usize)| self.block_pixels >= 20.0 || number.is_multiple_of(5);
        let map_to_pixel =
            |index: usize| round_pixels(MARGIN + (index as f64 + 0.5) * self.block_pixels);
        let [rows, columns] = self.grid.window.clone();
        html! {
            @for (index, row) in rows.map(|row| self.grid.convert_to_map_row(row)).enumerate().filter(has_label) {
                text.axis-label.right x=(MARGIN - 3.0) y=(map_to_pixel(index) + 3.5) { (row) }
            }
            @for (index, column) in columns.enumerate().filter(has_label) {
                text.axis-label x=(map_to_pixel(index)) y=(MARGIN - 5.0) { (column) }
            }
        }
    }

    /// Draws the expanded cells of `overlay` in block coordinates, each from the frame of its expansion.
    fn draw_expanded_cells(&self, overlay: &Overlay, legend: &mut Legend) -> Html {
        let max_frame = if overlay.frame_count.is_some() { u8::MAX } else { 1 };
        let frames: Vec<u8> =
            overlay.expansion_frames.iter().map(|&frame| frame.min(max_frame)).collect();
        if frames.iter().any(|&frame| frame > 0) {
            legend.insert(if self.is_detailed() {
                LegendEntry::ExpandedWithDot
            } else {
                LegendEntry::Expanded
            });
        }
        let format_dots = |frame: u8| {
            let mut path_data = String::new();
            let width = self.grid.width;
            for index in (0..frames.len()).filter(|&index| frames[index] == frame) {
                let _ = write!(path_data, "M{}.5 {}h0", index % width, index / width);
            }
            path_data
        };
        let opacity = if self.is_detailed() { ".5" } else { ".7" };
        html! {
            @for (frame, runs) in self.encode_runs(&frames, true) {
                (overlay.show_from_frame(usize::from(frame) - 1, html! {
                    path.cells stroke=(EXPANDED_COLOUR) stroke-opacity=(opacity) d=(runs) {}
                    @if self.is_detailed() { path.dots d=(format_dots(frame)) {} }
                }))
            }
        }
    }

    /// Draws each block in the colour of its entry of `levels`, in block coordinates.
    fn draw_accuracy_levels(&self, levels: &[u8], legend: &mut Legend) -> Html {
        // The legend shows the complete scale, so that the colours of different maps can be compared.
        for level in AccuracyLevel::iter() {
            let is_on_scale = !matches!(level, AccuracyLevel::NoPath | AccuracyLevel::Inadmissible);
            if is_on_scale || levels.contains(&(level as u8)) {
                legend.insert(LegendEntry::Accuracy(level));
            }
        }
        html! {
            @for (level, runs) in self.encode_runs(levels, true) {
                @match AccuracyLevel::from_repr(level) {
                    Some(AccuracyLevel::Inadmissible) => path.cells stroke={"url(#" (self.id) "-hatch)"} d=(runs) {},
                    Some(level) => path.cells stroke=(get_accuracy_colour(level)) d=(runs) {},
                    None => {},
                }
            }
        }
    }

    /// Draws the heatmap of `overlay` or else the terrain, then the expanded cells, and then the walls.
    fn draw_cell_layers(&self, overlay: &Overlay, legend: &mut Legend) -> Html {
        let background = match overlay.heatmap.map(|heatmap| &heatmap.data) {
            Some(HeatmapData::Spatial { levels, .. }) if !levels.is_empty() => {
                self.draw_accuracy_levels(levels, legend)
            }
            _ => {
                let entries = self.build_terrain_entries().into_iter().flatten();
                legend.extend(entries.take(MAX_TERRAIN_ENTRIES));
                html! { use href={"#" (self.id) "-terrain"} {} }
            }
        };
        // In block coordinates, a block is one unit wide and its origin is the middle of its left side.
        let origin_y = MARGIN + self.block_pixels / 2.0;
        html! {
            g transform={"translate(" (MARGIN) " " (origin_y) ") scale(" (self.block_pixels) ")"} {
                (background)
                (self.draw_expanded_cells(overlay, legend))
                use href={"#" (self.id) "-walls"} {}
            }
        }
    }

    /// Draws the part of `path` that is inside the window in the style of `entry`.
    fn draw_path(&self, path: &[Label], entry: &LegendEntry) -> Html {
        let offset =
            if *entry == LegendEntry::StudentPath { 0.14 * self.block_pixels } else { 0.0 };
        let mut path_data = String::new();
        let mut is_new_segment = true;
        for (index, state) in path.iter().enumerate() {
            let Some([x, y]) = self.locate_centre(state) else {
                is_new_segment = true;
                continue;
            };
            // Only one point is drawn for each block, because the others would overlap it.
            if is_new_segment || index % self.grid.block_size == 0 || index + 1 == path.len() {
                path_data.push(if is_new_segment { 'M' } else { ' ' });
                path_data += &format_point([x + offset, y + offset]);
                is_new_segment = false;
            }
        }
        let format_style =
            |width: f64| (!self.is_detailed()).then(|| format!("stroke-width:{width}"));
        html! {
            path.path-outline style=[format_style(5.0)] d=(path_data) {}
            path class=(entry.get_css_class()) style=[format_style(2.5)] d=(path_data) {}
        }
    }

    /// Draws the edge of `witness` as an arrow, which is lengthened if cells are small.
    fn draw_inconsistent_edge(&self, witness: &Witness) -> Option<Html> {
        let (next, ..) = witness.edge.as_ref()?;
        let from = self.locate_centre(&witness.state)?;
        let to = self.locate_centre(next)?;
        let scale =
            (MIN_DETAILED_CELL_SIZE * self.grid.block_size as f64 / self.block_pixels).max(1.0);
        let [line_start, line_end, tip] =
            [0.2, 0.6, 0.8].map(|fraction| interpolate_point(from, to, scale * fraction));
        let head_length = 0.28 * self.block_pixels.max(MIN_DETAILED_CELL_SIZE) + 1.0;
        Some(html! {
            g {
                title { (describe_witness(witness)) }
                path.inconsistent-edge d={"M" (format_point(line_start)) " " (format_point(line_end))} {}
                (draw_arrowhead(from, tip, head_length, "inconsistent-edge-head"))
            }
        })
    }

    /// Draws the tooltip regions and the inconsistent edges of `heatmap`, and adds their entries to `legend`.
    fn draw_heatmap_annotations(&self, heatmap: &Heatmap, legend: &mut Legend) -> Html {
        let HeatmapData::Spatial { samples, sample_block_size, .. } = &heatmap.data else {
            return html! {};
        };
        let witnesses = &heatmap.check.witnesses;
        let size = *sample_block_size as f64 * self.block_pixels / self.grid.block_size as f64;
        let map_to_pixel =
            |index: usize| round_pixels(MARGIN + (index / sample_block_size) as f64 * size);
        let inconsistent_edges: Vec<Html> =
            witnesses.iter().filter_map(|witness| self.draw_inconsistent_edge(witness)).collect();
        if !inconsistent_edges.is_empty() {
            legend.insert(LegendEntry::InconsistentEdge);
        }
        let ring_centre = witnesses
            .first()
            .filter(|_| !self.is_detailed())
            .and_then(|witness| self.locate_centre(&witness.state));
        if ring_centre.is_some() {
            legend.insert(LegendEntry::FirstWitness);
        }
        html! {
            @for (state, h, h_star) in samples {
                @let [y, x] = self.grid.locate_state(state).unwrap_or_default().map(map_to_pixel);
                g {
                    title { (format_sample(state, *h, *h_star)) }
                    rect.hover-area x=(x) y=(y) width=(round_pixels(size)) height=(round_pixels(size)) {}
                }
            }
            @for edge in inconsistent_edges { (edge) }
            @if let Some([x, y]) = ring_centre { circle.witness-ring cx=(round_pixels(x)) cy=(round_pixels(y)) r="13" {} }
        }
    }

    /// Draws those of `markers` that are inside the window, and adds their entries to `legend`.
    fn draw_markers(&self, markers: &[(Label, char)], legend: &mut Legend) -> Html {
        let mut shapes = Vec::new();
        for (state, character) in markers {
            let Some(centre) = self.locate_centre(state) else { continue };
            if *character == TARGET_MARKER {
                legend.insert(LegendEntry::Target);
                shapes.push(draw_target(centre, (0.3 * self.block_pixels).max(4.0)));
            } else {
                legend.insert(LegendEntry::from_letter(*character));
                shapes.push(draw_letter(centre, (0.36 * self.block_pixels).max(9.0), *character));
            }
        }
        html! { g pointer-events="none" { @for shape in shapes { (shape) } } }
    }

    /// Draws the grid with `overlay`.
    pub fn draw_panel(&self, overlay: &Overlay) -> Panel {
        let width = round_pixels(self.grid.width as f64 * self.block_pixels);
        let height = round_pixels(self.row_count as f64 * self.block_pixels);
        let mut legend: Legend =
            overlay.highlights.iter().map(|highlight| highlight.entry.clone()).collect();
        let body = html! {
            rect.frame x=(MARGIN - 0.5) y=(MARGIN - 0.5) width=(width + 1.0) height=(height + 1.0) {}
            (self.draw_cell_layers(overlay, &mut legend))
            @if self.is_detailed() { (self.draw_grid_lines(width, height)) (self.draw_axis_labels()) }
            @for highlight in &overlay.highlights {
                @let square = self.draw_cell_highlight(highlight.state, highlight.entry.get_css_class());
                (show_in_frames(&highlight.frames, &square))
            }
            (overlay.draw_paths(&mut legend, |path, entry| self.draw_path(path, entry)))
            @if let Some(heatmap) = overlay.heatmap { (self.draw_heatmap_annotations(heatmap, &mut legend)) }
            (self.draw_markers(overlay.markers, &mut legend))
        };
        Panel { size: [width, height].map(|length| length + MARGIN + 10.0), body, legend }
    }
}
