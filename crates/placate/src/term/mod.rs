//! Latent terms. A term is one file and one line of [`TERMS`].

mod ar1;
mod arguments;
mod axis;
mod besag;
mod field;
mod icar;
mod iid;
mod scaling;
mod walk;

pub(crate) use arguments::Inputs;
pub(crate) use field::{Field, Matrix};
pub use scaling::bym2_scaling;

use crate::formula::{FUNCTIONS, LatentTerm};
use crate::hyper::{Derived, Hyper};
use crate::math::Rows;
use crate::{Error, Result, closest};
use arguments::Arguments;

/// A kind of term, as the formula language knows it.
struct TermKind {
    name: &'static str,
    /// See [`terms`].
    examples: &'static [&'static str],
    /// The options that it takes besides `name`.
    options: &'static [&'static str],
    build: fn(&Arguments<'_>) -> Result<Term>,
}

const TERMS: &[TermKind] = &[
    TermKind { name: "iid", examples: &["(1 | group)"], options: &[], build: iid::build },
    TermKind {
        name: "rw1",
        examples: &["rw1(time)"],
        options: &["step", "cyclic", "period"],
        build: walk::first_order,
    },
    TermKind {
        name: "rw2",
        examples: &["rw2(time)", "rw2(time, cyclic=true)"],
        options: &["step", "cyclic", "period"],
        build: walk::second_order,
    },
    TermKind { name: "ar1", examples: &["ar1(time)"], options: &["step"], build: ar1::build },
    TermKind {
        name: "besag",
        examples: &["besag(area, graph='map')"],
        options: &["graph"],
        build: besag::besag,
    },
    TermKind {
        name: "bym2",
        examples: &["bym2(area, graph='map')"],
        options: &["graph"],
        build: besag::bym2,
    },
];

/// The name of each kind of term, with each of its examples. They use whole-numbered columns `group`,
/// `time` and `area`, continuous ones `x`, `east` and `north`, and a graph `map`, so that tests and
/// calibration can run them all.
pub fn terms() -> Vec<(&'static str, &'static str)> {
    TERMS.iter().flat_map(|kind| kind.examples.iter().map(|example| (kind.name, *example))).collect()
}

/// A Gaussian field of latent nodes, and how the rows and the user see it.
pub(crate) struct Term {
    pub field: Field,
    /// The field's hyperparameters, in the order that it takes them.
    pub hypers: Vec<Hyper>,
    pub derived: Vec<Derived>,
    /// What each row of the data adds to its linear predictor.
    pub design: Rows,
    pub levels: Vec<String>,
    /// The effect at each level.
    pub effects: Rows,
    /// What the user should be told about how the term was set up.
    pub notes: Vec<String>,
}

impl Term {
    /// A term in which each row takes the effect of one level.
    fn by_level(
        field: Field,
        hypers: Vec<Hyper>,
        levels: Vec<String>,
        effects: Rows,
        level_of_row: &[u32],
    ) -> Self {
        let design = level_of_row.iter().map(|&level| effects.row(level as usize)).collect();
        Self { field, hypers, derived: Vec::new(), design, levels, effects, notes: Vec::new() }
    }

    fn noting(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }
}

/// Every latent term of the formula, with its name.
pub(crate) fn build_all(inputs: &Inputs<'_>) -> Result<Vec<(String, Term)>> {
    let build = |latent: &LatentTerm| {
        build(inputs, latent).map_err(|error| error.at(&inputs.formula.text, latent.span.clone()))
    };
    let terms: Vec<Term> = inputs.formula.latent.iter().map(build).collect::<Result<_>>()?;
    Ok(names(inputs)?.into_iter().zip(terms).collect())
}

fn build(inputs: &Inputs<'_>, latent: &LatentTerm) -> Result<Term> {
    let kinds = latent.parts.iter().map(|call| {
        TERMS.iter().find(|kind| kind.name == call.name).ok_or_else(|| {
            let known = TERMS.iter().map(|kind| kind.name).chain(FUNCTIONS.iter().copied());
            Error::input(format!("there is no term or function `{}`", call.name))
                .help(closest(&call.name, known))
                .at(&inputs.formula.text, call.span.clone())
        })
    });
    match (&kinds.collect::<Result<Vec<_>>>()?[..], latent.slopes.is_empty()) {
        ([kind], true) => (kind.build)(&Arguments::new(inputs, &latent.parts[0], kind.options)?),
        _ => Err(Error::input("varying slopes and products of latent terms are not supported")
            .help("use a varying intercept such as `(1 | g)` or `(1 | a:b)`")),
    }
}

/// A term is named after its columns, with its kind added if another term has the same ones.
fn names(inputs: &Inputs<'_>) -> Result<Vec<String>> {
    let latent = &inputs.formula.latent;
    let join = |words: Vec<String>, by: &str| words.join(by);
    let columns = |term: &LatentTerm| {
        join(term.parts.iter().flat_map(|call| &call.arguments).map(|column| column.text()).collect(), ":")
    };
    let given: Vec<Option<String>> =
        latent.iter().map(|term| arguments::given_name(inputs, term)).collect::<Result<_>>()?;
    let mut names: Vec<String> = Vec::new();
    for (term, name) in latent.iter().zip(&given) {
        let sharing = latent
            .iter()
            .zip(&given)
            .filter(|(other, name)| name.is_none() && columns(other) == columns(term));
        let name = match name {
            Some(name) => name.clone(),
            None if sharing.count() == 1 && columns(term) != "family" => columns(term),
            None => format!(
                "{}_{}",
                columns(term),
                join(term.parts.iter().map(|call| call.name.clone()).collect(), "_")
            ),
        };
        if name == "family" || names.contains(&name) {
            return Err(Error::input(format!("the name `{name}` is already taken"))
                .help("give this term another with `name='...'`")
                .at(&inputs.formula.text, term.span.clone()));
        }
        names.push(name);
    }
    Ok(names)
}
