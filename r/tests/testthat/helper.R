example_path <- function(...) system.file("extdata", ..., package = "placate", mustWork = TRUE)

sids <- read.csv(example_path("sids", "data.csv"))
panel <- read.csv(example_path("panel", "data.csv"))
responses <- read.csv(example_path("families", "data.csv"))

expect_refusal <- function(code, text) {
  testthat::expect_error(code, text, class = "placate_input_error", fixed = TRUE)
}

# The same numbers, whatever their names.
expect_same_fit <- function(fit, other, tolerance = 1e-8) {
  testthat::expect_equal(fit$parameters[-1L], other$parameters[-1L], tolerance = tolerance)
}

# With weak priors and many rows, posterior means are close to the estimates of lm() and glm().
expect_close_to <- function(fit, peer) {
  testthat::expect_length(coef(fit), length(coef(peer)))
  testthat::expect_lt(max(abs(coef(fit) - coef(peer)) / sqrt(diag(vcov(peer)))), 0.15)
}

# The arguments of Rscript that run `code` in a fresh session.
script <- function(code) {
  file <- tempfile(fileext = ".R")
  writeLines(deparse(code), file)
  c("--vanilla", file)
}

rscript <- file.path(R.home("bin"), "Rscript")
libraries <- c("current", R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = "")

# What `code` prints there.
in_fresh_session <- function(code, env = NULL) {
  testthat::skip_if_not_installed("processx")
  processx::run(rscript, script(code), env = c(libraries, env), timeout = 120)$stdout
}
