//! A heuristic as the user specifies it, independent of any goal.

use std::sync::Arc;

use strum::IntoEnumIterator;

use super::{BuiltinHeuristic, Domain, ExternalHeuristic, Formula};
use crate::space::{AnySpace, PackedState, with_space};

/// A value for each state of one map.
pub type HeuristicTable = hashbrown::HashMap<PackedState, f64>;

/// The source of a heuristic's values.
#[derive(Debug, Clone)]
pub enum HeuristicDefinition {
    /// A built-in, or arithmetic over built-ins.
    Formula(Formula),
    /// A lookup table.
    Table(Arc<HeuristicTable>),
    /// External code, such as a Python function.
    External(Arc<dyn ExternalHeuristic>),
}

/// A named heuristic.
#[derive(Debug, Clone)]
pub struct Heuristic {
    /// The name shown in reports.
    pub name: String,
    pub definition: HeuristicDefinition,
}

impl From<BuiltinHeuristic> for Heuristic {
    fn from(builtin: BuiltinHeuristic) -> Self {
        Self {
            name: builtin.to_string(),
            definition: HeuristicDefinition::Formula(Formula::Builtin(builtin)),
        }
    }
}

impl Heuristic {
    /// Returns the built-in if the heuristic consists of exactly one, and otherwise `None`.
    pub fn as_builtin(&self) -> Option<BuiltinHeuristic> {
        match self.definition {
            HeuristicDefinition::Formula(Formula::Builtin(builtin)) => Some(builtin),
            _ => None,
        }
    }

    /// Returns a string that uniquely identifies the name and the definition, or `None` for a table.
    pub fn get_signature(&self) -> Option<String> {
        match &self.definition {
            HeuristicDefinition::Formula(formula) => Some(format!("{:?} {formula:?}", self.name)),
            HeuristicDefinition::External(external) => {
                Some(format!("{:?} {external:?}", self.name))
            }
            HeuristicDefinition::Table(_) => None,
        }
    }

    /// Returns true if the heuristic is provably consistent on `space` for every goal, so that no check is needed.
    pub fn is_provably_consistent(&self, space: &impl Domain) -> bool {
        match &self.definition {
            HeuristicDefinition::Formula(formula) => formula.is_provably_consistent(&|builtin| {
                builtin == BuiltinHeuristic::Zero || space.is_provably_consistent(builtin)
            }),
            HeuristicDefinition::Table(_) | HeuristicDefinition::External(_) => false,
        }
    }
}

/// Returns the built-ins that are defined on `any_space`.
pub fn list_supported_builtins(any_space: &AnySpace) -> Vec<BuiltinHeuristic> {
    BuiltinHeuristic::iter()
        .filter(|&builtin| {
            builtin == BuiltinHeuristic::Zero
                || with_space!(any_space, |space| space.supports_builtin(builtin))
        })
        .collect()
}
