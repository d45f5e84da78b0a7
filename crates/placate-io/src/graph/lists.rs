//! GAL and INLA files. Line breaks aside they are one format: the number of areas, and then for
//! each area its id, its number of neighbours and their ids.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use placate::data::Graph;
use placate::{Error, Result};

use crate::source::{Source, counted, excerpt};

/// The words of a file, without its `#` comments.
#[derive(Clone)]
struct Words<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let bytes = self.text.as_bytes();
        loop {
            match bytes.get(self.at)? {
                ..=b' ' => self.at += 1,
                b'#' => self.at = self.line_end(),
                _ => break,
            }
        }
        let start = self.at;
        self.at += bytes[start..].iter().take_while(|&&byte| byte > b' ').count();
        Some(&self.text[start..self.at])
    }
}

impl Words<'_> {
    fn line_end(&self) -> usize {
        self.at + self.text[self.at..].bytes().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count()
    }

    /// The words from the next one to the end of its line.
    fn line(&self) -> Self {
        let mut ahead = self.clone();
        ahead.next();
        Self { text: &self.text[..ahead.line_end()], at: self.at }
    }
}

/// One area's record.
struct Area<'a> {
    id: &'a str,
    /// The byte just after the number of neighbours.
    at: usize,
    /// Where its neighbours stand in [`Lists::neighbours`].
    listed: Range<usize>,
}

struct Lists<'a> {
    source: Source<'a>,
    areas: Vec<Area<'a>>,
    neighbours: Vec<&'a str>,
}

/// Whether the first line is one that only these formats have.
pub(super) fn has_header(source: Source) -> bool {
    let is_count = |word: &str| word.parse::<usize>().is_ok();
    match (Words { text: source.text, at: 0 }).line().take(4).collect::<Vec<_>>()[..] {
        [count] => is_count(count),
        ["0", count, _, _] => is_count(count),
        _ => false,
    }
}

pub(super) fn parse(source: Source) -> Result<Graph> {
    let mut words = Words { text: source.text, at: 0 };
    let declared = header(source, &mut words)?;
    let header_at = words.at;
    let mut lists = Lists { source, areas: Vec::new(), neighbours: Vec::new() };
    // A wrong count throws every later record out of step, so it is the cause to report.
    lists.read(words).map_err(|error| lists.miscount().unwrap_or(error))?;
    let positions = lists.positions().map_err(|error| lists.miscount().unwrap_or(error))?;
    if lists.areas.len() != declared {
        return Err(lists.miscount().unwrap_or_else(|| {
            let (declared, found) = (counted(declared, "area"), counted(lists.areas.len(), "record"));
            source
                .error_at(header_at, format_args!("the header says {declared}, but the file has {found}"))
                .help("correct the header, or check that the file is complete")
        }));
    }
    let edges = lists.edges(&positions)?;
    Graph::new(lists.areas.iter().map(|area| area.id.to_owned()).collect(), edges)
}

/// The number of areas, from `n` or from GeoDa's `0 n layer key`.
fn header(source: Source, words: &mut Words) -> Result<usize> {
    let mut count = words
        .next()
        .ok_or_else(|| source.error("the file is empty").help("it should start with the number of areas"))?;
    if count == "0" {
        count = words.next().unwrap_or(count);
        words.at = words.line_end();
    }
    count.parse().ok().filter(|&count| count > 0).ok_or_else(|| {
        source
            .error_at(words.at, format_args!("{} is not a number of areas", excerpt(count)))
            .help("a GAL or INLA file starts with that number; name a list of edges `.csv`")
    })
}

impl<'a> Lists<'a> {
    /// Reads every record. Counts only bound loops, so that an absurd one allocates nothing.
    fn read(&mut self, mut words: Words<'a>) -> Result<()> {
        while let Some(id) = words.next() {
            let count: usize = words.next().and_then(|count| count.parse().ok()).ok_or_else(|| {
                let message = format!("area {} is not followed by its number of neighbours", excerpt(id));
                self.source
                    .error_at(words.at, message)
                    .help("a record is an id, a count, then the neighbours")
            })?;
            let (at, start) = (words.at, self.neighbours.len());
            self.neighbours.extend(words.by_ref().take(count));
            let area = Area { id, at, listed: start..self.neighbours.len() };
            if area.listed.len() < count {
                return Err(self.wrong_count(&area, count, self.first_line(&area).count()));
            }
            self.areas.push(area);
        }
        Ok(())
    }

    /// The line that follows an area's count, which in most files is its whole list.
    fn first_line(&self, area: &Area) -> Words<'a> {
        Words { text: self.source.text, at: area.at }.line()
    }

    /// The first record whose count differs from its line, unless the file wraps its lists anyway.
    fn miscount(&self) -> Option<Error> {
        let mut areas = self.areas.iter().filter(|area| !area.listed.is_empty());
        let area = areas.find(|area| self.first_line(area).count() != area.listed.len())?;
        let ends_its_line = |area: &Area| {
            let mut words = Words { text: self.source.text, at: area.at };
            words.by_ref().take(area.listed.len()).for_each(drop);
            Words { text: &words.text[..words.line_end()], at: words.at }.next().is_none()
        };
        let is_last = area.listed.end == self.neighbours.len();
        let in_step = !is_last && self.areas.iter().all(ends_its_line);
        (!in_step).then(|| self.wrong_count(area, area.listed.len(), self.first_line(area).count()))
    }

    fn wrong_count(&self, area: &Area, count: usize, found: usize) -> Error {
        let (id, count) = (excerpt(area.id), counted(count, "neighbour"));
        self.source
            .error_at(area.at, format_args!("area {id} should have {count}, but lists {found}"))
            .help("correct the count or the list")
    }

    fn positions(&self) -> Result<HashMap<&'a str, usize>> {
        let mut positions = HashMap::with_capacity(self.areas.len());
        for (position, area) in self.areas.iter().enumerate() {
            if let Some(first) = positions.insert(area.id, position) {
                let (id, line) = (excerpt(area.id), self.source.line(self.areas[first].at));
                return Err(self
                    .source
                    .error_at(area.at, format_args!("area {id} already has a record, on line {line}"))
                    .help("merge the two records, or give each area its own id"));
            }
        }
        Ok(positions)
    }

    /// Each link once, having checked that both of its areas list it.
    fn edges(&self, positions: &HashMap<&str, usize>) -> Result<Vec<(usize, usize)>> {
        let mut lists = Vec::with_capacity(self.neighbours.len());
        for area in &self.areas {
            for neighbour in &self.neighbours[area.listed.clone()] {
                lists.push(*positions.get(neighbour).ok_or_else(|| self.unknown(area, neighbour))?);
            }
            lists[area.listed.clone()].sort_unstable();
        }
        let mut edges = Vec::with_capacity(lists.len() / 2);
        for (a, area) in self.areas.iter().enumerate() {
            for &b in &lists[area.listed.clone()] {
                if lists[self.areas[b].listed.clone()].binary_search(&a).is_err() {
                    return Err(self.one_sided(area, &self.areas[b]));
                }
                edges.extend((a < b).then_some((a, b)));
            }
        }
        Ok(edges)
    }

    fn unknown(&self, area: &Area, neighbour: &str) -> Error {
        let (id, neighbour) = (excerpt(area.id), excerpt(neighbour));
        self.source
            .error_at(area.at, format_args!("area {id} lists {neighbour}, which has no record"))
            .help("correct the id, or add a record for it")
    }

    fn one_sided(&self, area: &Area, other: &Area) -> Error {
        let (a, b, line) = (excerpt(area.id), excerpt(other.id), self.source.line(other.at));
        self.source
            .error_at(area.at, format_args!("area {a} lists {b}, but {b} (line {line}) does not list {a}"))
            .help("neighbours must be mutual: add the link to one, or remove it from the other")
    }
}
