// The permitted platforms as which one device can run a program, and the stand-ins that make it do so.
#pragma once

#include "devices/compare/catalog.h"
#include "devices/compare/stand_in.h"

namespace cldrift::devices {

enum class Manner : std::uint8_t {
  as_written,   // `ieee`
  fused,        // every product that may be fused, is
  approximate,  // quotients by the reciprocal, built-ins one ulp high, and sums regrouped where that is
                // permitted
  as_built,     // the host's own kernel
};
std::string_view name_of(Manner manner);
// For any but the last.
fp_models::Platform platform_for(const fp_models::Model& model, Manner manner);

using KernelKeys = std::set<Records::KernelKey>;

class Rewrites {
 public:
  // Writes the stand-ins into the folder. Throws ir::InputError.
  Rewrites(const Catalog& catalog, std::filesystem::path folder);

  std::map<Records::KernelKey, std::string> unwritten;  // each with the reason
  KernelKeys written;
  KernelKeys with_choices;
  std::set<std::string> unmoved;  // functions that are the device's own in every manner
  // Whether some kernel is other code than as written.
  bool changes(Manner manner) const { return changing_.contains(manner); }

  struct Plan {
    std::string path;  // for CLDRIFT_STAND_INS
    KernelKeys replaced;
  };
  // The pinned kernels run as written, and the others in that manner.
  Plan plan(Manner manner, const KernelKeys& pinned) const;

 private:
  using Files = std::map<std::string, std::vector<StandIn>>;
  void add(const KnownKernel& known, Files& files);

  std::filesystem::path folder_;
  std::map<Records::KernelKey, std::map<Manner, std::string>> lines_;  // of a plan
  std::set<Manner> changing_;
};

}  // namespace cldrift::devices
