#pragma once

#include <doctest/doctest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

namespace tosaref::testing {

/// Checks a RapidCheck property with a fixed seed, and reports its smallest counterexample.
template <class Property>
void check_property(Property property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = 5000;
  rc::detail::TestListenerAdapter silent;
  const auto result = rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata{},
                                                parameters, silent);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  CHECK_MESSAGE(result.template is<rc::detail::SuccessResult>(), message.str());
}

}  // namespace tosaref::testing
