// All that any platform can make of one given launch. It runs the launch on ranges, with the envelopes that
// proofs use, and takes each decision that is open both ways.
#pragma once

#include <deque>

#include "bounds/transfer.h"
#include "checker/concrete/launch_runner.h"

namespace cldrift::checker {

// The values that one scalar may have.
struct Possible {
  ir::Type type = ir::Type::none;  // of the fact; a load of another type sees any value
  bounds::AbstractValue fact;
  std::optional<ir::Bits> bits;  // if every platform has these

  static Possible exactly(ir::Type type, ir::Bits bits) {
    return {type, bounds::constant_fact(type, bits), bits};
  }
  static Possible any(ir::Type type) { return {type, bounds::any_fact(type)}; }
  Possible as(ir::Type wanted) const;
  bool is_unbounded() const;
  // The two zeros are alike, and so are NaNs.
  bool admits(ir::Bits value) const;
};

// The stores of one path, over what the launch began with.
class Overlay {
 public:
  Overlay(const fp_models::Model& model, const ir::Launch& launch) : model_(&model), launch_(&launch) {}

  bool holds(executor::Place place, ir::Type type) const;
  // A work-item has its own private variables.
  void store(executor::Place place, executor::Item item, const Possible& value);
  Possible load(executor::Place place, executor::Item item, ir::Type type) const;
  bool has_written(executor::Place place) const { return granules_.contains({place, 0}); }
  bool has_exact_results() const;

 private:
  struct Granule {
    std::shared_ptr<const Possible> value;
    unsigned byte = 0;  // of the value, at which this granule starts
  };
  using Key = std::pair<executor::Place, executor::Item>;
  Key key_of(executor::Place place, executor::Item item) const;

  const fp_models::Model* model_;
  const ir::Launch* launch_;
  std::map<Key, Granule> granules_;
};

struct Path {
  enum class End : std::uint8_t {
    cleanly,
    undefined,  // it leaves its memory, skips a barrier or the like, so that anything may follow
    unknown,    // it is too long, or uses what has no envelope
  };
  End end = End::cleanly;
  Overlay memory;
  bool is_forced = true;  // every platform takes it, with the same integers and texels
};

// Goes through the paths of one work-item, or of its group if they communicate. Those that depart least often
// from the middle of the ranges come first. The model has to count flushing among its choices.
class Enclosure {
 public:
  // The runner has run, and serves to read images.
  Enclosure(LaunchRunner& runner, bounds::Transfer& transfer, executor::Item item)
      : runner_(runner), transfer_(transfer), item_(item) {}

  std::optional<Path> next_path();
  std::uint64_t steps = 0;
  bool has_lost_paths = false;  // there were too many to keep

 private:
  LaunchRunner& runner_;
  bounds::Transfer& transfer_;
  executor::Item item_;
  std::deque<std::vector<std::uint8_t>> scripts_{{}};  // the turns that each path to come begins with
};

}  // namespace cldrift::checker
