set.seed(1)
cells <- data.frame(node = c("rain", "wet", "wet"), given = c(NA, "rain=yes", "rain=no"), truth = c(0.3, 0.9, 0.2))
answers <- merge(data.frame(expert = sprintf("e%02d", 1:30)), cells)
answers$probability <- rbeta(90L, 100 * answers$truth, 100 * (1 - answers$truth))
answers$truth <- NULL
pool <- pool_experts("rain -> wet", answers)

test_that("simulated answers are pooled, and queries follow Bayes' rule", {
  expect_output(print(pool), "expert")
  expect_identical(nrow(pool$biases), 30L)
  found <- suppressMessages(query_network(pool, "rain", given = c(wet = "yes")))
  expect_equal(found$mean[found$state == "yes"], 0.27 / (0.27 + 0.14), tolerance = 0.04)
  expect_equal(sum(query_network(pool, "wet", contributions = TRUE)$share), 1)
  expect_equal(pool_experts(data.frame(parent = "rain", child = "wet"), answers)$consensus, pool$consensus)
  expect_refusal(query_network(pool, "snow"), "snow")
})

test_that("a pool is saved, serialised, exported and reported", {
  ask <- function(x) suppressMessages(query_network(x, "wet"))
  expect_identical(ask(save_pool(pool, tempfile())), ask(pool))
  expect_identical(ask(unserialize(serialize(pool, NULL))), ask(pool))
  expect_equal(ask(export_network(pool, "xdsl"))$mean, ask(pool)$mean, tolerance = 0.001)
  expect_match(readLines(write_report(pool, tempfile()), warn = FALSE), "wet", all = FALSE)
})
