//! The JSON Schemas of the value types of a spec.

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use strum::VariantNames;

use super::{NameOrTable, OneOrMany};
use crate::input::formats::list_format_names;

/// A string for which editors suggest the variants of `T`. Any string is valid, because hstar accepts other spellings.
pub struct Suggested<T>(PhantomData<T>);

/// A string for which editors suggest the names of the file formats.
pub struct SuggestedFormat;

/// A string for which editors suggest the variants of `N`, or a table `T`.
pub struct SuggestedOr<N, T>(PhantomData<(N, T)>);

/// A table of values `T`, for whose keys editors suggest the variants of `N`.
pub struct SuggestedKeys<N, T>(PhantomData<(N, T)>);

/// Implements `JsonSchema` for `$type` with `$schema`, which is inlined instead of referenced.
macro_rules! inline_schema {
    (<$($parameter:ident: $bound:path),*> $type:ty, |$generator:pat_param| $schema:expr) => {
        impl<$($parameter: $bound),*> JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

inline_schema!(<T: VariantNames> Suggested<T>, |_| json_schema!({
    "anyOf": [{ "enum": T::VARIANTS }, { "type": "string" }]
}));
inline_schema!(<> SuggestedFormat, |_| json_schema!({
    "anyOf": [{ "enum": list_format_names() }, { "type": "string" }]
}));
inline_schema!(<N: VariantNames, T: JsonSchema> SuggestedOr<N, T>, |generator| json_schema!({
    "anyOf": [{ "enum": N::VARIANTS }, generator.subschema_for::<NameOrTable<T>>()]
}));
inline_schema!(<T: JsonSchema> NameOrTable<T>, |generator| json_schema!({
    "anyOf": [{ "type": "string" }, generator.subschema_for::<T>()]
}));
inline_schema!(<T: JsonSchema> OneOrMany<T>, |generator| json_schema!({
    "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Vec<T>>()]
}));
inline_schema!(<N: VariantNames, T: JsonSchema> SuggestedKeys<N, T>, |generator| {
    let table = generator.subschema_for::<T>().to_value();
    let properties: serde_json::Map<_, _> =
        N::VARIANTS.iter().map(|&name| (name.to_owned(), table.clone())).collect();
    json_schema!({ "type": "object", "properties": properties, "additionalProperties": table })
});

/// Returns a schema transform that adds `names` as aliases of `key`, like serde's `alias`.
pub fn add_aliases(key: &'static str, names: &'static [&'static str]) -> impl FnMut(&mut Schema) {
    move |schema| {
        if let Some(properties) =
            schema.get_mut("properties").and_then(|properties| properties.as_object_mut())
        {
            let key_schema = properties[key].clone();
            properties.extend(names.iter().map(|&name| (name.to_owned(), key_schema.clone())));
        }
    }
}
