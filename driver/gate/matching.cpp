#include "driver/gate/matching.h"

#include <algorithm>

#include "driver/gate/regressions.h"

namespace cldrift::driver {
namespace {

using Entry = Baseline::Entry;
using report::Occurrence;

// Each test, from the surest on, pairs what those before it left over.
template <class T>
std::vector<const T*> pair_up(std::span<const T* const> now, std::vector<const T*> before,
                              std::initializer_list<bool (*)(const T& now, const T& before)> tests) {
  std::vector<const T*> partners(now.size());
  for (const auto test : tests) {
    for (std::size_t i = 0; i < now.size(); ++i) {
      if (partners[i] != nullptr) continue;
      const auto found = std::ranges::find_if(before, [&](const T* other) { return test(*now[i], *other); });
      if (found == before.end()) continue;
      partners[i] = *found;
      before.erase(found);
    }
  }
  return partners;
}

bool same_name(const Entry& a, const Entry& b) { return a.kernel == b.kernel && a.variant == b.variant; }
bool same_code(const Entry& a, const Entry& b) { return a.fingerprint == b.fingerprint; }
bool same_build(const Entry& a, const Entry& b) { return a.file == b.file && a.variant == b.variant; }
bool same_results(const Entry& a, const Entry& b) {
  return !a.outputs.empty() &&
         std::ranges::is_permutation(a.outputs, b.outputs, {}, &report::Output::name, &report::Output::name);
}

bool same_code(const Occurrence& a, const Occurrence& b) {
  return a.check == b.check && !a.traits.fingerprint.empty() && a.traits.fingerprint == b.traits.fingerprint;
}
bool same_text(const Occurrence& a, const Occurrence& b) { return a.check == b.check && a.id == b.id; }
// One drift is as good as another, since all that tells them apart is compared afterwards.
bool same_kind(const Occurrence& a, const Occurrence& b) {
  return a.check == b.check && (a.check == report::Check::result_drift || b.traits.shape.empty() ||
                                a.traits.shape == b.traits.shape);
}

}  // namespace

std::vector<const Entry*> match_kernels(std::span<const Entry* const> now, std::vector<const Entry*> gone) {
  using E = const Entry&;
  return pair_up<Entry>(
      now, std::move(gone),
      {[](E a, E b) { return same_name(a, b) && same_code(a, b); },
       [](E a, E b) { return same_name(a, b) && a.file.filename() == b.file.filename(); },
       [](E a, E b) { return same_code(a, b) && same_build(a, b); },
       [](E a, E b) { return same_code(a, b) && a.variant == b.variant; }, same_code, same_name,
       [](E a, E b) { return a.kernel == b.kernel && a.file == b.file; },
       [](E a, E b) { return a.signature == b.signature && same_results(a, b) && same_build(a, b); },
       [](E a, E b) {
         return (a.signature == b.signature || same_results(a, b) || !b.is_detailed()) && same_build(a, b);
       },
       [](E a, E b) { return a.signature == b.signature && same_results(a, b) && a.variant == b.variant; }});
}

std::vector<const Occurrence*> match_findings(std::span<const Occurrence* const> now, const Entry& before) {
  using O = const Occurrence&;
  std::vector<const Occurrence*> accepted;
  accepted.reserve(before.findings.size());
  for (const Occurrence& finding : before.findings) accepted.push_back(&finding);
  // So that a low finding does not take the entry which a graver one needs.
  std::ranges::stable_sort(accepted, {}, &Occurrence::severity);
  return pair_up<Occurrence>(
      now, std::move(accepted),
      {[](O a, O b) { return same_code(a, b) && same_text(a, b); },
       [](O a, O b) { return same_code(a, b) && !regression(a, b); }, same_code, same_text,
       [](O a, O b) { return same_kind(a, b) && a.severity == b.severity && !regression(a, b); },
       [](O a, O b) { return same_kind(a, b) && !regression(a, b); }, same_kind});
}

}  // namespace cldrift::driver
