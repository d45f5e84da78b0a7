//! `y ~ (1 | g)` in each family, against quadrature over the intercept, the sd and each group's effect.

use libm::lgamma;
use placate::Specification;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand_distr::{Beta, Binomial, Gamma, Poisson};

use crate::dense::dot;
use crate::grid::{Grid, normal_cdf};
use crate::{
    ACCURACY, EVIDENCE_ACCURACY, assert_evidence, assert_near, fit_specified, normals, seeded, table,
};

const GROUPS: usize = 5;
const ROWS_EACH: usize = 4;
const TRIALS: f64 = 3.0;
/// The intercept and the effects share this step, so that their sums lie on one grid too.
const STEP: f64 = 0.05;
const INTERCEPTS: usize = 140;
const EFFECTS: usize = 201;

type InverseLink = fn(f64) -> f64;
const LINKS: [(&str, InverseLink); 3] = [
    ("logit", |eta| 1.0 / (1.0 + (-eta).exp())),
    ("probit", normal_cdf),
    ("cloglog", |eta| -(-eta.exp()).exp_m1()),
];

fn centred(count: usize, sd: f64) -> Grid {
    Grid::new(count, |u| (u - 0.5) * count as f64 * STEP, |x| normal_cdf(x / sd))
}

fn simulate(seed: u64, draw: impl Fn(f64, &mut ChaCha8Rng) -> f64) -> Vec<f64> {
    let rng = &mut seeded(seed);
    let effects = normals(GROUPS, rng);
    (0..GROUPS * ROWS_EACH).map(|row| draw(0.6 * effects[row / ROWS_EACH] - 0.3, rng)).collect()
}

/// `hyper` names the family's hyperparameter, if it has one, with the mean of its logarithm's prior.
fn check(
    model: Specification,
    y: &[f64],
    hyper: Option<(&str, f64)>,
    ln_density: impl Fn(f64, f64, f64) -> f64,
) {
    let what = format!("{} {:?}", model.family, model.link);
    let mut model = model.prior("Intercept ~ normal(0, 1)").prior("P(g.sd > 1) = 0.01");
    model.priors.extend(hyper.map(|(name, mean)| format!("{name} ~ lognormal({mean}, 0.5)")));
    let g: Vec<f64> = (0..y.len()).map(|row| (row / ROWS_EACH) as f64).collect();
    let posterior = fit_specified(&model, &table(&[("y", y), ("g", &g), ("n", &vec![TRIALS; y.len()])]));

    let shapes = match hyper {
        Some((_, mean)) => {
            Grid::new(40, |u| (mean + 4.0 * u - 2.0).exp(), |x| normal_cdf((x.ln() - mean) / 0.5))
        }
        None => Grid::new(1, |u| u, |u| u),
    };
    let (intercepts, sds, effects) = (centred(INTERCEPTS, 1.0), Grid::sd(50), centred(EFFECTS, 1.0));
    let etas = centred(INTERCEPTS + EFFECTS - 1, 1.0);
    let [mut on_shape, mut on_sd, mut on_intercept] =
        [&shapes, &sds, &intercepts].map(|grid| vec![0.0; grid.cells.len()]);
    let mut on_effect = vec![[0.0; EFFECTS]; GROUPS];
    for (h, &(shape, shape_mass)) in shapes.cells.iter().enumerate() {
        let likelihood =
            |group: &[f64], eta: f64| group.iter().map(|&y| ln_density(y, eta, shape)).sum::<f64>().exp();
        let likelihoods: Vec<Vec<f64>> = y
            .chunks(ROWS_EACH)
            .map(|group| etas.cells.iter().map(|cell| likelihood(group, cell.0)).collect())
            .collect();
        for (s, &(sd, sd_mass)) in sds.cells.iter().enumerate() {
            let prior: Vec<f64> = centred(EFFECTS, sd).cells.iter().map(|cell| cell.1).collect();
            for (b, &(_, mass)) in intercepts.cells.iter().enumerate() {
                let integrals: Vec<f64> = likelihoods.iter().map(|group| dot(&prior, &group[b..])).collect();
                let weight = shape_mass * sd_mass * mass * integrals.iter().product::<f64>();
                on_shape[h] += weight;
                on_sd[s] += weight;
                on_intercept[b] += weight;
                for group in (0..GROUPS).filter(|_| weight > 0.0) {
                    let others = weight / integrals[group];
                    let cells = on_effect[group].iter_mut().zip(prior.iter().zip(&likelihoods[group][b..]));
                    cells.for_each(|(mass, (prior, likelihood))| *mass += others * prior * likelihood);
                }
            }
        }
    }

    assert_evidence(&posterior, on_sd.iter().sum::<f64>().ln(), EVIDENCE_ACCURACY, &what);
    let parameters = [("Intercept", &intercepts, &on_intercept), ("g.sd", &sds, &on_sd)];
    for (name, grid, masses) in
        parameters.into_iter().chain(hyper.map(|(name, _)| (name, &shapes, &on_shape)))
    {
        assert_near(
            &posterior.parameter(name).unwrap(),
            &grid.summarise(masses),
            ACCURACY,
            &format!("{what}, {name}"),
        );
    }
    let found = posterior.effects().next().unwrap().summaries;
    for (group, masses) in on_effect.iter().enumerate() {
        assert_near(&found[group], &effects.summarise(masses), ACCURACY, &format!("{what}, group {group}"));
    }
}

fn linked(formula: &str, family: &str, link: &str) -> Specification {
    Specification { link: Some(link.to_owned()), ..Specification::new(formula, family) }
}

#[test]
fn poisson_agrees_with_quadrature() {
    for seed in 0..3 {
        let y = simulate(seed, |eta, rng| rng.sample(Poisson::new(eta.exp()).unwrap()));
        check(Specification::new("y ~ (1 | g)", "poisson"), &y, None, |y, eta, _| {
            y * eta - eta.exp() - lgamma(y + 1.0)
        });
    }
}

#[test]
fn negative_binomial_agrees_with_quadrature() {
    let y = simulate(3, |eta, rng| {
        let frailty = rng.sample(Gamma::new(2.0, 0.5).unwrap());
        rng.sample(Poisson::new(3.0 * frailty * eta.exp()).unwrap())
    });
    let model = Specification::new("y ~ offset(log(n)) + (1 | g)", "negbinomial");
    check(model, &y, Some(("family.overdispersion", -0.7)), |y, eta, overdispersion| {
        let (size, mean) = (1.0 / overdispersion, TRIALS * eta.exp());
        lgamma(y + size) - lgamma(size) - lgamma(y + 1.0) + size * size.ln() + y * mean.ln()
            - (size + y) * (size + mean).ln()
    });
}

#[test]
fn binomial_agrees_with_quadrature_under_each_link() {
    for ((link, inverse), seed) in LINKS.into_iter().zip(4..) {
        let y =
            simulate(seed, |eta, rng| rng.sample(Binomial::new(TRIALS as u64, inverse(eta)).unwrap()) as f64);
        check(linked("y | trials(n) ~ (1 | g)", "binomial", link), &y, None, |y, eta, _| {
            let ln_choose = lgamma(TRIALS + 1.0) - lgamma(y + 1.0) - lgamma(TRIALS - y + 1.0);
            ln_choose + (inverse(eta).powf(y) * (1.0 - inverse(eta)).powf(TRIALS - y)).ln()
        });
    }
}

#[test]
fn beta_agrees_with_quadrature_under_each_link() {
    for ((link, inverse), seed) in LINKS.into_iter().zip(7..) {
        let shapes = |eta: f64, precision: f64| (inverse(eta) * precision, (1.0 - inverse(eta)) * precision);
        let y =
            simulate(seed, |eta, rng| rng.sample(Beta::new(shapes(eta, 8.0).0, shapes(eta, 8.0).1).unwrap()));
        check(
            linked("y ~ (1 | g)", "beta", link),
            &y,
            Some(("family.precision", 2.0)),
            |y, eta, precision| {
                let (a, b) = shapes(eta, precision);
                lgamma(precision) - lgamma(a) - lgamma(b) + (a - 1.0) * y.ln() + (b - 1.0) * (-y).ln_1p()
            },
        );
    }
}
