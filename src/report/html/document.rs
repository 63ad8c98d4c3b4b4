//! Wraps the body of a page in an HTML document with its styles and its script.

use maud::{DOCTYPE, Html, html};

use crate::record::Language;
use crate::report::figure;
use crate::report::output::GENERATOR_MARKER;
use crate::text::escape_controls;

/// Blocks all network requests, which limits the effect of an escaping bug.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// The intended reader of a page.
#[derive(Clone, Copy)]
pub enum Audience {
    Ta,
    /// A student's page has no script, so that an email client or an LMS shows all of it.
    Student(Language),
}

/// Returns the document with `title` and `body` for `audience`.
pub fn render_document(title: &str, audience: Audience, body: &Html) -> String {
    let is_for_ta = matches!(audience, Audience::Ta);
    let language_tag =
        if matches!(audience, Audience::Student(Language::Chinese)) { "zh-Hans" } else { "en" };
    let page = html! {
        (DOCTYPE)
        html lang=(language_tag) {
            head {
                meta charset="utf-8";
                meta name="generator" content=(GENERATOR_MARKER);
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style {
                    (Html::from_already_escaped_const(include_str!("page.css")))
                    (Html::from_already_escaped_const(figure::STYLESHEET))
                }
            }
            body.feedback[!is_for_ta] {
                main { (body) }
                @if is_for_ta { script { (Html::from_already_escaped_const(include_str!("page.js"))) } }
            }
        }
    };
    escape_controls(&page.into_string()).into_owned()
}
