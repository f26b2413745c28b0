// How readings y scatter about the true diameters d.
real readings_lpdf(vector y, vector d, real sigma, int noise) {
  if (noise == 2) {
    return student_t_lupdf(y | 4, d, sigma); // now and then a wild reading
  }
  if (noise == 3) {
    return lognormal_lupdf(y | log(d), sigma); // error in proportion to size
  }
  return normal_lupdf(y | d, sigma);
}
