//! Localizable messages, which `report::messages` renders in a language.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// The key of a template in the message catalog, and the arguments for its placeholders.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// The template's key.
    pub key: String,
    /// The name and the value of each placeholder.
    #[serde(rename = "values")]
    pub arguments: Vec<(Cow<'static, str>, String)>,
}

/// Creates a [`Message`] from an ID and named arguments: `message!(MessageId::LegendTerrain, cost = 3)`.
macro_rules! message {
    ($id:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::record::Message {
            key: $crate::record::MessageId::key($id).to_owned(),
            arguments: vec![$((stringify!($name).into(), $value.to_string())),*],
        }
    };
}
pub(crate) use message;

/// The language of feedback and rubrics.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    strum::EnumString,
    strum::VariantNames,
    Serialize,
    Deserialize,
)]
#[strum(ascii_case_insensitive)]
pub enum Language {
    /// English.
    #[default]
    #[strum(to_string = "en", serialize = "english")]
    English,
    /// Simplified Chinese.
    #[strum(
        to_string = "zh",
        serialize = "zh-cn",
        serialize = "zh-hans",
        serialize = "chinese",
        serialize = "中文"
    )]
    Chinese,
}

include!(concat!(env!("OUT_DIR"), "/message_id.rs"));
