//! What holds for all inputs, on a fixed sample of them.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::{dense, design, table};
use crate::data::Table;
use crate::formula::Formula;

fn sample() -> Table {
    table(&["a: p q r p q r q p", "b: u u u v v v v u", "x: 1 2 3 4 5 6 7 8", "z: 0 -1 2 0.5 9 3 3 1"])
}

/// Right-hand sides that are well bracketed, and so get past the parser, but need not make sense.
fn nested() -> impl Strategy<Value = String> {
    let leaves = select(&["a", "b", "x", "z", "0", "1", "2", "pi", "'p'", "`x`", "TRUE"][..]);
    leaves.prop_map(String::from).prop_recursive(4, 16, 2, |inner| {
        let operators = select(&["+", "-", "*", "/", ":", "^", "|", "||", "==", "<"][..]);
        let wrappers = select(&["", "-", "I", "log", "factor", "scale", "offset", "rw1"][..]);
        prop_oneof![
            (inner.clone(), operators, inner.clone()).prop_map(|(left, op, right)| left + op + &right),
            (wrappers, inner).prop_map(|(name, inside)| format!("{name}({inside})")),
        ]
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 2_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_is_read_or_refused(text in "(y ~ )?([-+*/:^|~()=,.'\"`‘”− 01exé]|\\PC){0,12}") {
        if let Err(error) = Formula::parse(&text) {
            prop_assert!(error.is_bad_input() && error.to_string().contains("help: "));
        }
    }

    #[test]
    fn any_formula_gives_finite_columns_or_is_refused(right in nested()) {
        match design(&right, &sample()) {
            Ok(columns) => prop_assert!(columns.iter().flat_map(|column| dense(column, 8)).all(f64::is_finite)),
            Err(error) => prop_assert!(error.is_bad_input() && error.to_string().contains("help: ")),
        }
    }

    #[test]
    fn shuffling_the_rows_shuffles_the_design(
        right in select(&["a*b*x", "0 + a/z", "scale(x):b + factor(z)", "(a + b + log(x))^2"][..]),
        order in Just((0..8).collect::<Vec<usize>>()).prop_shuffle(),
    ) {
        let (before, after) = (design(right, &sample())?, design(right, &sample().select(&order))?);
        prop_assert_eq!(before.len(), after.len());
        for (before, after) in before.iter().zip(&after) {
            prop_assert_eq!(&before.name, &after.name);
            let (before, after) = (dense(before, 8), dense(after, 8));
            prop_assert!(order.iter().zip(after).all(|(&row, value)| (before[row] - value).abs() < 1e-12));
        }
    }
}
