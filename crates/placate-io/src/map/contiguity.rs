//! Which boundaries meet. Segments are compared, not vertices, so edges that touch without sharing
//! a vertex count, and a polygon need not be valid.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{Envelope, RTree};

use super::geometry::{Bounds, Point, Ring, contains, crossing, diagonal, ends, grown, segments};

/// The segments in one entry of the index.
const RUN: usize = 12;
/// Boundaries that meet at a corner stay within the tolerance of each other for 2√2 times as far.
const CORNER: f64 = 3.0;

/// What makes two areas neighbours.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Rule {
    /// Any contact, even at one point.
    #[default]
    Queen,
    /// A shared length of boundary.
    Rook,
}

impl std::str::FromStr for Rule {
    type Err = placate::Error;

    fn from_str(name: &str) -> placate::Result<Self> {
        placate::choose("rule", name, &[("queen", Self::Queen), ("rook", Self::Rook)])
    }
}

type Tree<T> = RTree<GeomWithData<Rectangle<Point>, T>>;

/// The areas' boundaries, indexed by place.
pub(super) struct Boundaries<'a> {
    shapes: &'a [Vec<Ring>],
    runs: Tree<(usize, &'a [Point])>,
    wholes: Tree<usize>,
    /// The median diagonal of an area's bounding box.
    pub usual_size: f64,
}

impl<'a> Boundaries<'a> {
    /// At least one shape must have a ring.
    pub fn new(shapes: &'a [Vec<Ring>]) -> Self {
        let (mut runs, mut wholes, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
        for (area, rings) in shapes.iter().enumerate().filter(|(_, rings)| !rings.is_empty()) {
            let entry = |run| GeomWithData::new(Bounds::from_points(run).into(), (area, run));
            runs.extend(runs_of(rings).map(entry));
            wholes.push(GeomWithData::new(bounds(rings).into(), area));
            sizes.push(diagonal(&bounds(rings)));
        }
        let middle = sizes.len() / 2;
        let usual_size = *sizes.select_nth_unstable_by(middle, f64::total_cmp).1;
        let (runs, wholes) = rayon::join(|| RTree::bulk_load(runs), || RTree::bulk_load(wholes));
        Self { shapes, runs, wholes, usual_size }
    }

    /// The pairs of areas that are neighbours, counting points within `snap` as touching.
    pub fn edges(&self, rule: Rule, snap: f64) -> Vec<(usize, usize)> {
        let contacts: Vec<_> =
            (0..self.shapes.len()).into_par_iter().map(|a| self.contacts(a, snap)).collect();
        let neighbours = |a: usize| {
            let is_enough = move |shared: f64| rule == Rule::Queen || shared > CORNER * snap;
            let meeting = contacts[a]
                .iter()
                .filter(move |(_, shared)| is_enough(shared.as_ref().map_or(0.0, diagonal)));
            let contacts = &contacts;
            let enclosing = self.enclosing(a, move |b| !contacts[a.min(b)].contains_key(&a.max(b)));
            meeting.map(|(&b, _)| b).chain(enclosing).map(move |b| (a, b))
        };
        (0..self.shapes.len()).into_par_iter().flat_map_iter(neighbours).collect()
    }

    /// The later areas that `area` touches, each with the bounds of where they run together or cross.
    fn contacts(&self, area: usize, snap: f64) -> BTreeMap<usize, Option<Bounds>> {
        let mut contacts = BTreeMap::<usize, Option<Bounds>>::new();
        for run in runs_of(&self.shapes[area]) {
            for (other, theirs) in self.near(run, snap).filter(|&(other, _)| other > area) {
                for s in segments(run) {
                    let reach = grown(&Bounds::from_points(&s), snap);
                    for t in segments(theirs).filter(|t| reach.intersects(&Bounds::from_points(t))) {
                        let close = ends(s, t).into_iter().filter(|end| end.1 <= snap).map(|end| end.0);
                        let close = close.map(Bounds::from_point).reduce(|a, b| a.merged(&b));
                        let through = crossing(s, t).map(Bounds::from_point);
                        if close.is_some() || through.is_some() {
                            let shared = contacts.entry(other).or_default();
                            // Contact at one point adds nothing, however many such points there are.
                            let new =
                                close.map_or(through, |close| (diagonal(&close) > 0.0).then_some(close));
                            *shared = shared.iter().copied().chain(new).reduce(|a, b| a.merged(&b));
                        }
                    }
                }
            }
        }
        contacts
    }

    /// The areas that `area` is drawn on top of, among those whose boundaries are `apart` from its own.
    fn enclosing(&self, area: usize, apart: impl Fn(usize) -> bool) -> Vec<usize> {
        let Some(ring) = self.shapes[area].first() else { return Vec::new() };
        let around = self.wholes.locate_in_envelope_intersecting(Bounds::from_point(ring[0]));
        let others = around.map(|entry| entry.data).filter(|&other| other != area && apart(other));
        others.filter(|&other| contains(&self.shapes[other], ring[0])).collect()
    }

    /// The area whose boundary is nearest to that of `area`, and the gap between them.
    pub fn nearest(&self, area: usize) -> Option<(usize, f64)> {
        if self.shapes[area].is_empty() || self.wholes.size() < 2 {
            return None;
        }
        let within = |reach: f64| {
            let mut best = (reach, usize::MAX);
            for run in runs_of(&self.shapes[area]) {
                for (other, theirs) in self.near(run, best.0).filter(|&(other, _)| other != area) {
                    let pairs = segments(run).flat_map(|s| segments(theirs).map(move |t| (s, t)));
                    let gap = pairs.flat_map(|(s, t)| ends(s, t)).map(|end| end.1).fold(f64::MAX, f64::min);
                    if (gap, other) < best {
                        best = (gap, other);
                    }
                }
            }
            (best.1 != usize::MAX).then_some((best.1, best.0))
        };
        std::iter::successors(Some((self.usual_size / 8.0).max(1e-12)), |reach| Some(2.0 * reach))
            .find_map(within)
    }

    fn near(&self, run: &[Point], reach: f64) -> impl Iterator<Item = (usize, &'a [Point])> + use<'_, 'a> {
        self.runs
            .locate_in_envelope_intersecting(grown(&Bounds::from_points(run), reach))
            .map(|entry| entry.data)
    }
}

fn bounds(rings: &[Ring]) -> Bounds {
    Bounds::from_points(rings.iter().flatten())
}

/// Rings cut into short lines, each of which starts where the last one ends.
fn runs_of(rings: &[Ring]) -> impl Iterator<Item = &[Point]> {
    rings.iter().flat_map(|ring| {
        (0..ring.len() - 1).step_by(RUN).map(|start| &ring[start..ring.len().min(start + RUN + 1)])
    })
}
