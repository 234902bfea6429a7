#pragma once

//

#include <cerrno>
#include <system_error>

namespace tosaref::platform {

/// Throws errno as a std::system_error unless the call has succeeded.
inline void require_success(bool has_succeeded, const char* call) {
  if (!has_succeeded) throw std::system_error(errno, std::generic_category(), call);
}

}  // namespace tosaref::platform
