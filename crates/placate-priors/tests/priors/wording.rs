//! The exact words that users see.

use placate_priors::{Error, Kind, Prior, Statement};

use crate::{
    graphs::{self, Graph},
    prior,
};

#[test]
fn priors_describe_themselves() {
    let words = |text, kind| prior(text, &kind).words();
    assert_eq!(
        words("P(g.sd > 1) = 0.01", Kind::Sd),
        "PC prior: shrinks towards no effect (sd = 0); 1% chance that sd exceeds 1"
    );
    assert_eq!(
        words("P(phi < 0.5) = 2/3", graphs::kind(&Graph::new("path:10"))),
        "PC prior: shrinks towards no spatial structure (phi = 0); 66.7% chance that phi is below 0.5"
    );
    assert_eq!(
        words("g.precision ~ gamma(1, 5e-5)", Kind::Sd),
        "Gamma(1, 5e-5) on the precision; median sd 0.0085"
    );
    assert_eq!(
        words("rho ~ beta(2, 1)", Kind::Correlation),
        "Beta(2, 1) stretched to (-1, 1); median correlation 0.414"
    );
    assert_eq!(words("g.precision = 4", Kind::Sd), "sd fixed at 0.5");
}

/// Checks blocks of four lines: a statement, the part of it at fault, the message and the help.
fn check(cases: &str, refuse: impl Fn(&str) -> Error) {
    for case in cases.trim().split("\n\n") {
        let lines: Vec<&str> = case.lines().map(str::trim).collect();
        let Error { message, help, span } = refuse(lines[0]);
        assert_eq!([&lines[0][span.unwrap()], &message, &help.unwrap()], lines[1..]);
    }
}

#[test]
fn unreadable_statements_are_refused_at_the_fault() {
    let cases = "
        P(g.sd >= 1)
        P(g.sd >= 1)
        this event is given no probability
        end with one, as in `= 0.01`

        P(g.sd > one) = 0.01
        one
        expected a number, but found `one`
        write numbers as 0.5, 5e-5 or 2/3

        P(g.sd > 1) = 5
        5
        the probability must be strictly between 0 and 1, but is 5
        write one in a hundred as 0.01, 1/100 or 1%

        P(0.1 < g.sd < 1) = 0.9
        0.1 < g.sd < 1
        the event must begin with the parameter
        write the event as in `P(g.sd > 1)`, `P(abs(t.rho) > 0.5)` or `P(k > 2 or k < 0.5)`

        g.sd ~ half_t(1)
        half_t(1)
        `half_t` takes two arguments, not 1
        write it as `half_t(df, scale)`

        x ~ normal(0, -1)
        normal(0, -1)
        `sd` of `normal` must be positive, but is -1
        write it as `normal(mean, sd)`

        x ~ flat()
        flat()
        unknown distribution `flat`
        the distributions are normal(mean, sd), half_normal(scale), half_cauchy(scale), half_t(df, scale), \
        exponential(rate), lognormal(meanlog, sdlog), gamma(shape, rate), uniform(lower, upper), beta(a, b)";
    check(cases, |text| Statement::parse(text).unwrap_err());
}

#[test]
fn statements_that_do_not_suit_the_parameter_are_refused_with_advice() {
    // The bounds are d(½)/d(1) = 0.5384 on this lattice, and 1 − 1/√2 = 0.2929.
    let cases = "
        P(phi < 0.5) = 0.5
        P(phi < 0.5) = 0.5
        this statement cannot be met: a prior that shrinks towards no spatial structure (phi = 0) gives the \
        event a probability between 0.539 and 1
        choose a probability in that range, or a threshold nearer to 0

        P(rho < 0) = 0.5
        P(rho < 0) = 0.5
        this statement cannot be met: a prior that shrinks towards no change (correlation = 1) gives the \
        event a probability between 0 and 0.292
        choose a probability in that range, or a threshold nearer to 1

        P(g.precision < 0) = 0.5
        P(g.precision < 0) = 0.5
        0 cannot be a threshold for `g.precision`
        the threshold must be greater than 0

        P(abs(g.sd) > 1) = 0.5
        P(abs(g.sd) > 1) = 0.5
        `g.sd` departs from no effect (sd = 0) in one direction only, so it takes one threshold
        state the chance of being above or below one value, without `abs` or `or`

        rho ~ gamma(1, 1)
        rho ~ gamma(1, 1)
        Gamma(1, 1) does not fit `rho`, which can be any value strictly between -1 and 1
        use a probability statement, beta, or a uniform within that range

        g.sd = 0
        g.sd = 0
        `g.sd` cannot be fixed at 0
        it must be greater than 0; for the simpler model at this edge, change the formula or family

        P(islands.phi < 0.5) = 2/3
        P(islands.phi < 0.5) = 2/3
        phi has no effect on a graph without edges
        use an `iid` term instead";
    check(cases, |text| {
        let statement = Statement::parse(text).unwrap();
        let kind = match statement.parameter() {
            "phi" => graphs::kind(&Graph::new("lattice:5x5")),
            "islands.phi" => graphs::kind(&Graph::new("path:1+path:1")),
            "rho" => Kind::Correlation,
            _ => Kind::Sd,
        };
        Prior::new(&statement, &kind).unwrap_err()
    });
}

#[test]
fn a_fixed_effect_refuses_anything_but_a_normal() {
    let cases = "
        x = 0.3
        x = 0.3
        the fixed effect `x` cannot be set to a value
        take it out of the formula, and put 0.3 times its column in an `offset(...)`

        P(x > 1) = 0.1
        P(x > 1) = 0.1
        the fixed effect `x` takes only a normal prior
        write `x ~ normal(0, 10)` or `P(abs(x) > 10) = 0.05`";
    check(cases, |text| Statement::parse(text).unwrap().normal().unwrap_err());
}
