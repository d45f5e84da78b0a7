# The cases that glmmTMB can fit, on every core.

library(glmmTMB)
version <- packageDescription("glmmTMB")$Version
options(glmmTMB.cores = parallel::detectCores())

group_sd <- function(fit, group) sqrt(glmmTMB::VarCorr(fit)$cond[[group]][1, 1])

models <- list(
  groups = function(data) {
    fit <- timed(glmmTMB(count ~ x + (1 | group), data, nbinom2))
    c(fixef(fit)$cond["x"], group.sd = group_sd(fit, "group"))
  },
  series = function(data) {
    data <- transform(data, time = factor(time), all = factor(1))
    control <- glmmTMBControl(full_cor = FALSE)
    fit <- timed(glmmTMB(count ~ ar1(time + 0 | all), data, poisson, control = control))
    theta <- getME(fit, "theta")
    c(time.sd = exp(theta[[1]]), time.rho = theta[[2]] / sqrt(1 + theta[[2]]^2))
  },
  crossed = function(data) {
    fit <- timed(glmmTMB(y ~ x + (1 | student) + (1 | lecturer) + (1 | department), data))
    c(fixef(fit)$cond["x"], student.sd = group_sd(fit, "student"))
  },
  million = function(data) {
    fit <- timed(glmmTMB(y ~ x1 + x2 + x3 + x4 + x5 + (1 | person) + (1 | site), data, binomial))
    c(fixef(fit)$cond["x1"], person.sd = group_sd(fit, "person"))
  }
)
