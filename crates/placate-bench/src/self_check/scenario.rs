//! Sparse binary and count data sets, of the kinds on which Gaussian approximations fail.

use placate::{Model, Specification};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::study::{Setting, column};

/// Each design's name and terms, and the hyperparameters that are not sds.
const DESIGNS: [(&str, &str, &[&str]); 8] = [
    ("one factor", "(1 | a)", &[]),
    ("crossed", "(1 | a) + (1 | b)", &[]),
    ("nested", "(1 | a) + (1 | block)", &[]),
    ("AR(1)", "ar1(a)", &["a.rho = 0.8"]),
    ("RW1", "rw1(a)", &[]),
    ("RW2", "rw2(a, cyclic=true)", &[]),
    ("BYM2", "bym2(a, graph='map')", &["a.phi = 0.6"]),
    ("rare events", "", &[]),
];

/// Rows to a level are cut to stay near this, so that a long MCMC run is affordable.
const MOST_ROWS: usize = 500;

/// A simulated response, and the setting that fits it under the default priors.
pub struct Scenario {
    pub description: String,
    setting: Setting,
    y: Vec<f64>,
}

impl Scenario {
    pub fn new(seed: u64, index: usize) -> placate::Result<Self> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(index as u64);
        let (name, terms, others) = DESIGNS[index % DESIGNS.len()];
        let mut log_uniform = |low: f64, high: f64| low * (high / low).powf(rng.random());
        // From 9 to 1,024 levels, and mostly few, where approximations are worst and references cheapest.
        let side = log_uniform(10.0, 1000.0).min(log_uniform(10.0, 1000.0)).sqrt().round() as usize;
        let (levels, sd, rate) = (side * side, log_uniform(0.3, 4.0), log_uniform(0.03, 2.0));
        let each = (log_uniform(1.0, 11.0) as usize).min(MOST_ROWS / levels).max(1);
        let (rows, family) = (levels * each, if rng.random() { "binomial" } else { "poisson" });
        let columns = vec![
            column("a", rows, |row| (row / each) as f64),
            column("b", rows, |_| rng.random_range(0..2 * side) as f64),
            column("block", rows, |row| (row / each / 3) as f64),
            column("x", rows, |_| rng.sample(StandardNormal)),
            column("exposed", rows, |row| f64::from(row % 5 == 0)),
        ];

        // Without a latent term, the sd sizes the effect of an exposure, up to near separation.
        let (effects, rate) = if terms.is_empty() { ("exposed", 0.2 * rate) } else { (terms, rate) };
        let specification = Specification::new(format!("y ~ x + {effects}"), family);
        let setting = Setting { specification, columns, side };
        let mut truth = setting.clone();
        let placeholder: Vec<f64> = (0..rows).map(|row| (row % 2) as f64).collect();
        for prior in setting.build(&placeholder)?.priors() {
            truth.specification.priors.push(match prior.parameter.as_str() {
                "Intercept" => format!("Intercept ~ normal({}, 0.01)", rate.ln()),
                "x" => "x ~ normal(0, 0.5)".to_owned(),
                "exposed" => format!("exposed ~ normal(0, {sd})"),
                "a.sd" => format!("a.sd = {sd}"),
                name if name.ends_with(".sd") => format!("{name} = {}", 0.5 * sd),
                _ => continue,
            });
        }
        truth.specification.priors.extend(others.iter().map(|&statement| statement.to_owned()));
        let mut y = Vec::new();
        truth.build(&placeholder)?.prior_draws(1, rng.random(), |draw| y = draw.responses(rng.random()));
        let description = format!("{name}, {family}, {levels} levels of {each}, sd {sd:.1}, rate {rate:.2}");
        Ok(Self { description, setting, y })
    }

    pub fn model(&self) -> placate::Result<Model> {
        self.setting.build(&self.y)
    }
}
