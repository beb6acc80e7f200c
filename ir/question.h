// What a kernel is asked about: which inputs and launches count, and what a proof may assume.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "ir/launch.h"

namespace cldrift::ir {

// A mistake in what the user wrote. Its message names the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Both ends belong to it.
struct Range {
  Real low = 0;
  Real high = 0;

  bool contains(Real value) const { return low <= value && value <= high; }
};

// `x=[0,1]` as written. Its decimals stay text until the type that they are rounded to is known.
struct RangeRequest {
  std::string argument;
  std::string low;
  std::string high;
};
RangeRequest parse_range(std::string_view text);

// `64`, `16x16` or `4x4x4`.
struct Size {
  unsigned dimensions = 1;
  Extent extent{1, 1, 1};
};
Size parse_size(std::string_view text);

// The same for every kernel of a run.
struct Request {
  std::vector<RangeRequest> ranges;
  std::optional<Size> local_size;
  std::optional<Size> global_size;

  std::vector<std::string> argument_names() const;
};

// A request bound to one kernel.
class Question {
 public:
  // Ranges that name no argument of this kernel are ignored: they may be meant for another.
  Question(const Kernel& kernel, const Request& request);

  // The stated range of a field of an input.
  std::optional<Range> range(ObjectId object, const Field& field) const;
  bool has_range(ObjectId object) const { return !ranges_[object].empty(); }

  unsigned dimensions = 1;
  std::array<bool, 3> varies{};  // along the other dimensions, a size that is not stated is 1
  std::optional<Extent> local_size;
  std::optional<Extent> global_size;
  bool nonfinite_inputs = false;  // floats without a range may be NaN or infinite

 private:
  struct FieldRange {
    std::uint32_t offset;
    Range range;
  };
  IndexVector<ObjectId, std::vector<FieldRange>> ranges_;
};

enum class Assumption : std::uint8_t {
  finite_inputs,
  no_alias,
  in_bounds,
  initialised,
  race_free,
  full_profile,
  folded_constants,
  same_source,
  same_launch,
  no_subnormals,
  exact_images,
  defined_division,
};
std::string_view name_of(Assumption assumption);

}  // namespace cldrift::ir
