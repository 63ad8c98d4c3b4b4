//! Parses the output of a search program into a trace.

use hashbrown::HashMap;
use regex::Regex;

use super::build_directory::ProgramOutput;
use super::config::Program;
use super::output_format::OutputEvidence;
use crate::execution::{ErrorKind, ExecutionError};
use crate::executor::search::{Limit, SearchOutcome, SearchRequest, SearchTrace};
use crate::text::split_path_words;

const MAX_SMALL_PROBLEM_STATES: usize = 100;
/// The number of characters of truncated output that are searched for the expansion order.
const MAX_TRUNCATED_CHARACTERS: usize = 20_000;
/// The row and column offset of each move, with its names. The first letter of a name is also accepted.
const MOVES: [([&str; 2], [i32; 2]); 4] = [
    (["up", "north"], [-1, 0]),
    (["down", "south"], [1, 0]),
    (["left", "west"], [0, -1]),
    (["right", "east"], [0, 1]),
];

/// The maximum size of a program's output.
pub struct OutputLimit {
    pub max_bytes: u64,
    /// The limit that a search is considered to have exceeded if it prints more.
    reported_limit: Limit,
}

/// Returns the output limit for the problem in `request`.
pub fn get_output_limit(request: &SearchRequest) -> OutputLimit {
    if request.count_states() <= MAX_SMALL_PROBLEM_STATES {
        OutputLimit { max_bytes: 4 << 20, reported_limit: Limit::Expansions }
    } else {
        OutputLimit { max_bytes: 64 << 20, reported_limit: Limit::Memory }
    }
}

/// Joins the capture groups of all matches of `pattern` in `text`, or the whole matches if it has no groups.
fn join_captures(pattern: Option<&Regex>, text: &str) -> Option<String> {
    let skipped_group_count = usize::from(pattern?.captures_len() > 1);
    let parts: Vec<&str> = pattern?
        .captures_iter(text)
        .flat_map(|captures| {
            captures
                .iter()
                .skip(skipped_group_count)
                .flatten()
                .map(|part| part.as_str())
                .collect::<Vec<_>>()
        })
        .collect();
    (!parts.is_empty()).then(|| parts.join(" "))
}

/// Parses a printed cost, and returns it with the largest error that its rounding could have.
fn parse_cost(text: &str) -> Option<(f64, f64)> {
    let text = text.trim_end_matches(['.', ',', ';']);
    let value: f64 = text.parse().ok().filter(|value: &f64| value.is_finite())?;
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let decimal_count = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let half_unit = 0.5 * 10f64.powf(exponent.parse::<f64>().ok()? - decimal_count as f64);
    // C++ prints six significant digits by default, and drops trailing zeros.
    let six_digit_error = 5e-6 * value.abs();
    let is_fixed_point = decimal_count > 0 && mantissa.len() == text.len();
    Some((value, if is_fixed_point { half_unit } else { half_unit.min(six_digit_error) }))
}

/// Parses `text` as state names or, in a maze, as cells or move directions. Returns `None` if any is invalid.
fn parse_states(request: &SearchRequest, text: &str) -> Option<Vec<u32>> {
    let all_states = 0..request.count_states() as u32;
    let words = split_path_words(text);
    if request.grid.is_none() {
        let ids: HashMap<String, u32> =
            all_states.map(|state| (request.values.format_name(state), state)).collect();
        return words
            .iter()
            .filter(|word| *word != "to")
            .map(|word| ids.get(word).copied())
            .collect();
    }
    let ids: HashMap<[i32; 2], u32> =
        all_states.map(|state| (request.values.get_cell(state), state)).collect();
    let numbers: Option<Vec<i32>> = words.iter().map(|word| word.parse().ok()).collect();
    let cells: Vec<[i32; 2]> = match numbers {
        Some(numbers) if !numbers.is_empty() => {
            numbers.chunks(2).map(|pair| pair.try_into().ok()).collect::<Option<_>>()?
        }
        _ => follow_moves(request.values.get_cell(request.start), &words)?,
    };
    cells.iter().map(|cell| ids.get(cell).copied()).collect()
}

/// Returns the cells that the moves in `words` visit from `start`, or `None` if a move is unknown.
/// Each word is the name of a move, or a sequence of first letters.
fn follow_moves(start: [i32; 2], words: &[String]) -> Option<Vec<[i32; 2]>> {
    let mut cells = vec![start];
    for word in words.iter().map(|word| word.to_lowercase()) {
        let is_name = MOVES.iter().any(|(names, _)| names.contains(&word.as_str()));
        for letter in word.chars().take(if is_name { 1 } else { usize::MAX }) {
            let (_, [row_offset, column_offset]) = MOVES
                .iter()
                .find(|(names, _)| names.iter().any(|name| name.starts_with(letter)))?;
            let [row, column] = cells[cells.len() - 1];
            cells.push([row + row_offset, column + column_offset]);
        }
    }
    Some(cells)
}

/// Returns the path that all matches of `pattern` in `text` form together.
/// If they form none, returns the only valid path among the matches, ignoring those such as `Path found!`.
fn parse_path(request: &SearchRequest, pattern: &Regex, text: &str) -> Option<Vec<u32>> {
    let parse_matches = |text: &str| parse_states(request, &join_captures(Some(pattern), text)?);
    let find_unique_path = || {
        let paths = pattern.find_iter(text).filter_map(|matched| parse_matches(matched.as_str()));
        let mut paths = paths.filter(|path| !path.is_empty());
        paths.next().filter(|first| paths.all(|other| other == *first))
    };
    parse_matches(text).or_else(find_unique_path).filter(|path| !path.is_empty())
}

/// Returns the expansion order that `pattern` matches in `output`, or `None` if it is missing or invalid.
fn parse_order(
    request: &SearchRequest,
    pattern: Option<&Regex>,
    output: &ProgramOutput,
) -> Option<Vec<u32>> {
    if !output.is_truncated {
        return parse_states(request, &join_captures(pattern, &output.stdout)?);
    }
    let prefix: String = output.stdout.chars().take(MAX_TRUNCATED_CHARACTERS).collect();
    let order = join_captures(pattern, &prefix)?;
    // The last word may be incomplete.
    parse_states(request, order.rsplit_once(' ').map_or("", |(complete_words, _)| complete_words))
}

/// Parses the `output` of `program` on `request`, and records in `evidence` which patterns matched.
/// Returns `Err` only for an error that ends the whole task.
pub fn parse_output(
    program: &Program,
    request: &SearchRequest,
    output: ProgramOutput,
    evidence: &mut OutputEvidence,
) -> Result<SearchTrace, ExecutionError> {
    let order = parse_order(request, program.order_pattern.as_ref(), &output).unwrap_or_default();
    let ProgramOutput { stdout, is_truncated, error } = output;
    let cost_pattern = program.cost_pattern.as_ref();
    let last_cost = cost_pattern.and_then(|pattern| {
        join_captures(Some(pattern), pattern.find_iter(&stdout).last()?.as_str())
    });
    let reported_cost =
        cost_pattern.map(|_| last_cost.as_deref().and_then(parse_cost).unwrap_or((f64::NAN, 0.0)));
    let path =
        program.path_pattern.as_ref().and_then(|pattern| parse_path(request, pattern, &stdout));
    let reports_no_path = join_captures(program.no_path_pattern.as_ref(), &stdout).is_some();
    if error.is_none() && !is_truncated {
        let result_text = program
            .order_pattern
            .as_ref()
            .map_or(stdout.as_str().into(), |pattern| pattern.replace_all(&stdout, ""));
        if request.optimal_path.is_empty() {
            let has_result = path.is_some() || reported_cost.is_some_and(|(cost, _)| cost >= 0.0);
            evidence
                .no_path
                .record_match(reports_no_path, if has_result { "" } else { &result_text });
        } else if !reports_no_path && request.optimal_path.len() > 1 {
            evidence
                .path
                .record_match(path.is_some() || program.path_pattern.is_none(), &result_text);
            evidence.cost.record_match(last_cost.is_some() || cost_pattern.is_none(), &result_text);
        }
    }
    let mut is_cost_only = false;
    let outcome = match (error, path) {
        _ if is_truncated => SearchOutcome::LimitExceeded(
            get_output_limit(request).reported_limit,
            ExecutionError::from_student(ErrorKind::InvalidResult, "it exceeded the output limit"),
        ),
        (Some(error), _) if error.kind != ErrorKind::Exit || !reports_no_path => {
            SearchOutcome::from_error(error)?
        }
        // Some programs exit with status 1 after reporting that there is no path.
        _ if reports_no_path => SearchOutcome::NoPath(None),
        (None, Some(mut path)) => {
            // A path that is printed as edges lists each intermediate state twice.
            path.dedup();
            SearchOutcome::Path(path)
        }
        // Either only the cost is required, or the path has no edges and was not printed.
        _ if last_cost.is_some()
            && (program.path_pattern.is_none() || request.goals.contains(&request.start))
            && !request.optimal_path.is_empty() =>
        {
            is_cost_only = true;
            SearchOutcome::Path(request.optimal_path.to_vec())
        }
        _ => SearchOutcome::InvalidValue(format!(
            "{:?}",
            stdout.trim().chars().take(150).collect::<String>()
        )),
    };
    Ok(SearchTrace {
        expansions: order.into_iter().map(|state| (state, false)).collect(),
        reported_cost,
        is_cost_only,
        ..outcome.into()
    })
}

#[cfg(test)]
mod tests {
    use super::{follow_moves, parse_cost};

    #[test]
    fn moves_are_accepted_as_names_or_letters() {
        let cells = follow_moves([1, 1], &["Down", "RR", "n"].map(str::to_owned));
        assert_eq!(cells, Some(vec![[1, 1], [2, 1], [2, 2], [2, 3], [1, 3]]));
        assert_eq!(follow_moves([1, 1], &["jump".to_owned()]), None);
    }

    #[test]
    fn printed_cost_matches_within_rounding_error() {
        let is_match = |text, cost: f64| {
            parse_cost(text).is_some_and(|(value, error)| (value - cost).abs() <= error)
        };
        for (text, cost) in [
            ("3", 3.0),
            ("2.24", 2.2361),
            ("1e+06", 1_000_002.0),
            ("2.000000e-05", 2e-5),
            ("7.", 7.0),
        ] {
            assert!(is_match(text, cost), "{text}");
        }
        for (text, cost) in [
            ("0e9", 5.0),
            ("1e1", 12.0),
            ("0.0e9", 5.0),
            ("1e999", 5.0),
            ("inf", 5.0),
            ("3", 3.4),
            ("1000001", 1_000_002.0),
        ] {
            assert!(!is_match(text, cost), "{text}");
        }
    }
}
