//! Bad input: exit status 2, a message with the cause, the place and advice, and no output.

use std::fs;

use crate::{fit, folder};

fn refusal(formula: &str, family: &str, options: &[&str]) -> String {
    let folder = folder();
    let files = || fs::read_dir(folder.path()).unwrap().count();
    let before = files();
    let outcome =
        fit(folder.path(), formula, family).args(options).args(["--out", "fit"]).assert().code(2).stdout("");
    assert_eq!(files(), before, "{formula} left something behind");
    String::from_utf8(outcome.get_output().stderr.clone()).unwrap()
}

#[test]
fn a_message_points_into_the_formula() {
    let expected = "\
error: the data has no column `exposur`
    count ~ offset(log(exposur))
                       ^^^^^^^
  help: did you mean `exposure`?
";
    assert_eq!(refusal("count ~ offset(log(exposur))", "poisson", &[]), expected);
}

#[test]
fn bad_data_is_refused_by_cause_and_place() {
    for (formula, family, cause, advice) in [
        ("count ~ x", "poison", "there is no family `poison`", "did you mean `poisson`?"),
        ("count ~ typo", "poisson", "column `typo`, row 3: `3.5x` is not a number", "`factor(typo)`"),
        ("count ~ gappy", "poisson", "column `gappy`, row 3: the value is missing", "--drop-missing"),
        ("signed ~ x", "poisson", "column `signed`, row 3: a count cannot be negative", "correct the cell"),
        ("share ~ x", "poisson", "column `share`, row 1: a count must be a whole number", "offset(log("),
        (
            "count | trials(n) ~ x",
            "binomial",
            "row 3: there are more successes (7) than trials (5)",
            "cbind(",
        ),
        (
            "cbind(count, signed) ~ x",
            "binomial",
            "column `signed`, row 3: a count cannot be negative",
            "correct",
        ),
        ("sex ~ x", "binomial", "column `sex`, row 1: `f` is not a number", "`I(sex == 'm')`"),
        ("count ~ x", "beta", "row 1: a beta response must lie between 0 and 1", "binomial"),
        (
            "count ~ offset(log(exposure))",
            "poisson",
            "no finite value in row 3, where `exposure` is 0",
            "remove the row",
        ),
        (
            "count ~ offset(300 * exposure)",
            "poisson",
            "the offset runs from 0 in row 3 to 900 in row 4",
            "offset(log(",
        ),
        ("count ~ same", "poisson", "factor `same` has one level", "remove it"),
        ("count ~ bym2(area, graph='short.csv')", "poisson", "row 4: area `d` is not in the graph", "`c`"),
        (
            "count ~ bym2(area, graph='oneway.gal')",
            "poisson",
            "line 2: area `a` lists `b`, but",
            "must be mutual",
        ),
    ] {
        let message = refusal(formula, family, &[]);
        let (first, help) = message.split_once("help: ").unwrap();
        assert!(first.contains(cause) && help.contains(advice), "{message}");
    }
}

#[test]
fn a_bad_prior_is_refused_with_what_would_do() {
    for (prior, expected) in [
        ("P(sites.sd > 1) = 0.01", "did you mean `site.sd`?"),
        ("P(exposure.rho > 0) = 0.1", "a probability between 0.708 and 1"),
        ("site.sd = 0", "it must be greater than 0"),
    ] {
        let message = refusal("count ~ (1 | site) + ar1(exposure)", "poisson", &["--prior", prior]);
        assert!(message.contains(prior) && message.contains(expected), "{message}");
    }
}
