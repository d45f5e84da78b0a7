//! Sharing a variance among several parts with no preference.

use crate::{
    Statement,
    numeric::{Tails, incomplete, root},
    words::exact,
};

/// The a of the symmetric Dirichlet(a) over `parts` shares (at least 2) under which the odds of any one
/// share are within a factor of 3 of an equal share's with probability ½.
pub fn dirichlet_concentration(parts: usize) -> f64 {
    if parts <= 2 {
        // The uniform gives (¼, ¾) exactly half.
        return 1.0;
    }
    let others = parts as f64 - 1.0;
    let below = |a: f64, odds: f64| {
        incomplete::beta(a, a * others, Tails::from_probability(odds / (others + odds))).below.exp()
    };
    root::solve(|a| (below(a, 3.0) - below(a, 1.0 / 3.0) - 0.5, f64::NAN), 0.5, 2.0)
}

/// That Dirichlet as independent Beta priors on [`Kind::Share`](crate::Kind::Share)s: the share that each
/// part but the last takes of what the earlier ones left. `names` are those shares' names.
pub fn stick_breaking(names: &[&str]) -> Vec<Statement> {
    let a = dirichlet_concentration(names.len() + 1);
    let statement = |(taken, name): (usize, &&str)| {
        let b = a * (names.len() - taken) as f64;
        Statement::follows(
            name,
            crate::Traditional::Beta { a, b },
            &format!("beta({}, {})", exact(a), exact(b)),
        )
    };
    names.iter().enumerate().map(statement).collect()
}
