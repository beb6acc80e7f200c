// Whether what a device left after a launch lies inside the envelope.
#pragma once

#include "checker/concrete/launch_runner.h"
#include "ir/question.h"

namespace cldrift::checker {

// From best to worst.
enum class Standing : std::uint8_t {
  as_written,
  inside,     // within the bounds on every platform
  unbounded,  // permitted, since any value is
  undecided,
  outside,
};

struct Judgement {
  Standing standing = Standing::as_written;
  std::vector<Mismatch> mismatches;  // of `ieee` against the device
  std::optional<Mismatch> worst;     // the first that has this standing
  std::size_t outside_count = 0;
  std::string reason;  // for what is not inside, in words
};

// The runner has run `ieee`, on a model that counts flushing among its choices.
Judgement judge(LaunchRunner& runner, const Contents& observed, std::uint64_t max_steps);

}  // namespace cldrift::checker
