//! Interns the names of a graph's states, numbered in order of first occurrence.
//!
//! All names are stored in one string. A name that is a small integer, as in a road network, is looked up
//! in an array without hashing. Canonically equivalent Unicode forms of a name are one name,
//! which keeps the spelling of its first occurrence.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashTable};
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Numeric names at or above this value are hashed like any other name.
const MAX_NUMERIC_NAME: u64 = 1 << 25;

/// An ordered set of state names.
#[derive(Default, Clone)]
pub struct StateNames {
    text: String,
    end_offsets: Vec<u32>,
    /// For each numeric name, its state plus 1, or 0 if there is no such state.
    numeric_states: Vec<u32>,
    hashed_states: HashTable<u32>,
    /// The state of each name that is not in Unicode form NFC, by its NFC form.
    aliases: HashMap<String, u32>,
}

fn slice_name<'a>(text: &'a str, end_offsets: &[u32], state: usize) -> &'a str {
    &text[state.checked_sub(1).map_or(0, |previous| end_offsets[previous] as usize)
        ..end_offsets[state] as usize]
}

/// Returns the index in `numeric_states` of `name`, whose value is `number`. `07` and `7` are different names.
#[inline(always)]
fn get_number_index(name: &str, number: Option<u64>) -> Option<usize> {
    number
        .filter(|&number| number < MAX_NUMERIC_NAME && (name.len() == 1 || !name.starts_with('0')))
        .map(|number| number as usize)
}

fn parse_number(name: &str) -> Option<u64> {
    name.parse().ok().filter(|_| !name.starts_with('+'))
}

impl StateNames {
    /// Returns `count` consecutive numeric names, starting at `first`.
    pub fn from_range(first: u64, count: usize) -> Self {
        let mut names = Self::default();
        let mut digits = itoa::Buffer::new();
        names.text.reserve(count * digits.format(first + count as u64).len());
        names.end_offsets.reserve(count);
        names.numeric_states = vec![0; (first + count as u64).min(MAX_NUMERIC_NAME) as usize];
        for number in (first..).take(count) {
            names.insert_parsed(digits.format(number), Some(number));
        }
        names
    }

    pub fn len(&self) -> usize {
        self.end_offsets.len()
    }

    pub fn is_empty(&self) -> bool {
        self.end_offsets.is_empty()
    }

    /// Returns the names in state order.
    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|state| &self[state])
    }

    /// Returns the state called `name`, in any Unicode form.
    pub fn find_state(&self, name: &str) -> Option<u32> {
        self.find_parsed(name, parse_number(name))
    }

    /// Returns the state called `name`. `number` must be the value of `name` if it is all digits, and otherwise `None`.
    #[inline(always)]
    pub fn find_parsed(&self, name: &str, number: Option<u64>) -> Option<u32> {
        match get_number_index(name, number) {
            Some(index) => self.numeric_states.get(index)?.checked_sub(1),
            None => self.find_exact_name(name).or_else(|| self.find_equivalent_name(name)),
        }
    }

    #[inline(always)]
    fn find_exact_name(&self, name: &str) -> Option<u32> {
        let hash = FixedState::default().hash_one(name);
        self.hashed_states.find(hash, |&state| self[state as usize] == *name).copied()
    }

    /// Returns the state whose name is another Unicode form of `name`.
    fn find_equivalent_name(&self, name: &str) -> Option<u32> {
        if name.is_ascii() || is_nfc(name) {
            return self.aliases.get(name).copied();
        }
        let normalized: String = name.nfc().collect();
        self.find_exact_name(&normalized).or_else(|| self.aliases.get(&normalized).copied())
    }

    /// Returns the state called `name`, adding it if it is new.
    pub fn insert(&mut self, name: &str) -> u32 {
        self.insert_parsed(name, parse_number(name))
    }

    /// Returns the state called `name`, adding it if it is new. `number` is as for [`Self::find_parsed`].
    #[inline(always)]
    pub fn insert_parsed(&mut self, name: &str, number: Option<u64>) -> u32 {
        self.find_parsed(name, number)
            .unwrap_or_else(|| self.append_name(name, get_number_index(name, number)))
    }

    fn append_name(&mut self, name: &str, index: Option<usize>) -> u32 {
        let state = self.len() as u32;
        self.text += name;
        self.end_offsets.push(self.text.len() as u32);
        if let Some(index) = index {
            if index >= self.numeric_states.len() {
                // A new zeroed allocation is not committed until it is written, unlike `resize`.
                let mut resized = vec![0; (index + 1).next_power_of_two()];
                resized[..self.numeric_states.len()].copy_from_slice(&self.numeric_states);
                self.numeric_states = resized;
            }
            self.numeric_states[index] = state + 1;
        } else {
            let hash_name = |&state: &u32| {
                FixedState::default().hash_one(slice_name(
                    &self.text,
                    &self.end_offsets,
                    state as usize,
                ))
            };
            self.hashed_states.insert_unique(hash_name(&state), state, hash_name);
            if !name.is_ascii() && !is_nfc(name) {
                self.aliases.insert(name.nfc().collect(), state);
            }
        }
        state
    }

    /// Returns true if `a` and `b` differ at most in letter case and Unicode form.
    pub fn eq_ignore_case(a: &str, b: &str) -> bool {
        if a.is_ascii() && b.is_ascii() {
            return a.eq_ignore_ascii_case(b);
        }
        a.nfd().flat_map(char::to_lowercase).eq(b.nfd().flat_map(char::to_lowercase))
    }

    /// Returns true if every name consists only of lowercase ASCII letters, digits and `_`.
    pub fn is_lowercase_ascii(&self) -> bool {
        self.text.bytes().fold(true, |is_valid, byte| {
            is_valid & matches!(byte, b'0'..=b'9' | b'a'..=b'z' | b'_')
        })
    }
}

impl std::ops::Index<usize> for StateNames {
    type Output = str;

    fn index(&self, state: usize) -> &str {
        slice_name(&self.text, &self.end_offsets, state)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equivalent_unicode_forms_share_the_first_spelling() {
        for [first, second] in [["Zürich", "Zu\u{308}rich"], ["Zu\u{308}rich", "Zürich"]] {
            let mut names = StateNames::default();
            assert_eq!([first, second, "Zurich"].map(|name| names.insert(name)), [0, 0, 1]);
            assert_eq!(&names[0], first);
        }
    }
}
