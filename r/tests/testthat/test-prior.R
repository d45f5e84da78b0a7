statement <- "P(sd > 1) = 0.01"
rate <- -log(0.01)

test_that("the prior of an sd is R's exponential", {
  x <- c(a = -1, b = 0.1, c = 2, d = Inf, e = NA, f = NaN)
  expect_equal(dprior(x, statement), dexp(x, rate))
  expect_equal(dprior(x, statement, log = TRUE), dexp(x, rate, log = TRUE))
  expect_equal(pprior(x, statement, lower.tail = FALSE), pexp(x, rate, lower.tail = FALSE))
  p <- matrix(c(0, 0.3, 1, NA), 2L)
  expect_equal(qprior(p, statement), qexp(p, rate))
  expect_equal(qprior(-2, statement, FALSE, TRUE), qexp(-2, rate, FALSE, TRUE))
  expect_equal(pprior(20, statement, FALSE, TRUE), -20 * rate)
  expect_equal(qprior(1e-40, statement, FALSE), 20)
  expect_warning(expect_identical(qprior(2, statement), NaN), "NaNs produced")
  expect_identical(dprior(integer(), statement), numeric())
})

test_that("draws follow set.seed() and the distribution", {
  set.seed(1)
  draws <- rprior(2000, statement)
  expect_gt(ks.test(draws, pexp, rate)$p.value, 0.01)
  expect_false(identical(rprior(2000, statement), draws))
  set.seed(1)
  expect_identical(rprior(2000, placate_prior(statement)), draws)
})

test_that("priors that need a setting meet their statements", {
  expect_equal(pprior(0.5, "P(phi < 0.5) = 2/3", graph = read_graph(example_path("sids", "sids.gal"))), 2 / 3)
  expect_equal(pprior(200, "P(range < 100) = 0.05", dim = 2), sqrt(0.05))
  expect_equal(pprior(8, "P(edf > 8) = 0.01", spline = c(20, 200)), 0.99)
  expect_equal(pprior(4, "precision ~ gamma(2, 3)"), pgamma(4, 2, 3))
  expect_equal(pprior(0.5, "precision ~ gamma(2, 3)", scale = "sd"), pgamma(4, 2, 3, lower.tail = FALSE))
  expect_refusal(placate_prior("P(phi < 0.5) = 2/3"), "graph")
  expect_refusal(dprior(statement, 1), "give numbers")
})

test_that("a prior prints, exports and enters a fit", {
  prior <- placate_prior("P(area.sd > 0.2) = 0.01")
  expect_output(print(prior), "0.2")
  expect_match(export_prior(prior, "inla"), "pc.prec")
  fit <- placate(cases ~ (1 | area), panel, poisson, prior)
  expect_same_fit(fit, update(fit, priors = prior$statement))
})
