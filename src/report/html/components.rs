//! The components of pages: sections, lists, inline text, legends and selectors.

use maud::{Html, html};

use crate::record::Language;
use crate::report::figure::Legend;
use crate::text::truncate_text;

const MAX_LIST_ITEMS: usize = 30;
/// The maximum number of characters in a list item.
const MAX_ITEM_LENGTH: usize = 3000;

/// Returns the size of `markup` in bytes.
pub fn count_bytes(markup: &Html) -> usize {
    markup.clone().into_string().len()
}

/// Renders `text`, with the parts between backticks as `code` elements.
pub fn render_inline_code(text: &str) -> Html {
    if !text.matches('`').count().is_multiple_of(2) {
        return html! { (text) };
    }
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

/// Renders `items` as a list. The text after an item's first line is preformatted if it has several lines.
pub fn render_list(items: impl IntoIterator<Item = impl AsRef<str>>) -> Html {
    let items: Vec<String> = items
        .into_iter()
        .map(|item| truncate_text(item.as_ref().trim_end(), MAX_ITEM_LENGTH).into_owned())
        .collect();
    html! {
        @if !items.is_empty() {
            ul {
                @for item in items.iter().take(MAX_LIST_ITEMS) {
                    @let (first_line, details) = item.split_once('\n').unwrap_or((item, ""));
                    li {
                        (render_inline_code(first_line))
                        @if details.contains('\n') {
                            pre { (details) }
                        } @else {
                            div { (render_inline_code(details.trim())) }
                        }
                    }
                }
                @if items.len() > MAX_LIST_ITEMS { li.muted { "summary.txt has " (items.len() - MAX_LIST_ITEMS) " more." } }
            }
        }
    }
}

/// Renders a sample and a description in `language` for each entry of `legend`.
pub fn render_legend(legend: &Legend, language: Language) -> Html {
    html! {
        @if !legend.is_empty() {
            p.legend { @for entry in legend {
                span {
                    svg.figure width="28" height="20" aria-hidden="true" { (entry.draw_sample()) }
                    (entry.format_description(language))
                }
            } }
        }
    }
}

/// Renders the non-empty `sections` under their titles, preceded by navigation links if there are more than two.
pub fn render_sections(mut sections: Vec<(&str, Html)>) -> Html {
    sections.retain(|(_, body)| count_bytes(body) > 0);
    let format_id = |title: &str| title.to_lowercase().replace(' ', "-");
    html! {
        @if sections.len() > 2 { nav { @for (title, _) in &sections { a href={"#" (format_id(title))} { (title) } } } }
        @for (title, body) in sections { section id=(format_id(title)) { h2 { (title) } (body) } }
    }
}

/// Renders a drop-down list of `options` followed by `controls`. The script shows the markup of the selected option.
pub fn render_selector(label: &str, options: &[(String, Html)], controls: &Html) -> Html {
    html! {
        div.controls {
            select aria-label=(label) { @for (index, (name, _)) in options.iter().enumerate() {
                option selected[index == 0] { (truncate_text(name, 90)) }
            } }
            (controls)
        }
        div.slot {}
        @for (_, body) in options { template { (body) } }
    }
}
