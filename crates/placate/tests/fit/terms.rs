//! Each term under the Gaussian family, where the posterior given the hyperparameters has a closed form.

use std::f64::consts::TAU;

use placate::{Posterior, Summary};
use rand::RngExt;

use crate::dense::{Matrix, besag, cholesky, dot, forward, matrix, walk};
use crate::grid::{Grid, normal_cdf, phi_cdf, summary, truncated_exponential};
use crate::{ACCURACY, AREAS, EVIDENCE_ACCURACY, assert_evidence, assert_near, fit, normals, seeded, table};

const ROWS: usize = 24;
/// The sd of the noise.
const NOISE: f64 = 0.5;

/// Simulated rows, each at one of a term's nodes.
struct Case {
    term: &'static str,
    nodes: Vec<usize>,
    t: Vec<f64>,
    x: Vec<f64>,
    y: Vec<f64>,
}

/// The log marginal likelihood, and the mean and sd of the coefficients, the effects and the rows.
type Exact = (f64, Vec<(f64, f64)>);

impl Case {
    /// The rows visit each of `seen`, and a node's value in the data is `first + step * node`.
    fn new(term: &'static str, seen: &[usize], (first, step): (f64, f64), seed: u64) -> Self {
        let rng = &mut seeded(seed);
        let mut nodes = seen.to_vec();
        nodes.resize_with(ROWS, || seen[rng.random_range(0..seen.len())]);
        let (x, noise) = (normals(ROWS, rng), normals(ROWS, rng));
        let y = (0..ROWS)
            .map(|i| 1.0 + 0.5 * x[i] + 0.7 * (0.7 * nodes[i] as f64).sin() + NOISE * noise[i])
            .collect();
        Self { term, t: nodes.iter().map(|&node| first + step * node as f64).collect(), nodes, x, y }
    }

    fn fit(&self, priors: &[&str]) -> Posterior {
        let priors = [&["Intercept ~ normal(2, 3)", "x ~ normal(0, 1)"], priors].concat();
        let data = table(&[("y", &self.y), ("x", &self.x), ("t", &self.t)]);
        fit(&format!("y ~ x + {}", self.term), "gaussian", &priors, &data)
    }

    fn exact(&self, effects: &Matrix, noise: f64) -> Exact {
        let Self { nodes, x, y, .. } = self;
        let rows = matrix(ROWS, |i, j| 9.0 + x[i] * x[j] + effects[nodes[i]][nodes[j]]);
        let factor = cholesky(&matrix(ROWS, |i, j| rows[i][j] + f64::from(i == j) * noise * noise));
        let white = forward(&factor, &y.iter().map(|y| y - 2.0).collect::<Vec<_>>());
        let condition = |mean: f64, variance: f64, with_rows: &[f64]| {
            let solved = forward(&factor, with_rows);
            (mean + dot(&solved, &white), (variance - dot(&solved, &solved)).sqrt())
        };
        let mut marginals = vec![condition(2.0, 9.0, &[9.0; ROWS]), condition(0.0, 1.0, x)];
        for (node, row) in effects.iter().enumerate() {
            marginals.push(condition(
                0.0,
                row[node],
                &nodes.iter().map(|&other| row[other]).collect::<Vec<_>>(),
            ));
        }
        marginals.extend(rows.iter().enumerate().map(|(i, row)| condition(2.0, row[i], row)));
        let ln_det: f64 = (0..ROWS).map(|i| 2.0 * factor[i][i].ln()).sum();
        (-0.5 * (dot(&white, &white) + ln_det + ROWS as f64 * TAU.ln()), marginals)
    }

    /// Compares with a mixture whose weights sum to 1.
    fn assert_mixture(&self, posterior: &Posterior, mixture: &[Exact], tolerance: f64) {
        let mut found: Vec<Summary> = posterior.coefficients().map(|(_, summary)| summary).collect();
        found.extend(posterior.effects().flat_map(|effects| effects.summaries));
        found.extend(posterior.predictor().into_iter().map(|(_, summary)| summary));
        assert_eq!(found.len(), mixture[0].1.len(), "{}", self.term);
        for (k, found) in found.iter().enumerate() {
            let expect = |f: &dyn Fn(f64, f64) -> f64| -> f64 {
                mixture.iter().map(|(weight, marginals)| weight * f(marginals[k].0, marginals[k].1)).sum()
            };
            let cdf = |x: f64| expect(&|mean, sd| normal_cdf((x - mean) / sd));
            let exact = summary(expect(&|mean, _| mean), expect(&|mean, sd| mean * mean + sd * sd), cdf);
            assert_near(found, &exact, tolerance, &format!("{}, marginal {k}", self.term));
        }
    }

    /// With every hyperparameter fixed, `t.sd` at 0.7, the fit is exact.
    fn assert_conditional(&self, fixed: &[&str], effects: &Matrix) {
        let posterior = self.fit(&[&["t.sd = 0.7", "family.sd = 0.5"], fixed].concat());
        let (ln_evidence, marginals) = self.exact(effects, NOISE);
        assert_evidence(&posterior, ln_evidence, 1e-6, self.term);
        self.assert_mixture(&posterior, &[(1.0, marginals)], 1e-3);
    }

    /// Integrates over `t.sd` and one `other` hyperparameter.
    fn assert_integrated(
        &self,
        priors: &[&str],
        (name, other): (&str, Grid),
        exact: impl Fn(f64, f64) -> Exact,
    ) {
        let posterior = self.fit(&[&["P(t.sd > 1) = 0.01"], priors].concat());
        let sds = Grid::sd(80);
        let (mut mixture, mut masses) = (Vec::new(), [&sds, &other].map(|grid| vec![0.0; grid.cells.len()]));
        for (i, &(sd, sd_mass)) in sds.cells.iter().enumerate() {
            for (j, &(value, mass)) in other.cells.iter().enumerate() {
                let (ln_evidence, marginals) = exact(sd, value);
                let weight = sd_mass * mass * ln_evidence.exp();
                masses[0][i] += weight;
                masses[1][j] += weight;
                mixture.push((weight, marginals));
            }
        }
        let total: f64 = masses[0].iter().sum();
        mixture.iter_mut().for_each(|(weight, _)| *weight /= total);
        mixture.retain(|(weight, _)| *weight > 1e-7);
        assert_evidence(&posterior, total.ln(), EVIDENCE_ACCURACY, self.term);
        for ((name, grid), masses) in [("t.sd", sds), (name, other)].iter().zip(&masses) {
            let what = format!("{}, {name}", self.term);
            assert_near(&posterior.parameter(name).unwrap(), &grid.summarise(masses), ACCURACY, &what);
        }
        self.assert_mixture(&posterior, &mixture, ACCURACY);
    }

    /// For a term whose only hyperparameter is its sd.
    fn assert_scaled(&self, effects: impl Fn(f64) -> Matrix) {
        self.assert_conditional(&[], &effects(0.7));
        let noise = Grid::new(80, |u| 0.1 + 1.5 * u * u, |sd| 1.0 - 0.01f64.powf(sd));
        let exact = |sd, noise| self.exact(&effects(sd), noise);
        self.assert_integrated(&["P(family.sd > 1) = 0.01"], ("family.sd", noise), exact);
    }

    /// For a term with a second hyperparameter.
    fn assert_shaped(&self, name: &str, prior: &str, grid: Grid, effects: impl Fn(f64, f64) -> Matrix) {
        self.assert_conditional(&[&format!("{name} = 0.6")], &effects(0.7, 0.6));
        let exact = |sd, value| self.exact(&effects(sd, value), NOISE);
        self.assert_integrated(&[prior, "family.sd = 0.5"], (name, grid), exact);
    }
}

/// Ten of twelve nodes.
const WITH_GAPS: [usize; 10] = [0, 1, 2, 3, 6, 7, 8, 9, 10, 11];
const FIRST: [f64; 2] = [-1.0, 1.0];
const SECOND: [f64; 3] = [1.0, -2.0, 1.0];

fn times_variance(unit: Matrix) -> impl Fn(f64) -> Matrix {
    move |sd| matrix(unit.len(), |i, j| sd * sd * unit[i][j])
}

fn autoregression(sd: f64, rho: f64) -> Matrix {
    matrix(12, |i, j| sd * sd * rho.powi(i.abs_diff(j) as i32))
}

#[test]
fn groups_are_independent() {
    let identity = matrix(5, |i, j| f64::from(i == j));
    Case::new("(1 | t)", &[0, 1, 2, 3, 4], (1.0, 1.0), 1).assert_scaled(times_variance(identity));
}

#[test]
fn rw1_is_scaled_and_follows_the_values_across_gaps() {
    Case::new("rw1(t)", &WITH_GAPS, (1950.0, 5.0), 2).assert_scaled(times_variance(walk(12, &FIRST, false)));
}

#[test]
fn rw2_keeps_its_trend_under_a_wide_prior() {
    let (case, curve) = (Case::new("rw2(t)", &WITH_GAPS, (-0.3, 0.1), 3), walk(12, &SECOND, false));
    let variance = dot(&case.y, &case.y) / ROWS as f64 - (case.y.iter().sum::<f64>() / ROWS as f64).powi(2);
    let time = |node: usize| (node as f64 - 5.5) / (143.0f64 / 12.0).sqrt();
    case.assert_scaled(|sd| matrix(12, |i, j| sd * sd * curve[i][j] + 900.0 * variance * time(i) * time(j)));
}

#[test]
fn a_cycle_spans_its_values_or_its_period() {
    Case::new("rw1(t, cyclic=true)", &WITH_GAPS, (1.0, 1.0), 4)
        .assert_scaled(times_variance(walk(12, &FIRST, true)));
    Case::new("rw2(t, cyclic=true, period=30)", &WITH_GAPS, (0.0, 2.0), 5)
        .assert_scaled(times_variance(walk(15, &SECOND, true)));
}

#[test]
fn ar1_shrinks_towards_independence() {
    let distance = |rho: f64| (-(-rho * rho).ln_1p()).sqrt();
    let cdf = |rho: f64| 0.5 + 0.5 * rho.signum() * (1.0 - 0.5f64.powf(distance(rho) / distance(0.5)));
    let case = Case::new("ar1(t)", &WITH_GAPS, (2001.0, 1.0), 6);
    case.assert_shaped("t.rho", "P(abs(t.rho) > 0.5) = 0.5", Grid::bounded(-1.0, cdf), autoregression);
}

#[test]
fn ar1_shrinks_towards_no_change() {
    let nearer = truncated_exponential(2f64.sqrt(), 1.0, 0.9);
    let grid = Grid::bounded(-1.0, |rho| 1.0 - nearer((1.0 - rho).sqrt()));
    Case::new("ar1(t)", &WITH_GAPS, (2001.0, 1.0), 7).assert_shaped(
        "t.rho",
        "P(t.rho > 0) = 0.9",
        grid,
        autoregression,
    );
}

#[test]
fn months_rounded_to_decimals_are_whole_steps() {
    for places in [100.0, 1000.0] {
        let mut case = Case::new("ar1(t)", &WITH_GAPS, (2001.0, 1.0 / 12.0), 8);
        case.t.iter_mut().for_each(|t| *t = (*t * places).round() / places);
        case.assert_conditional(&["t.rho = 0.6"], &autoregression(0.7, 0.6));
    }
}

#[test]
fn besag_is_scaled_in_each_part_and_leaves_islands_independent() {
    Case::new("besag(t, graph='map')", &WITH_GAPS, (0.0, 1.0), 9).assert_scaled(times_variance(besag()));
}

#[test]
fn bym2_mixes_besag_with_independent_effects() {
    let (case, spatial) = (Case::new("bym2(t, graph='map')", &WITH_GAPS, (0.0, 1.0), 10), besag());
    let effects = |sd: f64, phi: f64| {
        matrix(AREAS, |i, j| sd * sd * (phi * spatial[i][j] + (1.0 - phi) * f64::from(i == j)))
    };
    case.assert_shaped("t.phi", "P(t.phi < 0.5) = 2/3", Grid::bounded(0.0, phi_cdf(2.0 / 3.0)), effects);
}

#[test]
fn the_prior_on_phi_agrees_with_the_graphs_eigenvalues() {
    let case = Case::new("bym2(t, graph='map')", &WITH_GAPS, (0.0, 1.0), 11);
    for chance in [0.6, 0.9] {
        // Under so much noise the posterior is the prior.
        let posterior = case.fit(&["family.sd = 1000", "t.sd = 1", &format!("P(t.phi < 0.5) = {chance}")]);
        let grid = Grid::bounded(0.0, phi_cdf(chance));
        let prior = grid.summarise(&grid.cells.iter().map(|cell| cell.1).collect::<Vec<_>>());
        assert_near(&posterior.parameter("t.phi").unwrap(), &prior, 0.02, "phi");
    }
}
