//! The tutorial on pooling, run as it is written.

use std::fs;
use std::path::Path;

use assert_cmd::Command;

use crate::printed;

#[test]
fn the_tutorials_commands_run() {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), tempfile::tempdir().unwrap());
    for file in ["network.csv", "answers.csv", "cells.csv"] {
        fs::copy(root.join("examples/experts").join(file), folder.path().join(file)).unwrap();
    }
    let tutorial = fs::read_to_string(root.join("docs/experts-tutorial.md")).unwrap();
    let run = |line: &str| {
        printed(Command::new(env!("CARGO_BIN_EXE_placate")).current_dir(&folder).args(line.split(' ')))
    };
    let outputs: Vec<String> =
        tutorial.lines().filter_map(|line| line.strip_prefix("placate ")).map(run).collect();
    let starts = [
        "probability ~",
        "probability ~",
        "state,mean,sd,q025,q500,q975\nyes,",
        "node,given,share\n",
        "<?xml",
    ];
    assert_eq!(outputs.len(), starts.len());
    outputs.iter().zip(starts).for_each(|(output, start)| assert!(output.starts_with(start), "{output}"));
    assert!(outputs[0].contains("Is there an expert effect? Yes"));
}

#[test]
fn a_fit_removes_an_earlier_pools_files_and_nobody_elses() {
    let (example, folder) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/experts"), tempfile::tempdir().unwrap());
    let (network, answers, out) =
        (example.join("network.csv"), example.join("answers.csv"), folder.path().join("out"));
    let placate = || Command::new(env!("CARGO_BIN_EXE_placate"));
    printed(
        placate()
            .args(["experts", "pool", "--network"])
            .arg(network)
            .arg("--answers")
            .arg(&answers)
            .arg("--out")
            .arg(&out),
    );
    let present = || ["consensus.csv", "experts.placate", "biases.csv"].map(|file| out.join(file).exists());
    assert_eq!(present(), [true; 3]);
    fs::write(out.join("biases.csv"), "my own notes").unwrap();
    printed(
        placate()
            .args(["fit", "probability ~ 1", "--family", "gaussian", "--data"])
            .arg(answers)
            .arg("--out")
            .arg(&out),
    );
    assert_eq!(present(), [false, false, true]);
}
