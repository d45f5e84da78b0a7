//! The baseline of `python/bench/overhead.py`: `time_fit FORMULA FILE FAMILY REPEATS` prints the seconds of each
//! fit, once the data is in memory.

use std::time::Instant;

use placate::{Options, Specification};
use placate_io::{GraphFiles, read_table};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [formula, file, family, repeats] = &arguments[..] else {
        return Err("give FORMULA FILE FAMILY REPEATS".into());
    };
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global()?;
    let table = read_table(file.as_ref())?;
    for _ in 0..repeats.parse::<usize>()? {
        let start = Instant::now();
        Specification::new(formula, family).fit(&table, &GraphFiles::default(), Options::default())?;
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
