#' Expected counts by indirect standardisation
#'
#' A group's expected count is the sum, over its strata, of the population times the stratum's rate.
#'
#' @param data Cases and populations, with a row for each stratum of each group.
#' @param by The names of the columns that make a row of the result, such as `c("county", "year")`.
#' @param strata The names of the columns that rates depend on, such as `c("age", "sex")`.
#' @param cases,population The names of the columns of counts, and of people or person-years at risk.
#' @param rates Reference rates: a data frame with the strata, and either `rate` or the cases and population.
#'   By default they are the data's own, so that the expected and observed totals agree.
#' @param per The number of people that `rate` refers to, such as 100000.
#' @return A data frame with the `by` columns, every other column that is constant within each group, the sums of
#'   the cases and population, and `expected`.
#' @examples
#' region <- read.csv(system.file("extdata", "region", "cases.csv", package = "placate"), skip = 2)
#' head(expected_counts(region, by = c("county", "year"), strata = "age"))
#' @export
expected_counts <- function(data, by, strata = NULL, cases = "cases", population = "population", rates = NULL,
                            per = 1) {
  found <- rust(
    "expected",
    data = as_table(data, "data"), rates = as_table(rates, "rates"), by = by, strata = strata, cases = cases,
    population = population, per = per
  )
  warn(found$warnings)
  # The labels are taken from the data, to keep their types. The last three columns are sums.
  labels <- intersect(utils::head(names(found$table), -3L), names(data))
  found$table[labels] <- lapply(unclass(data)[labels], function(column) column[found$rows])
  list2DF(found$table)
}
