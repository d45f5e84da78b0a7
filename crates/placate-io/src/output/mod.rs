//! Writes results as a folder of CSV files.

mod folder;
mod record;
mod sheet;
mod tables;

pub use folder::{check_folder, check_replaceable, write_folder};
pub use record::Record;
pub use sheet::Sheet;
pub use tables::{check_fit_folder, write_fit};
