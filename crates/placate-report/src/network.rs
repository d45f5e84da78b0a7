//! A Bayesian network in layers, with parents above their children.

use maud::html;
use placate::Summary;
use placate_experts::Network;

use crate::plot::{BLUE, GREY, Plot, shortened};

const BOX: (f64, f64) = (164.0, 62.0);
const PITCH: (f64, f64) = (188.0, 116.0);

/// `first_states` holds the probability of each node's first state, where that is known.
pub(crate) fn diagram(network: &Network, first_states: &[Option<Summary>]) -> Plot {
    let (places, size) = layout(network);
    let body = html! {
        @for (parent, child) in network.edges() {
            @let (from, to) = (places[parent], places[child]);
            // Arrows land apart, each on the side that it comes from.
            @let (x, top, bottom) = (to.0 + ((from.0 - to.0) / 8.0).clamp(-70.0, 70.0).round(), from.1 + BOX.1, to.1 - 8.0);
            // One that skips a layer bows out, so as not to hide behind the nodes between.
            @let bow = if to.1 - from.1 > 1.5 * PITCH.1 && (from.0 - to.0).abs() < BOX.0 { 0.75 * BOX.0 } else { 0.0 };
            path d=(format!("M{} {top}C{} {} {} {} {x} {bottom}", from.0, from.0 + bow, top + 28.0, x + bow, bottom - 28.0))
                fill="none" stroke=(GREY) stroke-width="1.4" {}
            path d=(format!("M{x} {}l-4.5 -9h9z", to.1)) fill=(GREY) {}
        }
        @for ((node, (x, y)), probability) in network.nodes().iter().zip(&places).zip(first_states) {
            g transform=(format!("translate({} {y})", x - BOX.0 / 2.0)) {
                title { (node.name) }
                rect width=(BOX.0) height=(BOX.1) rx="8" fill="#f3f8fc" stroke=(BLUE) {}
                text x="12" y="21" font-size="13" font-weight="600" fill="#1a1a1a" { (shortened(&node.name, 19)) }
                @if let Some(own) = probability {
                    @let along = |probability: f64| format!("{:.1}", 12.0 + (BOX.0 - 24.0) * probability);
                    text x="12" y="38" font-size="11" { (shortened(&node.states[0], 16)) }
                    text x=(BOX.0 - 12.0) y="38" font-size="11" text-anchor="end" { (format!("{:.2}", own.q500)) }
                    line x1=(along(0.0)) x2=(along(1.0)) y1="49" y2="49" stroke="#d5dde5" stroke-width="5" {}
                    line x1=(along(own.q025)) x2=(along(own.q975)) y1="49" y2="49" stroke="#6aaed6" stroke-width="5" {}
                    circle cx=(along(own.q500)) cy="49" r="3.5" fill=(BLUE) {}
                } @else {
                    text x="12" y="42" font-size="11" { (shortened(&node.states.join(", "), 23)) }
                }
            }
        }
    };
    Plot::new("The network", size, body)
}

/// The middle of each node's top edge, and the size of the whole.
fn layout(network: &Network) -> (Vec<(f64, f64)>, (f64, f64)) {
    let nodes = network.nodes();
    let mut depths = vec![0; nodes.len()];
    for &node in network.order() {
        depths[node] = nodes[node].parents.iter().map(|&parent| depths[parent] + 1).max().unwrap_or(0);
    }
    // A node without parents sinks to just above its first child.
    for root in (0..nodes.len()).filter(|&node| nodes[node].parents.is_empty()) {
        let children = network.edges().filter(|edge| edge.0 == root);
        depths[root] = children.map(|edge| depths[edge.1] - 1).min().unwrap_or(0);
    }
    let mut layers = vec![Vec::new(); depths.iter().max().map_or(0, |deepest| deepest + 1)];
    depths.iter().enumerate().for_each(|(node, &depth)| layers[depth].push(node));
    let width = (PITCH.0 * layers.iter().map(Vec::len).max().unwrap_or(0) as f64).max(960.0);
    let mut places = vec![(width / 2.0, 0.0); nodes.len()];
    // Ordering each layer by the mean place of its neighbours, a few times over, uncrosses most arrows.
    for _ in 0..4 {
        for (depth, layer) in layers.iter_mut().enumerate() {
            let pull = |node: usize| {
                let ends = network
                    .edges()
                    .filter_map(|(a, b)| (a == node).then_some(b).or((b == node).then_some(a)));
                let (sum, count) =
                    ends.fold((0.0, 0.0), |(sum, count), end| (sum + places[end].0, count + 1.0));
                (sum / f64::max(count, 1.0)) as i64
            };
            layer.sort_by_cached_key(|&node| pull(node));
            for (slot, &node) in layer.iter().enumerate() {
                let across = slot as f64 - (layer.len() - 1) as f64 / 2.0;
                places[node] = (width / 2.0 + PITCH.0 * across, 6.0 + PITCH.1 * depth as f64);
            }
        }
    }
    (places, (width, PITCH.1 * layers.len() as f64 - PITCH.1 + BOX.1 + 12.0))
}
