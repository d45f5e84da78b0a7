# Data frames, as crates/placate-r/src/data.rs takes them.

as_utf8 <- function(x) {
  encoding <- Encoding(x)
  x[encoding == "latin1"] <- enc2utf8(x[encoding == "latin1"])
  if (!l10n_info()$`UTF-8`) {
    # What the locale cannot explain, as in the C locale, may well be UTF-8 already.
    converted <- iconv(x, "", "UTF-8")
    is_native <- encoding == "unknown" & !is.na(converted)
    x[is_native] <- converted[is_native]
  }
  if (!all(validUTF8(x))) {
    refuse(
      sprintf("`%s` is not valid text", iconv(x[!validUTF8(x)][[1L]], "UTF-8", "UTF-8", sub = "byte")),
      "say how the file was encoded when you read it, as in `read.csv(file, fileEncoding = \"latin1\")`"
    )
  }
  Encoding(x) <- "UTF-8"
  x
}

as_data <- function(data, name) {
  if (is.data.frame(data)) return(data)
  if (is.list(data) && length(unique(vapply(data, NROW, 0L))) == 1L) return(data)
  refuse(
    sprintf("`%s` is %s, not a data frame", name, kind_of(data)),
    if (is.character(data)) "read the file first, as with `read.csv()`" else "convert it with `as.data.frame()`"
  )
}

is_time <- function(x) inherits(x, c("Date", "POSIXt"))

is_column <- function(x) (is.atomic(x) || is_time(x)) && !is.null(x) && length(dim(x)) < 2L

# The columns that a model can use: not lists, matrices or an sf object's geometry.
plain_columns <- function(data) {
  columns <- unclass(data)
  columns[vapply(columns, is_column, NA) & nzchar(names(columns)) & !is.na(names(columns))]
}

# Those of the data's columns, and of the `extra` ones, that a formula's text or `also` names.
columns_for <- function(data, formula, also = NULL, extra = NULL) {
  columns <- plain_columns(data)
  columns[names(extra)] <- extra
  columns[rust("columns", formula = formula, also = also, names = names(columns))]
}

as_table <- function(data, name) {
  if (!is.null(data)) as_columns(plain_columns(as_data(data, name)))
}

as_columns <- function(columns) {
  unname(Map(as_column, columns, names(columns)))
}

as_column <- function(x, name) {
  if (is.factor(x)) return(labelled(name, "factor", levels(x), as.integer(x)))
  if (is_time(x)) return(list(name = name, kind = "times", values = clock_seconds(x)))
  if (is.logical(x)) return(list(name = name, kind = "flags", values = as.integer(x)))
  # Large ids are exact only as text.
  if (typeof(x) %in% c("double", "integer") && !inherits(x, "integer64")) {
    return(list(name = name, kind = "numbers", values = as.double(unclass(x))))
  }
  x <- as.character(x)
  labels <- unique(x)
  labelled(name, "text", labels, match(x, labels))
}

labelled <- function(name, kind, labels, codes) {
  if (anyNA(labels)) {
    # addNA() makes a level of what is missing, and is asked for.
    if (kind == "text") codes[codes == which(is.na(labels))] <- NA_integer_
    labels[is.na(labels)] <- if (kind == "text") "" else "<NA>"
  }
  list(name = name, kind = kind, labels = in_full(labels), values = codes)
}

# as.character() would write the id 100000 as 1e+05.
id_text <- function(ids) {
  if (!is.double(ids) || is.object(ids)) return(as.character(ids))
  replace(sprintf("%.15g", ids), is.na(ids), NA)
}

# R itself writes round numbers in that way when it makes levels or names of them.
in_full <- function(labels) {
  rounded <- grep("^[1-9](\\.[0-9]+)?e\\+[0-9]{2}$", labels, perl = TRUE, useBytes = TRUE)
  replace(labels, rounded, id_text(as.numeric(labels[rounded])))
}

# Seconds since 1970 on the clock that R shows, so that midnight in any time zone is a date.
clock_seconds <- function(x) {
  if (inherits(x, "Date")) return(floor(as.double(x)) * 86400)
  x <- as.POSIXlt(x)
  as.double(as.Date(x)) * 86400 + x$hour * 3600 + x$min * 60 + x$sec
}

# Gives the key columns of a result the types that they have in `data`, so that it merges and plots as that does.
restore_keys <- function(table, data, keys) {
  for (key in intersect(keys, names(data))) {
    like <- data[[key]]
    text <- replace(table[[key]], !nzchar(table[[key]]), NA)
    table[[key]] <- if (is.factor(like)) {
      factor(levels(like)[match(text, in_full(levels(like)))], levels(like), ordered = is.ordered(like))
    } else {
      typed_like(text, like)
    }
  }
  table
}

# Labels as numbers or times if `like` holds those and they all are, and otherwise as text.
typed_like <- function(text, like) {
  values <- switch(class(like)[[1L]],
    POSIXct = as.POSIXct(paste(text, "00:00:00"), c(attr(like, "tzone"), "")[[1L]], format = "%F %H:%M:%OS"),
    logical = as.logical(text),
    numeric = , integer = suppressWarnings(as.double(text)),
    if (inherits(like, "Date")) as.Date(text, "%F") else text
  )
  if (!identical(is.na(values), is.na(text))) return(text)
  is_whole <- identical(class(like), "integer") && all(values %% 1 == 0, na.rm = TRUE)
  if (is_whole) as.integer(values) else values
}
