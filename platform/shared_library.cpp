#include "platform/shared_library.h"

#include <dlfcn.h>

namespace tosaref::platform {

SharedLibrary::SharedLibrary(const std::filesystem::path& path) {
  // A name without a slash would be looked for in the system's folders.
  if (void* handle = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL)) {
    handle_ = {handle, dlclose};
  } else {
    error_ = dlerror();
  }
}

void* SharedLibrary::find(const char* symbol) const { return dlsym(handle_.get(), symbol); }

}  // namespace tosaref::platform
