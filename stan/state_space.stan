// Rings and censuses of one forest. It is state_space_direct.stan with the
// yearly increments integrated out; they are drawn afterwards, in NumPy.
// Given no rings it is the census model, and given one diameter a tree, the
// ring model.
data {
  int<lower=1> N_trees;
  int<lower=1> N_species;
  int<lower=2> N_years;
  array[N_trees] int<lower=1, upper=N_species> species;
  array[N_species] int<lower=0, upper=1> cored; // which species have rings
  int<lower=0, upper=1> has_rings;
  int<lower=0, upper=1> has_census;
  int<lower=0, upper=1> has_factor; // may tapes grow faster or slower than rings?
  int<lower=0, upper=1> published; // Student-t tape errors, and not logistic ones
  real fixed_sigma_diameter; // used when there is no census
  int<lower=0> N_fitted; // trees whose records say something about their growth
  array[N_fitted] int<lower=1, upper=N_trees> fitted;
  vector[N_fitted] uncored; // 1 for a tree with no rings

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

  // Drivers, centred. Weather and the trend have an effect for each cored species.
  real effect_scale;
  int<lower=0> N_tree_terms;
  matrix[N_tree_terms, N_trees] tree_drivers;
  int<lower=0> N_year_terms;
  matrix[N_year_terms, N_species * N_years] year_drivers;
  int<lower=0, upper=1> has_memory; // does a cored species' year resemble the one before?

  // Year effects are sampled as patterns: a species' mean, and contrasts between
  // runs of years. Sparse matrices come as values, columns and row starts:
  // `steps` holds each pattern's changes from one year to the next, and
  // `periods` averages the years from one census to the next.
  int<lower=0> steps_size;
  vector[steps_size] steps_w;
  array[steps_size] int<lower=1, upper=N_species * N_years> steps_v;
  array[N_species * N_years + 1] int<lower=1, upper=steps_size + 1> steps_u;
  vector[N_species * N_years] pattern_rings; // how many rings pin each pattern,
  vector[N_species * N_years] pattern_aim; // where they put it,
  vector[N_species * N_years] pattern_gaps; // and the precision that censuses add
  vector[N_species * N_years] pattern_smoothness; // its correlation from year to year
  vector[N_species * N_years] pattern_ends; // its squares in the first and last years
  matrix[N_year_terms, N_species * N_years] pattern_drivers;
  vector[N_species] cores_noise; // the mean over ringed tree-years of 1 / cores
  array[N_species] int<lower=1, upper=N_species * N_years> mean_pattern;
  vector[N_species] mean_height;
  int<lower=0> N_periods;
  int<lower=0> periods_size;
  vector[periods_size] periods_w;
  array[periods_size] int<lower=1, upper=N_species * N_years> periods_v;
  array[N_periods + 1] int<lower=1, upper=periods_size + 1> periods_u;
  array[N_species * N_years] int<lower=1> effect_period;
  vector[N_species * N_years] census_share; // of what is known of that period

  // A kind is a species and a number of cores (perhaps none) in a tree-year.
  int<lower=0> N_kinds;
  array[N_kinds] int<lower=1, upper=N_species> kind_species;
  vector[N_kinds] kind_cores;
  vector[N_kinds] kind_rings; // tree-years of this kind with a ring
  real between_cores; // sum of squares of log widths about their tree-year's mean
  real between_cores_count;

  // A pair is a tree and a kind. `pairs` sums year effects by pair, and `kinds`
  // sums them by kind.
  int<lower=0> N_pairs;
  array[N_pairs] int<lower=1, upper=N_fitted> pair_tree;
  int<lower=0> pairs_size;
  vector[pairs_size] pairs_w;
  array[pairs_size] int<lower=1, upper=N_species * N_years> pairs_v;
  array[N_pairs + 1] int<lower=1, upper=pairs_size + 1> pairs_u;
  array[N_pairs] int<lower=1, upper=N_kinds> pair_kind;
  vector[N_pairs] pair_rings;
  vector[N_pairs] pair_sum; // of log widths
  int<lower=0> kinds_size;
  vector[kinds_size] kinds_w; // tree-years with each year effect
  vector[kinds_size] kinds_sum; // and the sum of their log widths
  array[kinds_size] int<lower=1, upper=N_species * N_years> kinds_v;
  array[N_kinds + 1] int<lower=1, upper=kinds_size + 1> kinds_u;
  vector[N_kinds] kind_squares;

  // A gap runs from one visit to a tree to the next, and sums some cells.
  // A cell is a year of one tree, or a year that all uncored trees of a
  // species share; their own effects then multiply the whole gap.
  int<lower=0> N_cells;
  array[N_cells] int<lower=1, upper=N_fitted> cell_tree; // among the fitted
  vector[N_cells] cell_is_own; // 0 if it is shared
  array[N_cells] int<lower=1, upper=N_species * N_years> cell_year; // within its species' year effects
  array[N_cells] int<lower=1, upper=N_kinds> cell_kind;
  vector[N_cells] cell_log_width;
  int<lower=0> N_gaps;
  array[N_gaps] int<lower=1, upper=N_fitted> gap_tree;
  vector[N_gaps] gap_is_shared;
  int<lower=0> gaps_size;
  vector[gaps_size] gaps_w;
  array[gaps_size] int<lower=1, upper=N_cells> gaps_v;
  array[N_gaps + 1] int<lower=1, upper=gaps_size + 1> gaps_u;

  int<lower=0> N_visits;
  int<lower=0> N_linked; // visits to trees with more than one reading
  array[N_linked] int<lower=1, upper=N_visits> linked;
  array[N_linked - N_gaps] int<lower=1, upper=N_linked> starts; // each such tree's first, among the linked
  array[N_linked - N_gaps] int<lower=1, upper=N_trees> start_tree;
  array[N_gaps] int<lower=1, upper=N_linked> begins; // the visits that open and close each gap, among the linked
  array[N_gaps] int<lower=1, upper=N_linked> ends;
  int<lower=0> N_rounds; // the most gaps that any tree has
  array[N_gaps] int<lower=1, upper=N_gaps> gaps_by_round;
  array[N_rounds + 1] int<lower=1, upper=N_gaps + 1> round_start;
  vector[N_visits] visit_reading; // cm
  int<lower=0> N_readings; // at linked visits
  array[N_readings] int<lower=1, upper=N_linked> reading_visit;
  vector[N_readings] log_reading;

  int<lower=0> N_compared; // trees whose rings can be compared with their tapes
  array[N_compared] int<lower=1, upper=N_trees> compared;

  // A rough fit, used only for sampling units.
  vector[N_linked] rough_diameter;
  vector[N_gaps] rough_growth;
  vector[N_gaps] rough_misfit;
  vector[N_trees] rough_factor; // in logs
  vector[N_trees] start_lever; // how far a larger factor lowers the first diameter
  vector[N_compared] factor_aim; // what a tree's own records say of its log factor,
  vector[N_compared] factor_leverage; // and how uncertain the tape
  vector[N_compared] factor_slack; // and the rings make that
}
transformed data {
  int N_effects = N_species * N_years;
  int N_starts = N_linked - N_gaps;
  vector[N_gaps] aim = log(rough_growth) + rough_diameter[ends] ./ rough_growth - 1;
  vector[N_gaps] leverage = square(rough_diameter[ends] ./ rough_growth);
  vector[N_gaps] slack = square(rough_misfit ./ rough_growth);
  array[N_fitted] int fitted_species = species[fitted];
  array[N_gaps] int gap_owner = fitted[gap_tree];
  array[N_effects] int effect_species;
  for (n in 1 : N_effects) {
    effect_species[n] = (n - 1) %/% N_years + 1;
  }
  vector[N_species] is_cored = to_vector(cored);
  vector[N_effects] follows = is_cored[effect_species]; // 1 for a year that remembers the one before
  for (k in 1 : N_species) {
    follows[(k - 1) * N_years + 1] = 0;
  }
  vector[N_effects] opens = is_cored[effect_species] - follows;
  vector[N_kinds] per_core = inv(fmax(kind_cores, 1));
}
parameters {
  real beta_0; // mean log increment, mm
  real<lower=0> tree_sd;
  real<lower=0> year_sd;
  // With rings, sigma_process may well be near zero. Only its square is used,
  // so letting it change sign is smoother than taking its logarithm.
  vector[N_species] process_free;
  vector<lower=0>[has_rings] sigma_ring;
  vector<lower=0>[has_census] sigma_diameter;
  vector<lower=0>[has_factor] tape_factor; // a typical tree's growth by tape, over its growth by rings
  vector[has_factor] factor_free; // factor_sd, likewise with either sign
  vector[N_tree_terms + N_year_terms] effect;
  vector<lower=-1, upper=1>[has_memory] year_correlation;
  vector[N_compared] factor_z;
  vector[N_fitted] level_free;
  vector[N_effects] year_free;
  vector[N_starts] start_z;
  vector[N_gaps] gap_z;
}
transformed parameters {
  vector[N_species] sigma_process = is_cored .* sqrt(square(process_free))
                                    + (1 - is_cored) .* exp(process_free);
  real typical_log_factor = sum(log(tape_factor));
  // A tree's effect trades off against the mean of its species' year effects,
  // so its level is their sum. Of an uncored tree only the mean growth by tape
  // is seen, so sample that; its level includes its own part of the factor.
  vector[N_fitted] level = level_free
                           - uncored .* (square(sigma_process) / 2 + typical_log_factor)[fitted_species];
  vector[N_trees] expected_effect = rep_vector(beta_0, N_trees);
  if (N_tree_terms > 0) {
    expected_effect += (head(effect, N_tree_terms)' * tree_drivers)';
  }
  vector[N_species] year_mean;
  vector[N_effects] year_effect;
  real log_pattern_volume;
  // With memory, year_sd is of what is new in a year. Species without rings have no memory, so it is not theirs.
  vector[N_species] year_precision = inv_square(year_sd + has_memory * (1 - is_cored) * (year_sd_median - year_sd));
  {
    // Sample each pattern about where its prior and its rings together put it.
    vector[N_effects] by_rings = pattern_rings
      .* inv(square(sigma_process) + (dot_self(sigma_ring) + 1 - has_rings) * cores_noise)[effect_species];
    vector[N_effects] by_prior = year_precision[effect_species];
    vector[N_effects] pull = by_rings .* pattern_aim;
    if (has_memory) {
      real rho = year_correlation[1];
      by_prior .*= 1 + rho * is_cored[effect_species] .* (rho * (1 - pattern_ends) - 2 * pattern_smoothness);
    }
    if (N_year_terms > 0) {
      pull += by_prior .* (tail(effect, N_year_terms)' * pattern_drivers)';
    }
    vector[N_effects] variance = inv(by_prior + by_rings + pattern_gaps);
    vector[N_effects] pattern = variance .* pull + sqrt(variance) .* year_free;
    log_pattern_volume = sum(log(variance)) / 2;
    year_mean = mean_height .* pattern[mean_pattern];
    year_effect = cumulative_sum(csr_matrix_times_vector(N_effects, N_effects, steps_w, steps_v, steps_u, pattern));
  }
  if (N_periods > 0) {
    // Uneven years add up to more than even ones. Take that excess off, so that
    // a contrast within a period leaves alone the total that the censuses see.
    vector[N_periods] excess
      = log(csr_matrix_times_vector(N_periods, N_effects, periods_w, periods_v, periods_u, exp(year_effect)))
        - csr_matrix_times_vector(N_periods, N_effects, periods_w, periods_v, periods_u, year_effect);
    year_effect = year_effect - census_share .* excess[effect_period];
  }

  real log_growth_density = 0;
  vector[N_trees] gap_log_factor = typical_log_factor * ones_vector(N_trees);
  if (N_compared > 0) {
    // Sample each factor about where the other trees and its own records put it.
    vector[N_compared] noise = square(sigma_diameter[1]) * factor_leverage + factor_slack;
    vector[N_compared] both = square(factor_free[1]) + noise;
    vector[N_compared] standard = factor_free[1] * (factor_aim - typical_log_factor) ./ both
                                  + sqrt(noise ./ both) .* factor_z;
    gap_log_factor[compared] = typical_log_factor + factor_free[1] * standard;
    log_growth_density += 0.5 * (sum(log(noise ./ both)) - dot_self(standard));
  }
  vector[N_linked] linked_diameter; // cm
  if (N_linked > 0) {
    linked_diameter[starts] = rough_diameter[starts]
                              .* exp(sigma_diameter[1] * start_z
                                     - (start_lever .* (gap_log_factor - rough_factor))[start_tree]);
    log_growth_density += N_starts * log(sigma_diameter[1]); // flat in log diameter
  }
  if (N_gaps > 0) {
    // Given its rings, if any, each year's log increment is normal.
    vector[N_kinds] process = square(sigma_process)[kind_species];
    vector[N_kinds] trust = inv(1 + kind_cores .* process / (dot_self(sigma_ring) + 1 - has_rings));
    vector[N_kinds] spread = trust .* process;
    vector[N_effects] wiggle = year_effect - year_mean[effect_species];
    vector[N_cells] increment = exp(cell_log_width + (spread / 2)[cell_kind]
                                    + trust[cell_kind]
                                      .* (cell_is_own .* level[cell_tree] + wiggle[cell_year] - cell_log_width));

    // The one approximation (Fenton-Wilkinson): a gap's growth is a lognormal
    // with the mean and variance of the sum of its years.
    vector[N_gaps] sum_mean = csr_matrix_times_vector(N_gaps, N_cells, gaps_w, gaps_v, gaps_u, increment);
    vector[N_gaps] sum_variance = csr_matrix_times_vector(N_gaps, N_cells, gaps_w, gaps_v, gaps_u,
                                    square(increment) .* expm1(spread)[cell_kind]);
    vector[N_gaps] s2 = log1p(sum_variance ./ square(sum_mean));
    vector[N_gaps] mu = log(0.2 * sum_mean) // mm of radius to cm of diameter
                        + gap_log_factor[gap_owner] + gap_is_shared .* level[gap_tree] - s2 / 2;

    // Sample each gap about where the model and the next reading together put
    // it. Whichever is the sharper then takes the lead, and no funnel forms.
    vector[N_gaps] pull = s2 ./ (s2 + square(sigma_diameter[1]) * leverage + slack);
    vector[N_gaps] free_growth = mu + pull .* (aim - mu) + sqrt(s2 .* (1 - pull)) .* gap_z;
    vector[N_gaps] feedback = pull ./ rough_growth;
    // Every tree's first gap, then every tree's second, and so on.
    for (r in 1 : N_rounds) {
      array[round_start[r + 1] - round_start[r]] int g = gaps_by_round[round_start[r] : round_start[r + 1] - 1];
      vector[size(g)] before = linked_diameter[begins[g]];
      linked_diameter[ends[g]] = before + exp(free_growth[g] - feedback[g] .* before);
    }
    vector[N_gaps] log_growth = free_growth - feedback .* linked_diameter[begins];
    log_growth_density += 0.5 * sum(log1m(pull) - square(log_growth - mu) ./ s2);
  }
}
model {
  beta_0 ~ normal(0, beta_0_scale);
  tree_sd ~ normal(0, tree_sd_scale);
  sigma_ring ~ normal(0, sigma_ring_scale);
  sigma_diameter ~ normal(0, sigma_diameter_scale);
  tape_factor ~ lognormal(log(tape_factor_median), tape_factor_width);
  factor_free ~ normal(0, factor_sd_scale);
  if (has_rings) {
    year_sd ~ normal(0, year_sd_scale);
  } else {
    year_sd ~ lognormal(log(year_sd_median), year_sd_width);
  }
  // Half-normal with rings, and lognormal without.
  process_free ~ normal((1 - is_cored) * log(sigma_process_median),
                        is_cored * sigma_process_scale + (1 - is_cored) * sigma_process_width);

  effect ~ normal(0, effect_scale);

  level ~ normal(expected_effect[fitted] + year_mean[fitted_species],
                 sqrt(square(tree_sd) + uncored * dot_self(factor_free)));
  // Normal year effects about their drivers, with the Jacobian of their patterns.
  vector[N_effects] surprise = year_effect;
  if (N_year_terms > 0) {
    surprise -= (tail(effect, N_year_terms)' * year_drivers)';
  }
  if (has_memory) {
    real rho = year_correlation[1];
    surprise = surprise .* (1 + opens * (sqrt(1 - square(rho)) - 1))
               - rho * follows .* append_row(0, head(surprise, N_effects - 1));
    target += 0.5 * sum(opens) * log1m(square(rho));
  }
  target += 0.5 * (N_years * sum(log(year_precision)) - dot_product(year_precision[effect_species], square(surprise)))
            + log_pattern_volume;

  if (has_rings) {
    // The scatter between cores informs sigma_ring alone. Their mean is normal
    // about level + wiggle, so its squared errors are quadratic in those.
    vector[N_effects] wiggle = year_effect - year_mean[effect_species];
    vector[N_kinds] variance = square(sigma_process)[kind_species] + dot_self(sigma_ring) * per_core;
    vector[N_kinds] precision = inv(variance);
    vector[N_kinds] year_squares = kind_squares
      + csr_matrix_times_vector(N_kinds, N_effects, kinds_w, kinds_v, kinds_u, square(wiggle))
      - 2 * csr_matrix_times_vector(N_kinds, N_effects, kinds_sum, kinds_v, kinds_u, wiggle);
    vector[N_pairs] pair_wiggle = csr_matrix_times_vector(N_pairs, N_effects, pairs_w, pairs_v, pairs_u, wiggle);
    vector[N_pairs] pair_level = level[pair_tree];
    vector[N_pairs] tree_squares = pair_level .* (pair_rings .* pair_level + 2 * (pair_wiggle - pair_sum));
    target += -0.5 * (dot_product(kind_rings, log(variance)) + dot_product(precision, year_squares)
                      + dot_product(precision[pair_kind], tree_squares));
    target += -between_cores_count * log(sigma_ring[1]) - 0.5 * between_cores / square(sigma_ring[1]);
  }
  if (N_linked > 0) {
    target += log_growth_density;
    vector[N_readings] misread = log_reading - log(linked_diameter)[reading_visit];
    if (published) {
      misread ~ student_t(3, 0, sigma_diameter[1]);
    } else {
      // Not log_reading ~ logistic(...), whose gradient overflows when the scale is small.
      misread ~ logistic(0, 0.7 * sigma_diameter[1]);
    }
  }
}
generated quantities {
  real factor_sd = sqrt(dot_self(factor_free));
  // What the records do not tell of a tree is drawn from the other trees.
  vector[N_trees] tree_effect = to_vector(normal_rng(expected_effect, tree_sd));
  vector[N_trees] log_factor = typical_log_factor + factor_sd * to_vector(normal_rng(zeros_vector(N_trees), 1));
  vector[N_visits] visit_diameter;
  {
    // Split an uncored tree's level into its effect and its own part of the factor.
    real share = square(factor_sd) / (square(factor_sd) + square(tree_sd));
    vector[N_fitted] whole = level - year_mean[fitted_species];
    vector[N_fitted] drawn = log_factor[fitted] - typical_log_factor;
    vector[N_fitted] own = uncored .* (share * (whole - expected_effect[fitted]) + sqrt(1 - share) * drawn);
    tree_effect[fitted] = whole - own;
    log_factor[fitted] = typical_log_factor + own + (1 - uncored) .* drawn;
    log_factor[compared] = gap_log_factor[compared];

    // A lone reading gives a diameter, which is taken to be within a factor of two.
    real sigma = has_census ? sigma_diameter[1] : fixed_sigma_diameter;
    vector[N_visits] tape_error = to_vector(published ? student_t_rng(3, zeros_vector(N_visits), sigma)
                                                      : logistic_rng(zeros_vector(N_visits), 0.7 * sigma));
    visit_diameter = visit_reading .* exp(fmin(log2(), fmax(-log2(), tape_error)));
    visit_diameter[linked] = linked_diameter;
  }
}
