#include "events.h"

#include <map>
#include <set>

namespace cldrift::layer {
namespace {

struct Substitute {
  cl_event launch = nullptr;
  unsigned references = 1;  // the host's
};

struct Known {
  std::set<cl_event> open;
  std::map<cl_event, Substitute> substitutes;
};
Known& known() { return the<Known>(); }

cl_event behind(cl_event event) {
  const auto lock = locked();
  const auto found = known().substitutes.find(event);
  return found != known().substitutes.end() ? found->second.launch : event;
}

// Gives the launch's event once the host has let go of its substitute.
cl_event count(cl_event event, int change) {
  const auto lock = locked();
  const auto found = known().substitutes.find(event);
  if (found == known().substitutes.end()) return nullptr;
  found->second.references += change;
  return found->second.references > 0 ? nullptr : known().substitutes.extract(found).mapped().launch;
}

}  // namespace

// After a fault in a kernel, the question itself may fail.
cl_int status_of(cl_event event) {
  if (event == nullptr) return CL_INVALID_EVENT;
  cl_int status = CL_QUEUED;
  const cl_int asked =
      next().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, nullptr);
  return asked == CL_SUCCESS ? status : asked;
}

bool has_open_user_event() { return (locked(), !known().open.empty()); }

cl_event event_for_host(cl_event launch, cl_event last) {
  next().clRetainEvent(last);
  if (last == launch) return last;
  next().clRetainEvent(launch);
  (locked(), known().substitutes[last] = {launch});
  return last;
}

void watch_events() {
  after<&Table::clCreateUserEvent>([](cl_event event, auto...) {
    if (event != nullptr) (locked(), known().open.insert(event));
  });
  after<&Table::clSetUserEventStatus>([](cl_int status, cl_event event, auto) {
    if (status == CL_SUCCESS) (locked(), known().open.erase(event));
  });
  after<&Table::clRetainEvent>([](cl_int, cl_event event) { count(event, 1); });
  own().clReleaseEvent = [](cl_event event) {
    if (cl_event launch = count(event, -1)) next().clReleaseEvent(launch);
    return next().clReleaseEvent(event);
  };
  own().clGetEventProfilingInfo = [](cl_event event, auto... rest) {
    return next().clGetEventProfilingInfo(behind(event), rest...);
  };
  own().clGetEventInfo = [](cl_event event, cl_event_info name, auto... rest) {
    return next().clGetEventInfo(name == CL_EVENT_COMMAND_TYPE ? behind(event) : event, name, rest...);
  };
}

}  // namespace cldrift::layer
