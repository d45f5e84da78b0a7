//! Any prior, seen on the scale of distance from the base model.

use std::sync::Arc;

use crate::{
    Kind, Prior,
    law::Law,
    numeric::{ln_complement, ln_sum},
    pc::{Distance, Side},
    prior::Origin,
};

/// The law of the distance from the base model under one prior.
#[derive(Clone)]
pub struct DistanceLaw {
    law: Arc<dyn Law>,
    distance: Arc<dyn Distance>,
}

/// How much room a prior leaves for the base model, beside a PC prior.
#[derive(Clone)]
pub struct Overfitting {
    /// The base model in words.
    pub base_model: String,
    /// The limiting slope of log P(d < ε) against log ε: 1 for a PC prior, less for a spike at the base,
    /// and more for a prior with no density there. It is infinite if the mass vanishes faster than ε⁵⁰.
    pub slope: f64,
    /// The prior on the distance scale.
    pub prior: DistanceLaw,
    /// The PC prior that it is set beside: itself if it is one, and otherwise the default.
    pub pc: DistanceLaw,
}

impl Overfitting {
    /// Whether the prior has no density at the base model, so that no data can lead back to it.
    pub fn forces_complexity(&self) -> bool {
        self.slope > 1.01
    }
}

impl Prior {
    /// The overfitting check, unless the parameter is fixed. `scale` is that of the default PC prior, as in
    /// [`Kind::default_statement`].
    pub fn overfitting(&self, kind: &Kind, scale: f64) -> Option<Overfitting> {
        let law = self.law()?;
        let reference = match self.origin {
            Origin::Pc(_) => self.clone(),
            _ => Prior::new(&kind.default_statement("x", scale), kind).ok()?,
        };
        let Origin::Pc(pc) = reference.origin else { return None };
        let distance = pc.distance.clone();
        let (prior, pc) =
            (DistanceLaw { law, distance: distance.clone() }, DistanceLaw { law: pc, distance });
        // Near enough to the base for both priors, and far enough for a double to tell the difference.
        let near = 1e-4 * pc.quantile(0.5).min(prior.quantile(0.5));
        let slope = (prior.ln_within(near) - prior.ln_within(0.1 * near)) / std::f64::consts::LN_10;
        let slope = if slope < 50.0 { slope } else { f64::INFINITY };
        Some(Overfitting { base_model: pc.distance.base_model().to_owned(), slope, prior, pc })
    }
}

impl DistanceLaw {
    /// The density of the distance at `d`.
    pub fn density(&self, d: f64) -> f64 {
        let (low, high) = self.law.support();
        let sides = self.distance.sides().into_iter().filter(|&side| d < self.distance.reach(side));
        let points = sides.map(|side| self.distance.invert(d, side)).filter(|&(x, _)| low < x && x < high);
        points.map(|(x, ln_slope)| (self.law.ln_pdf(x) - ln_slope).exp().max(0.0)).sum::<f64>().abs()
    }

    /// The probability of a distance below `d`.
    pub fn within(&self, d: f64) -> f64 {
        self.ln_within(d).exp()
    }

    /// The distance below which this share of the prior lies.
    pub fn quantile(&self, p: f64) -> f64 {
        let reach =
            self.distance.sides().into_iter().map(|side| self.distance.reach(side)).fold(0.0, f64::max);
        crate::numeric::root::solve(|d| (self.within(d) - p, f64::NAN), 0.5 * reach.min(1.0), reach)
    }

    fn point(&self, d: f64, side: Side) -> f64 {
        if d < self.distance.reach(side) { self.distance.invert(d, side).0 } else { self.distance.edge(side) }
    }

    fn ln_within(&self, d: f64) -> f64 {
        let on_side = |side| {
            let ln_tail = |x| self.law.tails_anywhere(x).flipped_if(side == Side::Below).below;
            let (outer, inner) = (ln_tail(self.point(d, side)), ln_tail(self.distance.base()));
            if outer > inner { outer + ln_complement(inner - outer) } else { f64::NEG_INFINITY }
        };
        self.distance.sides().into_iter().map(on_side).fold(f64::NEG_INFINITY, ln_sum)
    }
}
