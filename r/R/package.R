#' Latent Gaussian models with penalised-complexity priors
#'
#' Start with [placate()]. Every number comes from the Rust library behind the `placate` command, so the two
#' agree, and open each other's [saved fits][save_fit].
#'
#' @section Conditions:
#' Errors have the class `placate_error`, and also `placate_input_error` if changing the input can mend them,
#' or else `placate_failure`. Warnings have the class `placate_warning`, and also `placate_unreliable` if a
#' posterior cannot be trusted, or `placate_unsupported` if the data do not support a prediction. Remarks are
#' messages of class `placate_note`, as are the notes of a call that takes more than three seconds;
#' [suppressMessages()] silences them. Any call can be interrupted.
#'
#' @section Threads:
#' Work is shared among all the cores, or among `options(placate.threads = n)` threads. Their number changes
#' no result. Under [parallel::mclapply()], set it to 1.
#'
#' @useDynLib placate, .registration = TRUE, .fixes = "c_"
#' @aliases placate-package NULL
#' @keywords internal
"_PACKAGE"

`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x

session <- new.env(parent = emptyenv())
session$busy <- 0

.onLoad <- function(libname, pkgname) {
  session$vocabulary <- rust("vocabulary", threads = 1L)
}

# Runs one operation of crates/placate-r.
rust <- function(.operation, ..., threads = getOption("placate.threads")) {
  arguments <- rapply(list(..., threads = threads), as_utf8, "character", how = "replace")
  collect_garbage()
  start <- proc.time()[[3L]]
  outcome <- .Call(c_invoke, .operation, arguments, poll)
  session$busy <- session$busy + proc.time()[[3L]] - start
  if (!is.null(outcome[["error"]])) {
    fail(outcome[["error"]], if (outcome$bad_input) "placate_input_error" else "placate_failure")
  }
  outcome$value
}

poll <- function(note = NULL) {
  inform(note)
  .Call(c_check_interrupt)
}

# R does not see the memory that fits hold in Rust, so a loop over large ones would never prompt it to free them.
collect_garbage <- function() {
  if (session$busy > 5) {
    session$busy <- 0
    gc()
  }
}

fail <- function(text, class) {
  stop(errorCondition(text, class = c(class, "placate_error")))
}

# Refuses bad input, in the form of the library's own messages.
refuse <- function(cause, help) {
  fail(paste0(cause, "\n  help: ", help), "placate_input_error")
}

warn <- function(texts, class = NULL) {
  for (text in texts) warning(warningCondition(text, class = c(class, "placate_warning")))
}

inform <- function(texts) {
  for (text in texts) {
    note <- simpleMessage(paste0("note: ", text, "\n"))
    class(note) <- c("placate_note", class(note))
    message(note)
  }
}

# An argument of lm() or glm() that was silently dropped would give a wrong answer.
refuse_dots <- function(...) {
  if (...length() == 0L) return(invisible())
  name <- c(...names(), "")[[1L]]
  help <- switch(EXPR = name,
    weights = "write `y | weights(w)` or `y | trials(n)` in the formula",
    offset = "write `offset(...)` in the formula",
    E = "write `offset(log(expected))` in the formula",
    Ntrials = "write `y | trials(n)` in the formula",
    re.form = "give the new rows a group that the fit has not seen",
    se.fit = "the result has each row's `sd` already",
    subset = "pass `subset(data, ...)` as the data",
    na.action = "`drop_missing = TRUE` leaves out the rows that lack a predictor",
    type = "choose a `scale`: \"mean\", \"rate\", \"link\" or \"observation\"",
    condVar = "each table has its levels' `sd` already",
    prob = , probs = , conf.level = "tables have 95% intervals; for others, take quantiles of `posterior::as_draws()`",
    data = "pass new rows as `newdata`",
    "the function's help page lists its arguments, which must be named in full"
  )
  refuse(if (nzchar(name)) sprintf("there is no argument `%s`", name) else "an argument has no name", help)
}

# Keeps a result that lives in Rust. A pointer does not survive saveRDS(), so beside it are its bytes, which are
# only made if something reads them.
hold <- function(pointer, is_pool = FALSE) {
  # This parent makes readRDS() load the package, and so the methods.
  holder <- new.env(parent = topenv())
  holder$pointer <- pointer
  holder$is_pool <- is_pool
  holder$bytes <- .Call(c_lazy_raw, as.call(list(rust, "to_bytes", held = pointer)))
  holder
}

# The pointer of a fit or a pool, restored if that came from another process.
held <- function(x, class = "placate_fit") {
  check_class(x, class)
  holder <- x$holder
  if (identical(holder$pointer, methods::new("externalptr"))) {
    holder$pointer <- rust("from_bytes", bytes = holder$bytes, is_pool = holder$is_pool)
  }
  holder$pointer
}

kind_of <- function(x) sprintf("of class %s", class(x)[[1L]])

check_class <- function(x, class) {
  if (inherits(x, class)) return(invisible())
  makers <- c(placate_fit = "`placate()` or `load_fit()`", placate_pool = "`pool_experts()`")
  refuse(sprintf("an object %s cannot be used here", kind_of(x)), paste("pass the result of", makers[[class[[1L]]]]))
}

as_path <- function(path) {
  if (is.character(path)) path.expand(path) else path
}

# A list of results that prints as the command's text.
with_text <- function(parts, text, class) {
  structure(parts, text = text, class = c(class, "placate_result"))
}

#' @export
print.placate_result <- function(x, ...) {
  cat(attr(x, "text"))
  invisible(x)
}
