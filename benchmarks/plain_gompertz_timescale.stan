// The Gompertz model with a prior on its time scale, as one would first write
// it. It has the posterior of stan/gompertz_timescale.stan, and is its yardstick.
functions {
  real curve(real t, real d0, real delta_d, real time_scale, real t_half) {
    return d0 + delta_d * exp(-log(2) * exp(-(t - t_half) / time_scale));
  }
}
data {
  int N;
  int N_trees;
  array[N_trees] int first;
  array[N_trees] int last;
  array[N] real year;
  array[N] real diameter;
  int N_grid;
  array[N_grid] real grid;
}
parameters {
  array[N_trees] real d0;
  array[N_trees] real<lower=0> delta_d;
  array[N_trees] real<lower=0> time_scale;
  array[N_trees] real delta_t_half;
  real<lower=0> sigma;
}
model {
  d0 ~ normal(0, 150 / 2.32);
  delta_d ~ normal(0, 30 / 2.57);
  time_scale ~ lognormal(log(20), 0.3);
  delta_t_half ~ normal(0, 50 / 2.32);
  sigma ~ normal(0, 0.25 / 2.57);
  for (i in 1 : N_trees) {
    for (n in first[i] : last[i]) {
      diameter[n] ~ normal(curve(year[n], d0[i], delta_d[i], time_scale[i], delta_t_half[i]), sigma);
    }
  }
}
generated quantities {
  array[N_trees] real beta;
  array[N_trees, N_grid] real true_diameter;
  array[N_trees, N_grid] real predicted;
  for (i in 1 : N_trees) {
    beta[i] = log(2) / 2 * delta_d[i] / time_scale[i];
    for (g in 1 : N_grid) {
      true_diameter[i, g] = curve(grid[g], d0[i], delta_d[i], time_scale[i], delta_t_half[i]);
      predicted[i, g] = normal_rng(true_diameter[i, g], sigma);
    }
  }
}
