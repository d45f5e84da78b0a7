//! Networks, queries and pooling, through the public API.

mod networks;
mod pooling;

use placate::Result;
use placate_experts::Network;
use placate_io::Source;

const HARBOUR: &str = include_str!("data/harbour.bif");

fn parse(text: &str) -> Result<Network> {
    Network::parse(Source { path: "network".as_ref(), text })
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, words: &str) {
    let error = outcome.err().expect("a refusal");
    assert!(error.is_bad_input() && error.to_string().contains(words), "{error}");
}
