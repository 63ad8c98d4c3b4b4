//! Splits lines whose cells are separated by mixed punctuation, as in `A -> B: 5` or `('A', 'B', 5),`.

use std::sync::LazyLock;

use regex::Regex;

use super::number::is_numeric;

/// In each list, a connector precedes any shorter connector that it contains.
const BIDIRECTIONAL_ARROWS: [&str; 5] = ["<-->", "<->", "<=>", "↔", "⇔"];
const BACKWARD_ARROWS: [&str; 4] = ["<--", "<-", "←", "⟵"];
const FORWARD_ARROWS: [&str; 9] = ["-->", "==>", "->", "=>", "→", "⇒", "⟶", "➔", " > "];
const DASHES: [&str; 6] = ["---", "--", "—", "–", " - ", " − "];
const DELIMITERS: [&str; 10] = [":", "：", "=", ";", "；", "|", "\t", "，", "、", ","];
const BRACKETS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('{', '}'), ('（', '）')];
const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('`', '`')];

/// The maximum length of a punctuated line, in bytes. A longer line is a row of a maze or a matrix.
const MAX_LINE_LENGTH: usize = 1000;

/// A bracketed value: `(5)`, `[weight=5]` or `{'weight': 5}`.
static BRACKETED_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"^[(\[{（]\s*(?:['"]?(?:weight|cost|label)['"]?\s*[=:]\s*)?"?([^"]+?)"?\s*[)\]}）]$"#,
    )
    .expect("the pattern is valid")
});

/// Returns the length in bytes of the quoted or bracketed text at the start of `text`, or `None` if it is not closed.
fn measure_group(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    if let Some(&(_, close)) = QUOTES.iter().find(|(open, _)| *open == first) {
        let start = first.len_utf8();
        return Some(start + text[start..].find(close)? + close.len_utf8());
    }
    let &(open, close) = BRACKETS.iter().find(|(open, _)| *open == first)?;
    let mut depth = 0;
    text.char_indices().find_map(|(index, c)| {
        depth += i64::from(c == open) - i64::from(c == close);
        (depth == 0).then(|| index + c.len_utf8())
    })
}

/// Returns the text inside one of `pairs`, if that pair encloses all of `text`.
fn strip_group<'a>(text: &'a str, pairs: &[(char, char)]) -> Option<&'a str> {
    let inner =
        pairs.iter().find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close))?;
    (measure_group(text) == Some(text.len())).then_some(inner)
}

/// Splits `text` outside quotes and brackets. `measure_delimiter` gets the text before and after
/// each index, and returns the length of the delimiter there. Empty fields are dropped.
fn split_outside_groups(
    text: &str,
    measure_delimiter: impl Fn(&str, &str) -> Option<usize>,
) -> Vec<&str> {
    let mut fields = Vec::new();
    let mut start = 0;
    let mut index = 0;
    let mut has_unclosed_group = false;
    while let Some(c) = text[index..].chars().next() {
        let (before, after) = text.split_at(index);
        // A quote inside a name, as in `A'`, does not open a group.
        let opens_group = BRACKETS.iter().any(|(open, _)| *open == c)
            || (QUOTES.iter().any(|(open, _)| *open == c)
                && (index == start || before.ends_with(char::is_whitespace)));
        if let Some(length) = measure_delimiter(before, after) {
            fields.push(text[start..index].trim());
            index += length;
            start = index;
        } else if opens_group && !has_unclosed_group {
            let length = measure_group(after);
            has_unclosed_group = length.is_none();
            index += length.unwrap_or(c.len_utf8());
        } else {
            index += c.len_utf8();
        }
    }
    fields.push(text[start..].trim());
    fields.retain(|field| !field.is_empty());
    fields
}

/// Returns the length of the first string in `lists` that is a prefix of `text`.
fn measure_prefix(text: &str, lists: &[&[&str]]) -> Option<usize> {
    lists
        .iter()
        .copied()
        .flatten()
        .find(|prefix| text.starts_with(**prefix))
        .map(|prefix| prefix.len())
}

/// Splits `text` at connectors and delimiters. A comma between digits may be part of a number, and is a delimiter
/// only if `splits_digits` is true.
fn split_at_delimiters(text: &str, splits_digits: bool) -> Vec<&str> {
    let is_digit = |c: char| c.is_ascii_digit();
    split_outside_groups(text, |before, after| {
        let is_in_number = before.ends_with(is_digit)
            && after.strip_prefix(',').is_some_and(|rest| rest.starts_with(is_digit));
        if (is_in_number && !splits_digits) || after.starts_with(char::is_alphanumeric) {
            return None;
        }
        measure_prefix(
            after,
            &[&BIDIRECTIONAL_ARROWS, &BACKWARD_ARROWS, &FORWARD_ARROWS, &DASHES, &DELIMITERS],
        )
    })
}

fn split_words(text: &str) -> Vec<&str> {
    split_outside_groups(text, |_, after| {
        after.chars().next().filter(|c| c.is_whitespace()).map(char::len_utf8)
    })
}

/// Returns `line` without a list bullet, a trailing comment or terminator, and the enclosing brackets.
fn strip_enclosing_syntax(line: &str) -> &str {
    let mut line = line.split(" # ").next().unwrap_or(line).trim();
    line = ["- ", "* ", "• "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line);
    // A tuple may be the first or the last item of a list, or both.
    for _ in 0..3 {
        line = line.trim_end_matches([',', ';']).trim();
        line = strip_group(line, &BRACKETS).unwrap_or_else(|| {
            match line.matches('[').count().cmp(&line.matches(']').count()) {
                std::cmp::Ordering::Greater => line.strip_prefix('[').unwrap_or(line),
                std::cmp::Ordering::Less => line.strip_suffix(']').unwrap_or(line),
                std::cmp::Ordering::Equal => line,
            }
        });
    }
    line.trim()
}

/// Returns the number in `field` if it is a [`BRACKETED_VALUE`], and otherwise `field`.
fn strip_value_brackets(field: &str) -> &str {
    let value = BRACKETED_VALUE.captures(field).and_then(|captures| captures.get(1));
    value.map(|value| value.as_str()).filter(|value| is_numeric(value)).unwrap_or(field)
}

/// Splits `fields` at spaces, if that gives at most `column_count` fields or separates a final number.
fn split_at_spaces(fields: Vec<&str>, column_count: usize) -> Vec<&str> {
    let words: Vec<&str> = fields.iter().flat_map(|field| split_words(field)).collect();
    if words.len() <= column_count {
        return words;
    }
    match fields.split_last().and_then(|(last, rest)| Some((last.rsplit_once(' ')?, rest))) {
        Some(((name, value), rest))
            if is_numeric(strip_value_brackets(value)) && !name.split(' ').any(is_numeric) =>
        {
            [rest, &[name.trim(), value]].concat()
        }
        _ => fields,
    }
}

/// Splits `line` into cells. A complete row has `column_count` cells. For `B <- A`, the first cell is `A`.
pub fn split_cells(line: &str, column_count: usize) -> Vec<String> {
    let line = strip_enclosing_syntax(line);
    let mut fields = Vec::new();
    for splits_digits in [false, true] {
        if fields.len() < column_count {
            fields = split_at_delimiters(line, splits_digits);
        }
        if fields.len() < column_count {
            fields = split_at_spaces(fields, column_count);
        }
    }
    if column_count == 3
        && let [first, last] = fields[..]
    {
        if let (Some(pair), None) = (strip_group(last, &BRACKETS), strip_group(first, &BRACKETS)) {
            // `A: (B, 5)`, or a position.
            fields.splice(1.., split_at_delimiters(pair, true));
        } else if is_numeric(last) {
            // `(A, B): 5` or `A-B 5`.
            let endpoints = match strip_group(first, &BRACKETS) {
                Some(pair) => split_at_delimiters(pair, true),
                None => first.split('-').collect(),
            };
            if endpoints.len() == 2 && !endpoints.contains(&"") && !has_arrow(line) {
                fields.splice(..1, endpoints);
            }
        }
    }
    if fields.len() == column_count {
        fields[column_count - 1] = strip_value_brackets(fields[column_count - 1]);
    }
    if fields.len() > 1
        && !has_connector(line, &BIDIRECTIONAL_ARROWS)
        && has_connector(line, &BACKWARD_ARROWS)
    {
        fields.swap(0, 1);
    }
    fields
        .into_iter()
        .map(|field| strip_group(field, &QUOTES).unwrap_or(field).to_owned())
        .collect()
}

/// Returns true if one of `connectors` separates two fields of `line`.
fn has_connector(line: &str, connectors: &[&str]) -> bool {
    connectors.iter().any(|connector| line.contains(connector))
        && split_outside_groups(strip_enclosing_syntax(line), |_, after| {
            measure_prefix(after, &[connectors])
        })
        .len()
            > 1
}

pub fn has_arrow(line: &str) -> bool {
    [&FORWARD_ARROWS[..], &BACKWARD_ARROWS, &BIDIRECTIONAL_ARROWS]
        .iter()
        .any(|arrows| has_connector(line, arrows))
}

/// Returns true if `line` is a bidirectional edge. A dash means that only if the file `has_arrows`.
pub fn is_bidirectional(line: &str, has_arrows: bool) -> bool {
    has_connector(line, &BIDIRECTIONAL_ARROWS)
        || (has_arrows && has_connector(line, &DASHES) && !has_arrow(line))
}

/// Returns true if `line` is a row that [`split_cells`] can parse and a single separator cannot. `cells` is `line`
/// split at the file's best separator, which is a space if `is_space_separated`.
pub fn is_punctuated(
    line: &str,
    cells: &[String],
    is_space_separated: bool,
    column_count: usize,
) -> bool {
    if line.len() > MAX_LINE_LENGTH {
        return false;
    }
    let is_complete = cells.len() >= column_count && cells.iter().any(|cell| is_numeric(cell));
    let is_enclosed = strip_group(line.trim_end_matches([',', ';', ' ']), &BRACKETS).is_some();
    let has_quotes = cells.iter().any(|cell| strip_group(cell, &QUOTES).is_some());
    let is_notation = |c: char| !c.is_alphanumeric() && !" \t\"._#".contains(c);
    if (is_complete && !is_space_separated && !is_enclosed && !has_quotes)
        || !line.contains(is_notation)
    {
        return false;
    }
    let fields = split_cells(line, column_count);
    match fields.as_slice() {
        [.., last] if fields.len() == column_count => is_numeric(last),
        [_, _] => {
            is_enclosed
                || has_quotes
                || (cells.len() == 1 && line.contains(':'))
                || has_arrow(line)
                || has_connector(line, &DASHES) && cells.len() != 2
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_is_not_part_of_a_cell() {
        for line in [
            "A -> B: 5",
            "A->B:5",
            "A: B 5",
            "A B: 5",
            "A, B = 5;",
            "B <- A (5)",
            "A -- B [weight=5];",
            "A B {'weight': 5}",
            "[('A', 'B', 5),",
            "(A, B): 5",
            "A: (B, 5)",
            "- A-B 5 # road",
            "“A” → “B”：5",
        ] {
            assert_eq!(split_cells(line, 3), ["A", "B", "5"], "{line}");
        }
    }

    #[test]
    fn punctuation_inside_names_and_numbers_is_preserved() {
        let cases = [
            ("A' -> B'': 1,5", ["A'", "B''", "1,5"]),
            ("(0, 1) -> (0, 2): 3", ["(0, 1)", "(0, 2)", "3"]),
            ("St. Louis: Winston-Salem 3", ["St. Louis", "Winston-Salem", "3"]),
            ("'a<-b' -> c: 3", ["a<-b", "c", "3"]),
            ("(1,2,5)", ["1", "2", "5"]),
        ];
        for (line, expected) in cases {
            assert_eq!(split_cells(line, 3), expected, "{line}");
        }
        assert_eq!(split_cells("A: B 5 C 9", 3), ["A", "B 5 C 9"]);
    }
}
