//! Parses JSON objects and Python dict literals.

use serde_json::Value;

use super::Source;
use crate::error::Result;

/// Returns true if `source` starts with a dict literal, or with an assignment of one.
pub fn is_dict(source: &Source) -> bool {
    let first_line = source.iter_lines().find(|line| !line.starts_with(['#', '/'])).unwrap_or("");
    first_line.starts_with('{')
        || first_line.split_once('=').is_some_and(|(_, value)| value.trim_start().starts_with('{'))
}

/// Converts the Python literal `text` to JSON with the same line numbers. Every scalar becomes a string.
/// Returns the JSON and the number of keys in `text`.
fn convert_to_json(text: &str) -> (String, usize) {
    let mut json = String::new();
    let mut key_count = 0;
    let mut depth = 0;
    let mut has_pending_comma = false;
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '#' | '/' => while chars.next_if(|&c| c != '\n').is_some() {},
            _ if c.is_whitespace() => json.push(if c == '\n' { c } else { ' ' }),
            '}' | ']' | ')' if depth > 0 => {
                depth -= 1;
                has_pending_comma = false;
                json.push(if c == '}' { c } else { ']' });
            }
            // Skips the variable name before the dict.
            _ if depth == 0 && c != '{' => {}
            ',' => has_pending_comma = true,
            ':' => {
                key_count += 1;
                json.push(c);
            }
            _ => {
                if std::mem::take(&mut has_pending_comma) {
                    json.push(',');
                }
                if "{[(".contains(c) {
                    depth += 1;
                    json.push(if c == '{' { c } else { '[' });
                    continue;
                }
                let is_quoted = c == '"' || c == '\'';
                json.push('"');
                if !is_quoted {
                    json.push(c);
                }
                let is_terminator = |next: char| {
                    if is_quoted {
                        next == c || next == '\n'
                    } else {
                        next.is_whitespace() || ",:)]}#".contains(next)
                    }
                };
                while let Some(next) = chars.next_if(|&next| !is_terminator(next)) {
                    match next {
                        '\\' if chars.next_if_eq(&'\'').is_some() => json.push('\''),
                        '\\' => json.extend([next].into_iter().chain(chars.next())),
                        '"' => json.push_str("\\\""),
                        _ => json.push(next),
                    }
                }
                chars.next_if(|&next| is_quoted && next == c);
                json.push('"');
            }
        }
    }
    (json, key_count)
}

/// Parses `source` as a JSON or Python dict, with every scalar as a string. `help` is added to any error.
pub(super) fn parse_dict(source: &Source, help: &str) -> Result<serde_json::Map<String, Value>> {
    fn count_keys(value: &Value) -> usize {
        value
            .as_object()
            .map_or(0, |dict| dict.len() + dict.values().map(count_keys).sum::<usize>())
    }
    let (json, source_key_count) = convert_to_json(&source.text);
    let dict: serde_json::Map<String, Value> = serde_json::from_str(&json).map_err(|error| {
        let line = source.text.lines().nth(error.line().saturating_sub(1)).unwrap_or(&source.text);
        source
            .make_error_at(line, "this line is not valid in a JSON or Python dict")
            .with_help(help)
    })?;
    if dict.len() + dict.values().map(count_keys).sum::<usize>() < source_key_count {
        return Err(source
            .make_error("a dict has a duplicate key, so its first value would be lost")
            .with_help(help));
    }
    Ok(dict)
}
