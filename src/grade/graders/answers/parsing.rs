//! Parses free-form written answers.

use std::sync::LazyLock;

use hashbrown::HashMap;
use regex::Regex;

use crate::grade::property::Property;
use crate::space::{AnySpace, PackedState, Space};
use crate::text::{normalize_width, split_path_words};

/// The maximum number of words in a state's name.
const MAX_NAME_WORDS: usize = 8;
/// The number of cells of the largest sliding puzzle, each of which may be written as a word.
const MAX_BOARD_TILES: usize = 25;

fn compile_regex(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a valid constant")
}

/// Matches a cost or an f-value that follows a state or a path.
static ANNOTATION: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r"\([^()]*\d[^()]*\)|,?\s*(?i:cost)\b.*$"));
/// Matches a negative coordinate, whose sign would otherwise be taken for a separator.
static NEGATIVE_COORDINATE: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"[(\[,]\s*-\d"));
/// Matches one number, with optional introductory words before it and an optional unit after it.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"(?i)^(?:the|total|path|optimal|cost|is|it|about|answer|代价|为|是|[\s:~])*(-?[\d.,]*\d)\s*(?:km|miles?|units?|steps?|moves?|nodes?|states?|expansions?|个|次|步)?[\s.。]*$",
    )
});

/// The states of a graph by name, and by lowercase name where that is unambiguous.
pub struct StateNames(HashMap<String, PackedState>);

impl StateNames {
    pub fn from_space(any_space: &AnySpace) -> Self {
        let AnySpace::Graph(graph) = any_space else { return Self(HashMap::new()) };
        let exact_names: HashMap<String, PackedState> = (0..graph.count_states() as u32)
            .map(|state| (split_path_words(graph.get_name(state)).join(" "), state.into()))
            .collect();
        let mut lowercase_names: HashMap<String, Option<PackedState>> = HashMap::new();
        for (name, &state) in &exact_names {
            lowercase_names
                .entry(name.to_lowercase())
                .and_modify(|entry| *entry = None)
                .or_insert(Some(state));
        }
        Self(
            lowercase_names
                .into_iter()
                .filter_map(|(name, state)| Some((name, state?)))
                .chain(exact_names)
                .collect(),
        )
    }

    fn find_state(&self, name: &str) -> Option<PackedState> {
        self.0.get(name).or_else(|| self.0.get(&name.to_lowercase())).copied()
    }

    /// Parses `text` as a sequence of states, or returns `None`. Single-letter names need no separator.
    pub fn parse_states(&self, any_space: &AnySpace, text: &str) -> Option<Vec<PackedState>> {
        let is_graph = matches!(any_space, AnySpace::Graph(_));
        // Removes a cost or an f-value in parentheses, as in `A(5)` or `(cost 6)`.
        let without_annotations = if is_graph {
            ANNOTATION.replace_all(text, " ").replace('_', " ")
        } else {
            text.to_owned()
        };
        let parse_verbatim = || {
            self.parse_words(any_space, text)
                .filter(|_| is_graph || !NEGATIVE_COORDINATE.is_match(text))
        };
        let mut states = parse_verbatim()
            .or_else(|| self.parse_words(any_space, &without_annotations).filter(|_| is_graph))?;
        if text.contains("<-") || text.contains('←') {
            states.reverse();
        }
        Some(states)
    }

    fn parse_words(&self, any_space: &AnySpace, text: &str) -> Option<Vec<PackedState>> {
        let words = split_path_words(text);
        let is_label = |word: &&String| {
            ["the", "path", "order", "is", "route", "路径", "顺序"]
                .contains(&word.to_lowercase().as_str())
                && self.find_state(word).is_none()
        };
        let mut remaining = &words[words.iter().take_while(is_label).count()..];
        let mut states = Vec::new();
        while let Some(word) = remaining.first() {
            let parse_prefix = |word_count: usize| match any_space {
                AnySpace::Graph(_) => self.find_state(&remaining[..word_count].join(" ")),
                _ => any_space.parse_state(&remaining[..word_count].join(",")).ok(),
            };
            let max_word_count =
                if any_space.is_sliding_puzzle() { MAX_BOARD_TILES } else { MAX_NAME_WORDS };
            if let Some((word_count, state)) = (1..=remaining.len().min(max_word_count))
                .rev()
                .find_map(|word_count| Some((word_count, parse_prefix(word_count)?)))
            {
                states.push(state);
                remaining = &remaining[word_count..];
                continue;
            }
            if !["to", "then", "and"].contains(&word.as_str()) {
                states.extend(
                    word.chars()
                        .map(|letter| self.find_state(&letter.to_string()))
                        .collect::<Option<Vec<_>>>()
                        .filter(|_| !is_no_path_answer(text))?,
                );
            }
            remaining = &remaining[1..];
        }
        Some(states).filter(|states| !states.is_empty())
    }
}

/// Returns true if `text` states that no path exists.
pub fn is_no_path_answer(text: &str) -> bool {
    let text = split_path_words(&text.to_lowercase()).join(" ");
    [
        "none",
        "null",
        "inf",
        "infinity",
        "infinite",
        "∞",
        "unreachable",
        "failure",
        "no",
        "无",
        "没有",
    ]
    .contains(&text.as_str())
        || ["no path", "no solution", "unsolvable", "无解", "不存在", "无路径", "不可达"]
            .iter()
            .any(|phrase| text.contains(phrase))
}

/// Returns the possible values of the number in `text`: `1,234` has two. In an equation,
/// the number follows the last `=`.
pub fn parse_number_candidates(text: &str) -> Option<Vec<f64>> {
    let text = normalize_width(text);
    // A spreadsheet may save a number as `6.0E+00`.
    if let Some(number) = text.parse().ok().filter(|number: &f64| number.is_finite()) {
        return Some(vec![number]);
    }
    let number = NUMBER.captures(text.rsplit(['=', '≈']).next()?)?.get(1)?.as_str();
    let normalize_separators = |group_separator: char, decimal_separator: char| {
        let has_valid_groups = number
            .split(decimal_separator)
            .next()?
            .split(group_separator)
            .skip(1)
            .all(|group| group.len() == 3);
        has_valid_groups
            .then(|| number.replace(group_separator, "").replace(decimal_separator, "."))
    };
    let candidates = [
        normalize_separators(',', '.'),
        normalize_separators('.', ',').filter(|_| number.contains(',')),
    ];
    Some(
        candidates
            .into_iter()
            .flatten()
            .filter_map(|candidate| candidate.parse().ok())
            .collect::<Vec<_>>(),
    )
    .filter(|candidates| !candidates.is_empty())
}

/// Returns whether `text` claims that `property` holds, from a leading yes or no or from a statement about
/// `property`. Returns `None` if the two disagree, or if `text` has both yes and no.
pub fn parse_verdict(text: &str, property: Property) -> Option<bool> {
    let text = normalize_width(text).to_lowercase().replace("n't", " not").replace('!', ".");
    let words = split_path_words(&text);
    let name = property.to_string();
    let parse_boolean = |word: &str| match word {
        "yes" | "y" | "true" | "t" | "1" | "是" | "是的" | "对" | "✓" | "√" | "可采纳" | "一致" => {
            Some(true)
        }
        "no" | "n" | "false" | "f" | "0" | "否" | "不是" | "错" | "✗" | "×" | "不可采纳"
        | "不一致" => Some(false),
        _ => None,
    };
    let first_clause = text.split([',', '.', ':', ';', '(', '-', '—', '。']).next()?.trim();
    let has_explanation = ["because", "since", "it", "as", "the", "h"]
        .contains(&words.get(1).map_or("", String::as_str));
    let leading_verdict = parse_boolean(first_clause)
        .or_else(|| parse_boolean(words.first()?).filter(|_| has_explanation));
    let stated_verdict = words
        .iter()
        .position(|word| word.strip_prefix("in").unwrap_or(word) == name)
        .map(|index| {
            let is_negated = words[index.saturating_sub(2)..index].iter().any(|word| {
                word == "not" || word == "non" || (word == "no" && leading_verdict.is_none())
            });
            (words[index] == name) != is_negated
        });
    let is_ambiguous = ["yes", "no"].iter().all(|answer| words.iter().any(|word| word == answer))
        && stated_verdict.is_none();
    leading_verdict.or(stated_verdict).filter(|verdict| {
        !is_ambiguous && stated_verdict.is_none_or(|stated_verdict| stated_verdict == *verdict)
    })
}
