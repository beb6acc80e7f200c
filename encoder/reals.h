// A few operations above a site, over the real numbers, each rounding with an error of its own (QF_NRA).
//
// A variable stands for the latest value of an operation on the way to the site, and a flag says whether that
// way passed a location. The way enters each loop at its last trip. Where the slice is cut, a value is free
// within the range and the gap that are proved of it. All assertions are true of any real run, so "unsat" is
// a proof, and "sat" shows nothing.
#pragma once

#include <set>

#include "encoder/solver.h"
#include "fp_models/exposure.h"

namespace cldrift::encoder {

struct RealFact {
  ir::Range range{-ir::infinity, ir::infinity};
  bool nan = true;
  ir::Real gap = ir::infinity;  // finite only if both runs compute it at the same point
  ir::ValueId number{};         // of all the operations that are sure to give this value
};

struct RealProblem {
  const fp_models::Model& model;
  const ir::Question& question;
  const fp_models::Exposure& exposure;
  ir::IndexVector<ir::ValueId, RealFact> facts;
};

class Reals {
 public:
  struct Slice {
    ir::LocationId site;
    std::vector<ir::ValueId> roots;
    unsigned depth = 0;  // in operations that round
    unsigned runs = 1;
  };
  Reals(const RealProblem& problem, Slice slice);

  // These are SMT-LIB terms. A float is a real, which means something only if it is finite.
  std::string value(ir::ValueId id, unsigned run = 0);
  std::string is_finite(ir::ValueId id, unsigned run = 0);
  std::string passes(ir::LocationId at, unsigned run = 0);
  std::string fresh(std::string_view sort = "Real");
  static std::string number(ir::Real value);

  Query query(const std::string& goal) const;
  // Whether a greater depth would add nothing.
  bool is_whole() const { return is_whole_; }
  std::size_t size() const { return defined_.size(); }

 private:
  // reals.cpp: the slice, its way and its inputs.
  bool can_define(ir::ValueId id) const;
  void collect(std::span<const ir::ValueId> roots, std::set<ir::ValueId>& opened, std::set<ir::ValueId>& all);
  void find_way();
  void take_in_guards();
  unsigned run_of(ir::ValueId id, unsigned run) const { return problem_.facts[id].gap == 0 ? 0 : run; }
  std::string name_of(char kind, ir::ValueId id, unsigned run) const;
  void describe(ir::ValueId id, unsigned run);
  void follow(ir::LocationId at, unsigned run);
  void relate_inputs();
  void declare(const std::string& name, std::string_view sort);
  void require(const std::string& premise, const std::string& fact);

  // reals_operations.cpp.
  class Operation;
  std::string definition(ir::ValueId id, unsigned run);
  static bool has_definition(const fp_models::Model& model, ir::ValueId id);

  const RealProblem& problem_;
  const ir::Kernel& kernel_;
  Slice slice_;
  std::set<ir::ValueId> defined_;
  std::set<ir::ValueId> known_;  // those, and the cuts
  std::vector<ir::LocationId> way_;
  bool is_whole_ = true;
  std::set<std::string> declared_;
  std::string declarations_;
  std::string assertions_;
};

}  // namespace cldrift::encoder
