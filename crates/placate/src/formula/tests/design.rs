//! Designs and values, expected by the rules of R's `model.matrix`.

use super::{dense, design, table};
use crate::data::{Column, Table};
use crate::formula::{Encoding, Formula, Values};

fn sample() -> Table {
    table(&[
        "a: p q r p q r",
        "b: u u u v v v",
        "x: 1 2 3 4 5 6",
        "k: 10 2 2 10 1 1",
        "t: TRUE FALSE TRUE TRUE FALSE TRUE",
    ])
}

fn values(right: &str) -> Vec<Vec<f64>> {
    design(right, &sample()).unwrap().iter().map(|column| dense(column, 6)).collect()
}

#[test]
fn factors_keep_every_level_only_where_a_margin_is_missing() {
    for (right, expected) in [
        ("a*b", "a[q] a[r] b[v] a[q]:b[v] a[r]:b[v]"),
        ("0 + a + b", "a[p] a[q] a[r] b[v]"),
        ("0 + x + b*a", "x b[u] b[v] a[q] a[r] b[v]:a[q] b[v]:a[r]"),
        ("a:b", "a[p]:b[u] a[q]:b[u] a[r]:b[u] a[p]:b[v] a[q]:b[v] a[r]:b[v]"),
        ("a/b", "a[q] a[r] a[p]:b[v] a[q]:b[v] a[r]:b[v]"),
        ("b + b:x", "b[v] b[u]:x b[v]:x"),
        ("x + b:x", "x x:b[v]"),
        ("b:x + a:x", "b[u]:x b[v]:x x:a[q] x:a[r]"),
        ("factor(k) + t", "k[2] k[10] t[TRUE]"),
        ("factor(k, ref=10) + factor(a, ref='q') + factor(t, ref=true)", "k[1] k[2] a[p] a[r] t[FALSE]"),
    ] {
        let names: Vec<String> =
            design(right, &sample()).unwrap().into_iter().map(|column| column.name).collect();
        assert_eq!(names.join(" "), expected, "{right}");
    }
}

#[test]
fn an_interaction_is_the_product_of_its_margins() {
    let columns = values("a*b*x");
    assert_eq!(columns[0], [0.0, 1.0, 0.0, 0.0, 1.0, 0.0]);
    assert_eq!(columns[5], [0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    assert_eq!(columns[6], [0.0, 2.0, 0.0, 0.0, 5.0, 0.0]);
    assert_eq!(columns[9], [0.0, 0.0, 0.0, 0.0, 5.0, 0.0]);
}

#[test]
fn only_the_contrasts_of_a_main_effect_are_marked() {
    let columns = design("0 + b + x*a", &sample()).unwrap();
    let marks: Vec<_> = columns.iter().map(|column| column.contrast_of).collect();
    assert_eq!(marks, [None, None, None, Some(2), Some(2), None, None]);
}

#[test]
fn arithmetic_has_the_precedence_of_r() {
    for (expr, expected) in [
        ("-x^2", -4.0),
        ("x^3^2", 512.0),
        ("x^-1", 0.5),
        ("8/x/2 - 1 - x", -1.0),
        ("x + 1 >= 3", 1.0),
        ("('q' == a) + (b != 'u') + (t == FALSE)", 2.0),
        ("cos(pi*x) + logit(2/(x + 2)) + log2(x)", 2.0),
    ] {
        assert_eq!(values(&format!("I({expr})"))[0][1], expected, "{expr}");
    }
}

#[test]
fn a_missing_cell_stays_missing() {
    let table = table(&["x: 1 _", "a: p _"]);
    for left in ["log(x)", "x > 0", "x^0", "1^x", "a == 'p'"] {
        let formula = Formula::parse(&format!("{left} ~ 1")).unwrap();
        let values = formula.evaluate(&formula.response.values[0], &table).unwrap();
        assert!(values[0].is_finite() && values[1].is_nan(), "{left}");
    }
}

#[test]
fn new_rows_are_encoded_as_the_fitted_ones_were() {
    let formula = Formula::parse("y ~ scale(x) + scale(z, scale=FALSE) + a").unwrap();
    let fitted = table(&["x: 1 3 5 99", "z: 1 3 5 99", "a: p q q p"]);
    let encoding = Encoding::learn(&formula, &fitted, &[true, true, true, false]).unwrap();
    let columns = encoding.columns(&formula, &table(&["x: 7", "z: 7", "a: q"])).unwrap();
    assert_eq!(columns.iter().map(|column| dense(column, 1)[0]).collect::<Vec<_>>(), [2.0, 4.0, 1.0]);
}

#[test]
fn slopes_are_encoded_beside_their_own_intercept() {
    let formula = Formula::parse("y ~ (b | g) + (0 + b | h)").unwrap();
    let width = |term| {
        let encoding = Encoding::learn_slopes(&formula, term, &sample(), &[true; 6]).unwrap();
        encoding.columns(&formula, &sample()).unwrap().len()
    };
    assert_eq!((width(0), width(1)), (1, 2));
}

#[test]
fn honest_categories_pass_and_factor_overrides_any_doubt() {
    for cells in ["<65 >=65 <65 >=65", "5mg 10mg 5mg 10mg", "0-4 5-9 10+ 0-4", "0 low high low"] {
        assert!(design("g", &table(&[&format!("g: {cells}")])).is_ok(), "{cells}");
    }
    for cells in ["1 2 3+ 1", "AA Aa aa aa", "p q r s"] {
        let table = table(&[&format!("g: {cells}")]);
        assert!(design("g", &table).is_err() && design("factor(g)", &table).is_ok(), "{cells}");
    }
}

#[test]
fn a_factor_with_many_levels_takes_one_entry_for_each_row() {
    let ids: Vec<f64> = (0..100_000).map(|row| f64::from(row % 10_000)).collect();
    let table =
        Table::new(vec![Column::from_numbers("g", ids.clone()), Column::from_numbers("h", ids)]).unwrap();
    let columns = design("0 + factor(g)", &table).unwrap();
    assert_eq!(columns.len(), 10_000);
    assert!(columns.iter().all(|column| matches!(&column.values, Values::Sparse(rows) if rows.len() == 10)));
    let refusal = design("factor(g):factor(h)", &table).unwrap_err().to_string();
    assert!(
        refusal.starts_with(
            "the design needs 100000000 columns, 100000000 of them for `g:h`; the limit is 20000"
        )
    );
}
