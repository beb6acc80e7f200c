#include "checker/search/fitted_launches.h"

#include <algorithm>
#include <numeric>

namespace cldrift::checker {
namespace {

using executor::Datum;

constexpr std::uint64_t smallest_network = 4;

bool asks_local_id(const ir::Kernel& kernel, unsigned dimension) {
  return std::ranges::any_of(kernel.ops, [&](const ir::Op& op) {
    return op.code == ir::Opcode::query && static_cast<ir::Query>(op.mask) == ir::Query::local_id &&
           kernel.constant(op.args[0]) == dimension;
  });
}

bool is_free_extent(const Subject& subject, unsigned dimension) {
  return subject.question.varies.at(dimension) && !subject.question.global_size;
}

bool has_one_item(const Subject& subject, const ir::Geometry& shape, unsigned dimension) {
  return is_free_extent(subject, dimension) && shape.global.at(dimension) == 1 &&
         subject.hints.axes.at(dimension).tells_groups;
}

bool has_flat_groups(const Subject& subject, const ir::Geometry& shape, unsigned dimension) {
  return is_free_extent(subject, dimension) && !subject.question.local_size &&
         shape.local.at(dimension) == 1 && asks_local_id(subject.model.kernel, dimension);
}

bool has_tiny_groups(const Subject& subject, const ir::Geometry& shape) {
  return subject.hints.sees_groups && !subject.question.local_size &&
         shape.items_per_group() < smallest_network;
}

// The number of groups stays.
void resize_groups(ir::Geometry& shape, unsigned dimension, std::uint64_t size) {
  shape.global.at(dimension) = shape.global.at(dimension) / shape.local.at(dimension) * size;
  shape.local.at(dimension) = size;
}

ir::Geometry widened(const Subject& subject, ir::Geometry shape) {
  for (unsigned d = 0; d < 3; ++d) {
    if (has_flat_groups(subject, shape, d)) resize_groups(shape, d, 2);
    if (has_one_item(subject, shape, d)) shape.global[d] = 2;
  }
  if (has_tiny_groups(subject, shape) && is_free_extent(subject, 0))
    resize_groups(shape, 0, smallest_network);
  return shape;
}

// A kernel that divides its global ids by constants has been written for groups of that shape, and one that
// divides the size of its groups for a multiple.
std::optional<ir::Geometry> in_blocks(const Subject& subject, ir::Geometry shape) {
  const ir::Geometry before = shape;
  for (unsigned d = 0; d < 3; ++d) {
    const InputHints::Axis& axis = subject.hints.axes[d];
    if (!is_free_extent(subject, d) || subject.question.local_size) continue;
    if (axis.block > 1) {
      shape.local[d] = axis.block;
      shape.global[d] = 2 * axis.block;
    }
    resize_groups(shape, d, std::lcm(shape.local[d], axis.parts));
  }
  return shape != before && shape.items_per_group() <= largest_group ? std::optional(shape) : std::nullopt;
}

void pin(Sample& sample, const Datum& argument, std::uint64_t value) {
  sample.pinned[argument.place] = value & ir::mask_of(argument.scalar.type);
}

}  // namespace

bool is_free_argument(const Subject& subject, const Datum& datum) {
  const std::optional<ir::Range> range = subject.question.range_at(datum.place);
  return subject.model.kernel.objects[datum.place.object].role == ir::Role::value &&
         !ir::is_float(datum.scalar.type) && (!range || range->high >= 2);
}

bool is_free_size(const Subject& subject, const Datum& datum) {
  return is_free_argument(subject, datum) && subject.hints.uses[datum.place.object].is_size;
}

bool is_degenerate(const Subject& subject, const ir::Geometry& shape) {
  return has_tiny_groups(subject, shape) || std::ranges::any_of(std::array{0U, 1U, 2U}, [&](unsigned d) {
           return has_one_item(subject, shape, d) || has_flat_groups(subject, shape, d);
         });
}

// A work-item may take several elements, or the lanes of a vector. But wide strides may leave the buffers.
std::vector<Sample> with_fitting_strides(const Subject& subject, const Sample& start,
                                         std::span<const Datum> arguments,
                                         const std::set<ir::ObjectId>& strides) {
  std::vector<ir::Geometry> shapes{widened(subject, start.shape)};
  if (const std::optional<ir::Geometry> blocked = in_blocks(subject, shapes[0])) shapes.push_back(*blocked);
  std::vector<Sample> samples;
  for (const std::uint64_t elements_per_item : {8U, 2U, 1U}) {
    for (const ir::Geometry& shape : shapes) {
      Sample sample = start;
      sample.shape = shape;
      for (const Datum& argument : arguments) {
        if (strides.contains(argument.place.object))
          pin(sample, argument, elements_per_item * std::max<std::uint64_t>(shape.global[0], 2));
        else if (is_free_size(subject, argument) && argument.scalar.value(argument.bits) < 2)
          pin(sample, argument, 2);
      }
      const auto is_known = [&](const Sample& other) {
        return other.shape == sample.shape && other.pinned == sample.pinned;
      };
      if (!is_known(start) && std::ranges::none_of(samples, is_known)) samples.push_back(std::move(sample));
    }
  }
  return samples;
}

// Many hosts launch groups that are one row, or only half as many rows as columns.
std::vector<Sample> with_other_shapes(const Subject& subject, const Sample& start) {
  const ir::Question& question = subject.question;
  std::vector<Sample> samples;
  for (unsigned d = 0; d < 3 && std::ranges::count(question.varies, true) > 1; ++d) {
    Sample sample = start;
    ir::Geometry& shape = sample.shape;
    if (!question.local_size) {
      for (unsigned e = 0; e < 3; ++e)
        shape.local[e] = e == d ? 1 : std::gcd(shape.global[e], std::uint64_t{8});
      samples.push_back(sample);
    }
    while (!question.global_size && shape.global[d] % (2 * shape.local[d]) == 0) {
      shape.global[d] /= 2;
      samples.push_back(sample);
    }
  }
  return samples;
}

// An argument may be a stride, or the size of a block. They are changed one by one, and then all at once.
std::vector<Sample> with_other_arguments(const Sample& start, std::span<const Datum> arguments) {
  const ir::Geometry& shape = start.shape;
  std::vector<Sample> samples;
  for (const std::uint64_t value :
       {shape.local[0], shape.items_per_group(), shape.global[0], 4 * shape.items(), std::uint64_t{2}}) {
    Sample all = start;
    for (const Datum& argument : arguments) {
      pin(samples.emplace_back(start), argument, value);
      pin(all, argument, value);
    }
    if (arguments.size() > 1) samples.push_back(std::move(all));
  }
  return samples;
}

}  // namespace cldrift::checker
