// Diameter after growing from d0 by beta a year.
vector linear(vector years, vector d0, vector beta) {
  return d0 + beta .* years;
}
