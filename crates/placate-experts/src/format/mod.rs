//! Network files. Each format's module fills a [`Draft`](crate::network::Draft), which does the checking.

mod bif;
mod edges;
mod net;
mod tokens;
mod xdsl;
mod xml;
mod xmlbif;

use std::path::Path;
use std::str::FromStr;

use placate::{Error, Result, closest};
use placate_io::Source;

use crate::Network;

/// A format that holds a network with its tables.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// The Bayesian Interchange Format.
    Bif,
    /// Its XML form, version 0.3.
    XmlBif,
    /// Hugin's NET language.
    Net,
    /// GeNIe's XDSL.
    Xdsl,
}

impl Format {
    /// Every format, with the name by which it is chosen.
    pub const ALL: [(&'static str, Self); 4] =
        [("bif", Self::Bif), ("xmlbif", Self::XmlBif), ("net", Self::Net), ("xdsl", Self::Xdsl)];
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|format| format.0.eq_ignore_ascii_case(name));
        found.map(|format| format.1).ok_or_else(|| {
            Error::input(format!("there is no format `{name}`"))
                .help(closest(name, Self::ALL.map(|format| format.0)))
        })
    }
}

impl Network {
    /// Reads a network in any [`Format`], or an edge list. The content tells which, whatever the file's name.
    ///
    /// # Errors
    /// If the file cannot be read, has a cycle, or has a table that is not one of probabilities.
    pub fn read(path: &Path) -> Result<Self> {
        Source::read(path, Self::parse)
    }

    /// As [`Network::read`], from text.
    ///
    /// # Errors
    /// As for [`Network::read`].
    pub fn parse(source: Source) -> Result<Self> {
        let draft = if source.text.trim_start().starts_with('<') {
            let document = xml::parse(source)?;
            let root = document.root_element();
            if xml::is(root, "smile") { xdsl::read(root, source) } else { xmlbif::read(root, source) }
        } else if !source.text.contains('{') {
            edges::read(source)
        } else if net::recognises(source) {
            net::read(source)
        } else {
            bif::read(source)
        };
        draft?.finish(source)
    }

    /// The network as the text of a file. Numbers are written in full.
    ///
    /// # Errors
    /// If the format cannot hold one of the names. XMLBIF holds any.
    pub fn write(&self, format: Format) -> Result<String> {
        match format {
            Format::Bif => bif::write(self),
            Format::XmlBif => Ok(xmlbif::write(self)),
            Format::Net => net::write(self),
            Format::Xdsl => xdsl::write(self),
        }
    }
}

fn is_identifier(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// The name, if the format can hold it.
fn checked<'a>(name: &'a str, format: &str, fits: impl Fn(&str) -> bool) -> Result<&'a str> {
    Some(name).filter(|name| fits(name)).ok_or_else(|| {
        Error::input(format!("the name `{name}` cannot be written in {format}"))
            .help("choose `xmlbif`, which holds any name, or use only letters, digits and `_`")
    })
}

fn join(numbers: &[f64], separator: &str) -> String {
    numbers.iter().map(|number| format!("{number:?}")).collect::<Vec<_>>().join(separator)
}

fn number(word: &str, at: usize, source: Source) -> Result<f64> {
    word.parse().map_err(|_| {
        source.error_at(at, format!("`{word:.40}` is not a number")).help("write probabilities such as 0.25")
    })
}
