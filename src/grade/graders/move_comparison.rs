//! Compares the moves that a student's code returns for one state with those of hstar's model.

/// A difference between the actual moves, of type `A`, and the expected moves, of type `E`.
#[derive(Debug, PartialEq, Eq)]
pub enum MoveDifference<'a, A, E> {
    Illegal(&'a A),
    Missing(&'a E),
    WrongCost { actual: &'a A, expected: &'a E },
}

/// Returns the first illegal move in `actual`, or else the first move of `expected` that it lacks, or
/// else its first move with a wrong cost. The order of the moves, and duplicates, are ignored.
pub fn compare_moves<'a, A, E>(
    actual: &'a [A],
    expected: &'a [E],
    is_same_move: impl Fn(&A, &E) -> bool,
    is_same_cost: impl Fn(&A, &E) -> bool,
) -> Option<MoveDifference<'a, A, E>> {
    let find_expected =
        |actual_move: &A| expected.iter().find(|other| is_same_move(actual_move, other));
    if let Some(illegal) = actual.iter().find(|actual_move| find_expected(actual_move).is_none()) {
        return Some(MoveDifference::Illegal(illegal));
    }
    let is_missing =
        |expected_move: &&E| !actual.iter().any(|other| is_same_move(other, expected_move));
    if let Some(missing) = expected.iter().find(is_missing) {
        return Some(MoveDifference::Missing(missing));
    }
    actual.iter().find_map(|actual| {
        let expected = find_expected(actual)?;
        (!is_same_cost(actual, expected)).then_some(MoveDifference::WrongCost { actual, expected })
    })
}

#[cfg(test)]
mod tests {
    use super::{MoveDifference, compare_moves};

    /// A direction and its cost.
    type Move = (char, u32);

    fn compare_with_model(actual: &[Move]) -> Option<MoveDifference<'_, Move, Move>> {
        compare_moves(
            actual,
            &[('N', 1), ('E', 2)],
            |actual, expected| actual.0 == expected.0,
            |actual, expected| actual.1 == expected.1,
        )
    }

    #[test]
    fn order_and_duplicates_are_ignored() {
        assert_eq!(compare_with_model(&[('E', 2), ('N', 1), ('E', 2)]), None);
    }

    #[test]
    fn illegal_move_precedes_missing_move_and_wrong_cost() {
        assert_eq!(
            compare_with_model(&[('N', 5), ('S', 1)]),
            Some(MoveDifference::Illegal(&('S', 1)))
        );
        assert_eq!(compare_with_model(&[('N', 5)]), Some(MoveDifference::Missing(&('E', 2))));
        assert_eq!(
            compare_with_model(&[('E', 2), ('N', 5)]),
            Some(MoveDifference::WrongCost { actual: &('N', 5), expected: &('N', 1) })
        );
    }
}
