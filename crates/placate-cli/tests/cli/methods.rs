//! `--method`, `--seed` and the scores.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::{fit, folder, printed};

#[test]
fn sparse_binary_data_get_an_exact_method_or_a_warning() {
    let folder = folder();
    let rows = (0..60).map(|row| format!("{},{}\n", u8::from(row / 3 % 4 == 0 || row == 4), row / 3));
    fs::write(folder.path().join("data.csv"), "y,g\n".to_owned() + &rows.collect::<String>()).unwrap();
    let run = |method: &str| {
        let mut command = fit(folder.path(), "y ~ (1 | g)", "binomial");
        let output = command.args(["--prior", "P(g.sd > 10) = 0.01", "--method", method]).unwrap();
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap())
    };
    let ([forced, warning], [exact, quiet]) = (run("laplace"), run("auto"));
    assert!(forced.contains("NOT RELIABLE") && warning.contains("not reliable"), "{forced}{warning}");
    assert!(exact.contains("quadrature") && !quiet.contains("not reliable"), "{exact}{quiet}");
}

#[test]
fn the_seed_fixes_mcmc_and_does_not_touch_the_fast_method() {
    let folder = folder();
    let run = |method, seed, threads| {
        let options = ["--method", method, "--seed", seed, "--threads", threads];
        printed(fit(folder.path(), "count ~ (1 | site)", "poisson").args(options))
    };
    assert_eq!(run("mcmc", "3", "1"), run("mcmc", "3", "2"));
    assert_ne!(run("mcmc", "3", "2"), run("mcmc", "4", "2"));
    assert_eq!(run("laplace", "3", "2"), run("laplace", "4", "2"));
}

#[test]
fn a_long_wait_is_told_through_a_pipe_and_a_short_one_is_not() {
    let folder = folder();
    for flags in [&[][..], &["--quiet"]] {
        assert_eq!(fit(folder.path(), "count ~ 1", "poisson").args(flags).unwrap().stderr, b"");
    }
    // This would take minutes, and is stopped at its first note.
    let rows = (0..50_000u64).map(|row| format!("{},{row}\n", row * row % 7));
    fs::write(folder.path().join("data.csv"), "y,t\n".to_owned() + &rows.collect::<String>()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_placate"));
    command.args(["fit", "y ~ rw1(t)", "--data", "data.csv", "--family", "poisson", "--method", "mcmc"]);
    let mut child = command.current_dir(folder.path()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let note = lines.find(|line| line.contains("the model has"));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(note.is_some_and(|note| note.starts_with("note: ") && note.contains("50,000 rows")));
}

#[test]
fn scores_are_printed_and_written_for_each_fitted_row() {
    let folder = folder();
    let options = ["--leave-out", "site", "--out", "fit"];
    let summary = printed(fit(folder.path(), "later ~ (1 | site)", "poisson").args(options));
    for name in ["WAIC", "DIC", "Leave-one-out", "Leave-group-out"] {
        assert!(summary.contains(name), "{summary}");
    }
    let table = fs::read_to_string(folder.path().join("fit/scores.csv")).unwrap();
    let keys: Vec<_> = table.lines().filter_map(|line| line.split(',').next()).collect();
    assert_eq!(keys, ["row", "1", "3", "4", "5", "6"]);
}
