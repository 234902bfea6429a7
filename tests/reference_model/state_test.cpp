// Variables and loops share memory where they can. No result may show it.

#include <set>

#include "core/random.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum Op;

TensorType table() { return {DType::Fp32, {1, 40, 2}}; }
TensorType index_type() { return {DType::Int32, {1, 1}}; }

Tensor index_of(double row) { return tensor_of(index_type(), {row}); }

ValueId scatter(RegionBuilder& region, ValueId values, ValueId index, double number) {
  const ValueId row = region.constant(tensor_of({DType::Fp32, {1, 1, 2}}, {number}));
  return region.add(SCATTER, {values, index, row}, table());
}

/// Passes a counter and the list through a body three times. The counter is an index too.
std::vector<ValueId> add_loop(
    RegionBuilder& main, Graph& graph, std::vector<ValueId> list,
    const std::function<void(RegionBuilder&, std::vector<ValueId>&)>& fill) {
  Attributes names;
  RegionBuilder test(names.cond_graph = fmt::format("test{}", graph.regions.size()));
  RegionBuilder body(names.body_graph = fmt::format("body{}", graph.regions.size()));
  list.insert(list.begin(), main.constant(index_of(0)));
  std::vector<ValueId> carried;
  std::vector<ValueId> results;
  for (const ValueId id : list) {
    test.input(main.type(id));
    carried.push_back(body.input(main.type(id)));
    results.push_back(main.declare(main.type(id)));
  }
  test.output(test.add(GREATER, {test.constant(index_of(3)), 0}, {DType::Bool, {1, 1}}));
  fill(body, carried);
  carried[0] = body.add(ADD, {carried[0], body.constant(index_of(1))}, index_type());
  for (const ValueId id : carried) body.output(id);
  main.connect(WHILE_LOOP, list, results, names);
  graph.regions.insert(graph.regions.end(), {test.region, body.region});
  return {results.begin() + 1, results.end()};
}

/// Reads, updates and writes of two variables, in any order.
void add_accesses(RegionBuilder& region, std::vector<ValueId>& tables, ValueId index,
                  Random& random, Graph* graph) {
  const std::array variables{region.variable("a", table(), tensor_of(table(), {1}).data),
                             region.variable("b", table(), tensor_of(table(), {2}).data)};
  for (Index left = random.between(1, 8); left > 0; --left) {
    const ValueId variable = variables[random.one_in(4) ? 1 : 0];
    const auto some = [&] { return random.one_in(3) ? random.pick(tables) : tables.back(); };
    const auto update = [&](ValueId values) {
      const auto number = static_cast<double>(random.between(3, 99));
      return scatter(region, values,
                     random.one_in(3) ? index : region.constant(index_of(std::fmod(number, 5))),
                     number);
    };
    switch (random.between(0, graph != nullptr ? 7 : 6)) {
      case 0: tables.push_back(region.add(VARIABLE_READ, {variable}, table())); break;
      case 1: region.connect(VARIABLE_WRITE, {some()}, {variable}); break;
      case 2: tables.push_back(update(some())); break;
      case 3:
        tables.push_back(region.add(ADD, {some(), random.one_in(4) ? variable : some()}, table()));
        break;
      case 4: tables.push_back(region.add(IDENTITY, {some()}, table())); break;
      case 5:
      case 6:
        tables.push_back(region.add(VARIABLE_READ, {variable}, table()));
        tables.push_back(update(tables.back()));
        if (random.one_in(4)) tables.push_back(region.add(VARIABLE_READ, {variable}, table()));
        region.connect(VARIABLE_WRITE, {some()}, {variable});
        break;
      default:
        for (const ValueId id : add_loop(region, *graph, {some(), some()},
                                         [&](RegionBuilder&body, std::vector<ValueId>&list) {
                                           std::vector own{list[1], list[2]};
                                           add_accesses(body, own, list[0], random, nullptr);
                                           for (Index i : {1, 2})
                                             list[i] =
                                                 random.one_in(3) ? list[i] : random.pick(own);
                                         }))
          tables.push_back(id);
    }
  }
}

std::vector<Exactly> variables_of(const Session& session) {
  return {session.variable("a"), session.variable("b")};
}

TEST_CASE("state: random accesses agree with the plain loops, and a failed run changes nothing") {
  Index failures = 0;
  for (Index trial : range(2000)) {
    INFO("trial ", trial);
    Random random(trial);
    Graph graph{.regions = {{}}};
    RegionBuilder main;
    const ValueId index = main.input(index_type());
    std::vector tables{main.constant(tensor_of(table(), {7, 8, 9}))};
    add_accesses(main, tables, index, random, &graph);
    main.output(scatter(main, random.pick(tables), main.input(index_type()), 0));
    main.output(random.pick(tables));
    graph.regions.front() = main.region;

    Session plain(Model(graph, {.engine = Engine::reference}));
    Session fast{Model(graph)};
    for (Index left = 4; left > 0; --left) {
      const std::vector inputs{index_of(random.pick({0.0, 1.0, 2.0, 40.0})),
                               index_of(random.pick({0.0, 1.0, -1.0}))};
      const std::vector<Exactly> before = variables_of(fast);
      std::vector<Exactly> expected;
      std::vector<Exactly> found;
      const auto run_on = [&](Session& session, std::vector<Exactly>& results) {
        return rules_broken_by([&] {
          for (const Tensor& each : session.run(inputs)) results.emplace_back(each);
        });
      };
      CHECK(run_on(fast, found) == run_on(plain, expected));
      CHECK(found == expected);
      CHECK(variables_of(fast) == variables_of(plain));
      if (!found.empty()) continue;
      CHECK(variables_of(fast) == before);
      ++failures;
    }
  }
  CHECK(failures > 2000);
  CHECK(failures < 6000);
}

TEST_CASE("state: a SCATTER updates a variable, and what a loop carries, where they are") {
  Graph graph{.regions = {{}}};
  RegionBuilder main;
  const ValueId cache = main.variable("cache", table(), tensor_of(table(), {1}).data);
  const ValueId updated =
      scatter(main, main.add(VARIABLE_READ, {cache}, table()), main.input(index_type()), 5);
  main.connect(VARIABLE_WRITE, {updated}, {cache});
  const ValueId twice = main.add(ADD, {updated, updated}, table());
  main.output(add_loop(main, graph, {twice}, [](RegionBuilder& body, std::vector<ValueId>& list) {
                list[1] = scatter(body, list[1], list[0], 6);
              }).front());
  graph.regions.front() = main.region;

  Session session{Model(graph)};
  std::set<const std::byte*> places_of_cache;
  Index in_place = 0;
  const Observer watch = [&](const FinishedStep& step) {
    const Node& node = step.region.nodes[step.nodes.back()];
    if (node.op == VARIABLE_WRITE) places_of_cache.insert(step.addresses[cache]);
    if (node.op == SCATTER && step.addresses[node.inputs[0]] == step.addresses[node.outputs[0]])
      ++in_place;
  };
  session.run(std::vector{index_of(3)}, watch);
  const Numbers result = numbers_of(session.run(std::vector{index_of(5)}, watch).front());
  CHECK(Numbers(result.begin(), result.begin() + 13) ==
        Numbers{6, 6, 6, 6, 6, 6, 10, 10, 2, 2, 10, 10, 2});
  CHECK(places_of_cache.size() == 1);
  CHECK(in_place == 2 * (1 + 3));
}

TEST_CASE("state: a result's memory is used again only once the caller has let go of it") {
  RegionBuilder main;
  main.output(main.add(ABS, {main.input(index_type())}, index_type()));
  Session session{Model(graph_of(main))};
  const Tensor first = session.run(std::vector{index_of(-1)}).front();
  const std::byte* second = session.run(std::vector{index_of(-2)}).front().data.data();
  const Tensor third = session.run(std::vector{index_of(-3)}).front();
  CHECK(third.data.data() == second);
  CHECK(Exactly(first) == are({1}));
  CHECK(Exactly(third) == are({3}));
}

TEST_CASE("state: shapes that come again are not planned again") {
  RegionBuilder main;
  const TensorType any_list{DType::Int32, {-1}};
  main.output(main.add(ABS, {main.input(any_list)}, any_list));
  Session session{Model(graph_of(main))};
  std::set<const Region*> plans;
  for (Index turn : range(12)) {
    const Numbers values(1 + turn % 3, -2);
    const auto outputs = session.run(std::vector{list(DType::Int32, values)},
                                     [&](const FinishedStep& step) { plans.insert(&step.region); });
    CHECK(Exactly(outputs[0]) == are(Numbers(values.size(), 2)));
    CHECK(std::ssize(plans) == std::min<Index>(turn + 1, 3));
  }
}

}  // namespace
}  // namespace tosaref::testing
