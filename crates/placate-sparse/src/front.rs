//! A front: the dense square matrix on one panel's columns and the rows below them.
//!
//! Both the factorisation and the inverse are made of one operation, which subtracts from a block of the
//! front the product of another of its blocks and a block of L. Most are too small to repay a call to faer.

use std::ops::Range;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, MatMut, MatRef, Par};
use pulp::{Arch, Simd, WithSimd};

/// The doubles in the widest vector. Every column begins on a multiple of this.
const WIDEST: usize = 8;
/// The most values that a product's left factor may hold and still be read without packing.
const CACHED: usize = 24_000;
/// The fewest multiplications that are shared between threads.
const SHARED: usize = 1 << 27;

pub(crate) struct Front {
    buffer: Vec<f64>,
    /// Where the first column begins, on a cache line.
    start: usize,
    stride: usize,
    pub height: usize,
}

/// front[rows, columns] −= front[rows, depth]·B. If the block begins on the diagonal, B = L[columns, depth]ᵀ or
/// L[depth, columns], whichever lies in the lower triangle, and what is left above the diagonal is not defined.
#[derive(Clone)]
pub(crate) struct Product {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub depth: Range<usize>,
}

impl Front {
    #[inline(always)]
    pub fn zeros(height: usize) -> Self {
        // A stride with many factors of two would map a row to few sets of the cache.
        let stride = WIDEST * (height.div_ceil(WIDEST) | usize::from(height > 7 * WIDEST));
        let buffer = vec![0.0; stride * height + WIDEST];
        let start = buffer.as_ptr().align_offset(WIDEST * size_of::<f64>()).min(WIDEST);
        Self { buffer, start, stride, height }
    }

    #[inline(always)]
    pub fn column(&self, j: usize) -> &[f64] {
        &self.buffer[self.start + j * self.stride..][..self.height]
    }

    #[inline(always)]
    pub fn column_mut(&mut self, j: usize) -> &mut [f64] {
        &mut self.buffer[self.start + j * self.stride..][..self.height]
    }

    /// Copies the block below the diagonal at (`rows`, `columns`) to its mirror image.
    #[inline(always)]
    pub fn mirror(&mut self, rows: Range<usize>, columns: Range<usize>) {
        let (left, right) = self.buffer[self.start..].split_at_mut(rows.start * self.stride);
        for (i, to) in rows.zip(right.chunks_mut(self.stride)) {
            columns.clone().zip(&mut to[columns.clone()]).for_each(|(j, to)| *to = left[j * self.stride + i]);
        }
    }

    /// `l` is the panel of L, by columns as high as the front.
    #[inline(always)]
    pub fn subtract(&mut self, product: Product, l: &[f64]) {
        let Product { rows, columns, depth } = &product;
        if rows.is_empty() || columns.is_empty() {
            return;
        }
        if columns.len() > 16 && depth.len() > 16 && rows.len() * depth.len() > CACHED {
            self.subtract_large(product, l);
        } else {
            let (front, stride, height) = (&mut self.buffer[self.start..], self.stride, self.height);
            Arch::new().dispatch(Tiles { front, stride, l, height, product });
        }
    }

    fn subtract_large(&mut self, Product { rows, columns, depth }: Product, l: &[f64]) {
        let l = MatRef::from_column_major_slice(l, self.height, l.len() / self.height);
        let whole = &mut self.buffer[self.start..][..self.stride * self.height];
        let band = MatMut::from_column_major_slice_mut(whole, self.stride, self.height)
            .subrows_mut(rows.start, rows.len());
        let split = columns.start.max(depth.start);
        let (left, right) = band.split_at_col_mut(split);
        let (c, a, b) = if depth.start < columns.start {
            (
                right.get_mut(.., ..columns.len()),
                left.get(.., depth.clone()),
                l.get(columns.clone(), depth).transpose(),
            )
        } else {
            (left.get_mut(.., columns.clone()), right.get(.., ..depth.len()), l.get(depth, columns.clone()))
        };
        if rows.start == columns.start { subtract_lower(c, a, b) } else { subtract_whole(c, a, b) }
    }
}

/// C −= AB. The halves that threads share depend on the sizes alone, and so does the result.
fn subtract_whole(c: MatMut<'_, f64>, a: MatRef<'_, f64>, b: MatRef<'_, f64>) {
    let (rows, columns) = c.shape();
    if rows * columns * a.ncols() < SHARED || rows.max(columns) < 512 {
        faer::linalg::matmul::matmul(c, Accum::Add, a, b, -1.0, Par::Seq);
    } else if rows >= columns {
        let ((c, d), (a, e)) = (c.split_at_row_mut(half(rows)), a.split_at_row(half(rows)));
        rayon::join(|| subtract_whole(c, a, b), || subtract_whole(d, e, b));
    } else {
        let ((c, d), (b, e)) = (c.split_at_col_mut(half(columns)), b.split_at_col(half(columns)));
        rayon::join(|| subtract_whole(c, a, b), || subtract_whole(d, a, e));
    }
}

/// The same, on and below C's diagonal.
fn subtract_lower(c: MatMut<'_, f64>, a: MatRef<'_, f64>, b: MatRef<'_, f64>) {
    use BlockStructure::{Rectangular, TriangularLower};
    let (rows, columns) = c.shape();
    let is_shared = columns * columns * a.ncols() >= 2 * SHARED && columns >= 512;
    if rows == columns && !is_shared {
        return matmul(c, TriangularLower, Accum::Add, a, Rectangular, b, Rectangular, -1.0, Par::Seq);
    }
    let split = if rows == columns { half(rows) } else { columns };
    let (corner, _, below, rest) = c.split_at_mut(split, split);
    let ((upper, lower), (left, right)) = (a.split_at_row(split), b.split_at_col(split));
    let triangles = || {
        subtract_lower(corner, upper, left);
        if rest.ncols() > 0 {
            subtract_lower(rest, lower, right);
        }
    };
    rayon::join(triangles, || subtract_whole(below, lower, left));
}

/// A multiple of faer's tile.
fn half(size: usize) -> usize {
    (size / 2).next_multiple_of(48)
}

/// A product in tiles that are held in registers: up to three vectors of rows by four columns.
struct Tiles<'a> {
    front: &'a mut [f64],
    stride: usize,
    l: &'a [f64],
    height: usize,
    product: Product,
}

/// Bit masks for the lanes of a vector: a window on this clears some at one end or the other.
static MASKS: [[u64; WIDEST]; 3] = [[0; WIDEST], [u64::MAX; WIDEST], [0; WIDEST]];

impl WithSimd for Tiles<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let Range { start: mut j, end } = self.product.columns;
        while j < end {
            j += match end - j {
                1 => self.strip::<S, 1>(simd, j),
                2 => self.strip::<S, 2>(simd, j),
                3 => self.strip::<S, 3>(simd, j),
                _ => self.strip::<S, 4>(simd, j),
            };
        }
    }
}

impl Tiles<'_> {
    /// Updates `N` columns from `j` on, and returns `N`.
    #[inline(always)]
    fn strip<S: Simd, const N: usize>(&mut self, simd: S, j: usize) -> usize {
        let Product { rows, columns, .. } = &self.product;
        let rows = if rows.start == columns.start { j } else { rows.start }..rows.end;
        let (mut vector, end) = (rows.start / S::F64_LANES, rows.end.div_ceil(S::F64_LANES));
        while vector < end {
            vector += match end - vector {
                1 => self.tile::<S, 1, N>(simd, vector, j, &rows),
                2 | 4 => self.tile::<S, 2, N>(simd, vector, j, &rows),
                _ => self.tile::<S, 3, N>(simd, vector, j, &rows),
            };
        }
        N
    }

    /// Updates those of `rows` that are in `M` vectors from `vector` on, and returns `M`.
    #[inline(always)]
    fn tile<S: Simd, const M: usize, const N: usize>(
        &mut self,
        simd: S,
        vector: usize,
        j: usize,
        rows: &Range<usize>,
    ) -> usize {
        let (front, stride) = (S::as_mut_simd_f64s(self.front).0, self.stride / S::F64_LANES);
        let (depth, mut sums) = (self.product.depth.clone(), [[simd.splat_f64s(0.0); M]; N]);
        let mut add = {
            #[inline(always)]
            |k: usize, b: [f64; N]| {
                let a = &front[k * stride + vector..][..M];
                for n in 0..N {
                    (0..M).for_each(
                        #[inline(always)]
                        |m| sums[n][m] = simd.mul_add_e_f64s(a[m], simd.splat_f64s(b[n]), sums[n][m]),
                    );
                }
            }
        };
        if depth.start < j {
            for k in depth {
                let row = &self.l[k * self.height + j..][..N];
                add(k, std::array::from_fn(|n| row[n]));
            }
        } else {
            let columns: [&[f64]; N] = std::array::from_fn(|n| &self.l[(j + n) * self.height..][..depth.end]);
            for k in depth {
                add(k, std::array::from_fn(|n| columns[n][k]));
            }
        }
        let mask = |from: usize| S::as_simd_u64s(&MASKS.as_flattened()[from..][..S::F64_LANES]).0[0];
        let head = mask(WIDEST - rows.start.saturating_sub(vector * S::F64_LANES));
        let tail = mask(2 * WIDEST - S::F64_LANES + ((vector + M) * S::F64_LANES).saturating_sub(rows.end));
        for (n, mut sums) in sums.into_iter().enumerate() {
            sums[0] = simd.and_f64s(sums[0], simd.transmute_f64s_u64s(head));
            sums[M - 1] = simd.and_f64s(sums[M - 1], simd.transmute_f64s_u64s(tail));
            for (c, sum) in front[(j + n) * stride + vector..][..M].iter_mut().zip(sums) {
                *c = simd.sub_f64s(*c, sum);
            }
        }
        M
    }
}
