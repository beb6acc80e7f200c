// Random systems in a small box, whose solutions can be counted.
#include "symmetry/elimination.h"

#include <catch2/catch.hpp>

#include "checker/generate/random.h"

namespace cldrift::symmetry {
namespace {

constexpr unsigned unknowns = 3;
constexpr int reach = 4;
using Point = std::array<long double, unknowns>;

bool solves(const Point& point, const LinearSystem& system) {
  const auto value = [&](const Row& row) {
    auto sum = static_cast<long double>(row.constant);
    for (const auto& [unknown, factor] : row.terms)
      sum += static_cast<long double>(factor) * point.at(unknown);
    return sum;
  };
  return std::ranges::all_of(system.zero, [&](const Row& row) { return value(row) == 0; }) &&
         std::ranges::all_of(system.not_negative, [&](const Row& row) { return value(row) >= 0; });
}

LinearSystem random_system(checker::Random& random) {
  LinearSystem system{unknowns};
  for (unsigned unknown = 0; unknown < unknowns; ++unknown)
    for (const int sign : {1, -1}) system.not_negative.push_back({{{unknown, sign}}, reach});
  for (int rows = random.between(1, 6); rows > 0; --rows) {
    Row row{.constant = random.between(-7, 7)};
    for (unsigned unknown = 0; unknown < unknowns; ++unknown)
      if (const int factor = random.pick(std::array{0, 0, 0, 1, -1, 1, -1, 2, -2, 3, -4}); factor != 0)
        row.terms.emplace_back(unknown, factor);
    (random.one_in(5) ? system.zero : system.not_negative).push_back(row);
  }
  return system;
}

TEST_CASE("elimination keeps every solution, and adds none") {
  checker::Random random{1};
  unsigned refuted = 0;
  for (unsigned round = 0; round < 4000; ++round) {
    const LinearSystem system = random_system(random);
    const Elimination elimination(system);
    const LinearSystem rest = elimination.rest();
    refuted += elimination.is_refuted() ? 1 : 0;
    bool is_right = true;
    constexpr int side = 2 * reach + 1;
    for (int i = 0; i < side * side * side; ++i) {
      const std::array whole{i % side - reach, i / side % side - reach, i / side / side - reach};
      Point point{};
      std::ranges::copy(whole, point.begin());
      const bool solves_rest = !elimination.is_refuted() && solves(point, rest);
      is_right &= solves_rest || !solves(point, system);
      elimination.complete(point);
      is_right &= !solves_rest || solves(point, system);
    }
    INFO("system " << round);
    REQUIRE(is_right);
  }
  CHECK(refuted > 1000);
}

}  // namespace
}  // namespace cldrift::symmetry
