//! XMLBIF 0.3: `VARIABLE` and `DEFINITION` elements.

use placate::Result;
use placate_io::Source;
use roxmltree::Node;

use super::join;
use super::xml::{DECLARATION, children, escape, tables, texts};
use crate::Network;
use crate::network::Draft;

pub(super) fn read(root: Node, source: Source) -> Result<Draft> {
    let network = children(root, "NETWORK").next().ok_or_else(|| {
        source
            .error("the XML is neither XMLBIF nor XDSL")
            .help("save the network as BIF, XMLBIF, NET or XDSL")
    })?;
    let mut draft = Draft::default();
    for variable in children(network, "VARIABLE") {
        let (at, name) = (variable.range().start, texts(variable, "NAME").concat());
        if let Some(kind) = variable.attribute("TYPE").filter(|kind| !kind.eq_ignore_ascii_case("nature")) {
            return Err(source
                .error_at(at, format!("node `{name}` is of type `{kind}`"))
                .help("keep only chance nodes, of type `nature`"));
        }
        draft.declare(at, name, texts(variable, "OUTCOME"));
    }
    for definition in children(network, "DEFINITION").chain(children(network, "PROBABILITY")) {
        let (child, parents) = (texts(definition, "FOR").concat(), texts(definition, "GIVEN"));
        draft.define(definition.range().start, child, parents, tables(definition, "TABLE", source)?);
    }
    Ok(draft)
}

pub(super) fn write(network: &Network) -> String {
    let (nodes, mut text) =
        (network.nodes(), format!("{DECLARATION}<BIF VERSION=\"0.3\">\n<NETWORK>\n<NAME>pooled</NAME>\n"));
    let element = |tag: &str, text: &str| format!("  <{tag}>{}</{tag}>\n", escape(text));
    for node in nodes {
        let outcomes: String = node.states.iter().map(|state| element("OUTCOME", state)).collect();
        text +=
            &format!("<VARIABLE TYPE=\"nature\">\n{}{outcomes}</VARIABLE>\n", element("NAME", &node.name));
    }
    for node in nodes {
        let given: String =
            node.parents.iter().map(|&parent| element("GIVEN", &nodes[parent].name)).collect();
        let table: String = node.table.iter().map(|table| element("TABLE", &join(table, " "))).collect();
        text += &format!("<DEFINITION>\n{}{given}{table}</DEFINITION>\n", element("FOR", &node.name));
    }
    text + "</NETWORK>\n</BIF>\n"
}
