//! Sparse symmetric factorisation under linear constraints, with a selected inverse.
