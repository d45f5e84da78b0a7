//! Seeded random statements.

use placate_priors::{Kind, Prior, Statement};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use crate::prior;

const PIECES: [&str; 30] = [
    "P(",
    "abs(",
    "(",
    ")",
    "[",
    "]",
    "`",
    "|",
    ">",
    "<",
    "≥",
    "=",
    "~",
    " or ",
    " ",
    ",",
    "/",
    "%",
    "−",
    "-",
    "0",
    "1",
    "0.5",
    "1e308",
    "x",
    "é",
    "g.precision",
    "gamma(",
    "normal(",
    ") = 0.5",
];
const KINDS: [Kind; 4] = [Kind::Sd, Kind::Precision, Kind::Correlation, Kind::Overdispersion];

fn magnitude(decades: f64) -> impl Strategy<Value = f64> {
    (-decades..decades).prop_map(|power| 10_f64.powf(power))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_read_or_refused_with_a_valid_span(
        text in prop_oneof![".*", prop::collection::vec(select(&PIECES[..]), 0..9).prop_map(|p| p.concat())],
    ) {
        let span = Statement::parse(&text).map_or_else(|error| error.span.unwrap(), |s| s.parameter_span());
        prop_assert!(text.get(span).is_some());
    }

    #[test]
    fn a_quoted_name_may_hold_anything(
        name in "[a-zP0-9 <>=~()|,.%\\[\\]é]{1,12}",
        form in select(&["P(@ > 1) = 0.1", "P(abs(@) >= 1) = 1%", "@ ~ normal(0, 1)", "@ = 2", "P(@ > 2 or @ < 1) = 0.1"][..]),
    ) {
        let statement = Statement::parse(&form.replace('@', &format!("`{name}`"))).unwrap();
        prop_assert_eq!(statement.parameter(), name);
    }

    #[test]
    fn whatever_is_accepted_gives_finite_increasing_values(
        form in select(&[
            "P(x > A) = Q", "P(x < A) = Q", "P(abs(x) > A) = Q", "P(precision < A) = Q", "x ~ gamma(A, B)",
            "precision ~ gamma(A, B)", "x ~ half_t(A, B)", "x ~ half_normal(A)", "x ~ beta(A, B)",
            "variance ~ lognormal(A, B)", "variance ~ uniform(A, B)",
        ][..]),
        kind in select(&KINDS[..]),
        (a, b, odds) in (magnitude(6.0), magnitude(6.0), magnitude(9.0)),
        z in prop_oneof![-5.0..5.0, -600.0..600.0],
    ) {
        let text = form.replace('A', &a.to_string()).replace('B', &b.to_string());
        let text = text.replace('Q', &(odds / (1.0 + odds)).to_string());
        if let Ok(prior) = Statement::parse(&text).and_then(|statement| Prior::new(&statement, &kind)) {
            let (x, slope) = prior.from_normal(z);
            prop_assert!(x.is_finite() && slope.is_finite() && slope >= 0.0);
            prop_assert!(x <= prior.from_normal(z + 0.1).0);
            prop_assert!(!prior.to_normal(x).is_nan() && !prior.ln_pdf(x).is_nan());
        }
    }

    #[test]
    fn an_sd_prior_is_exponential_on_every_scale(u in magnitude(30.0), alpha in 0.001..0.999_f64, p in 0.001..0.999_f64) {
        let expected = u * (-p).ln_1p() / alpha.ln();
        for event in [format!("sd > {u}"), format!("variance > {}", u * u), format!("g.precision < {}", u.powi(-2))] {
            let actual = prior(&format!("P({event}) = {alpha}"), &Kind::Sd).quantile(p);
            prop_assert!((actual / expected - 1.0).abs() < 1e-12);
        }
    }
}
