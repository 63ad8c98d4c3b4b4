//! Greedy shrinking of a failing test case, as in property-based testing.

/// The shrinking rules for one kind of test case.
pub trait Shrinker {
    /// A test case that is known to fail.
    type Case;
    /// A simpler test case that has not been run yet.
    type Candidate;

    /// If true, a scan of the candidates starts at the index of the previous success and wraps around, because
    /// most earlier candidates have already been rejected. If false, every scan starts at index 0.
    const RESUMES_SCAN: bool;

    /// Returns the candidates that are one step simpler than `case`, in the order in which to test them.
    fn list_candidates(case: &Self::Case) -> impl Iterator<Item = Self::Candidate>;

    /// Returns true if another candidate may be tested.
    fn has_budget(&self) -> bool;

    /// Runs `candidate`. Returns it as a case if it reproduces the failure of `case`, and otherwise `None`.
    fn test_candidate(
        &mut self,
        candidate: Self::Candidate,
        case: &Self::Case,
    ) -> Option<Self::Case>;
}

/// Replaces `case` with its first failing candidate until none fails or `shrinker` has no budget.
/// Returns the last failing case.
pub fn shrink_case<S: Shrinker>(shrinker: &mut S, mut case: S::Case) -> S::Case {
    let mut start_index = 0;
    while let Some((index, simpler)) = find_failing_candidate(shrinker, &case, start_index) {
        case = simpler;
        if S::RESUMES_SCAN {
            start_index = index;
        }
    }
    case
}

/// Returns the first failing candidate of `case` and its index. The scan begins at `start_index` and wraps around.
fn find_failing_candidate<S: Shrinker>(
    shrinker: &mut S,
    case: &S::Case,
    start_index: usize,
) -> Option<(usize, S::Case)> {
    for range in [start_index..usize::MAX, 0..start_index] {
        for (index, candidate) in
            S::list_candidates(case).enumerate().take(range.end).skip(range.start)
        {
            if !shrinker.has_budget() {
                return None;
            }
            if let Some(simpler) = shrinker.test_candidate(candidate, case) {
                return Some((index, simpler));
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Removes one character at a time. A string fails if it contains both `x` and `y`.
    struct StringShrinker<const RESUMES: bool> {
        budget: usize,
        tested: Vec<String>,
    }

    impl<const RESUMES: bool> Shrinker for StringShrinker<RESUMES> {
        type Case = String;
        type Candidate = String;
        const RESUMES_SCAN: bool = RESUMES;

        fn list_candidates(case: &String) -> impl Iterator<Item = String> {
            (0..case.len()).map(|index| [&case[..index], &case[index + 1..]].concat())
        }

        fn has_budget(&self) -> bool {
            self.tested.len() < self.budget
        }

        fn test_candidate(&mut self, candidate: String, _case: &String) -> Option<String> {
            self.tested.push(candidate.clone());
            (candidate.contains('x') && candidate.contains('y')).then_some(candidate)
        }
    }

    /// Returns the result of shrinking `xaby` within `budget`, and the candidates tested.
    fn shrink_example<const RESUMES: bool>(budget: usize) -> (String, String) {
        let mut shrinker = StringShrinker::<RESUMES> { budget, tested: Vec::new() };
        (shrink_case(&mut shrinker, "xaby".to_owned()), shrinker.tested.join(" "))
    }

    #[test]
    fn scan_restarts_at_the_first_candidate() {
        assert_eq!(shrink_example::<false>(99), ("xy".into(), "aby xby by xy y x".into()));
    }

    #[test]
    fn resumed_scan_wraps_around() {
        assert_eq!(shrink_example::<true>(99), ("xy".into(), "aby xby xy x y".into()));
    }

    #[test]
    fn exhausted_budget_returns_the_last_failing_case() {
        assert_eq!(shrink_example::<false>(3), ("xby".into(), "aby xby by".into()));
    }
}
