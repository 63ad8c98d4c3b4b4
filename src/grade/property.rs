//! The heuristic properties that an assignment can specify.

/// A property of a heuristic that a task requires or guarantees.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Property {
    Admissible,
    Consistent,
}
