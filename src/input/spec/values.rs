//! The value types of a spec, with spans for error messages.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::{Spanned, Value};

use crate::error::{Error, Result};
use crate::input::Source;

/// An optional value with its span in the spec.
pub type OptionalSpanned<T> = Option<Spanned<T>>;

/// Returns the state `value` (`"Arad"`, `7` or `[3, 0]`) in the notation of the command line.
pub fn format_state(value: &Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Array(parts) if !parts.iter().any(Value::is_str) => {
            Ok(parts.iter().map(format_state).collect::<Result<Vec<_>>>()?.join(","))
        }
        _ => Err(Error::new(format!("`{value}` is not a single state")).with_help(
            "write a name or a board in \"quotes\", or a cell as [row, col]; \
             for several goals, use `goals`",
        )),
    }
}

/// Returns `value` as a number, if it is a TOML integer or float.
pub fn as_number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|number| number as f64))
}

impl Source {
    /// Calls `parse` on `value` of this spec, and adds the location of `value` to any error.
    pub(crate) fn parse_spanned<T, U>(
        &self,
        value: &Spanned<T>,
        parse: impl FnOnce(&T) -> Result<U>,
    ) -> Result<U> {
        parse(value.get_ref()).map_err(|error| error.with_location(self.locate_span(value.span())))
    }

    /// Calls [`Self::parse_spanned`] on `value` if it is present.
    pub(crate) fn parse_optional<T, U>(
        &self,
        value: Option<&Spanned<T>>,
        parse: impl FnOnce(&T) -> Result<U>,
    ) -> Result<Option<U>> {
        value.map(|value| self.parse_spanned(value, parse)).transpose()
    }
}

/// A value that is either a name or a table of settings.
pub enum NameOrTable<T> {
    Name(String),
    Table(Box<T>),
}

/// An element of a list such as `maps` or `heuristics`, with its span.
pub type Entry<T> = Spanned<NameOrTable<T>>;

// Implemented manually, because serde's untagged enums lose the span and the cause of an error.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for NameOrTable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        struct NameOrTableVisitor<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for NameOrTableVisitor<T> {
            type Value = NameOrTable<T>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a name in quotes, or a table")
            }

            fn visit_str<E>(self, name: &str) -> std::result::Result<NameOrTable<T>, E> {
                Ok(NameOrTable::Name(name.to_owned()))
            }

            fn visit_map<A: MapAccess<'de>>(
                self,
                table: A,
            ) -> std::result::Result<NameOrTable<T>, A::Error> {
                Deserialize::deserialize(MapAccessDeserializer::new(table)).map(NameOrTable::Table)
            }
        }
        deserializer.deserialize_any(NameOrTableVisitor(PhantomData))
    }
}

/// A non-empty list, which may be written as a single value.
pub struct OneOrMany<T>(pub Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        struct OneOrManyVisitor<T>(PhantomData<T>);
        fn deserialize_single<'de, T: Deserialize<'de>, E: serde::de::Error>(
            value: impl IntoDeserializer<'de, E>,
        ) -> std::result::Result<Vec<T>, E> {
            Ok(vec![T::deserialize(value.into_deserializer())?])
        }
        impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrManyVisitor<T> {
            type Value = Vec<T>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a value, or a list of values")
            }

            fn visit_str<E: serde::de::Error>(self, text: &str) -> std::result::Result<Vec<T>, E> {
                deserialize_single(text)
            }

            fn visit_i64<E: serde::de::Error>(self, number: i64) -> std::result::Result<Vec<T>, E> {
                deserialize_single(number)
            }

            fn visit_f64<E: serde::de::Error>(self, number: f64) -> std::result::Result<Vec<T>, E> {
                deserialize_single(number)
            }

            fn visit_seq<A: SeqAccess<'de>>(
                self,
                items: A,
            ) -> std::result::Result<Vec<T>, A::Error> {
                match Vec::deserialize(SeqAccessDeserializer::new(items))? {
                    items if items.is_empty() => {
                        Err(serde::de::Error::custom("this list is empty"))
                    }
                    items => Ok(items),
                }
            }
        }
        deserializer.deserialize_any(OneOrManyVisitor(PhantomData)).map(Self)
    }
}
