//! The exact methods, against brute force on sparse binary data.

use placate::{Method, Options, Route};

use crate::grid::{Grid, normal_cdf};
use crate::routes::{Example, OUTCOMES};
use crate::{ACCURACY, EVIDENCE_ACCURACY, assert_evidence, assert_near};

/// The posterior of the binary example on a grid of its intercept and sd.
pub struct BruteForce {
    intercept: Grid,
    sd: Grid,
    eta: Grid,
    /// For each intercept and sd, the prior mass of each cell of a group's η.
    cells: Vec<(usize, usize, Vec<f64>)>,
}

impl BruteForce {
    pub fn new() -> Self {
        let intercept = Grid::new(80, |u| 20.0 * u - 10.0, |x| normal_cdf(x / 2.0));
        let sd = Grid::new(80, |u| 25.0 * u * u, |sd| 1.0 - (-0.5 * sd).exp());
        let edge = |u: f64| 3.0 * (8.6 * (u - 0.5)).sinh();
        let mut cells = Vec::new();
        for (i, &(mean, _)) in intercept.cells.iter().enumerate() {
            for (j, &(sd, _)) in sd.cells.iter().enumerate() {
                let eta = Grid::new(300, edge, |eta| normal_cdf((eta - mean) / sd));
                cells.push((i, j, eta.cells.iter().map(|cell| cell.1).collect()));
            }
        }
        Self { intercept, sd, eta: Grid::new(300, edge, |_| 0.0), cells }
    }

    /// The masses of the intercept, the sd and the first group's η. Each set sums to p(y), where rows
    /// that are NaN are left out.
    fn masses(&self, y: &[f64]) -> [Vec<f64>; 3] {
        let likelihood = |group: &[f64], eta: f64| {
            group
                .iter()
                .filter(|y| !y.is_nan())
                .map(|&y| Example::Mcmc.ln_likelihood(y, eta))
                .sum::<f64>()
                .exp()
        };
        let groups: Vec<Vec<f64>> = y
            .chunks(3)
            .map(|group| self.eta.cells.iter().map(|eta| likelihood(group, eta.0)).collect())
            .collect();
        let [mut intercept, mut sd, mut first] =
            [&self.intercept, &self.sd, &self.eta].map(|grid| vec![0.0; grid.cells.len()]);
        for (i, j, prior) in &self.cells {
            let others: f64 = groups[1..].iter().map(|group| crate::dense::dot(group, prior)).product();
            for (k, (likelihood, prior)) in groups[0].iter().zip(prior).enumerate() {
                let mass = self.intercept.cells[*i].1 * self.sd.cells[*j].1 * others * likelihood * prior;
                (intercept[*i], sd[*j], first[k]) = (intercept[*i] + mass, sd[*j] + mass, first[k] + mass);
            }
        }
        [intercept, sd, first]
    }

    pub fn ln_evidence(&self, y: &[f64]) -> f64 {
        self.masses(y)[0].iter().sum::<f64>().ln()
    }
}

#[test]
fn quadrature_and_mcmc_match_brute_force() {
    let grid = BruteForce::new();
    let [intercept, sd, first] = grid.masses(&OUTCOMES);
    for example in [Example::Quadrature, Example::Mcmc] {
        let posterior = example.fit();
        assert_evidence(&posterior, grid.ln_evidence(&OUTCOMES), EVIDENCE_ACCURACY, &format!("{example:?}"));
        for (name, found, exact) in [
            ("Intercept", posterior.parameter("Intercept").unwrap(), grid.intercept.summarise(&intercept)),
            ("g.sd", posterior.parameter("g.sd").unwrap(), grid.sd.summarise(&sd)),
            ("row 1", *posterior.predictor()[0].1, grid.eta.summarise(&first)),
        ] {
            assert_near(&found, &exact, ACCURACY, &format!("{example:?}, {name}"));
        }
    }
}

#[test]
fn the_fast_method_warns_when_it_is_forced() {
    let options = Options { method: Method::Laplace, ..Options::default() };
    let posterior = Example::Quadrature.model(&OUTCOMES).fit(options).unwrap();
    let verdict = posterior.verdict();
    assert_eq!((verdict.route, verdict.reliable), (Route::Approximation, false));
    assert!(verdict.text.starts_with("NOT RELIABLE") && verdict.text.contains("`auto`"), "{}", verdict.text);
}
