//! The bundled example against its exact posterior, in `data/`: a long run of Stan's NUTS sampler.

use std::fs;
use std::path::Path;

use crate::{fit, printed, rows};

#[test]
fn sids_is_within_a_tenth_of_an_sd_of_its_exact_posterior() {
    let (example, out) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/sids"), tempfile::tempdir().unwrap());
    let mut command =
        fit(&example, "deaths ~ nonwhite + offset(log(expected)) + bym2(fips, graph='sids.gal')", "poisson");
    for prior in [
        "Intercept ~ normal(0, 10)",
        "nonwhite ~ normal(0, 10)",
        "P(fips.sd > 1) = 0.01",
        "P(fips.phi < 0.5) = 2/3",
    ] {
        command.args(["--prior", prior]);
    }
    printed(command.arg("--out").arg(out.path()));
    for (file, exact) in [
        ("parameters.csv", include_str!("data/sids-parameters.csv")),
        ("predictor.csv", include_str!("data/sids-predictor.csv")),
    ] {
        let (found, exact) = (rows(&fs::read_to_string(out.path().join(file)).unwrap()), rows(exact));
        assert_eq!(found.len(), exact.len());
        for ((key, found), (exact_key, exact)) in found.iter().zip(&exact) {
            assert_eq!(key, exact_key);
            // The ends of the interval are allowed twice as much.
            let allowed = [0.1, 0.1, 0.2, 0.1, 0.2].map(|sds| sds * (exact[4] - exact[2]) / 3.92);
            assert!(
                (0..5).all(|k| (found[k] - exact[k]).abs() <= allowed[k]),
                "{key}: {found:?} against {exact:?}"
            );
        }
    }
}
