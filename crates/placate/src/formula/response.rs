//! The left-hand side.

use super::syntax::{Argument, Node, Shape};
use super::token::{Op, Rank};
use super::{Call, Expr, Span, refuse};
use crate::Result;

/// What is observed in each row.
#[derive(Debug, Clone)]
pub struct Response {
    /// One expression if the form is plain, and otherwise two.
    pub values: Vec<Expr>,
    /// How the values are to be read.
    pub form: Form,
    /// The calls after `|`, such as `trials(n)`.
    pub additions: Vec<Call>,
    /// The response without its additions.
    pub span: Span,
}

/// How a [`Response`] is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `y`, or arithmetic such as `log(y)`.
    Plain,
    /// `cbind(hits, misses)`.
    Cbind,
    /// `Surv(time, event)`.
    Surv,
}

impl Response {
    pub(super) fn read(text: &str, node: &Node<'_>) -> Result<Self> {
        let mut additions = Vec::new();
        let mut node = node;
        if let Shape::Chain(Rank::Bar, first, rest) = &node.shape {
            rest.iter().try_for_each(|(_, addition)| add(text, addition, &mut additions))?;
            node = first;
        }
        let pair = |name: &str, arguments: &[Argument<'_>], roles: [&str; 2]| {
            let in_place = |(argument, role): (&Argument<'_>, _)| {
                name == "cbind" || argument.key.is_none_or(|key| key == role)
            };
            if arguments.len() != 2 || !arguments.iter().zip(roles).all(in_place) {
                let help = format!("write `{name}({})`", roles.join(", "));
                return Err(refuse(text, &node.span, format!("`{name}` takes two columns, in order"), help));
            }
            arguments.iter().map(|argument| Expr::read(text, &argument.value)).collect()
        };
        let (form, values): (_, Vec<Expr>) = match &node.shape {
            Shape::Call("cbind", arguments) => (Form::Cbind, pair("cbind", arguments, ["hits", "misses"])?),
            Shape::Call("Surv", arguments) => (Form::Surv, pair("Surv", arguments, ["time", "event"])?),
            _ => (Form::Plain, vec![Expr::read(text, node)?]),
        };
        if values.iter().all(|value| value.columns().is_empty()) {
            let help = "name the column to be explained; a name that is a number needs back-quotes";
            return Err(refuse(text, &node.span, "the response uses no column", help));
        }
        Ok(Self { values, form, additions, span: node.span.clone() })
    }
}

/// Appends the calls that `node` sums.
fn add(text: &str, node: &Node<'_>, additions: &mut Vec<Call>) -> Result<()> {
    match &node.shape {
        Shape::Call(name, _) if additions.iter().any(|call| call.name == *name) => {
            Err(refuse(text, &node.span, format!("`{name}` is given twice"), "remove one of them"))
        }
        Shape::Call(name, arguments) => {
            additions.push(Call::read(text, &node.span, name, arguments)?);
            Ok(())
        }
        Shape::Chain(_, first, rest) if rest.iter().all(|(op, _)| *op == Op::Plus) => {
            add(text, first, additions)?;
            rest.iter().try_for_each(|(_, addition)| add(text, addition, additions))
        }
        _ => {
            let help = "say what the column is, as in `y | trials(n)` or `y | trials(n) + weights(w)`";
            Err(refuse(text, &node.span, "only calls can follow the response's `|`", help))
        }
    }
}
