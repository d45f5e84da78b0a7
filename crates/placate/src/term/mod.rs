//! Latent terms. A term is a product of [parts](Part), perhaps times covariates, and a part is a Gaussian process on
//! a [domain]. Each kind of part is one file, which says how it is learnt and what its process is, and one line of
//! the [registry].

mod ar;
mod ar1;
mod arguments;
mod basis;
mod besag;
mod bym2;
mod compile;
mod correlated;
pub(crate) mod domain;
mod fgn;
mod field;
mod gmrf;
mod icar;
mod iid;
mod learn;
mod matern;
mod names;
mod part;
mod registry;
mod rw2d;
mod seasonal;
mod slopes;
mod spline;
mod stiffness;
mod structure;
mod walk;

pub(crate) use arguments::{Arguments, Inputs, Refinements};
pub use bym2::bym2_scaling;
pub(crate) use compile::Compiled;
pub use domain::{Coordinates, Dimension, Role};
pub(crate) use domain::{Domain, Reader, labels};
pub(crate) use field::{Field, Matrix};
pub(crate) use learn::{Declared, Refinable, learn_all};
pub(crate) use part::{Found, Part, Scaling, Shortfall};
pub use registry::{TermKind, terms};
pub(crate) use slopes::Slopes;

use crate::Result;
use crate::formula::Span;

/// All that was learnt of one of the formula's latent terms.
#[derive(Debug, Clone)]
pub(crate) struct Term {
    /// What its hyperparameters' names begin with.
    pub name: String,
    /// The name of each set of its effects. A term has one set, over all its levels, for each covariate.
    pub sets: Vec<String>,
    pub parts: Vec<Part>,
    pub slopes: Option<Slopes>,
    /// How many entries of θ it takes.
    pub hyperparameters: usize,
    pub span: Span,
}

impl Term {
    /// Refuses a new group that looks like a fitted one, respelled.
    pub fn check_spelling(&self, reader: Reader<'_>) -> Result<()> {
        let mut groups = self.parts.iter().filter_map(|part| match &part.domain {
            Domain::Groups(groups) => Some(groups),
            Domain::Knots(knots) => knots.by.as_ref(),
            _ => None,
        });
        groups
            .try_for_each(|own| own.check_spelling(reader))
            .map_err(|error| error.at(reader.text, self.span.clone()))
    }

    /// Grows to hold the table's new groups and times.
    pub fn cover(&mut self, reader: Reader<'_>) -> Result<()> {
        let cover = |part: &mut Part| part.domain.points_mut().cover(reader);
        self.parts.iter_mut().try_for_each(cover).map_err(|error| error.at(reader.text, self.span.clone()))
    }

    /// What its levels are.
    pub fn dimensions(&self) -> Vec<Dimension> {
        let of_part = |part: &Part| {
            part.domain.points().dimensions(TermKind::named(&part.kind).map_or(Role::Group, |kind| kind.role))
        };
        self.parts.iter().map(of_part).reduce(domain::cross).unwrap_or_default()
    }
}
