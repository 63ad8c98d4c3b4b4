//! What a task requires of a submission's files.

/// A file that a task requires, and how the task runs it.
#[derive(Clone, Copy)]
pub struct RequiredFile<'a> {
    /// The path of the file within a submission.
    pub path: &'a str,
    /// The Python function that the file must define. Empty for a program.
    pub function: &'a str,
    /// The command that builds the program, which may be empty. `None` for a Python function.
    pub build_command: Option<&'a str>,
}

impl RequiredFile<'_> {
    /// Returns true if the file is the source of a program, as opposed to a Python module.
    pub fn is_program(&self) -> bool {
        self.build_command.is_some()
    }
}
