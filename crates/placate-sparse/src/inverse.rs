//! The selected inverse: S = K⁻¹ on each front, from the roots down, by Takahashi's recursion.
//!
//! SL = L⁻ᵀD⁻¹ is upper triangular. So for columns J and the rows R below them, S_RJ·L_JJ = −S_RR·L_RJ, and
//! S_JJ follows in the same way. The parent's front holds all of S_RR. Only the entries on K's pattern are kept.

use std::ops::Range;

use rayon::prelude::*;

use crate::analysis::Panel;
use crate::branch::Branch;
use crate::front::{Front, Product};
use crate::runs::Runs;
use crate::tally::{Kernel, timed};
use crate::{Analysis, Factor};

impl Factor<'_> {
    /// Writes the entries of Σ on the analysed pattern to `selected`.
    pub fn invert(&mut self, selected: &mut [f64]) {
        timed(Kernel::Inverse, || {
            let analysis = self.analysis;
            analysis.invert_branch(&analysis.trunk, None, &self.values, &mut self.entries);
            selected.iter_mut().zip(&analysis.stored_at).for_each(|(s, &at)| *s = self.entries[at as usize]);
        });
    }
}

impl Analysis {
    /// Fills `entries`, the branch's part of S. A fork's `root` comes with its S_RR.
    fn invert_branch(&self, branch: &Branch, mut root: Option<Front>, values: &[f64], entries: &mut [f64]) {
        let Some(base) = self.panels.get(branch.first).map(|first| first.entries().start) else { return };
        let (mut open, mut forked, mut runs) = (Vec::<(u32, Front)>::new(), Vec::new(), Runs::default());
        let mut forks = branch.forks.iter().rev().peekable();
        for &index in branch.steps.iter().rev() {
            let panel = &self.panels[index as usize];
            let mut front = root
                .take()
                .unwrap_or_else(|| self.pass_down(panel, open.last().map(|open| &open.1), &mut runs));
            open.pop_if(|parent| self.panels[parent.0 as usize].first_child == index);
            if forks.next_if(|fork| fork.root() == index).is_some() {
                forked.push(front);
                continue;
            }
            let height = front.height;
            extend(&mut front, &values[panel.block()], 0..panel.width as usize, height);
            for (&[row, column], entry) in
                self.places[panel.entries()].iter().zip(&mut entries[panel.entries().start - base..])
            {
                *entry = front.column(column as usize)[row as usize];
            }
            if panel.first_child < index {
                open.push((index, front));
            }
        }
        if !forked.is_empty() {
            let parts = branch.split(entries, |panel| self.panels[panel].entries());
            let forks = (&branch.forks, forked.into_par_iter().rev(), parts).into_par_iter().with_max_len(1);
            forks.for_each(|(fork, root, entries)| self.invert_branch(fork, Some(root), values, entries));
        }
    }

    /// A panel's front, with S_RR from its parent's.
    fn pass_down(&self, panel: &Panel, parent: Option<&Front>, runs: &mut Runs) -> Front {
        let (places, width) = (panel.rows_below(&self.in_parent), panel.width as usize);
        let mut front = Front::zeros(panel.height());
        if let Some(parent) = parent {
            runs.find(places);
            for (k, &place) in places.iter().enumerate() {
                runs.gather(places, &mut front.column_mut(width + k)[width..], parent.column(place as usize));
            }
        }
        front
    }
}

/// Extends S from the square between the columns J and `end` to one that takes in J too. The lower triangle of
/// the new square must hold −Σₖ SᵢₖLₖⱼ over the k from `end` on.
fn extend(front: &mut Front, l: &[f64], columns: Range<usize>, end: usize) {
    let known = columns.end..end;
    if !known.is_empty() {
        front.subtract(Product { rows: known.clone(), columns: columns.clone(), depth: known.clone() }, l);
        // Division by L_JJ, halved as in the factorisation but from the last column.
        for done in 1..columns.len() {
            let (next, span) = (columns.end - done, 1 << done.trailing_zeros());
            let earlier = next.saturating_sub(span).max(columns.start)..next;
            front.subtract(Product { rows: known.clone(), columns: earlier, depth: next..next + span }, l);
        }
        front.mirror(known.clone(), columns.clone());
        front.subtract(Product { rows: columns.clone(), columns: columns.clone(), depth: known }, l);
    }
    if columns.len() <= 8 {
        return finish(front, l, columns);
    }
    let middle = columns.start + (columns.len() / 2).next_multiple_of(4);
    extend(front, l, middle..columns.end, columns.end);
    extend(front, l, columns.start..middle, columns.end);
}

/// The recursion itself, on a square too small for vectors.
fn finish(front: &mut Front, l: &[f64], square: Range<usize>) {
    for j in square.clone().rev() {
        let (later, l) = (j + 1..square.end, &l[j * front.height..]);
        let mut diagonal = l[j].recip();
        for i in later.clone() {
            let sum: f64 = front.column(i)[later.clone()].iter().zip(&l[j + 1..]).map(|(s, l)| s * l).sum();
            let entry = front.column(j)[i] - sum;
            (front.column_mut(j)[i], front.column_mut(i)[j]) = (entry, entry);
            diagonal -= entry * l[i];
        }
        front.column_mut(j)[j] += diagonal;
    }
}
