//! Tables of preformatted text, for a terminal or a page.

use comfy_table::{CellAlignment, ContentLineStyle, LineStyle, TableStyle};

use crate::text::escape_controls;

/// The title of a column, and the kind of its cells.
#[derive(Clone, Copy)]
pub enum Column<'a> {
    /// Left-aligned text.
    Text(&'a str),
    /// Right-aligned numbers, which a page sorts numerically.
    Number(&'a str),
    /// Text that starts with a verdict such as `yes` or `passed`, by which a page colours it.
    Verdict(&'a str),
}

impl<'a> Column<'a> {
    pub fn title(self) -> &'a str {
        match self {
            Self::Text(title) | Self::Number(title) | Self::Verdict(title) => title,
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number(_))
    }
}

/// A table whose rows have one string for each column.
pub struct TextTable {
    pub columns: Vec<Column<'static>>,
    pub rows: Vec<Vec<String>>,
}

impl TextTable {
    pub fn new(
        columns: impl IntoIterator<Item = Column<'static>>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        Self { columns: columns.into_iter().collect(), rows: rows.into_iter().collect() }
    }

    /// Removes the column `title` if `is_redundant(cell, first_cell)` is true for each of its cells.
    fn without_column_if(mut self, title: &str, is_redundant: fn(&str, &str) -> bool) -> Self {
        if let Some(index) = self.columns.iter().position(|column| column.title() == title)
            && self.rows.iter().all(|row| is_redundant(&row[index], &self.rows[0][index]))
        {
            self.columns.remove(index);
            for row in &mut self.rows {
                row.remove(index);
            }
        }
        self
    }

    /// Removes the column `title` if all its cells are empty.
    pub fn without_empty_column(self, title: &str) -> Self {
        self.without_column_if(title, |cell, _| cell.is_empty())
    }

    /// Removes the column `title` if all its cells are equal.
    pub fn without_constant_column(self, title: &str) -> Self {
        self.without_column_if(title, |cell, first_cell| cell == first_cell)
    }

    /// Formats the table as aligned columns. A map's name appears only in the first of its rows.
    pub fn into_text(mut self) -> String {
        const STYLE: TableStyle = TableStyle::new()
            .header_lines(ContentLineStyle::none().junction(' '))
            .header_separator(LineStyle::none().fill('-').junction(' '))
            .content_lines(ContentLineStyle::none().junction(' '));
        if self.columns[0].title() == "map" {
            for index in (1..self.rows.len()).rev() {
                if self.rows[index][0] == self.rows[index - 1][0] {
                    self.rows[index][0].clear();
                }
            }
        }
        let mut table = comfy_table::Table::new();
        table.load_style(STYLE).set_header(self.columns.iter().map(|column| column.title()));
        for row in &self.rows {
            table.add_row(row.iter().map(|cell| escape_controls(cell).replace('\n', "\\n")));
        }
        for (output_column, column) in table.column_iter_mut().zip(&self.columns) {
            output_column.set_padding((0, 1));
            if column.is_numeric() {
                output_column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt() + "\n"
    }
}
