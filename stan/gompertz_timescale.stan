// The Gompertz model with two changes. A prior on the time scale rules out
// a tree that does all its growing between two visits. And the sampler works
// on each tree's mean diameter, which the readings pin down, instead of d0.
functions {
  #include parts/gompertz.stan
  #include parts/readings.stan
}
data {
  #include parts/readings_data.stan
  vector[N] year; // counted from the reference year
  array[N_trees + 1] int first; // where each tree's readings start, then N + 1
  real<lower=0> d0_scale; // prior scales
  real<lower=0> delta_d_scale;
  real<lower=0> delta_t_half_scale;
  real<lower=0> time_scale_median;
  real<lower=0> time_scale_width;
}
transformed data {
  // A sparse matrix that averages the readings of each tree.
  array[N] int reading = linspaced_int_array(N, 1, N);
  vector[N] weight;
  for (n in 1 : N) {
    weight[n] = 1.0 / (first[tree[n] + 1] - first[tree[n]]);
  }
}
parameters {
  vector[N_trees] level; // mean diameter over the tree's visits, cm
  vector<lower=0>[N_trees] delta_d; // growth between the plateaus, cm
  vector<lower=0>[N_trees] time_scale; // 1 / rate, years
  vector[N_trees] delta_t_half; // half-way year, from the reference year
  real<lower=0> sigma; // scatter of readings, cm
}
model {
  vector[N] growth = delta_d[tree]
                     .* share_grown(year, tree, inv(time_scale), delta_t_half);
  // A shift of level, so no Jacobian is needed. It may fall below zero: that
  // is a tree that once had not reached breast height.
  vector[N_trees] plateau = level
                            - csr_matrix_times_vector(N_trees, N, weight,
                                reading, first, growth);

  plateau ~ normal(0, d0_scale);
  delta_d ~ normal(0, delta_d_scale);
  time_scale ~ lognormal(log(time_scale_median), time_scale_width);
  delta_t_half ~ normal(0, delta_t_half_scale);
  sigma ~ normal(0, sigma_scale);

  diameter ~ readings(plateau[tree] + growth, sigma, noise);
}
generated quantities {
  // Growth rate half-way, cm/year, and the lower plateau, cm.
  vector[N_trees] beta = log2() / 2 * delta_d ./ time_scale;
  vector[N_trees] d0 = level
                       - delta_d
                         .* csr_matrix_times_vector(N_trees, N, weight, reading,
                              first,
                              share_grown(year, tree, inv(time_scale),
                                          delta_t_half));
}
