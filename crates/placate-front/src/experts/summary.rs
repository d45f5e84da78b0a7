//! A pool as text.

use placate_experts::{Consensus, Expert, Finding, Pool, Question};

use crate::summary::{MOST_ROWS, aligned, of_fit, paragraphs};

pub fn findings(pool: &Pool) -> [String; 3] {
    [
        answer("Is there an expert effect?", pool.expert_effect),
        answer("Did the network's structure help?", pool.structure),
        standing_out(&pool.experts),
    ]
}

pub fn of_pool(pool: &Pool) -> String {
    [
        of_fit(&pool.posterior, None),
        consensus(pool),
        paragraphs("Answers", &pool.notes),
        paragraphs("Findings", &findings(pool)),
    ]
    .concat()
}

fn consensus(pool: &Pool) -> String {
    let network = pool.beliefs.network();
    // Of two states, the second says nothing more.
    let is_shown = |own: &&Consensus| own.state == 0 || network.nodes()[own.cell.node].states.len() > 2;
    let row = |own: &Consensus| {
        let (node, given, found) =
            (&network.nodes()[own.cell.node], network.given(own.cell), own.probability);
        let label = format!(
            "  {}={}{}{given}",
            node.name,
            node.states[own.state],
            if given.is_empty() { "" } else { " | " }
        );
        let numbers =
            [found.q500, found.q025, found.q975, own.linear_pool, own.log_pool, own.beta_regression.q500];
        [label].into_iter().chain(numbers.map(|number| format!("{number:.3}"))).collect()
    };
    let mut shown = pool.consensus.iter().filter(is_shown);
    let mut rows =
        vec![["Consensus", "50%", "2.5%", "97.5%", "linear", "log", "beta"].map(str::to_owned).to_vec()];
    rows.extend(shown.by_ref().take(MOST_ROWS).map(row));
    match (aligned(&rows, true), shown.count()) {
        (table, 0) => format!("\n{table}"),
        (table, more) => {
            format!("\n{table}  ({more} more are not shown; the table of the consensus has them all)\n")
        }
    }
}

fn answer(question: &str, answer: Option<Question>) -> String {
    let Some(answer) = answer else {
        return format!("{question} The network or the prior leaves nothing to decide.");
    };
    let words = match answer.finding() {
        Finding::Yes => "Yes",
        Finding::Probably => "Probably",
        Finding::NoSign => "There is no clear sign of it",
        Finding::ProbablyNot => "Probably not",
        Finding::No => "No",
    };
    let probability = match answer.probability {
        0.99.. => "over 0.99".to_owned(),
        ..0.01 => "under 0.01".to_owned(),
        probability => format!("{probability:.2}"),
    };
    format!("{question} {words}: the probability is {probability}, from even odds.")
}

fn standing_out(experts: &[Expert]) -> String {
    let outlying = experts.iter().filter(|expert| expert.stands_out());
    let names: Vec<_> =
        outlying.map(|expert| format!("{} ({:+.2})", expert.name, expert.bias.q500)).collect();
    match names[..] {
        [] => "Who stands out? Nobody.".to_owned(),
        _ => format!("Who stands out? With their bias in logits: {}.", names.join(", ")),
    }
}
