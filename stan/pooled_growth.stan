// Each tree has a positive mean growth rate, whose logarithm is a regression on
// its drivers, with species pooled. Its rate drifts about that mean over time.
//
// A tree's level and its drift are integrated out. Its readings then come down
// to a least-squares slope and some uncorrelated contrasts about that line.
data {
  int<lower=1> N_trees;
  int<lower=1> N_species;
  array[N_trees] int<lower=1, upper=N_species> species;
  int<lower=0> N_terms;
  matrix[N_terms, N_trees] drivers; // centred
  vector[N_trees] log_size; // of the mean diameter over 20 cm

  vector[N_trees] slope; // cm/year
  vector[N_trees] slope_variance; // if readings had a variance of 1
  int<lower=0> N_contrasts;
  array[N_contrasts] int<lower=1, upper=N_trees> contrast_tree;
  vector[N_contrasts] contrast; // cm
  vector[N_contrasts] contrast_drift; // the variance that a unit of drift adds
  array[N_trees + 1] int contrasts_start; // of each tree, and then past the end
  real<lower=0> freedom; // how alike the trees are in noise
  int<lower=0> N_changes;
  vector[N_changes] stand_change; // of log mean growth, per root year

  real typical_rate_median; // priors
  real typical_rate_width;
  real effect_scale;
  real species_spread_median;
  real species_spread_width;
  real tree_spread_median;
  real tree_spread_width;
  real noise_median;
  real noise_width;
  real drift_median;
  real drift_width;
  real stand_drift_median;
  real stand_drift_width;

  // Rough values, used only as sampling units.
  vector[N_trees] rough_rate;
  vector[N_species] species_aim;
  vector[N_species] species_precision;
}
transformed data {
  matrix[N_trees, N_terms] design = drivers';
  vector[N_trees] aim = log(rough_rate) + slope ./ rough_rate - 1;
  vector[N_trees] leverage = slope_variance ./ square(rough_rate);
  vector[N_trees] shrinkage_square = square(fmin(slope, 0));
  vector[N_trees] contrasts = to_vector(tail(contrasts_start, N_trees)) - to_vector(head(contrasts_start, N_trees));
  // A last contrast that adds nothing, since a sparse matrix may not be empty.
  int N = N_contrasts + 1;
  array[N] int whose = append_array(contrast_tree, {N_trees});
  vector[N] drifts = append_row(contrast_drift, 0);
  vector[N] squares = append_row(square(contrast), 0);
  array[N_trees + 1] int starts = contrasts_start;
  starts[N_trees + 1] += 1;
  array[N] int each;
  for (n in 1 : N) {
    each[n] = n;
  }
}
parameters {
  real<lower=0> typical_rate; // cm/year
  real<lower=0> species_sd;
  vector[N_species] species_z;
  vector[N_terms] effect;
  real<lower=0> tree_sd; // what species and drivers leave unexplained
  real<lower=0> drift; // a rate r changes by drift * sqrt(r) in a year
  real<lower=0> stand_drift; // what all trees share, in logs
  real sigma_power; // how noise grows with size
  real<lower=0> sigma; // noise of a 20 cm tree, cm
  vector[N_trees] rate_z;
}
transformed parameters {
  // Each species and each tree is sampled about where its prior and its own
  // records together put it, so that no funnel forms for any length of record.
  vector[N_species] species_loose = inv(1 + square(species_sd) * species_precision);
  vector[N_species] species_log_rate = species_aim + species_loose .* (log(typical_rate) - species_aim)
                                       + species_sd * sqrt(species_loose) .* species_z;
}
model {
  typical_rate ~ lognormal(log(typical_rate_median), typical_rate_width);
  species_sd ~ lognormal(log(species_spread_median), species_spread_width);
  effect ~ normal(0, effect_scale);
  tree_sd ~ lognormal(log(tree_spread_median), tree_spread_width);
  drift ~ lognormal(log(drift_median), drift_width);
  stand_drift ~ lognormal(log(stand_drift_median), stand_drift_width);
  sigma_power ~ normal(0.5, 0.25); // between no growth with size and proportion to it
  sigma ~ lognormal(log(noise_median), noise_width);
  stand_change ~ normal(0, stand_drift);

  vector[N_trees] expected = species_log_rate[species] + design * effect;
  vector[N_trees] log_precision = -2 * (rep_vector(log(sigma), N_trees) + sigma_power * log_size);
  vector[N_trees] precision = exp(log_precision);
  vector[N_trees] loose = inv(1 + square(tree_sd) * (precision ./ leverage));
  vector[N_trees] own = (1 - loose) .* (aim - expected) + tree_sd * (sqrt(loose) .* rate_z);
  vector[N_trees] r = exp(expected + own);
  // Normal species and trees, with the Jacobians of their sampling units.
  target += 0.5 * (sum(log(species_loose)) - dot_self(species_log_rate - log(typical_rate)) / square(species_sd));
  target += 0.5 * (sum(log(loose)) - dot_self(own) / square(tree_sd));

  // Some trees are noisier than others, which makes each one's readings Student-t.
  // What no positive rate can explain tells how noisy a tree is.
  vector[N_trees] drift_over_noise = square(drift) * (r .* precision);
  vector[N] inflation = 1 + drift_over_noise[whose] .* drifts;
  vector[N_trees] misfit = freedom + precision .* (shrinkage_square ./ slope_variance
                           + csr_matrix_times_vector(N_trees, N, squares, each, starts, inv(inflation)));
  target += 0.5 * (dot_product(1 + contrasts, log_precision) - sum(log(inflation))
                   - dot_product(freedom + 1 + contrasts, log(misfit)));
  // Given that, its slope is taken to be normal, with the Student-t's variance.
  // Heavy tails here would give an odd tree two explanations.
  target += -0.5 * dot_product((freedom - 2 + contrasts) ./ slope_variance,
                               (square(slope - r) - shrinkage_square) .* precision ./ misfit);
}
generated quantities {
  // The model block's r. As a transformed parameter it would triple the time.
  vector[N_trees] rate; // cm/year
  {
    vector[N_trees] mu = species_log_rate[species] + design * effect;
    vector[N_trees] share = inv(1 + square(tree_sd / sigma) * exp(-2 * sigma_power * log_size) ./ leverage);
    rate = exp(mu + (1 - share) .* (aim - mu) + tree_sd * sqrt(share) .* rate_z);
  }
}
