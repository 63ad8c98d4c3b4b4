//! The fault rules: for each fault of a search, when it applies, its penalty, and how to recognize it.

mod best_first;
mod bidirectional;
mod edge_cases;
mod ida_star;
mod paths;
mod rubric;
mod rule;
mod table;

pub use best_first::{list_correct_policies, list_no_relaxation_policies};
pub use rubric::build_criteria;
pub use rule::{FaultMatch, FaultTrait, MatchContext, Matcher, TriggerStage};
pub use table::{find_matching_fault, has_trait, iter_matchers, list_rule_graphs};
