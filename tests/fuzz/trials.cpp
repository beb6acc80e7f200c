#include "tests/fuzz/trials.h"

#include <algorithm>
#include <cfenv>
#include <cmath>

#include <fmt/core.h>

namespace cldrift::fuzz {
namespace {

using checker::Random;
using executor::Ending;
using executor::Event;
using fp_models::Model;
using ir::Bits;
using ir::Opcode;
using ir::Real;

constexpr unsigned launch_count = 10;
constexpr unsigned platform_count = 8;
constexpr std::uint64_t buffer_elements = 64;

// Bounds are tightest at the ends of ranges, and where operands cancel.
Real draw_value(Random& random, unsigned style, ir::Range range) {
  const std::array ends{range.low, range.high};
  Real value = 0;
  switch (style < 6 ? style : random.below(8)) {
    case 0: value = range.low + (range.high - range.low) * random.unit(); break;
    case 1: value = random.pick(ends); break;
    case 2: value = random.pick(ends) * (1 - 0.01L * random.unit()); break;
    case 3: value = random.sign() * std::ldexp(1 + random.unit(), random.between(-12, 12)); break;
    case 4: value = random.between(-8, 8) / 2.0L; break;
    case 5: value = random.sign() * 4 * random.unit(); break;
    case 6: value = random.sign() * 0; break;
    default: value = random.sign() * (0.1L + random.between(0, 3) * 0x1p-27L);
  }
  return range.contains(value) ? value : range.low + (range.high - range.low) * random.unit();
}

ir::Launch draw_launch(const ir::Kernel& kernel, const ir::Question& question, Random& random) {
  ir::Launch launch;
  const std::uint64_t local = question.local_size ? (*question.local_size)[0] : 1U << random.below(5);
  launch.geometry.local[0] = local;
  launch.geometry.global[0] =
      question.global_size ? (*question.global_size)[0] : local * (local > 16 ? 1 : random.between(1, 2));
  const auto style = static_cast<unsigned>(random.below(9));
  for (const ir::ObjectId id : kernel.objects.ids()) {
    const ir::Object& object = kernel.objects[id];
    if (!object.is_argument()) break;
    ir::Argument argument{.size =
                              object.layout.size * (object.role == ir::Role::value ? 1 : buffer_elements)};
    const ir::Scalar scalar = object.layout.fields[0].scalar;
    const bool is_filled = object.is_input() && (!object.is_result() || question.restricts(id));
    while (is_filled && argument.bytes.size() < argument.size) {
      const ir::Range range = question.range_at({id, argument.bytes.size()})
                                  .value_or(ir::Range{scalar.lowest(), scalar.highest()});
      const Bits bits = scalar.bits(draw_value(random, style, range));
      for (unsigned i = 0; i < ir::size_of(scalar.type); ++i) argument.bytes.push_back(bits >> (8 * i));
    }
    launch.arguments.add(std::move(argument));
  }
  return launch;
}

// Every alternative is as likely as any other, flushing too where no proof assumes it away.
fp_models::Platform draw_platform(const Model& model, Random& random) {
  fp_models::Platform platform = fp_models::ieee(model);
  const bool reorders = random.one_in(2);
  for (const fp_models::ChoiceId id : model.choices.ids())
    if (const fp_models::Choice& choice = model.choices[id];
        !choice.dormant && (reorders || choice.freedom != fp_models::Freedom::schedule))
      platform[id] = random.below(choice.alternatives.size());
  return platform;
}

bool underflows(const ir::Kernel& kernel, const Event& event) {
  const ir::Op& op = kernel[event.op];
  if (!ir::is_float(op.type)) return false;
  const bool may_vanish = op.code == Opcode::fmul || op.code == Opcode::fdiv || op.code == Opcode::fconvert ||
                          op.name.find("exp") != std::string::npos ||
                          op.name.find("pow") != std::string::npos || op.name == "erfc";
  return ir::is_subnormal(op.type, event.value) ||
         (may_vanish && ir::is_zero(op.type, event.value) &&
          !ir::is_zero(kernel[op.args[0]].type, event.left) &&
          (op.code != Opcode::fmul || !ir::is_zero(op.type, event.right)));
}

// Zero for equal values, and for two NaNs.
Real gap_between(ir::Scalar scalar, Bits a, Bits b) {
  const Real x = scalar.value(a);
  const Real y = scalar.value(b);
  if (x == y || (std::isnan(x) && std::isnan(y))) return 0;
  return std::isfinite(x) && std::isfinite(y) ? std::fabs(x - y) : ir::infinity;
}

class Referee {
 public:
  explicit Referee(const Claims& claims)
      : claims_(claims),
        model_(claims.inquiry.model),
        kernel_(model_.kernel),
        machines_{executor::Machine(model_), executor::Machine(model_)} {}

  // Whether the run stayed within what proofs assume.
  bool run(std::size_t side, const executor::Tape& tape, const executor::Inputs& inputs) {
    std::feclearexcept(FE_UNDERFLOW);
    const executor::Outcome& outcome = machines_.at(side).run(tape, inputs, {200'000});
    if (outcome.ending == Ending::race && claims_.inquiry.race_free)
      throw fault_at(model_, outcome.ended_at, "race", "this races, and the kernel is proved free of races");
    if (outcome.ending != Ending::cleanly) return false;
    if (model_.latitude.assumes_no_subnormals &&
        (std::fetestexcept(FE_UNDERFLOW) != 0 ||
         std::ranges::any_of(outcome.events, [&](const Event& event) { return underflows(kernel_, event); })))
      return false;
    for (const Event& event : outcome.events) check_range(event);
    return true;
  }

  // Where the last comparison of one schedule with itself found that runs part, or store unlike results.
  std::map<ValueId, executor::Item> differing;

  void compare() {
    const bool reordered = machines_[0].schedule() != machines_[1].schedule();
    const bool shares = machines_[0].runs_in_groups() || kernel_.contains(Opcode::atomic);
    std::map<executor::Item, std::array<std::vector<Event>, 2>> traces;
    for (std::size_t side = 0; side < 2; ++side)
      for (const Event& event : machines_.at(side).outcome().events)
        traces[shares && !reordered ? 0 : event.item].at(side).push_back(event);
    differing.clear();
    for (const auto& [item, trace] : traces) {
      for (std::size_t i = 0; i < std::min(trace[0].size(), trace[1].size()); ++i) {
        const Event& a = trace[0][i];
        const Event& b = trace[1][i];
        if (a.op != b.op) break;
        if (!reordered && differs_at_site(a, b)) differing.emplace(a.op, a.item);
        if (!check_step(a, b, reordered)) break;
      }
    }
    for (executor::Machine& machine : machines_)
      for (const executor::Written& written : machine.memory().results()) check_result(written);
  }

  Example example(const ir::Launch& launch) {
    Example example{launch};
    for (const ir::ObjectId id : launch.arguments.ids()) {
      if (!kernel_.objects[id].is_result() || model_.flow.writers[id].empty()) continue;
      const ir::Type type = kernel_.objects[id].layout.fields[0].scalar.type;
      std::vector<std::uint8_t>& bytes = example.results[kernel_.objects[id].name];
      while (bytes.size() < launch.arguments[id].size) {
        const Bits bits = machines_[0].memory().peek({id, bytes.size()}, type).bits;
        for (unsigned i = 0; i < ir::size_of(type); ++i) bytes.push_back(bits >> (8 * i));
      }
    }
    return example;
  }

 private:
  void check_range(const Event& event) const {
    const ir::Type type = kernel_[event.op].type;
    if (type == ir::Type::none || type == ir::Type::ptr) return;
    const bounds::Bound& bound = claims_.before_flips[event.op];
    const Real value = ir::Scalar{type, true}.value(event.value);
    if (std::isnan(value)
            ? bound.nan
            : bound.range.contains(value) || bound.range.contains(ir::Scalar{type}.value(event.value)))
      return;
    throw fault_at(model_, event.op, "range",
                   fmt::format("{} is outside [{}, {}]", value, bound.range.low, bound.range.high));
  }

  bool differs_at_site(const Event& a, const Event& b) const {
    if (claims_.inquiry.dependence.is_decision[a.op]) return a.value != b.value;
    const ir::Op& op = kernel_[a.op];
    if (op.code != Opcode::store || !claims_.inquiry.verdicts.stores.contains(a.op)) return false;
    const ir::Scalar scalar{kernel_.access_type(op), true};
    return gap_between(scalar, a.right, b.right) > 0 &&
           !claims_.inquiry.subject.question.accepts(ir::object_at(a.left), scalar, a.right, b.right);
  }

  // Whether the runs still agree on every decision. Under two schedules, another work-item may have parted.
  bool check_step(const Event& a, const Event& b, bool reordered) const {
    const ir::Type type = kernel_[a.op].type;
    const checker::Dependence& dependence = claims_.inquiry.dependence;
    if (a.value == b.value || type == ir::Type::none) return true;
    // Atomics that commute find different values on their way, which nothing reads.
    if (kernel_[a.op].code == Opcode::atomic && model_.flow.users[a.op].empty()) return true;
    if (reordered && claims_.in_doubt[a.op]) return !dependence.is_decision[a.op];
    const ir::Scalar scalar{type, true};
    const auto fault = [&](const char* kind, const std::string& claim) {
      return fault_at(
          model_, a.op, kind,
          fmt::format("{} against {}, but {}", scalar.show(a.value), scalar.show(b.value), claim));
    };
    if (dependence.is_decision[a.op] && claims_.proves_decision(a.op))
      throw fault("decision", "it is proved");
    if (dependence.is_decision[a.op]) return false;
    // Of a double that is a float on some devices, and that no choice reaches, only the float is claimed.
    if (type == ir::Type::f64 && model_.latitude.has(fp_models::Freedom::fp64) &&
        dependence.taint[a.op] != fp_models::Taint::value &&
        ir::rounded_value(ir::Type::f32, scalar.value(a.value)) ==
            ir::rounded_value(ir::Type::f32, scalar.value(b.value)))
      return true;
    const Real gap = gap_between(scalar, a.value, b.value);
    if (gap > 0 && dependence.taint[a.op] != fp_models::Taint::value)
      throw fault("dependence", "no choice is said to reach it");
    if (ir::is_float(type) && gap > claims_.before_flips[a.op].gap)
      throw fault("gap", fmt::format("its gap is at most {}", claims_.before_flips[a.op].gap));
    return std::ranges::count(model_.retries, a.op) == 0;
  }

  void check_result(const executor::Written& written) {
    const ir::Object& object = kernel_.objects[written.place.object];
    const ir::Scalar scalar = object.layout.fields[0].scalar;
    const Bits a = machines_[0].memory().peek(written.place, scalar.type).bits;
    const Bits b = machines_[1].memory().peek(written.place, scalar.type).bits;
    const Real gap = gap_between(scalar, a, b);
    if (gap == 0) return;
    const report::Kernel& report = claims_.report;
    const double proved = std::ranges::find(report.outputs, object.name, &report::Output::name)->proved_gap;
    if (gap > proved || report.results == report::Results::identical ||
        (report.results == report::Results::within_tolerance &&
         !claims_.inquiry.subject.question.accepts(written.place.object, scalar, a, b)))
      throw fault_at(model_, written.op, "result",
                     fmt::format("{} against {}, but the results are {}, with a gap of at most {}",
                                 scalar.show(a), scalar.show(b), name_of(report.results), proved));
  }

  const Claims& claims_;
  const Model& model_;
  const ir::Kernel& kernel_;
  checker::Machines machines_;
};

}  // namespace

Trials refute_by_trials(const Claims& claims, std::uint64_t seed) {
  const Model& model = claims.inquiry.model;
  Random random{seed};
  const checker::ValueSet everything(model.kernel.ops.size(), true);
  std::vector<executor::Tape> tapes{{model, fp_models::ieee(model), everything}};
  while (tapes.size() < platform_count) {
    const fp_models::Platform platform = draw_platform(model, random);
    fp_models::Schedule schedule = fp_models::schedule_of(model, platform);
    // Work-items may come in any order, also where the model has marked no such choice.
    if (tapes.size() == platform_count - 1) schedule.arrival = fp_models::Arrival::backward;
    tapes.emplace_back(model, platform, everything, schedule);
  }
  Referee referee(claims);
  Trials trials;
  for (unsigned round = 0; round < launch_count; ++round) {
    const ir::Launch launch = draw_launch(model.kernel, claims.inquiry.subject.question, random);
    const executor::LaunchInputs inputs(launch);
    const bool is_ieee = round % 2 == 0;
    if (!referee.run(0, is_ieee ? tapes[0] : random.pick(tapes), inputs)) continue;
    bool is_clean = true;
    for (unsigned other = 0; other < 3; ++other) {
      is_clean = referee.run(1, tapes[1 + (3 * round + other) % (platform_count - 1)], inputs);
      if (!is_clean) break;
      referee.compare();
      ++trials.pairs;
      for (const auto& [site, item] : referee.differing)
        trials.differences.emplace(site, Difference{launch, item});
    }
    if (is_ieee && is_clean) trials.examples.push_back(referee.example(launch));
  }
  return trials;
}

}  // namespace cldrift::fuzz
