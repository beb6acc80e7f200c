// The kinds of device, by the macros that their compilers define.
#pragma once

#include <array>
#include <optional>

#include "frontend/macro_log.h"
#include "frontend/options.h"

namespace cldrift::frontend {

inline constexpr const char* doubles_macro = "cl_khr_fp64";
inline constexpr const char* halves_macro = "cl_khr_fp16";
inline constexpr std::array vendors_doubles_macros{"cl_amd_fp64", "cl_APPLE_fp64_basic_ops"};

// Who decides what a name stands for, if the source and its options do not.
enum class Definer : std::uint8_t { language, host, device };
Definer definer_of(const MacroUse& use, const BuildOptions& options);
// Whether a word that is pasted, and is no macro here, is taken for one that a device may define.
bool looks_like_device_macro(std::string_view name);
// Whether the file enables the extension and never asks if it is there, so is only for devices that have it.
bool requires_extension(const MacroLog& log, const std::string& extension);

// Each vendor's, with the likeliest value of every macro.
std::vector<Device> vendors_devices();
// Empty if the macro is undefined there, and nothing if it is as Clang has it.
std::optional<std::string> value_on(const Device& device, const std::string& name);
// The vendor's extension that gives doubles to a device without the standard one, if there is any.
std::optional<std::string> vendors_doubles_on(const Device& device);
Doubles doubles_on(const Device& device);
// The extension for the type without which no device defines this macro, if there is one.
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
