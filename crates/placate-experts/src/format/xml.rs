//! What the two XML formats share.

use placate::Result;
use placate_io::Source;
use roxmltree::{Document, Node, ParsingOptions};

use crate::network::Entry;

/// The parser recurses, so nesting is bounded before it starts.
const DEEPEST: usize = 100;

pub(super) const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

pub(super) fn parse(source: Source<'_>) -> Result<Document<'_>> {
    let mut depth = 0usize;
    for tag in source.text.split('<').skip(1).filter(|tag| !tag.starts_with(['!', '?'])) {
        let is_empty = tag.trim_end().ends_with("/>");
        depth = if tag.starts_with('/') { depth.saturating_sub(1) } else { depth + usize::from(!is_empty) };
        if depth > DEEPEST {
            return Err(source
                .error(format!("elements are nested more than {DEEPEST} deep"))
                .help("close each element"));
        }
    }
    // XMLBIF files usually carry their DTD.
    Document::parse_with_options(source.text, ParsingOptions { allow_dtd: true, ..Default::default() })
        .map_err(|cause| {
            source.error(format!("the XML is not well formed: {cause}")).help("save the network again")
        })
}

pub(super) fn is(element: Node, name: &str) -> bool {
    element.tag_name().name().eq_ignore_ascii_case(name)
}

pub(super) fn children<'a, 'i>(element: Node<'a, 'i>, name: &str) -> impl Iterator<Item = Node<'a, 'i>> {
    element.children().filter(move |child| is(*child, name))
}

/// The text of each child of this name, without any comments.
pub(super) fn texts(element: Node, name: &str) -> Vec<String> {
    let text = |child: Node| {
        child.children().filter(Node::is_text).filter_map(|part| part.text()).collect::<String>()
    };
    children(element, name).map(|child| text(child).trim().to_owned()).collect()
}

/// The table that each child of this name holds.
pub(super) fn tables(element: Node, name: &str, source: Source) -> Result<Vec<(usize, Entry, Vec<f64>)>> {
    let table = |(child, text): (Node, String)| {
        let at = child.range().start;
        let numbers = text.split_whitespace().map(|word| super::number(word, at, source));
        Ok((at, Entry::Rows, numbers.collect::<Result<_>>()?))
    };
    children(element, name).zip(texts(element, name)).map(table).collect()
}

pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
