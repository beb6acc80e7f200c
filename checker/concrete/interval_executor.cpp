#include "checker/concrete/interval_executor.h"

#include <cmath>

#include "bounds/texels.h"
#include "executor/images.h"
#include "ir/texel.h"

namespace cldrift::checker {
namespace {

using bounds::AbstractValue;
using executor::Item;
using executor::Place;
using ir::Bits;
using ir::Opcode;
using ir::Real;
using ir::Type;
using ir::ValueId;
using End = Path::End;

constexpr std::uint64_t max_path_steps = 4'000'000;
constexpr std::size_t max_turns = 4096;
constexpr std::size_t max_scripts = 1024;
constexpr Real max_fork_width = 4;

// Runs one path.
class Walk {
 public:
  Walk(LaunchRunner& runner, bounds::Transfer& transfer, std::vector<std::uint8_t> script)
      : turns(std::move(script)),
        runner_(runner),
        model_(runner.model),
        kernel_(model_.kernel),
        transfer_(transfer),
        memory_(model_, runner.launch) {}

  std::vector<std::uint8_t> turns;   // which way it went at each fork
  std::vector<std::uint8_t> widths;  // and how many there were
  std::uint64_t steps = 0;

  Path run(Item item) {
    const auto size =
        static_cast<Item>(kernel_.contains(Opcode::barrier) ? runner_.launch.geometry.items_per_group() : 1);
    std::vector<Frame> frames;
    frames.reserve(size);
    for (Item i = 0; i < size; ++i)
      frames.push_back({item - item % size + i, decltype(Frame::values)(kernel_.ops.size())});
    do {
      for (Frame& frame : frames) advance(*(frame_ = &frame));
      for (const Frame& frame : frames)
        if (frame.done != frames[0].done ||
            (!frame.done && (frame.at != frames[0].at || frame.next != frames[0].next)))
          stop(End::undefined);
    } while (end_ == End::cleanly && !frames[0].done);
    return {end_, std::move(memory_), is_forced_ && widths.empty()};
  }

 private:
  struct Frame {
    Item item = 0;
    ir::IndexVector<ValueId, Possible> values;
    ir::LocationId at{};
    std::size_t next = 0;
    bool done = false;
  };

  void stop(End end) {
    if (end_ == End::cleanly) end_ = end;
  }

  std::size_t fork(std::size_t width) {
    if (widths.size() == turns.size()) turns.push_back(0);
    if (turns.size() > max_turns) stop(End::unknown);
    widths.push_back(static_cast<std::uint8_t>(width));
    return turns[widths.size() - 1];
  }

  // As it was stored, which may be as another type.
  Possible held(ValueId id) const {
    const ir::Op& op = kernel_[id];
    if (op.code == Opcode::undefined) return Possible::any(op.type);
    if (op.code != Opcode::constant) return frame_->values[id];
    AbstractValue fact = transfer_.constant(id);
    const bool narrows = fact.range.low < fact.range.high;
    return {op.type, std::move(fact), narrows ? std::nullopt : std::optional(op.bits)};
  }
  Possible get(ValueId id) const { return held(id).as(kernel_[id].type); }

  // Fixes an integer that has a few possible values to one of them.
  std::optional<Bits> decide(ValueId id) {
    const Possible value = get(id);
    const ir::Range range = value.fact.range;
    if (value.bits || kernel_[id].code == Opcode::undefined || !(range.high - range.low <= max_fork_width))
      return value.bits;
    const auto width = static_cast<std::size_t>(range.high - range.low) + 1;
    const Real picked = range.low + static_cast<Real>((fork(width) + (width - 1) / 2) % width);
    return (frame_->values[id] =
                Possible::exactly(value.type, ir::Scalar{value.type, picked < 0}.bits(picked)))
        .bits;
  }

  // Until the work-item ends, or has to wait.
  void advance(Frame& frame) {
    while (end_ == End::cleanly && !frame.done) {
      const ir::Location& location = kernel_.locations[frame.at];
      if (++steps > max_path_steps) stop(End::unknown);
      if (frame.next == location.ops.size()) {
        leave(location);
        continue;
      }
      const ValueId id = location.ops[frame.next++];
      if (kernel_[id].code == Opcode::barrier) return;
      const Possible& value = frame.values[id] = execute(id);
      const bool is_discrete = kernel_[id].code == Opcode::image_read || !ir::is_float(value.type);
      if (value.type != Type::none && is_discrete && !value.bits) is_forced_ = false;
    }
  }

  void leave(const ir::Location& location) {
    if (location.unreachable) stop(End::undefined);
    for (const ir::Edge& edge : location.edges) {
      if (edge.guard && decide(*edge.guard).value_or(0) == 0) continue;
      std::vector<Possible> values(edge.values.size());
      std::ranges::transform(edge.values, values.begin(), [&](ValueId value) { return held(value); });
      for (std::size_t i = 0; i < values.size(); ++i)
        frame_->values[kernel_.locations[edge.target].phis[i]] = std::move(values[i]);
      frame_->at = edge.target;
      frame_->next = 0;
      return;
    }
    frame_->done = true;
  }

  Possible execute(ValueId id) {
    const ir::Op& op = kernel_[id];
    switch (op.code) {
      case Opcode::select: return select(op);
      case Opcode::query: return query(op);
      case Opcode::load:
      case Opcode::store: return access(op);
      case Opcode::image_read:
      case Opcode::image_query: return read_image(id);
      case Opcode::image_write: write_image(id); return {};
      case Opcode::fence: return {};
      default: break;
    }
    if (ir::is_pure(op.code)) return compute(id);
    stop(End::unknown);
    return {};
  }

  Possible select(const ir::Op& op) {
    if (const std::optional<Bits> condition =
            ir::is_float(op.type) ? get(op.args[0]).bits : decide(op.args[0]))
      return held(op.args[*condition != 0 ? 1 : 2]);
    return {op.type, bounds::join(get(op.args[1]).fact, get(op.args[2]).fact)};
  }

  Possible query(const ir::Op& op) {
    using ir::Query;
    const ir::Geometry& geometry = runner_.launch.geometry;
    const auto what = static_cast<Query>(op.mask);
    if (what == Query::work_dim) return Possible::exactly(op.type, geometry.dimensions);
    const std::optional<Bits> d = ir::has_dimension(what) ? get(op.args[0]).bits : std::nullopt;
    if (!d) return Possible::any(op.type);
    return Possible::exactly(op.type, executor::ask(geometry, frame_->item, what, *d) & ir::mask_of(op.type));
  }

  Possible access(const ir::Op& op) {
    const Type type = kernel_.access_type(op);
    const std::optional<Bits> pointer = get(op.args[0]).bits;
    if (!pointer && op.code == Opcode::load) return Possible::any(type);
    const ir::ObjectId object = ir::object_at(pointer.value_or(0));
    const Place place{object, pointer.value_or(0) - ir::address_of(object)};
    if (!pointer || !memory_.holds(place, type))
      stop(End::undefined);
    else if (op.code == Opcode::load)
      return memory_.load(place, frame_->item, type);
    else
      memory_.store(place, frame_->item, held(op.args[1]));
    return {};
  }

  // A float coordinate counts only by its texel, so it becomes one end of its range or the other.
  std::optional<Bits> coordinate(ValueId id) {
    const Possible value = get(id);
    if (!ir::is_float(value.type)) return decide(id);
    const auto [low, high] = value.fact.range;
    if (value.bits || value.fact.nan || !(high - low < 0.5L)) return value.bits;
    const bool one_texel = std::floor(low) == std::floor(high) && std::rint(low) == std::rint(high);
    const bool upper = !one_texel && fork(2) == 1;
    return ir::round_to(value.type, upper ? high : low);
  }

  Possible read_image(ValueId id) {
    const ir::Op& op = kernel_[id];
    const ir::ObjectId image = ir::object_at(get(op.args[0]).bits.value_or(0));
    if (op.code == Opcode::image_read) {
      const ir::Sampler sampler{get(op.args[1]).bits.value_or(~Bits{0})};
      if (sampler.linear() || sampler.normalised() || !model_.flow.writers[image].empty())
        return Possible::any(op.type);
    }
    std::array<executor::Value, 5> args;
    for (std::size_t i = 0; i < op.args.size(); ++i) {
      const std::optional<Bits> bits = coordinate(op.args[i]);
      const Type type = kernel_[op.args[i]].type;
      if (!bits || (ir::is_float(type) && !ir::fits_int(bounds::constant_fact(type, *bits).range)))
        return Possible::any(op.type);
      args.at(i) = {*bits};
    }
    executor::Memory& memory = runner_.machine().memory();
    const executor::Ending ended = std::exchange(memory.fault, executor::Ending::cleanly);
    const executor::Value value = executor::access_image({kernel_, id, {}}, id, args, memory).value;
    if (std::exchange(memory.fault, ended) != executor::Ending::cleanly) return Possible::any(op.type);
    const Possible held = Possible::exactly(op.type, value.bits);
    return op.code == Opcode::image_read ? converted(held, bounds::read_texel(model_, id, held.fact)) : held;
  }

  static Possible converted(const Possible& value, const bounds::AbstractValue& fact) {
    if (fact.range == value.fact.range && fact.nan == value.fact.nan && value.bits) return value;
    return {value.type, fact};
  }

  void write_image(ValueId id) {
    const ir::Op& op = kernel_[id];
    const ir::ObjectId image = ir::object_at(get(op.args[0]).bits.value_or(0));
    const ir::Object& object = kernel_.objects[image];
    const ir::Extent extent = runner_.launch.arguments[image].extent;
    std::uint64_t texel = 0;
    for (unsigned d = 3; d-- > 0;) {
      const std::optional<Bits> index = decide(op.args[2 + d]);
      if (!index || *index >= extent[d]) return stop(End::undefined);
      texel = texel * extent[d] + *index;
    }
    const Possible value = get(op.args[1]);
    memory_.store({image, texel * object.layout.size + object.layout.fields.at(op.lane).offset}, 0,
                  converted(value, bounds::written_texel(model_, id, value.fact)));
  }

  // Whether no choice bears on an operation, once its operands are the same.
  bool is_fixed(ValueId id, std::span<const Bits> args, Bits result) const {
    const ir::Op& op = kernel_[id];
    const Type operand = kernel_[op.args[0]].type;
    const auto is_tiny = [](Type type, Bits bits) {
      return ir::is_float(type) && !ir::is_zero(type, bits) &&
             ir::magnitude_bits(type, bits) <= ir::min_normal_bits(type);
    };
    const auto only_flushes = [&](fp_models::ChoiceId choice) {
      return model_.choices[choice].envelope.flushes;
    };
    const bool may_narrow = model_.leeway[id].narrows && op.type == Type::f64;
    return std::ranges::all_of(model_.choices_at[id], only_flushes) && !may_narrow &&
           !model_.leeway[id].regroups && !is_tiny(op.type, result) &&
           std::ranges::none_of(args, [&](Bits bits) { return is_tiny(operand, bits); }) &&
           !(ir::is_float(op.type) && ir::is_nan(op.type, result));
  }

  Possible compute(ValueId id) {
    const ir::Op& op = kernel_[id];
    const bool is_float = ir::is_float_arithmetic(op.code) || op.code == Opcode::bitcast;
    bounds::Operands operands;
    std::vector<Bits> args;
    for (const ValueId arg : op.args) {
      if (!is_float) decide(arg);
      Possible value = get(arg);
      if (value.bits) args.push_back(*value.bits);
      operands.facts.push_back(std::move(value.fact));
    }
    const bool divides = ir::is_integer_division(op.code);
    const bool known =
        args.size() == op.args.size() && (!divides || fp_models::is_defined_division(op, args));
    const bool has_formula = model_.definitions[id].has_value();
    const Bits bits = known && !has_formula ? evaluate(id, args) : 0;
    if (!is_float && (known || op.type == Type::ptr || divides))
      return known ? Possible::exactly(op.type, bits) : Possible::any(op.type);
    AbstractValue fact = transfer_.apply(id, std::move(operands));
    if (known && !has_formula && is_fixed(id, args, bits)) {
      Possible result = Possible::exactly(op.type, bits);
      result.fact.slack = fact.slack;
      result.fact.polynomial = fact.polynomial;
      return result;
    }
    fact.gap = fact.relative = 0;
    fact.form = {};
    const Real value = fact.range.low;
    const ir::Scalar scalar{op.type, value < 0};
    const bool is_point = bounds::is_point(fact.range) && !fact.nan &&
                          !(ir::is_float(op.type) && value == 0) && scalar.value(scalar.bits(value)) == value;
    return {op.type, std::move(fact), is_point ? std::optional(scalar.bits(value)) : std::nullopt};
  }

  Bits evaluate(ValueId id, std::span<const Bits> args) const {
    if (kernel_[id].code == Opcode::offset) return args[0] + args[1];
    return fp_models::evaluate({kernel_, id, {}}, args);
  }

  LaunchRunner& runner_;
  const fp_models::Model& model_;
  const ir::Kernel& kernel_;
  bounds::Transfer& transfer_;
  Overlay memory_;
  Frame* frame_ = nullptr;
  End end_ = End::cleanly;
  bool is_forced_ = true;
};

}  // namespace

std::optional<Path> Enclosure::next_path() {
  if (scripts_.empty()) return std::nullopt;
  std::vector<std::uint8_t> script = std::move(scripts_.front());
  scripts_.pop_front();
  const std::size_t given = script.size();
  Walk walk(runner_, transfer_, std::move(script));
  Path path = walk.run(item_);
  steps += walk.steps;
  for (std::size_t at = given; at < walk.widths.size() && !has_lost_paths; ++at) {
    for (std::uint8_t turn = 1; turn < walk.widths[at]; ++turn)
      scripts_.emplace_back(walk.turns.begin(), walk.turns.begin() + static_cast<std::ptrdiff_t>(at))
          .push_back(turn);
    has_lost_paths = scripts_.size() > max_scripts;
  }
  return path;
}

}  // namespace cldrift::checker
