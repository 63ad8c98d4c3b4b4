//! Draws sliding-tile boards.

use maud::{Html, html};

use super::legend::{Legend, LegendEntry};
use super::panel::Panel;
use super::svg::{format_point, measure_text_width, show_in_frames};
use crate::record::Label;

const TILE_SIZE: f64 = 26.0;
const CAPTION_HEIGHT: f64 = 22.0;
/// The space between two boards.
const SPACING: f64 = 14.0;
const MAX_ROW_WIDTH: f64 = 760.0;
/// The tile that represents the empty position.
const BLANK: &str = "0";

/// Returns the tiles of `board` in row-major order.
fn parse_tiles(board: &Label) -> Vec<String> {
    let text = board.to_string();
    if text.contains(',') {
        text.split(',').map(str::to_owned).collect()
    } else {
        text.chars().map(String::from).collect()
    }
}

/// Returns the side length of `board` in pixels.
fn compute_side_length(board: &Label) -> f64 {
    parse_tiles(board).len().isqrt() as f64 * TILE_SIZE
}

/// Draws `board`, and highlights the tile at the position of the blank in `previous`, which is the tile that moved.
fn draw_board(board: &Label, previous: Option<&Label>) -> Html {
    let tiles = parse_tiles(board);
    let moved_index =
        previous.and_then(|previous| parse_tiles(previous).iter().position(|tile| tile == BLANK));
    let column_count = tiles.len().isqrt().max(1);
    let frame_size = compute_side_length(board) + 3.0;
    html! {
        rect.frame x="-1.5" y="-1.5" width=(frame_size) height=(frame_size) rx="3" {}
        @for (index, tile) in tiles.iter().enumerate().filter(|(_, tile)| *tile != BLANK) {
            @let x = (index % column_count) as f64 * TILE_SIZE;
            @let y = (index / column_count) as f64 * TILE_SIZE;
            @let has_moved = moved_index == Some(index);
            rect class=(if has_moved { "moved-tile" } else { "tile" })
                x=(x + 0.5) y=(y + 0.5) width=(TILE_SIZE - 1.0) height=(TILE_SIZE - 1.0) rx="3" {}
            text.bold[has_moved] x=(x + TILE_SIZE / 2.0) y=(y + TILE_SIZE / 2.0 + 5.0) { (tile) }
        }
    }
}

/// Draws `boards` with their captions. If `is_sequence` is true, each board is one move after the previous one.
pub fn draw_board_rows(boards: &[(&Label, String)], is_sequence: bool) -> Panel {
    let side_length = boards.first().map_or(0.0, |(board, _)| compute_side_length(board));
    let caption_widths = boards.iter().map(|(_, caption)| measure_text_width(caption, 12.0));
    let width = caption_widths.fold(side_length, f64::max) + SPACING;
    let height = side_length + CAPTION_HEIGHT + SPACING;
    let column_count = ((MAX_ROW_WIDTH / width) as usize).clamp(1, boards.len().max(1));
    let row_count = boards.len().div_ceil(column_count);
    let body = html! {
        @for (index, (board, caption)) in boards.iter().enumerate() {
            @let x = (index % column_count) as f64 * width + (width - side_length) / 2.0;
            @let y = (index / column_count) as f64 * height + 4.0;
            g transform={"translate(" (format_point([x, y])) ")"} {
                (draw_board(board, (is_sequence && index > 0).then(|| boards[index - 1].0)))
                text.small x=(side_length / 2.0) y=(side_length + 17.0) { (caption) }
            }
        }
    };
    let mut legend = Legend::new();
    if is_sequence && boards.len() > 1 {
        legend.insert(LegendEntry::MovedTile);
    }
    Panel { size: [column_count as f64 * width, row_count as f64 * height], body, legend }
}

/// Draws each of `boards` in its own replay frame.
pub fn draw_board_frames(boards: &[&Label]) -> Panel {
    let side_length = boards.first().map_or(0.0, |board| compute_side_length(board));
    let body = html! {
        g transform="translate(6 6) scale(2)" {
            @for (frame, board) in boards.iter().enumerate() {
                (show_in_frames(&(frame..frame + 1), &draw_board(board, None)))
            }
        }
    };
    Panel { size: [2.0 * side_length + 12.0; 2], body, legend: Legend::new() }
}
