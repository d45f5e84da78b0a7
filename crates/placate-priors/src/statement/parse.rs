//! Reading a statement.
//!
//! Names come from data and may hold operators and unbalanced brackets, as in `age[<5]` or `age[(0,5]]`.
//! What follows a name is always plain, so each part is split at its last operator.

use std::ops::Range;

use super::{Claim, Event, Statement};
use crate::{Error, Traditional};

const FORMS: &str = "write a prior as `P(g.sd > 1) = 0.01`, `g.sd ~ half_normal(1)` or `g.sd = 0.3`";
const EVENTS: &str = "write the event as in `P(g.sd > 1)`, `P(abs(t.rho) > 0.5)` or `P(k > 2 or k < 0.5)`";
const COMPARISONS: [char; 4] = ['<', '>', '≤', '≥'];

pub(super) fn statement(text: &str) -> Result<Statement, Error> {
    let source = Source(text);
    let (name, claim) = source.claim(text.trim())?;
    let parameter = unquoted(name);
    if parameter.is_empty() {
        return Err(source.error(text.trim(), "this prior names no parameter", FORMS));
    }
    if name.matches('`').count() % 2 == 1 {
        return Err(source.error(name, "this name has an unclosed back-quote", "close it with another `"));
    }
    Ok(Statement { text: text.to_owned(), parameter, parameter_span: source.span(name), claim })
}

/// The whole text. Every `&str` passed to its methods is a slice of it, and so knows its own span.
struct Source<'a>(&'a str);

impl<'a> Source<'a> {
    fn span(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.0.as_ptr().addr();
        start..start + part.len()
    }

    fn error(&self, part: &str, message: impl Into<String>, help: &str) -> Error {
        Error::new(message, help).at(self.span(part))
    }

    fn claim(&self, text: &'a str) -> Result<(&'a str, Claim), Error> {
        let tilde = text.rsplit_once('~').filter(|(_, law)| law.ends_with(')') || !law.contains('='));
        if let Some((name, law)) = tilde {
            return Ok((name.trim(), Claim::Follows(self.traditional(law.trim())?)));
        }
        let equation = text.rsplit_once('=').filter(|(left, _)| !left.ends_with(['<', '>']));
        let Some((left, right)) = equation.map(|(left, right)| (left.trim(), right.trim())) else {
            return Err(match after_probability_sign(text) {
                Some(_) => {
                    self.error(text, "this event is given no probability", "end with one, as in `= 0.01`")
                }
                None => self.error(text, "this is not a statement of a prior", FORMS),
            });
        };
        let Some(rest) = after_probability_sign(left) else {
            return Ok((left, Claim::Fixed(self.number(right)?)));
        };
        let inside =
            rest.strip_suffix(')').ok_or_else(|| self.error(left, "expected `)` before `=`", EVENTS))?;
        let (name, event) = self.event(inside.trim())?;
        Ok((name, Claim::Chance { event, probability: self.probability(right)? }))
    }

    fn event(&self, text: &'a str) -> Result<(&'a str, Event), Error> {
        let split =
            |(at, or): (usize, &str)| Some((self.comparison(&text[..at]).ok()?, &text[at + or.len()..]));
        let Some(((name, first), rest)) = text.match_indices(" or ").find_map(split) else {
            return self.comparison(text);
        };
        let (other, second) = self.comparison(rest)?;
        if unquoted(name) != unquoted(other) {
            return Err(self.error(other, "both sides of `or` must be about the same parameter", EVENTS));
        }
        match (first, second) {
            (Event::Below(low), Event::Above(high)) | (Event::Above(high), Event::Below(low))
                if low < high =>
            {
                Ok((name, Event::Outside(low, high)))
            }
            _ => Err(self.error(text, "`or` must join a lower and an upper tail that do not meet", EVENTS)),
        }
    }

    fn comparison(&self, text: &'a str) -> Result<(&'a str, Event), Error> {
        let Some((at, operator)) = text.rmatch_indices(COMPARISONS).next() else {
            return Err(self.error(text, "expected `>` or `<` in the event", EVENTS));
        };
        let (subject, rest) = (text[..at].trim(), &text[at + operator.len()..]);
        if subject.split(COMPARISONS).next().and_then(decimal).is_some() {
            return Err(self.error(text, "the event must begin with the parameter", EVENTS));
        }
        let threshold = rest.strip_prefix('=').unwrap_or(rest).trim();
        let (u, above) = (self.number(threshold)?, matches!(operator, ">" | "≥"));
        let within = |open, close| subject.strip_prefix(open)?.strip_suffix(close);
        match within("abs(", ')').or_else(|| within("|", '|')) {
            None => Ok((subject, if above { Event::Above(u) } else { Event::Below(u) })),
            Some(_) if u <= 0.0 => {
                Err(self.error(threshold, "the threshold of an absolute value must be positive", EVENTS))
            }
            Some(name) => Ok((name.trim(), if above { Event::Outside(-u, u) } else { Event::Inside(-u, u) })),
        }
    }

    fn traditional(&self, text: &str) -> Result<Traditional, Error> {
        let Some((name, list)) = text.strip_suffix(')').and_then(|call| call.split_once('(')) else {
            let help = "give its name and arguments, as in `normal(0, 10)`";
            return Err(self.error(text, "expected a distribution after `~`", help));
        };
        let arguments: Vec<f64> = list
            .trim()
            .split_terminator(',')
            .map(|part| self.number(part.trim()))
            .collect::<Result<_, _>>()?;
        Traditional::new(name.trim(), &arguments).map_err(|error| error.at(self.span(text)))
    }

    fn probability(&self, text: &str) -> Result<f64, Error> {
        let probability = match text.strip_suffix('%') {
            Some(percentage) => self.number(percentage.trim())? / 100.0,
            None => self.number(text)?,
        };
        if 0.0 < probability && probability < 1.0 {
            return Ok(probability);
        }
        let message = format!("the probability must be strictly between 0 and 1, but is {text}");
        Err(self.error(text, message, "write one in a hundred as 0.01, 1/100 or 1%"))
    }

    fn number(&self, text: &str) -> Result<f64, Error> {
        let value = match text.split_once('/') {
            Some((top, bottom)) => decimal(top).zip(decimal(bottom)).map(|(top, bottom)| top / bottom),
            None => decimal(text),
        };
        value.filter(|value| value.is_finite()).ok_or_else(|| {
            let found = if text.is_empty() { String::new() } else { format!(", but found `{text}`") };
            self.error(text, format!("expected a number{found}"), "write numbers as 0.5, 5e-5 or 2/3")
        })
    }
}

/// What follows the opening `P(`.
fn after_probability_sign(text: &str) -> Option<&str> {
    let (sign, rest) = text.split_once('(')?;
    matches!(sign.trim(), "P" | "p" | "Pr" | "Prob").then_some(rest)
}

fn decimal(text: &str) -> Option<f64> {
    text.trim().replace('−', "-").parse().ok().filter(|value: &f64| value.is_finite())
}

fn unquoted(name: &str) -> String {
    name.replace('`', "")
}
