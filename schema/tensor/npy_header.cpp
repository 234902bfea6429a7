#include "schema/tensor/npy_header.h"

#include <algorithm>
#include <array>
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

/// Turns numpy's other spellings of a type into the one that it writes, on 64-bit Linux.
std::string_view usual_spelling(std::string_view type) {
  constexpr auto spellings = std::to_array<std::array<std::string_view, 2>>(
      {{"b1", " ? bool bool_ "},
       {"i1", " b int8 byte "},
       {"u1", " B uint8 ubyte "},
       {"i2", " h int16 short "},
       {"u2", " H uint16 ushort "},
       {"i4", " i int32 intc "},
       {"u4", " I uint32 uintc "},
       {"i8", " l q p int64 int int_ intp long longlong "},
       {"u8", " L Q P uint64 uint uintp ulong ulonglong "},
       {"f2", " e float16 half "},
       {"f4", " f float32 single "},
       {"f8", " d float64 float double "}});
  const std::string word = " " + std::string(type) + " ";
  const auto* found = std::ranges::find_if(
      spellings, [&](const auto& each) { return each[1].find(word) != std::string_view::npos; });
  return found == spellings.end() || type.find(' ') != std::string_view::npos ? type
                                                                              : found->front();
}

void split_descr(NpyHeader& header) {
  std::string_view text = header.descr;
  header.big_endian = text.starts_with('>');
  const bool has_byte_order = text.find_first_of("<>") == 0;
  if (text.find_first_of("<>|=") == 0) text.remove_prefix(1);
  text = usual_spelling(text);
  if (text.size() != 2 || std::string_view("1248").find(text[1]) == std::string_view::npos) return;
  header.kind = text[0];
  header.item_size = text[1] - '0';
  header.is_of_ml_dtypes = header.kind == 'V' && has_byte_order && header.item_size <= 2;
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
