//! The search nodes of a simulation, and the interface of its frontier.

/// A state and the path that reached it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Node<S> {
    pub state: S,
    /// The path cost, as the simulated search computes it.
    pub g: f64,
    /// Nodes with a lower value are selected first.
    pub priority: f64,
    pub depth: u32,
    /// The index of the path in the simulator's path table, or 0 if it stores no paths.
    pub path_index: usize,
    /// True if the frontier still holds this node, although a newer one has replaced it.
    pub is_stale: bool,
}

/// Receives the nodes that the simulator generates. The driver removes them.
pub trait Frontier<S> {
    /// Inserts `node`, and keeps any other node with the same state.
    fn push_node(&mut self, node: Node<S>);

    /// Inserts `node`, whose state was reached before and may still be in the frontier.
    fn update_node(&mut self, node: Node<S>);
}
