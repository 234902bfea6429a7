#include "schema/tensor/npy_header.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/diagnostic.h"

namespace tosaref {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

constexpr Rule npy_format{Verdict::not_run, "npy.format",
                          "one plain array, as numpy.save writes it"};

/// Reads the header's Python dictionary from left to right.
class DictionaryReader {
 public:
  explicit DictionaryReader(std::string_view text) : whole_(text), rest_(text) {}

  bool take(std::string_view token) {
    skip_spaces();
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse();
  }

  std::string_view string() {
    const char quote_mark = take("\"") ? '"' : (expect("'"), '\'');
    const std::size_t length = rest_.find(quote_mark);
    if (length == std::string_view::npos) refuse();
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return text;
  }

  bool boolean() { return take("True") || (expect("False"), false); }

  Shape tuple() {
    Shape shape;
    expect("(");
    while (!take(")")) {
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), shape.emplace_back());
      if (error != std::errc() || shape.back() < 0) refuse();
      rest_.remove_prefix(end - rest_.data());
      take("L");  // Python 2's long integers
      take(",");
    }
    return shape;
  }

  [[noreturn]] void refuse() const {
    const std::string_view shown = whole_.substr(0, whole_.find_last_not_of(" \n") + 1);
    fail(npy_format, "a header that is damaged or describes a structured array: {}",
         printable(shown));
  }

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  std::string_view whole_;
  std::string_view rest_;
};

void split_descr(NpyHeader& header) {
  std::string_view text = header.descr;
  header.big_endian = text.starts_with('>');
  if (text.find_first_of("<>|=") == 0) text.remove_prefix(1);
  if (text.size() != 2 || std::string_view("1248").find(text[1]) == std::string_view::npos) return;
  header.kind = text[0];
  header.item_size = text[1] - '0';
}

}  // namespace

NpyHeader parse_npy_header(std::string_view file) {
  if (file.empty()) fail(npy_format, "an empty file");
  if (file.starts_with("PK")) fail(npy_format, "a zip archive, such as numpy.savez writes");
  if (!file.starts_with(magic)) fail(npy_format, "a file that does not start as a .npy file does");

  const std::size_t length_offset = magic.size() + 2;
  const int version = file.size() > magic.size() ? file[magic.size()] : 1;
  if (version < 1 || version > 3) fail(npy_format, "version {} of the .npy format", version);
  const std::size_t text_offset = length_offset + (version == 1 ? 2 : 4);
  std::uint32_t length = 0;
  if (file.size() >= text_offset) {
    std::memcpy(&length, &file[length_offset], text_offset - length_offset);
  }
  if (file.size() < text_offset + length) fail(npy_format, "a file that ends within its header");

  NpyHeader header{.data_offset = static_cast<Index>(text_offset + length)};
  bool has_shape = false;
  DictionaryReader reader(file.substr(text_offset, length));
  reader.expect("{");
  while (!reader.take("}")) {
    const std::string_view key = reader.string();
    reader.expect(":");
    if (key == "descr") {
      header.descr = reader.string();
    } else if (key == "fortran_order") {
      header.fortran_order = reader.boolean();
    } else if (key == "shape") {
      header.shape = reader.tuple();
      has_shape = true;
    } else {
      reader.refuse();
    }
    reader.take(",");
  }
  if (header.descr.empty() || !has_shape) reader.refuse();
  split_descr(header);
  return header;
}

std::string make_npy_header(std::string_view descr, const Shape& shape) {
  std::string sizes;
  for (Index size : shape) sizes += fmt::format("{}{}", sizes.empty() ? "" : ", ", size);
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 descr, sizes, shape.rank() == 1 ? "," : "");
  constexpr Index prefix_size = magic.size() + 4;
  const Index total = std::max<Index>(128, round_up(prefix_size + std::ssize(text) + 1, 64));
  const Index length = total - prefix_size;
  text.resize(length - 1, ' ');
  const std::string version_and_length{1, 0, static_cast<char>(length),
                                       static_cast<char>(length >> 8)};
  return std::string(magic) + version_and_length + text + '\n';
}

}  // namespace tosaref
