//! The problems that an executor can receive, and what can be observed of its searches.

/// The capabilities of the executors of one task. The assignment determines them, before any submission is loaded.
#[derive(Debug, Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "the capabilities are independent")]
pub struct Capabilities {
    /// Whether a trace contains the expansion order.
    pub reports_order: bool,
    /// Whether a trace contains a cost, which must equal the cost of its path.
    pub reports_cost: bool,
    /// Whether each search starts a new process. Such a search cannot leak state, and has no expansion or line limit.
    pub runs_in_fresh_process: bool,
    /// Whether a problem may have more than one goal.
    pub supports_multiple_goals: bool,
    /// Whether problems must resemble Pacman layouts: no parallel edges, no negative coordinates, and a limited size.
    pub requires_layout_graphs: bool,
    /// The file that contains the problem, or `None` if the code receives the problem as arguments.
    pub input_file: Option<InputFile>,
}

impl Capabilities {
    /// The capabilities of a Python function with hstar's own signature.
    pub const FUNCTION: Self = Self {
        reports_order: true,
        reports_cost: false,
        runs_in_fresh_process: false,
        supports_multiple_goals: true,
        requires_layout_graphs: false,
        input_file: None,
    };
}

/// The properties of a program's input format.
#[derive(Debug, Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "the properties are independent")]
pub struct InputFile {
    /// Whether the file contains the rows of a maze instead of a graph.
    pub is_maze: bool,
    /// Whether the file lists each edge once, for both directions.
    pub is_undirected: bool,
    /// Whether the file lists every state, including those without edges.
    pub lists_states: bool,
    /// Whether the assignment specifies that every map is converted to a list of edges.
    pub converts_maps: bool,
}
