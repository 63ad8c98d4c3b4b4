//! The message catalogs, which map keys to templates in each language. `{name}` is a placeholder.

use std::sync::LazyLock;

use indexmap::IndexMap;

use crate::record::{Language, Message};
use crate::text::{list_placeholders, render_template};

type Catalog = IndexMap<String, String>;

fn parse_catalog(text: &str) -> Catalog {
    toml::from_str(text).expect("the catalogs are valid TOML")
}

fn get_catalog(language: Language) -> &'static Catalog {
    static ENGLISH: LazyLock<Catalog> = LazyLock::new(|| parse_catalog(include_str!("en.toml")));
    static CHINESE: LazyLock<Catalog> = LazyLock::new(|| parse_catalog(include_str!("zh.toml")));
    match language {
        Language::English => &ENGLISH,
        Language::Chinese => &CHINESE,
    }
}

/// Returns the template of `message` in `language`, or its key if the catalog has no such entry.
fn get_template(language: Language, message: &Message) -> &str {
    static RENAMED_KEYS: LazyLock<Catalog> =
        LazyLock::new(|| parse_catalog(include_str!("renamed_keys.toml")));
    let catalog = get_catalog(language);
    let template =
        catalog.get(&message.key).or_else(|| catalog.get(RENAMED_KEYS.get(&message.key)?));
    let has_argument = |placeholder| message.arguments.iter().any(|(name, _)| *name == placeholder);
    debug_assert!(
        template.is_some_and(|template| list_placeholders(template).all(has_argument)),
        "{message:?}"
    );
    template.unwrap_or(&message.key)
}

/// Returns the template of `message` in `language`, with its arguments substituted and its line breaks kept.
pub fn render_message(language: Language, message: &Message) -> String {
    render_template(get_template(language, message), &message.arguments)
}

/// Renders `message` in English as one paragraph.
pub fn render_english(message: &Message) -> String {
    render_paragraph(Language::English, [message])
}

/// Renders `messages` in `language` as one paragraph, without the line breaks of their templates.
pub fn render_paragraph<'a>(
    language: Language,
    messages: impl IntoIterator<Item = &'a Message>,
) -> String {
    let separator = if language == Language::Chinese { "" } else { " " };
    let render_sentence = |message: &Message| {
        let template = get_template(language, message).replace('\n', separator);
        render_template(&template, &message.arguments)
    };
    messages.into_iter().map(render_sentence).collect::<Vec<_>>().join(separator)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use strum::IntoEnumIterator;

    use super::*;
    use crate::record::Fault;

    #[test]
    fn catalogs_have_same_keys_and_placeholders() {
        let get_signature = |(key, text): (&'static String, &'static String)| {
            (key, list_placeholders(text).collect::<BTreeSet<_>>())
        };
        for (english, chinese) in get_catalog(Language::English)
            .iter()
            .map(get_signature)
            .zip(get_catalog(Language::Chinese).iter().map(get_signature))
        {
            assert_eq!(english, chinese);
        }
        assert_eq!(get_catalog(Language::English).len(), get_catalog(Language::Chinese).len());
    }

    #[test]
    fn renamed_key_renders_its_current_entry() {
        let stored = Message { key: "right.none".to_owned(), arguments: Vec::new() };
        assert_eq!(render_english(&stored), "Expected: None (no path).");
    }

    #[test]
    fn explanation_id_matches_fault_name() {
        for fault in Fault::iter() {
            assert_eq!(fault.get_explanation_id().key(), format!("fault.{fault}"));
        }
    }
}
