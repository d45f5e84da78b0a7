//! Formats the cells of a row as CSV.

/// The row being written. Each call appends one cell.
#[derive(Debug, Default)]
pub struct Record {
    /// Finished lines, then the current one. Every cell is followed by a comma until its line ends.
    bytes: Vec<u8>,
}

impl Record {
    /// Appends text, quoted if need be. Text that a spreadsheet would run as a formula gets a
    /// leading apostrophe.
    pub fn text(&mut self, text: &str) -> &mut Self {
        let is_formula =
            text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !text.parse().is_ok_and(f64::is_finite);
        let guard = if is_formula { "'" } else { "" };
        // Semicolons and tabs are quoted too, since some spreadsheets split at them.
        if text.contains([',', '"', '\n', '\r', ';', '\t']) {
            self.cell(&format!("\"{guard}{}\"", text.replace('"', "\"\"")))
        } else {
            self.bytes.extend_from_slice(guard.as_bytes());
            self.cell(text)
        }
    }

    /// Appends a count or a row number.
    #[inline]
    pub fn integer(&mut self, value: usize) -> &mut Self {
        self.cell(itoa::Buffer::new().format(value))
    }

    /// Appends a number with the fewest digits that read back exactly; empty if it is not finite.
    #[inline]
    pub fn number(&mut self, value: f64) -> &mut Self {
        let mut buffer = zmij::Buffer::new();
        self.cell(if value.is_finite() { buffer.format_finite(value) } else { "" })
    }

    #[inline]
    fn cell(&mut self, cell: &str) -> &mut Self {
        self.bytes.extend_from_slice(cell.as_bytes());
        self.bytes.push(b',');
        self
    }

    pub(super) fn end_line(&mut self) {
        self.bytes.pop_if(|last| *last == b',');
        self.bytes.push(b'\n');
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The first line of a sheet with this header.
    pub(super) fn header(names: &[&str]) -> Self {
        let mut record = Self::default();
        for name in names {
            record.text(name);
        }
        record.end_line();
        record
    }
}
