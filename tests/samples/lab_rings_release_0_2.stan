// Rings and censuses of one forest. It is state_space_direct.stan with the
// yearly increments integrated out; they are drawn afterwards, in NumPy.
// Given no rings it is the census model, and given one diameter a tree, the
// ring model.
data {
  int<lower=1> N_trees;
  int<lower=1> N_species;
  int<lower=2> N_years;
  array[N_trees] int species;
  array[N_species] int<lower=0, upper=1> cored; // which species have rings
  int<lower=0, upper=1> has_rings;
  int<lower=0, upper=1> has_census;
  real fixed_sigma_diameter; // used when there is no census
  int N_fitted; // trees whose records say something about their growth
  array[N_fitted] int fitted;
  vector[N_species] loose; // 1 if no ring pins its year effects, near 0 if many do

  real beta_0_scale; // priors
  real tree_sd_scale;
  real year_sd_scale;
  real sigma_process_scale;
  real sigma_ring_scale;
  real sigma_diameter_scale;
  real year_sd_median; // what rings teach, for use where there are none
  real year_sd_width;
  real sigma_process_median;
  real sigma_process_width;

  // A kind is a species and a number of cores (perhaps none) in a tree-year.
  int N_kinds;
  array[N_kinds] int kind_species;
  vector[N_kinds] kind_cores;
  vector[N_kinds] kind_rings; // tree-years of this kind with a ring
  real between_cores; // sum of squares of log widths about their tree-year's mean
  real between_cores_count;

  // A pair is a tree and a kind. Sparse matrices come as values, columns and
  // row starts: `pairs` sums year effects by pair, and `kinds` sums by kind.
  int N_pairs;
  array[N_pairs] int pair_tree;
  int pairs_size;
  vector[pairs_size] pairs_w;
  array[pairs_size] int pairs_v;
  array[N_pairs + 1] int pairs_u;
  array[N_pairs] int pair_kind;
  vector[N_pairs] pair_rings;
  vector[N_pairs] pair_sum; // of log widths
  int kinds_size;
  vector[kinds_size] kinds_w; // tree-years with each year effect
  vector[kinds_size] kinds_sum; // and the sum of their log widths
  array[kinds_size] int kinds_v;
  array[N_kinds + 1] int kinds_u;
  vector[N_kinds] kind_squares;

  // A gap runs from one visit to a tree to the next, and sums some cells.
  // A cell is a year of one tree, or a year that all uncored trees of a
  // species share; their own effects then multiply the whole gap.
  int N_cells;
  array[N_cells] int cell_tree; // among the fitted
  vector[N_cells] cell_is_own; // 0 if it is shared
  array[N_cells] int cell_year; // within its species' year effects
  array[N_cells] int cell_kind;
  vector[N_cells] cell_log_width;
  int N_gaps;
  array[N_gaps] int gap_tree;
  vector[N_gaps] gap_is_shared;
  int gaps_size;
  vector[gaps_size] gaps_w;
  array[gaps_size] int gaps_v;
  array[N_gaps + 1] int gaps_u;

  int N_visits;
  int N_linked; // visits to trees with more than one reading
  array[N_linked] int linked;
  array[N_linked - N_gaps] int starts; // each such tree's first, among the linked
  array[N_gaps] int begins; // the visits that open and close each gap, among the linked
  array[N_gaps] int ends;
  int N_rounds; // the most gaps that any tree has
  array[N_gaps] int gaps_by_round;
  array[N_rounds + 1] int round_start;
  vector[N_visits] visit_reading; // cm
  int N_readings; // at linked visits
  array[N_readings] int reading_visit;
  vector[N_readings] log_reading;

  // A rough fit, used only for sampling units.
  vector[N_linked] rough_diameter;
  vector[N_gaps] rough_growth;
  vector[N_gaps] rough_misfit;
}
transformed data {
  int N_effects = N_species * N_years;
  int N_starts = N_linked - N_gaps;
  vector[N_gaps] aim = log(rough_growth) + rough_diameter[ends] ./ rough_growth - 1;
  vector[N_gaps] leverage = square(rough_diameter[ends] ./ rough_growth);
  vector[N_gaps] slack = square(rough_misfit ./ rough_growth);
  array[N_fitted] int fitted_species = species[fitted];

  // A reflection turns a species' N_years - 1 free values into N_years effects
  // that sum to zero. Each takes its own value, if any, and a share of the total.
  array[N_effects] int effect_species;
  array[N_effects] int effect_source;
  vector[N_effects] own_share;
  vector[N_effects] total_share;
  for (n in 1 : N_effects) {
    int k = (n - 1) %/% N_years + 1;
    int is_last = n == k * N_years;
    effect_species[n] = k;
    effect_source[n] = n - (k - 1) - is_last;
    own_share[n] = 1 - is_last;
    total_share[n] = is_last ? inv_sqrt(N_years) : -inv(N_years - sqrt(N_years));
  }
  row_vector[N_years - 1] ones = rep_row_vector(1, N_years - 1);
  vector[N_species] is_cored = to_vector(cored);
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
  // A tree's effect trades off against the mean of its species' year effects,
  // so sample their sum, and the year effects about that mean.
  vector[N_fitted] level;
  vector[N_species] mean_z;
  matrix[N_years - 1, N_species] year_free;
  vector[N_starts] start_z;
  vector[N_gaps] gap_z;
}
transformed parameters {
  vector[N_species] sigma_process = is_cored .* sqrt(square(process_free))
                                    + (1 - is_cored) .* exp(process_free);
  vector[N_species] year_mean = year_sd / sqrt(N_years) * mean_z;
  // Year effects less their species' mean.
  vector[N_effects] wiggle = exp(loose * log(year_sd))[effect_species]
                             .* (own_share .* to_vector(year_free)[effect_source]
                                 + total_share .* to_vector(ones * year_free)[effect_species]);
  vector[N_linked] linked_diameter; // cm
  real log_growth_density = 0;
  if (N_linked > 0) {
    linked_diameter[starts] = rough_diameter[starts] .* exp(sigma_diameter[1] * start_z);
    log_growth_density += N_starts * log(sigma_diameter[1]); // flat in log diameter
  }
  if (N_gaps > 0) {
    // Given its rings, if any, each year's log increment is normal.
    vector[N_kinds] process = square(sigma_process)[kind_species];
    vector[N_kinds] trust = inv(1 + kind_cores .* process / (dot_self(sigma_ring) + 1 - has_rings));
    vector[N_kinds] spread = trust .* process;
    vector[N_cells] increment = exp(cell_log_width + (spread / 2)[cell_kind]
                                    + trust[cell_kind]
                                      .* (cell_is_own .* level[cell_tree] + wiggle[cell_year] - cell_log_width));

    // The one approximation (Fenton-Wilkinson): a gap's growth is a lognormal
    // with the mean and variance of the sum of its years.
    vector[N_gaps] sum_mean = csr_matrix_times_vector(N_gaps, N_cells, gaps_w, gaps_v, gaps_u, increment);
    vector[N_gaps] sum_variance = csr_matrix_times_vector(N_gaps, N_cells, gaps_w, gaps_v, gaps_u,
                                    square(increment) .* expm1(spread)[cell_kind]);
    vector[N_gaps] s2 = log1p(sum_variance ./ square(sum_mean));
    vector[N_gaps] mu = log(0.2 * sum_mean) + gap_is_shared .* level[gap_tree] - s2 / 2; // mm of radius to cm of diameter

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
  if (has_rings) {
    year_sd ~ normal(0, year_sd_scale);
  } else {
    year_sd ~ lognormal(log(year_sd_median), year_sd_width);
  }
  // Half-normal with rings, and lognormal without.
  process_free ~ normal((1 - is_cored) * log(sigma_process_median),
                        is_cored * sigma_process_scale + (1 - is_cored) * sigma_process_width);

  mean_z ~ std_normal();
  level ~ normal(beta_0 + year_mean[fitted_species], tree_sd);
  target += -0.5 * dot_self(wiggle) / square(year_sd)
            - (N_years - 1) * sum(1 - loose) * log(year_sd);

  if (has_rings) {
    // The scatter between cores informs sigma_ring alone. Their mean is normal
    // about level + wiggle, so its squared errors are quadratic in those.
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
    log_reading ~ student_t(3, log(linked_diameter)[reading_visit], sigma_diameter[1]);
  }
}
generated quantities {
  vector[N_effects] year_effect = wiggle + year_mean[effect_species];
  // A tree seen once has told us nothing of its growth, and a lone reading
  // gives its diameter, which is taken to be within a factor of two.
  vector[N_trees] tree_effect = to_vector(normal_rng(rep_vector(beta_0, N_trees), tree_sd));
  tree_effect[fitted] = level - year_mean[fitted_species];
  vector[N_visits] visit_diameter
    = visit_reading
      .* exp(fmin(log2(), fmax(-log2(),
               to_vector(student_t_rng(3, zeros_vector(N_visits),
                                       has_census ? sigma_diameter[1] : fixed_sigma_diameter)))));
  visit_diameter[linked] = linked_diameter;
}
