//! Rules for expectations under a standard normal.

use std::borrow::Cow;
use std::sync::LazyLock;

use faer::{Mat, Side};

use super::Real;

/// A node u and the log of its weight.
pub type Node = (f64, f64);

/// A rule for E f(u), where f changes over distances of about 1/`roughness`, as a likelihood in η
/// does over a marginal whose sd is `roughness`. Moments up to the third are good to about 1e-5.
/// The first node is the most central.
pub fn normal_rule(roughness: f64) -> Cow<'static, [Node]> {
    const HERMITE: [(f64, usize); 4] = [(0.05, 4), (0.15, 5), (0.35, 8), (0.6, 12)];
    static RULES: LazyLock<[Vec<Node>; 4]> = LazyLock::new(|| HERMITE.map(|(_, count)| gauss_hermite(count)));
    match HERMITE.iter().position(|&(limit, _)| roughness <= limit) {
        Some(index) => Cow::Borrowed(&RULES[index]),
        None => Cow::Owned(trapezoid(roughness)),
    }
}

/// As [`normal_rule`], where only the mean of a smooth function is wanted, which needs fewer nodes.
pub fn mean_rule(roughness: f64) -> Cow<'static, [Node]> {
    static RULES: LazyLock<[Vec<Node>; 2]> = LazyLock::new(|| [2, 3].map(gauss_hermite));
    [0.05, 0.15]
        .iter()
        .position(|&limit| roughness <= limit)
        .map_or_else(|| normal_rule(roughness), |index| Cow::Borrowed(&RULES[index]))
}

/// Golub and Welsch: the nodes are the eigenvalues of the polynomials' recurrence.
fn gauss_hermite(count: usize) -> Vec<Node> {
    let recurrence = Mat::from_fn(count, count, |i, j| if i == j + 1 { (i as f64).sqrt() } else { 0.0 });
    let eigen = recurrence.self_adjoint_eigen(Side::Lower).expect("a small tridiagonal matrix");
    centre_first((0..count).map(|k| (eigen.S()[k], eigen.U()[(0, k)].powi(2).ln())).collect())
}

fn centre_first(mut nodes: Vec<Node>) -> Vec<Node> {
    nodes.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
    nodes
}

/// Even steps resolve a sharp edge wherever it lies, and converge geometrically on smooth integrands.
fn trapezoid(roughness: f64) -> Vec<Node> {
    const REACH: f64 = 8.0;
    // Few distinct rules, so that a small change in the roughness seldom changes the rule.
    let half = 12 << roughness.log2().ceil().clamp(0.0, 5.0) as u32;
    let step = REACH / f64::from(half);
    centre_first(
        (-half..=half).map(|k| f64::from(k) * step).map(|u| (u, u.ln_normal_pdf() + step.ln())).collect(),
    )
}
