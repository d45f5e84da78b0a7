//! What must hold of every continuous prior. A new entry in the catalogue adds a line to `examples`.

use placate_priors::{Claim, Custom, Event, Kind, Prior, Smoother, Split, Statement, normal};

use crate::{
    assert_near, assert_relative,
    graphs::{self, Graph},
    prior,
};

fn examples() -> Vec<(&'static str, Kind, Prior)> {
    let mixing = |name| graphs::kind(&Graph::new(name));
    let split = |base, shares: &[f64]| Kind::Share(Split::new(base, shares).unwrap());
    [
        ("P(sd > 1) = 0.01", Kind::Sd),
        ("P(sd < 1e-7) = 0.2", Kind::Sd),
        ("P(family.precision < 1) = 0.01", Kind::Precision),
        ("P(family.precision > 50) = 0.3", Kind::Precision),
        ("P(abs(rho) > 0.5) = 0.5", Kind::Correlation),
        ("P(abs(rho) < 0.2) = 0.9", Kind::Correlation),
        ("P(rho > 0.8 or rho < -0.3) = 0.2", Kind::Correlation),
        ("P(rho > 0) = 0.9", Kind::Correlation),
        ("P(rho < 0.5) = 0.4999", Kind::Correlation),
        ("P(x > 1) = 0.05", Kind::Overdispersion),
        ("P(phi < 0.5) = 2/3", mixing("lattice:5x5")),
        ("P(phi > 0.2) = 0.1", mixing("path:2")),
        ("P(phi < 0.5) = 3/4", mixing("path:3000")),
        ("P(dof < 10) = 0.5", Kind::Dof),
        ("P(abs(skewness) > 0.5) = 0.1", Kind::Skewness),
        ("P(hurst > 0.9) = 0.1", Kind::Hurst),
        ("P(shape > 2 or shape < 0.5) = 0.1", Kind::WeibullShape),
        ("P(shape > 2 or shape < 0.5) = 0.1", Kind::GammaShape),
        ("P(shape < 1) = 0.05", Kind::GammaShape),
        ("P(range < 100) = 0.05", Kind::Range { dimension: 1 }),
        ("P(range < 0.1) = 0.5", Kind::Range { dimension: 3 }),
        ("P(abs(pacf) > 0.5) = 0.3", Kind::PartialCorrelation { order: 3 }),
        ("P(rho > 0.5) = 0.05", Kind::Exchangeable { size: 5 }),
        ("P(abs(rho) > 0.2) = 0.1", Kind::Exchangeable { size: 4 }),
        ("P(share < 0.25) = 0.5", Kind::Share(Split::TOWARDS_FIRST)),
        ("P(share > 0.75) = 0.8", Kind::Share(Split::TOWARDS_SECOND)),
        ("P(share < 0.25) = 0.8", split(0.0, &[0.0, 0.0, 0.8, 0.8])),
        ("P(share > 0.75) = 0.6", split(1.0, &[0.1, 0.6, 0.9])),
        ("P(share > 0.6 or share < 0.1) = 0.1", split(0.3, &[0.2, 0.7, 1.0])),
        ("P(zero > 0.5) = 0.1", Kind::Probability),
        ("P(rho > 0.5) = 0.01", Kind::Intraclass),
        ("P(edf > 4) = 0.01", Kind::Edf(Smoother::new(2, &[0.1, 1.0, 5.0, 40.0]).unwrap().into())),
        (
            "P(x > 2) = 0.1",
            Kind::Custom(Custom::from_table(&[(1.0, 0.0), (2.0, 0.5), (5.0, 9.0)]).unwrap().into()),
        ),
        ("sd ~ half_normal(1)", Kind::Precision),
        ("dof ~ gamma(2, 0.1)", Kind::Dof),
        ("hurst ~ beta(2, 3)", Kind::Hurst),
        ("sd ~ half_normal(2)", Kind::Sd),
        ("sd ~ half_cauchy(25)", Kind::Sd),
        ("sd ~ half_t(3, 1)", Kind::Sd),
        ("sd ~ exponential(2)", Kind::Sd),
        ("sd ~ lognormal(-1, 2)", Kind::Sd),
        ("sd ~ uniform(0, 10)", Kind::Sd),
        ("g.precision ~ gamma(1, 5e-5)", Kind::Sd),
        ("g.precision ~ uniform(1, 4)", Kind::Sd),
        ("g.variance ~ half_cauchy(1)", Kind::Sd),
        ("family.precision ~ gamma(0.3, 0.1)", Kind::Precision),
        ("x ~ gamma(400, 20)", Kind::Overdispersion),
        ("rho ~ beta(2, 5)", Kind::Correlation),
        ("rho ~ uniform(-1, 1)", Kind::Correlation),
        ("phi ~ beta(0.5, 0.8)", mixing("path:4")),
    ]
    .into_iter()
    .map(|(text, kind)| (text, kind.clone(), prior(text, &kind)))
    .collect()
}

/// The mass between two points by the tanh-sinh rule, on the log scale where they are positive.
fn mass(prior: &Prior, from: f64, to: f64) -> f64 {
    let logarithmic = from > 0.0;
    let (a, b) = if logarithmic { (from.ln(), to.ln()) } else { (from, to) };
    let term = |i: i32| {
        let t = f64::from(i) / 64.0;
        let s = a.midpoint(b) + 0.5 * (b - a) * t.sinh().tanh();
        let ln_pdf = if logarithmic { prior.ln_pdf(s.exp()) + s } else { prior.ln_pdf(s) };
        ln_pdf.exp() * 0.5 * (b - a) * t.cosh() / t.sinh().cosh().powi(2) / 64.0
    };
    (-210..=210).map(term).sum()
}

#[test]
fn the_density_integrates_to_the_cdf() {
    // Some mass lies closer to an edge than a double can resolve, so the outermost slivers are left out.
    let cuts = [1e-3, 0.1, 0.5, 0.9, 0.999];
    for (text, _, prior) in examples() {
        for pair in cuts.windows(2) {
            let mass = mass(&prior, prior.quantile(pair[0]), prior.quantile(pair[1]));
            assert_near(mass, pair[1] - pair[0], 1e-6, (text, pair));
        }
    }
}

#[test]
fn the_total_mass_is_one() {
    for (text, _, prior) in examples() {
        // A double cannot resolve the sliver next to an edge other than zero, so the cdf gives its mass.
        let inside =
            |edge: f64, inwards: f64| edge.min(1e80) + inwards * if edge == 0.0 { 1e-80 } else { 1e-9 };
        let (low, high) = (inside(prior.quantile(0.0), 1.0), inside(prior.quantile(1.0), -1.0));
        let cuts = [0.0, 0.01, 0.5, 0.99, 1.0].map(|p| prior.quantile(p).clamp(low, high));
        let total: f64 = cuts.windows(2).map(|pair| mass(&prior, pair[0], pair[1])).sum();
        let slivers = prior.cdf(low) + 1.0 - prior.cdf(high);
        assert!(slivers < 0.01, "{text}");
        assert_near(total + slivers, 1.0, 1e-6, text);
    }
}

#[test]
fn every_default_is_met_and_every_pc_prior_leaves_room_for_its_base() {
    for (text, kind, prior) in examples() {
        assert!(Prior::new(&kind.default_statement("x", 2.0), &kind).is_ok(), "{kind:?}");
        if text.starts_with("P(") {
            assert_near(prior.overfitting(&kind, 1.0).unwrap().slope, 1.0, 5e-3, text);
        }
    }
}

#[test]
fn each_pc_prior_meets_its_statement() {
    for (text, _, prior) in examples() {
        let Claim::Chance { event, probability } = *Statement::parse(text).unwrap().claim() else { continue };
        let actual = match event {
            Event::Above(u) => 1.0 - prior.cdf(u),
            Event::Below(u) => prior.cdf(u),
            Event::Inside(low, high) => prior.cdf(high) - prior.cdf(low),
            Event::Outside(low, high) => 1.0 - prior.cdf(high) + prior.cdf(low),
        };
        assert_relative(actual, probability, 1e-12, text);
    }
}

#[test]
fn the_quantile_inverts_the_cdf() {
    for (text, _, prior) in examples() {
        for p in [0.01, 0.2, 0.5, 0.7, 0.99] {
            assert_relative(prior.cdf(prior.quantile(p)), p, 1e-10, text);
        }
        assert_eq!([0.0, 1.0].map(|p| prior.cdf(prior.quantile(p))), [0.0, 1.0], "{text}");
    }
}

#[test]
fn the_normal_map_has_the_derivative_that_it_reports() {
    for (text, _, prior) in examples() {
        for z in [-2.5, -1.0, -0.1, 0.3, 1.2, 2.5] {
            let change = |h: f64| prior.from_normal(z + h).0 - prior.from_normal(z - h).0;
            let (x, slope) = prior.from_normal(z);
            assert_relative(slope, (8.0 * change(1e-3) - change(2e-3)) / 12e-3, 1e-6, (text, z));
            assert_relative(prior.cdf(x), normal::cdf(z), 1e-9, (text, z));
        }
    }
}

#[test]
fn the_normal_map_is_increasing_finite_and_invertible_far_into_the_tails() {
    let check = |(text, kind, prior): (&str, Kind, Prior)| {
        let (low, high) = kind.support();
        let mut previous = low;
        for z in (-1500..=1500).map(|i| 0.5 * (0.005 * f64::from(i)).sinh()) {
            let (x, slope) = prior.from_normal(z);
            assert!(previous <= x && x <= high && x.is_finite(), "{text}: x = {x} at {z}");
            assert!(slope.is_finite() && slope >= 0.0, "{text}: slope {slope} at {z}");
            previous = x;
            if slope > 0.0 {
                // Next to an edge, the rounding of x itself limits what can be recovered.
                // A share is found as a step from its base, and so is rounded at the size of the base.
                let size = if let Kind::Share(split) = &kind { x.max(split.base()) } else { x.abs() };
                let tolerance = 1e-10 * z.abs().max(1.0) + 8.0 * f64::EPSILON * size / slope;
                assert_near(prior.to_normal(x), z, tolerance, text);
            }
        }
        for (z, p) in [(f64::NEG_INFINITY, 0.0), (f64::INFINITY, 1.0)] {
            assert_eq!(prior.from_normal(z), (prior.quantile(p).min(f64::MAX), 0.0), "{text}");
        }
    };
    // One thread for each example, so that a run shows every failure.
    std::thread::scope(|scope| {
        examples().into_iter().for_each(|example| _ = scope.spawn(move || check(example)))
    });
}

#[test]
fn a_two_sided_prior_is_regular_at_its_base() {
    // π(0) = λ/2, with λ = log 2/√log(4/3).
    let (prior, density) = (prior("P(abs(rho) > 0.5) = 0.5", &Kind::Correlation), 1.292_317_013 / 2.0);
    assert_relative(prior.ln_pdf(0.0).exp(), density, 1e-9, "density");
    assert_eq!(prior.from_normal(0.0).0, 0.0);
    assert_relative(prior.from_normal(0.0).1, normal::ln_pdf(0.0).exp() / density, 1e-9, "slope");
}
