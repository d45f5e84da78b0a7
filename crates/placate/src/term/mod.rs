//! Latent terms. A term is one file and one line of [`TERMS`].

mod ar;
mod ar1;
mod arguments;
mod axis;
mod basis;
mod besag;
mod calendar;
mod fgn;
mod field;
mod gmrf;
mod icar;
mod iid;
mod matern;
mod names;
mod product;
mod rw2d;
mod scaling;
mod seasonal;
mod slopes;
mod spline;
mod structure;
mod walk;

use std::collections::HashSet;

pub(crate) use arguments::Inputs;
pub(crate) use field::{Field, Matrix};
pub use scaling::bym2_scaling;

use crate::formula::{Call, FUNCTIONS};
use crate::hyper::{Derived, Hyper};
use crate::math::Rows;
use crate::{Error, Result, closest};
use arguments::Arguments;
use slopes::Covariates;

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
    TermKind {
        name: "iid",
        examples: &["(1 | group)", "(1 + x | group)", "(1 + x || group)", "(1 + x + east | group)"],
        options: &[],
        build: iid::build,
    },
    TermKind {
        name: "rw1",
        examples: &["rw1(time)", "x:rw1(time)", "iid(group):rw1(time)"],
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
    TermKind { name: "ar", examples: &["ar(time, order=2)"], options: &["order", "step"], build: ar::build },
    TermKind { name: "fgn", examples: &["fgn(time)"], options: &["step"], build: fgn::build },
    TermKind {
        name: "seasonal",
        examples: &["seasonal(time, period=4)"],
        options: &["period", "step"],
        build: seasonal::build,
    },
    TermKind {
        name: "s",
        examples: &["s(east)", "s(east, by=area, k=8)"],
        options: &["k", "by"],
        build: spline::build,
    },
    TermKind {
        name: "besag",
        examples: &["besag(area, graph='map')", "besag(area, graph='map'):rw1(time)"],
        options: &["graph", "id"],
        build: besag::besag,
    },
    TermKind {
        name: "bym2",
        examples: &["bym2(area, graph='map')", "bym2(area, graph='map'):ar1(time)"],
        options: &["graph", "id"],
        build: besag::bym2,
    },
    TermKind { name: "rw2d", examples: &["rw2d(group, time)"], options: &["step"], build: rw2d::build },
    TermKind {
        name: "matern",
        examples: &["matern(east, north, nodes=60)", "matern(east, north, nodes=60, range=east, sd=north)"],
        options: &["nodes", "resolution", "margin", "lonlat", "range", "sd"],
        build: matern::build,
    },
    TermKind {
        name: "gmrf",
        examples: &["gmrf(area, precision='map')"],
        options: &["precision"],
        build: gmrf::build,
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

/// A term as the user refers to it.
pub(crate) struct Named {
    /// What its hyperparameters' names begin with.
    pub name: String,
    /// The name of each set of its effects. A term has one set, over all its levels, for each covariate.
    pub sets: Vec<String>,
    pub term: Term,
}

/// Every latent term of the formula.
pub(crate) fn build_all(inputs: &Inputs<'_>) -> Result<Vec<Named>> {
    let mut taken = HashSet::from(["family".to_owned()]);
    let mut build = |index: usize| {
        let named = build(inputs, index)?;
        let hypers = named.term.hypers.iter().map(|hyper| format!("{}.{}", named.name, hyper.name));
        match named.sets.iter().cloned().chain(hypers).find_map(|name| taken.replace(name)) {
            Some(name) => Err(Error::input(format!("the name `{name}` is already taken"))
                .help("give this term another with `name='...'`, or merge the two")),
            None => Ok(named),
        }
    };
    let latent = inputs.formula.latent.iter().enumerate();
    latent
        .map(|(index, own)| build(index).map_err(|error| error.at(&inputs.formula.text, own.span.clone())))
        .collect()
}

fn build(inputs: &Inputs<'_>, index: usize) -> Result<Named> {
    let latent = &inputs.formula.latent[index];
    let part = |call: &Call| Ok((names::columns(call), build_call(inputs, call)?));
    let mut term = match &latent.parts[..] {
        [call] => build_call(inputs, call)?,
        calls => product::build(inputs, calls.iter().map(part).collect::<Result<_>>()?)?,
    };
    let (stem, is_given) = names::stem(inputs, latent)?;
    let Some(slope) = latent.slopes.first() else {
        return Ok(Named { sets: vec![stem.clone()], name: stem, term });
    };

    let covariates = Covariates::new(inputs, index)?;
    let is_alone = covariates.names.len() == 1;
    let within = |covariate: &str| match covariate.is_empty() || is_given && is_alone {
        true => stem.clone(),
        false => format!("{stem}.{covariate}"),
    };
    let sets: Vec<String> = covariates.names.iter().map(|name| within(name)).collect();
    // The call that stands for a group spans the whole of it.
    if latent.parts[0].span == latent.span && !is_alone {
        return Ok(Named { name: stem, sets, term: covariates.by_group(inputs, term)? });
    }
    let slope = slope.text();
    let is_centred = latent.parts.len() == 1 && !term.field.constraints.is_empty();
    if is_centred && !inputs.formula.fixed.iter().any(|fixed| fixed.text() == slope) {
        term.notes.push(format!("it averages zero, so add `{slope}` to the formula for the average effect"));
    }
    let name = if is_given { stem.clone() } else { within(&slope) };
    Ok(Named { name, sets, term: covariates.times(inputs, term)? })
}

fn build_call(inputs: &Inputs<'_>, call: &Call) -> Result<Term> {
    let kind = TERMS.iter().find(|kind| kind.name == call.name).ok_or_else(|| {
        let known = TERMS.iter().map(|kind| kind.name).chain(FUNCTIONS.iter().copied());
        Error::input(format!("there is no term or function `{}`", call.name))
            .help(closest(&call.name, known))
            .at(&inputs.formula.text, call.span.clone())
    })?;
    (kind.build)(&Arguments::new(inputs, call, kind.options)?)
}
