//! Products with Σ and with its square root.

use crate::{Analysis, Factor, vectorised};

/// A multiplier's step in the elimination, and its row of L as (column, position).
pub(crate) type MultiplierRow = (usize, Vec<(u32, u32)>);

/// Calls a kernel with the width of a strip, of `$count` values in at most four columns, as a constant.
macro_rules! with_width {
    ($count:expr, $height:expr, $kernel:ident($($argument:expr),*)) => {
        match $count {
            count if count == $height => $kernel::<N, 1>($($argument),*),
            count if count == 2 * $height => $kernel::<N, 2>($($argument),*),
            count if count == 3 * $height => $kernel::<N, 3>($($argument),*),
            _ => $kernel::<N, 4>($($argument),*),
        }
    };
}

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
        let mut local = Vec::new();
        vectorised(
            #[inline(always)]
            || {
                for panel in &self.analysis.panels {
                    // A sparse x reaches only the panels on its way to the root.
                    if x[panel.columns()].iter().all(|x| *x == [0.0; N]) {
                        continue;
                    }
                    let (below, height) = (panel.rows_below(&self.analysis.rows), panel.height());
                    gather(&mut local, &x[panel.columns()], below, x);
                    for (first, l) in (0..).step_by(4).zip(self.values[panel.block()].chunks(4 * height)) {
                        with_width!(l.len(), height, push(&l[first..], height, &mut local[first..]));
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
        let mut local = Vec::new();
        vectorised(
            #[inline(always)]
            || {
                for (x, pivot) in x.iter_mut().zip(&self.pivots) {
                    let inverse = pivot.recip();
                    x.iter_mut().for_each(|x| *x *= inverse);
                }
                for panel in self.analysis.panels.iter().rev() {
                    let (block, height, width) =
                        (&self.values[panel.block()], panel.height(), panel.width as usize);
                    gather(&mut local, &x[panel.columns()], panel.rows_below(&self.analysis.rows), x);
                    for first in (0..width.div_ceil(4)).rev().map(|strip| 4 * strip) {
                        let l = &block[first * height..width.min(first + 4) * height];
                        with_width!(l.len(), height, pull(&l[first..], height, &mut local[first..]));
                    }
                    x[panel.columns()].copy_from_slice(&local[..width]);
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
                    panel.columns().chain(panel.rows_below(&self.rows).iter().map(|&row| row as usize));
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

/// Forward substitution with `W` columns of L, `height` apart. Both they and x begin at the first one's diagonal.
#[inline(always)]
fn push<const N: usize, const W: usize>(l: &[f64], height: usize, x: &mut [[f64; N]]) {
    let (own, rest) = x.split_first_chunk_mut::<W>().expect("a panel is as high as it is wide");
    let mut known = *own;
    for j in 0..W {
        let earlier = known[j];
        (j + 1..W).for_each(|i| subtract(&mut known[i], l[j * height + i], earlier));
    }
    *own = known;
    let columns: [&[f64]; W] = std::array::from_fn(|j| &l[j * height + W..][..rest.len()]);
    for i in 0..rest.len() {
        let mut value = rest[i];
        for j in 0..W {
            subtract(&mut value, columns[j][i], known[j]);
        }
        rest[i] = value;
    }
}

/// Back substitution, likewise.
#[inline(always)]
fn pull<const N: usize, const W: usize>(l: &[f64], height: usize, x: &mut [[f64; N]]) {
    let (own, rest) = x.split_first_chunk_mut::<W>().expect("a panel is as high as it is wide");
    let columns: [&[f64]; W] = std::array::from_fn(|j| &l[j * height + W..][..rest.len()]);
    let (mut sums, mut done) = (*own, 0);
    // One vector alone fills the lanes only with running sums over its rows.
    if N == 1 && rest.len() >= 16 {
        let (mut lanes, (chunks, _)) = ([[0.0; 8]; W], rest.as_flattened().as_chunks::<8>());
        let whole: [&[[f64; 8]]; W] = std::array::from_fn(|j| &columns[j].as_chunks().0[..chunks.len()]);
        for (index, x) in chunks.iter().enumerate() {
            for j in 0..W {
                let l = whole[j][index];
                for k in 0..8 {
                    lanes[j][k] += l[k] * x[k];
                }
            }
        }
        done = 8 * chunks.len();
        for (sum, s) in sums.iter_mut().zip(lanes) {
            sum[0] -= ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
        }
    }
    for i in done..rest.len() {
        for j in 0..W {
            subtract(&mut sums[j], columns[j][i], rest[i]);
        }
    }
    for i in (1..W).rev() {
        let later = sums[i];
        (0..i).for_each(|j| subtract(&mut sums[j], l[j * height + i], later));
    }
    *own = sums;
}
