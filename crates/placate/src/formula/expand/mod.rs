//! The algebra of the right-hand side (Wilkinson and Rogers' notation), multiplied out into terms.

mod group;

use std::collections::{HashMap, HashSet};

use super::expr::sole;
use super::syntax::{Node, Shape};
use super::term::Variable;
use super::token::{Op, Rank};
use super::{Call, Expr, FUNCTIONS, FixedTerm, LatentTerm, Span, advice, refuse};
use crate::{Error, Result};

/// The most terms that any part of a formula may expand to.
const MAX_TERMS: usize = 5_000;
/// The most atoms that may be handled on the way, so that many large parts cannot take long either.
const MAX_WORK: usize = 2_000_000;

/// A right-hand side, sorted by kind.
pub(super) struct Terms {
    pub intercept: bool,
    pub fixed: Vec<FixedTerm>,
    pub offsets: Vec<Expr>,
    pub latent: Vec<LatentTerm>,
}

pub(super) fn terms(text: &str, node: &Node<'_>) -> Result<Terms> {
    Expander::new(text).terms(node)
}

/// What the algebra does not look inside.
enum Atom {
    Variable(Variable),
    Call(Call),
    Offset(Expr),
    /// A group with slopes.
    Group(LatentTerm),
}

/// One appearance of an atom.
struct Mention {
    atom: Atom,
    /// The first mention of an equal atom.
    first: usize,
    span: Span,
}

/// Distinct atoms multiplied together, as positions among the mentions.
type Product = Vec<usize>;

fn size(products: &[Product]) -> usize {
    products.iter().map(Vec::len).sum()
}

#[derive(Default)]
struct Sum {
    products: Vec<Product>,
    /// What the last `0` or `1` said, if there was one.
    intercept: Option<bool>,
}

struct Expander<'a> {
    text: &'a str,
    mentions: Vec<Mention>,
    firsts: HashMap<String, usize>,
    work: usize,
}

impl<'a> Expander<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, mentions: Vec::new(), firsts: HashMap::new(), work: 0 }
    }

    fn terms(&mut self, node: &Node<'_>) -> Result<Terms> {
        let Sum { products, intercept } = self.expand(node)?;
        let mut terms =
            Terms { intercept: intercept.unwrap_or(true), fixed: vec![], offsets: vec![], latent: vec![] };
        products.iter().try_for_each(|product| self.file(product, &mut terms))?;
        terms.fixed.sort_by_key(|term| term.variables.len());
        Ok(terms)
    }

    /// Adds a product to the terms of its kind.
    fn file(&self, product: &Product, terms: &mut Terms) -> Result<()> {
        let (mut variables, mut parts) = (Vec::new(), Vec::new());
        let mut span = self.mentions[product[0]].span.clone();
        for mention in product.iter().map(|&position| &self.mentions[position]) {
            span = span.start.min(mention.span.start)..span.end.max(mention.span.end);
            match &mention.atom {
                Atom::Variable(variable) => variables.push((mention.first, variable.clone())),
                Atom::Call(call) => parts.push(call.clone()),
                Atom::Offset(expr) if product.len() == 1 => terms.offsets.push(expr.clone()),
                Atom::Group(group) if product.len() == 1 => terms.latent.push(group.clone()),
                Atom::Offset(_) | Atom::Group(_) => {
                    let message =
                        format!("`{}` cannot be part of an interaction", &self.text[mention.span.clone()]);
                    return Err(refuse(self.text, &mention.span, message, "add it on its own, with `+`"));
                }
            }
        }
        variables.sort_by_key(|(first, _)| *first);
        let variables: Vec<_> = variables.into_iter().map(|(_, variable)| variable).collect();
        let fixed = (!variables.is_empty()).then(|| FixedTerm { variables, span: span.clone() });
        if parts.is_empty() {
            terms.fixed.extend(fixed);
        } else {
            terms.latent.push(LatentTerm {
                parts,
                intercept: fixed.is_none(),
                slopes: Vec::from_iter(fixed),
                span,
            });
        }
        Ok(())
    }

    fn expand(&mut self, node: &Node<'_>) -> Result<Sum> {
        let (text, span) = (self.text, &node.span);
        let written = &text[span.clone()];
        let atom = match &node.shape {
            Shape::Number(number @ (0.0 | 1.0)) => {
                return Ok(Sum { products: vec![], intercept: Some(*number == 1.0) });
            }
            Shape::Number(_) => {
                let help = "only 0 and 1 stand alone, for the intercept; put arithmetic inside `I()`, as in `I(x/10)`";
                return Err(refuse(text, span, format!("`{written}` is not a term"), help));
            }
            Shape::Brackets(inner) => {
                return match &inner.shape {
                    Shape::Chain(Rank::Bar, left, rest) => self.group(span, left, rest),
                    _ => self.expand(inner),
                };
            }
            Shape::Negative(inner) => return self.sum(span, [(Op::Minus, &**inner)]),
            Shape::Chain(Rank::Sum, first, rest) => {
                let rest = rest.iter().map(|(op, operand)| (*op, operand));
                return self.sum(span, std::iter::once((Op::Plus, &**first)).chain(rest));
            }
            Shape::Chain(Rank::Bar, ..) => {
                return Err(refuse(
                    text,
                    span,
                    "a group needs its own brackets",
                    "write it as in `y ~ x + (1 | g)`",
                ));
            }
            Shape::Chain(Rank::Comparison, ..) => {
                let help = "put it inside `I()`, as in `I(age > 40)`";
                return Err(refuse(text, span, "a comparison is not a term", help));
            }
            Shape::Chain(Rank::Power, base, rest) => return self.power(span, base, &rest[0].1),
            Shape::Chain(Rank::Product | Rank::Colon, first, rest) => return self.product(span, first, rest),
            Shape::Call("offset", arguments) => {
                Atom::Offset(Expr::read(text, sole(text, span, "offset", arguments)?)?)
            }
            Shape::Call(name, _) if let Some(help) = advice::for_function(name) => {
                return Err(refuse(text, span, format!("there is no function `{name}`"), help));
            }
            Shape::Call(name, arguments) if !FUNCTIONS.contains(name) => {
                Atom::Call(Call::read(text, span, name, arguments)?)
            }
            _ => Atom::Variable(Variable::read(text, node)?),
        };
        Ok(Sum { products: vec![self.mention(atom, span)], intercept: None })
    }

    fn mention(&mut self, atom: Atom, span: &Span) -> Product {
        let key = match &atom {
            Atom::Variable(variable) => variable.key(),
            Atom::Call(call) => call.key(),
            Atom::Offset(expr) => format!("offset({})", expr.key()),
            Atom::Group(group) => {
                let slopes =
                    group.slopes.iter().map(|slope| slope.variables.iter().map(Variable::key).collect());
                format!("{:?} {} {}", slopes.collect::<Vec<Vec<_>>>(), group.intercept, group.parts[0].key())
            }
        };
        let position = self.mentions.len();
        let first = *self.firsts.entry(key).or_insert(position);
        self.mentions.push(Mention { atom, first, span: span.clone() });
        vec![position]
    }

    fn sum<'n>(
        &mut self,
        span: &Span,
        operands: impl IntoIterator<Item = (Op, &'n Node<'n>)>,
    ) -> Result<Sum> {
        let mut sum = Sum::default();
        for (op, node) in operands {
            let Sum { products, intercept } = self.expand(node)?;
            sum.intercept = intercept.map(|wanted| wanted == (op == Op::Plus)).or(sum.intercept);
            if op == Op::Plus {
                self.spend(span, size(&products))?;
                sum.products.extend(products);
                continue;
            }
            if products
                .iter()
                .flatten()
                .any(|&position| matches!(self.mentions[position].atom, Atom::Offset(_)))
            {
                let help = "move the sign inside, as in `+ offset(-x)`";
                return Err(refuse(self.text, &node.span, "an offset cannot be subtracted", help));
            }
            self.spend(span, size(&sum.products))?;
            let removed: HashSet<_> = products.iter().map(|product| self.identity(product)).collect();
            sum.products.retain(|product| !removed.contains(&self.identity(product)));
        }
        Ok(Sum { products: self.distinct(span, sum.products)?, ..sum })
    }

    fn product(&mut self, span: &Span, first: &Node<'_>, rest: &[(Op, Node<'_>)]) -> Result<Sum> {
        let mut left = self.operand(first)?;
        for (op, node) in rest {
            let right = self.operand(node)?;
            let products = match op {
                Op::Colon => self.cross(span, &left, &right)?,
                Op::Times => {
                    let crossed = self.cross(span, &left, &right)?;
                    [left, right, crossed].concat()
                }
                _ => {
                    let whole = self.join(left.iter().flatten());
                    [left, self.cross(span, &[whole], &right)?].concat()
                }
            };
            left = self.distinct(span, products)?;
        }
        Ok(Sum { products: left, intercept: None })
    }

    fn power(&mut self, span: &Span, base: &Node<'_>, exponent: &Node<'_>) -> Result<Sum> {
        let base = self.operand(base)?;
        let degree = match exponent.shape {
            Shape::Number(degree) if base.len() > 1 && degree >= 1.0 && degree.fract() == 0.0 => {
                degree as usize
            }
            _ => {
                let message = "outside `I()`, `^` gives the interactions of a sum, as in `(a + b + c)^2`";
                let help = format!("for a power, write `I({})`", &self.text[span.clone()]);
                return Err(refuse(self.text, span, message, help));
            }
        };
        let mut products = base.clone();
        for _ in 1..degree.min(base.len()) {
            let crossed = self.cross(span, &base, &products)?;
            products = self.distinct(span, crossed)?;
        }
        Ok(Sum { products, intercept: None })
    }

    /// One side of an interaction. R drops or misreads an intercept here, so it is refused.
    fn operand(&mut self, node: &Node<'_>) -> Result<Vec<Product>> {
        match self.expand(node)? {
            Sum { products, intercept: None } if !products.is_empty() => Ok(products),
            _ => {
                let help = "put `0 +` or `- 1` outside it, and arithmetic inside `I()`, as in `I(1/x)`";
                Err(refuse(self.text, &node.span, "only terms can be part of an interaction", help))
            }
        }
    }

    /// Each product on the left times each on the right.
    fn cross(&mut self, span: &Span, left: &[Product], right: &[Product]) -> Result<Vec<Product>> {
        self.spend(span, size(left) * right.len() + size(right) * left.len())?;
        let pairs = left.iter().flat_map(|a| right.iter().map(move |b| a.iter().chain(b)));
        Ok(pairs.map(|pair| self.join(pair)).collect())
    }

    fn join<'p>(&self, positions: impl Iterator<Item = &'p usize>) -> Product {
        let mut seen = HashSet::new();
        positions.copied().filter(|&position| seen.insert(self.mentions[position].first)).collect()
    }

    /// Equal for products of the same atoms in any order.
    fn identity(&self, product: &Product) -> Vec<usize> {
        let mut firsts: Vec<usize> = product.iter().map(|&position| self.mentions[position].first).collect();
        firsts.sort_unstable();
        firsts
    }

    fn distinct(&mut self, span: &Span, mut products: Vec<Product>) -> Result<Vec<Product>> {
        self.spend(span, size(&products))?;
        let mut seen = HashSet::new();
        products.retain(|product| seen.insert(self.identity(product)));
        if products.len() > MAX_TERMS { Err(self.too_large(span)) } else { Ok(products) }
    }

    fn spend(&mut self, span: &Span, work: usize) -> Result<()> {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK { Err(self.too_large(span)) } else { Ok(()) }
    }

    fn too_large(&self, span: &Span) -> Error {
        let message = format!("this is too large to multiply out: the limit is {MAX_TERMS} terms");
        refuse(self.text, span, message, "keep the interactions of low degree only, as in `(a + b + c)^2`")
    }
}
