//! Every sparse result equals the dense one, on seeded random matrices.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};
use placate_sparse::{Analysis, Constraint, Factor, LANES, Lanes, Layout, Lockstep, NotDefinite, Pattern};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Two dense nodes and several weighted Laplacians, each singular and summing to zero, joined by
/// rows of data that see two nodes each. Many rows make the panels wide.
fn random_problem(rng: &mut ChaCha8Rng, size: usize, rows: usize) -> (Mat<f64>, Vec<Constraint>) {
    let mut h = Mat::zeros(size, size);
    let mut add = |weight: f64, row: &[(usize, f64)]| {
        row.iter().for_each(|&(i, a)| row.iter().for_each(|&(j, b)| h[(i, j)] += weight * a * b));
    };
    add(0.1, &[(0, 1.0)]);
    add(0.1, &[(1, 1.0)]);
    let (mut constraints, mut first) = (Vec::new(), 2);
    while first < size {
        let end = Some(first + rng.random_range(2..size)).filter(|end| end + 2 <= size).unwrap_or(size);
        for node in first + 1..end {
            add(rng.random_range(0.1..5.0), &[(node, 1.0), (rng.random_range(first..node), -1.0)]);
        }
        constraints.push(Constraint::sum_to_zero(first..end));
        first = end;
    }
    for _ in 0..rows {
        let (a, b) = (rng.random_range(2..size), rng.random_range(2..size));
        add(rng.random(), &[(0, 1.0), (1, rng.random()), (a, 1.0), (b, 1.0)]);
    }
    (h, constraints)
}

/// Two factors whose levels mostly meet, so that the leaves of one are bundled.
fn crossed(rng: &mut ChaCha8Rng, size: usize) -> Mat<f64> {
    let mut h = Mat::identity(size, size);
    for (a, b) in (2..size / 3).flat_map(|a| (size / 3..size).map(move |b| (a, b))) {
        let weight = rng.random_range(-0.5..1.0f64).max(0.0);
        [0, a, b].into_iter().for_each(|i| [0, a, b].into_iter().for_each(|j| h[(i, j)] += weight));
    }
    h
}

/// A lattice's Laplacian whose sites are blocks of `block` nodes, joined through a dense intercept. With large
/// blocks its tree forks, and its products are shared between threads.
fn lattice(rng: &mut ChaCha8Rng, side: usize, block: usize) -> Mat<f64> {
    let size = 2 + side * side * block;
    let mut h = Mat::identity(size, size);
    let site = |node: usize| [(node - 2) / block / side, (node - 2) / block % side];
    for (a, b) in (2..size).flat_map(|b| (2..b).map(move |a| (a, b))) {
        if site(a)[0].abs_diff(site(b)[0]) + site(a)[1].abs_diff(site(b)[1]) <= 1 {
            let weight: f64 = rng.random();
            let row = [(0, 0.01), (a, 1.0), (b, -1.0)];
            row.iter().for_each(|&(i, a)| row.iter().for_each(|&(j, b)| h[(i, j)] += weight * a * b));
        }
    }
    h
}

fn sparse(h: &Mat<f64>) -> (Pattern, Vec<f64>) {
    let pairs = (0..h.nrows()).flat_map(|j| (0..j).map(move |i| (i, j)));
    let pattern = Pattern::from_pairs(h.nrows(), pairs.filter(|&at| h[at] != 0.0));
    let values = pattern.entries().map(|at| h[at]).collect();
    (pattern, values)
}

/// Σ and the log-determinant, from the projection P onto the subspace: PHP + (I − P) is definite.
fn dense_answer(h: &Mat<f64>, constraints: &[Constraint]) -> (Mat<f64>, f64) {
    let mut outside = Mat::<f64>::zeros(h.nrows(), h.nrows());
    for Constraint { weights, .. } in constraints {
        weights
            .iter()
            .for_each(|a| weights.iter().for_each(|b| outside[(a.0, b.0)] = 1.0 / weights.len() as f64));
    }
    let inside = Mat::<f64>::identity(h.nrows(), h.nrows()) - &outside;
    let factor = (&inside * h * &inside + &outside).llt(Side::Lower).unwrap();
    (factor.inverse() - outside, factor.L().diagonal().column_vector().iter().map(|l| 2.0 * l.ln()).sum())
}

fn assert_close(got: f64, want: f64) {
    assert!((got - want).abs() < 1e-8 * (1.0 + want.abs()), "{got} is not {want}");
}

#[test]
fn determinant_inverse_solve_and_root_match_dense_algebra() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let small = (0..60).map(|case| (4 + case, case % 7 * case));
    let sizes = small.chain([(300, 600), (250, 1400), (400, 450)]);
    let mut problems: Vec<_> = sizes.map(|(size, rows)| random_problem(&mut rng, size, rows)).collect();
    problems.push((crossed(&mut rng, 250), vec![Constraint::sum_to_zero(2..83)]));
    for (side, block) in [(20, 1), (9, 20), (2, 420)] {
        problems.push((lattice(&mut rng, side, block), vec![Constraint::sum_to_zero(2..300)]));
    }
    for (h, constraints) in problems {
        let size = h.nrows();
        let (sigma, ln_det) = dense_answer(&h, &constraints);
        let (pattern, values) = sparse(&h);
        let analysis = Analysis::new(&pattern, &constraints, 2).unwrap();
        let mut factor = Factor::new(&analysis);
        factor.factorize(&values).unwrap();
        assert_close(factor.ln_det(), ln_det);

        let mut selected = vec![0.0; pattern.count()];
        factor.invert(&mut selected);
        pattern.entries().zip(selected).for_each(|(at, got)| assert_close(got, sigma[at]));

        let b: Vec<f64> = (0..size).map(|_| rng.random()).collect();
        let (mut solved, mut product, mut rooted) = (b.clone(), vec![0.0; size], vec![0.0; size]);
        let mut pair: Vec<[f64; 2]> = b.iter().map(|b| [*b, -b]).collect();
        let mut noise = vec![0.0; analysis.noise_size()];
        factor.solve(&mut solved);
        factor.solve_many(&mut pair);
        pattern.add_product(&values, &b, &mut product);
        factor.colour_transposed(&b, &mut noise);
        factor.colour(&noise, &mut rooted);
        for i in 0..size {
            let want = (0..size).map(|j| sigma[(i, j)] * b[j]).sum();
            [solved[i], -pair[i][1], rooted[i]].into_iter().for_each(|got| assert_close(got, want));
            assert_close(product[i], (0..size).map(|j| h[(i, j)] * b[j]).sum());
        }
        // The two maps are each other's transposes, so their product Σ is the covariance of a draw.
        let z: Vec<f64> = noise.iter().map(|_| rng.random()).collect();
        factor.colour(&z, &mut rooted);
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum();
        assert_close(dot(&rooted, &b), dot(&z, &noise));
    }
}

#[test]
fn each_lane_of_a_lockstep_factor_matches_dense_algebra() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let mut problems: Vec<_> =
        (0..60).map(|case| random_problem(&mut rng, 4 + case, case % 7 * case)).collect();
    problems.push((crossed(&mut rng, 150), vec![Constraint::sum_to_zero(2..50)]));
    problems.push((lattice(&mut rng, 5, 5), Vec::new()));
    for (h, constraints) in problems {
        // Each lane adds its own ridge. The last one's leaves it indefinite.
        let (size, ridges) =
            (h.nrows(), Lanes::from_fn(|lane| if lane < LANES - 1 { lane as f64 } else { -1e3 }));
        let (pattern, values) = sparse(&h);
        let analysis = Analysis::new(&pattern, &constraints, 2).unwrap();
        let layout = Layout::new(&analysis);
        let mut factor = Lockstep::new(&layout);
        for (position, (i, j)) in pattern.entries().enumerate() {
            factor.values[layout.slot(position)] = ridges * f64::from(i == j) + values[position];
        }
        assert_eq!(factor.factorize(), ridges.0.map(|ridge| ridge >= 0.0));
        let b: Vec<Lanes> = (0..size).map(|_| Lanes::from_fn(|_| rng.random())).collect();
        let mut solved = b.clone();
        factor.solve(&mut solved);
        factor.invert();
        for lane in [0, 3, LANES - 2] {
            let own = Mat::from_fn(size, size, |i, j| h[(i, j)] + f64::from(i == j) * ridges.0[lane]);
            let (sigma, ln_det) = dense_answer(&own, &constraints);
            assert_close(factor.pivots().iter().map(|pivot| pivot.0[lane].ln()).sum(), ln_det);
            for (position, at) in pattern.entries().enumerate() {
                assert_close(factor.values[layout.slot(position)].0[lane], sigma[at]);
            }
            for i in 0..size {
                assert_close(solved[i].0[lane], (0..size).map(|j| sigma[(i, j)] * b[j].0[lane]).sum());
            }
        }
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for (side, block) in [(9, 20), (2, 420)] {
        let (pattern, values) = sparse(&lattice(&mut rng, side, block));
        let inverse = |threads: usize| {
            let (analysis, mut selected) = (Analysis::new(&pattern, &[], 2).unwrap(), values.clone());
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let mut factor = Factor::new(&analysis);
                factor.factorize(&values).unwrap();
                factor.invert(&mut selected);
            });
            selected
        };
        assert!(inverse(1) == inverse(5));
    }
}

#[test]
fn an_indefinite_matrix_is_refused_and_the_factor_survives() {
    let analysis = Analysis::new(&Pattern::from_pairs(2, [(0, 1)]), &[], 0).unwrap();
    let mut factor = Factor::new(&analysis);
    assert_eq!(factor.factorize(&[1.0, 2.0, 1.0]), Err(NotDefinite));
    assert_eq!(factor.factorize(&[1.0, f64::NAN, 1.0]), Err(NotDefinite));
    factor.factorize(&[2.0, 1.0, 2.0]).unwrap();
    assert_close(factor.ln_det(), 3f64.ln());
}
