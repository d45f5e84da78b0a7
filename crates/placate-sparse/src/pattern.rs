//! Where a symmetric matrix may be non-zero.

/// The upper triangle of a symmetric matrix, diagonal included, by columns with ascending rows.
/// A matrix is a pattern and a slice with one value for each of its entries.
#[derive(Debug, Clone, PartialEq)]
pub struct Pattern {
    pub(crate) starts: Vec<u32>,
    pub(crate) rows: Vec<u32>,
}

impl Pattern {
    /// The diagonal and the given pairs, which may come in either order and more than once.
    pub fn from_pairs(size: usize, pairs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut columns = vec![Vec::new(); size];
        for (i, j) in pairs {
            columns[i.max(j)].push(i.min(j) as u32);
        }
        let (mut starts, mut rows) = (vec![0], Vec::new());
        for (mut column, j) in columns.into_iter().zip(0..) {
            column.push(j);
            column.sort_unstable();
            column.dedup();
            rows.extend(column);
            starts.push(rows.len() as u32);
        }
        Self { starts, rows }
    }

    /// The number of rows, and of columns.
    pub fn size(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of entries.
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// The position of a column's first entry.
    #[inline]
    pub fn start(&self, column: usize) -> usize {
        self.starts[column] as usize
    }

    /// The rows of a column's entries, the last being the diagonal.
    #[inline]
    pub fn column(&self, column: usize) -> &[u32] {
        &self.rows[self.start(column)..self.start(column + 1)]
    }

    /// The position of entry (i, j), or of (j, i).
    ///
    /// # Panics
    /// If the pattern lacks it.
    #[inline]
    pub fn position(&self, i: usize, j: usize) -> usize {
        let (row, column) = (i.min(j), i.max(j));
        if row == column {
            return self.start(column + 1) - 1;
        }
        self.start(column)
            + self.column(column).binary_search(&(row as u32)).expect("an entry of the pattern")
    }

    /// Every entry as (row, column), in order of position.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        (0..self.size()).flat_map(move |j| self.column(j).iter().map(move |&i| (i as usize, j)))
    }

    /// Adds the product of the matrix `values` and `x` to `sum`.
    pub fn add_product(&self, values: &[f64], x: &[f64], sum: &mut [f64]) {
        for j in 0..self.size() {
            let (rows, values) = (self.column(j), &values[self.start(j)..self.start(j + 1)]);
            let above = rows.len() - 1;
            let mut total = values[above] * x[j];
            for (&i, value) in rows[..above].iter().zip(values) {
                sum[i as usize] += value * x[j];
                total += value * x[i as usize];
            }
            sum[j] += total;
        }
    }

    pub(crate) fn as_faer(&self) -> faer::sparse::SymbolicSparseColMatRef<'_, u32> {
        faer::sparse::SymbolicSparseColMatRef::new_checked(
            self.size(),
            self.size(),
            &self.starts,
            None,
            &self.rows,
        )
    }
}
