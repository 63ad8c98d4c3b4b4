//! Formatting of numbers, lists and names for display.

mod path_words;

use std::borrow::Cow;
use std::fmt::Write;

pub use path_words::{normalize_width, split_path_words};

/// Formats `value` with twelve significant digits, which distinguishes unequal costs and hides rounding error.
pub fn format_number(value: f64) -> String {
    if value.fract() == 0.0 { format_float(value) } else { format_significant(value, 12) }
}

/// Formats `value` rounded to `digit_count` significant digits, without trailing zeros.
pub fn format_significant(value: f64, digit_count: usize) -> String {
    format_float(format!("{value:.*e}", digit_count - 1).parse().unwrap_or(value))
}

/// Formats the cost or heuristic `value` for a table or a message: six significant digits below 10,000.
pub fn format_cost(value: f64) -> String {
    if value.fract() == 0.0 {
        return format_float(value);
    }
    format_significant(value, if value.abs() < 1e4 { 6 } else { 12 })
}

fn format_float(value: f64) -> String {
    if value == 0.0 {
        "0".to_owned()
    } else if value.is_finite() && !(1e-6..1e18).contains(&value.abs()) {
        format!("{value:e}")
    } else {
        value.to_string()
    }
}

/// Formats `count` with thousands separators: `181,440`.
pub fn format_thousands(count: u64) -> String {
    let digits = count.to_string();
    let mut text = String::new();
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// Formats `mean` with three significant digits below 100, and otherwise as an integer.
pub fn format_mean_count(mean: f64) -> String {
    if mean < 100.0 { format_significant(mean, 3) } else { format_thousands(mean.round() as u64) }
}

/// Formats `count` and `noun`, pluralized if necessary: `1 state`, `2 states`.
pub fn format_count(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", format_thousands(count), if count == 1 { "" } else { "s" })
}

/// Joins `names` with commas. The tail of a long list is replaced by its length.
pub fn format_list<T: ToString>(names: impl IntoIterator<Item = T>) -> String {
    const MAX_LISTED_NAMES: usize = 14;
    let mut names = names.into_iter();
    let shown: Vec<String> =
        names.by_ref().take(MAX_LISTED_NAMES).map(|name| name.to_string()).collect();
    match names.count() {
        0 => shown.join(", "),
        omitted_count => {
            format!("{} and {} more", shown.join(", "), format_thousands(omitted_count as u64))
        }
    }
}

/// Joins `items` with `separator`. If there are more than `max_count`, the middle is replaced by `...`.
pub fn format_elided<T>(
    items: &[T],
    max_count: usize,
    separator: &str,
    format_item: impl Fn(&T) -> String,
) -> String {
    let join_items =
        |items: &[T]| items.iter().map(&format_item).collect::<Vec<_>>().join(separator);
    if items.len() <= max_count {
        return join_items(items);
    }
    [
        join_items(&items[..max_count / 2]),
        "...".to_owned(),
        join_items(&items[items.len() - max_count / 2..]),
    ]
    .join(separator)
}

/// Returns `text` truncated to `max_length` characters, ending in `…` if it was longer.
pub fn truncate_text(text: &str, max_length: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_length - 1) {
        Some((end, last)) if end + last.len_utf8() < text.len() => {
            Cow::Owned(format!("{}…", &text[..end]))
        }
        _ => Cow::Borrowed(text),
    }
}

/// Returns the letters and digits of `text` in lowercase: the form in which headings and names are compared.
pub fn normalize_name(text: &str) -> String {
    text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Returns `text` quoted as one word of a shell command.
pub fn quote_shell_word(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// Returns the names in braces in `template`.
pub fn list_placeholders(template: &str) -> impl Iterator<Item = &str> {
    template.split(['{', '}']).skip(1).step_by(2)
}

/// Returns `template` with its placeholders replaced by `values`. Substituted text is not expanded again.
pub fn render_template(template: &str, values: &[(impl AsRef<str>, String)]) -> String {
    let get_value = |placeholder: &str| {
        values.iter().find(|(name, _)| name.as_ref() == placeholder).map_or("", |(_, value)| value)
    };
    template
        .split(['{', '}'])
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { get_value(part) } else { part })
        .collect()
}

/// Returns true if `c` can control a terminal or is invalid in XML. A newline is allowed.
pub fn is_unsafe_control(c: char) -> bool {
    (c.is_control() && c != '\n')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Returns `text` with every character that satisfies [`is_unsafe_control`] escaped.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n'))
        || !text.contains(is_unsafe_control)
    {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_unsafe_control(c) {
            let _ = write!(escaped, "{}", c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

/// Returns `name` as a path component that is valid on every platform and is not a hidden file.
pub fn sanitize_file_name(name: &str) -> String {
    const MAX_BYTES: usize = 150;
    let sanitize_char = |c: char| {
        if c.is_control() || is_unsafe_control(c) || "/\\:*?\"<>|".contains(c) { '_' } else { c }
    };
    let name: String = name
        .char_indices()
        .take_while(|(offset, _)| *offset < MAX_BYTES)
        .map(|(_, c)| sanitize_char(c))
        .collect();
    if name.is_empty() || name.starts_with(['.', '-']) { format!("_{name}") } else { name }
}

/// Returns the element of `names` that `input` most likely misspells, or `None` if none is similar.
pub fn find_closest_name<'a>(
    input: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let normalize = |name: &str| name.to_lowercase().replace('*', "star").replace(['_', ' '], "-");
    let input = normalize(&input.chars().take(200).collect::<String>());
    let mut best_match = None;
    for name in names {
        let normalized = normalize(name);
        let mut similarity = strsim::normalized_damerau_levenshtein(&input, &normalized);
        if input.len() > 2
            && normalized.len() > 2
            && (normalized.contains(&input) || input.contains(&normalized))
        {
            similarity = similarity.max(0.6);
        }
        if similarity > best_match.map_or(0.49, |(_, best_similarity)| best_similarity) {
            best_match = Some((name, similarity));
        }
    }
    best_match.map(|(name, _)| name)
}

/// Returns help text for the unknown name `input`: the closest of `names`, or else a list of them.
pub fn suggest_name<'a>(input: &str, names: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match find_closest_name(input, names.clone()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("choose from {}", format_list(names)),
    }
}

/// Generates names that are unique even on a case-insensitive file system.
#[derive(Default)]
pub struct UniqueNames(hashbrown::HashMap<String, usize>);

impl UniqueNames {
    /// Returns `preferred` if it is unused, and otherwise `preferred` followed by `separator` and a number.
    pub fn reserve_name(&mut self, preferred: &str, separator: &str) -> String {
        let use_count = self.0.entry(preferred.to_lowercase()).or_default();
        *use_count += 1;
        match *use_count {
            1 => preferred.to_owned(),
            suffix => self.reserve_name(&format!("{preferred}{separator}{suffix}"), separator),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_number_hides_only_rounding_error() {
        assert_eq!(format_number(0.1 + 0.2), "0.3");
        assert_eq!(format_number(2f64.powi(45) + 1.0), "35184372088833");
        assert_eq!(format_number(1.000_000_002), "1.000000002");
        assert_eq!(format_number(f64::INFINITY), "inf");
        assert_eq!(format_number(-0.0), "0");
        assert_eq!(format_thousands(1_234_567), "1,234,567");
    }

    #[test]
    fn misspelled_names_match_the_closest_name() {
        let names = ["astar", "ida-star", "weighted-astar"];
        assert_eq!(find_closest_name("A*", names), Some("astar"));
        assert_eq!(find_closest_name("IDA*", names), Some("ida-star"));
        assert_eq!(find_closest_name("weighted", names), Some("weighted-astar"));
        assert_eq!(find_closest_name("simplex", names), None);
    }
}
