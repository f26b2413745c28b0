// One tree, growing along a straight line.
data {
  int<lower=1> N; // readings
  vector[N] years_since_first;
  vector[N] diameter; // cm
  real<lower=0> d0_scale; // prior scales
  real<lower=0> beta_scale;
  real<lower=0> sigma_scale;
}
parameters {
  real<lower=0> d0; // first-year diameter, cm
  real beta; // growth rate, cm/year
  real<lower=0> sigma; // scatter of readings, cm
}
model {
  d0 ~ normal(0, d0_scale);
  beta ~ normal(0, beta_scale);
  sigma ~ normal(0, sigma_scale);

  vector[N] d = d0 + beta * years_since_first;
  diameter ~ normal(d, sigma);
}
