//! A Bayesian network in columns, with parents to the left of their children.

use maud::html;
use placate::Summary;
use placate_experts::Network;

use crate::plot::{BLUE, Plot, shortened};

const BOX: (f64, f64) = (156.0, 35.0);
const ROW: f64 = 41.0;
const ARROW: &str = "#8793a1";

/// `first_states` holds the probability of each node's first state, where that is known.
pub(crate) fn diagram(network: &Network, first_states: &[Option<Summary>]) -> Plot {
    let (places, size) = layout(network);
    let body = html! {
        @for (parent, child) in network.edges() {
            @let (from, to) = (places[parent], places[child]);
            @let (start, end) = (from.0 + BOX.0, to.0 - 7.0);
            // Arrows land apart, each on the side that it comes from.
            @let y = to.1 + ((from.1 - to.1) / 5.0).clamp(-12.0, 12.0).round();
            // One that skips a column bows out, so as not to hide behind the nodes between.
            @let bow = if end - start > BOX.0 && (from.1 - to.1).abs() < ROW { ROW } else { 0.0 };
            @let middle = start.midpoint(end);
            path d=(format!("M{start} {}C{middle} {} {middle} {} {end} {y}", from.1, from.1 + bow, y + bow))
                fill="none" stroke=(ARROW) stroke-width="1.2" {}
            path d=(format!("M{} {y}l-7 -3.5v7z", to.0)) fill=(ARROW) {}
        }
        @for ((node, (x, y)), probability) in network.nodes().iter().zip(&places).zip(first_states) {
            g transform=(format!("translate({x} {})", y - BOX.1 / 2.0)) {
                title { (node.name) }
                rect width=(BOX.0) height=(BOX.1) rx="6" fill="#f3f8fc" stroke="#8fbddb" {}
                text x="9" y="15" font-weight="600" fill="#1a1a1a" { (shortened(&node.name, 20)) }
                @if let Some(own) = probability {
                    @let along = |probability: f64| format!("{:.1}", 76.0 + 71.0 * probability);
                    text x="9" y="29" font-size="10" { (shortened(&node.states[0], 6)) (format!(" {:.2}", own.q500)) }
                    line x1=(along(0.0)) x2=(along(1.0)) y1="25" y2="25" stroke="#d5dde5" stroke-width="4" {}
                    line x1=(along(own.q025)) x2=(along(own.q975)) y1="25" y2="25" stroke="#6aaed6" stroke-width="4" {}
                    circle cx=(along(own.q500)) cy="25" r="2.5" fill=(BLUE) {}
                } @else {
                    text x="9" y="29" font-size="10" { (shortened(&node.states.join(", "), 25)) }
                }
            }
        }
    };
    Plot::new("The network", size, body)
}

/// The middle of each node's left edge, and the size of the whole.
fn layout(network: &Network) -> (Vec<(f64, f64)>, (f64, f64)) {
    let nodes = network.nodes();
    // A node's height is its longest path to a node without children, and fixes its column.
    let mut heights = vec![0; nodes.len()];
    for &node in network.order().iter().rev() {
        for &parent in &nodes[node].parents {
            heights[parent] = heights[parent].max(heights[node] + 1);
        }
    }
    let last = heights.iter().copied().max().unwrap_or(0);
    let pitch = ((956.0 - BOX.0) / last.max(1) as f64).clamp(BOX.0 + 40.0, BOX.0 + 140.0).floor();
    let span = pitch * last as f64 + BOX.0;
    let width = (span + 4.0).max(960.0);

    // Each node goes level with the middle of its parents, or to the first free row of its column below that.
    let (mut rows, mut free) = (vec![0.0; nodes.len()], vec![0.0; last + 1]);
    let mut walk: Vec<_> =
        (0..nodes.len()).rev().filter(|&node| heights[node] == 0).map(|node| (node, false)).collect();
    let (mut seen, mut latest) = (vec![false; nodes.len()], 0.0);
    while let Some((node, is_ready)) = walk.pop() {
        let (parents, column) = (&nodes[node].parents, heights[node]);
        if is_ready {
            let middle = parents.iter().map(|&parent| rows[parent]).sum::<f64>() / parents.len() as f64;
            rows[node] = f64::max(if parents.is_empty() { latest } else { middle }, free[column]);
            (free[column], latest) = (rows[node] + 1.0, rows[node]);
        } else if !std::mem::replace(&mut seen[node], true) {
            walk.push((node, true));
            walk.extend(parents.iter().rev().map(|&parent| (parent, false)));
        }
    }
    let place = |(&height, row): (&usize, &f64)| {
        ((width - span) / 2.0 + pitch * (last - height) as f64, (ROW * (row + 0.5)).round())
    };
    (
        heights.iter().zip(&rows).map(place).collect(),
        (width, (ROW * (free.into_iter().fold(0.0, f64::max) + 0.5)).round()),
    )
}
