gal <- example_path("sids", "sids.gal")
geojson <- example_path("sids", "sids.geojson")

fit_on <- function(graph, data = sids) {
  placate(deaths ~ nonwhite + offset(log(expected)) + bym2(fips, graph = graph), data, poisson)
}

test_that("every kind of graph is joined by id", {
  skip_if_not_installed("spdep")
  skip_if_not_installed("Matrix")
  from_file <- fit_on(gal)
  nb <- spdep::read.gal(gal, override.id = TRUE)
  ids <- attr(nb, "region.id")
  dense <- spdep::nb2mat(nb, style = "B", zero.policy = TRUE)
  dimnames(dense) <- list(ids, ids)
  sparse <- Matrix::Matrix(dense[100:1, 100:1], sparse = TRUE)
  edges <- data.frame(from = rep(ids, lengths(nb)), to = c(NA, ids)[unlist(nb) + 1L])
  graphs <- list(
    nb, spdep::nb2listw(nb, zero.policy = TRUE), read_graph(gal), dense, dense > 0, sparse,
    methods::as(sparse, "nMatrix"), edges
  )
  for (graph in graphs) expect_same_fit(fit_on(graph, sids[order(sids$nonwhite), ]), from_file, 1e-3)
})

test_that("an sf object is a map and data at once", {
  skip_if_not_installed("sf")
  map <- sf::st_read(geojson, quiet = TRUE)
  counties <- merge(map, sids, by.x = "FIPS", by.y = "fips")
  fit <- placate(deaths ~ nonwhite + offset(log(expected)) + bym2(FIPS, graph = counties), counties, poisson)
  expect_same_fit(fit, fit_on(geojson), 1e-3)
  expect_same_fit(fit_on(map), fit_on(geojson))
  expect_named(coef(placate(deaths ~ ., counties[c("deaths", "nonwhite")])), c("Intercept", "nonwhite"))
  expect_refusal(fit_on(sf::st_sf(id = 1, geometry = sf::st_sfc(sf::st_point(c(0, 0))))), "polygon")
})

test_that("neighbours are those of spdep", {
  skip_if_not_installed("spdep")
  map <- sf::st_set_crs(sf::st_read(geojson, quiet = TRUE), NA)
  for (rule in c("queen", "rook")) {
    expect_message(found <- neighbours(map, "FIPS", rule), "areas: 100", class = "placate_note")
    expect_identical(c(found), c(spdep::poly2nb(map, queen = rule == "queen")))
  }
  expect_identical(read_graph(write_graph(found, tempfile(fileext = ".gal"))), found)
  ferry <- suppressMessages(neighbours(geojson, "FIPS", "rook", links = cbind(37009, 37055)))
  expect_identical(sum(lengths(ferry)), sum(lengths(found)) + 2L)
})

test_that("nothing is joined silently by position", {
  nb <- read_graph(gal)
  expect_refusal(fit_on(structure(nb, region.id = NULL)), "does not have an id for each area")
  expect_refusal(fit_on(1 - diag(100)), "dimnames")
  expect_refusal(fit_on(matrix(0, 2, 2, dimnames = list(1:2, 2:1))), "different names")
  numbered <- structure(nb, region.id = as.character(1:100))
  expect_refusal(suppressMessages(fit_on(numbered)), "37009")
  rows <- transform(sids, fips = match(fips, attr(nb, "region.id")))
  expect_message(fit <- fit_on(numbered, rows), "row numbers")
  expect_same_fit(fit, fit_on(nb), 1e-3)
})

test_that("broken graphs are refused", {
  nb <- read_graph(gal)
  expect_refusal(fit_on(replace(nb, 1L, list(c(nb[[1L]], 50L)))), "as a neighbour")
  for (stray in c(101L, -1L, NA)) expect_error(fit_on(replace(nb, 1L, stray)), class = "placate_input_error")
  expect_refusal(fit_on(list(1, 2)), "not a graph")
  expect_refusal(placate(deaths ~ besag(fips, graph = nowhere), sids, poisson), "cannot evaluate `nowhere`")
})

test_that("round ids join, though R writes them as 1e+05", {
  ids <- 1:9 * 1e5
  graph <- read_graph(example_path("panel", "map.gal"))
  large <- structure(graph, region.id = as.character(ids[as.integer(attr(graph, "region.id"))]))
  fit <- placate(cases ~ besag(area, graph = large), transform(panel, area = ids[area]), poisson)
  expect_same_fit(fit, suppressMessages(placate(cases ~ besag(area, graph = graph), panel, poisson)))
})

test_that("a matrix is a precision", {
  survey <- read.csv(example_path("survey", "data.csv"))
  file <- example_path("survey", "stream.csv")
  entries <- read.csv(file)
  ids <- unique(c(entries$i, entries$j))
  precision <- matrix(0, length(ids), length(ids), dimnames = list(ids, ids))
  precision[cbind(entries$i, entries$j)] <- precision[cbind(entries$j, entries$i)] <- entries$value
  expect_same_fit(
    placate(count ~ gmrf(reach, precision = precision), survey, poisson),
    placate(count ~ gmrf(reach, precision = file), survey, poisson)
  )
})
