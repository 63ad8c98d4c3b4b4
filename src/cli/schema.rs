//! `hstar schema`: prints the JSON Schema of a spec or an assignment.

use schemars::generate::SchemaSettings;

#[derive(Clone, Copy, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum SchemaKind {
    Experiment,
    Assignment,
}

impl SchemaKind {
    /// Returns the JSON Schema of this kind of file.
    pub fn generate_schema(self) -> String {
        // TOML editors support draft 7.
        let generator = SchemaSettings::draft07().into_generator();
        let schema = match self {
            Self::Experiment => generator.into_root_schema_for::<crate::experiment::Spec>(),
            Self::Assignment => generator.into_root_schema_for::<crate::grade::AssignmentSpec>(),
        };
        format!("{:#}\n", schema.as_value())
    }
}
