// Every tree grows along a straight line, all at the same rate.
functions {
  #include parts/linear.stan
  #include parts/readings.stan
}
data {
  #include parts/readings_data.stan
  vector[N] years_since_first;
  real<lower=0> d0_scale; // prior scales
  real<lower=0> beta_scale;
}
parameters {
  vector<lower=0>[N_trees] d0; // first-year diameters, cm
  real beta; // the one growth rate, cm/year
  real<lower=0> sigma; // scatter of readings, cm
}
model {
  d0 ~ normal(0, d0_scale);
  beta ~ normal(0, beta_scale);
  sigma ~ normal(0, sigma_scale);

  vector[N] d = linear(years_since_first, d0[tree], rep_vector(beta, N));
  diameter ~ readings(d, sigma, noise);
}
