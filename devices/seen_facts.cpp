#include "devices/seen_facts.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "ir/texel.h"

namespace cldrift::devices {
namespace {

std::optional<ir::ObjectId> argument_named(const ir::Kernel& kernel, const ir::Name& name) {
  for (const ir::ObjectId id : kernel.objects.ids())
    if (kernel.objects[id].is_argument() && kernel.objects[id].name == name.argument) return id;
  return std::nullopt;
}

bool had_shape(const Records& records, const Records::KernelKey& key, const ir::Kernel& kernel,
               const ir::ShapeRequest& request) {
  const std::optional<ir::ObjectId> id = argument_named(kernel, request.name);
  const auto found = id ? records.arguments.find({key, ir::index_of(*id)}) : records.arguments.end();
  if (found == records.arguments.end() || found->second.is_unread || found->second.was_handle ||
      !found->second.orders)
    return false;
  const ir::Layout& layout = kernel.objects[*id].layout;
  if (layout.fields.size() != 1 || layout.size != ir::size_of(layout.fields[0].scalar.type)) return false;
  const ir::Scalar scalar = layout.fields[0].scalar;
  return found->second.orders->contains({request.shape, scalar.type, scalar.is_signed});
}

// A launch's records lack the local size that the driver chose.
bool is_recorded(const ir::Quantity& quantity, const Records::Sizes& sizes) {
  return quantity.place || quantity.query == ir::Query::global_size ||
         quantity.query == ir::Query::global_offset || !sizes.local.empty();
}

bool meets(const ir::Question& question, const ir::Kernel& kernel, const Records::Call& call) {
  for (const ir::LaunchRelation& relation : question.launch_relations)
    for (const ir::Quantity& quantity : relation.quantities())
      if (!is_recorded(quantity, call.sizes)) return false;
  ir::Launch launch;
  const std::vector<std::uint64_t> global = numbers_in(call.sizes.global);
  const std::vector<std::uint64_t> local = numbers_in(call.sizes.local);
  const std::vector<std::uint64_t> offset = numbers_in(call.sizes.offset);
  if (global.size() > 3 || local.size() > 3 || offset.size() > 3) return false;
  std::ranges::copy(offset, launch.geometry.offset.begin());
  std::ranges::copy(global, launch.geometry.global.begin());
  std::ranges::copy(local, launch.geometry.local.begin());
  for (const ir::ObjectId id : kernel.objects.ids()) {
    if (!kernel.objects[id].is_argument()) break;
    const auto found = call.values.find(ir::index_of(id));
    launch.arguments.add(found != call.values.end() ? ir::Argument{found->second, found->second.size()}
                                                    : ir::Argument{});
  }
  return question.admits(launch);
}

}  // namespace

std::optional<ir::ImageFormat> seen_format(const Records::Argument& image) {
  return image.channel_types.size() == 1 ? ir::format_of_channel_type(*image.channel_types.begin())
                                         : std::nullopt;
}

const std::vector<Records::Call>* all_calls(const Records& records, const Records::KernelKey& key) {
  const auto found = records.calls.find(key);
  const bool are_all = found != records.calls.end() && !records.has_unlisted_calls.contains(key);
  return are_all && records.damaged_lines == 0 ? &found->second : nullptr;
}

bool always_held(const Records& records, const Records::KernelKey& key, const ir::Kernel& kernel,
                 const std::string& annotation) {
  ir::Request request;
  ir::parse_annotation(annotation, 0, request);
  if (records.damaged_lines > 0) return false;
  if (!request.shapes.empty()) return had_shape(records, key, kernel, request.shapes[0]);
  const std::vector<Records::Call>* calls = all_calls(records, key);
  const auto is_value = [&](const ir::Name& name) {
    const std::optional<ir::ObjectId> id = argument_named(kernel, name);
    return id && kernel.objects[*id].role == ir::Role::value &&
           std::ranges::all_of(
               *calls, [&](const Records::Call& call) { return call.values.contains(ir::index_of(*id)); });
  };
  if ((request.relations.empty() && request.launch_relations.empty()) || calls == nullptr ||
      !std::ranges::all_of(request.names(), is_value))
    return false;
  ir::Kernel bare = kernel;
  bare.annotations = {};
  const ir::Question question(bare, request);
  return std::ranges::all_of(*calls, [&](const Records::Call& call) { return meets(question, bare, call); });
}

std::vector<std::uint64_t> numbers_in(const std::string& size) {
  std::vector<std::uint64_t> numbers;
  for (const llvm::StringRef part : llvm::split(size, 'x'))
    if (!part.empty()) numbers.push_back(std::stoull(part.str()));
  return numbers;
}

}  // namespace cldrift::devices
