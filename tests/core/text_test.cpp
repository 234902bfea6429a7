#include "core/text.h"

#include <cstring>

#include "tests/support/testing.h"

namespace tosaref {
namespace {

TEST_CASE("text: names are in the order of their numbers") {
  // The first nine are the example in the manual of strverscmp().
  const std::vector<std::string> names{"000", "00", "01", "010", "09",   "0",     "1",
                                       "9",   "10", "a2", "a10", "a10b", "a11.x", "b"};
  for (Index i : range(std::ssize(names))) {
    for (Index j : range(std::ssize(names))) CHECK(comes_before(names[i], names[j]) == (i < j));
  }
}

#ifdef __GLIBC__
TEST_CASE("text: the order of all short names is that of strverscmp") {
  std::vector<std::string> names{""};
  for (std::size_t i = 0; names[i].size() < 4; ++i) {
    for (const char letter : {'.', '0', '1', '9', 'a'}) names.push_back(names[i] + letter);
  }
  for (const std::string& a : names) {
    for (const std::string& b : names) {
      if (comes_before(a, b) != (strverscmp(a.c_str(), b.c_str()) < 0)) FAIL(a, " and ", b);
    }
  }
}
#endif

}  // namespace
}  // namespace tosaref
