# New rows for a fit. R derives their columns again, by the recipes that it kept when it fitted the model.

summaries <- c("mean", "median", "sd", "var", "min", "max", "sum", "range", "quantile", "IQR")

# `x` with each summary of the data replaced by its value, so that `age - mean(age)` keeps its centre.
with_summaries <- function(x, scope) {
  if (head_of(x) %in% c("function", "with")) return(x)
  for (i in which(vapply(as.list(x), is.call, NA))) {
    is_summary <- head_of(x[[i]]) %in% summaries
    x[[i]] <- if (is_summary) evaluate(x[[i]], scope, scope$data) else with_summaries(x[[i]], scope)
  }
  x
}

# Whether a recipe gives a row the same value without the others, which `rank(x)` and `as.integer(factor(g))` do
# not. It is tried on a few rows, each twice over, since poly() takes a single number for its degree.
is_rowwise <- function(recipe, columns, scope) {
  inputs <- lapply(stats::setNames(nm = recipe$inputs), function(name) scope$data[[name]] %||% get0(name, scope$env))
  plain <- function(columns) lapply(unname(columns), as.vector)
  agrees <- function(row) {
    rows <- c(row, row)
    take <- function(input) if (length(dim(input)) == 2L) input[rows, , drop = FALSE] else input[rows]
    # A failure, as of relevel() without its level, shows nothing.
    value <- tryCatch(suppressWarnings(eval(recipe$call, lapply(inputs, take), scope$env)), error = function(e) NULL)
    if (is.null(value)) return(TRUE)
    found <- tryCatch(derived_columns(value, recipe, 2L), placate_input_error = function(error) NULL)
    isTRUE(all.equal(plain(found), plain(lapply(columns, `[`, rows))))
  }
  first <- columns[[1L]]
  all(vapply(unique(c(1L, scope$rows, if (!is.character(first)) which.max(unclass(first)))), agrees, NA))
}

# A recipe that cannot be followed is left out, since an offset or the response may not be needed. It never falls
# back on variables outside the new rows, which would be the old rows'.
new_rows <- function(data, name, fit, also) {
  if (is.null(data)) return(NULL)
  data <- unclass(as_data(data, name))
  for (key in intersect(names(data), names(fit$prototypes))) {
    data[[key]] <- in_units_of(data[[key]], fit$prototypes[[key]])
  }
  scope <- list(env = environment(fit$formula))
  usable <- Filter(function(recipe) recipe$is_rowwise && all(recipe$inputs %in% names(data)), fit$recipes)
  extra <- lapply(unname(usable), function(recipe) {
    inputs <- data[recipe$inputs]
    for (key in names(recipe$prototypes)) inputs[[key]] <- as_fitted(inputs[[key]], recipe$prototypes[[key]], key)
    derived_columns(evaluate(recipe$call, scope, inputs), recipe, NROW(data[[1L]]))
  })
  as_columns(columns_for(data, fit$text, also, unlist(extra, recursive = FALSE)))
}

# The library knows only that a derived column is absent. This says why.
explain_absence <- function(error, recipes) {
  for (recipe in recipes) {
    if (!any(startsWith(conditionMessage(error), sprintf("the data has no column `%s`", recipe$names)))) next
    if (!recipe$is_rowwise) {
      refuse(
        sprintf("`%s` cannot be found for new rows, since each row's value depends on the others", recipe$label),
        "make it a column of the data and of the new rows, and fit again"
      )
    }
    inputs <- paste0("`", recipe$inputs, "`", collapse = ", ")
    refuse(sprintf("the new rows lack a column that `%s` is made from", recipe$label), paste("give them", inputs))
  }
}

# `x` in the terms of the `old` column, so that R's functions give the numbers that they gave for that.
as_fitted <- function(x, old, name) {
  if (is.factor(old)) return(with_levels_of(x, old, name))
  if (is_time(old) && !inherits(x, intersect(class(old), c("Date", "POSIXt")))) {
    refuse(
      sprintf("`%s` is %s in the new rows, but was %s", name, kind_of(x), kind_of(old)),
      sprintf("convert it with `as.%s()`", class(old)[[1L]])
    )
  }
  in_units_of(x, old)
}

in_units_of <- function(x, old) {
  if (inherits(x, "difftime") && inherits(old, "difftime")) units(x) <- units(old)
  x
}

# A factor keeps the codes that it was fitted with, whichever of its levels new rows have.
with_levels_of <- function(x, old, name) {
  new <- setdiff(as.character(x), c(levels(old), NA))
  if (is.ordered(old) && length(new)) {
    refuse(sprintf("`%s` is not one of the ordered levels of `%s`", new[[1L]], name), "add it to them, and fit again")
  }
  factor(x, c(levels(old), new), ordered = is.ordered(old))
}
