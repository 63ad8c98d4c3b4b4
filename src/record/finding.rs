//! A fault in a submission, with its severity and its evidence.

use serde::{Deserialize, Serialize};

use super::{ExpansionComparison, Fault, Figure, Message};

/// One element of the evidence for a finding, or of a remark.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Evidence {
    /// A localizable sentence.
    #[serde(rename = "Words")]
    Message(Message),
    /// Code, an ASCII drawing or a traceback, which is shown unchanged.
    #[serde(rename = "Quote")]
    Verbatim(String),
    /// A figure, and its plain-text form if it has one.
    Figure(Box<Figure>, Option<String>),
    /// The actual and the expected expansion order, and the messages that replace the table in plain text.
    #[serde(rename = "Steps")]
    Expansions(Box<ExpansionComparison>, Vec<Message>),
}

impl From<Message> for Evidence {
    fn from(message: Message) -> Self {
        Self::Message(message)
    }
}

/// Determines how many of a task's points a fault deducts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Severity {
    /// No deduction: the fault occurs only on inputs that violate the assignment's preconditions.
    #[serde(rename = "Unpromised")]
    OutsideContract,
    /// The fault's configured penalty.
    #[serde(rename = "Usual")]
    Standard,
    /// The configured penalty, and in addition most test cases get no valid path.
    #[serde(rename = "Most")]
    Major,
    /// This number of points, which a threshold determines.
    Points(f64),
    /// All points: no test case passes.
    #[serde(rename = "All")]
    Total,
}

/// One fault, with the evidence for it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
    /// The kind of fault.
    pub fault: Fault,
    /// The severity, which determines `penalty`.
    #[serde(rename = "extent")]
    pub severity: Severity,
    /// The description or the figure of the input on which the fault occurred.
    #[serde(default)]
    pub input: Vec<Evidence>,
    /// The expected and the actual behaviour.
    pub summary: Vec<Message>,
    /// The details, such as a traceback or an expansion order, and the instructions to reproduce the fault.
    pub evidence: Vec<Evidence>,
    /// Whether the fault occurred on a hidden map. If so, feedback omits `input`, `summary` and `evidence`.
    #[serde(rename = "hidden")]
    pub is_hidden: bool,
    /// The assignment's replacement for the default explanation of `fault`.
    #[serde(rename = "wording")]
    pub custom_explanation: Option<String>,
    /// The points deducted.
    #[serde(rename = "cost")]
    pub penalty: f64,
}

impl Finding {
    /// Creates a finding with an empty `input` and a `penalty` of 0, which scoring sets later.
    pub fn new(
        fault: Fault,
        severity: Severity,
        summary: Vec<Message>,
        evidence: Vec<Evidence>,
    ) -> Self {
        Self {
            fault,
            severity,
            input: Vec::new(),
            summary,
            evidence,
            is_hidden: false,
            custom_explanation: None,
            penalty: 0.0,
        }
    }
}
