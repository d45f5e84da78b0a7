//! One table of results, formatted in parallel and written in order.

use std::io::{self, Write};

use rayon::prelude::*;

use super::Record;

/// The rows that one task formats, and the tasks in a batch. Together they bound the memory.
const CHUNK: usize = 2048;
const BATCH: usize = 8;

/// A table to be written. Its rows are made on demand, so it is never held whole.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    /// The file's name within the folder.
    pub file: &'a str,
    /// The names of the columns; none for a sheet that continues another.
    pub header: &'a [&'a str],
    /// The number of rows.
    pub rows: usize,
    /// Appends the cells of the given row, counted from 0.
    pub row: &'a (dyn Fn(usize, &mut Record) + Sync),
}

impl Sheet<'_> {
    /// Writes the table as CSV. The bytes do not depend on the number of threads.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write(&self, mut out: impl Write + Send) -> io::Result<()> {
        let (mut ready, mut next): ([Record; BATCH], [Record; BATCH]) = Default::default();
        if !self.header.is_empty() {
            ready[0] = Record::header(self.header);
        }
        let mut write = |batch: &[Record]| batch.iter().try_for_each(|chunk| out.write_all(chunk.bytes()));
        for start in (0..self.rows).step_by(BATCH * CHUNK) {
            // One batch is written while the next is formatted.
            rayon::join(|| write(&ready), || self.format(start, &mut next)).0?;
            std::mem::swap(&mut ready, &mut next);
        }
        write(&ready)
    }

    fn format(&self, start: usize, batch: &mut [Record]) {
        batch.par_iter_mut().enumerate().for_each(|(index, slot)| {
            // The slots share cache lines, so each task works on its own stack.
            let mut chunk = std::mem::take(slot);
            chunk.clear();
            for row in (start + index * CHUNK..self.rows).take(CHUNK) {
                (self.row)(row, &mut chunk);
                chunk.end_line();
            }
            *slot = chunk;
        });
    }
}
