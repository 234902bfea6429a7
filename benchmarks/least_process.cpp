// What no process that runs a graph can avoid: it starts, and has the pages of the graph's file.

#include <tuple>

#include "platform/files.h"

int main(int argc, char** argv) {
  const auto file = tosaref::platform::map_ordinary_file(argc == 2 ? argv[1] : "");
  if (!file) return 1;
  const volatile std::byte* bytes = file->data.get();
  constexpr std::int64_t page = 4096;
  for (std::int64_t offset = 0; offset < file->size; offset += page)
    std::ignore = std::to_integer<int>(bytes[offset]);
}
