// The share of its growth that a tree has done by each reading's year.
// It passes one half at t_half, the more abruptly the larger the rate.
vector share_grown(vector year, array[] int tree, vector rate, vector t_half) {
  vector[rows(rate)] log_b = rate .* t_half + log(log2());
  return exp(-exp(log_b[tree] - rate[tree] .* year));
}
