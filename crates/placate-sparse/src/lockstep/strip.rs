//! The arithmetic of one strip of `W` columns. Once factorised it holds L, with D⁻¹ in place of its unit diagonal.
#![allow(clippy::needless_range_loop, reason = "these are triangular loops, which must unroll")]

use super::layout::Strip;
use crate::Lanes;

type Row<const W: usize> = [Lanes; W];

/// The strip's own square, its rows below, and all later values.
#[inline(always)]
fn parts<'a, const W: usize>(
    strip: &Strip,
    values: &'a mut [Lanes],
) -> (&'a mut [Row<W>; W], &'a mut [Row<W>], &'a mut [Lanes]) {
    let (own, later) = values[strip.start..].split_at_mut(strip.values().len());
    let (square, below) = own.as_chunks_mut().0.split_first_chunk_mut().expect("a strip holds its square");
    (square, below, later)
}

/// Factorises the strip, and subtracts its product from the later ones.
#[inline(always)]
pub(super) fn eliminate<const W: usize, const FUSED: bool>(
    strip: &Strip,
    values: &mut [Lanes],
    scratch: &mut [Lanes],
    pivots: &mut [Lanes],
) {
    let (square, below, later) = parts::<W>(strip, values);
    for k in 0..W {
        pivots[k] = square[k][k];
        square[k][k] = Lanes::all(1.0) / pivots[k];
        for i in (k + 1..W).rev() {
            let multiplier = square[i][k] * square[k][k];
            for j in k + 1..i + 1 {
                square[i][j] -= multiplier * square[j][k];
            }
            square[i][k] = multiplier;
        }
    }
    // The rows of LD.
    let scaled = &mut scratch.as_chunks_mut::<W>().0[..below.len()];
    for (row, scaled) in below.iter_mut().zip(&mut *scaled) {
        let mut own = *row;
        for k in 0..W {
            for m in 0..k {
                own[k] = own[k].less::<FUSED>(own[m], square[k][m]);
            }
            (scaled[k], row[k]) = (own[k], own[k] * square[k][k]);
        }
    }
    for link in &strip.links {
        let first = below.len() - link.rows.len();
        for (i, (&place, &row)) in link.rows.iter().zip(&below[first..]).enumerate() {
            let target = &mut later[link.start + place as usize * link.width..][..link.width];
            for (&column, other) in link.rows[..link.columns.min(i + 1)].iter().zip(&scaled[first..]) {
                let mut entry = target[column as usize];
                for k in 0..W {
                    entry = entry.less::<FUSED>(row[k], other[k]);
                }
                target[column as usize] = entry;
            }
        }
    }
}

/// Its part in solving with LD.
#[inline(always)]
pub(super) fn forward<const W: usize, const FUSED: bool>(
    strip: &Strip,
    values: &mut [Lanes],
    work: &mut [Lanes],
) {
    let ((square, below, _), mut own) = (parts::<W>(strip, values), [Lanes::ZERO; W]);
    for k in 0..W {
        own[k] = work[strip.first + k] - Lanes::dot(&square[k][..k], &own);
        work[strip.first + k] = own[k] * square[k][k];
    }
    for (&step, row) in strip.below.iter().zip(&*below) {
        let mut entry = work[step as usize];
        for k in 0..W {
            entry = entry.less::<FUSED>(row[k], own[k]);
        }
        work[step as usize] = entry;
    }
}

/// Its part in solving with Lᵀ.
#[inline(always)]
pub(super) fn backward<const W: usize, const FUSED: bool>(
    strip: &Strip,
    values: &mut [Lanes],
    work: &mut [Lanes],
) {
    let ((square, below, _), mut own) = (parts::<W>(strip, values), [Lanes::ZERO; W]);
    own.copy_from_slice(&work[strip.first..][..W]);
    for (&step, row) in strip.below.iter().zip(&*below) {
        let x = work[step as usize];
        for k in 0..W {
            own[k] = own[k].less::<FUSED>(row[k], x);
        }
    }
    work[strip.first..][..W].copy_from_slice(&over_square(own, square));
}

/// row·L⁻¹, for the L of a strip's square.
#[inline(always)]
fn over_square<const W: usize>(mut row: Row<W>, square: &[Row<W>; W]) -> Row<W> {
    for k in (0..W).rev() {
        for m in 0..k {
            row[m] -= row[k] * square[k][m];
        }
    }
    row
}

/// Takahashi's recursion, given S in the later strips. For the strip's columns J and its rows R below,
/// S_RJ·L_JJ = −S_RR·L_RJ, and the lower triangle of S_JJ·L_JJ is that of D⁻¹ − S_JR·L_RJ.
#[inline(always)]
pub(super) fn invert<const W: usize, const FUSED: bool>(
    strip: &Strip,
    values: &mut [Lanes],
    scratch: &mut [Lanes],
) {
    let (square, below, later) = parts::<W>(strip, values);
    let sums = &mut scratch.as_chunks_mut::<W>().0[..below.len()];
    sums.fill([Lanes::ZERO; W]);
    for link in &strip.links {
        let first = below.len() - link.rows.len();
        let (below, sums) = (&below[first..], &mut sums[first..]);
        for (i, (&place, &row)) in link.rows.iter().zip(below).enumerate() {
            let (source, mut own) =
                (&later[link.start + place as usize * link.width..][..link.width], sums[i]);
            for ((&column, other), sum) in link.rows[..link.columns.min(i)].iter().zip(below).zip(&mut *sums)
            {
                let s = source[column as usize];
                for k in 0..W {
                    own[k] = own[k].less::<FUSED>(s, other[k]);
                    sum[k] = sum[k].less::<FUSED>(s, row[k]);
                }
            }
            if i < link.columns {
                for k in 0..W {
                    own[k] -= source[place as usize] * row[k];
                }
            }
            sums[i] = own;
        }
    }
    let mut inverse = [[Lanes::ZERO; W]; W];
    for (row, &sum) in below.iter_mut().zip(&*sums) {
        let s = over_square(sum, square);
        for m in 0..W {
            for k in 0..m + 1 {
                inverse[m][k] = inverse[m][k].less::<FUSED>(s[m], row[k]);
            }
        }
        *row = s;
    }
    for k in (0..W).rev() {
        inverse[k][k] += square[k][k];
        for m in (k..W).rev() {
            let mut sum = inverse[m][k];
            for p in k + 1..W {
                sum -= inverse[m][p] * square[p][k];
            }
            (inverse[m][k], inverse[k][m]) = (sum, sum);
        }
    }
    *square = inverse;
}
