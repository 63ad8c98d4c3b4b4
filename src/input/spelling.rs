//! Detects misspelled state names, such as two spellings of one state that would silently become two states.

use hashbrown::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::Source;
use crate::error::{Error, Result};
use crate::space::{Edge, StateNames};
use crate::text::{find_closest_name, format_list};

fn is_invisible(c: char) -> bool {
    c.is_whitespace()
        || c.is_control()
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// Returns `name` without invisible characters, and with variants such as full-width letters normalized.
fn fold_appearance(name: &str) -> String {
    if name.is_ascii() {
        return name.replace(is_invisible, "");
    }
    let fold_char = |c| match c {
        '‘' | '’' => '\'',
        '‐'..='—' => '-',
        _ => c,
    };
    name.nfkc().filter(|&c| !is_invisible(c)).map(fold_char).collect()
}

/// Returns `name` without the list punctuation around it. A prime, as in `A'`, is kept.
fn strip_punctuation(name: &str) -> &str {
    let name = name.trim_matches(|c: char| ":;,=<>\"“”`()[]{}：；，、（）→← ".contains(c));
    let unquoted = name.strip_prefix(['\'', '‘']).and_then(|name| name.strip_suffix(['\'', '’']));
    let name = unquoted.unwrap_or(name);
    let name = name.strip_prefix("**").and_then(|name| name.strip_suffix("**")).unwrap_or(name);
    let stem = name.strip_suffix(['.', '-']).filter(|stem| stem.chars().all(char::is_alphanumeric));
    stem.unwrap_or(name)
}

/// Returns an error with `cause` and `help`, located at the first occurrence of `name` in `source`.
fn make_error(source: &Source, name: &str, cause: String, help: &str) -> Error {
    let location = source.text.matches(name).next().map(|slice| source.locate_slice(slice));
    Error::new(cause)
        .with_help(help)
        .with_location(location.unwrap_or_else(|| source.locate_file()))
}

/// Returns an error if two of `names` differ only in the punctuation around them.
pub fn check_punctuation(source: &Source, names: &StateNames) -> Result<()> {
    let mut names_by_stem = HashMap::new();
    let is_bare = |name: &str| {
        name.starts_with(char::is_alphanumeric) && name.ends_with(char::is_alphanumeric)
    };
    for name in names.iter().filter(|name| !is_bare(name)) {
        let stem = strip_punctuation(name);
        if stem == name || !stem.contains(char::is_alphanumeric) {
            continue;
        }
        if let Some(other) =
            names.find_state(stem).map(|_| stem).or_else(|| names_by_stem.insert(stem, name))
        {
            let cause = format!("`{name}` and `{other}` differ only in punctuation");
            let help = "write every line in the same format, such as `A,B,5`; \
                        if they are two states, rename one";
            return Err(make_error(source, name, cause, help));
        }
    }
    Ok(())
}

/// Returns an error if no state has both incoming and outgoing `edges`, but one would without the text around its
/// name. That indicates a notation, such as `A! B 5`, that adds punctuation to the same column of every line.
pub fn check_columns(source: &Source, names: &StateNames, edges: &[Edge]) -> Result<()> {
    let mut is_source = vec![false; names.len()];
    for edge in edges {
        is_source[edge.from as usize] = true;
    }
    if edges.iter().any(|edge| is_source[edge.to as usize]) {
        return Ok(());
    }
    let is_separator = |c: char| !c.is_alphanumeric() && !"'′″’_".contains(c);
    for (state, name) in names.iter().enumerate() {
        let word = name.split(is_separator).find(|word| !word.is_empty()).unwrap_or(name);
        if names.find_state(word).is_some_and(|other| is_source[other as usize] != is_source[state])
        {
            let cause = format!(
                "`{name}` and `{word}` are read as two states, so no state \
                 has both incoming and outgoing edges"
            );
            let help = "write each edge as `A,B,5`; if they are two states, rename one";
            return Err(make_error(source, name, cause, help));
        }
    }
    Ok(())
}

/// Returns an error if two of `names` look the same, or are long and differ only in letter case.
/// Some courses use both `a` and `A`, so for short names it returns a note instead.
pub fn check_spellings(source: &Source, names: &StateNames) -> Result<Option<String>> {
    let mut spellings = HashMap::new();
    let mut note = None;
    for name in names.iter() {
        // Most names of a large graph are numbers, and need no entry.
        if name.bytes().all(|byte| byte.is_ascii_digit()) {
            continue;
        }
        let folded = fold_appearance(name);
        let numeric_match =
            (folded != name && folded.parse::<u64>().is_ok() && !name.contains(' '))
                .then(|| names.find_state(&folded).map(|state| &names[state as usize]));
        let other = if folded.contains(char::is_alphabetic) {
            spellings.insert(folded.to_lowercase(), name)
        } else {
            numeric_match.flatten()
        };
        let Some(other) = other else { continue };
        let cause = format!(
            "`{name}` and `{other}` differ only in letter case, spacing or character variants"
        );
        if folded == fold_appearance(other)
            || name.chars().filter(|c| c.is_alphabetic()).count() > 2
        {
            let help =
                "use the same spelling if they are one state, and rename one if they are two";
            return Err(make_error(source, name, cause, help));
        }
        note.get_or_insert(format!("{cause}, and are read as two states"));
    }
    Ok(note)
}

/// Returns the error for a table that has no value for `states`. `unmatched_names` are its names that match no state.
pub fn make_missing_states_error<'a>(
    table_description: &str,
    states: &[String],
    unmatched_names: impl IntoIterator<Item = &'a str>,
) -> Error {
    let error = Error::new(format!(
        "{table_description} has no value for {}",
        format_list(states.iter().map(|state| format!("`{state}`")))
    ));
    match find_closest_name(&states[0], unmatched_names) {
        Some(similar_name) if similar_name != states[0] => error.with_help(format!(
            "it has the unknown state `{similar_name}`: did you mean `{}`?",
            states[0]
        )),
        _ => error.with_help("add a value for every state"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_accepted(pair: [&str; 2]) -> bool {
        let source = Source { path: "g".into(), text: String::new() };
        let mut names = StateNames::default();
        for name in pair {
            names.insert(name);
        }
        check_punctuation(&source, &names).is_ok() && check_spellings(&source, &names).is_ok()
    }

    #[test]
    fn likely_duplicates_are_errors_and_distinct_names_are_not() {
        for pair in [["B", "B,"], ["(B", "B)"], ["'7'", "7"], ["Ａ", "A"], ["7\u{200b}", "7"]] {
            assert!(!is_accepted(pair), "{pair:?}");
        }
        for pair in [["A", "A'"], ["a", "A"], ["-1", "1"], ["|AB", "AB|"], ["1 11", "11 1"]] {
            assert!(is_accepted(pair), "{pair:?}");
        }
    }
}
