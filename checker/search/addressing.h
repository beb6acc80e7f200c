// What moves the address of an access, which tells whether a race is the kernel's fault or up to its host.
#pragma once

#include <set>

#include "checker/problem.h"

namespace cldrift::checker {

// Where the two work-items of a race are.
enum class Apart : std::uint8_t { in_one_group, in_two_groups };

class Addressing {
 public:
  Addressing(const Problem& problem, const ir::Question& question)
      : model_(problem.model), dependence_(problem.dependence), question_(question) {}

  bool follows_pattern(std::array<ValueId, 2> accesses, Apart apart) const;
  bool follows_strides(std::array<ValueId, 2> accesses) const;
  bool follows_group_size(ValueId access) const;
  bool updates_by_data(ValueId store) const;
  // The arguments without a range that move the address.
  std::set<ir::ObjectId> arguments_behind(ValueId access) const;

 private:
  ValueSet arithmetic_of(ValueId access) const;
  bool is_counter(ValueId id) const;
  bool is_in_loop(ValueId id) const;
  std::set<ir::ObjectId> free_arguments(const ValueSet& values) const;
  bool has_own_base(ValueId access, ValueId other) const;
  bool is_laid_out(ValueId access, const std::vector<ValueId>& tables) const;
  bool is_masked(ValueId access, Apart apart) const;
  std::span<const ValueId> address_of(ValueId access) const;
  bool asks(ValueId access, std::optional<ir::Query> kind = std::nullopt) const;
  std::vector<ValueId> data_behind(ValueId access) const;
  void add_terms(ValueId id, Real factor, std::map<ValueId, Real>& terms) const;
  bool tells_apart(ValueId read, Apart apart) const;
  bool keeps_every_id(const ValueSet& address) const;
  bool walks_a_slice(ValueId access, const std::vector<ValueId>& tables) const;
  bool renumbers(ValueId store, const std::vector<ValueId>& tables) const;

  const Model& model_;
  const ir::Kernel& kernel_ = model_.kernel;
  const Dependence& dependence_;
  const ir::Question& question_;
};

}  // namespace cldrift::checker
