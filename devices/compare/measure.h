// Goes through the traces of several runs side by side, and measures the gaps that each launch left.
#pragma once

#include "devices/compare/catalog.h"
#include "report/drift.h"

namespace cldrift::devices {

// One run, with the kernels for which it was to launch stand-ins.
struct Run {
  std::string name;
  std::shared_ptr<const Trace> trace;
  std::set<Records::KernelKey> replaced;
};

// A launch that was given the same in every run, and left a difference.
struct Start {
  Records::KernelKey kernel;
  std::uint64_t launch = 0;
  std::map<std::string, Records::Kept> kept;  // by run. There is none if the sample lacks its bytes
};

struct Measuring {
  std::vector<Run> runs;
  std::optional<Run> repeat;  // of the run with this index
  std::size_t repeated = 0;
  std::vector<ir::ToleranceRequest> tolerances;  // without any, every gap is beyond them
  Words buffers;                                 // all, if empty
  std::uint64_t horizon = UINT64_MAX;            // launches from this one on do not count
  bool stops_when_beyond = false;
  std::string step_kernel;  // each launch of it starts a step
  std::function<void(const report::LaunchGaps&)> each = [](const report::LaunchGaps&) {};
  // Whether the bytes of a kernel's first start are wanted.
  std::function<bool(const Records::KernelKey&)> keeps = [](const Records::KernelKey&) { return false; };
};

struct Measured {
  std::uint64_t launches = 0;
  std::uint64_t unmeasured = 0;
  std::optional<report::Moment> first_difference;
  std::optional<report::Moment> first_beyond;
  std::optional<report::Moment> first_self_difference;
  std::optional<report::Moment> first_self_beyond;
  std::optional<report::Moment> first_lone_nan;
  std::optional<report::Moment> parting;
  std::optional<report::Moment> other_sizes;  // that the hosts chose for different devices
  std::vector<Start> starts;                  // the first of each kernel
  std::set<std::string> blind_spots;
  std::set<std::string> results;     // all their names
  std::set<std::string> unreplaced;  // kernels that ran as built where a stand-in was planned
  bool lacks_const_results = false;

  bool fails() const { return first_beyond || parting; }
};

// Throws ir::InputError.
Measured measure(const Measuring& measuring, const Catalog& catalog);

}  // namespace cldrift::devices
