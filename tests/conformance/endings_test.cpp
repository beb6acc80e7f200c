// The executor notices each way in which a run can go wrong, and has a meaning for every standard built-in.
#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "tests/support/execution.h"

namespace cldrift::tests {
namespace {

// Two groups of four work-items. `data` holds 0 to 7, and `scratch` has room for four.
std::string ending_of(const std::string& body) {
  const fp_models::Model model = model_of(
      "void wait(cl_mem_fence_flags a, cl_mem_fence_flags b) { barrier(a | b); }\n"
      "kernel void k(global int* data, global int* out, local int* scratch) {\n"
      "const int id = get_global_id(0), lid = get_local_id(0);\n" +
          body + "\n}",
      {"-cl-std=CL2.0"});
  const ir::Launch launch = launch_of(8, 4, {argument_of<int>({0, 1, 2, 3, 4, 5, 6, 7}), {{}, 32}, {{}, 16}});
  return Execution(model, launch, {.limits = {.steps = 20'000}}).ending();
}

TEST_CASE("the executor notices bad addresses") {
  CHECK(ending_of("out[id] = data[7 - id];") == "cleanly");
  CHECK(ending_of("out[id] = data[id + 1];") == "out-of-bounds");
  CHECK(ending_of("out[id - 1] = 1;") == "before-buffer");
  CHECK(ending_of("out[id] = data[(long)id << 46];") == "out-of-bounds");
  CHECK(ending_of("out[id] = vload3(2, data).z;") == "out-of-bounds");
  CHECK(ending_of("scratch[id] = 1;") == "out-of-bounds");
  CHECK(ending_of("out[id] = ((global int2*)(data + 2))->y;") == "cleanly");
  CHECK(ending_of("int2 two = *(global int2*)(data + 1); out[id] = two.x + two.y;") == "misaligned");
  CHECK(ending_of("out[id] = vload2(0, data + 1).y;") == "cleanly");
  CHECK(ending_of("out[id] = vloada_half4(0, (global half*)(data + 1)).x;") == "misaligned");
  CHECK(ending_of("out[id] = *(id < 7 ? data : 0);") == "out-of-bounds");
  CHECK(ending_of("int a[8] = {0}; out[id] = a[data[id]];") == "cleanly");
  CHECK(ending_of("int a[7] = {0}; out[id] = a[data[id]];") == "overrun");
  CHECK(ending_of("local int a[3]; a[lid] = 1;") == "overrun");
  CHECK(ending_of("constant int a[2] = {1, 2}; out[id] = a[lid];") == "overrun");
}

TEST_CASE("the executor notices when an unset value decides something") {
  CHECK(ending_of("int x; if (id < 8) x = 1; if (x) out[id] = 1;") == "cleanly");
  CHECK(ending_of("int x; if (id < 7) x = 1; if (x) out[id] = 1;") == "uninitialised");
  CHECK(ending_of("int a[100]; a[id] = 0; out[id] = data[a[0]];") == "uninitialised");
  CHECK(ending_of("if (scratch[lid] > 0) out[id] = 1;") == "uninitialised");
  CHECK(ending_of("if (id < 4) scratch[lid] = 1; if (scratch[lid]) out[id] = 1;") == "uninitialised");
  CHECK(ending_of("if (8 / data[id]) out[id] = 1;") == "uninitialised");
  const std::string half_set = "union { int whole; short parts[2]; } u; u.parts[0] = id;";
  CHECK(ending_of(half_set + "if (u.whole & 0xffff) out[id] = 1;") == "cleanly");
  CHECK(ending_of(half_set + "if (u.whole << 16) out[id] = 1;") == "cleanly");
  CHECK(ending_of(half_set + "if (u.whole & 0x10000) out[id] = 1;") == "uninitialised");
  CHECK(ending_of(half_set + "if ((uint)u.whole >> 9 & 0xff) out[id] = 1;") == "uninitialised");
  CHECK(ending_of(half_set + "if (u.parts[1]) out[id] = 1;") == "uninitialised");
}

TEST_CASE("the executor notices races") {
  CHECK(ending_of("out[0] = id + 1;") == "race");
  CHECK(ending_of("data[id] = data[id ^ 1] + 5;") == "race");
  CHECK(ending_of("out[0] += 1;") == "race");
  CHECK(ending_of("atomic_inc(out);") == "cleanly");
  CHECK(ending_of("((global char*)out)[id] = 1;") == "cleanly");
  const auto around = [](const char* between) {
    return ending_of(fmt::format("scratch[lid] = id + 1; {}; out[id] = scratch[lid ^ 1];", between));
  };
  CHECK(around("barrier(CLK_LOCAL_MEM_FENCE)") == "cleanly");
  CHECK(around("wait(CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE)") == "cleanly");
  CHECK(around("barrier(CLK_GLOBAL_MEM_FENCE)") == "race");
  CHECK(around("mem_fence(CLK_LOCAL_MEM_FENCE)") == "race");
  CHECK(ending_of("data[id] = 9; barrier(CLK_GLOBAL_MEM_FENCE); out[id] = data[id ^ 1];") == "cleanly");
  CHECK(ending_of("data[id] = 9; barrier(CLK_GLOBAL_MEM_FENCE); out[id] = data[id ^ 4];") == "race");
}

TEST_CASE("the executor notices barrier divergence") {
  CHECK(ending_of("if (id < 4) barrier(CLK_LOCAL_MEM_FENCE);") == "cleanly");
  CHECK(ending_of("if (id < 5) barrier(CLK_LOCAL_MEM_FENCE);") == "barrier-divergence");
  CHECK(ending_of("if (lid) barrier(CLK_LOCAL_MEM_FENCE); else barrier(CLK_LOCAL_MEM_FENCE);") ==
        "barrier-divergence");
  CHECK(ending_of("for (int i = 0; i <= lid; ++i) barrier(CLK_LOCAL_MEM_FENCE);") == "barrier-divergence");
  CHECK(ending_of("if (lid) out[id] = work_group_reduce_add(id);") == "barrier-divergence");
  CHECK(ending_of("if (lid) out[id] = sub_group_reduce_add(id);") == "barrier-divergence");
}

TEST_CASE("the executor tells a hang from a long run") {
  CHECK(ending_of("float x = 0x1p24f; while (x < 0x1p25f) x += 1; out[id] = x;") == "hang");
  CHECK(ending_of("int x = id; while (x != 9) x ^= 1; out[id] = x;") == "hang");
  CHECK(ending_of("float x = 0; while (x < 0x1p23f) x += 1; out[id] = x;") == "steps-spent");
  CHECK(ending_of("while (out[id] < 1000000) ++out[id];") == "steps-spent");
  CHECK(ending_of("if (id == 7) atomic_inc(out); while (atomic_add(out, 0) == 0) {}") == "steps-spent");
}

TEST_CASE("every family of built-ins is supported") {
  const std::string path = CLDRIFT_SOURCE_DIR "/tests/conformance/every_builtin.cl";
  const std::string version = GENERATE("-cl-std=CL2.0", "-cl-std=CL3.0");
  const std::vector<fp_models::Model> models = models_of({path, read_file(path)}, {version});
  CHECK(models.size() == 5);
  Words missing;
  for (const fp_models::Model& model : models)
    for (const ir::Op& op : model.kernel.ops)
      if (op.code == ir::Opcode::unsupported) missing.push_back(op.name);
  CAPTURE(missing);
  CHECK(missing.empty());
  CHECK(ending_of("int elsewhere(int); out[id] = elsewhere(id);") == "unsupported");
}

}  // namespace
}  // namespace cldrift::tests
