// One output row of a bilinear RESIZE, with channels in the lanes.

#include "kernels/simd/floats.h"
#include "kernels/simd/target.h"

namespace tosaref::simd::TOSAREF_TARGET {
namespace {

/// term(elements, y weight, x weight) and add(sum, term) work on bits, and finish(sum) narrows
/// them.
template <class In, class Out, class Term, class Add, class Finish>
void interpolate_with(const ResizeJob& job, Term term, Add add, Finish finish) {
  const auto* image = reinterpret_cast<const In*>(job.image);
  const auto* end = reinterpret_cast<const In*>(job.image_end);
  const Index channels = job.channels;
  Out* output = reinterpret_cast<Out*>(job.output);
  // What is written past a pixel is overwritten by the next, so only the row's end needs care.
  const Out* const row_end = output + job.width * channels;
  for (Index x = 0; x < job.width; ++x, output += channels) {
    const Sample column = job.columns[x];
    for (Index c = 0; c < channels; c += lanes) {
      const auto corner = [&](int i, int j) {
        return term(load_before(image + job.row.offsets[i] + column.offsets[j] + c, end),
                    splat(job.row.weights[i]), splat(column.weights[j]));
      };
      const Ints sum = add(add(add(corner(0, 0), corner(0, 1)), corner(1, 0)), corner(1, 1));
      store_first(finish(sum), row_end - (output + c), output + c);
    }
  }
}

}  // namespace

void interpolate(const ResizeJob& job) {
  if (job.dtype == DType::Int8) {
    // The weights add up to at most 2^22, so no sum overflows.
    return interpolate_with<int8_t, int32_t>(
        job, [](Ints element, Ints y, Ints x) { return hn::Mul(element, hn::Mul(y, x)); },
        [](Ints a, Ints b) { return hn::Add(a, b); }, [](Ints sum) { return sum; });
  }
  with_format(job.dtype, [&]<class Format>(Format) {
    interpolate_with<typename Format::Bits, typename Format::Bits>(
        job,
        [](Ints element, Ints y, Ints x) {
          return bits_of(
              Format::round(hn::Mul(hn::Mul(Format::widen(element), floats_of(y)), floats_of(x))));
        },
        [](Ints a, Ints b) { return bits_of(Format::round(hn::Add(floats_of(a), floats_of(b)))); },
        [](Ints sum) { return Format::narrow(floats_of(sum)); });
  });
}

}  // namespace tosaref::simd::TOSAREF_TARGET
