//! The syntax tree, with R's precedence. Whether `+` adds numbers or terms is decided later.

use super::token::{Op, Rank, Token, tokens};
use super::{Span, refuse};
use crate::{Error, Result};

/// Every later pass recurses over the tree, so this bounds the stack for all of them.
const MAX_DEPTH: usize = 32;

#[derive(Debug)]
pub(super) struct Node<'a> {
    pub shape: Shape<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub(super) enum Shape<'a> {
    Number(f64),
    Name(&'a str),
    BackQuoted(&'a str),
    Text(&'a str),
    Brackets(Box<Node<'a>>),
    Negative(Box<Node<'a>>),
    /// Operators of one rank, applied from the left. A long sum is thus wide and not deep.
    Chain(Rank, Box<Node<'a>>, Vec<(Op, Node<'a>)>),
    Call(&'a str, Vec<Argument<'a>>),
}

#[derive(Debug)]
pub(super) struct Argument<'a> {
    pub key: Option<&'a str>,
    pub value: Node<'a>,
    pub span: Span,
}

impl<'a> Node<'a> {
    /// The name that stands here, if that is all.
    pub fn name(&self) -> Option<&'a str> {
        match self.shape {
            Shape::Name(name) | Shape::BackQuoted(name) => Some(name),
            _ => None,
        }
    }

    /// `g` for `factor(g)`, in the places where a column is read as levels anyway.
    pub fn without_factor(&self) -> &Self {
        match &self.shape {
            Shape::Call("factor" | "as.factor", arguments) => match &arguments[..] {
                [Argument { key: None, value, .. }] => value,
                _ => self,
            },
            _ => self,
        }
    }
}

/// The two sides of a formula.
pub(super) fn parse(text: &str) -> Result<(Node<'_>, Node<'_>)> {
    const FORM: &str = "write the response, `~` and then the terms, as in `y ~ x + (1 | g)`";
    let mut parser = Parser { text, tokens: tokens(text)?, next: 0, depth: 0 };
    match parser.tokens.iter().position(|(token, _)| *token == Token::Tilde) {
        None => return Err(refuse(text, &(0..text.len()), "the formula has no `~`", FORM)),
        Some(0) => return Err(refuse(text, &parser.span(), "the formula has no response", FORM)),
        Some(_) => {}
    }
    let left = parser.chain(Rank::Bar)?;
    parser.expect(Token::Tilde)?;
    let right = parser.chain(Rank::Bar)?;
    parser.expect(Token::End)?;
    Ok((left, right))
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Span)>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.next + ahead).map_or(Token::End, |(token, _)| *token)
    }

    fn span(&self) -> Span {
        self.tokens[self.next].1.clone()
    }

    fn eat(&mut self, token: Token<'_>) -> bool {
        let found = self.peek(0) == token;
        self.next += usize::from(found);
        found
    }

    /// A node that runs from byte `start` to the last token read.
    fn node(&self, start: usize, shape: Shape<'a>) -> Node<'a> {
        Node { shape, span: start..self.tokens[self.next - 1].1.end }
    }

    fn expect(&mut self, token: Token<'_>) -> Result<()> {
        if self.eat(token) {
            return Ok(());
        }
        Err(self.unexpected(match self.peek(0) {
            Token::Tilde => "a formula has one `~`, outside all brackets",
            Token::Close => "remove it, or add the `(` that it closes",
            Token::Comma => "join terms with `+`; options go inside a call, as in `rw2(t, cyclic=true)`",
            Token::Assign => "compare with `==`; options go inside a call, as in `rw2(t, cyclic=true)`",
            _ => "put `+` between terms, `,` between arguments, and back-quotes around a name with spaces",
        }))
    }

    fn unexpected(&self, help: &str) -> Error {
        let message = match self.peek(0) {
            Token::End => "the formula ends too soon".to_owned(),
            _ => format!("`{}` is not expected here", &self.text[self.span()]),
        };
        refuse(self.text, &self.span(), message, help)
    }

    fn close(&mut self, open: &Span) -> Result<()> {
        match self.peek(0) {
            Token::End => Err(refuse(self.text, open, "this bracket is never closed", "add the missing `)`")),
            _ => self.expect(Token::Close),
        }
    }

    fn chain(&mut self, rank: Rank) -> Result<Node<'a>> {
        let operand = |parser: &mut Self| match rank {
            Rank::Bar => parser.chain(Rank::Comparison),
            Rank::Comparison => parser.chain(Rank::Sum),
            Rank::Sum => parser.chain(Rank::Product),
            Rank::Product => parser.chain(Rank::Colon),
            Rank::Colon | Rank::Power => parser.signed(),
        };
        let first = if rank == Rank::Power { self.primary()? } else { operand(self)? };
        let mut rest = Vec::new();
        while let Token::Op(op) = self.peek(0)
            && op.rank() == rank
        {
            self.next += 1;
            rest.push((op, operand(self)?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(self.node(first.span.start, Shape::Chain(rank, Box::new(first), rest)))
    }

    /// A power with any signs before it. All recursion passes through here.
    fn signed(&mut self) -> Result<Node<'a>> {
        let span = self.span();
        if self.depth > MAX_DEPTH {
            let message = format!("the formula is nested more than {MAX_DEPTH} deep");
            return Err(refuse(self.text, &span, message, "add the inner part to the data as a column"));
        }
        self.depth += 1;
        let node = if self.eat(Token::Op(Op::Minus)) {
            let inner = self.signed()?;
            self.node(span.start, Shape::Negative(Box::new(inner)))
        } else if self.eat(Token::Op(Op::Plus)) {
            self.signed()?
        } else {
            self.chain(Rank::Power)?
        };
        self.depth -= 1;
        Ok(node)
    }

    fn primary(&mut self) -> Result<Node<'a>> {
        let span = self.span();
        let shape = match self.peek(0) {
            Token::Name(name) if self.peek(1) == Token::Open => {
                self.next += 1;
                let arguments = self.arguments()?;
                return Ok(self.node(span.start, Shape::Call(name, arguments)));
            }
            Token::Open => {
                self.next += 1;
                let inner = self.chain(Rank::Bar)?;
                self.close(&span)?;
                return Ok(self.node(span.start, Shape::Brackets(Box::new(inner))));
            }
            Token::Number(number) => Shape::Number(number),
            Token::Name(name) => Shape::Name(name),
            Token::BackQuoted(name) => Shape::BackQuoted(name),
            Token::Text(text) => Shape::Text(text),
            Token::End if self.tokens[self.next - 1].0 == Token::Tilde => {
                return Err(self.unexpected("add the terms, or `1` for an intercept alone"));
            }
            _ => return Err(self.unexpected("a column, a number or a call is missing before this point")),
        };
        self.next += 1;
        Ok(Node { shape, span })
    }

    /// A call's arguments, with their brackets.
    fn arguments(&mut self) -> Result<Vec<Argument<'a>>> {
        let open = self.span();
        self.next += 1;
        let mut arguments = Vec::new();
        while !matches!(self.peek(0), Token::Close | Token::End) {
            let start = self.span().start;
            let key = match (self.peek(0), self.peek(1)) {
                (Token::Name(key), Token::Assign) => {
                    self.next += 2;
                    Some(key)
                }
                _ => None,
            };
            let value = self.chain(Rank::Bar)?;
            arguments.push(Argument { key, span: start..value.span.end, value });
            if !self.eat(Token::Comma) {
                break;
            }
        }
        self.close(&open)?;
        Ok(arguments)
    }
}
