# What R adds to a fit: the time of a call of placate(), less the time that the library spends building and
# fitting the model. Run it with the package installed: Rscript r/bench/overhead.R

library(placate)

measure <- function(name, repeats, fit) {
  fit()
  times <- replicate(repeats, {
    start <- Sys.time()
    seconds <- fit()$seconds
    1000 * c(seconds, as.double(Sys.time() - start, units = "secs") - seconds)
  })
  cat(sprintf(
    "%-28s library %8.2f ms, R adds %7.2f ms (medians of %d; mean %.2f)\n",
    name, median(times[1L, ]), median(times[2L, ]), repeats, mean(times[2L, ])
  ))
}

folder <- system.file("extdata", "sids", package = "placate")
sids <- read.csv(file.path(folder, "data.csv"))
file <- file.path(folder, "sids.gal")
counties <- read_graph(file)
measure("sids, graph as a file", 300L, function() {
  placate(deaths ~ nonwhite + offset(log(expected)) + bym2(fips, graph = file), sids, poisson)
})
measure("sids, graph as an nb", 300L, function() {
  placate(deaths ~ nonwhite + offset(log(expected)) + bym2(fips, graph = counties), sids, poisson)
})

set.seed(1)
rows <- 1e6
million <- data.frame(
  y = rnorm(rows), x = matrix(rnorm(4 * rows), rows), age = sample(90L, rows, TRUE),
  site = factor(sample(5L, rows, TRUE)), person = sprintf("p%05d", sample(20000L, rows, TRUE))
)
measure("a million rows of 8 columns", 5L, function() {
  placate(y ~ . + (1 | person), million, priors = c("person.sd = 0.1", "family.sd = 1"))
})
