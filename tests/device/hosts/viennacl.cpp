// Computes z = 0.3 x + 0.7 y with ViennaCL.
#include <cstdio>

#define VIENNACL_WITH_OPENCL
#include <viennacl/vector.hpp>

int main() try {
  std::vector<float> values(100);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 1 + static_cast<float>(i) / 8;
  viennacl::vector<float> x(values.size());
  viennacl::vector<float> y(values.size());
  viennacl::fast_copy(values, x);
  viennacl::fast_copy(values, y);
  const viennacl::vector<float> z = 0.3F * x + 0.7F * y;
  viennacl::fast_copy(z, values);
  for (const float value : values) std::printf("%a\n", value);
} catch (...) {
  return 1;
}
