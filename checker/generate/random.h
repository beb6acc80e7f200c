// Random numbers that are the same on every machine, so that a report is too.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace cldrift::checker {

class Random {
 public:
  Random(std::initializer_list<std::uint64_t> key)
      : seed_(XXH3_64bits(key.begin(), key.size() * sizeof(std::uint64_t))) {}

  std::uint64_t bits() {
    ++count_;
    return XXH3_64bits_withSeed(&count_, sizeof count_, seed_);
  }
  std::uint64_t below(std::uint64_t bound) { return bits() % bound; }
  int between(int low, int high) {
    return low + static_cast<int>(below(static_cast<std::uint64_t>(high - low) + 1));
  }
  bool one_in(std::uint64_t count) { return below(count) == 0; }
  double unit() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double sign() { return one_in(2) ? -1 : 1; }
  template <class Items>
  const auto& pick(const Items& items) {
    return std::data(items)[below(std::size(items))];
  }

 private:
  std::uint64_t seed_;
  std::uint64_t count_ = 0;
};

}  // namespace cldrift::checker
