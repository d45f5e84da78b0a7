//! Well-known binary (WKB), in which GeoPackages, R and Python hold geometries.

use super::Ring;

/// The rings of a polygon or a collection of them; `None` for anything else.
pub(super) fn rings(bytes: &[u8]) -> Option<Vec<Ring>> {
    let (mut wkb, mut rings) = (Wkb { rest: bytes, is_little_endian: true }, Vec::new());
    // A collection only announces more geometries, so a count of those to come replaces recursion.
    let (mut pending, mut is_part) = (1_u64, false);
    while pending > 0 {
        wkb.is_little_endian = wkb.take::<1>()? == [1];
        let code = wkb.count()?;
        let extra = *[0, 1, 1, 2].get(code as usize / 1000)?;
        match code % 1000 {
            // Mending an invalid polygon leaves stray lines and points beside it in a collection.
            1 if is_part => drop(wkb.point(extra)?),
            2 if is_part => drop(wkb.line(extra)?),
            3 => (0..wkb.count()?).try_for_each(|_| wkb.line(extra).map(|ring| rings.push(ring)))?,
            4 | 5 if !is_part => return None,
            4..=7 => pending += u64::from(wkb.count()?),
            _ => return None,
        }
        (pending, is_part) = (pending - 1, true);
    }
    Some(rings)
}

struct Wkb<'a> {
    rest: &'a [u8],
    is_little_endian: bool,
}

impl Wkb<'_> {
    /// The next bytes, least significant first.
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (&(mut bytes), rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        if !self.is_little_endian {
            bytes.reverse();
        }
        Some(bytes)
    }

    fn count(&mut self) -> Option<u32> {
        self.take().map(u32::from_le_bytes)
    }

    /// A point, without its `extra` coordinates of height and measure.
    fn point(&mut self, extra: usize) -> Option<[f64; 2]> {
        let point = [self.take()?, self.take()?].map(f64::from_le_bytes);
        self.rest = self.rest.get(8 * extra..)?;
        Some(point)
    }

    fn line(&mut self, extra: usize) -> Option<Ring> {
        (0..self.count()?).map(|_| self.point(extra)).collect()
    }
}
