// Where a call in a host goes: to functions of its own file, or to those of others.
#pragma once

#include "frontend/embedded/strings.h"
#include "frontend/embedded/syntax.h"

namespace cldrift::frontend::embedded {

struct Call {
  std::size_t first = 0;  // the token that starts its callee
  std::string_view name;
  std::vector<std::size_t> readers;  // of the argument, in functions of this file
  bool is_answered_here = false;     // one of those takes the argument
  std::vector<Outlet> outlets;       // to functions that other files may define
  bool is_opaque = false;  // code of this file that is not followed gets the argument, as a macro's does
};

// For the argument at `position` within the bracket `open`.
Call call_at(std::size_t open, std::size_t position, const Syntax& code);

// As in `print(text, file=buffer)`, and in `fputs(text, stream)` where streams write into memory.
bool prints_into_a_stream(std::size_t open, const Syntax& code);

// As in `Solver solver(text)`, and in a constructor's `: Base(text)`.
bool is_constructed(std::size_t name, const Syntax& code);

// A Python function or class by the name and module that it is imported from.
Outlet as_imported(std::string_view name, const Syntax& code);

}  // namespace cldrift::frontend::embedded
