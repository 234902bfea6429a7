// The operands of the shape operators. Every result is an index into the witness of a Sketch.

#include "conformance/catalogue/draw.h"

namespace tosaref {

void draw_shape_operands(Sketch& sketch, const Geometry& geometry, Random& random) {
  const auto choose = [&](Index plain, Index least, Index most) {
    return geometry.is_plain ? plain : random.between(least, most);
  };
  const Index length = choose(3, 1, 6);
  Shape first(length);
  Shape second(length);
  for (Index i : range(length)) {
    switch (sketch.definition().operation) {
      case Operation::add:
        second[i] = choose(1, -60, 60);
        first[i] = choose(3, 0, Sketch::largest_entry) - second[i];
        break;
      case Operation::subtract:
        second[i] = choose(1, -60, 60);
        first[i] = choose(3, 0, Sketch::largest_entry) + second[i];
        break;
      case Operation::multiply:
        second[i] = choose(1, -11, 11);
        first[i] = choose(3, 0, 11) * (second[i] < 0 ? -1 : 1);
        break;
      case Operation::divide:
        // Half of them divide exactly.
        second[i] = choose(2, 1, 100);
        first[i] = second[i] * choose(1, 0, 100);
        if (choose(1, 0, 1) == 1) first[i] += choose(1, 0, second[i] - 1);
        break;
      case Operation::power: first[i] = choose(3, 0, 6); break;
      case Operation::logarithm:
        first[i] = Index{1} << choose(2, 0, 30);
        first[i] = std::max<Index>(first[i] + choose(0, -1, 1), 1);
        break;
      case Operation::test_equality:
        first[i] = second[i] = choose(3, 1, 9);
        if (sketch.attributes.allow_broadcast)
          (random.one_in(2) ? first : second)[i] = random.pick({Index{1}, first[i]});
        break;
      default:
        first[i] = choose(3, 0, Sketch::largest_entry);
        second[i] = choose(2, sketch.is(Operation::maximum) ? -60 : 0, Sketch::largest_entry);
    }
  }

  if (sketch.definition().takes_list()) {
    sketch.inputs.push_back(sketch.inputs.front());
    second.resize(choose(length, 1, length));
  }
  static_cast<Tensor&>(sketch.inputs[0]) = shape_of(first);
  if (sketch.definition().takes(Role::start)) {
    const Index size = choose(2, 1, length);
    Sketch::set(sketch["size"], {1}, {static_cast<double>(size)});
    Sketch::set(sketch["start"], {1}, {static_cast<double>(choose(0, 0, length - size))});
  } else if (sketch.inputs.size() == 2) {
    static_cast<Tensor&>(sketch.inputs[1]) = shape_of(second);
  }
}

}  // namespace tosaref
