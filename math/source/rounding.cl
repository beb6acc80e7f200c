// What keeps a compiler from fusing. No plain product reaches a sum anywhere in the library, so it needs no pragma,
// and does not depend on how a compiler scopes one. Adding +0 cannot be left out, since it changes -0.

// a * b, rounded even if it is then added.
real cldrift_product(real a, real b) {
  return fma(a, b, 0.0);
}

// An argument that is about to be added, rounded even if the caller computed it as a product.
real cldrift_rounded(real x) {
  return x + 0.0;
}
