//! The effective branching factor.

/// Returns the b for which b + b² + ... + b^`depth` equals `generated_count`, or `None` if `depth` is 0.
pub fn compute_branching_factor(generated_count: u64, depth: usize) -> Option<f64> {
    if depth == 0 {
        return None;
    }
    let node_count = generated_count as f64;
    // Exponentiation by squaring, because the rounding of `powi` is platform-dependent.
    let raise_to_depth = |b: f64| {
        (0..depth.bit_width()).rev().fold(1.0, |power: f64, bit| {
            power * power * if depth >> bit & 1 == 1 { b } else { 1.0 }
        })
    };
    // Bisection stops when both ends round to the same four decimals.
    let round_to_four_decimals = |b: f64| (b * 1e4 + 0.5) as u64;
    let mut low = 0.0;
    let mut high = (1u128 << (generated_count.max(1).ilog2() as usize / depth + 1)) as f64;
    while round_to_four_decimals(low) != round_to_four_decimals(high) && high - low > 1e-9 {
        let b = f64::midpoint(low, high);
        let tree_size =
            if b == 1.0 { depth as f64 } else { b * (raise_to_depth(b) - 1.0) / (b - 1.0) };
        if tree_size > node_count { high = b } else { low = b }
    }
    Some(round_to_four_decimals(high) as f64 / 1e4)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inverts_the_size_of_a_uniform_tree() {
        assert_eq!(compute_branching_factor(2 + 4 + 8, 3), Some(2.0));
        assert_eq!(compute_branching_factor(5000, 5000), Some(1.0));
        assert_eq!(compute_branching_factor(7, 1), Some(7.0));
        assert_eq!(compute_branching_factor(0, 0), None);
        // The textbook's example: 52 nodes at depth 5.
        assert!((compute_branching_factor(52, 5).unwrap() - 1.92).abs() < 0.005);
    }
}
