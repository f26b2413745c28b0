// Every tree has a level, a growth rate and a curvature. The rates and the
// curvatures of one species are drawn from a common distribution, so that a
// short record borrows from its neighbours.
functions {
  #include parts/linear.stan
  #include parts/readings.stan
}
data {
  #include parts/readings_data.stan
  int<lower=1> N_species;
  array[N_trees] int<lower=1, upper=N_species> species;
  vector[N] years; // counted from the tree's mean year
  vector[N] bow; // years^2 / 20, less its mean over the tree's visits
  real<lower=0> level_scale; // prior scales
  real<lower=0> species_beta_scale;
  real<lower=0> beta_sd_scale;
  real<lower=0> species_curvature_scale;
  real<lower=0> curvature_sd_scale;
  // Each tree's own least-squares estimates, used only as sampling units.
  vector[N_trees] own_level;
  vector[N_trees] own_level_sd;
  vector[N_trees] own_beta;
  vector[N_trees] own_beta_precision;
  vector[N_trees] own_curvature;
  vector[N_trees] own_curvature_precision;
}
parameters {
  vector[N_species] species_beta; // cm/year
  vector[N_species] species_curvature; // cm/year a decade
  real<lower=0> beta_sd; // spread among the trees of a species
  real<lower=0> curvature_sd;
  real<lower=0> sigma; // scatter of readings, cm
  vector<offset=own_level, multiplier=own_level_sd>[N_trees] level; // cm
  // Offset and multiplier say roughly where a tree's value will end up, and
  // how sharply, once its own estimate meets its species. They change nothing
  // in the model, but spare the sampler a funnel for any length of record.
  vector<offset=(own_beta .* own_beta_precision
                 + species_beta[species] / square(beta_sd))
                ./ (own_beta_precision + inv_square(beta_sd)),
         multiplier=inv_sqrt(own_beta_precision + inv_square(beta_sd))>[N_trees] beta;
  vector<offset=(own_curvature .* own_curvature_precision
                 + species_curvature[species] / square(curvature_sd))
                ./ (own_curvature_precision + inv_square(curvature_sd)),
         multiplier=inv_sqrt(own_curvature_precision + inv_square(curvature_sd))>[N_trees] curvature;
}
model {
  species_beta ~ normal(0, species_beta_scale);
  species_curvature ~ normal(0, species_curvature_scale);
  beta_sd ~ normal(0, beta_sd_scale);
  curvature_sd ~ normal(0, curvature_sd_scale);
  sigma ~ normal(0, sigma_scale);

  level ~ normal(0, level_scale);
  beta ~ normal(species_beta[species], beta_sd);
  curvature ~ normal(species_curvature[species], curvature_sd);

  vector[N] d = linear(years, level[tree], beta[tree]) + curvature[tree] .* bow;
  diameter ~ readings(d, sigma, noise);
}
