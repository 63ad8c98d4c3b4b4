//! The penalties for a problem class, in the style of AIMA or of Pacman.

use crate::grade::scoring::build_criterion;
use crate::record::{Criterion, Fault, MessageId};

/// Returns the criteria for a problem class that is worth `points`.
pub fn build_class_criteria(points: f64) -> Vec<Criterion> {
    let penalties = [
        (Fault::BrokenProblem, 50.0),
        (Fault::Crash, 100.0),
        (Fault::Timeout, 100.0),
        (Fault::OutOfMemory, 100.0),
    ];
    vec![build_criterion(MessageId::CriterionProblem, points, 100.0, &penalties)]
}
