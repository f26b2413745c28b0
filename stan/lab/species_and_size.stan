// A straight line for each tree, at a rate that depends on its species and its size.
data {
  int<lower=1> N; // readings
  int<lower=1> N_trees;
  array[N] int tree; // whose reading each one is
  vector[N] years_since_first;
  vector[N] diameter; // cm
  int<lower=1> N_species;
  array[N_trees] int species;
  vector[N_trees] first_diameter; // cm
  real<lower=0> d0_scale; // prior scales
  real<lower=0> beta_scale;
  real<lower=0> sigma_scale;
  int N_new; // where the plots need the curve
  array[N_new] int tree_new;
  vector[N_new] years_since_first_new;
}
transformed data {
  // How many times each tree is twice as thick as a typical one.
  vector[N_trees] doublings = log2(first_diameter) - mean(log2(first_diameter));
}
parameters {
  vector<lower=0>[N_trees] d0; // first-year diameters, cm
  vector[N_trees] beta; // growth rates, cm/year
  vector[N_species] species_rate; // of a tree of typical size, cm/year
  real size_effect; // cm/year for each doubling
  real<lower=0> beta_sd; // what species and size leave unexplained
  real<lower=0> sigma; // scatter of readings, cm
}
model {
  d0 ~ normal(0, d0_scale);
  species_rate ~ normal(0, beta_scale);
  size_effect ~ normal(0, beta_scale / 2);
  beta_sd ~ normal(0, beta_scale / 2);
  beta ~ normal(species_rate[species] + size_effect * doublings, beta_sd);
  sigma ~ normal(0, sigma_scale);

  vector[N] d = d0[tree] + beta[tree] .* years_since_first;
  diameter ~ normal(d, sigma);
}
generated quantities {
  vector[N_new] d_new = d0[tree_new]
                        + beta[tree_new] .* years_since_first_new;
}
