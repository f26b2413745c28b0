// The smallest program that gets every plot: each tree keeps one diameter.
data {
  int<lower=1> N; // readings
  int<lower=1> N_trees;
  array[N] int tree; // whose reading each one is
  vector[N] diameter; // cm
  real<lower=0> d0_scale; // prior scales
  real<lower=0> sigma_scale;
  int N_new; // where the plots need the curve
  array[N_new] int tree_new;
}
parameters {
  vector<lower=0>[N_trees] d0; // cm
  real<lower=0> sigma; // scatter of readings, cm
}
model {
  d0 ~ normal(0, d0_scale);
  sigma ~ normal(0, sigma_scale);

  diameter ~ normal(d0[tree], sigma);
}
generated quantities {
  vector[N_new] d_new = d0[tree_new];
}
