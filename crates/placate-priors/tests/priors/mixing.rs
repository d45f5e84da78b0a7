//! The interpolated BYM2 distance against sums over eigenvalues.

use placate_priors::{Prior, Spectrum};

use crate::{
    assert_near, assert_relative,
    graphs::{Graph, kind},
    prior,
};

/// Compares the prior with P(φ < ½) = ¾ with the one built here from the exact distance.
fn check(graph: &Graph, spectrum: &impl Spectrum, tolerance: f64, name: &str) {
    let prior = prior("P(phi < 0.5) = 3/4", &kind(spectrum));
    let (half, reach) = (graph.distance(0.5).0, graph.distance(1.0).0);
    let cdf = |rate: f64, d: f64| (-rate * d).exp_m1() / (-rate * reach).exp_m1();
    let bisect = |(low, high): (f64, f64), _| {
        let middle = low.midpoint(high);
        if cdf(middle, half) < 0.75 { (middle, high) } else { (low, middle) }
    };
    let rate = (0..100).fold((0.0, 2.0 / half), bisect).0;
    for logit in -50..=50 {
        let phi = 1.0 / (1.0 + (-0.5 * f64::from(logit)).exp());
        let (d, slope) = graph.distance(phi);
        let density = rate * (-rate * d).exp() * slope / -(-rate * reach).exp_m1();
        assert_near(prior.ln_pdf(phi), density.ln(), tolerance, (name, phi));
        assert_relative(prior.cdf(phi), cdf(rate, d), tolerance, (name, phi));
    }
}

#[test]
fn matches_the_eigenvalues_from_two_nodes_up() {
    let small = ["path:2", "path:3", "cycle:3", "cycle:4", "lattice:2x2", "path:2+path:1", "path:2+path:2"];
    let larger =
        ["complete:5", "complete:500", "path:30", "cycle:50", "lattice:20x30", "complete:40+path:12"];
    for name in small.into_iter().chain(larger) {
        let graph = Graph::new(name);
        check(&graph, &graph, 1e-5, name);
    }
}

/// A spectrum as sparse algebra sees it: the largest eigenvalue too low, and an absolute error in d².
struct Rough<'a> {
    graph: &'a Graph,
    error: f64,
}

impl Spectrum for Rough<'_> {
    fn largest(&self) -> f64 {
        0.7 * self.graph.largest()
    }

    fn smallest(&self) -> f64 {
        self.graph.smallest()
    }

    fn squared_distance(&self, phis: &[f64]) -> Vec<f64> {
        let exact = self.graph.squared_distance(phis);
        exact.iter().zip([-1.0, 1.0].iter().cycle()).map(|(d2, sign)| d2 + sign * self.error).collect()
    }
}

#[test]
fn tolerates_rounding_error_and_a_rough_largest_eigenvalue() {
    for name in ["path:2", "cycle:3", "complete:30", "lattice:10x10"] {
        let graph = Graph::new(name);
        check(&graph, &Rough { graph: &graph, error: 1e-13 }, 1e-5, name);
    }
}

#[test]
fn stays_a_distribution_when_rounding_error_swamps_the_first_nodes() {
    let graph = Graph::new("complete:2000");
    let prior = prior("P(phi < 0.5) = 3/4", &kind(&Rough { graph: &graph, error: 1e-8 }));
    let points: Vec<_> = (-50..=50).map(|z| prior.from_normal(0.1 * f64::from(z))).collect();
    assert!(points.windows(2).all(|pair| pair[0].0 < pair[1].0 && pair[0].1 > 0.0));
    assert_near(prior.cdf(0.5), 0.75, 1e-12, "the statement");
}

#[test]
fn the_default_is_raised_only_where_two_thirds_cannot_be_met() {
    // With one dominant eigenvalue d grows like √φ, and d(½)/d(1) approaches 1/√2.
    let mut dominated = Graph::new("path:3");
    dominated.gammas.push(1e4);
    for (graph, probability) in [(Graph::new("lattice:5x5"), "2/3"), (dominated, "3/4")] {
        assert_eq!(graph.distance(0.5).0 / graph.distance(1.0).0 < 2.0 / 3.0, probability == "2/3");
        let kind = kind(&graph);
        let statement = kind.default_statement("area.phi", 1.0);
        assert_eq!(statement.text(), format!("P(area.phi < 0.5) = {probability}"));
        assert!(Prior::new(&statement, &kind).is_ok());
    }
}
