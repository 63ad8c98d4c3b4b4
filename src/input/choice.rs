//! Parses a name from a fixed set of names.

use std::str::FromStr;

use strum::VariantNames;

use crate::error::{Error, Result};
use crate::text::suggest_name;

/// Parses `text` as a variant of `T`, ignoring letter case and accepting `_` or a space for `-`.
/// `description` names the kind of value in the error.
pub fn parse_choice<T: FromStr + VariantNames>(description: &str, text: &str) -> Result<T> {
    normalize_choice(text)
        .parse()
        .map_err(|_| make_unknown_choice_error(description, text, T::VARIANTS))
}

/// Returns `text` with `-` between its words, and with `star` for `*`.
pub fn normalize_choice(text: &str) -> String {
    text.trim().replace(['_', ' '], "-").replace('*', "star")
}

/// Returns the error for `text`, which is not one of `choices`. `description` names the kind of value.
pub fn make_unknown_choice_error(description: &str, text: &str, choices: &[&str]) -> Error {
    Error::new(format!("unknown {description} `{text}`"))
        .with_help(suggest_name(text, choices.iter().copied()))
}
