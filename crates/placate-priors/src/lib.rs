//! Penalised-complexity priors, written as probability statements.
