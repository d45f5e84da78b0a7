# Fits one case with one R package: Rscript peer.R CASE PLACATE
#
# models.R loads the package, and defines its `version` and its `models`. Each model takes the data, passes
# its fitting call through `timed`, and returns estimates under placate's names for them.

arguments <- commandArgs(trailingOnly = TRUE)
placate <- arguments[2]

report <- function(values) cat(sprintf("%s = %g\n", names(values), values), sep = "")

timed <- function(fit) {
  report(c(seconds = system.time(fit)[["elapsed"]]))
  fit
}

# The adjacency matrix of map.csv, whose areas count from 0.
read_map <- function() {
  edges <- read.csv("map.csv") + 1
  as(Matrix::sparseMatrix(edges$from, edges$to, x = 1, symmetric = TRUE), "generalMatrix")
}

# The adjacency matrix of a GAL file, in the order of these ids.
read_gal <- function(file, ids) {
  lines <- strsplit(readLines(file)[-1], " ")
  neighbours <- lines[c(FALSE, TRUE)]
  areas <- rep(vapply(lines[c(TRUE, FALSE)], `[`, "", 1), lengths(neighbours))
  Matrix::sparseMatrix(match(areas, ids), match(unlist(neighbours), ids), x = 1, dims = rep(length(ids), 2))
}

laplacian <- function(adjacency) Matrix::Diagonal(x = Matrix::rowSums(adjacency)) - adjacency

source("models.R")
if (length(arguments) == 0) {
  writeLines(c(version, names(models)))
} else {
  data <- read.csv("data.csv")
  report(models[[arguments[1]]](data))
}
