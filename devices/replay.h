// Puts the witnesses of reports to real devices, and judges what those leave.
#pragma once

#include <memory>

#include "checker/concrete/conformance.h"
#include "devices/bundle.h"
#include "driver/inputs/profiles.h"
#include "frontend/frontend.h"

namespace cldrift::devices {

// One launch of one witness on one device.
struct DeviceRun {
  std::size_t device = 0;
  bool contracts = true;
  std::vector<std::uint64_t> local_size;
  std::string verdict;  // matches, inside, unbounded, undecided, outside, or how it failed to end cleanly
  std::string message;
  std::optional<std::size_t> matched_run;
  std::string profile;                     // that of the device, if one is known
  std::optional<bool> as_profile;          // if that profile is sure of every byte
  std::optional<std::string> known_fault;  // of the driver, which bears on the result that is outside
};

struct Replayed {
  std::string kernel;
  report::Finding finding;
  bool by_contraction = false;  // two profiles predict different results, by contraction alone
  std::vector<DeviceRun> runs;
};

struct Replay {
  std::vector<fp_models::Device> devices;
  std::vector<Replayed> witnesses;

  bool has_outside() const;
};

std::string to_text(const Replay& replay);
std::string to_json(const Replay& replay);

// Its functions throw ir::InputError.
class Witnesses {
 public:
  explicit Witnesses(std::vector<driver::ProfileFile> profiles) : profiles_(std::move(profiles)) {}

  // The report's paths are from the current folder, or else from `folder`.
  void add(report::Report report, const std::filesystem::path& folder);

  const Bundle& bundle() const { return bundle_; }
  // With a report that names the bundle's own sources.
  void export_to(const std::filesystem::path& folder) const;
  Replay judge(const std::vector<Results>& results) const;

 private:
  // All that a device may make of one kernel.
  struct Builds {
    std::vector<fp_models::Model> models;  // the usual one first
    bool is_complete = true;
  };
  struct Step {
    std::shared_ptr<const Builds> builds;
    Stage stage;
  };
  struct Attempt {
    bool contracts = true;
    std::vector<Step> steps;
    std::string launch;
  };
  struct Entry {
    Replayed replayed;
    std::vector<Attempt> attempts;
  };

  std::size_t add_program(std::string& path, const std::string& kernel, const std::string& build,
                          Words& options, const std::filesystem::path& folder);
  std::shared_ptr<const Builds> builds_of(std::size_t program, const report::Stage& stage);
  Step step_for(const report::Stage& stage, std::size_t program, bool contracts);
  void add(report::Finding& finding, const report::Stage& last, std::size_t program,
           const std::filesystem::path& folder);
  bool is_risky(const Attempt& attempt, const report::Witness& witness) const;
  void judge(const Attempt& attempt, const std::vector<Results>& results, Replayed& replayed) const;

  std::vector<driver::ProfileFile> profiles_;
  Bundle bundle_;
  report::Report exported_;
  std::map<std::size_t, std::size_t> unfused_;  // for each program, its copy with contraction off
  std::map<std::size_t, std::shared_ptr<frontend::Translation>> compiled_;
  std::map<std::pair<std::size_t, std::string>, std::shared_ptr<const Builds>> builds_;
  std::vector<Entry> entries_;
};

}  // namespace cldrift::devices
