//! A statement made tighter or looser, to see how much a conclusion owes to it.

use super::{Claim, Statement};
use crate::Traditional;
use crate::words::number;

impl Statement {
    /// The text of a statement that is `strength` times as tight, if this one can be tightened or loosened.
    ///
    /// The probability of the unlikely side is raised to that power, which multiplies a PC prior's rate by
    /// it where the distance is unbounded. A named distribution has its scale divided, or its shapes multiplied.
    pub fn restated(&self, strength: f64) -> Option<String> {
        use Traditional::*;
        let head = |mark: char| self.text().rfind(mark).map(|at| self.text()[..at].trim_end());
        let (name, arguments) = match *self.claim() {
            Claim::Chance { probability, .. } => {
                let unlikely = probability.min(1.0 - probability).powf(strength);
                let short: f64 = number(unlikely).parse().ok()?;
                let probability = if probability > 0.5 {
                    format!("{:.12}", 1.0 - short).trim_end_matches('0').to_owned()
                } else {
                    number(short)
                };
                return Some(format!("{} = {probability}", head('=')?));
            }
            Claim::Follows(Normal { mean, sd }) => ("normal", vec![mean, sd / strength]),
            Claim::Follows(HalfNormal { scale }) => ("half_normal", vec![scale / strength]),
            Claim::Follows(HalfCauchy { scale }) => ("half_cauchy", vec![scale / strength]),
            Claim::Follows(HalfT { df, scale }) => ("half_t", vec![df, scale / strength]),
            Claim::Follows(Exponential { rate }) => ("exponential", vec![rate * strength]),
            Claim::Follows(LogNormal { meanlog, sdlog }) => ("lognormal", vec![meanlog, sdlog / strength]),
            Claim::Follows(Gamma { shape, rate }) => ("gamma", vec![shape * strength, rate * strength]),
            Claim::Follows(Beta { a, b }) => ("beta", vec![a * strength, b * strength]),
            Claim::Follows(Uniform { .. }) | Claim::Fixed(_) => return None,
        };
        Some(format!(
            "{} ~ {name}({})",
            head('~')?,
            arguments.into_iter().map(number).collect::<Vec<_>>().join(", ")
        ))
    }
}

#[test]
fn tighter_and_looser_statements_read_as_a_user_would_write_them() {
    let restated = |text: &str, strength: f64| Statement::parse(text).unwrap().restated(strength);
    assert_eq!(restated("P(g.sd >= 1) = 1%", 0.5).unwrap(), "P(g.sd >= 1) = 0.1");
    assert_eq!(restated("P(a.phi < 0.5) = 2/3", 2.0).unwrap(), "P(a.phi < 0.5) = 0.889");
    assert_eq!(restated("x ~ normal(1, 10)", 2.0).unwrap(), "x ~ normal(1, 5)");
    assert_eq!(restated("g.sd = 0.3", 2.0), None);
}
