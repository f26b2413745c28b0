// Every tree follows a logistic curve from one plateau to another.
functions {
  // The share of its growth that a tree has done by each year.
  vector share_grown(vector year, vector t_half, vector time_scale) {
    return inv_logit(2 * log2() * (year - t_half) ./ time_scale);
  }
}
data {
  int<lower=1> N; // readings
  int<lower=1> N_trees;
  array[N] int tree; // whose reading each one is
  vector[N] year; // counted from the reference year
  vector[N] diameter; // cm
  vector[N_trees] mean_year; // of each tree's visits
  real<lower=0> d0_scale; // priors
  real<lower=0> delta_d_scale;
  real<lower=0> time_scale_median;
  real<lower=0> time_scale_width;
  real<lower=0> delta_t_half_scale;
  real<lower=0> sigma_scale;
  int N_new; // where the plots need the curve
  array[N_new] int tree_new;
  vector[N_new] year_new;
}
parameters {
  vector[N_trees] level; // diameter in the tree's mean year, cm
  vector<lower=0>[N_trees] delta_d; // growth between the plateaus, cm
  vector<lower=0>[N_trees] time_scale; // years
  vector[N_trees] delta_t_half; // half-way year, from the reference year
  real<lower=0> sigma; // scatter of readings, cm
}
transformed parameters {
  // The lower plateau, cm.
  vector[N_trees] d0 =
    level - delta_d .* share_grown(mean_year, delta_t_half, time_scale);
}
model {
  level ~ normal(0, d0_scale);
  delta_d ~ normal(0, delta_d_scale);
  time_scale ~ lognormal(log(time_scale_median), time_scale_width);
  delta_t_half ~ normal(0, delta_t_half_scale);
  sigma ~ normal(0, sigma_scale);

  vector[N] grown = share_grown(year, delta_t_half[tree], time_scale[tree]);
  diameter ~ normal(d0[tree] + delta_d[tree] .* grown, sigma);
}
generated quantities {
  vector[N_new] d_new = d0[tree_new] + delta_d[tree_new]
    .* share_grown(year_new, delta_t_half[tree_new], time_scale[tree_new]);
}
