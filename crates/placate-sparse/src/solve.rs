//! Products with Σ and with its square root.

use crate::{Analysis, Factor};

/// A multiplier's step in the elimination, and its row of L as (column, position).
pub(crate) type MultiplierRow = (usize, Vec<(u32, u32)>);

impl Factor<'_> {
    /// Replaces b by Σb: the x that minimises ½xᵀHx − bᵀx under the constraints.
    pub fn solve(&self, b: &mut [f64]) {
        self.solve_many::<1>(b.as_chunks_mut().0);
    }

    /// [`Factor::solve`] for `N` interleaved vectors, in one pass over the factor.
    pub fn solve_many<const N: usize>(&self, b: &mut [[f64; N]]) {
        let mut work = self.permuted(b);
        self.forward(&mut work);
        self.backward(&mut work);
        self.restore(&work, b);
    }

    /// Sets x = Pz, where PPᵀ = Σ: white noise z, of length [`Analysis::noise_size`], becomes a draw
    /// from N(0, Σ).
    pub fn colour(&self, noise: &[f64], x: &mut [f64]) {
        let mut work: Vec<f64> = noise.iter().zip(&self.pivots).map(|(z, d)| z * d.abs().sqrt()).collect();
        // Kx = L·work, and the constraints hold if the multipliers' rows of that vanish.
        for (step, row) in self.analysis.multiplier_rows() {
            work[*step] =
                -row.iter().map(|&(j, at)| self.values[at as usize] * work[j as usize]).sum::<f64>();
        }
        let work = work.as_chunks_mut::<1>().0;
        self.backward(work);
        self.restore(work, x.as_chunks_mut().0);
    }

    /// Sets `noise` to Pᵀg, which turns a gradient in x = Pz into one in z.
    pub fn colour_transposed(&self, gradient: &[f64], noise: &mut [f64]) {
        let mut work = self.permuted::<1>(gradient.as_chunks().0);
        self.forward(&mut work);
        noise.iter_mut().zip(work.iter().zip(&self.pivots)).for_each(|(z, ([w], d))| *z = w / d);
        for (step, row) in self.analysis.multiplier_rows().iter().rev() {
            let weight = std::mem::take(&mut noise[*step]);
            row.iter().for_each(|&(j, at)| noise[j as usize] -= self.values[at as usize] * weight);
        }
        noise.iter_mut().zip(&self.pivots).for_each(|(z, d)| *z *= d.abs().sqrt());
    }

    fn permuted<const N: usize>(&self, b: &[[f64; N]]) -> Vec<[f64; N]> {
        self.analysis.order.iter().map(|&node| b.get(node as usize).copied().unwrap_or([0.0; N])).collect()
    }

    fn restore<const N: usize>(&self, work: &[[f64; N]], x: &mut [[f64; N]]) {
        for (&node, value) in self.analysis.order.iter().zip(work) {
            if let Some(x) = x.get_mut(node as usize) {
                *x = *value;
            }
        }
    }

    /// x ← L⁻¹x.
    fn forward<const N: usize>(&self, x: &mut [[f64; N]]) {
        let (rows, mut local) = (self.analysis.rows(), Vec::new());
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for panel in &self.analysis.panels {
                    let (below, block) = (panel.rows_below(rows), &self.values[panel.block()]);
                    if panel.width == 1 {
                        let known = x[panel.first as usize];
                        below
                            .iter()
                            .zip(&block[1..])
                            .for_each(|(&i, &l)| subtract(&mut x[i as usize], l, known));
                        continue;
                    }
                    gather(&mut local, &x[panel.columns()], below, x);
                    for (j, column) in block.chunks_exact(panel.height()).enumerate() {
                        let known = local[j];
                        local[j + 1..]
                            .iter_mut()
                            .zip(&column[j + 1..])
                            .for_each(|(x, &l)| subtract(x, l, known));
                    }
                    let (own, rest) = local.split_at(panel.width as usize);
                    x[panel.columns()].copy_from_slice(own);
                    below.iter().zip(rest).for_each(|(&i, value)| x[i as usize] = *value);
                }
            },
        );
    }

    /// x ← L⁻ᵀD⁻¹x.
    fn backward<const N: usize>(&self, x: &mut [[f64; N]]) {
        let (rows, mut local) = (self.analysis.rows(), Vec::new());
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                x.iter_mut().zip(&self.pivots).for_each(|(x, pivot)| x.iter_mut().for_each(|x| *x /= pivot));
                for panel in self.analysis.panels.iter().rev() {
                    let (below, block) = (panel.rows_below(rows), &self.values[panel.block()]);
                    if panel.width == 1 {
                        let mut sum = x[panel.first as usize];
                        below
                            .iter()
                            .zip(&block[1..])
                            .for_each(|(&i, &l)| subtract(&mut sum, l, x[i as usize]));
                        x[panel.first as usize] = sum;
                        continue;
                    }
                    gather(&mut local, &x[panel.columns()], below, x);
                    for (j, column) in block.chunks_exact(panel.height()).enumerate().rev() {
                        let known = dot(&column[j + 1..], &local[j + 1..]);
                        subtract(&mut local[j], 1.0, known);
                    }
                    x[panel.columns()].copy_from_slice(&local[..panel.width as usize]);
                }
            },
        );
    }
}

impl Analysis {
    fn multiplier_rows(&self) -> &[MultiplierRow] {
        self.multiplier_rows.get_or_init(|| {
            let steps = (0..self.order.len()).filter(|&step| self.is_multiplier(step));
            let mut found: Vec<MultiplierRow> = steps.map(|step| (step, Vec::new())).collect();
            for panel in &self.panels {
                let rows =
                    panel.columns().chain(panel.rows_below(self.rows()).iter().map(|&row| row as usize));
                for (offset, row) in rows.enumerate().filter(|&(_, row)| self.is_multiplier(row)) {
                    let index = found.partition_point(|(step, _)| *step < row);
                    let positions = panel.block().skip(offset).step_by(panel.height());
                    let entries = panel.columns().zip(positions).take(offset);
                    found[index].1.extend(entries.map(|(column, at)| (column as u32, at as u32)));
                }
            }
            found
        })
    }
}

#[inline(always)]
fn gather<const N: usize>(local: &mut Vec<[f64; N]>, own: &[[f64; N]], below: &[u32], x: &[[f64; N]]) {
    local.clear();
    local.extend_from_slice(own);
    local.extend(below.iter().map(|&i| x[i as usize]));
}

#[inline(always)]
fn subtract<const N: usize>(from: &mut [f64; N], factor: f64, x: [f64; N]) {
    (0..N).for_each(|lane| from[lane] -= factor * x[lane]);
}

/// Σ lᵢxᵢ, over eight running sums so that it vectorises.
#[inline(always)]
fn dot<const N: usize>(l: &[f64], x: &[[f64; N]]) -> [f64; N] {
    let ((l, l_rest), (x, x_rest)) = (l.as_chunks::<8>(), x.as_chunks::<8>());
    let (mut sums, mut total) = ([[0.0; N]; 8], [0.0; N]);
    for (l, x) in l.iter().zip(x) {
        (0..8).for_each(|k| subtract(&mut sums[k], l[k], x[k]));
    }
    sums.into_iter().for_each(|sum| subtract(&mut total, 1.0, sum));
    l_rest.iter().zip(x_rest).for_each(|(&l, &x)| subtract(&mut total, -l, x));
    total
}
