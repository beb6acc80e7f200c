// What the searches of one kernel share: the machines, and what their runs have shown. No prover sees it.
#pragma once

#include "checker/diagnose/records.h"
#include "checker/verdicts.h"

namespace cldrift::checker {

// The largest gap in one result that a part of a launch has shown.
struct Widest {
  Real seen = 0;
  std::optional<Sample> sample;
  std::array<Platform, 2> platforms;
};

struct SearchState {
  SearchState(const Problem& given, Verdicts& known, Lanes lanes = Lanes::as_stated)
      : problem(given),
        verdicts(known),
        presumed(given.question),
        subject{given.model, presumed},
        runner(subject, given.dependence, Dependence(given.model, Dormant::counted).is_decision,
               given.budget.launch_steps, lanes),
        scales(given.model),
        reached(given.model.kernel.ops.size()) {}

  Record& record(ValueId op, Divergence::Kind kind) { return records[{source_key(problem.model, op), kind}]; }
  // The inputs that the first machine's latest run has read, and that these operations may read.
  std::vector<executor::Datum> inputs_read_by(const ValueSet& ops) {
    return checker::inputs_read_by(problem.model, runner.machine(0).memory(), ops);
  }

  const Problem& problem;
  Verdicts& verdicts;
  ir::Question presumed;  // with the conditions that have been found so far, since those give no warning
  const Subject subject;
  PairRunner runner;
  Scales scales;
  Records records;
  ValueSet reached;  // the sites that some run got to
  std::map<Gauge, Widest> widest;
  std::uint64_t spent_on_witnesses = 0;  // a part of the runner's steps
  std::uint64_t witness_bytes = 0;       // of the first finding of each record
  bool leaves_open_sites = false;        // they are another engine's to settle
  bool has_run = false;                  // some launch has ended properly
  bool has_left_buffers = false;         // and some has gone past the largest that the search makes
  unsigned gains = 0;                    // counts the findings that are new, or graver than they were
  std::vector<std::string> hints;
};

}  // namespace cldrift::checker
