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
  array[N_trees + 1] int contrasts_before; // each tree, and after the last
  real<lower=0> freedom; // how alike the trees are in noise
  int<lower=0> N_changes;
  vector[N_changes] stand_change; // of log mean growth, per root year

  real typical_rate_median; // priors
  real typical_rate_width;
  real effect_scale;
  real species_sd_scale;
  real tree_sd_scale;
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
  vector[N_trees] aim = log(rough_rate) + slope ./ rough_rate - 1;
  vector[N_trees] leverage = slope_variance ./ square(rough_rate);
  array[N_trees] int first;
  array[N_trees] int after;
  for (i in 1 : N_trees) {
    first[i] = contrasts_before[i] + 1;
    after[i] = contrasts_before[i + 1] + 1;
  }
  vector[N_trees] contrasts = to_vector(after) - to_vector(first);
  vector[N_contrasts] contrast_square = square(contrast);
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
  vector[N_species] species_log_rate;
  vector[N_trees] rate; // cm/year
  real log_density;
  {
    // Each species and each tree is sampled about where its prior and its own
    // records together put it, so that no funnel forms for any length of record.
    vector[N_species] species_pull = 1 - inv(1 + square(species_sd) * species_precision);
    species_log_rate = log(typical_rate)
                       + species_pull .* (species_aim - log(typical_rate))
                       + species_sd * sqrt(1 - species_pull) .* species_z;
    vector[N_trees] expected = species_log_rate[species];
    if (N_terms > 0) {
      expected += (effect' * drivers)';
    }
    vector[N_trees] noise = square(sigma) * exp(2 * sigma_power * log_size);
    vector[N_trees] loose = inv(1 + square(tree_sd) ./ (noise .* leverage));
    vector[N_trees] own = (1 - loose) .* (aim - expected) + tree_sd * sqrt(loose) .* rate_z;
    rate = exp(expected + own);
    log_density = 0.5 * (sum(log(loose)) - dot_self(own) / square(tree_sd)
                         + sum(log1m(species_pull))
                         - dot_self(species_log_rate - log(typical_rate)) / square(species_sd));

    // Some trees are noisier than others, which makes each one's contrasts Student-t.
    vector[N_trees] misfit = zeros_vector(N_trees);
    if (N_contrasts > 0) {
      vector[N_contrasts] variance = noise[contrast_tree]
                                     + (square(drift) * rate)[contrast_tree] .* contrast_drift;
      vector[N_contrasts + 1] running = append_row(0, cumulative_sum(contrast_square ./ variance));
      misfit = running[after] - running[first];
      log_density += -0.5 * sum(log(variance));
    }
    vector[N_trees] noisiness = (freedom + misfit) ./ (freedom + contrasts);
    log_density += -0.5 * dot_product(freedom + contrasts, log(noisiness));

    // A slope's error is logistic. Student-t would give an odd tree two explanations.
    vector[N_trees] error_scale = 0.65 * sqrt(noisiness .* noise .* slope_variance);
    vector[N_trees] error = (slope - rate) ./ error_scale;
    log_density += sum(error - 2 * log1p_exp(error) - log(error_scale));
  }
}
model {
  typical_rate ~ lognormal(log(typical_rate_median), typical_rate_width);
  species_sd ~ normal(0, species_sd_scale);
  effect ~ normal(0, effect_scale);
  tree_sd ~ normal(0, tree_sd_scale);
  drift ~ lognormal(log(drift_median), drift_width);
  stand_drift ~ lognormal(log(stand_drift_median), stand_drift_width);
  sigma_power ~ normal(0.5, 0.25); // between no growth with size and proportion to it
  sigma ~ lognormal(log(noise_median), noise_width);

  stand_change ~ normal(0, stand_drift);
  target += log_density;
}
