//! The exit status of a command.

/// The exit status of a command with valid input. Invalid input is an error, and has [`ERROR_STATUS`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExitStatus {
    Success = 0,
    /// A required property, an assertion or a reference cost failed.
    Refuted = 1,
    /// A limit was reached before the answer was known, or a grade was withheld.
    Undecided = 3,
}

/// The exit status for invalid input or usage.
pub const ERROR_STATUS: u8 = 2;
