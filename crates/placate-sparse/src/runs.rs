//! Moves columns between a front and its parent's, in which its rows are scattered.

/// The shortest mean run for which moving whole runs beats moving single values.
const LONG: usize = 12;

/// The stretches of a front's rows that are consecutive in its parent's too, if they are long.
#[derive(Default)]
pub(crate) struct Runs {
    /// Where each begins, and last the number of rows.
    starts: Vec<usize>,
}

impl Runs {
    #[inline(always)]
    pub fn find(&mut self, places: &[u32]) {
        self.starts.clear();
        if places.len() >= 2 * LONG {
            self.starts.extend((0..places.len()).filter(|&k| k == 0 || places[k] != places[k - 1] + 1));
            self.starts.push(places.len());
        }
        if self.starts.len() * LONG > places.len() {
            self.starts.clear();
        }
    }

    /// parent[places[k]] += own[k], for every k from `first` on.
    #[inline(always)]
    pub fn scatter_add(&self, places: &[u32], first: usize, own: &[f64], parent: &mut [f64]) {
        if self.starts.is_empty() {
            places[first..].iter().zip(&own[first..]).for_each(|(&place, own)| parent[place as usize] += own);
        }
        for run in self.starts.windows(2).skip_while(|run| run[1] <= first) {
            let start = run[0].max(first);
            parent[places[start] as usize..]
                .iter_mut()
                .zip(&own[start..run[1]])
                .for_each(|(to, own)| *to += own);
        }
    }

    /// own[k] = parent[places[k]].
    #[inline(always)]
    pub fn gather(&self, places: &[u32], own: &mut [f64], parent: &[f64]) {
        if self.starts.is_empty() {
            places.iter().zip(&mut *own).for_each(|(&place, own)| *own = parent[place as usize]);
        }
        for run in self.starts.windows(2) {
            own[run[0]..run[1]].copy_from_slice(&parent[places[run[0]] as usize..][..run[1] - run[0]]);
        }
    }
}
