//! What a formula means before any data is seen.

use crate::formula::{Call, Expr, FUNCTIONS, FixedTerm, Form, Formula, LatentTerm, Value};

fn parse(right: &str) -> Formula {
    Formula::parse(&format!("y ~ {right}")).unwrap()
}

fn join(parts: impl Iterator<Item = String>, between: &str) -> String {
    parts.collect::<Vec<_>>().join(between)
}

fn call(call: &Call) -> String {
    format!("{}({})", call.name, join(call.arguments.iter().map(Expr::text), ", "))
}

#[test]
fn terms_expand_as_in_r() {
    for (right, expected) in [
        ("a*b*c", "a b c a:b a:c b:c a:b:c"),
        ("a:b + b + a + b:a + a:a", "b a a:b"),
        ("a/b/c", "a a:b a:b:c"),
        ("(a + b)/c", "a b a:b:c"),
        ("(a + b):(c + d)", "a:c a:d b:c b:d"),
        ("(a + b + c + d)^2", "a b c d a:b a:c a:d b:c b:d c:d"),
        ("(a + b)^1e300", "a b a:b"),
        ("a*b - b:a - c", "a b"),
        ("b + a:b", "b b:a"),
        ("log( x ) + log(x) + I(x**2) + I(a+b*c/2)", "log(x) I(x^2) I(a + b * c/2)"),
        ("`my x` + Sepal.Length + größe + आयु + x + `x`", "my x Sepal.Length größe आयु x"),
    ] {
        assert_eq!(join(parse(right).fixed.iter().map(FixedTerm::text), " "), expected, "{right}");
    }
}

#[test]
fn the_last_word_on_the_intercept_holds() {
    for right in ["x", "1", "0 + x + 1", "x - 0", "(0 + x | g)"] {
        assert!(parse(right).intercept, "{right}");
    }
    for right in ["0 + x", "x - 1", "-1 + x", "x + -1", "1 + x + 0", "(x − 1)"] {
        assert!(!parse(right).intercept, "{right}");
    }
}

#[test]
fn groups_and_products_become_latent_terms() {
    let describe = |term: &LatentTerm| {
        let slopes =
            term.intercept.then(|| "1".to_owned()).into_iter().chain(term.slopes.iter().map(FixedTerm::text));
        format!("{}|{}", join(slopes, "+"), join(term.parts.iter().map(call), ":"))
    };
    for (right, expected) in [
        ("(1 | g) + iid(g) + (1 | factor(g))", "1|iid(g)"),
        ("(1 | a/b/c)", "1|iid(a) 1|iid(a, b) 1|iid(a, b, c)"),
        ("b + (1 | a:b)", "1|iid(a, b)"),
        ("(x | g)", "1+x|iid(g)"),
        ("(0 + x | g)", "x|iid(g)"),
        ("(1 + x || g)", "1|iid(g) x|iid(g)"),
        ("(x*z | a/b)", "1+x+z+x:z|iid(a) 1+x+z+x:z|iid(a, b)"),
        ("rw1(t) + besag(a, graph='g'):rw1(t)", "1|rw1(t) 1|besag(a):rw1(t)"),
        ("x*bym2(a)", "1|bym2(a) x|bym2(a)"),
        ("rw1(t, name='u') + rw1(t, name='v')", "1|rw1(t) 1|rw1(t)"),
    ] {
        assert_eq!(join(parse(right).latent.iter().map(describe), " "), expected, "{right}");
    }
}

#[test]
fn no_listed_function_is_a_latent_term() {
    assert!(FUNCTIONS.iter().all(|name| parse(&format!("{name}(x)")).latent.is_empty()));
}

#[test]
fn options_are_typed() {
    let formula = parse(r#"m(t, a='C:\m.gal', b=“x”, c=‘y’, d=TRUE, e=False, f=-1/4, g=5e-1, by=factor(g))"#);
    let values: Vec<_> =
        formula.latent[0].parts[0].options.iter().map(|setting| setting.value.clone()).collect();
    let text = |text: &str| Value::Text(text.into());
    assert_eq!(values[..3], [text(r"C:\m.gal"), text("x"), text("y")]);
    assert_eq!(values[3..5], [Value::Flag(true), Value::Flag(false)]);
    assert_eq!(values[5..], [Value::Number(-0.25), Value::Number(0.5), Value::Column("g".into())]);
}

#[test]
fn responses_keep_their_form_and_additions() {
    for (left, form, values, additions) in [
        ("log(y)", Form::Plain, "log(y)", ""),
        ("cbind(hits, n-hits)", Form::Cbind, "hits, n - hits", ""),
        ("Surv(t, event = s == 'dead')", Form::Surv, "t, s == 'dead'", ""),
        ("y | trials(10) + weights(w)", Form::Plain, "y", "trials(10) weights(w)"),
    ] {
        let response = Formula::parse(&format!("{left} ~ 1")).unwrap().response;
        assert_eq!(response.form, form);
        assert_eq!(join(response.values.iter().map(Expr::text), ", "), values);
        assert_eq!(join(response.additions.iter().map(call), " "), additions);
    }
}

#[test]
fn predictor_columns_are_listed_once_in_order() {
    let formula = parse("offset(log(e)) + (z | g) + x*factor(f) + s(x, by=h) + sin(pi*t)");
    let columns = formula.predictor_columns();
    assert!(columns.iter().all(|(name, span)| formula.text[span.clone()].ends_with(name)));
    assert_eq!(join(columns.into_iter().map(|(name, _)| name), " "), "e z g x f h t");
}

#[test]
fn depth_and_expansion_are_bounded_but_length_is_not() {
    let names = |count: usize, between| join((0..count).map(|i| format!("x{i}")), between);
    let refusal = |right: String| Formula::parse(&format!("y ~ {right}")).unwrap_err().to_string();
    for piece in ["(", "-", "log(", "x^", "(1|"] {
        assert!(refusal(piece.repeat(100_000)).starts_with("the formula is nested more than 32 deep"));
    }
    for right in [names(60, "*"), names(20_000, ":"), names(20_000, "/"), format!("({})^40", names(40, "+"))]
    {
        assert!(refusal(right).starts_with("this is too large to multiply out: the limit is 5000 terms"));
    }
    assert_eq!(parse(&names(5_000, "+")).fixed.len(), 5_000);
    assert_eq!(parse(&format!("I({})", names(50_000, "+"))).predictor_columns().len(), 50_000);
}
