// The kinds of device, by the macros that their compilers define.
#pragma once

#include <optional>

#include "frontend/macro_log.h"
#include "frontend/options.h"

namespace cldrift::frontend {

inline constexpr const char* doubles_macro = "cl_khr_fp64";
inline constexpr const char* halves_macro = "cl_khr_fp16";

// Who decides what a name stands for, if the source and its options do not.
enum class Definer : std::uint8_t { language, host, device };
Definer definer_of(const MacroUse& use, const BuildOptions& options);

// Each vendor's, with the likeliest value of every macro.
std::vector<Device> vendors_devices();
// Empty if the macro is undefined there, and nothing if it is as Clang has it.
std::optional<std::string> value_on(const Device& device, const std::string& name);
// The extension without which no device defines this macro, if there is one.
std::optional<std::string> extension_behind(std::string_view name);

struct MacroValue {
  std::string value;
  bool is_supposed = false;  // nothing rules it out, but no known device has it
};
// What another device of this kind may give to such a use.
std::vector<MacroValue> values_for(const MacroUse& use, const Device& device, const BuildOptions& options);

// The kind whose compiler alone knows this function or constant. Empty for other names.
std::string_view vendor_of(std::string_view name);

// A header that turns Clang's macros and declarations into the device's. Empty if they are the same.
std::string prelude_for(const Device& device, const BuildOptions& options);

}  // namespace cldrift::frontend
