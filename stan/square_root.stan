// Every tree adds the same mass of wood each year, so its squared diameter
// grows along a straight line.
functions {
  #include parts/linear.stan
  #include parts/readings.stan
}
data {
  #include parts/readings_data.stan
  vector[N] years_since_first;
  real<lower=0> d0_scale; // prior scales
  real<lower=0> start_rate_scale;
}
parameters {
  vector<lower=0>[N_trees] d0; // first-year diameters, cm
  vector<lower=0>[N_trees] start_rate; // first-year growth rates, cm/year
  real<lower=0> sigma; // scatter of readings, cm
}
transformed parameters {
  vector[N_trees] beta = 2 * d0 .* start_rate; // cm^2/year
}
model {
  d0 ~ normal(0, d0_scale);
  start_rate ~ normal(0, start_rate_scale);
  sigma ~ normal(0, sigma_scale);

  vector[N] d = sqrt(linear(years_since_first, square(d0)[tree], beta[tree]));
  diameter ~ readings(d, sigma, noise);
}
