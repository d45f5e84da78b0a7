# The variables of a formula: those that the library evaluates, and those that R derives for it.
#
# A variable's role is "fixed" for a fixed effect, "response", "known" where a constant will do (an offset or
# a number of trials), or "plain".

write_variable <- function(x, scope, role = "plain") {
  if (is.symbol(x)) return(write_name(x, scope, role))
  # The library has advice for the terms of other programs, such as f().
  is_unknown <- nzchar(head_of(x)) && !exists(head_of(x), scope$env, mode = "function")
  is_foreign <- head_of(x) == "f" && "model" %in% names(x)
  if (is_native(x, scope) || is_unknown || is_foreign) spell(x) else derive(x, scope, role)
}

write_name <- function(x, scope, role) {
  name <- as.character(x)
  value <- scope$data[[name]]
  if (is.null(value)) {
    return(if (is_outside(name, scope) || role == "known" && is_number(name, scope)) {
      derive(x, scope, role)
    } else {
      spell(x)
    })
  }
  if (!is_column(value) || role == "fixed" && is_time(value)) return(derive(x, scope, role))
  if (role == "fixed" && is_numeral(value)) sprintf("factor(%s)", spell(x)) else spell(x)
}

# Whether a name is that of a value for each row, in the formula's environment.
is_outside <- function(name, scope) {
  value <- get0(name, scope$env)
  (is.atomic(value) || is_time(value)) && NROW(value) == (scope$rows %||% max(NROW(value), 2L))
}

is_number <- function(name, scope) {
  value <- get0(name, scope$env)
  is.numeric(value) && length(value) == 1L
}

# Text such as "1" and "2" is a factor to R, and would be numbers to the library.
is_numeral <- function(x) {
  all_numbers <- function(text) !anyNA(suppressWarnings(as.numeric(text[!is.na(text) & nzchar(text)])))
  is.character(x) && all_numbers(x[1L]) && all_numbers(unique(x))
}

# Whether the library gives `x` the value that R would.
is_native <- function(x, scope) {
  if (is.symbol(x)) return(is_native_name(as.character(x), scope))
  if (!is.call(x)) return(length(x) == 1L && (is.numeric(x) || is.logical(x)) && is.finite(x))
  operands <- as.list(x)[-1L]
  is_text <- vapply(operands, is_string, NA)
  if (any(is_text)) {
    return(head_of(x) %in% c("==", "!=") && sum(is_text) == 1L && is_text_column(operands[!is_text][[1L]], scope))
  }
  is_native_call(x) && all(vapply(operands, is_native, NA, scope))
}

is_native_call <- function(x) {
  functions <- setdiff(session$vocabulary$functions, c("factor", "as.factor", "scale", "offset"))
  head_of(x) %in% c("(", "+", "-", "*", "/", "^", comparisons) ||
    head_of(x) %in% functions && length(x) == 2L && is.null(names(x))
}

is_native_name <- function(name, scope) {
  value <- scope$data[[name]]
  if (!is.null(value)) return(is_column(value) && !is_time(value) && !is.factor(value))
  # The library says best what to do about a name that is nowhere.
  outside <- get0(name, scope$env)
  is.null(outside) || is.function(outside) || name == "pi" && identical(outside, pi)
}

is_text_column <- function(x, scope) {
  value <- if (is.symbol(x)) scope$data[[as.character(x)]]
  is.character(value) || is.factor(value)
}

label_of <- function(x) {
  if (is.symbol(x)) return(as.character(x))
  gsub("`", "", paste(trimws(deparse(x, width.cutoff = 500L)), collapse = " "), fixed = TRUE)
}

evaluate <- function(x, scope, data = NULL) {
  if (!is.language(x)) return(x)
  tryCatch(eval(x, data, scope$env), error = function(error) {
    refuse(
      sprintf("cannot evaluate `%s`: %s", label_of(x), conditionMessage(error)),
      "names are looked for in the data, and then where the formula was written"
    )
  })
}

# Evaluates `x` in R, keeps its columns and the recipe for those of new rows, and returns their names as text.
derive <- function(x, scope, role) {
  value <- evaluate(x, scope, scope$data)
  scope$rows <- scope$rows %||% NROW(value)
  is_input <- function(name) name %in% names(scope$data) || NROW(get0(name, scope$env)) == scope$rows
  inputs <- Filter(is_input, all.vars(x))
  call <- if (is.call(x)) stats::makepredictcall(value, x) else x
  recipe <- list(label = label_of(x), call = call, inputs = inputs, role = role)
  # A date is a number as a fixed effect, but may also be a term's time.
  if (role == "fixed" && is_time(value)) recipe$label <- sprintf("as.numeric(%s)", recipe$label)
  columns <- derived_columns(value, recipe, scope$rows)
  scope$columns[names(columns)] <- columns
  scope$recipes[[recipe$label]] <- recipe
  texts <- vapply(names(columns), spell_name, "")
  if (length(texts) == 1L) return(if (role == "fixed" && is_numeral(value)) sprintf("factor(%s)", texts) else texts)
  switch(role,
    fixed = sprintf("(%s)", paste(texts, collapse = " + ")),
    response = sprintf("%s(%s)", if (inherits(value, "Surv")) "Surv" else "cbind", paste(texts, collapse = ", ")),
    refuse(sprintf("`%s` has several columns", recipe$label), "give one column here")
  )
}

derived_columns <- function(value, recipe, rows) {
  label <- recipe$label
  if (recipe$role == "known" && length(value) == 1L) value <- rep(value, rows)
  check_derived(value, label, rows)
  if (is.logical(value) || recipe$role == "fixed" && is_time(value)) {
    value <- structure(as.numeric(value), dim = dim(value), dimnames = dimnames(value))
  }
  if (!is.matrix(value)) return(stats::setNames(list(value), label))
  suffixes <- if (ncol(value) > 1L) colnames(value) %||% seq_len(ncol(value))
  if (anyDuplicated(suffixes)) suffixes <- seq_along(suffixes)
  stats::setNames(lapply(seq_len(ncol(value)), function(j) unclass(value)[, j]), paste0(label, suffixes))
}

check_derived <- function(value, label, rows) {
  if (!is_column(value) && !(is.matrix(value) && is.atomic(value))) {
    refuse(sprintf("`%s` is a %s", label, class(value)[[1L]]), "a variable is a vector, a factor or a matrix")
  }
  if (inherits(value, "Surv") && !identical(attr(value, "type"), "right")) {
    refuse(sprintf("`%s` is not censored on the right alone", label), "write `Surv(time, event)`")
  }
  if (NROW(value) != rows) {
    refuse(
      sprintf("`%s` has %d values, but the data has %d rows", label, NROW(value), rows),
      "make it a column of the data"
    )
  }
}

# The table of new rows for a fit. A recipe whose inputs they lack is left out, since an offset or the response
# may not be needed; it never falls back on variables outside them, which would be the old rows'.
new_rows <- function(data, name, fit, also) {
  if (is.null(data)) return(NULL)
  data <- as_data(data, name)
  scope <- list(env = environment(fit$formula))
  usable <- Filter(function(recipe) all(recipe$inputs %in% names(data)), fit$recipes)
  extra <- lapply(unname(usable), function(recipe) {
    derived_columns(evaluate(recipe$call, scope, data), recipe, NROW(data[[1L]]))
  })
  as_table(data, name, fit$text, also, unlist(extra, recursive = FALSE))
}
