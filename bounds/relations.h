// Gives each evaluation its term or its index, and tightens its fact by what those show. An operation that no
// rule here covers gets a leaf or an unknown of its own, which relates it to nothing.
#pragma once

#include <span>

#include "bounds/transfer.h"
#include "bounds/value.h"

namespace cldrift::bounds {

class Relations {
 public:
  Relations(const fp_models::Model& model, const Transfer& transfer, std::uint64_t& work)
      : model_(model), kernel_(model.kernel), transfer_(transfer), work_(work) {}

  // For a pure operation, a query, or a read of what nothing has written.
  void relate(ValueId id, std::span<const Value> args, Value& result);
  // Supplies what a value lacks, and takes the term from one that may not be finite.
  void complete(Type type, Value& value);
  // One of several values, the same one in both runs.
  Value either(Type type, std::span<const Value* const> values, std::uint64_t label);

  Terms terms;

 private:
  // indices.cpp.
  IndexPtr index_of(ValueId id, std::span<const Value> args);
  // The unknown that stands for this function of these integers.
  std::optional<std::uint32_t> name_of(ValueId id, std::span<const Value> args);

  // relations.cpp.
  std::optional<Use> term_of(ValueId id, std::span<const Value> args, const AbstractValue& result);
  class Builder;

  const fp_models::Model& model_;
  const ir::Kernel& kernel_;
  const Transfer& transfer_;
  std::uint64_t& work_;
  std::uint32_t unknowns_ = 0;
  std::map<std::tuple<ir::Opcode, std::array<std::uint8_t, 5>, std::vector<Index>>, std::uint32_t> names_;
  std::map<std::uint32_t, TermPtr> inputs_;
};

}  // namespace cldrift::bounds
