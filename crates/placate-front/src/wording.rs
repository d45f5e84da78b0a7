//! Warnings and notes that every front end gives alike.

use placate::Error;

/// The warning for a fit whose verdict is against it.
pub const UNRELIABLE: &str = "this posterior is not reliable; see the fit's verdict";

/// The command's options, as a function's arguments.
const ARGUMENTS: [(&str, &str); 9] = [
    ("--drop-missing", "`drop_missing`"),
    ("--percent", "`percent`"),
    ("--count", "`count`"),
    ("--method laplace", "the method `laplace`"),
    ("--favourable:", "`favourable`:"),
    ("--given:", "`given`:"),
    ("`--graph FILE`", "`graph`"),
    ("`--kld FILE`", "`kld`"),
    ("`--", "`"),
];

/// An error in the command's words, for someone who calls functions.
pub fn message(error: &Error) -> String {
    as_arguments(&printable(&error.to_string()))
}

pub(crate) fn as_arguments(text: &str) -> String {
    ARGUMENTS.iter().fold(text.to_owned(), |text, (option, argument)| text.replace(option, argument))
}

/// Users' text must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}
