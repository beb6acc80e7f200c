#include "tests/fuzz/launches.h"

#include <cmath>
#include <cstring>
#include <numeric>

#include "checker/witness/concretise.h"

namespace cldrift::fuzz {
namespace {

using checker::Random;
using ir::Real;

constexpr std::uint64_t buffer_elements = 64;
constexpr unsigned tries_for_each = 4;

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

// Unless they are stated, a group has up to 16 work-items, and there are one or two along one dimension.
ir::Geometry draw_geometry(const ir::Question& question, Random& random) {
  ir::Geometry geometry{question.dimensions};
  for (std::uint64_t doublings = random.below(5); doublings > 0; --doublings)
    if (const std::uint64_t d = random.below(question.dimensions); question.varies.at(d))
      geometry.local.at(d) *= 2;
  geometry.local = question.local_size.value_or(geometry.local);
  geometry.global = geometry.local;
  if (const std::uint64_t d = random.below(question.dimensions); question.varies.at(d))
    geometry.global.at(d) *= random.between(1, 2);
  geometry.global = question.global_size.value_or(geometry.global);
  for (unsigned d = 0; d < 3; ++d)
    geometry.local.at(d) = std::gcd(geometry.local.at(d), geometry.global.at(d));
  for (unsigned d = 0; d < question.dimensions; ++d)
    if (question.relates_offset(d)) geometry.offset.at(d) = random.below(4);
  return geometry;
}

// The fuzzer states only relations that small sizes meet.
ir::Geometry draw_related_geometry(const ir::Question& question, Random& random) {
  for (;;) {
    const ir::Geometry geometry = draw_geometry(question, random);
    const auto holds = [&](const ir::LaunchRelation& relation) {
      return std::ranges::any_of(relation.quantities(),
                                 [](const ir::Quantity& each) { return each.place.has_value(); }) ||
             relation.holds(geometry, {});
    };
    if (std::ranges::all_of(question.launch_relations, holds)) return geometry;
  }
}

// An image is small, so that reads fall outside it too, but one of two dimensions has a texel for each id.
ir::Argument blank_argument(const ir::Object& object, const ir::Geometry& geometry, Random& random) {
  ir::Argument argument;
  std::uint64_t elements = object.role == ir::Role::value ? 1 : buffer_elements;
  if (object.role == ir::Role::image) {
    for (unsigned d = 0; d < object.image.dimensions; ++d) argument.extent.at(d) = random.between(2, 4);
    if (object.image.dimensions == 2) argument.extent = {geometry.global[0] + 1, geometry.global[1] + 1, 1};
    elements = argument.extent[0] * argument.extent[1] * argument.extent[2];
  }
  argument.size = elements * object.layout.size;
  return argument;
}

ir::Launch draw_launch(const Claims& claims, const ir::Geometry& geometry, Random& random) {
  const ir::Question& question = claims.question;
  ir::Launch launch{geometry};
  const auto style = static_cast<unsigned>(random.below(9));
  // The first styles follow the range, and in that of a whole type nearly everything overflows.
  const bool is_modest = style < 3 && !random.one_in(3);
  for (const ir::ObjectId id : claims.model.kernel.objects.ids()) {
    const ir::Object& object = claims.model.kernel.objects[id];
    if (!object.is_argument()) break;
    ir::Argument argument = blank_argument(object, geometry, random);
    // What is written starts as zeros, as a lock has to, unless it has a range.
    if (claims.model.flow.writers[id].empty() || question.restricts(id)) argument.bytes.resize(argument.size);
    for (const ir::Field& field : object.layout.fields) {
      ir::Range range{field.scalar.lowest(), field.scalar.highest()};
      if (is_modest && ir::is_float(field.scalar.type)) range = {-3.3L, 3.7L};
      range = question.range(id, field).value_or(range);
      for (std::uint64_t at = field.offset; at < argument.bytes.size(); at += object.layout.size) {
        const ir::Bits bits = field.scalar.bits(draw_value(random, style, range));
        std::memcpy(&argument.bytes[at], &bits, ir::size_of(field.scalar.type));
      }
    }
    launch.arguments.add(std::move(argument));
  }
  return launch;
}

}  // namespace

std::vector<ir::Launch> small_launches(const Claims& claims, Random& random, unsigned count, Sizes sizes) {
  std::vector<ir::Launch> launches;
  while (launches.size() < count) {
    const bool repeats = sizes == Sizes::alike && !launches.empty();
    launches.push_back(draw_launch(
        claims, repeats ? launches[0].geometry : draw_related_geometry(claims.question, random), random));
  }
  return launches;
}

std::vector<ir::Launch> lifelike_launches(const Claims& claims, Random& random, unsigned count,
                                          std::uint64_t steps) {
  const fp_models::Model& model = claims.model;
  const checker::Subject subject{model, claims.question};
  const executor::Tape tape(model, fp_models::ieee(model), checker::ValueSet(model.kernel.ops.size()));
  checker::Machines machines{executor::Machine(model), executor::Machine(model)};
  std::vector<ir::Launch> launches;
  for (unsigned round = 0; round < tries_for_each * count && launches.size() < count; ++round) {
    const checker::Sample sample = checker::draw_sample(subject, random, 1 + 3 * round % 32);
    if (machines[0].run(tape, sample, {steps}).ending != executor::Ending::cleanly ||
        machines[0].memory().results().empty())
      continue;
    if (std::optional<ir::Launch> launch = checker::launch_from(subject, sample, machines))
      launches.push_back(std::move(*launch));
  }
  return launches;
}

}  // namespace cldrift::fuzz
