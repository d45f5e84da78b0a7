//! `placate prior`, run as a user runs it.

use std::{fs, path::Path, process::Output};

fn run(dir: &Path, arguments: &[&str]) -> Output {
    assert_cmd::cargo::cargo_bin_cmd!("placate")
        .current_dir(dir)
        .arg("prior")
        .args(arguments)
        .output()
        .unwrap()
}

fn text(dir: &Path, arguments: &[&str]) -> String {
    let output = run(dir, arguments);
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn numbers(csv: &str) -> Vec<f64> {
    csv.lines().skip(1).flat_map(|line| line.split(',')).map(|cell| cell.parse().unwrap()).collect()
}

/// Writes `graph.csv` for components such as `path:4`, `cycle:5` and `lattice:2x3`, joined by `+`.
fn write_graph(dir: &Path, description: &str) {
    let mut edges = String::from("from,to\n");
    for (part, component) in description.split('+').enumerate() {
        let (shape, size) = component.split_once(':').unwrap();
        let sizes: Vec<usize> = size.split('x').map(|n| n.parse().unwrap()).collect();
        let (width, count) = (sizes[0], sizes.iter().product());
        let along = (1..count).filter(|node| node % width > 0).map(|node| (node - 1, node));
        let across = (width..count).map(|node| (node - width, node));
        for (a, b) in along.chain(across).chain((shape == "cycle").then_some((0, count - 1))) {
            edges += &format!("{part}_{a},{part}_{b}\n");
        }
        if count == 1 {
            edges += &format!("{part}_0,\n");
        }
    }
    fs::write(dir.join("graph.csv"), edges).unwrap();
}

#[test]
fn every_prior_matches_values_computed_in_high_precision() {
    let dir = tempfile::tempdir().unwrap();
    let mut worst = [0.0_f64; 2];
    for line in include_str!("priors.csv").lines().skip(1) {
        let row: Vec<&str> = line.split(',').collect();
        let given: Vec<&str> = row[1].split(';').map(|pair| pair.split_once('=').unwrap().1).collect();
        let u: f64 = given[0].parse().unwrap();
        let (event, options) = match row[0] {
            "sd" | "hurst" | "overdispersion" => (format!("{} > {u}", row[0]), vec![]),
            "precision" => (format!("sd > {u}"), vec!["--scale", "precision"]),
            "bym2" => {
                write_graph(dir.path(), given[2]);
                (format!("phi < {u}"), vec!["--graph", "graph.csv"])
            }
            "dof" => (format!("family.dof < {u}"), vec![]),
            "cor0" => (format!("abs(rho) > {u}"), vec![]),
            "cor1" => (format!("rho > {u}"), vec![]),
            "skewness" => (format!("abs(skewness) > {u}"), vec![]),
            "range" => (format!("range < {u}"), vec!["--dim", given[2]]),
            "weibull-shape" => (format!("shape > {u} or shape < 1/{u}"), vec![]),
            other => panic!("unknown prior {other}"),
        };
        let statement = format!("P({event}) = {}", given[1]);
        let printed = numbers(&text(dir.path(), &[&[&statement, "--at", row[2]], &options[..]].concat()));
        let [ln_pdf, cdf] = [row[3], row[4]].map(|cell| cell.parse::<f64>().unwrap());
        let is_bym2 = row[0] == "bym2";
        for error in [printed[1] - ln_pdf, printed[2] / cdf - 1.0].map(f64::abs) {
            assert!(error < if is_bym2 { 1e-5 } else { 1e-6 }, "{line}: {printed:?}");
            worst[usize::from(is_bym2)] = worst[usize::from(is_bym2)].max(error);
        }
    }
    println!("the worst errors are {:.1e}, and {:.1e} for BYM2", worst[0], worst[1]);
}

#[test]
fn quantiles_and_draws_are_those_of_the_exponential() {
    let ask = |options: &[&str]| numbers(&text(".".as_ref(), &[&["P(sd > 1) = 0.01"], options].concat()));
    assert!((ask(&["--quantiles", "0.9,0.99"])[1] - 0.5).abs() < 1e-12);
    assert_eq!(ask(&["--quantiles"]).len(), 14);
    let draws = ask(&["--draws", "10000", "--seed", "7"]);
    assert!((draws.iter().sum::<f64>() / 1e4 * 100_f64.ln() - 1.0).abs() < 0.04);
    assert_eq!(ask(&["--draws", "3", "--seed", "7"]), draws[..3]);
    assert_ne!(ask(&["--draws", "3", "--seed", "8"]), draws[..3]);
}

#[test]
fn a_table_of_divergences_gives_its_pc_prior() {
    // KLD = x⁴/2 makes d = x², so the density is 2λx·exp(−λx²), with nothing left beyond 10.
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("kld.csv"), "value,kld\n0,0\n1,0.5\n2,8\n10,5000\n").unwrap();
    let printed = numbers(&text(dir.path(), &["P(x > 1) = 0.1", "--kld", "kld.csv", "--at", "0.5"]));
    let rate = 10_f64.ln();
    assert!((printed[1] - (rate.ln() - rate / 4.0)).abs() < 1e-10, "{printed:?}");
}

#[test]
fn a_gamma_prior_on_a_precision_is_shown_to_force_complexity() {
    let dir = tempfile::tempdir().unwrap();
    let summary = text(dir.path(), &["precision ~ gamma(1, 5e-5)", "--plot", "prior.svg"]);
    assert!(summary.contains("forces complexity"), "{summary}");
    assert_eq!(fs::read_to_string(dir.path().join("prior.svg")).unwrap().matches("<polyline").count(), 3);
    assert!(text(dir.path(), &["sd ~ half_normal(1)"]).contains("leaves room"));
}

#[test]
fn exports_hold_the_scaling_factors_and_keep_names_as_text() {
    let dir = tempfile::tempdir().unwrap();
    write_graph(dir.path(), "path:10+lattice:5x5+path:1");
    let statement = "P(`a\nimport os`.phi < 0.5) = 2/3";
    for program in ["stan", "pymc", "inla"] {
        let code = text(dir.path(), &[statement, "--graph", "graph.csv", "--export", program]);
        assert!(["1.49870097", "0.51638594", "a_import_os_phi_prior"].iter().all(|part| code.contains(part)));
        assert!(!code.contains("\nimport os"));
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("kld.csv"), "value,kld\n0,0\n1,2\n2,1\n").unwrap();
    for (arguments, cause) in [
        (&["P(phi < 0.5) = 2/3"][..], "--graph"),
        (&["P(hurts > 0.9) = 0.1"], "did you mean `hurst`"),
        (&["P(dof < 10) = 0.5", "--scale", "precision"], "does not apply"),
        (&["P(edf > 30) = 0.01"], "between 2 and 20"),
        (&["P(abs(skewness) > 0.5) = 0.9"], "between 0 and 0.66"),
        (&["P(x > 1) = 0.1", "--kld", "kld.csv"], "from 1 to 2"),
        (&["P(sd > 1) = 0.1", "--quantiles", "95"], "from 0 to 1"),
        (&["P(sd > 1) = 0.1", "--plot", "kld.csv"], ".svg"),
        (&["sd = 1", "--export", "stan"], "fixed value"),
    ] {
        let output = run(dir.path(), arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{arguments:?}: {message}");
    }
}
