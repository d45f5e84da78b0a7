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

/// The responses of all the fitted rows, each with the power that its likelihood is raised to.
#[derive(Debug, Clone, Default)]
pub(crate) struct Observations {
    columns: [Vec<f64>; 5],
}

/// Consecutive [`Observations`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Block<'a> {
    columns: [&'a [f64]; 5],
}

impl Observations {
    pub fn push(&mut self, datum: Datum, weight: f64) {
        let values = [datum.y, datum.companion, datum.cached[0], datum.cached[1], weight];
        self.columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
    }

    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    pub fn block(&self, rows: Range<usize>) -> Block<'_> {
        Block { columns: self.columns.each_ref().map(|column| &column[rows.clone()]) }
    }

    pub fn all(&self) -> Block<'_> {
        self.block(0..self.len())
    }
}

impl<'a> Block<'a> {
    pub fn len(self) -> usize {
        self.columns[0].len()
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
