//! Splits a path that a student or a program wrote into the names of its states.

use unicode_normalization::UnicodeNormalization;

const SEPARATORS: &str = ",;:-–—>→←⇒➔=()[]{}<\"“”|/、，；（）";

/// Returns `text` in NFC, with full-width characters and the minus sign converted to ASCII.
pub fn normalize_width(text: &str) -> String {
    let to_half_width = |character: char| {
        if ('！'..='～').contains(&character) {
            char::from((character as u32 - 0xfee0) as u8)
        } else {
            character
        }
    };
    text.nfc().map(to_half_width).collect::<String>().replace('−', "-")
}

/// Returns the words of `text`, without the separators between the states of a path.
pub fn split_path_words(text: &str) -> Vec<String> {
    let text = normalize_width(text);
    let words = text
        .split(|character: char| character.is_whitespace() || SEPARATORS.contains(character))
        .map(|word| word.trim_end_matches(['.', '。']));
    // Python prints a list of names with quotes. Otherwise a quote may be part of a name, as in A'.
    let is_quoted = words.clone().any(|word| word.starts_with('\''));
    words
        .map(|word| if is_quoted { word.trim_matches('\'') } else { word })
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}
