#include "tests/fuzz/runs.h"

#include <algorithm>
#include <cfenv>
#include <cmath>

#include <fmt/core.h>

namespace cldrift::fuzz {
namespace {

using ir::Opcode;
using report::Results;

bool underflows(const ir::Kernel& kernel, const executor::Event& event) {
  const ir::Op& op = kernel[event.op];
  if (!ir::is_float(watched_type(op))) return false;
  if (!ir::is_zero(op.type, event.value)) return ir::is_subnormal(op.type, event.value);
  const bool may_vanish = op.code == Opcode::fmul || op.code == Opcode::fdiv || op.code == Opcode::fconvert ||
                          op.name.find("exp") != std::string::npos ||
                          op.name.find("pow") != std::string::npos || op.name.ends_with("erfc") ||
                          op.name.ends_with("divide");
  return may_vanish && !ir::is_zero(kernel[op.args[0]].type, event.left) &&
         (op.code != Opcode::fmul || !ir::is_zero(op.type, event.right));
}

bool judge_place(const Claims& claims, std::array<executor::Memory*, 2> memories, ir::Place place,
                 ir::Scalar scalar, const char* kind) {
  const executor::Value a = memories[0]->peek(place, scalar.type);
  const executor::Value b = memories[1]->peek(place, scalar.type);
  if (a.bits == b.bits || a.undefined != 0 || b.undefined != 0) return false;
  const ir::Real gap = gap_between(scalar, a.bits, b.bits);
  if (gap == 0) return false;
  const auto refute = [&](const std::string& claim) {
    return Fault{kind, fmt::format("{} is {} or {}, but {}",
                                   claims.model.kernel.objects[place.object].element_name(place.offset),
                                   scalar.show(a.bits), scalar.show(b.bits), claim)};
  };
  if (claims.has(Results::identical)) throw refute("the results are proved identical");
  if (claims.has(Results::within_tolerance) && !claims.question.accepts(place.object, scalar, a.bits, b.bits))
    throw refute("the results are proved within their tolerance");
  if (const double proved = claims.proved_gap(place.object); gap > proved)
    throw refute(fmt::format("its gap is at most {}", proved));
  return true;
}

}  // namespace

bool run_as_assumed(const fp_models::Model& model, executor::Machine& machine, const executor::Tape& tape,
                    const executor::Inputs& inputs) {
  std::feclearexcept(FE_UNDERFLOW);
  const executor::Outcome& outcome = machine.run(tape, inputs, {max_steps});
  if (outcome.ending != executor::Ending::cleanly) return false;
  if (!model.latitude.assumes_no_subnormals) return true;
  return std::fetestexcept(FE_UNDERFLOW) == 0 &&
         std::ranges::none_of(outcome.events,
                              [&](const executor::Event& event) { return underflows(model.kernel, event); });
}

ir::Real gap_between(ir::Scalar scalar, ir::Bits a, ir::Bits b) {
  const ir::Real x = scalar.value(a);
  const ir::Real y = scalar.value(b);
  if (x == y || (std::isnan(x) && std::isnan(y))) return 0;
  return std::isfinite(x) && std::isfinite(y) ? std::fabs(x - y) : ir::infinity;
}

// A compiler may merge stores or change their type, so a place counts as its declared field. A float in a
// buffer that is declared to hold no floats is the exception.
bool judge_results(const Claims& claims, executor::Memory& first, executor::Memory& second,
                   const char* kind) {
  const ir::Kernel& kernel = claims.model.kernel;
  std::map<ir::Place, ir::Scalar> scalars;
  std::set<ir::ObjectId> untyped;
  for (executor::Memory* memory : {&first, &second}) {
    for (const executor::Written& written : memory->results()) {
      const auto [id, start] = written.place;
      if (!memory->object(id).is_argument()) continue;
      const ir::Layout& layout = kernel.objects[id].layout;
      const ir::Field* own = layout.field_at(start);
      if (memory == &first && ir::is_float(written.type) &&
          (own == nullptr || own->scalar.type != written.type)) {
        untyped.insert(id);
        scalars[written.place] = {written.type, true};
      }
      if (untyped.contains(id)) continue;
      for (std::uint64_t at = start; at < start + ir::size_of(written.type); ++at)
        if (const ir::Field* field = layout.field_at(at);
            field != nullptr && field->offset == at % layout.size)
          scalars.try_emplace({id, at}, field->scalar);
    }
  }
  bool differs = false;
  for (const auto& [place, scalar] : scalars)
    differs |= judge_place(claims, {&first, &second}, place, scalar, kind);
  return differs;
}

}  // namespace cldrift::fuzz
