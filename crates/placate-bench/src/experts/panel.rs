//! Simulated panels on a made-up network about finding the way through an airport.

use std::fs::{self, File};
use std::io::{BufWriter, Result, Write};
use std::path::Path;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{Beta, StandardNormal};

/// Each node that has parents, and then those parents: 49 nodes in all.
const AIRPORT: [&str; 16] = [
    "wayfinding traveller environment information",
    "traveller familiarity composure ability",
    "environment layout visibility calm",
    "information signs maps help",
    "familiarity flies_often knows_airport planned_ahead",
    "composure time_to_spare rested travels_light",
    "ability knows_language sense_of_direction good_eyesight",
    "layout one_level short_walks few_junctions",
    "visibility good_lighting sight_lines landmarks",
    "calm uncrowded quiet no_building_works",
    "signs legible well_placed consistent",
    "maps maps_current you_are_here phone_app",
    "help staff_nearby desk_open announcements",
    "legible large_type high_contrast pictograms",
    "well_placed at_junctions overhead unobstructed",
    "announcements audible multilingual timely",
];
/// The precision of an expert's answers about their own mean.
const PRECISION: f64 = 15.0;

/// How a panel is simulated.
#[derive(Clone, Copy)]
pub struct Design {
    pub experts: usize,
    /// The sd of the experts' biases, in logits.
    pub bias: f64,
    /// The share of answers that are missing.
    pub missing: f64,
    /// Whether optimists skip more of the even nodes, and pessimists more of the odd ones.
    pub selective: bool,
    /// Whether neighbouring nodes have similar probabilities.
    pub smooth: bool,
}

/// A node's name and its parents' positions. Each has one child, which comes before it.
pub type Nodes = Vec<(String, Vec<usize>)>;

pub fn airport() -> Nodes {
    let mut nodes: Nodes = vec![("wayfinding".to_owned(), Vec::new())];
    for (child, parents) in AIRPORT.iter().filter_map(|family| family.split_once(' ')) {
        let first = nodes.len();
        nodes.extend(parents.split(' ').map(|parent| (parent.to_owned(), Vec::new())));
        let own: Vec<usize> = (first..nodes.len()).collect();
        nodes.iter_mut().filter(|node| node.0 == child).for_each(|node| node.1.clone_from(&own));
    }
    nodes
}

/// A binary tree and 4 or 5 lone nodes. The tables of 203 nodes have 500 cells.
pub fn tree(nodes: usize) -> Nodes {
    (0..nodes)
        .map(|node| {
            (
                format!("n{node}"),
                if 2 * node + 6 < nodes { vec![2 * node + 1, 2 * node + 2] } else { Vec::new() },
            )
        })
        .collect()
}

fn logistic(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}

impl Design {
    /// Writes `network.csv` and `answers.csv`, with an answer for each of the `cells` of every table or
    /// else for each node. Returns the true probabilities, in the order of the nodes and rows.
    pub fn write(&self, folder: &Path, nodes: &Nodes, cells: bool, seed: u64) -> Result<Vec<f64>> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut normal = |sd: f64| sd * rng.sample::<f64, _>(StandardNormal);
        let (mut levels, mut edges) = (vec![0.7; nodes.len()], String::from("parent,child\n"));
        let mut questions = Vec::new();
        for (node, (name, parents)) in nodes.iter().enumerate() {
            edges += &format!("{name},\n");
            for &parent in parents {
                levels[parent] = if self.smooth { levels[node] + normal(0.45) } else { 0.7 + normal(0.7) };
            }
            let asked = if cells { &parents[..] } else { &[] };
            for row in 0..1usize << asked.len() {
                let state = |place: usize| ["yes", "no"][row >> (asked.len() - 1 - place) & 1];
                let given: Vec<_> = (0..asked.len())
                    .map(|place| format!("{}={}", nodes[asked[place]].0, state(place)))
                    .collect();
                let shift = 0.7 * asked.len() as f64 - 1.4 * f64::from(row.count_ones());
                questions.push((format!("{name},\"{}\"", given.join(", ")), levels[node] + shift));
            }
        }
        for (name, parents) in nodes {
            parents.iter().for_each(|&parent| edges += &format!("{},{name}\n", nodes[parent].0));
        }
        fs::write(folder.join("network.csv"), edges)?;

        let biases: Vec<f64> = (0..self.experts).map(|_| normal(self.bias)).collect();
        let mut answers = BufWriter::new(File::create(folder.join("answers.csv"))?);
        writeln!(answers, "expert,node,given,probability")?;
        for (expert, bias) in (1..).zip(biases) {
            for (index, (question, logit)) in questions.iter().enumerate() {
                let lean = if self.selective { 0.8 * bias.signum() * [1.0, -1.0][index % 2] } else { 0.0 };
                let mean = logistic(logit + bias);
                let law =
                    Beta::new(mean * PRECISION, (1.0 - mean) * PRECISION).map_err(std::io::Error::other)?;
                if rng.random::<f64>() >= self.missing * (1.0 + lean) {
                    writeln!(
                        answers,
                        "e{expert:02},{},{:.2}",
                        question.replace("\"\"", ""),
                        rng.sample(law)
                    )?;
                }
            }
        }
        answers.flush()?;
        Ok(questions.iter().map(|question| logistic(question.1)).collect())
    }
}
