# The cases that mgcv can fit. Its algebra is dense, which rules out the large maps and series.

library(mgcv)
version <- packageDescription("mgcv")$Version

# The sd that multiplies a smooth's own penalty, without mgcv's rescaling of it.
smooth_sd <- function(fit, index) sqrt(fit$sig2 * fit$smooth[[index]]$S.scale / fit$sp[[index]])

# A matrix as the penalty of a Markov random field over the levels of a factor.
as_field <- function(penalty, factor) {
  list(penalty = matrix(as.vector(penalty), nrow(penalty), dimnames = rep(list(levels(factor)), 2)))
}

models <- list(
  sids = function(data) {
    data$area <- data$alone <- factor(data$fips, data$fips)
    penalty <- laplacian(read_gal("sids.gal", data$fips))
    # An island has an independent effect.
    Matrix::diag(penalty) <- pmax(Matrix::diag(penalty), 1)
    field <- as_field(penalty, data$area)
    formula <- deaths ~ nonwhite + offset(log(expected)) +
      s(area, bs = "mrf", xt = field) + s(alone, bs = "re")
    coef(timed(gam(formula, poisson, data, method = "REML")))["nonwhite"]
  },
  groups = function(data) {
    data$group <- factor(data$group)
    fit <- timed(gam(count ~ x + s(group, bs = "re"), nb, data, method = "REML"))
    c(coef(fit)["x"], group.sd = smooth_sd(fit, 1))
  },
  season = function(data) {
    data$day <- factor(data$day)
    days <- nlevels(data$day)
    second_difference <- toeplitz(c(-2, 1, rep(0, days - 3), 1))
    field <- as_field(crossprod(second_difference), data$day)
    fit <- timed(gam(rain ~ s(day, bs = "mrf", xt = field), binomial, data, method = "REML"))
    variance <- mean(c(0, (2 - 2 * cospi(2 * seq_len(days - 1) / days))^-2))
    c(Intercept = coef(fit)[[1]], day.sd = smooth_sd(fit, 1) * sqrt(variance))
  },
  crossed = function(data) {
    groups <- c("student", "lecturer", "department")
    data[groups] <- lapply(data[groups], factor)
    formula <- y ~ x + s(student, bs = "re") + s(lecturer, bs = "re") + s(department, bs = "re")
    fit <- timed(bam(formula, data = data, discrete = TRUE, nthreads = parallel::detectCores()))
    c(coef(fit)["x"], student.sd = smooth_sd(fit, 1))
  }
)
