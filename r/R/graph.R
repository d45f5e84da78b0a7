#' Neighbours from a map, and graph files
#'
#' `graph =` in a formula takes a map as it is. Use `neighbours()` to see its links or to change how they are
#' found. Segments are compared, not vertices, so imperfect polygons need no repair.
#'
#' @section Graphs in a formula:
#' Areas are joined to the data by id, never by position.
#'
#' | `graph =` | Its ids |
#' |---|---|
#' | An `sf` object | The column whose values match the data's ids, or the one that `id = "..."` names |
#' | An `nb` or `listw` object | Its `region.id`. Weights are not used |
#' | A square matrix, dense or sparse | Its row or column names. Entries off the diagonal that are not 0 are links |
#' | A data frame of two columns | The ids of each link's ends; an island has `NA` for the second |
#' | The path of a graph or map file | As in the file |
#'
#' Unless told otherwise, spdep numbers the areas by row. A message says so when a graph's ids are 1 to n in
#' order, since the data's ids must then be those row numbers.
#'
#' @param map An `sf` object of polygons, or the path of a GeoJSON file, Shapefile or GeoPackage.
#' @param id The name of the column that holds each area's id.
#' @param rule `"queen"` if any contact makes neighbours, or `"rook"` if a corner is not enough.
#' @param snap The widest gap that counts as touching, in the map's units. By default it is 1/10,000 of the
#'   median area's size.
#' @param links Further links, as for bridges and ferries: a data frame or matrix with two columns of ids.
#' @param graph Any graph that a formula takes, but for a map.
#' @param file A path that ends in `.gal`, `.graph` (R-INLA's format) or `.csv` (an edge list).
#' @return A neighbour list of spdep's class `nb`, with the ids as its `region.id`. `write_graph()` returns
#'   `file`, invisibly.
#' @examples
#' map <- system.file("extdata", "sids", "sids.geojson", package = "placate")
#' counties <- neighbours(map, id = "FIPS", rule = "rook")
#' table(lengths(counties))
#'
#' file <- write_graph(counties, tempfile(fileext = ".gal"))
#' identical(read_graph(file), counties)
#' @export
neighbours <- function(map, id, rule = "queen", snap = NULL, links = NULL) {
  if (!is.null(links) && NCOL(links) != 2L) {
    refuse("`links` does not have two columns", "give each link's ids in a row, as in `cbind(\"a\", \"b\")`")
  }
  ends <- lapply(as.data.frame(links), id_text)
  found <- rust(
    "neighbours",
    map = as_structure(map, "map"), id = id, rule = rule, snap = snap,
    from = if (length(ends)) ends[[1L]], to = if (length(ends)) ends[[2L]]
  )
  inform(trimws(found$text))
  as_nb(found$links)
}

#' @rdname neighbours
#' @export
read_graph <- function(file) {
  as_nb(rust("read_graph", file = as_structure(file, "file")))
}

#' @rdname neighbours
#' @export
write_graph <- function(graph, file) {
  rust("write_graph", graph = as_structure(graph, "graph"), file = as_path(file))
  invisible(file)
}

as_nb <- function(links) {
  nb <- split(c(links$to, links$from), factor(c(links$from, links$to), seq_along(links$ids)))
  nb <- lapply(unname(nb), function(others) if (length(others)) sort(others) else 0L)
  structure(nb, class = "nb", region.id = links$ids, sym = TRUE)
}

# A graph, a map or a matrix as crates/placate-r/src/data.rs takes it.
as_structure <- function(x, name) {
  if (is_string(x)) return(list(path = as_path(x)))
  if (inherits(x, "listw")) x <- x$neighbours
  parts <- if (inherits(x, "sf")) {
    list(shapes = unclass(sf::st_as_binary(sf::st_geometry(x))), properties = as_table(x, name))
  } else if (inherits(x, "nb")) {
    nb_links(x, name)
  } else if (is.matrix(x) && !is.character(x) || inherits(x, "Matrix")) {
    matrix_entries(x, name)
  } else if (identical(ncol(x), 2L)) {
    edge_links(as.data.frame(x))
  } else {
    refuse(
      sprintf("`%s` is %s, not a graph", name, kind_of(x)),
      "give an sf object, an nb or listw object, a matrix with names, two columns of ids, or a file's path"
    )
  }
  c(list(name = name), parts)
}

id_column <- function(ids, count, name, help) {
  if (length(ids) != count) refuse(sprintf("`%s` does not have an id for each area", name), help)
  as_column(id_text(ids), "id")
}

nb_links <- function(nb, name) {
  help <- sprintf("set them, as in `attr(%s, \"region.id\") <- map$code`", name)
  ids <- id_column(attr(nb, "region.id"), length(nb), name, help)
  if (identical(ids$labels, as.character(seq_along(nb)))) {
    inform(sprintf(
      "the ids of `%s` are its row numbers, so the data's must be too; if the areas have codes, %s", name, help
    ))
  }
  from <- rep(seq_along(nb), lengths(nb))
  to <- as.integer(unlist(nb))
  list(ids = ids, from = from[to != 0L], to = to[to != 0L])
}

matrix_entries <- function(x, name) {
  if (nrow(x) != ncol(x)) {
    refuse(sprintf("`%s` is not square", name), "give a row and a column for each area, or links as a data frame")
  }
  help <- sprintf("give the areas' ids as its names, as in `dimnames(%s) <- list(ids, ids)`", name)
  ids <- rownames(x) %||% colnames(x)
  if (!identical(ids, colnames(x) %||% ids)) {
    refuse(sprintf("the rows and columns of `%s` have different names", name), help)
  }
  entries <- if (is.matrix(x)) {
    at <- which(x != 0 | is.na(x), arr.ind = TRUE, useNames = FALSE)
    list(i = at[, 1L], j = at[, 2L], x = x[at])
  } else {
    Matrix::mat2triplet(methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix"))
  }
  values <- as.double(entries$x %||% rep(1, length(entries$i)))
  list(ids = id_column(ids, nrow(x), name, help), from = entries$i, to = entries$j, values = values)
}

edge_links <- function(edges) {
  from <- id_text(edges[[1L]])
  to <- id_text(edges[[2L]])
  is_link <- !is.na(to) & nzchar(to)
  ids <- unique(c(from, to[is_link]))
  ends <- cbind(match(from, ids), match(to, ids))[is_link, , drop = FALSE]
  list(ids = as_column(ids, "id"), from = c(ends), to = c(ends[, 2:1]))
}
