//! The files that a pool of experts adds to a fit's. A later fit in the same folder removes them.

/// The file and header of the consensus.
pub const CONSENSUS: (&str, &[&str]) = (
    "consensus.csv",
    &[
        "node",
        "given",
        "state",
        "mean",
        "sd",
        "q025",
        "q500",
        "q975",
        "experts",
        "new_q025",
        "new_q975",
        "linear_pool",
        "log_pool",
        "beta_regression",
        "beta_q025",
        "beta_q975",
    ],
);
/// The file and header of the experts' biases.
pub const EXPERTS: (&str, &[&str]) =
    ("biases.csv", &["expert", "mean", "sd", "q025", "q500", "q975", "answers", "outlying"]);

/// The file of the pooled beliefs.
pub const FILE: &str = "experts.placate";
/// Its first bytes.
pub const SIGNATURE: &[u8] = b"placate experts\n";
