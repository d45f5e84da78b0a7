//! Products of terms.

use super::{FIRST, FITTED, Row, SECOND, TIMES, assert_process, assert_rows, effect};
use crate::AREAS;
use crate::dense::{besag, matrix, walk};

const BESAG: &str = "besag(area, graph='map')";

/// rw2 with sd 0.7, and a trend with sd 0.3.
fn second_order() -> impl Fn(Row, Row) -> f64 {
    let (curve, time) =
        (walk(TIMES, &SECOND, false), |row: Row| (row.t as f64 - 6.0) / (80.0f64 / 12.0).sqrt());
    move |a, b| 0.49 * curve[a.t - 2][b.t - 2] + 0.09 * time(a) * time(b)
}

#[test]
fn knorr_helds_four_types_are_kronecker_products() {
    let identity = |size| matrix(size, |i, j| f64::from(i == j));
    for (area, space) in [("iid(area)", identity(AREAS)), (BESAG, besag())] {
        for (t, time) in [("iid(t)", identity(TIMES)), ("rw1(t)", walk(TIMES, &FIRST, false))] {
            let covariance = |a: Row, b: Row| 0.49 * space[a.area][b.area] * time[a.t - 2][b.t - 2];
            let posterior = assert_process(&format!("{area}:{t}"), &["area:t.sd = 0.7"], FITTED, covariance);
            assert_rows(&posterior, |row| effect(&posterior, "area:t", &format!("{}:{}", row.area, row.t)));
            assert_process(&format!("{t}:{area}"), &["t:area.sd = 0.7"], FITTED, covariance);
        }
    }
}

#[test]
fn a_second_order_walk_keeps_a_trend_for_each_level() {
    let (space, time) = (besag(), second_order());
    let fixed = ["p.sd = 0.7", "p.trend.sd = 0.3"];
    assert_process(&format!("{BESAG}:rw2(t, name='p')"), &fixed, FITTED, |a, b| {
        space[a.area][b.area] * time(a, b)
    });
    assert_process("iid(g):rw2(t, name='p')", &fixed, FITTED, |a, b| f64::from(a.g == b.g) * time(a, b));
    let space = walk(AREAS, &FIRST, false);
    assert_process("rw1(area):rw2(t, name='p')", &fixed, FITTED, |a, b| space[a.area][b.area] * time(a, b));
}

#[test]
fn a_field_follows_an_autoregression() {
    let space = besag();
    let fixed = ["area:t.sd = 0.7", "area:t.phi = 0.6", "area:t.rho = 0.8"];
    assert_process("bym2(area, graph='map'):ar1(t)", &fixed, usize::MAX, |a, b| {
        let mixed = 0.6 * space[a.area][b.area] + 0.4 * f64::from(a.area == b.area);
        0.49 * mixed * 0.8f64.powi(a.t.abs_diff(b.t) as i32)
    });
}

#[test]
fn three_parts_multiply_and_shared_names_take_their_column() {
    let (space, fixed) = (besag(), ["p.sd = 0.7", "p.t.rho = 0.8", "p.g.rho = -0.3"]);
    assert_process(&format!("ar1(t, name='p'):{BESAG}:ar1(g)"), &fixed, usize::MAX, |a, b| {
        let steps = |a: usize, b: usize| a.abs_diff(b) as i32;
        0.49 * space[a.area][b.area] * 0.8f64.powi(steps(a.t, b.t)) * (-0.3f64).powi(steps(a.g, b.g))
    });
}
