//! Where each entry of the factors stands.

use std::ops::Range;

use crate::Analysis;
use crate::order::invert;

/// The most columns of a strip. Two of its rows then fit in registers.
pub(super) const WIDEST: usize = 8;
/// The rows below a strip from which they cost far more than its own square.
const TALL: usize = 32;

/// A few columns of L with the same rows below them, stored by rows, its own square first.
pub(super) struct Strip {
    /// Its first step, and its first value.
    pub first: usize,
    pub start: usize,
    pub width: usize,
    /// The steps of its rows below.
    pub below: Vec<u32>,
    pub links: Vec<Link>,
}

impl Strip {
    #[inline(always)]
    pub fn values(&self) -> Range<usize> {
        self.start..self.start + (self.width + self.below.len()) * self.width
    }

    /// Which of its rows a step is.
    fn row(&self, step: u32) -> usize {
        let own = step as usize - self.first;
        if own < self.width { own } else { self.width + self.below.partition_point(|&row| row < step) }
    }
}

/// The rows below one strip that are columns of a later one.
pub(super) struct Link {
    /// The later strip's first value, counted from this strip's end, and its width.
    pub start: usize,
    pub width: usize,
    /// How many rows they are.
    pub columns: usize,
    /// For those and all further rows, which row of the later strip each is.
    pub rows: Vec<u32>,
}

/// The shape of a [`Lockstep`](crate::Lockstep) factor. It has an [`Analysis`]'s pivots, without its panels' padding.
pub struct Layout<'a> {
    pub(super) analysis: &'a Analysis,
    pub(super) strips: Vec<Strip>,
    /// The step of each node of K.
    pub(super) steps: Vec<u32>,
    /// Where each entry of K's pattern is stored.
    pub(super) slots: Vec<u32>,
    /// The same for each step's diagonal, and whether that step is a multiplier's.
    pub(super) diagonals: Vec<(u32, bool)>,
}

impl<'a> Layout<'a> {
    /// Lays out the matrices of an analysis.
    pub fn new(analysis: &'a Analysis) -> Self {
        let entries = entries(analysis);
        let chains = chains(analysis.order.len(), &entries);
        let order: Vec<u32> = chains.iter().flat_map(|chain| chain.0.iter().copied()).collect();
        let (rank, mut strips, mut owners) = (invert(&order), Vec::<Strip>::new(), Vec::new());
        for (columns, mut below) in chains {
            below.iter_mut().for_each(|row| *row = rank[*row as usize]);
            let (first, start) = (owners.len(), strips.last().map_or(0, |last| last.values().end));
            owners.resize(first + columns.len(), strips.len());
            strips.push(Strip { first, start, width: columns.len(), below, links: Vec::new() });
        }
        for index in 0..strips.len() {
            let (own, mut links) = (&strips[index], Vec::new());
            let mut rest = &own.below[..];
            while let Some(&step) = rest.first() {
                let later = &strips[owners[step as usize]];
                let columns = rest.partition_point(|&row| (row as usize) < later.first + later.width);
                let rows = rest.iter().map(|&row| later.row(row) as u32).collect();
                links.push(Link { start: later.start - own.values().end, width: later.width, columns, rows });
                rest = &rest[columns..];
            }
            strips[index].links = links;
        }
        let slot = |steps: [u32; 2]| {
            let [row, column] = steps.map(|step| rank[step as usize]);
            let strip = &strips[owners[column as usize]];
            (strip.start + strip.row(row) * strip.width + strip.row(column)) as u32
        };
        Self {
            analysis,
            steps: invert(&analysis.order).into_iter().map(|step| rank[step as usize]).collect(),
            slots: analysis.stored_at.iter().map(|&at| slot(entries[at as usize])).collect(),
            diagonals: (order.iter().map(|&step| (slot([step; 2]), analysis.is_multiplier(step as usize))))
                .collect(),
            strips,
        }
    }

    /// The number of values in a factor.
    pub fn count(&self) -> usize {
        self.strips.last().map_or(0, |last| last.values().end)
    }

    /// Which of those values the entry at a position of the pattern is.
    #[inline(always)]
    pub fn slot(&self, position: usize) -> usize {
        self.slots[position] as usize
    }
}

/// K's entries in the order of the panels, each as the steps of its row and its column.
fn entries(analysis: &Analysis) -> Vec<[u32; 2]> {
    let mut entries = Vec::with_capacity(analysis.places.len());
    for panel in &analysis.panels {
        let step = |place: u32| match place.checked_sub(panel.width) {
            Some(below) => panel.rows_below(&analysis.rows)[below as usize],
            None => panel.first + place,
        };
        entries.extend(analysis.places[panel.entries()].iter().map(|place| place.map(step)));
    }
    entries
}

/// Each strip's columns and its rows below, in an order of elimination. A column continues the strip of a child in the
/// elimination tree if that adds few rows to it.
fn chains(size: usize, entries: &[[u32; 2]]) -> Vec<(Vec<u32>, Vec<u32>)> {
    let (mut rows, mut children) = (vec![Vec::new(); size], vec![Vec::<usize>::new(); size]);
    entries.iter().for_each(|&[row, column]| rows[column as usize].push(row));
    let mut chains: Vec<(Vec<u32>, Vec<u32>)> = Vec::with_capacity(size);
    for (step, mut below) in rows.into_iter().enumerate() {
        below.extend(children[step].iter().flat_map(|&child| &chains[child].1));
        below.sort();
        below.dedup();
        below.retain(|&row| row as usize > step);
        let fits = |&&child: &&usize| {
            chains[child].0.len() < WIDEST && chains[child].1.len() > below.len() - below.len() / 8
        };
        let continued = children[step].iter().rfind(fits);
        let mut columns = continued.map_or(Vec::new(), |&child| std::mem::take(&mut chains[child]).0);
        columns.push(step as u32);
        if let Some(&parent) = below.first() {
            children[parent as usize].push(step);
        }
        chains.push((columns, below));
    }
    chains.retain(|chain| !chain.0.is_empty());
    join_siblings(&mut chains, size);
    chains
}

/// Joins strips that have one parent and mostly the same many rows, as a crossed design's levels do. Narrow ones would each
/// pass over all that lies below them, at the speed of memory.
fn join_siblings(chains: &mut Vec<(Vec<u32>, Vec<u32>)>, size: usize) {
    let mut latest = vec![None::<usize>; size];
    for index in 0..chains.len() {
        let parent = chains[index].1.first().filter(|_| chains[index].1.len() >= TALL);
        let Some(earlier) = parent.and_then(|&parent| latest[parent as usize].replace(index)) else {
            continue;
        };
        let (one, other) = (&chains[earlier], &chains[index]);
        let mut below = [&one.1[..], &other.1].concat();
        below.sort();
        below.dedup();
        if one.0.len() + other.0.len() <= WIDEST && 3 * below.len() <= 4 * one.1.len().min(other.1.len()) {
            chains[index] = ([&one.0[..], &other.0].concat(), below);
            chains[earlier].0.clear();
        }
    }
    chains.retain(|chain| !chain.0.is_empty());
}
