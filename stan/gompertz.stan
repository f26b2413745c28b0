// Every tree follows an S-shaped curve from one plateau to another.
functions {
  #include parts/gompertz.stan
  #include parts/readings.stan
}
data {
  #include parts/readings_data.stan
  vector[N] year; // counted from the reference year
  real<lower=0> d0_scale; // prior scales
  real<lower=0> delta_d_scale;
  real<lower=0> beta_scale;
  real<lower=0> delta_t_half_scale;
}
parameters {
  vector<lower=0>[N_trees] d0; // lower plateau, cm
  vector<lower=0>[N_trees] delta_d; // growth between the plateaus, cm
  vector<lower=0>[N_trees] beta; // growth rate half-way, cm/year
  vector[N_trees] delta_t_half; // half-way year, from the reference year
  real<lower=0> sigma; // scatter of readings, cm
}
model {
  d0 ~ normal(0, d0_scale);
  delta_d ~ normal(0, delta_d_scale);
  beta ~ normal(0, beta_scale);
  delta_t_half ~ normal(0, delta_t_half_scale);
  sigma ~ normal(0, sigma_scale);

  vector[N_trees] rate = (2 / log2()) * beta ./ delta_d; // per year
  vector[N] grown = share_grown(year, tree, rate, delta_t_half);
  diameter ~ readings(d0[tree] + delta_d[tree] .* grown, sigma, noise);
}
