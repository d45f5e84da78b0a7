//! lme4's groups, rewritten as calls to `iid`.

use super::{Atom, Expander, Sum};
use crate::Result;
use crate::formula::syntax::Node;
use crate::formula::term::Reading;
use crate::formula::token::Op;
use crate::formula::{Call, FixedTerm, LatentTerm, Span, refuse};

const FORMS: &str = "write it as in `(1 | g)`, `(1 + x | g)`, `(1 | a/b)` or `(1 | a:b)`";

impl Expander<'_> {
    /// The terms of `(left | right)`. Each side is a small formula of its own.
    pub(super) fn group(&mut self, span: &Span, left: &Node<'_>, rest: &[(Op, Node<'_>)]) -> Result<Sum> {
        let [(bar, right)] = rest else {
            return Err(refuse(self.text, span, "a group has one `|`", FORMS));
        };
        let (intercept, slopes) = self.side(left)?;
        let blocks: Vec<(bool, &[FixedTerm])> = match bar {
            _ if !intercept && slopes.is_empty() => {
                return Err(refuse(self.text, &left.span, "nothing is left to vary by group", FORMS));
            }
            Op::DoubleBar => {
                let alone = intercept.then_some((true, &[][..]));
                alone.into_iter().chain(slopes.chunks(1).map(|slope| (false, slope))).collect()
            }
            _ => vec![(intercept, &slopes)],
        };
        let (_, groupings) = self.side(right)?;
        if groupings.is_empty() {
            return Err(refuse(self.text, &right.span, "a grouping must be a column", FORMS));
        }
        let mut products = Vec::new();
        for grouping in &groupings {
            let call = self.iid(span, grouping)?;
            for &(intercept, slopes) in &blocks {
                // A copied variable costs far more than a position in a product.
                let copied = slopes.iter().chain([grouping]).map(|term| term.variables.len());
                self.spend(span, 20 * copied.sum::<usize>())?;
                let atom = match slopes {
                    [] => Atom::Call(call.clone()),
                    _ => Atom::Group(LatentTerm {
                        parts: vec![call.clone()],
                        slopes: slopes.to_vec(),
                        intercept,
                        span: span.clone(),
                    }),
                };
                products.push(self.mention(atom, span));
            }
        }
        Ok(Sum { products: self.distinct(span, products)?, intercept: None })
    }

    /// The intercept and terms on one side of a bar.
    fn side(&mut self, node: &Node<'_>) -> Result<(bool, Vec<FixedTerm>)> {
        let mut inner = Expander { work: self.work, ..Expander::new(self.text) };
        let terms = inner.terms(node)?;
        self.work = inner.work;
        match terms.latent.first().map(|term| &term.span).or(terms.offsets.first().map(|expr| &expr.span)) {
            Some(span) => {
                Err(refuse(self.text, span, "a group cannot hold a latent term or an offset", FORMS))
            }
            None => Ok((terms.intercept, terms.fixed)),
        }
    }

    fn iid(&self, span: &Span, grouping: &FixedTerm) -> Result<Call> {
        let columns =
            grouping.variables.iter().map(|variable| match (variable.expr.as_column(), &variable.reading) {
                (Some(_), Reading::Plain | Reading::Factor { .. }) => Ok(variable.expr.clone()),
                _ => Err(refuse(self.text, &variable.span, "a grouping must be a column", FORMS)),
            });
        Ok(Call {
            name: "iid".to_owned(),
            arguments: columns.collect::<Result<_>>()?,
            options: vec![],
            span: span.clone(),
        })
    }
}
