//! Normalizes and compares students' names and identifiers.

use unicode_normalization::UnicodeNormalization;

/// Returns `name` without differences of letter case, Unicode form and spacing.
pub fn normalize_student_name(name: &str) -> String {
    let is_visible = |character: &char| !matches!(character, '\u{200b}'..='\u{200f}' | '\u{feff}');
    let name: String = name.nfkc().filter(is_visible).collect();
    name.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Normalizes an id, login or e-mail address. Brightspace prefixes `#`, and spreadsheets drop leading zeros.
pub fn normalize_identifier(identifier: &str) -> String {
    let identifier = normalize_student_name(identifier);
    let identifier = identifier.trim_start_matches(['#', '\'', '=']).trim_matches('"');
    let number = identifier.strip_suffix(".0").unwrap_or(identifier);
    if is_number(number) {
        format!("{:0>1}", number.trim_start_matches('0'))
    } else {
        identifier.to_owned()
    }
}

/// Returns true if `text` consists of one or more ASCII digits.
pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Splits `name` into lowercase words without accents.
pub fn split_words(name: &str) -> Vec<String> {
    let mut folded = String::new();
    for character in normalize_student_name(name).nfd() {
        match character {
            '\u{300}'..='\u{36f}' | '\'' | '’' => {}
            'ß' => folded.push_str("ss"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            other => folded.push(other),
        }
    }
    let is_separator = |character: char| {
        !character.is_alphanumeric() && !unicode_normalization::char::is_combining_mark(character)
    };
    folded.split(is_separator).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Normalizes the group name `name`. An LMS may remove some punctuation from it in a file name.
pub fn normalize_group(name: &str) -> String {
    split_words(&name.replace(|character| "&<>\"`|':\\/".contains(character), "")).join(" ")
}

/// Returns the same key for `Lee, Ann`, `ann_lee` and `Ann Lée`. Words with digits keep their order.
pub fn build_name_key(name: &str) -> String {
    let mut words = split_words(name);
    words.sort_by(|a, b| {
        let [a, b] = [a, b].map(|word| (!word.contains(char::is_numeric)).then_some(word));
        a.cmp(&b)
    });
    words.join(" ")
}

/// Returns true if a word of `first` is in `second` or the reverse, as in `doejane` and `Doe, Jane`.
/// Initials are ignored.
pub fn has_common_word(first: &str, second: &str) -> bool {
    let first = split_words(first);
    let second = split_words(second);
    let contains_word = |words: &[String], other: &[String]| {
        let joined = words.concat();
        other.iter().any(|word| word.len() > 1 && joined.contains(word))
    };
    first == second || contains_word(&first, &second) || contains_word(&second, &first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn name_variants_are_normalized() {
        assert_eq!(
            normalize_student_name(" Zoe\u{308}\u{a0} LEE"),
            normalize_student_name("zoë lee")
        );
        assert_ne!(normalize_student_name("Zoe Lee"), normalize_student_name("Zoë Lee"));
        assert_eq!(build_name_key("O'Neil, Zoë"), build_name_key("zoe_oneil"));
        assert_ne!(build_name_key("1-11"), build_name_key("11-1"));
        assert!(has_common_word("doejane", "Doe, Jane") && !has_common_word("Group A", "Ada Ax"));
    }

    #[test]
    fn identifier_variants_are_normalized() {
        for identifier in ["#0042", "42.0", "'42", "４２"] {
            assert_eq!(normalize_identifier(identifier), "42");
        }
        assert_eq!(normalize_identifier("000"), "0");
    }
}
