//! BIF: `variable` blocks, and `probability` blocks whose rows are labelled by the parents' states.

use placate::Result;
use placate_io::Source;

use super::tokens::{Syntax, Tokens};
use super::{checked, is_identifier, join};
use crate::Network;
use crate::network::{Draft, Entry};

const SYNTAX: Syntax = Syntax { marks: "{}()[];,|", comment: "//" };

pub(super) fn read(source: Source) -> Result<Draft> {
    let (mut tokens, mut draft) = (Tokens::new(source, &SYNTAX)?, Draft::default());
    while !tokens.is_empty() {
        let at = tokens.at();
        if tokens.keyword("network") {
            tokens.skip_past('}')?;
        } else if tokens.keyword("variable") {
            draft.declare(at, tokens.words().join(" "), states(&mut tokens)?);
        } else if tokens.keyword("probability") {
            tokens.expect('(')?;
            let mut family = names(&mut tokens, |name| draft.declares(name));
            if tokens.take('|') {
                family = [vec![family.join(" ")], names(&mut tokens, |name| draft.declares(name))].concat();
            }
            let (child, parents) = family.split_first().ok_or_else(|| tokens.expected("a node's name"))?;
            tokens.expect(')')?;
            draft.define(at, child.clone(), parents.to_vec(), entries(&mut tokens, parents.len())?);
        } else {
            return Err(tokens.expected("`network`, `variable` or `probability`"));
        }
    }
    Ok(draft)
}

/// Names parted by commas, which may then hold spaces. Without commas each word is a name, unless all
/// of them together are `one`.
fn names(tokens: &mut Tokens, one: impl Fn(&str) -> bool) -> Vec<String> {
    let mut groups = vec![tokens.words()];
    while tokens.take(',') {
        groups.push(tokens.words());
    }
    match &groups[..] {
        [words] if words.len() < 2 || !one(&words.join(" ")) => words.clone(),
        _ => groups.iter().map(|words| words.join(" ")).collect(),
    }
}

fn states(tokens: &mut Tokens) -> Result<Vec<String>> {
    let mut states = Vec::new();
    tokens.expect('{')?;
    while !tokens.take('}') {
        if tokens.keyword("type") {
            tokens.word();
            tokens.expect('[')?;
            let (at, count) = (tokens.at(), tokens.words().concat());
            tokens.expect(']')?;
            tokens.expect('{')?;
            states = names(tokens, |_| false);
            tokens.expect('}')?;
            tokens.expect(';')?;
            if count.parse() != Ok(states.len()) {
                let message = format!("`{count:.40}` states are announced, but {} are listed", states.len());
                return Err(tokens.source.error_at(at, message).help("correct the number, or the list"));
            }
        } else if tokens.keyword("property") {
            tokens.skip_past(';')?;
        } else {
            return Err(tokens.expected("`type`, `property` or `}`"));
        }
    }
    Ok(states)
}

fn entries(tokens: &mut Tokens, parents: usize) -> Result<Vec<(usize, Entry, Vec<f64>)>> {
    let mut entries = Vec::new();
    tokens.expect('{')?;
    while !tokens.take('}') {
        let at = tokens.at();
        let entry = if tokens.take('(') {
            let labels = names(tokens, |_| parents == 1);
            tokens.expect(')')?;
            Entry::Row(labels)
        } else if tokens.keyword("table") {
            Entry::Columns
        } else if tokens.keyword("default") {
            Entry::Default
        } else if tokens.keyword("property") {
            tokens.skip_past(';')?;
            continue;
        } else {
            return Err(tokens.expected("a row, `table`, `default` or `}`"));
        };
        entries.push((at, entry, tokens.numbers()?));
    }
    Ok(entries)
}

pub(super) fn write(network: &Network) -> Result<String> {
    let (nodes, mut text) = (network.nodes(), String::from("network pooled {\n}\n"));
    for node in nodes {
        let (name, states) = (list([&node.name])?, list(&node.states)?);
        text +=
            &format!("variable {name} {{\n  type discrete [ {} ] {{ {states} }};\n}}\n", node.states.len());
    }
    for (position, node) in nodes.iter().enumerate() {
        let parents = list(node.parents.iter().map(|&parent| &nodes[parent].name))?;
        let bar = if parents.is_empty() { "" } else { " | " };
        text += &format!("probability ( {}{bar}{parents} ) {{\n", list([&node.name])?);
        for (row, values) in node.table.iter().flat_map(|table| table.chunks(node.states.len())).enumerate() {
            let labels =
                list(network.condition(position, row).iter().map(|set| &nodes[set.node].states[set.state]))?;
            let head = if labels.is_empty() { "table".to_owned() } else { format!("({labels})") };
            text += &format!("  {head} {};\n", join(values, ", "));
        }
        text += "}\n";
    }
    Ok(text)
}

/// Other readers drop the quotes before they look for marks, so a name with a mark is refused.
fn list<'a>(names: impl IntoIterator<Item = &'a String>) -> Result<String> {
    let fits = |name: &str| !name.contains(|c| SYNTAX.marks.contains(c) || c == '"' || c == '\\');
    let spell = |name: &String| {
        Ok(if is_identifier(name) { name.clone() } else { format!("\"{}\"", checked(name, "BIF", fits)?) })
    };
    Ok(names.into_iter().map(spell).collect::<Result<Vec<_>>>()?.join(", "))
}
