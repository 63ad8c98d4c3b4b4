//! Matches the cells of a header row with the columns of a [`ColumnLayout`].

use unicode_normalization::UnicodeNormalization;

use super::number::is_numeric;
use super::{ColumnLayout, Row};

/// For each column of a layout, its index in a header row.
pub type ColumnIndices = Vec<Option<usize>>;

/// Returns the lowercase words of `heading`, without a unit in brackets. `fromNode_id` has three words.
fn split_words(heading: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    let mut previous = ' ';
    for c in heading.split(['(', '[', '（']).next().unwrap_or("").nfc() {
        if c.is_alphanumeric() {
            if !previous.is_alphanumeric() || (previous.is_lowercase() && c.is_uppercase()) {
                words.push(String::new());
            }
            if let Some(word) = words.last_mut() {
                word.extend(c.to_lowercase());
            }
        }
        previous = c;
    }
    words
}

/// Returns `heading` in the form that a [`ColumnLayout`] lists.
pub fn normalize_heading(heading: &str) -> String {
    split_words(heading).concat()
}

/// Returns the indices of the columns of `layout` that `row` names exactly.
pub fn match_exact_headings(layout: &ColumnLayout, row: &Row) -> ColumnIndices {
    let headings: Vec<String> = row.cells.iter().map(|cell| normalize_heading(cell)).collect();
    let find_column = |names: &&[&str]| {
        names.iter().find_map(|name| headings.iter().position(|heading| heading == name))
    };
    layout.columns.iter().map(find_column).collect()
}

/// Returns the indices of two headings in `row` that state their order, such as `City A` and `City B`.
fn find_ordered_pair(row: &Row) -> Option<[usize; 2]> {
    let headings: Vec<String> = row.cells.iter().map(|cell| normalize_heading(cell)).collect();
    headings.iter().enumerate().find_map(|(index, first)| {
        let numbered = [('1', '2'), ('a', 'b')]
            .into_iter()
            .filter_map(|(suffix, next)| Some(format!("{}{next}", first.strip_suffix(suffix)?)));
        let mut second_headings = numbered.chain([format!("other{first}")]);
        Some([
            index,
            second_headings
                .find_map(|next| headings.iter().position(|heading| *heading == next))?,
        ])
    })
}

/// Returns the indices of the columns of `layout` in `row`, which is directly above `first_data_row`. It uses the words
/// in the headings, their numbering, and elimination. Returns `None` unless that identifies the first two columns.
pub fn match_approximate_headings(
    layout: &ColumnLayout,
    row: &Row,
    first_data_row: &Row,
    is_space_separated: bool,
) -> Option<ColumnIndices> {
    let non_empty_indices: Vec<usize> =
        (0..row.cells.len()).filter(|&i| !row.cells[i].is_empty()).collect();
    let has_no_extra_columns = non_empty_indices.len() == layout.columns.len();
    if non_empty_indices.len() < layout.columns.len()
        || (is_space_separated && !has_no_extra_columns)
    {
        return None;
    }
    let words: Vec<Vec<String>> = row.cells.iter().map(|cell| split_words(cell)).collect();
    let mut indices = match_exact_headings(layout, row);
    for (column, names) in layout.columns.iter().enumerate() {
        // A single letter does not determine the direction: `a` and `v` can name either end of an edge.
        let is_known = |word: &String| {
            names.contains(&word.as_str()) && (column >= layout.name_column_count || word.len() > 1)
        };
        let matches: Vec<usize> = non_empty_indices
            .iter()
            .copied()
            .filter(|&index| words[index].iter().any(is_known))
            .collect();
        let exact_index = indices[column].filter(|&index| is_known(&words[index].concat()));
        indices[column] = exact_index.or(match *matches {
            [only_index] if column < layout.name_column_count || has_no_extra_columns => {
                Some(only_index)
            }
            _ => None,
        });
    }
    if layout.name_column_count == 2
        && indices[..2] == [None, None]
        && let Some(pair) = find_ordered_pair(row)
    {
        indices[..2].copy_from_slice(&pair.map(Some));
    }
    // Spaces split a title into words, one of which may name a column by chance.
    if !is_space_separated
        && has_no_extra_columns
        && indices.iter().filter(|index| index.is_none()).count() == 1
    {
        let unused_index =
            non_empty_indices.iter().copied().find(|&index| !indices.contains(&Some(index)));
        indices.iter_mut().filter(|index| index.is_none()).for_each(|index| *index = unused_index);
    }
    let is_distinct = indices
        .iter()
        .enumerate()
        .all(|(column, index)| index.is_none() || !indices[..column].contains(index));
    let has_numbers = indices[layout.name_column_count..]
        .iter()
        .flatten()
        .all(|&i| is_numeric(first_data_row.get_cell(i)));
    (indices[..2].iter().all(Option::is_some) && is_distinct && has_numbers).then_some(indices)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAYOUT: ColumnLayout =
        ColumnLayout { columns: &[&["from"], &["to", "a"], &["cost"]], name_column_count: 2 };

    fn match_header(header: &str) -> Option<Vec<usize>> {
        let parse_row =
            |line: &str| Row { span: 0..0, cells: line.split(',').map(Into::into).collect() };
        let indices =
            match_approximate_headings(&LAYOUT, &parse_row(header), &parse_row("X,Y,5"), false)?;
        indices.into_iter().collect()
    }

    #[test]
    fn words_numbering_and_elimination_identify_columns() {
        for header in ["toCity,from_city,km", "Town 2,Town 1,km", "Other town,Town,km", "to,x,cost"]
        {
            assert_eq!(match_header(header), Some(vec![1, 0, 2]), "{header}");
        }
        assert_eq!(match_header("a,b,cost"), Some(vec![0, 1, 2]));
        for header in ["x,y,cost", "a,x,cost", "from/to,x,cost", "cost,to,x"] {
            assert_eq!(match_header(header), None, "{header}");
        }
    }
}
