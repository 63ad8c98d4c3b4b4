//! Renders tables whose columns can be sorted and whose verdicts are coloured.

use maud::{Html, html};

use super::components::render_inline_code;
use crate::report::text_table::{Column, TextTable};
use crate::text::{format_thousands, truncate_text};

/// The maximum number of rows in a table whose complete data is in a file.
pub const MAX_ROWS: usize = 500;
/// The maximum number of characters in a cell.
const MAX_CELL_LENGTH: usize = 300;

/// A table cell.
pub struct HtmlCell {
    /// The text that determines the cell's sort order and colour.
    text: String,
    /// The markup to display instead of `text`.
    markup: Option<Html>,
}

impl HtmlCell {
    pub fn with_markup(text: String, markup: Html) -> Self {
        Self { text, markup: Some(markup) }
    }
}

impl From<String> for HtmlCell {
    fn from(text: String) -> Self {
        Self { text, markup: None }
    }
}

/// Returns the number at the start of `text`, or `None` if there is none.
fn parse_leading_number(text: &str) -> Option<f64> {
    let first_word = text.trim_start_matches(['>', '=', ' ']).split([' ', '%']).next()?;
    first_word.replace(',', "").parse().ok().map(|number: f64| number.min(f64::MAX))
}

/// Returns the CSS class of a cell with `text` in `column`.
fn select_cell_class(column: Column, text: &str) -> Option<&'static str> {
    match column {
        Column::Number(_) => Some("number"),
        Column::Verdict(_) => match text.split(' ').next()? {
            "yes" | "passed" => Some("pass"),
            "unknown" => Some("unknown"),
            "-" => None,
            _ => Some("fail"),
        },
        Column::Text(_) => (text.len() > 40).then_some("prose"),
    }
}

fn render_cell(cell: HtmlCell, column: Column, is_sortable: bool) -> Html {
    let sort_key =
        if is_sortable && column.is_numeric() { parse_leading_number(&cell.text) } else { None };
    let content = cell
        .markup
        .unwrap_or_else(|| render_inline_code(&truncate_text(&cell.text, MAX_CELL_LENGTH)));
    html! { td class=[select_cell_class(column, &cell.text)] data-sort=[sort_key] { (content) } }
}

/// Renders `rows` under `columns`. The titles are sort buttons if `is_sortable` is true and there are several rows.
pub fn render_table(columns: &[Column], rows: Vec<Vec<HtmlCell>>, is_sortable: bool) -> Html {
    let is_sortable = is_sortable && rows.len() > 1;
    html! {
        div.scroll.long[rows.len() > 24] {
            table {
                thead { tr { @for column in columns {
                    th class=[column.is_numeric().then_some("number")] scope="col" {
                        @if is_sortable { button type="button" { (column.title()) } } @else { (column.title()) }
                    }
                } } }
                tbody { @for row in rows {
                    tr { @for (cell, &column) in row.into_iter().zip(columns) { (render_cell(cell, column, is_sortable)) } }
                } }
            }
        }
    }
}

/// Renders all rows of `table`. See [`render_table`] for `is_sortable`.
pub fn render_text_table(table: TextTable, is_sortable: bool) -> Html {
    let rows = table.rows.into_iter().map(|row| row.into_iter().map(HtmlCell::from).collect());
    render_table(&table.columns, rows.collect(), is_sortable)
}

/// Renders the first `max_row_count` rows of `table`, with a reference to `full_table_name` if rows are omitted.
pub fn render_truncated_table(
    mut table: TextTable,
    max_row_count: usize,
    full_table_name: &str,
) -> Html {
    let row_count = table.rows.len();
    table.rows.truncate(max_row_count);
    html! {
        (render_text_table(table, true))
        @if row_count > max_row_count {
            p.muted {
                "These are the first " (max_row_count) " of " (format_thousands(row_count as u64)) " rows. "
                "For all rows, see " (full_table_name) "."
            }
        }
    }
}
