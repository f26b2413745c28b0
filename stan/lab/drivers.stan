// A straight line for each tree. The logarithm of its growth rate depends on its drivers.
data {
  int<lower=1> N; // readings
  int<lower=1> N_trees;
  array[N] int tree; // whose reading each one is
  vector[N] years_since_first;
  vector[N] diameter; // cm
  vector[N_trees] log_size; // log(first diameter / 20 cm)
  vector[N_trees] crowding; // in standard deviations
  real<lower=0> d0_scale; // prior scales
  real<lower=0> sigma_scale;
  int N_new; // where the plots need the curve
  array[N_new] int tree_new;
  vector[N_new] years_since_first_new;
}
parameters {
  vector<lower=0>[N_trees] d0; // first-year diameters, cm
  vector<lower=0>[N_trees] beta; // growth rates, cm/year
  real typical; // log growth rate of a 20 cm tree
  real size_effect;
  real crowding_effect;
  real<lower=0> tree_sd; // what the drivers leave unexplained
  real<lower=0> sigma; // scatter of readings, cm
}
model {
  d0 ~ normal(0, d0_scale);
  typical ~ normal(-1, 1.5);
  size_effect ~ normal(0, 1);
  crowding_effect ~ normal(0, 1);
  tree_sd ~ normal(0, 1);
  beta ~ lognormal(typical + size_effect * log_size + crowding_effect * crowding, tree_sd);
  sigma ~ normal(0, sigma_scale);

  vector[N] d = d0[tree] + beta[tree] .* years_since_first;
  diameter ~ normal(d, sigma);
}
generated quantities {
  vector[N_new] d_new = d0[tree_new]
                        + beta[tree_new] .* years_since_first_new;
}
