//! Looks up roster entries by identifier, name or group.

use std::sync::LazyLock;

use hashbrown::HashMap;
use regex::Regex;

use crate::grade::submission::names::{
    build_name_key, is_number, normalize_group, normalize_identifier, normalize_student_name,
    split_words,
};
use crate::grade::submission::roster_entry::RosterEntry;
use crate::grade::submission::student::Student;

/// The number of words in the longest name that is found within a longer file name.
const MAX_NAME_WORDS: usize = 6;
/// A shorter number within a file name is more likely a version or a task than a student.
const MIN_NUMBER_DIGITS: usize = 4;

/// The kinds of key, from the most reliable to the least.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum KeyKind {
    PrimaryId,
    Identifier,
    Name,
    /// A name without accents and separators, in each order of its words.
    FoldedName,
    OtherCell,
    /// One word of a name.
    Word,
    Group,
}

/// The result of a lookup. `Unique` holds the index of the entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Match {
    None,
    Unique(usize),
    Ambiguous,
}

impl Match {
    /// Returns the first unique match in `matches`, or else `Ambiguous` if any is ambiguous, or else `None`.
    fn select_first_unique(matches: impl IntoIterator<Item = Self>) -> Self {
        let mut result = Self::None;
        for candidate in matches {
            match candidate {
                Self::Unique(_) => return candidate,
                Self::Ambiguous => result = candidate,
                Self::None => {}
            }
        }
        result
    }

    /// Returns the match for the entries that `self` or `other` found.
    fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, candidate) | (candidate, Self::None) => candidate,
            _ if self == other => self,
            _ => Self::Ambiguous,
        }
    }
}

/// The sorted indexes of the entries that have each key.
#[derive(Default)]
pub struct RosterIndex(HashMap<(KeyKind, String), Vec<usize>>);

impl RosterIndex {
    pub fn new(entries: &[RosterEntry]) -> Self {
        let mut index = Self::default();
        for (entry_index, entry) in entries.iter().enumerate() {
            let mut insert_key = |kind, key: String| {
                if !key.is_empty() {
                    let indexes = index.0.entry((kind, key)).or_default();
                    if indexes.last() != Some(&entry_index) {
                        indexes.push(entry_index);
                    }
                }
            };
            insert_key(KeyKind::PrimaryId, normalize_identifier(&entry.identity.id));
            for (kind, cells) in [
                (KeyKind::Identifier, &entry.identifiers),
                (KeyKind::OtherCell, &entry.other_cells),
            ] {
                for cell in cells {
                    insert_key(kind, normalize_identifier(cell));
                    if let Some((login, _)) = cell.split_once('@') {
                        insert_key(KeyKind::OtherCell, normalize_identifier(login));
                    }
                }
            }
            for name in &entry.names {
                insert_key(KeyKind::Name, normalize_student_name(name));
                insert_key(KeyKind::FoldedName, build_name_key(name));
                let mut words = split_words(name);
                for _ in 0..words.len().min(MAX_NAME_WORDS) {
                    insert_key(KeyKind::FoldedName, words.concat());
                    insert_key(KeyKind::Word, words[0].clone());
                    words.rotate_left(1);
                }
            }
            for group in &entry.groups {
                insert_key(KeyKind::Group, normalize_group(group));
            }
        }
        index
    }

    /// Returns the sorted indexes of the entries that have the normalized `key` of `kind`.
    fn list_entries(&self, kind: KeyKind, key: String) -> &[usize] {
        self.0.get(&(kind, key)).map_or(&[], Vec::as_slice)
    }

    fn find_by_key(&self, kind: KeyKind, key: String) -> Match {
        match self.list_entries(kind, key) {
            [] => Match::None,
            [entry_index] => Match::Unique(*entry_index),
            _ => Match::Ambiguous,
        }
    }

    /// Returns the index of the first entry whose id is `id`.
    pub fn find_by_primary_id(&self, id: &str) -> Option<usize> {
        self.list_entries(KeyKind::PrimaryId, normalize_identifier(id)).first().copied()
    }

    /// Returns the entry indexes of the members of the group `name`, or none if `name` is also a student's name.
    pub fn list_group_members(&self, name: &str) -> &[usize] {
        let is_student = self.find_by_key(KeyKind::FoldedName, build_name_key(name)) != Match::None;
        if is_student { &[] } else { self.list_entries(KeyKind::Group, normalize_group(name)) }
    }

    /// Finds the student whose id, login or e-mail address is `identifier`.
    fn find_by_identifier(&self, identifier: &str) -> Match {
        let kinds = [KeyKind::PrimaryId, KeyKind::Identifier, KeyKind::OtherCell];
        let login = identifier.split_once('@').map(|(login, _)| login);
        let keys = [identifier].into_iter().chain(login).map(normalize_identifier);
        Match::select_first_unique(
            keys.flat_map(|key| kinds.map(|kind| self.find_by_key(kind, key.clone()))),
        )
    }

    /// Finds the student whose name or identifier is all of `text`.
    fn find_by_full_text(&self, text: &str) -> Match {
        let lookups = [
            self.find_by_key(KeyKind::Identifier, normalize_identifier(text)),
            self.find_by_key(KeyKind::Name, normalize_student_name(text)),
            self.find_by_key(KeyKind::FoldedName, split_words(text).concat()),
            self.find_by_key(KeyKind::FoldedName, build_name_key(text)),
            self.find_by_identifier(text),
        ];
        // A less reliable key must not disambiguate a name that two students share.
        lookups.into_iter().find(|candidate| *candidate != Match::None).unwrap_or(Match::None)
    }

    /// Finds the student whose name or identifier is part of `text`, as in `20231234_姓名` or `hw1_ann_lee`.
    fn find_by_substring(&self, text: &str) -> Match {
        static TOKEN: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            [r"[^\s_+,()\-]+", r"[0-9]+", r"[^\x00-\x7f]+"]
                .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
        });
        let tokens =
            TOKEN.iter().flat_map(|pattern| pattern.find_iter(text)).map(|token| token.as_str());
        let by_token = tokens
            .filter(|token| !is_number(token) || token.len() >= MIN_NUMBER_DIGITS)
            .map(|token| {
                if token.is_ascii() {
                    self.find_by_identifier(token)
                } else {
                    self.find_by_full_text(token)
                }
            });
        let words = split_words(text);
        let windows = (1..=MAX_NAME_WORDS).flat_map(|length| words.windows(length));
        let by_words = windows.map(|window| self.find_by_key(KeyKind::FoldedName, window.concat()));
        let matches: Vec<Match> = by_token.chain(by_words).collect();
        let unique = matches.iter().copied().filter(|candidate| *candidate != Match::Ambiguous);
        match unique.fold(Match::None, Match::union) {
            // A word of another student's name indicates a partner or a mistyped id.
            Match::Unique(entry_index) => {
                let is_other_student_word = |word: &String| {
                    let owners = self.list_entries(KeyKind::Word, word.clone());
                    !is_number(word)
                        && !owners.is_empty()
                        && owners.binary_search(&entry_index).is_err()
                };
                if words.iter().any(is_other_student_word) {
                    Match::Ambiguous
                } else {
                    Match::Unique(entry_index)
                }
            }
            _ if matches.iter().all(|candidate| *candidate == Match::None) => Match::None,
            _ => Match::Ambiguous,
        }
    }

    /// Finds the student that `name` identifies. It is a student's name or a file name.
    pub fn find_by_name(&self, name: &str) -> Match {
        match self.find_by_full_text(name) {
            Match::None => self.find_by_substring(name),
            candidate => candidate,
        }
    }

    /// Returns the match by the identifiers of `student`, and the match by the names.
    pub fn find_student(&self, student: &Student) -> (Match, Match) {
        let identity = &student.identity;
        let by_id =
            [&identity.id, &identity.email].map(|identifier| self.find_by_identifier(identifier));
        let names = [&identity.name].into_iter().chain(&student.aliases);
        (
            Match::select_first_unique(by_id),
            Match::select_first_unique(names.map(|name| self.find_by_name(name))),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_names_and_identifiers_within_file_names() {
        let entries = [
            ("Lee, Ann", "20231234"),
            ("Mary Lee", "2"),
            ("张三", "ab12"),
            ("Li Wei", "x1"),
            ("Li Wei", "x2"),
        ]
        .map(|(name, id)| RosterEntry {
            names: vec![name.to_owned()],
            identifiers: vec![id.to_owned()],
            ..RosterEntry::default()
        });
        let index = RosterIndex::new(&entries);
        for (name, expected) in [
            ("ann_lée", Match::Unique(0)),
            ("annlee", Match::Unique(0)),
            ("hw2_20231234", Match::Unique(0)),
            ("hw_2_Ann-Lee", Match::Unique(0)),
            ("77张三", Match::Unique(2)),
            ("Li Wei x2", Match::Unique(4)),
            ("Li Wei", Match::Ambiguous),
            ("Mary Ann Lee", Match::Ambiguous),
            ("20231234_张三", Match::Ambiguous),
            ("hw_2", Match::None),
            ("", Match::None),
        ] {
            assert_eq!(index.find_by_name(name), expected, "{name}");
        }
    }
}
