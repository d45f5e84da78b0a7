#' One prior alone
#'
#' `placate_prior()` shows what a statement means, without data or a model. `dprior()`, `pprior()`, `qprior()`
#' and `rprior()` are its density, distribution function, quantile function and random numbers.
#'
#' The parameter's name picks the prior: `sd`, `precision`, `phi`, `rho`, `cor`, `pacf`, `hurst`, `range`, `dof`,
#' `skewness`, `overdispersion`, `intraclass`, `zero`, `shape`, `edf` or `share`. A leading term, as in
#' `area.sd`, is ignored.
#'
#' @param statement A statement, such as `"P(sd > 1) = 0.01"` or `"precision ~ gamma(1, 5e-5)"`.
#' @param scale `"sd"` or `"precision"`, to see a prior that is stated for one on the scale of the other.
#' @param graph For `phi`, the [graph][neighbours].
#' @param dim For `range`, the number of dimensions.
#' @param family For `shape`, `"weibull"` or `"gamma"`.
#' @param exchangeable For a correlation that all pairs share, the number of variables.
#' @param spline For `edf`, the numbers of basis functions and of observations.
#' @param kld For a prior of your own, a data frame of the parameter's values and their divergences from the base
#'   model.
#' @param prior A statement, or the result of `placate_prior()`.
#' @param x,q Values of the parameter. For `plot()`, a prior.
#' @param p Probabilities.
#' @param n The number of draws. They follow [set.seed()].
#' @param log,log.p Whether densities or probabilities are logarithms.
#' @param lower.tail Whether probabilities are of lower values, or of higher ones.
#' @param to `"stan"`, `"pymc"` or `"inla"`.
#' @param ... With a statement, further arguments of `placate_prior()`. For `plot()`, graphical parameters.
#' @return `placate_prior()` gives an object that prints the prior in words, its quantiles and a check for
#'   overfitting. `export_prior()` gives code for the same prior in another program, as a string. The others give
#'   numbers.
#' @examples
#' prior <- placate_prior("P(sd > 1) = 0.01")
#' prior
#' plot(prior)
#' pprior(1, prior, lower.tail = FALSE)
#' qprior(c(0.025, 0.5, 0.975), "P(range < 100) = 0.05", dim = 2)
#' rprior(3, "P(dof < 10) = 0.5")
#' cat(export_prior(prior, "inla"))
#' @export
placate_prior <- function(statement, scale = NULL, graph = NULL, dim = NULL, family = NULL, exchangeable = NULL,
                          spline = NULL, kld = NULL) {
  prior <- describe(statement, scale, graph, dim, family, exchangeable, spline, kld)
  about <- rust("prior", prior = prior, what = "summary")
  with_text(c(prior, about[c("noun", "words")]), about$text, "placate_prior")
}

describe <- function(statement, scale = NULL, graph = NULL, dim = NULL, family = NULL, exchangeable = NULL,
                     spline = NULL, kld = NULL) {
  list(
    statement = as_statements(statement), scale = scale, graph = if (!is.null(graph)) as_structure(graph, "graph"),
    dim = dim, family = family, exchangeable = exchangeable, kld = as_table(kld, "kld"),
    spline = if (!is.null(spline)) list(k = spline[1L], n = spline[-1L])
  )
}

as_prior <- function(prior, ...) {
  if (!inherits(prior, "placate_prior")) return(describe(prior, ...))
  refuse_dots(...)
  prior
}

# The result keeps the names and dimensions of `x`.
prior_at <- function(what, x, prior) {
  if (!is.numeric(x) && !is.logical(x)) {
    refuse(sprintf("a prior cannot be evaluated at values %s", kind_of(x)), "give numbers, and then the prior")
  }
  x[] <- rust("prior", prior = prior, what = what, x = as.double(x))
  x
}

#' @rdname placate_prior
#' @export
dprior <- function(x, prior, log = FALSE, ...) {
  density <- prior_at("log_density", x, as_prior(prior, ...))
  if (log) density else exp(density)
}

#' @rdname placate_prior
#' @export
pprior <- function(q, prior, lower.tail = TRUE, log.p = FALSE, ...) { # nolint: object_name_linter.
  p <- prior_at(if (lower.tail) "cdf" else "survival", q, as_prior(prior, ...))
  if (log.p) log(p) else p
}

#' @rdname placate_prior
#' @export
qprior <- function(p, prior, lower.tail = TRUE, log.p = FALSE, ...) { # nolint: object_name_linter.
  # A normal score holds the probability of either tail without loss.
  prior_at("from_normal", stats::qnorm(p, lower.tail = lower.tail, log.p = log.p), as_prior(prior, ...))
}

#' @rdname placate_prior
#' @export
rprior <- function(n, prior, ...) {
  prior_at("from_normal", stats::rnorm(n), as_prior(prior, ...))
}

#' @rdname placate_prior
#' @export
export_prior <- function(prior, to, ...) {
  rust("prior", prior = as_prior(prior, ...), what = "export", to = to)
}

#' @rdname placate_prior
#' @export
plot.placate_prior <- function(x, ...) {
  ends <- qprior(c(0.001, 0.99), x)
  if (ends[[1L]] == ends[[2L]]) refuse("a fixed value has no density to plot", "print it instead")
  at <- seq(ends[[1L]], ends[[2L]], length.out = 400L)
  density <- dprior(at, x)
  limits <- range(0, density, finite = TRUE)
  draw(at, density, list(type = "l", ylim = limits, xlab = x$noun, ylab = "Density", main = x$statement), ...)
  invisible(x)
}
