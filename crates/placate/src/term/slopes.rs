//! Coefficients that vary: by group, as in `(1 + x | g)`, or as any other term does, as in `x:rw1(t)`.

use std::sync::Arc;

use placate_priors::Kind;
use placate_priors::joint::cholesky_factor;

use super::product::{check_size, crossed, paired};
use super::{Field, Inputs, Term};
use crate::formula::{Encoding, Values};
use crate::hyper::{Derived, Hyper};
use crate::math::{Dual, Real, Rows, mean_and_sd};
use crate::{Error, Result};

/// The most coefficients of a group that may be correlated.
const MOST_CORRELATED: usize = 20;
/// A covariate whose mean is more sds than this from zero earns a note.
const FAR_FROM_ZERO: f64 = 10.0;

/// What a term's effects multiply.
pub(super) struct Covariates {
    /// The intercept's is empty.
    pub names: Vec<String>,
    values: Rows,
    /// The size of a typical change in each, and its mean in units of that.
    spreads: Vec<(f64, f64)>,
}

impl Covariates {
    /// Those of the formula's latent term at `index`.
    pub fn new(inputs: &Inputs<'_>, index: usize) -> Result<Self> {
        let Inputs { formula, table, fitted, .. } = *inputs;
        let is_fitted: Vec<bool> = (0..table.rows()).map(|row| row < fitted).collect();
        let columns = Encoding::learn_slopes(formula, index, table, &is_fitted)?.columns(formula, table)?;
        let ones =
            formula.latent[index].intercept.then(|| (String::new(), Values::Dense(vec![1.0; table.rows()])));
        let (mut names, mut spreads, mut rows) = (Vec::new(), Vec::new(), vec![Vec::new(); table.rows()]);
        for (name, values) in ones.into_iter().chain(columns.into_iter().map(|own| (own.name, own.values))) {
            let entries = match values {
                Values::Dense(values) => (0..).zip(values).collect(),
                Values::Sparse(entries) => entries,
            };
            let seen = entries.iter().filter(|entry| (entry.0 as usize) < fitted);
            let (mean, sd) = mean_and_sd(seen.map(|entry| entry.1));
            let (spread, offset) = if sd > 1e-9 * mean.abs() { (sd, mean / sd) } else { (mean.abs(), 0.0) };
            if !(1e-50..1e50).contains(&spread) {
                return Err(Error::input(format!(
                    "`{name}` is zero throughout, or its sd is outside 1e-50 to 1e50"
                ))
                .help("remove it from this term, or change its units"));
            }
            entries.into_iter().for_each(|(row, value)| rows[row as usize].push((names.len(), value)));
            names.push(name);
            spreads.push((spread, offset));
        }
        Ok(Self { names, values: rows.into_iter().collect(), spreads })
    }

    /// An independent copy of `term` for each covariate, all with the same hyperparameters.
    pub fn times(&self, inputs: &Inputs<'_>, mut term: Term) -> Result<Term> {
        let count = self.names.len();
        check_size(count, term.field.size.max(term.levels.len()))?;
        let spread = self.spreads.iter().map(|own| own.0).sum::<f64>() / count as f64;
        for hyper in &mut term.hypers {
            if hyper.name == "sd" {
                *hyper = Hyper::sd(inputs.unit).per(spread);
            } else if hyper.is_wide() {
                hyper.default = Some(format!("{{}} = {:e}", inputs.unit.wide_sd() / spread));
            }
        }
        let design = paired(&self.values, &term.design, term.field.size);
        let effects = crossed(&Rows::identity(count), &term.effects, term.field.size);
        Ok(Term { field: term.field.copies(count)?, design, effects, ..term })
    }

    /// Correlated coefficients for each level of `groups`, an `iid` term.
    pub fn by_group(&self, inputs: &Inputs<'_>, groups: Term) -> Result<Term> {
        let (count, size) = (self.names.len(), groups.field.size);
        if count > MOST_CORRELATED {
            return Err(Error::input(format!(
                "the group has {count} correlated coefficients, and the limit is {MOST_CORRELATED}"
            ))
            .help("for a factor `f` with many levels, write `(1 | g) + (1 | g:f)`"));
        }
        let name = |covariates: &[usize], last: &str| {
            let words = covariates.iter().map(|&k| self.names[k].as_str()).filter(|name| !name.is_empty());
            words.chain([last]).collect::<Vec<_>>().join(".")
        };
        // An intercept is the effect where every covariate is 0, so it has room for the slopes to get there.
        let reach = self.spreads.iter().fold(1.0, |reach: f64, own| reach.hypot(own.1));
        let sd = |k: usize| {
            let spread = if self.names[k].is_empty() { reach.recip() } else { self.spreads[k].0 };
            Hyper { name: name(&[k], "sd"), ..Hyper::sd(inputs.unit).per(spread) }
        };
        let (mut hypers, mut derived): (Vec<_>, _) = ((0..count).map(sd).collect(), Vec::new());
        for (i, j) in (0..count).flat_map(|i| (0..i).map(move |j| (i, j))) {
            // Given no earlier coefficient, a partial correlation is an ordinary one.
            let own = match (count, j) {
                (2, _) => "cor".to_owned(),
                (_, 0) => name(&[j, i], "cor"),
                _ => name(&[j, i], "pcor"),
            };
            hypers.push(Hyper::new(&own, Kind::Correlation, 0.0));
            if j > 0 {
                let value = move |theta: &[f64]| {
                    let factor = cholesky_factor(&theta[count..]);
                    factor[i].iter().zip(&factor[j]).map(|(a, b)| a * b).sum()
                };
                derived.push(Derived { name: name(&[j, i], "cor"), value: Arc::new(value) });
            }
        }
        let far = self.names.iter().zip(&self.spreads).filter(|(_, own)| own.1.abs() > FAR_FROM_ZERO);
        let notes = far.filter(|_| self.names[0].is_empty()).map(|(name, _)| {
            format!("its intercepts are at {name} = 0, far from the data; centre `{name}` to make their sd and correlation meaningful")
        });
        let design = paired(&self.values, &groups.design, size);
        let (field, effects) = (correlated(count, size), Rows::identity(count * size));
        Ok(Term { field, hypers, derived, design, effects, ..groups }.noting(notes))
    }
}

/// `count` coefficients, each for `groups` groups. θ holds their sds and then their canonical partial
/// correlations, which give the Cholesky factor L of their covariance. The precision is L⁻ᵀL⁻¹.
fn correlated(count: usize, groups: usize) -> Field {
    let pairs = move || (0..count).flat_map(|i| (0..=i).map(move |j| (i, j)));
    let matrix =
        |(i, j): (usize, usize)| (0..groups).map(|g| (i * groups + g, j * groups + g, 1.0)).collect();
    let law = Box::new(move |theta: &[Dual]| {
        let (zero, mut partials) = (Dual::constant(0.0), theta[count..].iter());
        let (mut inverse, mut ln_det) = (Vec::<Vec<Dual>>::new(), zero);
        for &sd in &theta[..count] {
            // One step of forward substitution; `length` is what is left of L's row.
            let (mut row, mut length) = (vec![zero; inverse.len()], sd);
            for (earlier, &partial) in inverse.iter().zip(&mut partials) {
                // Several correlations this near to 1 together would leave Q beyond working precision.
                let held = partial.value.clamp(-0.99999, 0.99999);
                let partial = if held == partial.value { partial } else { Dual::constant(held) };
                row.iter_mut().zip(earlier).for_each(|(sum, &value)| *sum = *sum - partial * length * value);
                length = length * ((-partial + 1.0) * (partial + 1.0)).sqrt();
            }
            inverse.push(row.into_iter().chain([zero + 1.0]).map(|value| value / length).collect());
            ln_det = ln_det - length.ln() * (2.0 * groups as f64);
        }
        let weight =
            |(i, j): (usize, usize)| inverse[i..].iter().fold(zero, |sum, row| sum + row[i] * row[j]);
        (pairs().map(weight).collect(), ln_det)
    });
    Field { size: count * groups, matrices: pairs().map(matrix).collect(), constraints: Vec::new(), law }
}
