//! Errors of the external code that hstar runs, and the party that is responsible for each.

use crate::record::WitnessKind;

/// The party that is responsible for an [`ExecutionError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum ErrorSource {
    /// The code under test. Only errors from this source cause a deduction.
    Student,
    /// An adapter, a support file, a build command or the assignment, or any error that one of them could have caused.
    Course,
    /// The machine, the sandbox or hstar.
    Infrastructure,
}

/// The category of an [`ExecutionError`]. The Python driver sends these names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum ErrorKind {
    /// An exception that no other variant describes.
    Exception,
    /// `NotImplementedError`.
    NotImplemented,
    /// `RecursionError`.
    StackOverflow,
    /// `IndexError` inside a call from the student's code, as from a pop of an empty queue.
    IndexOutOfRange,
    /// A comparison of two values that have no order, neither of which is a number.
    UnorderedValues,
    /// A comparison of a number with a value that is not one.
    UnorderedNumber,
    /// The process exited, or was terminated by a signal.
    Exit,
    /// The source does not compile.
    Syntax,
    /// The build failed, and its output shows no compile error in a submitted file.
    Build,
    /// The file does not define the function.
    MissingFunction,
    /// The function's parameters or the problem's attributes are not those that the assignment specifies.
    Interface,
    /// A function returned `None` instead of a number.
    ReturnedNone,
    /// A function returned a value of the wrong type.
    InvalidResult,
    /// A program's output does not match the assignment's patterns.
    UnrecognizedOutput,
    /// A search returned a path, and none of its expansions was observed.
    EmptyCallLog,
    /// A function modified its argument, or returned different values for one state.
    Impure,
    /// One call exceeded its time limit.
    Timeout,
    /// All calls of a job together exceeded its time budget.
    BudgetExhausted,
    /// The process exceeded its memory limit.
    OutOfMemory,
    /// A package, a library or a language version is not installed.
    MissingDependency,
    /// The sandbox denied an operation.
    Denied,
    /// The system starved or killed the process. A retry may succeed.
    Interrupted,
    /// The machine or hstar failed in another way.
    System,
}

/// A failed call, load or build.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ExecutionError {
    pub source: ErrorSource,
    pub kind: ErrorKind,
    /// The name of the Python exception's class, if one was raised.
    pub exception: Option<String>,
    /// A traceback, a compiler's output or a description. Grading never branches on it.
    pub message: String,
    /// Whether it occurred on a hidden map, so that students must not see `message`.
    pub is_hidden: bool,
}

impl ExecutionError {
    /// Returns an error without an exception.
    pub fn new(source: ErrorSource, kind: ErrorKind, message: impl std::fmt::Display) -> Self {
        Self { source, kind, exception: None, message: message.to_string(), is_hidden: false }
    }

    /// Returns an error of the code under test.
    pub fn from_student(kind: ErrorKind, message: impl std::fmt::Display) -> Self {
        Self::new(ErrorSource::Student, kind, message)
    }

    /// Returns an error of the machine or of hstar.
    pub fn from_system(message: impl std::fmt::Display) -> Self {
        Self::new(ErrorSource::Infrastructure, ErrorKind::System, message)
    }

    /// Returns true if the student is responsible, so that the error may cause a deduction.
    pub fn is_student_fault(&self) -> bool {
        self.source == ErrorSource::Student
    }

    /// Returns `self` if the student is responsible, and otherwise `Err(self)`, which withholds the grade.
    pub fn require_student_fault(self) -> Result<Self, Self> {
        if self.is_student_fault() { Ok(self) } else { Err(self) }
    }

    /// Marks the error as hidden if `is_hidden` is true.
    #[must_use]
    pub fn hide_if(self, is_hidden: bool) -> Self {
        Self { is_hidden: self.is_hidden || is_hidden, ..self }
    }

    /// Returns the last line of `message`, which in a traceback names the exception.
    pub fn last_line(&self) -> String {
        self.message.lines().last().unwrap_or("").trim().chars().take(200).collect()
    }

    /// Returns `message`, with an introductory clause if it is a traceback.
    pub fn describe(&self) -> String {
        match self.exception {
            Some(_) => format!("it raised an exception:\n{}", self.message),
            None => self.message.clone(),
        }
    }

    /// Returns the kind under which a heuristic check or a search records the error.
    pub fn to_witness_kind(&self) -> WitnessKind {
        match self.kind {
            ErrorKind::BudgetExhausted => WitnessKind::OutOfTime,
            _ if self.source == ErrorSource::Infrastructure => WitnessKind::Unavailable,
            ErrorKind::Timeout => WitnessKind::Timeout,
            ErrorKind::OutOfMemory => WitnessKind::OutOfMemory,
            ErrorKind::Impure => WitnessKind::Impure,
            _ => WitnessKind::Error,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn infrastructure_errors_never_refute_a_heuristic() {
        for kind in [ErrorKind::Denied, ErrorKind::MissingDependency, ErrorKind::Exception] {
            let error = ExecutionError::new(ErrorSource::Infrastructure, kind, "");
            assert!(!error.to_witness_kind().is_refutation(), "{kind}");
            assert!(error.require_student_fault().is_err(), "{kind}");
        }
        assert!(
            ExecutionError::from_student(ErrorKind::Exception, "")
                .to_witness_kind()
                .is_refutation()
        );
    }
}
