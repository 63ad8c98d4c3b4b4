//! The interfaces through which submissions are graded.

/// The form of the students' submissions.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Interface {
    /// Python functions.
    #[default]
    Plain,
    /// Python in the style of aima-python.
    Aima,
    /// Berkeley's first Pacman project.
    Pacman,
    /// A program in any language.
    Program,
    /// Written answers in a spreadsheet.
    Answers,
}

impl Interface {
    /// Returns true if students write their code inside a course framework: AIMA or Pacman.
    pub fn is_framework(self) -> bool {
        matches!(self, Self::Aima | Self::Pacman)
    }
}
