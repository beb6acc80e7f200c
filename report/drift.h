// How far several runs of one program drifted apart, as plain data, and as text, JSON and a page.
#pragma once

#include <iosfwd>

#include "report/report.h"

namespace cldrift::report {

// Of what one launch left in one buffer or image, over several runs.
struct Gap {
  enum class Measured : std::uint8_t { whole, part, nothing };

  double absolute = 0;  // infinite where a NaN or an Inf stands against something else
  double relative = 0;  // the largest share of an element's own magnitude
  std::uint64_t elements = 0;
  std::uint64_t lone_nans = 0;
  bool differs = false;  // that is known even where nothing was measured
  bool is_beyond = false;
  Measured measured = Measured::whole;

  // Keeps the larger of each.
  void include(const Gap& other);
};

struct LaunchGaps {
  struct Buffer {
    std::string name;
    Gap gap;    // between the platforms
    Gap noise;  // between two runs on one
  };

  std::uint64_t index = 0;
  std::uint64_t step = 0;
  std::string kernel;
  std::vector<Buffer> buffers;
};

// A launch that stands out.
struct Moment {
  std::uint64_t launch = 0;
  std::uint64_t step = 0;
  std::string kernel;
  std::string what;  // completes "launch 3, of 'grow', ..."
};

// The gaps in all results of one name.
struct Curve {
  std::string buffer;
  std::map<std::uint64_t, Gap> points;  // the widest in each stretch of launches, by its first launch
  std::map<std::uint64_t, Gap> noise;
  std::map<std::uint64_t, Gap> by_step;  // the widest since the checkpoint before
  Gap widest;
};

struct BlamedLines {
  std::string kernel;
  std::uint64_t launch = 0;
  std::string run;
  Observation observation;
};

struct Drift {
  enum class Verdict : std::uint8_t { identical, within_tolerance, differ, beyond_tolerance, undecided };

  std::vector<std::string> runs;
  std::vector<std::string> devices;
  bool was_repeated = false;
  std::uint64_t launches = 0;    // that were compared
  std::uint64_t unmeasured = 0;  // those of them that differ, and whose gap the sample does not hold whole
  std::string step_kernel;       // each launch of it starts a step
  std::vector<std::uint64_t> checkpoints;
  std::vector<Curve> curves;  // in the order of their first differences
  std::vector<std::string> tolerances;
  bool leads_with_relative = false;

  std::optional<Moment> first_difference;
  std::optional<Moment> first_beyond_tolerance;
  std::optional<Moment> first_self_difference;
  std::optional<Moment> first_lone_nan;
  std::optional<Moment> parting;

  std::vector<std::string> blame;
  bool is_blame_complete = false;
  std::string blame_meaning;  // one sentence
  std::vector<BlamedLines> lines;
  std::vector<std::string> commands;

  std::vector<std::string> notes;
  std::vector<std::string> blind_spots;  // each keeps a tolerance from being met
  std::vector<std::string> errors;
  Verdict verdict = Verdict::undecided;
};
Names names_of(Drift::Verdict);

// "1.2e-07", "0", "inf", or "?" where nothing was measured.
std::string figure_of(const Gap& gap, double Gap::* measure);
// What happened, in sentences that text and page share.
std::vector<std::string> findings_of(const Drift& drift);
std::string verdict_of(const Drift& drift);
// The first row has the headings.
std::vector<std::vector<std::string>> table_of(const Drift& drift);
std::string caption_of(const Drift& drift);
// Each with its place.
std::vector<Note> notes_of(const BlamedLines& lines);

std::string to_text(const Drift& drift);
std::string to_html(const Drift& drift);
// A run may have more launches than fit into memory, so each is a line of its own, which `launches` gives
// back.
std::string to_json(const LaunchGaps& launch);
void write_json(const Drift& drift, std::istream& launches, std::ostream& out);

}  // namespace cldrift::report
