//! Comparison of costs with a tolerance, and fixed-point scaling that keeps sums on grids exact.

/// 2^53. Above this value, an `f64` cannot represent every integer.
const MAX_EXACT_INTEGER: f64 = 9_007_199_254_740_992.0;
const RELATIVE_TOLERANCE: f64 = 1e-9;

/// Distinguishes significant differences between costs from rounding error.
#[derive(Debug, Clone, Copy)]
pub struct Tolerance {
    min_edge_cost: f64,
}

impl Tolerance {
    /// Returns true if `a` and `b` differ by at most 1e-9 times the largest of `a`, `b` and the minimum
    /// edge cost. Integers are compared exactly.
    pub fn is_equal(self, a: f64, b: f64) -> bool {
        let is_integer = |value: f64| value.fract() == 0.0 && value.abs() <= MAX_EXACT_INTEGER;
        let difference = (a - b).abs();
        let is_close = difference < f64::INFINITY
            && difference <= RELATIVE_TOLERANCE * a.abs().max(b.abs()).max(self.min_edge_cost);
        a == b || (is_close && !(difference >= 1.0 && is_integer(a) && is_integer(b)))
    }

    /// Returns true if `a` is less than `b` by more than rounding error.
    #[inline(always)]
    pub fn is_less(self, a: f64, b: f64) -> bool {
        a < b && (is_less_by_margin(a, b, self.min_edge_cost) || !self.is_equal(a, b))
    }
}

/// Returns true if `a` is less than `b` by at least twice the tolerance. This fast path decides most comparisons.
#[inline(always)]
fn is_less_by_margin(a: f64, b: f64, min_edge_cost: f64) -> bool {
    b - a > 2.0 * RELATIVE_TOLERANCE * (a.abs() + min_edge_cost)
}

/// Converts between costs and the scaled costs that a search adds up.
///
/// A floating-point sum of diagonal costs depends on the order of its terms. That rounding error would break
/// ties and change node counts, so a grid uses a factor that makes every scaled edge cost an integer. Other
/// spaces use the factor 1, because their costs can span more magnitudes than a fixed-point format.
#[derive(Debug, Clone, Copy)]
pub struct CostScale {
    factor: f64,
    /// Adding and then subtracting this value rounds to an integer, without the library call that `round`
    /// needs on baseline x86-64. It is 0 if scaled costs need not be integers.
    rounding_offset: f64,
    min_edge_cost: f64,
    max_edge_cost: f64,
    /// The minimum scaled edge cost and its reciprocal.
    quantum: (f64, f64),
}

/// Returns `scaled_cost` and its reciprocal, clamped so that the reciprocal does not overflow.
fn compute_quantum(scaled_cost: f64) -> (f64, f64) {
    let scaled_cost = scaled_cost.max(1e-150);
    (scaled_cost, 1.0 / scaled_cost)
}

impl CostScale {
    /// Returns the scale with factor 1 for a space with `edge_costs`.
    pub fn new_identity(edge_costs: impl IntoIterator<Item = f64>) -> Self {
        let range =
            edge_costs.into_iter().filter(|&cost| cost > 0.0).map(|cost| (cost, cost)).reduce(
                |a, b| (if b.0 < a.0 { b.0 } else { a.0 }, if b.1 > a.1 { b.1 } else { a.1 }),
            );
        let (min_edge_cost, max_edge_cost) = range.unwrap_or((1.0, 1.0));
        Self {
            factor: 1.0,
            rounding_offset: 0.0,
            min_edge_cost,
            max_edge_cost,
            quantum: compute_quantum(min_edge_cost),
        }
    }

    /// Returns a scale that maps each of `edge_costs` to an integer: exactly for short decimals and their
    /// multiples of the square root of 2, and otherwise to about eleven digits.
    pub fn new_fixed_point(edge_costs: &[f64]) -> Self {
        // A Pell number: its product with the square root of 2 is an integer to seventeen digits.
        const PELL: f64 = 93_222_358.0;
        let identity = Self::new_identity(edge_costs.iter().copied());
        let is_integer = |value: f64| (value - value.round()).abs() <= 1e-13 * value;
        let find_decimal_factor = |allows_sqrt_2: bool| {
            [1.0, 10.0, 100.0, 1000.0].into_iter().find(|power| {
                edge_costs.iter().all(|cost| {
                    is_integer(cost * power)
                        || (allows_sqrt_2 && is_integer(cost * power / std::f64::consts::SQRT_2))
                })
            })
        };
        let compute_binary_factor =
            |bits: i32| 2f64.powi(bits - identity.min_edge_cost.log2().floor().min(0.0) as i32);
        let factor = find_decimal_factor(false)
            .map(|power| power * 2f64.powi(28))
            .or_else(|| find_decimal_factor(true).map(|power| power * PELL))
            .unwrap_or_else(|| compute_binary_factor(36));
        Self {
            factor,
            rounding_offset: MAX_EXACT_INTEGER / 2.0,
            quantum: compute_quantum(identity.min_edge_cost * factor),
            ..identity
        }
    }

    /// Returns the scaled form of `cost`, an edge cost or a heuristic value. Rounding is monotone and commutes
    /// with adding an edge cost, so it preserves admissibility and consistency.
    #[inline(always)]
    pub fn scale_cost(&self, cost: f64) -> f64 {
        cost * self.factor + self.rounding_offset - self.rounding_offset
    }

    /// Returns true if the cost of `edge_count` edges, and a heuristic value of that size, are within the
    /// range of [`Self::convert_to_integer`].
    pub fn has_integer_range_for(&self, edge_count: usize) -> bool {
        self.get_max_scaled_edge_cost().max(self.factor) * (edge_count as f64)
            < MAX_EXACT_INTEGER / 2.0
    }

    /// Returns `scaled_cost`, which must be an integer below 2^52, as an `i64`. Faster than a cast.
    #[inline(always)]
    pub fn convert_to_integer(scaled_cost: f64) -> i64 {
        ((scaled_cost + MAX_EXACT_INTEGER / 2.0).to_bits() - (MAX_EXACT_INTEGER / 2.0).to_bits())
            as i64
    }

    /// Returns the cost that `scaled_cost` represents.
    #[inline(always)]
    pub fn unscale_cost(&self, scaled_cost: f64) -> f64 {
        scaled_cost / self.factor
    }

    /// Applies [`Tolerance::is_less`] to the scaled costs `a` and `b`.
    #[inline(always)]
    pub fn is_less(&self, a: f64, b: f64) -> bool {
        a < b
            && (is_less_by_margin(a, b, self.min_edge_cost * self.factor)
                || !self.get_tolerance().is_equal(self.unscale_cost(a), self.unscale_cost(b)))
    }

    /// Returns `(slope, offset)` such that any value above `slope * x + offset` is certainly greater than the
    /// scaled cost `x`.
    pub fn get_comparison_margin(&self) -> (f64, f64) {
        (
            1.0 + 2.0 * RELATIVE_TOLERANCE,
            2.0 * RELATIVE_TOLERANCE * self.min_edge_cost * self.factor,
        )
    }

    /// Returns the tolerance for comparing unscaled costs.
    #[inline(always)]
    pub fn get_tolerance(&self) -> Tolerance {
        Tolerance { min_edge_cost: self.min_edge_cost }
    }

    /// Returns `scaled_cost` rounded to a multiple of the minimum scaled edge cost.
    #[inline(always)]
    pub fn quantize_cost(&self, scaled_cost: f64) -> f64 {
        (scaled_cost * self.quantum.1 + MAX_EXACT_INTEGER / 2.0 - MAX_EXACT_INTEGER / 2.0)
            * self.quantum.0
    }

    /// Returns the minimum positive edge cost, scaled.
    pub fn get_min_scaled_edge_cost(&self) -> f64 {
        self.quantum.0
    }

    /// Returns the maximum edge cost, scaled.
    pub fn get_max_scaled_edge_cost(&self) -> f64 {
        self.max_edge_cost * self.factor
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::SQRT_2;

    use super::*;

    #[test]
    fn tolerance_ignores_only_rounding_error() {
        let tolerance = CostScale::new_identity([0.1, 1.0]).get_tolerance();
        assert!(tolerance.is_equal(0.1 + 0.2, 0.3));
        assert!(tolerance.is_equal(1e-17, 0.0));
        assert!(tolerance.is_less(SQRT_2, 1.4143));
        assert!(tolerance.is_less(2f64.powi(35), 2f64.powi(35) + 1.0));
        assert!(tolerance.is_less(1e300, f64::INFINITY));
        assert!(
            CostScale::new_identity([2f64.powi(-35)]).get_tolerance().is_less(0.0, 2f64.powi(-36))
        );
    }

    #[test]
    fn fixed_point_scale_makes_equal_costs_identical() {
        let octile = CostScale::new_fixed_point(&[1.0, SQRT_2]);
        let path_cost = 977.0 * octile.scale_cost(SQRT_2) + 23.0 * octile.scale_cost(1.0);
        assert_eq!(path_cost, octile.scale_cost(1000.0 + (SQRT_2 - 1.0) * 977.0));
        let decimal = CostScale::new_fixed_point(&[1.0, 1.4]);
        assert_eq!(5.0 * decimal.scale_cost(1.4), 7.0 * decimal.scale_cost(1.0));
    }
}
