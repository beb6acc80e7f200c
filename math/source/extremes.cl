// fmin and fmax, for which -0 is less than +0. OpenCL lets its own give either, and a divisor then shows which.

real cldrift_fmin(real a, real b) {
  real least = a == b ? as_real(as_word(a) | as_word(b)) : fmin(a, b);
  return least != least ? $nan : least;
}

real cldrift_fmax(real a, real b) {
  real most = a == b ? as_real(as_word(a) & as_word(b)) : fmax(a, b);
  return most != most ? $nan : most;
}
