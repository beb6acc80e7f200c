// The questions that a work-item asks about itself and its launch.
#include <map>

#include "frontend/builtins.h"

namespace cldrift::frontend {
namespace {

using ir::Query;

// The enqueued sizes differ from the others only in a last, smaller group, which no launch here has.
const std::map<std::string_view, Query> queries{
    {"get_global_id", Query::global_id},
    {"get_local_id", Query::local_id},
    {"get_group_id", Query::group_id},
    {"get_global_size", Query::global_size},
    {"get_local_size", Query::local_size},
    {"get_enqueued_local_size", Query::local_size},
    {"get_num_groups", Query::num_groups},
    {"get_global_offset", Query::global_offset},
    {"get_work_dim", Query::work_dim},
    {"get_sub_group_size", Query::sub_group_size},
    {"get_max_sub_group_size", Query::max_sub_group_size},
    {"get_num_sub_groups", Query::num_sub_groups},
    {"get_enqueued_num_sub_groups", Query::num_sub_groups},
    {"get_sub_group_id", Query::sub_group_id},
    {"get_sub_group_local_id", Query::sub_group_local_id},
};

ValueId linear_id(Builder& builder, Query id, Query size) {
  ValueId result = builder.constant(Type::i64, 0);
  for (unsigned d = 3; d-- > 0;) {
    ValueId along = builder.query(id, d);
    if (id == Query::global_id)
      along = builder.binary(Opcode::sub, along, builder.query(Query::global_offset, d));
    result = builder.binary(Opcode::add, builder.binary(Opcode::mul, result, builder.query(size, d)), along);
  }
  return result;
}

}  // namespace

ValueId local_linear_id(Builder& builder) { return linear_id(builder, Query::local_id, Query::local_size); }

ValueId local_linear_size(Builder& builder) {
  ValueId size = builder.query(Query::local_size, 0);
  for (unsigned d = 1; d < 3; ++d)
    size = builder.binary(Opcode::mul, size, builder.query(Query::local_size, d));
  return size;
}

Lowered lower_work_item(Builder& builder, const Call& call) {
  builder.kernel.asks_linear_id |= call.name.ends_with("_linear_id");
  if (call.name == "get_local_linear_id") return Lanes{local_linear_id(builder)};
  if (call.name == "get_global_linear_id")
    return Lanes{linear_id(builder, Query::global_id, Query::global_size)};
  const auto query = queries.find(call.name);
  if (query == queries.end()) return std::nullopt;
  return Lanes{builder.emit({.code = Opcode::query,
                             .type = call.type,
                             .args = call.args.empty() ? Lanes{} : call.args[0],
                             .mask = static_cast<std::uint8_t>(query->second)})};
}

}  // namespace cldrift::frontend
