int<lower=1> N; // readings
int<lower=1> N_trees;
array[N] int<lower=1, upper=N_trees> tree; // whose reading each one is
vector[N] diameter; // cm
int<lower=1, upper=3> noise; // 1 normal, 2 Student-t, 3 log-normal
real<lower=0> sigma_scale; // prior scale of sigma
