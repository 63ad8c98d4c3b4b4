//! Finds the header of a table, and reorders its cells to match a [`ColumnLayout`].

use super::heading::{
    ColumnIndices, match_approximate_headings, match_exact_headings, normalize_heading,
};
use super::number::is_numeric;
use super::row::{ColumnLayout, Row};
use super::table::{DelimitedTable, SAMPLE_ROW_COUNT};
use crate::error::{Error, Result};
use crate::text::format_list;

impl DelimitedTable<'_> {
    /// Returns the index of the row that names the first two columns of `layout`, and the index of each column in it.
    pub fn find_header(&self, layout: &ColumnLayout) -> Option<(usize, ColumnIndices)> {
        let first_rows = &self.rows[..self.rows.len().min(SAMPLE_ROW_COUNT)];
        let has_recurring_cell = |row: &Row| {
            let mut others = self.rows.iter().filter(|other| other.cells != row.cells);
            others.any(|other| other.iter_non_empty().any(|cell| row.cells.contains(cell)))
        };
        // `start,end,5` is an edge.
        let mut candidates = first_rows.iter().enumerate().filter(|(_, row)| !row.has_number());
        let exact_match = candidates.find_map(|(index, row)| {
            let indices = match_exact_headings(layout, row);
            // Spaces split a title such as `Roads from A to B` into more words than there are columns.
            let width = first_rows
                .get(index + 1)
                .filter(|_| self.is_space_separated)
                .map_or(usize::MAX, |next| next.cells.len());
            let is_header =
                indices[..2].iter().all(|column| column.is_some_and(|column| column < width));
            // In an unweighted list, `u,v` is an edge if either name occurs again.
            (is_header
                && (layout.name_column_count < 2
                    || row.cells.len() != 2
                    || !has_recurring_cell(row)))
            .then_some((index, indices))
        });
        exact_match.or_else(|| {
            let is_data = |row: &Row| row.is_data(layout.columns.len());
            let index = first_rows.iter().position(is_data)?.checked_sub(1)?;
            let row = Some(&first_rows[index]).filter(|row| !row.has_number())?;
            let indices = match_approximate_headings(
                layout,
                row,
                &first_rows[index + 1],
                self.is_space_separated,
            )?;
            (!has_recurring_cell(row)).then_some((index, indices))
        })
    }

    /// Converts the comment directly above the data to a row if it is a header, such as `# to,from,cost`.
    /// Returns the result of [`Self::find_header`].
    fn uncomment_header(&mut self, layout: &ColumnLayout) -> Option<(usize, ColumnIndices)> {
        let mut comment = self.leading_comment.clone()?;
        comment.cells.retain(|cell| cell != "#" && cell != "//");
        if comment.cells.len() != self.rows.first()?.cells.len() {
            return None;
        }
        self.rows.insert(0, comment);
        let header = self.find_header(layout);
        if header.is_none() {
            self.rows.remove(0);
        }
        header
    }

    /// Keeps only the data rows, with their cells in the order of `layout`. Without a header that names the columns,
    /// a row keeps all its cells, and the caller validates their count.
    pub fn arrange_columns(mut self, layout: &ColumnLayout) -> Result<Self> {
        if let Some((index, indices)) =
            self.find_header(layout).or_else(|| self.uncomment_header(layout))
        {
            self.arrange_by_header(layout, index, indices)?;
        } else {
            self.arrange_by_position(layout);
            self.check_column_order(layout)?;
        }
        let value_count = layout.columns.len() - layout.name_column_count;
        self.infer_number_format(|row| {
            row.cells.len().saturating_sub(value_count).max(layout.name_column_count)
        });
        Ok(self)
    }

    /// Returns an error if every cell is a number and the header does not identify the columns of state names.
    fn check_column_order(&self, layout: &ColumnLayout) -> Result<()> {
        let Some(header) = self
            .unknown_header
            .as_ref()
            .filter(|row| row.iter_non_empty().count() == layout.columns.len())
        else {
            return Ok(());
        };
        let headings: Vec<String> =
            header.iter_non_empty().map(|cell| normalize_heading(cell)).collect();
        let last_column = headings.len() - 1;
        let is_known = |column: usize| layout.columns[column].contains(&headings[column].as_str());
        if is_known(last_column)
            || (layout.name_column_count == 1 && is_known(0))
            || !self.rows.iter().flat_map(Row::iter_non_empty).all(|cell| is_numeric(cell))
        {
            return Ok(());
        }
        Err(self.make_header_error(header, layout, "the state columns"))
    }

    /// Returns the error for a `header` that does not determine `subject`, which completes "cannot determine ...".
    pub(in crate::input) fn make_header_error(
        &self,
        header: &Row,
        layout: &ColumnLayout,
        subject: &str,
    ) -> Error {
        let names = layout.columns.iter().map(|names| format!("`{}`", names[0]));
        self.make_error(
            header,
            format!("cannot determine {subject} from the header `{}`", self.get_line(header)),
        )
        .with_help(format!(
            "name the columns {}, in any order; if this line is a title, delete it",
            format_list(names)
        ))
    }

    /// Removes the header at `index` and any title, and reorders the cells of each row to the order of `indices`.
    fn arrange_by_header(
        &mut self,
        layout: &ColumnLayout,
        index: usize,
        mut indices: Vec<Option<usize>>,
    ) -> Result<()> {
        let header = self.rows[index].clone();
        let is_data = |row: &&Row| {
            !self.is_space_separated
                && row.cells.len() == header.cells.len()
                && row.cells.last().is_some_and(|cell| is_numeric(cell))
        };
        // Rows above the header are a title, unless they have its shape, as in two concatenated files.
        let data_above_header: Vec<Row> = self.rows[..index]
            .iter()
            .filter(is_data)
            .filter(|_| layout.name_column_count > 1)
            .cloned()
            .collect();
        self.rows.splice(..=index, data_above_header);
        self.rows.retain(|row| row.cells != header.cells);
        let unmatched_columns: Vec<usize> = (0..header.cells.len())
            .filter(|&index| !indices.contains(&Some(index)) && !header.cells[index].is_empty())
            .collect();
        if let Some(missing_column) = indices
            .iter()
            .position(Option::is_none)
            .filter(|_| !self.is_space_separated || unmatched_columns.len() == 1)
        {
            match *unmatched_columns {
                [] => {}
                [only_column] => indices[missing_column] = Some(only_column),
                _ => {
                    let name = layout.columns[missing_column][0];
                    return Err(self
                        .make_error(
                            &header,
                            format!("cannot determine which column contains the {name}"),
                        )
                        .with_help(format!("rename that column to `{name}`")));
                }
            }
        }
        let is_unused_numeric_column = |&index: &usize| {
            !indices.contains(&Some(index))
                && self
                    .rows
                    .iter()
                    .all(|row| row.cells.get(index).is_some_and(|cell| is_numeric(cell)))
        };
        if unmatched_columns.iter().any(is_unused_numeric_column)
            && let Some(Some(used_column)) = indices.last()
        {
            self.notes.push(format!(
                "the file has several numeric columns, and `{}` is used",
                header.cells[*used_column]
            ));
        }
        let is_in_order = indices.iter().enumerate().all(|(column, index)| *index == Some(column));
        if self.is_space_separated && is_in_order && header.cells.len() == indices.len() {
            return Ok(());
        }
        if let Some(row) = self.rows.iter().find(|row| row.cells.len() > header.cells.len()) {
            let cause = format!(
                "this line has {} cells, but the header has {}",
                row.cells.len(),
                header.cells.len()
            );
            return Err(self.make_error(row, cause).with_help(
                "put a name that contains the separator in \
                 \"quotes\", and write decimals with a point",
            ));
        }
        for row in &mut self.rows {
            row.cells = indices
                .iter()
                .flatten()
                .map(|&index| row.cells.get_mut(index).map_or_default(std::mem::take))
                .collect();
        }
        Ok(())
    }

    /// Returns the last row with the shape of a header, among the leading comment and the first `title_count` rows.
    fn find_unknown_header(&self, title_count: usize) -> Option<&Row> {
        let first = self.rows.get(title_count).filter(|_| !self.is_punctuated)?;
        let width = first.iter_non_empty().count();
        let is_header = |row: &&Row| {
            if !self.is_space_separated {
                return (2..=width).contains(&row.iter_non_empty().count());
            }
            // Spaces split any title into cells, so a header must also be directly above the data.
            let text_between =
                self.source.text.get(row.span.end..first.span.start).unwrap_or_default();
            row.iter_non_empty().count() == width && text_between.matches('\n').count() == 1
        };
        let comment = self
            .leading_comment
            .iter()
            .filter(|row| !self.is_space_separated && row.iter_non_empty().count() == width);
        comment.chain(&self.rows[..title_count]).filter(|row| !row.has_number()).rfind(is_header)
    }

    /// Removes the first row if it states the number of states and the number of edges.
    fn drop_count_line(&mut self) {
        let Some((first, rest)) = self.rows.split_first() else { return };
        let counts: Option<Vec<usize>> = first.cells.iter().map(|cell| cell.parse().ok()).collect();
        let count_states = || {
            rest.iter()
                .flat_map(|row| row.cells.iter().take(2))
                .collect::<hashbrown::HashSet<_>>()
                .len()
        };
        let is_weighted = rest.iter().all(|row| row.cells.len() > 2);
        if let Some(&[state_count, edge_count]) = counts.as_deref()
            && edge_count == rest.len()
            && (is_weighted || state_count == count_states())
        {
            self.notes.push(format!(
                "the line `{}` is read as the number of states and edges",
                &self.source.text[first.span.clone()]
            ));
            self.rows.remove(0);
        }
    }

    /// Removes the titles and the margin of a table that has no known header.
    fn arrange_by_position(&mut self, layout: &ColumnLayout) {
        if layout.name_column_count == 2 {
            self.drop_count_line();
        }
        let is_data = |row: &Row| {
            row.iter_non_empty().count() >= layout.columns.len()
                && row.iter_non_empty().next_back().is_some_and(|cell| is_numeric(cell))
        };
        let first_data_index = self
            .rows
            .iter()
            .position(is_data)
            .or_else(|| self.rows.iter().position(|row| row.iter_non_empty().count() > 1));
        let (above, data) = self.rows.split_at(first_data_index.unwrap_or(0));
        // A line above the data that names a state is a malformed row and not a title. The caller reports it.
        let has_state_name = |row: &Row| {
            let is_state_name = |name: &String| {
                data.iter().any(|row| {
                    row.iter_non_empty().take(layout.name_column_count).any(|cell| cell == name)
                })
            };
            // A line with other separators than the data is also a malformed row, if it ends in a number.
            let words: Vec<String> = row
                .cells
                .join(" ")
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .map(str::to_owned)
                .collect();
            let has_other_separators = words.last().is_some_and(|word| is_numeric(word))
                && words[..words.len() - 1].iter().any(is_state_name);
            has_other_separators
                || ((2..=layout.columns.len()).contains(&row.iter_non_empty().count())
                    && row.iter_non_empty().take(layout.name_column_count).any(is_state_name))
        };
        let title_count = above.iter().take_while(|row| !has_state_name(row)).count();
        self.unknown_header = self.find_unknown_header(title_count).cloned();
        let titles_with_digits = self
            .rows
            .drain(..title_count)
            .filter(|row| row.cells.iter().any(|cell| cell.contains(|c: char| c.is_ascii_digit())));
        self.notes.extend(
            titles_with_digits.map(|row| {
                format!("the line `{}` is read as a title", &self.source.text[row.span])
            }),
        );
        self.drop_margin();
    }
}
