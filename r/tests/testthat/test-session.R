fit <- placate(deaths ~ poly(nonwhite, 2) + offset(log(expected)) + (1 | fips), sids, poisson)

test_that("a fit survives saveRDS() in a fresh session, which loads the package itself", {
  for (version in 2:3) {
    file <- tempfile()
    saveRDS(list(fit = update(fit), rows = sids[1:3, ]), file, version = version)
    in_fresh_session(bquote(with(readRDS(.(file)), saveRDS(list(fit, predict(fit, rows)), .(file)))))
    again <- readRDS(file)
    expect_identical(again[[2L]], predict(fit, sids[1:3, ]))
    expect_identical(ranef(again[[1L]]), ranef(fit))
  }
})

test_that("a damaged fit is refused", {
  copy <- unserialize(serialize(fit, NULL))
  copy$holder$bytes[200:210] <- as.raw(7L)
  expect_refusal(ranef(copy), "damaged")
})

test_that("save_fit() writes the command's folder", {
  dir <- save_fit(fit, tempfile(), report = TRUE, scores = TRUE)
  tables <- c("parameters.csv", "effects.csv", "predictor.csv", "scores.csv")
  expect_setequal(dir(dir), c(tables, "fit.placate", "report.html"))
  expect_equal(read.csv(file.path(dir, "parameters.csv")), fit$parameters, tolerance = 1e-5)
  loaded <- load_fit(dir)
  expect_identical(loaded$parameters, fit$parameters)
  expect_identical(fitted(loaded), fitted(fit))
  expect_s3_class(formula(loaded), "formula")
  expect_error(load_fit(tempfile()), class = "placate_input_error")
})

test_that("a panic is an error", {
  expect_error(rust("nonsense"), "a fault in placate", class = "placate_failure")
  expect_same_fit(update(fit), fit, 0)
})

test_that("threads and R's generator change nothing, and the generator is left alone", {
  set.seed(1)
  before <- .Random.seed
  expect_same_fit(update(fit, threads = 1), update(fit, threads = 3), 0)
  expect_identical(.Random.seed, before)
})

test_that("forked workers fit after their parent has, and send their fits back", {
  code <- quote({
    library(placate)
    fit_without <- function(diet) placate(weight ~ Time + (1 | Chick), ChickWeight[ChickWeight$Diet != diet, ])
    serial <- lapply(1:4, fit_without)
    forked <- parallel::mclapply(1:4, fit_without, mc.cores = 2L)
    inherited <- parallel::mclapply(serial, ranef, mc.cores = 2L)
    cat(identical(lapply(forked, ranef), lapply(serial, ranef)), identical(inherited, lapply(serial, ranef)))
  })
  expect_identical(in_fresh_session(code), "TRUE TRUE")
})

test_that("SIGINT stops a fit, and R goes on", {
  skip_if_not_installed("processx")
  code <- quote({
    library(placate)
    set.seed(1)
    long <- data.frame(y = rpois(20000L, 2), t = 1:20000)
    # A note on the wait comes from within the fit.
    outcome <- tryCatch(
      withCallingHandlers(
        class(placate(y ~ ar1(t), long, poisson, method = "mcmc")),
        placate_note = function(note) cat("fitting\n")
      ),
      interrupt = function(condition) "interrupted"
    )
    cat(outcome, nobs(placate(dist ~ speed, cars)))
  })
  child <- processx::process$new(rscript, script(code), env = libraries, stdout = "|")
  on.exit(child$kill())
  child$poll_io(120000L)
  expect_identical(child$read_output_lines(1L), "fitting")
  child$interrupt()
  child$wait(120000L)
  expect_identical(child$get_exit_status(), 0L)
  expect_identical(child$read_all_output(), "interrupted 50")
})

test_that("a handler may jump out of a fit", {
  long <- data.frame(y = rep(0:4, 4000L), t = 1:20000)
  caught <- tryCatch(placate(y ~ rw1(t), long, poisson, method = "mcmc"), placate_note = conditionMessage)
  expect_match(caught, "20,000 rows")
  expect_same_fit(update(fit), fit, 0)
})
