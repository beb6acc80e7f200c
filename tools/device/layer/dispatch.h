// The two tables of an OpenCL layer: the functions below it, and those that it offers.
#pragma once

#include <array>
#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

#include <CL/cl_layer.h>

namespace cldrift::layer {

using Table = cl_icd_dispatch;
using Events = std::vector<cl_event>;
using Region = std::array<std::size_t, 3>;

// A layer's functions have no context, and may be called while the process exits. So nothing is destroyed.
template <class State>
State& the() {
  static auto* const state = new State;
  return *state;
}

struct Tables {
  Table next{};
  Table own{};
  std::mutex mutex;
};
inline const Table& next() { return the<Tables>().next; }
inline Table& own() { return the<Tables>().own; }
// Guards what is known of programs, kernels and memory. The driver calls back, so it is never called under
// it.
inline std::scoped_lock<std::mutex> locked() { return std::scoped_lock(the<Tables>().mutex); }

// Replaces a function by one that passes the call on, and then shows `Observer` the result and the arguments.
// Several may watch one function.
template <auto Member, class Observer>
void after(Observer /*observer*/) {
  static const auto inner = own().*Member;
  own().*Member = [](auto... args) {
    const auto result = inner(args...);
    Observer()(result, args...);
    return result;
  };
}

// The arguments are those of a clGet...Info function, up to the name of the property.
template <class Value, class Get, class... Args>
Value info(Get get, Args... args) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
  get(args..., sizeof(Value), static_cast<void*>(&value), nullptr);
  return value;
}

template <class Element, class Get, class... Args>
std::vector<Element> list_info(Get get, Args... args) {
  std::size_t size = 0;
  if (get(args..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::vector<Element> list(size / sizeof(Element));  // NOLINT(bugprone-sizeof-expression)
  get(args..., size, static_cast<void*>(list.data()), nullptr);
  return list;
}

template <class Get, class... Args>
std::string text_info(Get get, Args... args) {
  std::vector<char> text = list_info<char>(get, args...);
  text.push_back('\0');
  return text.data();
}

inline const cl_event* first_of(const Events& events) { return events.empty() ? nullptr : events.data(); }
inline cl_uint count_of(const Events& events) { return static_cast<cl_uint>(events.size()); }

// Empty if it is not set.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// As "16x16".
inline std::string joined(const std::size_t* sizes, cl_uint count) {
  std::string text;
  for (cl_uint d = 0; d < count && sizes != nullptr; ++d)
    text.append(d > 0 ? "x" : "").append(std::to_string(sizes[d]));
  return text;
}

}  // namespace cldrift::layer
