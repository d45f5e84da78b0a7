# Does a job of the `placate` command through the package, and prints the seconds that the call took.
#
# The arguments are the command's. Inputs are read before the clock starts, and nothing is saved.

library(placate)

words <- commandArgs(trailingOnly = TRUE)
has <- function(name) any(paste0("--", name) %in% words)
option <- function(name, convert = identity, default = NULL) {
  if (has(name)) convert(words[match(paste0("--", name), words) + 1]) else default
}

data <- option("data", read.csv)
versus <- option("versus", read.csv)
answers <- if (file.exists("answers.csv")) read.csv("answers.csv")
saved <- if (words[1] %in% c("predict", "draws", "report", "sensitivity", "compare")) {
  if (words[2] == "pool") pool_experts("network.csv", answers) else load_fit(words[2])
}
other <- if (words[1] == "compare") load_fit(words[3])
if (words[1] == "draws") invisible(loadNamespace("posterior"))

start <- Sys.time()
result <- switch(
  if (words[1] == "experts") words[2] else words[1],
  fit = {
    method <- option("method", default = "auto")
    fit <- placate(words[2], data, option("family"), method = method, dry_run = has("dry-run"))
    if (has(c("scores", "leave-out", "leave-out-nearest"))) {
      groups <- option("leave-out", function(name) data[[name]])
      score_fit(fit, groups, option("leave-out-nearest", as.integer))
    }
    if (has("dry-run")) fit else list(print(summary(fit)), ranef(fit), predict(fit, scale = "link"))
  },
  predict = predict(
    saved, data, option("scale", default = "mean"),
    exceed = option("exceed", as.numeric), by = option("by"), versus = versus
  ),
  draws = posterior::as_draws(saved, option("count", as.integer, 4000), effects = has("effects")),
  report = write_report(saved, tempfile(fileext = ".html")),
  sensitivity = prior_sensitivity(saved),
  compare = compare_fits(saved, other),
  graph = neighbours(words[2], option("id")),
  expected = expected_counts(data, strsplit(option("by"), ",")[[1]], option("strata")),
  prior = rprior(option("draws", as.integer), placate_prior(words[2], graph = option("graph"))),
  pool = pool_experts("network.csv", answers),
  query = query_network(words[3], words[4], option("given"), has("contributions")),
  stop("there is no such job: ", words[1])
)
cat("seconds =", difftime(Sys.time(), start, units = "secs"), "\n")
