//! Pancake sorting: a custom domain and two heuristics in Rust.

use hstar::{Model, Problem, Verdict};

type Stack = [u32; 7];

struct Pancakes(Stack);

impl Problem for Pancakes {
    type State = Stack;

    fn start(&self) -> Stack {
        self.0
    }

    fn is_goal(&self, stack: &Stack) -> bool {
        stack.is_sorted()
    }

    fn successors(&self, stack: &Stack) -> impl IntoIterator<Item = (Stack, f64)> {
        (2..=stack.len()).map(|flip_count| {
            let mut flipped = *stack;
            flipped[..flip_count].reverse();
            (flipped, 1.0)
        })
    }
}

/// Returns the number of adjacent pairs in `stack` whose sizes are not consecutive. A flip separates only one pair.
fn count_gaps(stack: &Stack) -> f64 {
    stack.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) > 1).count() as f64
}

/// Returns the number of misplaced pancakes in `stack`. Inadmissible, because one flip can fix many.
fn count_misplaced(stack: &Stack) -> f64 {
    (1..).zip(stack).filter(|&(position, &size)| position != size).count() as f64
}

fn main() -> hstar::Result<()> {
    let model = Model::explore(&Pancakes([1, 3, 7, 5, 2, 6, 4]), 10_000)?;
    assert_eq!(model.check(count_gaps)?.consistent, Verdict::Yes);

    let verdicts = model.check(count_misplaced)?;
    assert_eq!(verdicts.admissible, Verdict::No);
    println!("{verdicts}");

    let solution = model.solve("astar", count_gaps)?.expect("every stack can be sorted");
    assert_eq!(solution.cost, 8.0);
    println!("{:?}", solution.path);
    Ok(())
}
