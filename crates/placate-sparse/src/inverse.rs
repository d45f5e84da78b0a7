//! The selected inverse: S = K⁻¹ on the pattern of L, by Takahashi's recursion over panels.
//!
//! For a panel with columns J and rows R below them, and U = L_RJ·L_JJ⁻¹,
//! S_RJ = −S_RR·U and S_JJ = (L_JJ·D_J·L_JJᵀ)⁻¹ − Uᵀ·S_RJ. The rows R form a clique of L, so the
//! later panels already hold all of S_RR.

use faer::linalg::matmul::triangular::{BlockStructure as Shape, matmul};
use faer::linalg::triangular_inverse::invert_unit_lower_triangular;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};

use crate::analysis::Panel;
use crate::{Analysis, Factor};

impl Factor<'_> {
    /// Writes the entries of Σ on the analysed pattern to `selected`.
    pub fn invert(&mut self, selected: &mut [f64]) {
        let analysis = self.analysis;
        self.inverse.resize(self.values.len(), 0.0);
        let (mut offsets, mut scratch) = (analysis.offsets(), Vec::new());
        for panel in analysis.panels.iter().rev() {
            let (earlier, later) = self.inverse.split_at_mut(panel.block().end);
            let clique = Clique { analysis, panel, later, offsets: &mut offsets };
            let (l, s) = (&self.values[panel.block()], &mut earlier[panel.values as usize..]);
            if panel.width == 1 {
                invert_column(clique, l, s)
            } else {
                invert_block(clique, l, s, &mut scratch)
            }
        }
        selected.iter_mut().zip(&analysis.stored_at).for_each(|(s, &at)| *s = self.inverse[at as usize]);
    }
}

impl Analysis {
    /// From the last panel to the first, for each run of its rows R that are columns of one later
    /// panel: where those rows and the rest of R stand in that panel.
    fn offsets(&self) -> &[u32] {
        self.offsets.get_or_init(|| {
            let mut offsets = Vec::new();
            for panel in self.panels.iter().rev() {
                let mut rest = panel.rows_below(self.rows());
                while let Some(&row) = rest.first() {
                    let owner = &self.panels[self.panel_of[row as usize] as usize];
                    offsets.extend(rest.iter().map(|&row| self.offset_in(owner, row)));
                    rest = &rest[rest.partition_point(|&row| row < owner.first + owner.width)..];
                }
            }
            offsets
        })
    }
}

/// S_RR for one panel, scattered over the later ones.
struct Clique<'a, 'b> {
    analysis: &'a Analysis,
    panel: &'a Panel,
    later: &'a [f64],
    offsets: &'a mut &'b [u32],
}

impl Clique<'_, '_> {
    /// Calls `visit(k, column, offsets)` for each k, where S_RR[k + i, k] = column[offsets[i]].
    #[inline(always)]
    fn for_each_column(self, mut visit: impl FnMut(usize, &[f64], &[u32])) {
        let (rows, mut k) = (self.panel.rows_below(self.analysis.rows()), 0);
        while k < rows.len() {
            let owner = &self.analysis.panels[self.analysis.panel_of[rows[k] as usize] as usize];
            let (mut offsets, rest) = self.offsets.split_at(rows.len() - k);
            *self.offsets = rest;
            let block = &self.later[owner.values as usize - self.panel.block().end..];
            while offsets.first().is_some_and(|&offset| offset < owner.width) {
                visit(k, &block[offsets[0] as usize * owner.height()..], offsets);
                (k, offsets) = (k + 1, &offsets[1..]);
            }
        }
    }
}

#[inline(always)]
fn invert_column(clique: Clique<'_, '_>, l: &[f64], s: &mut [f64]) {
    let (pivot, l, (diagonal, s)) = (l[0], &l[1..], s.split_at_mut(1));
    s.fill(0.0);
    clique.for_each_column(|k, column, offsets| {
        let mut sum = column[offsets[0] as usize] * l[k];
        for ((&offset, l_i), s_i) in offsets[1..].iter().zip(&l[k + 1..]).zip(&mut s[k + 1..]) {
            let value = column[offset as usize];
            *s_i -= value * l[k];
            sum += value * l_i;
        }
        s[k] -= sum;
    });
    diagonal[0] = pivot.recip() - l.iter().zip(s).map(|(l, s)| l * *s).sum::<f64>();
}

fn invert_block(clique: Clique<'_, '_>, l: &[f64], s: &mut [f64], scratch: &mut Vec<f64>) {
    use Accum::{Add, Replace};
    use Shape::{Rectangular as Full, StrictTriangularUpper, TriangularLower as Lower};
    use Shape::{UnitTriangularLower, UnitTriangularUpper};

    let (width, below) = (clique.panel.width as usize, clique.panel.below.len());
    scratch.resize(scratch.len().max(below * (below + width) + 2 * width * width), 0.0);
    let (s_rr, rest) = scratch.split_at_mut(below * below);
    clique.for_each_column(|k, column, offsets| {
        s_rr[k * below + k..].iter_mut().zip(offsets).for_each(|(s, &offset)| *s = column[offset as usize]);
    });
    // One full product of a small block beats two triangular ones; mirroring a large one does not pay.
    let is_mirrored = below <= 160;
    if is_mirrored {
        (1..below).for_each(|j| (0..j).for_each(|i| s_rr[j * below + i] = s_rr[i * below + j]));
    }
    let s_rr = MatRef::from_column_major_slice(s_rr, below, below);
    let (u, rest) = rest.split_at_mut(below * width);
    let mut u = MatMut::from_column_major_slice_mut(u, below, width);
    let (mut inverse, mut scaled) =
        MatMut::from_column_major_slice_mut(&mut rest[..2 * width * width], width, 2 * width)
            .split_at_col_mut(width);
    let (l_jj, l_rj) = MatRef::from_column_major_slice(l, width + below, width).split_at_row(width);
    let (mut s_jj, mut s_rj) =
        MatMut::from_column_major_slice_mut(s, width + below, width).split_at_row_mut(width);

    invert_unit_lower_triangular(inverse.rb_mut(), l_jj, Par::Seq);
    let pivots: Vec<f64> = (0..width).map(|i| l_jj[(i, i)].recip()).collect();
    for j in 0..width {
        scaled[(j, j)] = pivots[j];
        (j + 1..width).for_each(|i| scaled[(i, j)] = inverse[(i, j)] * pivots[i]);
    }
    let inverse = inverse.rb();
    matmul(
        s_jj.rb_mut(),
        Lower,
        Replace,
        inverse.transpose(),
        UnitTriangularUpper,
        scaled,
        Lower,
        1.0,
        Par::Seq,
    );
    matmul(u.rb_mut(), Full, Replace, l_rj, Full, inverse, UnitTriangularLower, 1.0, Par::Seq);
    matmul(
        s_rj.rb_mut(),
        Full,
        Replace,
        s_rr,
        if is_mirrored { Full } else { Lower },
        u.rb(),
        Full,
        -1.0,
        Par::Seq,
    );
    if !is_mirrored {
        matmul(
            s_rj.rb_mut(),
            Full,
            Add,
            s_rr.transpose(),
            StrictTriangularUpper,
            u.rb(),
            Full,
            -1.0,
            Par::Seq,
        );
    }
    matmul(s_jj, Lower, Add, u.rb().transpose(), Full, s_rj, Full, -1.0, Par::Seq);
}
