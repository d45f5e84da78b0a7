//! The `placate` command.

use std::process::ExitCode;

/// Inference frees and takes large buffers at every step, which the system's allocator pays for in page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    placate_cli::main(std::env::args_os()).into()
}
