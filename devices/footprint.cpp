// Each work-item runs on the integers that its ids and the arguments by value decide. All else is unknown,
// and a decision on something unknown goes both ways.
#include "devices/footprint.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include <xxhash.h>

#include "devices/recorded_sources.h"
#include "devices/seen_facts.h"
#include "fp_models/arithmetic.h"

namespace cldrift::devices {
namespace {

using ir::Bits;
using ir::Opcode;
using ir::ValueId;
using Value = std::optional<Bits>;

constexpr std::uint64_t max_steps = 100'000'000;
constexpr std::size_t max_forks = 4096;  // of one work-item
constexpr std::size_t max_remembered = 16;
constexpr std::int64_t max_followed_size = std::int64_t{64} << 20;

bool is_access(const ir::Op& op) { return ir::reads_memory(op.code) || ir::writes_memory(op.code); }

// The operations that decide addresses and edges, and which of their values matter on entering each location.
struct Slice {
  ir::IndexVector<ValueId, bool> has;
  ir::IndexVector<ir::LocationId, std::vector<ValueId>> steps;  // with the accesses
  ir::IndexVector<ir::LocationId, std::set<ValueId>> live;

  Slice(const ir::Kernel& kernel, const ir::Flow& flow)
      : has(kernel.ops.size()), steps(kernel.locations.size()), live(kernel.locations.size()) {
    std::vector<ValueId> work;
    for (const ir::Location& location : kernel.locations) {
      for (const ValueId id : location.ops)
        if (is_access(kernel[id])) work.push_back(kernel[id].args[0]);
      for (const ir::Edge& edge : location.edges)
        if (edge.guard) work.push_back(*edge.guard);
    }
    while (!work.empty()) {
      const ValueId id = work.back();
      work.pop_back();
      if (has[id] || ir::is_float(kernel[id].type) || ir::is_float_arithmetic(kernel[id].code)) continue;
      has[id] = true;
      std::ranges::copy(flow.sources[id], std::back_inserter(work));
    }
    for (const ir::LocationId at : kernel.locations.ids())
      std::ranges::copy_if(kernel.locations[at].ops, std::back_inserter(steps[at]),
                           [&](ValueId id) { return has[id] || is_access(kernel[id]); });
    for (bool has_grown = true; has_grown;) {
      has_grown = false;
      for (auto at = flow.order.rbegin(); at != flow.order.rend(); ++at) has_grown |= find_live(kernel, *at);
    }
  }

 private:
  bool find_live(const ir::Kernel& kernel, ir::LocationId at) {
    std::set<ValueId> used;
    for (const ir::Edge& edge : kernel.locations[at].edges) {
      std::set<ValueId> later = live[edge.target];
      for (const ValueId phi : kernel.locations[edge.target].phis) later.erase(phi);
      used.merge(later);
      used.insert(edge.values.begin(), edge.values.end());
      if (edge.guard) used.insert(*edge.guard);
    }
    for (const ValueId id : steps[at]) used.insert(kernel[id].args.begin(), kernel[id].args.end());
    for (const ValueId id : steps[at]) used.erase(id);
    std::erase_if(used, [&](ValueId id) { return !has[id] || ir::is_immediate(kernel[id].code); });
    return std::exchange(live[at], used).size() != used.size();
  }
};

// The locations that decide whether a store is made. Nothing, if the path that a work-item has taken may bear
// on their decisions or on the address.
std::optional<std::set<ir::LocationId>> deciders_of(const ir::Kernel& kernel, const ir::Flow& flow,
                                                    ValueId store) {
  std::set<ir::LocationId> deciders;
  std::vector<ValueId> values{kernel[store].args[0]};
  for (std::vector work{flow.home[store].value()}; !work.empty();) {
    const ir::LocationId at = work.back();
    work.pop_back();
    for (const ir::LocationId controller : flow.controllers[at]) {
      if (!deciders.insert(controller).second) continue;
      work.push_back(controller);
      for (const ir::Edge& edge : kernel.locations[controller].edges)
        if (edge.guard) values.push_back(*edge.guard);
    }
  }
  for (std::set<ValueId> seen; !values.empty();) {
    const ValueId id = values.back();
    values.pop_back();
    if (kernel[id].code == Opcode::phi || kernel[id].code == Opcode::select) return std::nullopt;
    if (seen.insert(id).second) std::ranges::copy(flow.sources[id], std::back_inserter(values));
  }
  return deciders;
}

class Walker {
 public:
  Walker(const ir::Kernel& kernel, const ir::Flow& flow, Order order,
         const std::function<void(const Touch&)>& visit)
      : kernel_(kernel),
        flow_(flow),
        slice_(kernel, flow),
        order_(order),
        visit_(visit),
        slots_(kernel.ops.size()) {
    path_.values.emplace_back();  // for all that is outside the slice
    for (const ValueId id : kernel.ops.ids()) {
      if (!slice_.has[id]) continue;
      slots_[id] = path_.values.size();
      path_.values.push_back(kernel.constant(id));
    }
  }

  // Launches that differ only in arguments which decide nothing touch the same.
  bool walk(std::span<const Records::Call> calls) {
    std::map<std::pair<Records::Sizes, std::map<unsigned, report::Bytes>>, std::uint64_t> launches;
    long double all_items = 0;
    for (Records::Call call : calls) {
      std::erase_if(call.values, [&](const auto& value) {
        return value.first >= kernel_.objects.size() ||
               std::ranges::none_of(flow_.readers[ir::ObjectId{value.first}],
                                    [&](ValueId id) { return slice_.has[id]; });
      });
      long double items = 1;
      for (const std::uint64_t size : numbers_in(call.sizes.global)) items *= size;
      if (launches.try_emplace({call.sizes, call.values}, std::min<long double>(items, max_steps)).second)
        all_items += items;
    }
    if (8 * all_items > max_steps) return false;
    for (const auto& [launch, items] : launches) {
      begin_launch(launch.first, launch.second);
      for (std::uint64_t item = 0; item < items; ++item)
        if (!walk_item(item)) return false;
    }
    return true;
  }

  std::uint64_t launches() const { return touch_.launch; }

 private:
  struct Path {
    ir::LocationId at{};
    std::size_t step = 0;
    std::vector<Value> values;
    std::vector<std::pair<Bits, unsigned>> stores;  // its first few
    std::uint64_t history = 0;                      // a digest of those that matter
  };

  void begin_launch(const Records::Sizes& sizes, const std::map<unsigned, report::Bytes>& values) {
    arguments_ = &values;
    global_ = numbers_in(sizes.global);
    local_ = numbers_in(sizes.local);
    offset_ = numbers_in(sizes.offset);
    dimensions_ = global_.size();
    global_.resize(3, 1);
    offset_.resize(3, 0);
    if (!local_.empty()) local_.resize(3, 1);
    ++touch_.launch;
  }

  bool walk_item(std::uint64_t item) {
    id_ = {item % global_[0], item / global_[0] % global_[1], item / global_[0] / global_[1]};
    ++touch_.item;
    forks_ = 0;
    open_.clear();
    if (!seen_.empty()) seen_ = {};
    path_.at = ir::Kernel::entry;
    path_.step = path_.history = 0;
    path_.stores.clear();
    for (;;) {
      while (advance())
        if (steps_ > max_steps || forks_ > max_forks) return false;
      if (waiting_.empty()) return true;
      path_ = std::move(waiting_.back());
      waiting_.pop_back();
    }
  }

  Value get(ValueId id) const { return path_.values[slots_[id]]; }

  Path& fork() {
    ++forks_;
    steps_ += path_.values.size() / 8;
    return waiting_.emplace_back(path_);
  }

  // Goes through one location. False where the path ends, or has been taken before.
  bool advance() {
    if (path_.step == 0 && forks_ > 0 && !seen_.insert(digest()).second) return false;
    const std::vector<ValueId>& steps = slice_.steps[path_.at];
    steps_ += steps.size() + 1;
    while (path_.step < steps.size()) {
      const ValueId id = steps[path_.step++];
      if (is_access(kernel_[id])) touch(id);
      if (slice_.has[id]) path_.values[slots_[id]] = evaluate(id);
    }
    for (const ir::Edge& edge : kernel_.locations[path_.at].edges) {
      const Value taken = edge.guard ? get(*edge.guard) : 1;
      if (taken == Bits{0}) continue;
      if (!taken && std::ranges::count(open_, path_.at) == 0) open_.push_back(path_.at);
      take(edge, taken ? path_ : fork());
      if (taken) return true;
    }
    return false;
  }

  void take(const ir::Edge& edge, Path& path) {
    scratch_.clear();
    for (const ValueId value : edge.values) scratch_.push_back(get(value));
    const std::vector<ValueId>& phis = kernel_.locations[edge.target].phis;
    for (std::size_t i = 0; i < phis.size(); ++i)
      if (slice_.has[phis[i]]) path.values[slots_[phis[i]]] = scratch_[i];
    path.at = edge.target;
    path.step = 0;
  }

  std::uint64_t digest() const {
    std::vector<Bits> state{ir::index_of(path_.at), path_.history};
    for (const ValueId id : slice_.live[path_.at])
      state.insert(state.end(), {get(id).value_or(0), get(id) ? 1U : 0U});
    return XXH3_64bits(state.data(), state.size() * sizeof(Bits));
  }

  bool is_certain(ValueId store) {
    if (forks_ == 0) return true;
    const auto [found, is_new] = deciders_.try_emplace(store);
    std::optional<std::set<ir::LocationId>>& deciders = found->second;
    if (is_new) deciders = deciders_of(kernel_, flow_, store);
    return deciders && std::ranges::none_of(open_, [&](ir::LocationId at) { return deciders->contains(at); });
  }

  void touch(ValueId id) {
    const ir::Op& op = kernel_[id];
    const Value address = ir::accesses_by_pointer(op.code) ? get(op.args[0]) : std::nullopt;
    const std::pair place(address.value_or(0), ir::size_of(kernel_.access_type(op)));
    const bool is_own = address && std::ranges::count(path_.stores, place) != 0;
    for (const ir::ObjectId object : flow_.targets[op.args[0]]) {
      const ir::Role role = kernel_.objects[object].role;
      if ((role != ir::Role::buffer && role != ir::Role::image) ||
          (address && ir::object_at(*address) != object))
        continue;
      touch_ = {object, std::nullopt, place.second, false, touch_.item, touch_.launch};
      if (address) touch_.offset = static_cast<std::int64_t>(*address - ir::address_of(object));
      if (ir::reads_memory(op.code) && !is_own) visit_(touch_);
      touch_.writes = ir::writes_memory(op.code);
      if (!touch_.writes) continue;
      touch_.is_certain = address && op.code == Opcode::store && is_certain(id);
      visit_(touch_);
      const bool is_remembered = address && !is_own && op.code == Opcode::store &&
                                 path_.stores.size() < max_remembered && !flow_.readers[object].empty();
      if (is_remembered) path_.stores.push_back(place);
      if (is_remembered || order_ == Order::kept)
        path_.history = XXH3_64bits_withSeed(&place.first, sizeof(Bits), path_.history);
    }
  }

  Value evaluate(ValueId id) {
    const ir::Op& op = kernel_[id];
    if (op.code == Opcode::load) return argument_at(op);
    if (op.code == Opcode::query) return query(op);
    if (op.code == Opcode::select) return select(id);
    if (!ir::is_pure(op.code)) return std::nullopt;
    const std::array<Value, 2> known{get(op.args[0]), get(op.args.back())};
    if (op.code == Opcode::bit_and && (known[0] == Bits{0} || known[1] == Bits{0})) return 0;
    if (!known[0] || !known[1]) return std::nullopt;
    const std::array args{*known[0], *known[1]};
    if (ir::is_integer_division(op.code) && !fp_models::is_defined_division(op, args)) return std::nullopt;
    return fp_models::evaluate_integer(op, kernel_[op.args[0]].type, args);
  }

  Value select(ValueId id) {
    const std::vector<ValueId>& args = kernel_[id].args;
    if (const Value condition = get(args[0])) return get(args[*condition != 0 ? 1 : 2]);
    if (!get(args[1]) || !get(args[2])) return std::nullopt;
    if (get(args[1]) != get(args[2])) fork().values[slots_[id]] = get(args[2]);
    return get(args[1]);
  }

  Value argument_at(const ir::Op& load) const {
    const Value address = get(load.args[0]);
    const ir::ObjectId object = ir::object_at(address.value_or(0));
    const auto found = arguments_->find(ir::index_of(object));
    if (found == arguments_->end() || kernel_.objects[object].role != ir::Role::value ||
        !flow_.writers[object].empty())
      return std::nullopt;
    const Bits offset = *address - ir::address_of(object);
    if (offset >= found->second.size() || ir::size_of(load.type) > found->second.size() - offset ||
        load.type == ir::Type::ptr)
      return std::nullopt;
    Bits bits = 0;
    std::memcpy(&bits, &found->second[offset], ir::size_of(load.type));
    return bits;
  }

  Value query(const ir::Op& op) const {
    using ir::Query;
    const auto what = static_cast<Query>(op.mask);
    if (what == Query::work_dim) return dimensions_;
    const Bits d = ir::has_dimension(what) ? get(op.args[0]).value_or(3) : 3;
    if (d > 2) return std::nullopt;
    if (what == Query::global_id) return id_[d] + offset_[d];
    if (what == Query::global_size) return global_[d];
    if (what == Query::global_offset) return offset_[d];
    if (local_.empty() || local_[d] == 0 || global_[d] % local_[d] != 0) return std::nullopt;
    if (what == Query::local_id) return id_[d] % local_[d];
    if (what == Query::group_id) return id_[d] / local_[d];
    return what == Query::local_size ? local_[d] : global_[d] / local_[d];
  }

  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
  Slice slice_;
  Order order_;
  const std::function<void(const Touch&)>& visit_;
  ir::IndexVector<ValueId, std::size_t> slots_;

  const std::map<unsigned, report::Bytes>* arguments_ = nullptr;
  std::vector<std::uint64_t> global_;
  std::vector<std::uint64_t> local_;  // empty where the driver chose it
  std::vector<std::uint64_t> offset_;
  std::size_t dimensions_ = 1;
  ir::Extent id_{};
  Touch touch_;

  Path path_;
  std::vector<Path> waiting_;
  std::unordered_set<std::uint64_t> seen_;
  std::vector<Value> scratch_;
  std::vector<ir::LocationId> open_;  // where this work-item went both ways
  std::map<ValueId, std::optional<std::set<ir::LocationId>>> deciders_;
  std::size_t forks_ = 0;
  std::uint64_t steps_ = 0;
};

}  // namespace

bool for_each_touch(const ir::Kernel& kernel, const ir::Flow& flow, std::span<const Records::Call> calls,
                    Order order, const std::function<void(const Touch&)>& visit) {
  return !is_opaque(kernel) && !ir::access_by_host_pointer(kernel, flow) &&
         Walker(kernel, flow, order, visit).walk(calls);
}

std::map<ir::ObjectId, std::vector<bool>> bytes_overwritten(const ir::Kernel& kernel, const ir::Flow& flow,
                                                            std::span<const Records::Call> calls) {
  std::map<ir::ObjectId, std::vector<bool>> common;
  std::map<ir::ObjectId, std::vector<bool>> latest;
  std::uint64_t launch = 0;
  std::uint64_t with_stores = 0;
  const auto end_launch = [&] {
    if (with_stores == 1) common = latest;
    for (auto& [object, bytes] : common) {
      const std::vector<bool>& own = latest[object];
      bytes.resize(std::min(bytes.size(), own.size()));
      for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = bytes[i] && own[i];
    }
    latest.clear();
  };
  const std::function<void(const Touch&)> note = [&](const Touch& touch) {
    const std::int64_t offset = touch.offset.value_or(-1);
    if (!touch.is_certain || offset < 0 || offset > max_followed_size) return;
    if (std::exchange(launch, touch.launch) != touch.launch) {
      end_launch();
      ++with_stores;
    }
    std::vector<bool>& bytes = latest[touch.object];
    bytes.resize(std::max<std::size_t>(bytes.size(), offset + touch.size));
    std::fill_n(bytes.begin() + offset, touch.size, true);
  };
  if (is_opaque(kernel) || ir::access_by_host_pointer(kernel, flow)) return {};
  Walker walker(kernel, flow, Order::any, note);
  if (!walker.walk(calls) || with_stores != walker.launches()) return {};
  end_launch();
  return common;
}

}  // namespace cldrift::devices
