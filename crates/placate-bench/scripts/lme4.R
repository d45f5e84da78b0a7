# The cases that lme4 can fit.

library(lme4)
version <- packageDescription("lme4")$Version

group_sd <- function(fit, group) sqrt(lme4::VarCorr(fit)[[group]][1, 1])

models <- list(
  groups = function(data) {
    fit <- timed(glmer.nb(count ~ x + (1 | group), data))
    c(fixef(fit)["x"], group.sd = group_sd(fit, "group"))
  },
  crossed = function(data) {
    fit <- timed(lmer(y ~ x + (1 | student) + (1 | lecturer) + (1 | department), data))
    c(fixef(fit)["x"], student.sd = group_sd(fit, "student"))
  },
  million = function(data) {
    # nAGQ = 0 is its fastest and roughest method.
    fit <- timed(glmer(y ~ x1 + x2 + x3 + x4 + x5 + (1 | person) + (1 | site), data, binomial, nAGQ = 0))
    c(fixef(fit)["x1"], person.sd = group_sd(fit, "person"))
  }
)
