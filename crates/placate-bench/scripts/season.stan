// Binary days under a cyclic second-order random walk. placate exports sd_prior.
data {
  int rows;
  array[rows] int rain, day;
}
transformed data {
  int days = max(day) + 1;
  array[rows] int level;
  for (row in 1 : rows) level[row] = day[row] + 1;
  // The walk has independent weights on these waves, which suits NUTS far better than its differences do.
  matrix[days, days - 1] waves;
  for (k in 1 : days - 1) {
    real step = 2 * pi() * k / days;
    vector[days] angle = step * linspaced_vector(days, 1, days);
    waves[ : , k] = (cos(angle) + sin(angle)) / (2 - 2 * cos(step));
  }
  waves /= sqrt(dot_self(waves[1]));
}
parameters {
  real Intercept;
  real<lower=0> sd;
  vector[days - 1] z;
}
model {
  Intercept ~ normal(0, 10);
  sd ~ sd_prior();
  z ~ std_normal();
  rain ~ bernoulli_logit((Intercept + sd * (waves * z))[level]);
}
