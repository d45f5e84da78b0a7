//! Format 2: the plan, the data, and what inference found, with hyperparameters in their natural units.
//!
//! Opening one reads no default or rule, and factorises nothing. These types never change once they are released.

mod design;
mod priors;
mod terms;

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::form::{Form, Saved, records};
use super::shared::Table;
use crate::data::Library;
use crate::formula::Expr;
use crate::marginal::Summary;
use crate::model::{self, Model};
use crate::posterior::{self, Posterior, Verdict};
use crate::{Result, inference, plan, term};

/// It borrows the parts that may be large.
#[derive(Serialize, Deserialize)]
pub(super) struct Fit<'a> {
    library: Saved<Library>,
    plan: Saved<plan::Plan>,
    data: Table<'a>,
    size: Saved<model::Size>,
    verdict: Saved<Verdict>,
    remarks: Vec<String>,
    conflicts: Saved<Vec<posterior::Conflict>>,
    ln_marginal_likelihood: f64,
    /// Each is five numbers, in the order of the tables' columns.
    targets: Cow<'a, [Summary]>,
    hypers: Cow<'a, [Summary]>,
    /// The weight and the hyperparameters of each.
    points: Vec<(f64, Vec<f64>)>,
    samples: Cow<'a, [Vec<f64>]>,
    latent: Latent<'a>,
}

#[derive(Serialize, Deserialize)]
enum Latent<'a> {
    Conditional,
    Grouped(Cow<'a, [Vec<f64>]>),
    Sampled(Cow<'a, [Vec<f64>]>),
    Corrected,
}

records! {
    plan::Plan as Plan {
        specification: plan::Specification,
        selection: plan::Selection,
        response: plan::Response,
        offsets: Vec<Expr>,
        fixed: plan::Fixed,
        terms: Vec<term::Term>,
        hypers: plan::Hyperpriors,
        notes: Vec<String>,
        sweep_tolerance: f64,
    }
    posterior::Conflict as Conflict { parameter: String, statement: String, text: String }
    model::Size as Size {
        fitted: usize,
        predicted: usize,
        coefficients: usize,
        latent: usize,
        hyperparameters: usize,
        factor: usize,
    }
}

impl<'a> Fit<'a> {
    pub fn of(Posterior { model, points, estimate, verdict, remarks, conflicts }: &'a Posterior) -> Self {
        Self {
            library: model.library.save(),
            plan: model.plan.save(),
            data: Table::of(model.data()),
            size: model.size().save(),
            verdict: verdict.save(),
            remarks: remarks.clone(),
            conflicts: conflicts.save(),
            ln_marginal_likelihood: estimate.ln_marginal_likelihood,
            targets: Cow::Borrowed(&estimate.targets),
            hypers: Cow::Borrowed(&estimate.hypers),
            points: points.clone(),
            samples: Cow::Borrowed(&estimate.joint.hypers),
            latent: match &estimate.joint.latent {
                inference::Latent::Conditional => Latent::Conditional,
                inference::Latent::Corrected => Latent::Corrected,
                inference::Latent::Grouped(nodes) => Latent::Grouped(nodes.into()),
                inference::Latent::Sampled(nodes) => Latent::Sampled(nodes.into()),
            },
        }
    }

    pub fn restore(self) -> Result<Posterior> {
        let library = &Library::restore(self.library, &Library::default())?;
        let model = Model::new(
            Form::restore(self.plan, library)?,
            self.data.restore()?,
            Form::restore(self.size, library)?,
        )?;
        let latent = match self.latent {
            Latent::Conditional => inference::Latent::Conditional,
            Latent::Corrected => inference::Latent::Corrected,
            Latent::Grouped(nodes) => inference::Latent::Grouped(nodes.into()),
            Latent::Sampled(nodes) => inference::Latent::Sampled(nodes.into()),
        };
        let estimate = inference::Estimate {
            targets: self.targets.into(),
            hypers: self.hypers.into(),
            ln_marginal_likelihood: self.ln_marginal_likelihood,
            joint: inference::Joint { hypers: self.samples.into(), latent },
        };
        let verdict = Form::restore(self.verdict, library)?;
        Ok(Posterior {
            model: Arc::new(model),
            points: self.points,
            estimate,
            verdict,
            remarks: self.remarks,
            conflicts: Form::restore(self.conflicts, library)?,
        })
    }
}
