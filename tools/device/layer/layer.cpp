// An OpenCL layer that watches what a program builds and launches. The environment says what for:
//
//   CLDRIFT_RECORDS  the file of a capture         CLDRIFT_KEEP       the kernel whose first launch it keeps
//   CLDRIFT_TRACE    the folder of a trace         CLDRIFT_TRACE_MIB  its limit
//   CLDRIFT_DEVICE   the device to run on          CLDRIFT_TRACE_ALL  also `const` arguments may be written
//                                                  CLDRIFT_STAND_INS  kernels to launch in place of the
//                                                  host's
#include <algorithm>
#include <cstring>

#include "capture.h"
#include "command_buffers.h"
#include "steering.h"
#include "trace.h"

namespace cldrift::layer {
namespace {

void start() {
  const std::string records = environment("CLDRIFT_RECORDS");
  const std::string trace = environment("CLDRIFT_TRACE");
  if (!records.empty() || !trace.empty()) {
    const bool traces = !trace.empty();
    watch_programs();
    watch_memory(traces);
    watch_launches(traces ? make_trace(trace) : make_capture(records), traces);
    watch_command_buffers();
  }
  if (const std::string device = environment("CLDRIFT_DEVICE"); !device.empty()) steer_to(device);
}

}  // namespace
}  // namespace cldrift::layer

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

__attribute__((visibility("default"))) cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t room,
                                                                         void* value, size_t* size) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && room < sizeof(version))) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &version, sizeof(version));
  if (size != nullptr) *size = sizeof(version);
  return CL_SUCCESS;
}

__attribute__((visibility("default"))) cl_int CL_API_CALL clInitLayer(cl_uint entries,
                                                                      const cl_icd_dispatch* target,
                                                                      cl_uint* own_entries,
                                                                      const cl_icd_dispatch** own_table) {
  using namespace cldrift::layer;
  *own_entries = std::min<cl_uint>(entries, sizeof(cl_icd_dispatch) / sizeof(void*));
  std::memcpy(&the<Tables>().next, target, *own_entries * sizeof(void*));
  own() = next();
  *own_table = &own();
  start();
  return CL_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming)
