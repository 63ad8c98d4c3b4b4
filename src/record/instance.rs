//! The description of a problem instance.

use serde::{Deserialize, Serialize};

use super::Label;

/// Identifies an instance: its map, name, start state and goal states.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct InstanceDescriptor {
    /// The map's name.
    pub map: String,
    /// The instance's name within the map.
    pub instance: String,
    /// The start state. A heuristic check does not need one.
    pub start: Option<Label>,
    /// The goal states.
    pub goals: Vec<Label>,
}
