// What the launcher preloads into clangd. It keeps itself from clangd's children, and loads the plugin only
// into the Clang that the plugin was built for: any other would crash.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <dlfcn.h>
#include <unistd.h>

namespace {

constexpr int loader_descriptor = 9;

// A clangd that ran on without the plugin would make every kernel look clean.
[[noreturn]] void refuse(const char* why) {
  std::fprintf(stderr, "cldrift-clangd: error: cannot load the plugin: %s\n", why);
  _exit(2);
}

[[gnu::constructor]] void load() {
  const char* plugin = std::getenv("CLDRIFT_LOADER_PLUGIN");
  const char* preloaded = std::getenv("LD_PRELOAD");
  if (plugin == nullptr || preloaded == nullptr) return;
  if (const char* others = std::strchr(preloaded, ':'))
    setenv("LD_PRELOAD", others + 1, 1);
  else
    unsetenv("LD_PRELOAD");
  close(loader_descriptor);
  if (dlopen(CLDRIFT_CLANG_LIBRARY, RTLD_LAZY | RTLD_NOLOAD) == nullptr)
    refuse("this clangd does not use " CLDRIFT_CLANG_LIBRARY);
  if (dlopen(plugin, RTLD_NOW) == nullptr) refuse(dlerror());
  unsetenv("CLDRIFT_LOADER_PLUGIN");
}

}  // namespace
