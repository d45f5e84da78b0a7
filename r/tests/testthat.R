library(testthat)
library(placate)

test_check("placate")
