// A replayed witness, in the words of the kernel's author.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "checker/witness.h"

namespace cldrift::checker {
namespace {

using executor::Ending;
using executor::Event;
using ir::Opcode;
using report::Check;

constexpr std::size_t max_inputs_named = 8;

std::string subject_of(const ir::Op& op) {
  switch (op.code) {
    case Opcode::fadd:
    case Opcode::fsub: return "sum";
    case Opcode::fmul: return "product";
    case Opcode::fdiv: return "division";
    case Opcode::sqrt: return "square root";
    case Opcode::fcmp: return "comparison";
    case Opcode::classify: return "test";
    case Opcode::fconvert:
    case Opcode::int_to_float:
    case Opcode::float_to_int: return "conversion";
    case Opcode::bitcast: return "cast";
    case Opcode::image_read: return "image";
    case Opcode::call: return "call of " + op.name;
    default: return "operation";
  }
}

std::vector<std::uint64_t> leading(const ir::Extent& extent, unsigned count) {
  return {extent.begin(), extent.begin() + count};
}

report::Image image_of(const ir::Object& object, const ir::Extent& extent) {
  const ir::Scalar channel = object.layout.fields[0].scalar;
  std::string type = channel.is_signed ? "CL_SIGNED_INT32" : "CL_UNSIGNED_INT32";
  if (ir::is_float(channel.type)) type = channel.type == ir::Type::f32 ? "CL_FLOAT" : "CL_HALF_FLOAT";
  return {fmt::format("image{}d{}", object.image.dimensions, object.image.is_array ? "_array" : ""),
          leading(extent, object.image.dimensions + (object.image.is_array ? 1U : 0U)),
          object.layout.fields.size() == 1 ? "CL_DEPTH" : "CL_RGBA", type};
}

class Describer {
 public:
  Describer(Inquiry& inquiry, const Replayed& witness)
      : inquiry_(inquiry),
        kernel_(inquiry.model.kernel),
        witness_(witness),
        parting_(witness.parting),
        inputs_(witness.launch),
        at_(parting_.site) {}

  report::Finding run() {
    add_launch();
    const std::string detail =
        parting_.kind == Parting::Kind::decision ? describe_decision() : describe_gap();
    if (witness_.lost) {
      at_ = *witness_.lost;
      finding_.check = Check::lost_compensation;
      finding_.message = "this relies on a rounding that some platforms leave out";
    }
    finding_.place = report::place_of(kernel_.span_of(at_));
    finding_.notes.push_back({finding_.place, fmt::format("{}{}", named_inputs(), detail)});
    for (const ir::Span* span = &kernel_.span_of(at_); span->caller; span = &kernel_.spans[*span->caller])
      finding_.notes.push_back({report::place_of(kernel_.spans[*span->caller]),
                                fmt::format("in the call of '{}' here", span->function)});
    for (std::size_t run = 0; run < 2; ++run) add_causes(run);
    std::string text(kernel_.span_of(at_).text());
    std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
    finding_.id = fmt::format("{} {} {} {}", kernel_.name, kernel_.span_of(at_).function,
                              report::name_of(finding_.check), text);
    return std::move(finding_);
  }

 private:
  report::Bytes contents(executor::Memory& memory, ir::ObjectId object) const {
    const unsigned step = inquiry_.model.flow.granule[object];
    const std::uint64_t size =
        kernel_.objects[object].is_argument() ? inputs_.size(object) : kernel_.objects[object].size;
    report::Bytes bytes;
    for (std::uint64_t offset = 0; offset < size; offset += step) {
      const Bits bits = memory.peek({object, offset}, ir::integer_type(8 * step)).bits;
      for (unsigned i = 0; i < step; ++i) bytes.push_back(static_cast<std::uint8_t>(bits >> (8 * i)));
    }
    return bytes;
  }

  void add_launch() {
    const ir::Geometry& geometry = witness_.launch.geometry;
    for (const ir::ObjectId id : witness_.launch.arguments.ids()) {
      const ir::Object& object = kernel_.objects[id];
      const ir::Argument& given = witness_.launch.arguments[id];
      report::Argument& argument = finding_.witness.args.emplace_back(
          report::Argument{object.name, object.role, given.bytes, given.size});
      if (object.size != 0) argument.bytes.resize(object.size);
      if (object.role == ir::Role::image) argument.image = image_of(object, given.extent);
    }
    finding_.witness.work_item =
        leading(executor::global_id_of(geometry, parting_.item), geometry.dimensions);
    for (std::size_t i = 0; i < 2; ++i) {
      executor::Machine& machine = inquiry_.bench.machine(i);
      report::Run run{leading(geometry.global, geometry.dimensions),
                      leading(geometry.local, geometry.dimensions)};
      run.ends = executor::name_of(machine.outcome().ending);
      for (const ir::ObjectId id : kernel_.objects.ids())
        if (kernel_.objects[id].is_result() && !inquiry_.model.flow.writers[id].empty() &&
            machine.outcome().ending == Ending::cleanly)
          run.outputs.emplace_back(kernel_.objects[id].name, contents(machine.memory(), id));
      finding_.witness.runs.push_back(std::move(run));
    }
  }

  void observe(const std::string& first, const std::string& second) {
    finding_.witness.runs[0].observed = first;
    finding_.witness.runs[1].observed = second;
  }

  std::string contrast(std::string_view what, const std::string& first, const std::string& second) const {
    if (first == second) return fmt::format("{} is {} on both platforms", what, first);
    const bool as_written = fp_models::departures(witness_.rigs[0]->platform).empty();
    return fmt::format("{} is {} {} and {} on another{}", what, first,
                       as_written ? "as written" : "on one platform", second, as_written ? " platform" : "");
  }

  // The values of an argument of the operation at which the runs part.
  std::string contrast_operand(std::string_view what, const std::array<Event, 2>& events,
                               std::size_t arg) const {
    const ir::Scalar scalar{kernel_[kernel_[at_].args.at(arg)].type, true};
    const auto shown = [&](const Event& event) { return scalar.show(arg == 1 ? event.right : event.left); };
    return contrast(what, shown(events[0]), shown(events[1]));
  }

  std::string describe_decision() {
    const ir::Op& op = kernel_[at_];
    const std::array<Event, 2>& events = parting_.events;
    const auto shown = [&](const Event& event) {
      if (op.type == ir::Type::ptr)
        return fmt::format(
            "byte {}", static_cast<std::int64_t>(event.value - ir::address_of(ir::object_at(event.value))));
      if (op.code != Opcode::image_read)
        return ir::Scalar{op.type, op.is_signed || op.code == Opcode::call}.show(event.value);
      if (event.value == ~Bits{0}) return std::string("the border");
      const ir::ImageKind kind = kernel_.objects[ir::object_at(kernel_[op.args[0]].bits)].image;
      const ir::Extent texel{event.value & 0xffff, event.value >> 16 & 0xffff, event.value >> 32};
      return fmt::format("texel ({})",
                         fmt::join(leading(texel, kind.dimensions + (kind.is_array ? 1U : 0U)), ", "));
    };
    observe(shown(events[0]), shown(events[1]));
    finding_.check = op.type == ir::Type::i1 ? Check::branch_flip : Check::index_flip;
    finding_.message = fmt::format("{} on some platforms, {} on others", shown(events[1]), shown(events[0]));
    if (op.type == ir::Type::i1)
      finding_.message = "this condition is true on some platforms, false on others";
    if (inquiry_.dependence.ends_loop(at_)) {
      finding_.check = Check::loop_count;
      finding_.message = "this condition ends the loop on some platforms, not on others";
    }
    if (parting_.consequence == Ending::barrier_divergence) {
      finding_.check = Check::barrier_divergence;
      finding_.message = "on some platforms this lets part of a group skip a barrier";
    }
    std::string detail = contrast("it", shown(events[0]), shown(events[1]));
    if (op.code == Opcode::fcmp || op.code == Opcode::icmp) {
      const bool left_moves = events[0].left != events[1].left || events[0].right == events[1].right;
      const std::string other =
          ir::Scalar{kernel_[op.args[0]].type, true}.show(left_moves ? events[0].right : events[0].left);
      detail = contrast_operand(left_moves ? "the left side" : "the right side", events, left_moves ? 0 : 1) +
               ", against " + other;
    } else if (op.code == Opcode::float_to_int || op.code == Opcode::classify) {
      detail = contrast_operand("the value", events, 0);
    }
    return detail + consequence();
  }

  std::string consequence() const {
    if (parting_.consequence == Ending::overrun) return "; one run then overruns an array";
    if (parting_.consequence == Ending::hang) return "; one run then never ends";
    if (parting_.gaps.empty())
      return parting_.consequence == Ending::cleanly
                 ? fmt::format("; no result changes {}on this input",
                               inquiry_.subject.question.has_tolerance() ? "by more than the tolerance " : "")
                 : "";
    const Gap& gap = *std::ranges::max_element(parting_.gaps, {}, [&](const Gap& each) {
      return each.is_nonfinite_flip() ? 2 : inquiry_.scales.relative(each);
    });
    return fmt::format("; {} then goes from {} to {}", name_at(gap.place), gap.scalar.show(gap.bits[0]),
                       gap.scalar.show(gap.bits[1]));
  }

  std::string describe_gap() {
    const Gap& gap = parting_.gaps[0];
    const std::string first = gap.scalar.show(gap.bits[0]);
    const std::string second = gap.scalar.show(gap.bits[1]);
    observe(first, second);
    std::string detail = contrast(name_at(gap.place), first, second);
    finding_.check = parting_.kind == Parting::Kind::drift ? Check::result_drift : Check::nonfinite_flip;
    if (parting_.kind == Parting::Kind::drift) {
      finding_.message = fmt::format("this stores {} on some platforms, {} on others{}", second, first,
                                     inquiry_.subject.question.tolerances(gap.place.object).empty()
                                         ? ""
                                         : ", which is beyond the tolerance");
      return detail;
    }
    const auto spelled = [](const std::string& number) {
      return number == "nan"
                 ? "NaN"
                 : (number.ends_with("inf") ? number.substr(0, number.size() - 3) + "Inf" : number);
    };
    std::array shown{first, second};
    if (const std::optional<std::array<Event, 2>> birth = find_birth()) {
      at_ = (*birth)[0].op;
      for (std::size_t run = 0; run < 2; ++run)
        shown[run] = ir::Scalar{kernel_[at_].type}.show((*birth)[run].value);
      const std::size_t arity = kernel_[at_].args.size();
      if ((*birth)[0].left != (*birth)[1].left)
        detail = contrast_operand(arity == 1 ? "the argument" : "the first operand", *birth, 0);
      else if (arity > 1 && (*birth)[0].right != (*birth)[1].right)
        detail = contrast_operand("the second operand", *birth, 1);
    }
    if (spelled(shown[1]) == shown[1]) std::swap(shown[0], shown[1]);
    finding_.message =
        fmt::format("{} on some platforms, {} on others", spelled(shown[1]), spelled(shown[0]));
    return detail;
  }

  // The first operation on the way to the store that is NaN or Inf on one platform only.
  std::optional<std::array<Event, 2>> find_birth() {
    ValueSet watched = inquiry_.dependence.upstream(parting_.site, Through::data);
    for (const ValueId id : kernel_.ops.ids())
      watched[id] =
          watched[id] && ir::is_float_arithmetic(kernel_[id].code) && ir::is_float(kernel_[id].type);
    executor::Limits limits = inquiry_.bench.whole_launch();
    limits.only = parting_.item;
    std::array<std::vector<Event>, 2> events;
    for (std::size_t run = 0; run < 2; ++run)
      events[run] =
          inquiry_.bench
              .run_first(inquiry_.bench.prepare(witness_.rigs[run]->platform, watched), inputs_, limits)
              .events;
    for (std::size_t i = 0;
         i < std::min(events[0].size(), events[1].size()) && events[0][i].op == events[1][i].op; ++i) {
      const ir::Type type = kernel_[events[0][i].op].type;
      const auto kind = [&](const Event& event) {
        return ir::is_nan(type, event.value) ? 1 : (ir::is_finite(type, event.value) ? 0 : event.value);
      };
      if (kind(events[0][i]) != kind(events[1][i])) return std::array{events[0][i], events[1][i]};
    }
    return std::nullopt;
  }

  std::string name_at(Place place) const {
    const ir::Object& object = kernel_.objects[place.object];
    if (object.role != ir::Role::image) return object.element_name(place.offset);
    const std::uint64_t texel = place.offset / object.layout.size;
    const std::uint64_t width = inputs_.extent(place.object)[0];
    return fmt::format("{}({}, {}){}", object.name, texel % width, texel / width,
                       object.layout.field_at(place.offset)->suffix);
  }

  // The inputs that the parting work-item reads on its way to the site: floats, unless it has none.
  std::string named_inputs() {
    const ValueSet upstream = inquiry_.dependence.upstream(parting_.site, Through::data);
    executor::Limits limits = inquiry_.bench.whole_launch();
    limits.only = parting_.item;
    inquiry_.bench.run_first(*witness_.rigs[0], inputs_, limits);
    const executor::Memory& memory = inquiry_.bench.machine(0).memory();
    std::vector<executor::Datum> read = memory.inputs_read();
    std::erase_if(read, [&](const executor::Datum& datum) { return memory.was_only_written(datum.place); });
    std::erase_if(read, [&](const executor::Datum& datum) {
      return std::ranges::none_of(inquiry_.model.flow.readers[datum.place.object],
                                  [&](ValueId reader) { return upstream[reader]; });
    });
    const auto is_float = [](const executor::Datum& datum) { return ir::is_float(datum.scalar.type); };
    if (read.size() > max_inputs_named) std::ranges::stable_partition(read, is_float);
    std::vector<std::string> parts;
    for (const executor::Datum& datum : std::span(read).first(std::min(read.size(), max_inputs_named)))
      parts.push_back(fmt::format("{} = {}", name_at(datum.place), datum.scalar.show(datum.bits)));
    if (read.size() > parts.size()) parts.push_back(fmt::format("{} more", read.size() - parts.size()));
    std::string text = parting_.item != 0
                           ? fmt::format("in work-item ({}), ", fmt::join(finding_.witness.work_item, ", "))
                           : "";
    if (parts.empty()) return text;
    const std::string last = parts.back();
    parts.pop_back();
    return text + fmt::format("with {}{}{}, ", fmt::join(parts, ", "), parts.empty() ? "" : " and ", last);
  }

  void add_causes(std::size_t run) {
    const Platform& platform = witness_.rigs.at(run)->platform;
    const ValueSet upstream = inquiry_.dependence.upstream(parting_.site, Through::data);
    for (const ChoiceId id : fp_models::departures(platform)) {
      const fp_models::Choice& choice = inquiry_.model.choices[id];
      const fp_models::Alternative& alternative = choice.alternatives[platform[id]];
      const auto nearest = std::ranges::find_if(
          choice.ops, [&](ValueId op) { return upstream[op] && kernel_[op].code != Opcode::phi; });
      const ValueId op = alternative.blamed.value_or(
          nearest != choice.ops.end() ? *nearest : (choice.ops.empty() ? at_ : choice.ops[0]));
      const report::Cause cause{std::string(name_of(choice.freedom)), report::place_of(kernel_.span_of(op)),
                                subject_of(kernel_[op]), std::string(alternative.effect)};
      const std::string lane = kernel_[op].lane != 0 ? fmt::format(" (lane {})", kernel_[op].lane) : "";
      finding_.witness.runs[run].choices.push_back(fmt::format("{}:{}: {}: the {}{} is {}", cause.place.line,
                                                               cause.place.column, cause.freedom,
                                                               cause.subject, lane, cause.effect));
      const auto same = [&](const report::Cause& other) {
        return other.freedom == cause.freedom && other.place.file == cause.place.file &&
               other.place.line == cause.place.line && other.place.column == cause.place.column;
      };
      if (std::ranges::none_of(finding_.causes, same)) finding_.causes.push_back(cause);
    }
  }

  Inquiry& inquiry_;
  const ir::Kernel& kernel_;
  const Replayed& witness_;
  const Parting& parting_;
  executor::LaunchInputs inputs_;
  ValueId at_;  // where it is reported
  report::Finding finding_;
};

}  // namespace

report::Finding describe(Inquiry& inquiry, const Replayed& witness) {
  return Describer(inquiry, witness).run();
}

}  // namespace cldrift::checker
