"""The programs that the lab's tests compile. Run as a module, this compiles them."""

from treegrowth.engines import programs

# One program, to save compiling four: the number of trees picks what it does.
WAYWARD = """
data { int N_trees; }
transformed data {
  int n = 0;
  while (N_trees == 1) n = 1 - n;
  while (N_trees == 2) print("again and again and again and again and again and again and again and again");
  vector[N_trees == 3 ? 400000000 : 1] ballast;
}
parameters { real x; cholesky_factor_corr[2] L; }
model { x ~ normal(3 + n, 2); L ~ lkj_corr_cholesky(5); }
generated quantities { real twice = 2 * x; }
"""
NEEDS_CMDSTAN = """
parameters { real x; }
model { x ~ normal(get_real(to_complex(3, x)), 2); }
"""
CODES = [WAYWARD, NEEDS_CMDSTAN]

if __name__ == "__main__":
    for code in CODES:
        programs.build(code, from_lab=True)
