// The state-space model exactly as it is told: one unknown increment for
// every tree in every year. Easy to read, and very slow to sample.
data {
  int<lower=1> N_trees;
  int<lower=1> N_species;
  int<lower=2> N_years;
  array[N_trees] int species;
  array[N_species] int<lower=0, upper=1> cored; // which species have rings

  int<lower=0> N_rings;
  array[N_rings] int ring_tree;
  array[N_rings] int ring_year;
  vector[N_rings] log_width; // mm

  int<lower=1> N_readings;
  array[N_readings] int reading_tree;
  array[N_readings] int reading_year;
  vector[N_readings] log_reading; // cm
  array[N_trees] int anchor_year; // of each tree's first reading
  vector[N_trees] anchor_reading;

  int<lower=0, upper=1> has_rings;
  int<lower=0, upper=1> has_census;
  int<lower=0, upper=1> has_factor; // may tapes grow faster or slower than rings?
  int<lower=0, upper=1> published; // Student-t tape errors, and not logistic ones
  real fixed_sigma_diameter; // one diameter a tree cannot tell us this

  real beta_0_scale; // priors
  real tree_sd_scale;
  real year_sd_scale;
  real sigma_process_scale;
  real sigma_ring_scale;
  real sigma_diameter_scale;
  real tape_factor_median;
  real tape_factor_width;
  real factor_sd_scale;
  real year_sd_median; // what rings teach, for use where there are none
  real year_sd_width;
  real sigma_process_median;
  real sigma_process_width;
}
parameters {
  real beta_0; // mean log increment
  real<lower=0> tree_sd;
  real<lower=0> year_sd;
  vector<lower=0>[N_species] sigma_process;
  vector<lower=0>[has_rings] sigma_ring;
  vector<lower=0>[has_census] sigma_diameter;
  vector<lower=0>[has_factor] tape_factor; // a typical tree's growth by tape, over its growth by rings
  vector<lower=0>[has_factor] factor_sd; // how much trees differ in that, in logs
  vector[has_factor * N_trees] factor_z;
  vector[N_trees] tree_effect;
  array[N_species] vector[N_years] year_effect; // the chronologies
  array[N_trees] vector[N_years] log_increment; // of the radius, mm
  // Flat, within a factor of two of the reading.
  vector<lower=log(anchor_reading / 2), upper=log(anchor_reading * 2)>[N_trees] log_anchor;
}
transformed parameters {
  vector[N_trees] log_factor = zeros_vector(N_trees); // k, which lasts for a tree's whole life
  if (has_factor) {
    log_factor = log(tape_factor[1]) + factor_sd[1] * factor_z;
  }
  array[N_trees] vector[N_years] diameter; // cm
  for (i in 1 : N_trees) {
    vector[N_years] grown = cumulative_sum(2 * exp(log_factor[i] + log_increment[i]) / 10);
    diameter[i] = exp(log_anchor[i]) + grown - grown[anchor_year[i]];
  }
}
model {
  // Parameters
  beta_0 ~ normal(0, beta_0_scale);
  tree_sd ~ normal(0, tree_sd_scale);
  sigma_ring ~ normal(0, sigma_ring_scale);
  sigma_diameter ~ normal(0, sigma_diameter_scale);
  tape_factor ~ lognormal(log(tape_factor_median), tape_factor_width);
  factor_sd ~ normal(0, factor_sd_scale);
  factor_z ~ std_normal();
  if (has_rings) {
    year_sd ~ normal(0, year_sd_scale);
  } else {
    year_sd ~ lognormal(log(year_sd_median), year_sd_width);
  }
  for (k in 1 : N_species) {
    if (cored[k]) {
      sigma_process[k] ~ normal(0, sigma_process_scale);
    } else {
      sigma_process[k] ~ lognormal(log(sigma_process_median), sigma_process_width);
    }
    year_effect[k] ~ normal(0, year_sd);
  }
  tree_effect ~ normal(beta_0, tree_sd);

  // Process
  for (i in 1 : N_trees) {
    log_increment[i] ~ normal(tree_effect[i] + year_effect[species[i]],
                              sigma_process[species[i]]);
  }

  // Data
  for (n in 1 : N_rings) {
    log_width[n] ~ normal(log_increment[ring_tree[n], ring_year[n]], sigma_ring[1]);
  }
  real sigma = has_census ? sigma_diameter[1] : fixed_sigma_diameter;
  for (n in 1 : N_readings) {
    real misread = log_reading[n] - log(diameter[reading_tree[n], reading_year[n]]);
    if (published) {
      misread ~ student_t(3, 0, sigma);
    } else {
      misread ~ logistic(0, 0.7 * sigma); // 0.7 keeps the usual error about the same
    }
  }
}
