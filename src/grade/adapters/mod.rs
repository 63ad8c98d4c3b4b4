//! The built-in Python adapters, which call code that is written for Pacman or AIMA.
//!
//! Feedback prints an adapter as part of a reproducer, so each is self-contained.

use super::interface::Interface;
use crate::executor::Capabilities;
use crate::record::MessageId;

/// The file name of a built-in adapter. Tracebacks omit the files whose names start with `hstar_`.
pub const ADAPTER_FILE: &str = "hstar_adapter.py";

/// The adapter for one kind of task under one interface.
pub struct BuiltinAdapter {
    pub interface: Interface,
    /// The task's key, such as `search`.
    pub kind: &'static str,
    /// The Python source, which defines `adapter`.
    pub source: &'static str,
    /// The rubric's description of what students must implement.
    pub requirements: MessageId,
    pub capabilities: Capabilities,
}

pub static BUILTIN_ADAPTERS: [BuiltinAdapter; 4] = [
    BuiltinAdapter {
        interface: Interface::Pacman,
        kind: "search",
        source: include_str!("pacman_search.py"),
        requirements: MessageId::ContractPacmanSearch,
        capabilities: Capabilities { requires_layout_graphs: true, ..Capabilities::FUNCTION },
    },
    BuiltinAdapter {
        interface: Interface::Aima,
        kind: "search",
        source: include_str!("aima_search.py"),
        requirements: MessageId::ContractAimaSearch,
        capabilities: Capabilities { reports_cost: true, ..Capabilities::FUNCTION },
    },
    BuiltinAdapter {
        interface: Interface::Aima,
        kind: "heuristic",
        source: include_str!("aima_heuristic.py"),
        requirements: MessageId::ContractAimaHeuristic,
        capabilities: Capabilities::FUNCTION,
    },
    BuiltinAdapter {
        interface: Interface::Aima,
        kind: "problem",
        source: include_str!("aima_problem.py"),
        requirements: MessageId::ContractAimaProblem,
        capabilities: Capabilities::FUNCTION,
    },
];
