//! The words, strings and marks of BIF and NET.

use placate::{Error, Result};
use placate_io::Source;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token {
    /// A bare word, or a string without its quotes.
    Word(String),
    Mark(char),
}

/// What sets one language's tokens apart.
pub(super) struct Syntax {
    pub marks: &'static str,
    /// What starts a comment that runs to the end of the line.
    pub comment: &'static str,
}

/// A cursor over a file's tokens.
pub(super) struct Tokens<'a> {
    pub source: Source<'a>,
    /// Those still to come and their places, the next one last.
    rest: Vec<(usize, Token)>,
}

impl<'a> Tokens<'a> {
    pub fn new(source: Source<'a>, Syntax { marks, comment }: &Syntax) -> Result<Self> {
        let (mut tokens, mut rest) = (Vec::new(), source.text.trim_start());
        while let Some(first) = rest.chars().next() {
            let at = source.text.len() - rest.len();
            let unclosed = |what| source.error_at(at, format!("a {what} is not closed")).help("close it");
            let length = if rest.starts_with(comment) {
                rest.find(['\n', '\r']).unwrap_or(rest.len())
            } else if let Some(inside) = rest.strip_prefix("/*") {
                inside.find("*/").ok_or_else(|| unclosed("comment"))? + 4
            } else if first == '"' {
                let (text, length) = string(rest).ok_or_else(|| unclosed("quote"))?;
                tokens.push((at, Token::Word(text.trim().to_owned())));
                length
            } else if marks.contains(first) {
                tokens.push((at, Token::Mark(first)));
                1
            } else {
                let ends = |&(i, c): &(usize, char)| {
                    c.is_whitespace() || c == '"' || marks.contains(c) || rest[i..].starts_with(comment)
                };
                let length = rest.char_indices().find(ends).map_or(rest.len(), |(i, _)| i);
                tokens.push((at, Token::Word(rest[..length].to_owned())));
                length
            };
            rest = rest[length..].trim_start();
        }
        tokens.reverse();
        Ok(Self { source, rest: tokens })
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// The byte at which the next token starts.
    pub fn at(&self) -> usize {
        self.rest.last().map_or(self.source.text.trim_end().len(), |token| token.0)
    }

    /// Takes the next token if it is this mark.
    pub fn take(&mut self, mark: char) -> bool {
        self.rest.pop_if(|token| token.1 == Token::Mark(mark)).is_some()
    }

    /// Takes the next token if it is this word.
    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.rest.pop_if(|token| matches!(&token.1, Token::Word(word) if word == keyword)).is_some()
    }

    pub fn expect(&mut self, mark: char) -> Result<()> {
        if self.take(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    pub fn word(&mut self) -> Option<String> {
        match self.rest.pop_if(|token| matches!(token.1, Token::Word(_)))? {
            (_, Token::Word(word)) => Some(word),
            (_, Token::Mark(_)) => None,
        }
    }

    /// The words up to the next mark.
    pub fn words(&mut self) -> Vec<String> {
        std::iter::from_fn(|| self.word()).collect()
    }

    /// The numbers up to a semicolon, whatever commas and brackets lie between.
    pub fn numbers(&mut self) -> Result<Vec<f64>> {
        let mut numbers = Vec::new();
        while !self.take(';') {
            let at = self.at();
            if !(self.take(',') || self.take('(') || self.take(')')) {
                let word = self.word().ok_or_else(|| self.expected("a number or `;`"))?;
                numbers.push(super::number(&word, at, self.source)?);
            }
        }
        Ok(numbers)
    }

    /// Passes over everything up to and including this mark.
    pub fn skip_past(&mut self, mark: char) -> Result<()> {
        while !self.take(mark) {
            self.rest.pop().ok_or_else(|| self.expected(&format!("`{mark}`")))?;
        }
        Ok(())
    }

    pub fn expected(&self, what: &str) -> Error {
        let found = match self.rest.last() {
            Some((_, Token::Word(word))) => format!("`{word:.40}`"),
            Some((_, Token::Mark(mark))) => format!("`{mark}`"),
            None => "the end of the file".to_owned(),
        };
        self.source
            .error_at(self.at(), format!("expected {what}, but found {found}"))
            .help("correct it, or save the network again as BIF, XMLBIF, NET or XDSL")
    }
}

/// The string that `text` starts with, and its length with the quotes.
fn string(text: &str) -> Option<(String, usize)> {
    let (mut string, mut letters) = (String::new(), text.char_indices().skip(1).peekable());
    loop {
        match letters.next()? {
            (end, '"') => return Some((string, end + 1)),
            (_, '\\') => {
                string.push(letters.next_if(|next| matches!(next.1, '"' | '\\')).map_or('\\', |next| next.1))
            }
            (_, letter) => string.push(letter),
        }
    }
}
