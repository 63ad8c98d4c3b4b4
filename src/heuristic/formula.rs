//! Arithmetic over `dx`, `dy` and the built-ins, with Python's precedence.

use strum::VariantNames;

use super::BuiltinHeuristic;
use crate::error::{Error, Result};
use crate::text::{find_closest_name, suggest_name};

const MAX_LENGTH: usize = 1000;
const MAX_NESTING: usize = 64;

/// A parsed formula.
#[derive(Debug, Clone, PartialEq)]
pub enum Formula {
    /// A constant.
    Number(f64),
    /// A built-in or an offset.
    Builtin(BuiltinHeuristic),
    /// A function of one argument.
    Unary(UnaryFunction, Box<Formula>),
    /// An operator, or a function of two arguments.
    Binary(BinaryOperator, Box<[Formula; 2]>),
}

/// A function of one argument.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum UnaryFunction {
    Sqrt,
    Abs,
    Floor,
    Ceil,
    Round,
}

/// An operator, or a function of two arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Max,
    Min,
    Hypot,
}

const BINARY_FUNCTIONS: [(&str, BinaryOperator); 4] = [
    ("max", BinaryOperator::Max),
    ("min", BinaryOperator::Min),
    ("pow", BinaryOperator::Power),
    ("hypot", BinaryOperator::Hypot),
];

/// Returns the minimum of `a` and `b`, or NaN if either is NaN. `f64::min` would hide a NaN from the checks.
pub(super) fn select_min_or_nan(a: f64, b: f64) -> f64 {
    if a < b || a.is_nan() { a } else { b }
}

impl Formula {
    /// Parses `text`, a formula such as `max(dx,dy) + 0.414*min(dx,dy)`.
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_LENGTH {
            return Err(Error::new(format!("a formula may have at most {MAX_LENGTH} characters")));
        }
        let lowercase = text.to_lowercase().replace('−', "-").replace('×', "*");
        let mut parser = Parser { text, remaining: &lowercase, depth: 0 };
        let formula = parser.parse_sum()?;
        if parser.remaining.trim().is_empty() {
            Ok(formula)
        } else {
            Err(parser.make_syntax_error("an operator such as `*`"))
        }
    }

    /// Returns the value of the formula, calling `get_builtin_value` for each built-in in it.
    pub fn evaluate(&self, get_builtin_value: &impl Fn(BuiltinHeuristic) -> f64) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Builtin(builtin) => get_builtin_value(*builtin),
            Self::Unary(function, operand) => {
                let x = operand.evaluate(get_builtin_value);
                match function {
                    UnaryFunction::Sqrt => x.sqrt(),
                    UnaryFunction::Abs => x.abs(),
                    UnaryFunction::Floor => x.floor(),
                    UnaryFunction::Ceil => x.ceil(),
                    UnaryFunction::Round => x.round_ties_even(),
                }
            }
            Self::Binary(operator, operands) => {
                let a = operands[0].evaluate(get_builtin_value);
                let b = operands[1].evaluate(get_builtin_value);
                match operator {
                    BinaryOperator::Add => a + b,
                    BinaryOperator::Subtract => a - b,
                    BinaryOperator::Multiply => a * b,
                    BinaryOperator::Divide => a / b,
                    BinaryOperator::Power => a.powf(b),
                    BinaryOperator::Max => -select_min_or_nan(-a, -b),
                    BinaryOperator::Min => select_min_or_nan(a, b),
                    BinaryOperator::Hypot => (a * a + b * b).sqrt(),
                }
            }
        }
    }

    /// Returns the built-ins that occur in the formula.
    pub fn list_builtins(&self) -> Vec<BuiltinHeuristic> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Builtin(builtin) => vec![*builtin],
            Self::Unary(_, operand) => operand.list_builtins(),
            Self::Binary(_, operands) => operands.iter().flat_map(Self::list_builtins).collect(),
        }
    }

    /// Returns true if the formula combines built-ins that satisfy `is_consistent`, using only operations
    /// that preserve consistency.
    pub(super) fn is_provably_consistent(
        &self,
        is_consistent: &impl Fn(BuiltinHeuristic) -> bool,
    ) -> bool {
        match self {
            Self::Number(number) => *number == 0.0,
            Self::Builtin(builtin) => is_consistent(*builtin),
            Self::Unary(..) => false,
            Self::Binary(operator, operands) => match (operator, &**operands) {
                (BinaryOperator::Max | BinaryOperator::Min, [a, b]) => {
                    a.is_provably_consistent(is_consistent)
                        && b.is_provably_consistent(is_consistent)
                }
                (
                    BinaryOperator::Multiply,
                    [Self::Number(factor), other] | [other, Self::Number(factor)],
                ) => (0.0..=1.0).contains(factor) && other.is_provably_consistent(is_consistent),
                _ => false,
            },
        }
    }

    fn new_binary(operator: BinaryOperator, a: Self, b: Self) -> Self {
        Self::Binary(operator, Box::new([a, b]))
    }
}

/// A recursive-descent parser. `text` is the original input, and `remaining` its unparsed, normalized suffix.
struct Parser<'a> {
    text: &'a str,
    remaining: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn consume_token(&mut self, token: &str) -> bool {
        self.remaining
            .trim_start()
            .strip_prefix(token)
            .map(|remaining| self.remaining = remaining)
            .is_some()
    }

    fn consume_bytes(&mut self, length: usize) -> &'a str {
        let (token, remaining) = self.remaining.split_at(length);
        self.remaining = remaining;
        token
    }

    fn make_syntax_error(&self, expected: &str) -> Error {
        let position = match self.remaining.trim() {
            "" => "at its end".to_owned(),
            remaining => format!("before `{remaining}`"),
        };
        Error::new(format!("the formula `{}` needs {expected} {position}", self.text))
            .with_help("examples: `max(dx,dy) + 0.414*min(dx,dy)` or `1.5*manhattan`")
    }

    fn parse_left_associative(
        &mut self,
        operators: [(&str, BinaryOperator); 2],
        parse_operand: fn(&mut Self) -> Result<Formula>,
    ) -> Result<Formula> {
        let mut formula = parse_operand(self)?;
        while let Some(&(_, operator)) =
            operators.iter().find(|(token, _)| self.consume_token(token))
        {
            formula = Formula::new_binary(operator, formula, parse_operand(self)?);
        }
        Ok(formula)
    }

    fn parse_sum(&mut self) -> Result<Formula> {
        self.parse_left_associative(
            [("+", BinaryOperator::Add), ("-", BinaryOperator::Subtract)],
            Self::parse_product,
        )
    }

    fn parse_product(&mut self) -> Result<Formula> {
        self.parse_left_associative(
            [("*", BinaryOperator::Multiply), ("/", BinaryOperator::Divide)],
            Self::parse_factor,
        )
    }

    fn parse_factor(&mut self) -> Result<Formula> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(Error::new(format!(
                "a formula may nest at most {MAX_NESTING} levels deep"
            )));
        }
        let formula = if self.consume_token("-") {
            Formula::new_binary(
                BinaryOperator::Subtract,
                Formula::Number(0.0),
                self.parse_factor()?,
            )
        } else {
            let base = self.parse_atom()?;
            if self.consume_token("**") || self.consume_token("^") {
                Formula::new_binary(BinaryOperator::Power, base, self.parse_factor()?)
            } else {
                base
            }
        };
        self.depth -= 1;
        Ok(formula)
    }

    fn parse_atom(&mut self) -> Result<Formula> {
        if self.consume_token("(") {
            let inner = self.parse_sum()?;
            return if self.consume_token(")") {
                Ok(inner)
            } else {
                Err(self.make_syntax_error("a `)`"))
            };
        }
        self.consume_token("math.");
        self.remaining = self.remaining.trim_start();
        match self.remaining.chars().next() {
            Some('0'..='9' | '.') => self.parse_number(),
            Some(first) if first.is_alphabetic() => self.parse_name(),
            _ => Err(self.make_syntax_error("a number or a name")),
        }
    }

    fn parse_number(&mut self) -> Result<Formula> {
        let max_length = self
            .remaining
            .find(|c: char| !c.is_ascii_digit() && !".e+-".contains(c))
            .unwrap_or(self.remaining.len());
        let longest = (1..=max_length)
            .rev()
            .find_map(|length| Some((length, self.remaining[..length].parse().ok()?)));
        let (length, number) = longest.ok_or_else(|| self.make_syntax_error("a number"))?;
        self.consume_bytes(length);
        Ok(Formula::Number(number))
    }

    fn parse_name(&mut self) -> Result<Formula> {
        // The hyphen in these names is not a minus sign.
        let hyphenated = [
            "linear-conflict",
            "farthest-target",
            "spanning-tree",
            "straight-line",
            "pattern-database",
        ];
        let length = match hyphenated.iter().find(|name| self.remaining.starts_with(**name)) {
            Some(name) => name.len(),
            None => self
                .remaining
                .find(|c: char| !c.is_alphanumeric() && c != '_')
                .unwrap_or(self.remaining.len()),
        };
        let name = self.consume_bytes(length).replace('_', "-");
        if self.consume_token("(") {
            return self.parse_call(&name);
        }
        match name.as_str() {
            "inf" => Ok(Formula::Number(f64::INFINITY)),
            _ => name.parse().map(Formula::Builtin).map_err(|_| {
                let names = BuiltinHeuristic::VARIANTS.iter().copied();
                let misspelling = if find_closest_name(self.text, names.clone()).is_some() {
                    self.text
                } else {
                    &name
                };
                Error::new(format!("unknown name `{name}` in the heuristic `{}`", self.text))
                    .with_help(suggest_name(misspelling, names))
            }),
        }
    }

    fn parse_call(&mut self, name: &str) -> Result<Formula> {
        let first_argument = self.parse_sum()?;
        let mut other_arguments = Vec::new();
        while self.consume_token(",") {
            other_arguments.push(self.parse_sum()?);
        }
        if !self.consume_token(")") {
            return Err(self.make_syntax_error("a `)`"));
        }
        let make_arity_error = |arity: &str| {
            Err(Error::new(format!("`{name}` takes {arity} in the formula `{}`", self.text)))
        };
        if let Ok(function) = name.parse() {
            return if other_arguments.is_empty() {
                Ok(Formula::Unary(function, Box::new(first_argument)))
            } else {
                make_arity_error("one argument")
            };
        }
        match BINARY_FUNCTIONS.iter().find(|(function_name, _)| *function_name == name) {
            Some((_, BinaryOperator::Power)) if other_arguments.len() != 1 => {
                make_arity_error("two arguments")
            }
            Some(_) if other_arguments.is_empty() => make_arity_error("two or more arguments"),
            Some(&(_, operator)) => Ok(other_arguments
                .into_iter()
                .fold(first_argument, |a, b| Formula::new_binary(operator, a, b))),
            None => {
                let names = BINARY_FUNCTIONS
                    .iter()
                    .map(|(name, _)| *name)
                    .chain(UnaryFunction::VARIANTS.iter().copied());
                Err(Error::new(format!("unknown function `{name}` in the formula `{}`", self.text))
                    .with_help(suggest_name(name, names)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate_text(text: &str) -> f64 {
        let get_builtin_value = |builtin| if builtin == BuiltinHeuristic::Dx { 3.0 } else { 4.0 };
        Formula::parse(text).unwrap().evaluate(&get_builtin_value)
    }

    #[test]
    fn precedence_matches_python() {
        assert_eq!(evaluate_text("1/2"), 0.5);
        assert_eq!(evaluate_text("-dx**2"), -9.0);
        assert_eq!(evaluate_text("2^3^2"), 512.0);
        assert_eq!(evaluate_text("2**-1"), 0.5);
        assert_eq!(evaluate_text("10-dx-dy"), 3.0);
        assert_eq!(evaluate_text("1e1-2*dx"), 4.0);
        assert_eq!(evaluate_text("max(min(dx, dy), max(1, 2), 0)"), 3.0);
        assert_eq!(evaluate_text("math.sqrt(dx*dx + DY*dy)"), 5.0);
        assert_eq!(evaluate_text("linear-conflict-dx"), 1.0);
    }

    #[test]
    fn max_and_min_propagate_nan() {
        for text in ["max(0/0, 1)", "max(1, 0/0)", "min(0/0, 1)", "min(1, 0/0)"] {
            assert!(evaluate_text(text).is_nan(), "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]
        #[test]
        fn parse_errors_quote_the_input(text in "(dx|max|sqrt|[-+*/^(), .e0-9é×]){0,12}") {
            if let Err(error) = Formula::parse(&text) {
                proptest::prop_assert!(error.to_string().contains('`'));
            }
        }
    }
}
