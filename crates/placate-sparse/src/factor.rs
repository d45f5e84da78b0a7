//! The numeric factorisation.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SparseColMatRef;
use faer::{Par, Side};

use crate::Analysis;

/// The matrix is not positive definite where the constraints hold, or not to working precision.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NotDefinite;

/// K = LDLᵀ for the matrix last given to [`Factor::factorize`], with the buffers for the next.
pub struct Factor<'a> {
    pub(crate) analysis: &'a Analysis,
    /// L by panels, with D in place of its unit diagonal.
    pub(crate) values: Vec<f64>,
    pub(crate) pivots: Vec<f64>,
    pub(crate) inverse: Vec<f64>,
    bordered: Vec<f64>,
    scratch: MemBuffer,
}

impl<'a> Factor<'a> {
    /// Allocates a factor, which holds no matrix yet.
    pub fn new(analysis: &'a Analysis) -> Self {
        let scratch = analysis.symbolic.factorize_numeric_ldlt_scratch::<f64>(Par::Seq, Default::default());
        Self {
            analysis,
            values: vec![0.0; analysis.factor_count()],
            pivots: Vec::new(),
            inverse: Vec::new(),
            bordered: Vec::new(),
            scratch: MemBuffer::new(scratch),
        }
    }

    /// Factorises the matrix with these values on the analysed pattern.
    ///
    /// # Errors
    /// If it is not definite. The factor can then be used for another matrix.
    pub fn factorize(&mut self, matrix: &[f64]) -> Result<(), NotDefinite> {
        let analysis = self.analysis;
        self.bordered.clear();
        self.bordered.extend_from_slice(matrix);
        self.bordered.extend_from_slice(&analysis.border);
        // Any κ gives the same answer; the anchor's own diagonal keeps the matrix's scale.
        for &(anchor, release) in &analysis.anchors {
            self.bordered[anchor] += matrix[anchor];
            self.bordered[release] = matrix[anchor].recip();
        }
        let bordered = SparseColMatRef::new(analysis.bordered.as_faer(), &self.bordered);
        let (stack, exact) = (MemStack::new(&mut self.scratch), Default::default());
        (analysis.symbolic)
            .factorize_numeric_ldlt(
                &mut self.values,
                bordered,
                Side::Upper,
                exact,
                Par::Seq,
                stack,
                Default::default(),
            )
            .map_err(|_| NotDefinite)?;
        self.pivots.clear();
        for panel in &analysis.panels {
            self.pivots.extend(self.values[panel.block()].iter().step_by(panel.height() + 1));
        }
        // A pivot that has lost all its digits to cancellation is noise, whatever its sign.
        let as_expected = |(step, &pivot): (usize, &f64)| match analysis.order[step] as usize {
            _ if analysis.is_multiplier(step) => pivot < 0.0 && pivot.is_finite(),
            node => {
                pivot > 8.0 * f64::EPSILON * self.bordered[analysis.bordered.position(node, node)]
                    && pivot.is_finite()
            }
        };
        self.pivots.iter().enumerate().all(as_expected).then_some(()).ok_or(NotDefinite)
    }

    /// The log-determinant of the matrix on the subspace where the constraints hold.
    pub fn ln_det(&self) -> f64 {
        let releases: f64 =
            self.analysis.anchors.iter().map(|&(_, release)| self.bordered[release].ln()).sum();
        // One logarithm serves four pivots, unless their product leaves the range of a double.
        let ln_product = |pivots: &[f64]| match pivots.iter().product::<f64>().abs() {
            product if product.is_normal() => product.ln(),
            _ => pivots.iter().map(|pivot| pivot.abs().ln()).sum(),
        };
        self.pivots.chunks(4).map(ln_product).sum::<f64>() - releases
    }
}
