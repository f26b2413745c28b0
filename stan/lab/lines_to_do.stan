// A linear regression of diameter on time, for each tree.
data {
  int<lower=1> N; // readings
  int<lower=1> N_trees;
  array[N] int tree; // whose reading each one is
  vector[N] years_since_first;
  vector[N] diameter; // cm
  real<lower=0> d0_scale; // prior scales
  real<lower=0> beta_scale;
  real<lower=0> sigma_scale;
  int N_new; // where the plots need the curve
  array[N_new] int tree_new;
  vector[N_new] years_since_first_new;
}
parameters {
  vector<lower=0>[N_trees] d0; // first-year diameters, cm
  // 1. Declare beta here: a growth rate for each tree.
  real<lower=0> sigma; // scatter of readings, cm
}
model {
  d0 ~ normal(0, d0_scale);
  // 2. Give beta a prior here.
  sigma ~ normal(0, sigma_scale);

  vector[N] d = d0[tree]; // 3. Add the growth since the first year.
  diameter ~ normal(d, sigma);
}
generated quantities {
  // 4. Add the same growth here, with tree_new and years_since_first_new.
  vector[N_new] d_new = d0[tree_new];
}
