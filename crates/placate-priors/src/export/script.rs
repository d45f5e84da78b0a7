//! Straight-line arithmetic, written once for Stan and PyTensor.

use super::Target;

/// Stan's functions, and PyTensor's names for them.
const FUNCTIONS: [(&str, &str); 8] = [
    ("abs", "abs"),
    ("sqrt", "sqrt"),
    ("exp", "exp"),
    ("log", "log"),
    ("log1p", "log1p"),
    ("lgamma", "gammaln"),
    ("digamma", "psi"),
    ("trigamma", "tri_gamma"),
];

/// Assignments that lead from `x` to `log_density`.
pub(super) struct Script {
    target: Target,
    pub steps: Vec<(String, String)>,
}

impl Script {
    pub fn new(target: Target) -> Self {
        Self { target, steps: Vec::new() }
    }

    /// Assigns an expression in Stan's syntax.
    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.steps.push((name.to_owned(), self.translate(value)));
        self
    }

    /// Assigns one of two expressions. PyTensor evaluates both, so both must stay finite.
    pub fn choose(&mut self, name: &str, condition: &str, yes: &str, no: &str) -> &mut Self {
        match self.target {
            Target::Pymc => self.set(name, &format!("pt.switch({condition}, {yes}, {no})")),
            _ => self.set(name, &format!("{condition} ? {yes} : {no}")),
        }
    }

    /// Assigns (v − log(1 + v))/v², by its series where that cancels.
    pub fn g_over_square(&mut self, name: &str, v: &str) -> &mut Self {
        let series: Vec<f64> = (2..=10).map(|power| (-1.0_f64).powi(power) / f64::from(power)).collect();
        let (near, far) = (format!("abs({v}) < 0.01"), format!("{name}_far"));
        self.choose(&far, &near, "0.01", v);
        self.choose(
            name,
            &near,
            &horner(&series, &format!("({v})")),
            &format!("({far} - log1p({far})) / {far}^2"),
        )
    }

    /// Assigns Σ cⱼ vʲ to `name`, and its derivative to `name_slope`.
    pub fn polynomial(&mut self, name: &str, coefficients: &[f64], v: &str) -> &mut Self {
        let slopes: Vec<f64> = coefficients.iter().zip(0..).skip(1).map(|(c, j)| c * f64::from(j)).collect();
        self.set(name, &horner(coefficients, v)).set(&format!("{name}_slope"), &horner(&slopes, v))
    }

    fn translate(&self, value: &str) -> String {
        if self.target != Target::Pymc {
            return value.to_owned();
        }
        let rename = |piece: &str| {
            let Some(head) = piece.strip_suffix('(') else { return piece.to_owned() };
            let before = head.trim_end_matches(char::is_alphanumeric);
            let known = FUNCTIONS.iter().find(|(stan, _)| *stan == &head[before.len()..]);
            known.map_or_else(|| piece.to_owned(), |(_, python)| format!("{before}pt.{python}("))
        };
        value.replace('^', "**").split_inclusive('(').map(rename).collect()
    }
}

/// A real number at full precision, safe after any operator.
pub(super) fn literal(x: f64) -> String {
    if x < 0.0 { format!("({x:?})") } else { format!("{:?}", x.abs()) }
}

pub(super) fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn horner(coefficients: &[f64], v: &str) -> String {
    let terms = coefficients.iter().rev().map(|c| format!("{c:?}"));
    terms.reduce(|inner, c| format!("{c} + {v} * ({inner})")).unwrap_or_else(|| "0.0".into())
}
