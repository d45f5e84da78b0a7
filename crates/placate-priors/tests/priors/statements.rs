//! What statements are read as.

use placate_priors::{Claim, Coefficient, Event, Kind, Prior, Statement, Traditional};

use crate::{assert_relative, prior};

#[test]
fn every_form_is_read() {
    let chance = |event, probability| Claim::Chance { event, probability };
    for (text, claim) in [
        ("P(x > 1) = 0.01", chance(Event::Above(1.0), 0.01)),
        (" P ( x<=1/2 )=2/3 ", chance(Event::Below(0.5), 2.0 / 3.0)),
        ("Pr(x ≥ −1e−1) = 5 %", chance(Event::Above(-0.1), 0.05)),
        ("P(abs(x) > 2) = .1", chance(Event::Outside(-2.0, 2.0), 0.1)),
        ("P(|x| < 2) = .1", chance(Event::Inside(-2.0, 2.0), 0.1)),
        ("P(x > 2 or x < 0.5) = 0.1", chance(Event::Outside(0.5, 2.0), 0.1)),
        ("x ~ gamma(1, 5e-5)", Claim::Follows(Traditional::Gamma { shape: 1.0, rate: 5e-5 })),
        ("x~HalfNormal(2)", Claim::Follows(Traditional::HalfNormal { scale: 2.0 })),
        ("x = 0.3", Claim::Fixed(0.3)),
    ] {
        let statement = Statement::parse(text).unwrap();
        assert_eq!((statement.text(), statement.parameter(), *statement.claim()), (text, "x", claim));
    }
}

#[test]
fn awkward_names_need_no_quotes() {
    let terms = ["district:year.sd", "log(x)", "I(x^2)", "factor(x)[2]", "I(x>2)", "P", "höhe"];
    let levels = ["a[b c]:x", "age[<5]", "age[(0,5]]", "age[>=65]", "g[a or b]", "g[a=b]", "g[~1]"];
    for name in terms.into_iter().chain(levels) {
        for form in ["P(@ > 1) = 0.1", "P(abs(@) > 1) = 0.1", "@ ~ normal(0, 1)", "@ = 1"] {
            let text = form.replace('@', name);
            let statement = Statement::parse(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
            assert_eq!((statement.parameter(), &text[statement.parameter_span()]), (name, name));
        }
    }
    assert_eq!(Statement::parse("P(`my area`.sd > 1) = 0.1").unwrap().parameter(), "my area.sd");
}

#[test]
fn a_fixed_effect_takes_a_normal() {
    let normal = |text| Statement::parse(text).unwrap().normal().unwrap();
    assert_eq!(normal("x ~ normal(-1, 10)"), Coefficient { mean: -1.0, sd: 10.0 });
    for text in ["P(abs(x) > 3) = 0.05", "P(abs(x) < 3) = 0.95", "P(x < -3 or x > 3) = 5%"] {
        assert_eq!(normal(text).mean, 0.0);
        assert_relative(normal(text).sd, 3.0 / 1.959_963_984_540_054, 1e-14, text);
    }
}

#[test]
fn a_fixed_value_is_carried_to_the_sd() {
    for text in ["g.sd = 0.5", "g.precision = 4", "variance = 1/4"] {
        let prior = prior(text, &Kind::Sd);
        assert_eq!(
            (prior.fixed(), prior.from_normal(1.0), prior.quantile(0.1)),
            (Some(0.5), (0.5, 0.0), 0.5)
        );
    }
    assert_eq!(prior("family.precision = 4", &Kind::Precision).fixed(), Some(4.0));
}

#[test]
fn defaults_are_ordinary_statements() {
    for (kind, text) in [
        (Kind::Sd, "P(x > 2) = 0.01"),
        (Kind::Precision, "P(x < 1) = 0.01"),
        (Kind::Correlation, "P(abs(x) > 0.5) = 0.5"),
        (Kind::Overdispersion, "P(x > 1) = 0.05"),
    ] {
        assert_eq!(kind.default_statement("x", 2.0), Statement::parse(text).unwrap());
    }
    let statement = Kind::Sd.default_statement("g.sd", 100.0 / 7.0);
    assert_eq!(statement.text(), "P(g.sd > 14.3) = 0.01");
    assert_relative(
        Prior::new(&statement, &Kind::Sd).unwrap().quantile(0.99),
        100.0 / 7.0,
        1e-13,
        "unrounded",
    );
}
