//! The precision of (κ² − Δ)x = noise on a mesh, after Lindgren, Rue and Lindström (2011).
//!
//! With lengths in edges, Q = S⁻¹KWKS⁻¹, where K = G + diag(bκ²C), W = diag(1/(4πκ²b²C)) and S holds the sds.
//! The usual method has b = 1. On equilateral triangles, differencing turns the wavenumber k² into
//! k² − k⁴/16, and a blur of variance m damps by 1 − mk²/2. With m near an eighth, the field at the sites has
//! the spectrum (κ² + k²(1 + mκ²/2))⁻², and b = 1 + mκ²/2 restores the Matérn spectrum to this order.

use std::collections::VecDeque;
use std::f64::consts::PI;
use std::sync::{Arc, Mutex, PoisonError};

use placate_sparse::{Analysis, Pattern};

use crate::Result;
use crate::math::{Jet, Real};
use crate::term::domain::Mesh;
use crate::term::structure::{analysed, assembled, variances};
use crate::term::{Field, Matrix};

/// How many values of K are remembered, which should cover the threads at work.
const REMEMBERED: usize = 16;

pub(super) struct Operator {
    blur: f64,
    mass: Vec<f64>,
    pattern: Pattern,
    stiffness: Vec<f64>,
    analysis: Analysis,
    /// A law is asked for its value and then for its slopes at one θ, and one factorisation serves them all.
    recent: Mutex<VecDeque<Arc<Factored>>>,
}

/// K = G + diag(shifts).
struct Factored {
    shifts: Vec<f64>,
    ln_det: f64,
    /// The diagonal of K⁻¹.
    inverse: Vec<f64>,
}

/// bκ² and 1/(4πκ²b²), for a range in edges.
fn coefficients(range: Jet, blur: f64) -> (Jet, Jet) {
    let kappa2 = range.square().recip() * 8.0;
    let b = kappa2 * (0.5 * blur) + 1.0;
    (kappa2 * b, (kappa2 * b.square() * (4.0 * PI)).recip())
}

impl Operator {
    pub fn new(mesh: &Mesh) -> Result<Self> {
        let (mass, stiffness) = mesh.triangles.elements();
        let (pattern, stiffness) = assembled(mass.len(), &stiffness);
        Ok(Self {
            blur: mesh.blur,
            analysis: analysed(&pattern, &[])?,
            mass,
            pattern,
            stiffness,
            recent: Mutex::default(),
        })
    }

    /// The field whose hyperparameters are its sd and its range in edges.
    pub fn stationary(self) -> Field {
        let (size, rows) = (self.mass.len(), self.rows());
        let mass = self.mass.iter().enumerate().map(|(node, &mass)| (node, node, mass)).collect();
        let stiffness = self.pattern.entries().zip(&self.stiffness).map(|((i, j), &g)| (i, j, g)).collect();
        let squared = products(&rows).map(|(node, (i, a), (j, b))| (i, j, a * b / self.mass[node])).collect();
        let ln_mass: f64 = self.mass.iter().map(|mass| mass.ln()).sum();
        let law = move |theta: &[Jet]| {
            let (shift, weight) = coefficients(theta[1], self.blur);
            let weight = weight / theta[0].square();
            let shifts: Vec<Jet> = self.mass.iter().map(|&mass| shift * mass).collect();
            let ln_det = self.ln_det(&shifts) * 2.0 + weight.ln() * size as f64 - ln_mass;
            (vec![weight * shift.square(), weight * shift * 2.0, weight], ln_det)
        };
        Field { size, matrices: vec![mass, stiffness, squared], constraints: Vec::new(), law: Box::new(law) }
    }

    /// The field whose sd and range in edges at each node are `local(θ, node)`. Every entry is a matrix of its own.
    pub fn varying(self, local: impl Fn(&[Jet], usize) -> (Jet, Jet) + Send + Sync + 'static) -> Field {
        let (size, rows) = (self.mass.len(), self.rows());
        let pattern = Pattern::from_pairs(size, products(&rows).map(|(_, (i, _), (j, _))| (i, j)));
        let matrices: Vec<Matrix> = pattern.entries().map(|(i, j)| vec![(i, j, 1.0)]).collect();
        let positions: Vec<usize> =
            products(&rows).map(|(_, (i, _), (j, _))| pattern.position(i, j)).collect();
        let law = move |theta: &[Jet]| {
            let (mut per_sd, mut shifts, mut weights) = (Vec::new(), Vec::new(), Vec::new());
            let mut ln_det = Jet::constant(0.0);
            for (node, &mass) in self.mass.iter().enumerate() {
                let (sd, range) = local(theta, node);
                let (shift, weight) = coefficients(range, self.blur);
                per_sd.push(sd.recip());
                shifts.push(shift * mass);
                weights.push(weight / mass);
                ln_det = ln_det + (weight / (sd.square() * mass)).ln();
            }
            let mut entries = vec![Jet::constant(0.0); pattern.count()];
            for ((node, a, b), &position) in products(&rows).zip(&positions) {
                let entry = |(other, g): (usize, f64)| {
                    per_sd[other] * if other == node { shifts[node] + g } else { Jet::constant(g) }
                };
                entries[position] = entries[position] + entry(a) * weights[node] * entry(b);
            }
            (entries, self.ln_det(&shifts) * 2.0 + ln_det)
        };
        Field { size, matrices, constraints: Vec::new(), law: Box::new(law) }
    }

    /// The whole rows of G.
    fn rows(&self) -> Vec<Vec<(usize, f64)>> {
        let mut rows = vec![Vec::new(); self.mass.len()];
        for ((i, j), &value) in self.pattern.entries().zip(&self.stiffness) {
            rows[i].push((j, value));
            rows[j].extend((i != j).then_some((i, value)));
        }
        rows
    }

    /// log |G + diag(shifts)|; NaN if that is not definite to working precision.
    fn ln_det(&self, shifts: &[Jet]) -> Jet {
        let values = || shifts.iter().map(|shift| shift.value);
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent().iter().find(|known| values().eq(known.shifts.iter().copied())).cloned();
        let factored = known.unwrap_or_else(|| {
            let factored = Arc::new(self.factored(values().collect()));
            let mut recent = recent();
            recent.truncate(REMEMBERED - 1);
            recent.push_front(factored.clone());
            factored
        });
        let terms = shifts.iter().zip(&factored.inverse).map(|(&shift, &inverse)| shift * inverse);
        Jet { value: factored.ln_det, ..terms.fold(Jet::constant(0.0), |sum, term| sum + term) }
    }

    fn factored(&self, shifts: Vec<f64>) -> Factored {
        let mut values = self.stiffness.clone();
        shifts
            .iter()
            .enumerate()
            .for_each(|(node, shift)| values[self.pattern.position(node, node)] += shift);
        let (inverse, ln_det) =
            variances(&self.pattern, &self.analysis, &values).unwrap_or((Vec::new(), f64::NAN));
        Factored { shifts, ln_det, inverse }
    }
}

/// Each node, with each pair of entries in its row.
fn products(rows: &[Vec<(usize, f64)>]) -> impl Iterator<Item = (usize, (usize, f64), (usize, f64))> {
    rows.iter().enumerate().flat_map(|(node, row)| {
        (0..row.len()).flat_map(move |a| row[a..].iter().map(move |&b| (node, row[a], b)))
    })
}
