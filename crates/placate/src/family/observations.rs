//! Responses, stored by column so that kernels can stream them.

use std::ops::Range;

/// One response.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Datum {
    pub y: f64,
    /// See [`Companion`](super::Companion).
    pub companion: f64,
    /// Functions of the response that the family would otherwise compute at every η.
    pub cached: [f64; 2],
}

impl Datum {
    /// A response that its family's vectorised kernel does not cover. NaN in the cache marks it.
    pub fn exception(y: f64, companion: f64) -> Self {
        Self { y, companion, cached: [f64::NAN; 2] }
    }

    #[inline(always)]
    pub fn is_exception(self) -> bool {
        self.cached[0].is_nan()
    }
}

/// The responses of all the fitted rows, each with the power that its likelihood is raised to.
#[derive(Debug, Clone, Default)]
pub(crate) struct Observations {
    columns: [Vec<f64>; 5],
    has_exceptions: bool,
    /// What pads the [`Hypers`](super::Hypers).
    pub least_companion: f64,
}

/// Consecutive [`Observations`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Block<'a> {
    columns: [&'a [f64]; 5],
    has_exceptions: bool,
}

impl Observations {
    pub fn with_capacity(rows: usize) -> Self {
        Self { columns: std::array::from_fn(|_| Vec::with_capacity(rows)), ..Self::default() }
    }

    pub fn push(&mut self, datum: Datum, weight: f64) {
        self.has_exceptions |= datum.is_exception();
        if self.len() == 0 || datum.companion < self.least_companion {
            self.least_companion = datum.companion;
        }
        let values = [datum.y, datum.companion, datum.cached[0], datum.cached[1], weight];
        self.columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
    }

    /// Becomes `count` copies of the first of `rows`.
    pub fn repeat(&mut self, rows: Block<'_>, count: usize) {
        self.has_exceptions = rows.exceptions().next().is_some();
        for (column, source) in self.columns.iter_mut().zip(rows.columns) {
            column.clear();
            column.resize(count, source[0]);
        }
    }

    pub fn weights_mut(&mut self) -> &mut [f64] {
        &mut self.columns[4]
    }

    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    pub fn block(&self, rows: Range<usize>) -> Block<'_> {
        Block {
            columns: self.columns.each_ref().map(|column| &column[rows.clone()]),
            has_exceptions: self.has_exceptions,
        }
    }

    pub fn all(&self) -> Block<'_> {
        self.block(0..self.len())
    }
}

impl<'a> Block<'a> {
    pub fn len(self) -> usize {
        self.columns[0].len()
    }

    /// Each [exception](Datum::exception) with its position and weight. Data without any are not searched.
    pub fn exceptions(self) -> impl Iterator<Item = (usize, (Datum, f64))> + 'a {
        let searched = if self.has_exceptions { self.len() } else { 0 };
        self.iter().take(searched).enumerate().filter(|(_, (datum, _))| datum.is_exception())
    }

    /// Each datum with its weight.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (Datum, f64)> + Clone + 'a {
        let [y, companion, first, second, weight] = self.columns;
        (y.iter().zip(companion).zip(first.iter().zip(second)).zip(weight)).map(
            #[inline(always)]
            |(((&y, &companion), (&first, &second)), &weight)| {
                (Datum { y, companion, cached: [first, second] }, weight)
            },
        )
    }
}
