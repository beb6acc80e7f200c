// What a check found, as plain data.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/kernel.h"
#include "report/names.h"

namespace cldrift::report {

struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string source_line;
  unsigned first_column = 0;  // the part of that line that the expression covers
  unsigned end_column = 0;
};
Place place_of(const ir::Span& span);
// Whether both start at one point.
inline bool is_at(const Place& a, const Place& b) {
  return a.file == b.file && a.line == b.line && a.column == b.column;
}
// The column in characters of UTF-8, for one in bytes.
unsigned character_at(std::string_view line, unsigned column);

struct Note {
  Place place;
  std::string message;
};

struct Cause {
  std::string freedom;
  Place place;
  std::string subject;       // "product"
  std::string effect;        // "fused into the addition"
  std::vector<Place> calls;  // the calls through which it was inlined, innermost first
  std::string expression;    // as the source spells it, if that is short

  std::string message() const {
    return "this " + subject + (expression.empty() ? "" : ", '" + expression + "',") + " may be " + effect;
  }
};

using Bytes = std::vector<std::uint8_t>;

struct Image {
  std::string type;  // "image2d"
  std::vector<std::uint64_t> shape;
  std::string channel_order;
  std::string channel_type;
};

// An output of an earlier stage of a chain.
struct Feed {
  unsigned stage = 0;
  std::string output;
};

struct Argument {
  std::string name;
  ir::Role role = ir::Role::value;
  Bytes bytes;
  std::uint64_t size = 0;
  std::optional<Image> image;
  std::string scalar;        // "float" or "uchar", if all of it has one type
  unsigned lanes = 1;        // of those in each element
  std::optional<Feed> from;  // then `bytes` are what that stage leaves in the first run
};

// The work-items of a launch. Each list has a number for every dimension, but an offset of zero has none.
struct NdRange {
  std::vector<std::uint64_t> global_size;
  std::vector<std::uint64_t> local_size;
  std::vector<std::uint64_t> global_offset;

  bool operator==(const NdRange&) const = default;
};

struct Run {
  NdRange range;
  std::vector<std::string> choices;
  std::string observed;
  std::string ends;
  std::vector<std::pair<std::string, Bytes>> outputs;
  std::optional<unsigned> lock_step;  // the lanes of a sub-group, if they take each step together
};

// A launch that comes before a witness's own.
struct Stage {
  std::string path;
  std::vector<std::string> build_options;
  std::string kernel;
  std::vector<Argument> args;
  NdRange range;
};

struct Witness {
  std::vector<Argument> args;
  std::vector<Run> runs;
  std::vector<std::uint64_t> work_item;  // the global id at which the runs part
  std::vector<Stage> stages;
};

// In how many of the tries that reached the site two sane platforms disagreed there.
struct Frequency {
  unsigned hits = 0;
  unsigned tries = 0;
};

// The value at the site on both platforms, as one input moves across the boundary.
struct Sweep {
  std::string input;  // "leg[0]"
  std::vector<double> at;
  std::array<std::vector<double>, 2> values;  // NaN where a run has no value there
};

// Replaces text from one line and column up to, but not including, another. Columns count bytes.
struct Edit {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  unsigned end_line = 0;
  unsigned end_column = 0;
  std::string text;
  unsigned character = 0;  // the two columns in characters, where the driver has counted them
  unsigned end_character = 0;
};

struct Fix {
  std::string message;
  Place place;
  Repair result = Repair::advice;
  std::vector<Edit> edits;
  std::vector<std::string> add_options;
  std::vector<std::string> drop_options;

  // The message, after a word on how far it was checked.
  std::string heading() const;
};

// What a baseline knows a finding by, and what it compares.
struct Traits {
  std::string fingerprint;            // of all that is computed on the way to its place
  std::string shape;                  // of the operation there, and of the kinds of its operands
  std::vector<std::string> freedoms;  // all that can reach it, in alphabetical order
  double usual_gap = 0;               // the upper quartile of the gaps that it left on ordinary inputs
  unsigned gaps_seen = 0;
  std::string ending;               // of a run of its witness that does not end cleanly
  std::vector<std::string> copies;  // a fingerprint for each call that leads to it, if there are several
};

// One call of a helper, with the calls that lead to it, and the causes that reach it.
struct Route {
  std::vector<Place> places;
};

// One kind of fault at one place.
struct Occurrence {
  std::string id;
  Check check = Check::result_drift;
  Severity severity = Severity::low;
  Place place;
  Traits traits;
  // Where a finding joins faults that have different causes: those of this one, and the places of its notes.
  std::optional<std::vector<Place>> own_places;
  std::vector<Route> routes;  // the calls through which it may show, unless a finding has only one
};

struct Finding : Occurrence {
  std::string message;
  std::vector<Note> notes;
  std::vector<Cause> causes;
  Engine engine = Engine::search;
  Witness witness;
  bool is_ordinary = false;  // its platforms are sane, and its inputs of no extreme size
  Frequency on_random;
  Frequency on_plain;
  std::optional<Sweep> sweep;
  std::vector<Occurrence> repeats;  // other places at which the same cause shows
  std::vector<Fix> fixes;
  std::optional<Silence> silenced;
  bool fails_gate = false;
};

struct Undecided {
  Place place;
  Reason reason = Reason::budget;
  std::string message;
};

struct SiteCounts {
  unsigned proved = 0;
  unsigned witnessed = 0;
  unsigned undecided = 0;
  std::map<Engine, unsigned> by_engine;
};

// The largest gap that any two platforms can leave in one result lies between these two. Either may be
// infinite.
struct Output {
  std::string name;
  double proved_gap = 0;
  double witnessed_gap = 0;
  bool was_asked = false;  // ranges or a tolerance were stated, so the bound is likely to mean something
  std::vector<std::string> freedoms;  // all that can reach it
  // The same two as shares of the larger magnitude, if a tolerance is relative or in ulps.
  struct Relative {
    double proved_gap = 0;
    double witnessed_gap = 0;
  };
  std::optional<Relative> relative;
};

// What one more build option would change.
struct WhatIf {
  std::string option;
  Control control = Control::undecided;
  Results results = Results::undecided;
  std::vector<Note> warnings;
  std::vector<Note> guards;
  std::vector<Output> as_built;  // as_built[i] and widened[i] are of one result
  std::vector<Output> widened;
  std::string inputs;  // the range that was supposed for floats without one
  bool permits_more = true;
};

// What became of the results that a device really left.
struct Observation {
  enum class Verdict : std::uint8_t { as_written, explained, inside, unbounded, undecided, outside };

  Verdict verdict = Verdict::as_written;
  Place place;
  std::string element;  // the first that differs from `ieee`, or the first that is outside
  std::string message;
  std::vector<Note> notes;
  std::vector<Cause> causes;  // these choices give exactly that element
};
Names names_of(Observation::Verdict);

// The verdicts that a kernel gets once these annotations are stated.
struct Conditional {
  Control control = Control::undecided;
  Results results = Results::undecided;
  std::vector<std::string> conditions;  // "assume pitch >= global-size.x"
};

struct Kernel {
  std::string name;
  Place place;
  Control control = Control::undecided;
  Results results = Results::undecided;
  std::optional<Conditional> conditional;  // only if a verdict waits
  std::vector<std::string> assumes;
  SiteCounts sites;
  std::vector<Output> outputs;
  std::vector<Undecided> undecided;
  std::vector<Finding> findings;
  std::vector<std::string> hints;  // what a freedom that is off would change
  std::vector<WhatIf> what_if;
  std::optional<Observation> observation;
  std::vector<std::string> failures;  // why it fails the gate, other than by a finding
  std::vector<std::string> ranges;    // those in force
  std::string fingerprint;            // of all that it computes
  std::string signature;              // of the types of the arguments that it uses
  // In order, the objects on which no proof rules out a race. An older report does not say.
  std::optional<std::vector<std::string>> open_races;
};

struct Error {
  std::string message;
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string rendered;
  std::optional<Missing> missing;  // what the host probably supplies
  std::string missing_name;
  std::optional<std::string> found_in;  // a folder that has the missing header
};

// A NOLINT comment that names a check.
struct Suppression {
  Place place;
  std::string check;
  bool is_used = false;
};

struct File {
  std::string path;
  std::vector<Error> errors;
  std::vector<Kernel> kernels;
  std::string variant;                     // a file with several builds has one entry for each
  std::vector<std::string> build_options;  // from the command line and from configuration
  std::vector<Note> notices;
  std::vector<Suppression> suppressions;
  std::vector<Note> skipped;  // the file itself, or kernels of it, each with the reason
};

// One part of a run. File i of the whole run belongs to the shard with index i % count + 1.
struct Shard {
  unsigned index = 1;
  unsigned count = 1;
  std::string run;                     // a digest of what all its parts have in common
  std::vector<std::string> unmatched;  // complaints about names, which stand if every part makes them
};

struct Report {
  std::vector<std::string> build_options;
  std::vector<File> files;
  std::optional<Shard> shard;
  std::vector<Note> notices;  // about the configuration
  std::vector<Note> skipped;  // the files and folders that it excludes

  bool has_errors() const;
  bool fails_gate() const;
  std::size_t kernel_count() const;
  // Nothing was checked. That is no fault of one shard.
  bool is_empty() const { return kernel_count() == 0 && !shard; }
  // Its own, its files', and one for each suppression that no file has used.
  std::vector<Note> all_notices() const;
  std::vector<Note> all_skipped() const;
};

// Which findings a person is shown.
struct Selection {
  Severity least = Severity::medium;
  bool all = false;  // also silenced findings, every undecided site, and what proofs assume

  bool shows(const Finding& finding) const {
    return finding.fails_gate || (finding.severity >= least && (all || !finding.silenced));
  }
};

}  // namespace cldrift::report
