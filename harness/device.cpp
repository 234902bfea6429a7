#include "harness/device.h"

#include <algorithm>

#include "harness/adapter_pool.h"
#include "harness/device_command.h"

namespace tosaref {
namespace {

Json request_for(const DeviceJob& job) {
  namespace fs = std::filesystem;
  const Features offered = implied_by(job.needs) | job.needs;
  return {
      {"descriptor", fs::absolute(job.descriptor)},
      {"output_dir", fs::absolute(job.output_dir)},
      {"folder", fs::absolute(job.repeat_dir)},
      {"version", needs_draft(offered) ? "1.1" : "1.0"},
      {"profiles", names_of((offered & any_profile).empty() ? any_profile : offered & any_profile)},
      {"extensions", names_of(offered & all_extensions)},
      {"level", job.level.name}};
}

DeviceOutcome outcome_in(const Json& reply) {
  struct Meaning {
    std::string_view word;
    DeviceOutcome::Kind kind;
    const char* ending;
  };
  static constexpr auto meanings = std::to_array<Meaning>(
      {{"ran", DeviceOutcome::ran, "ran"},
       {"refused", DeviceOutcome::refused, "refused the graph in its verifier"},
       {"unsupported", DeviceOutcome::unsupported, "lacks something that the graph needs"},
       {"error", DeviceOutcome::error, "gave an error at run time"},
       {"crash", DeviceOutcome::crash, "crashed at run time"},
       {"compiler_error", DeviceOutcome::compiler_error, "gave an error in its compiler"},
       {"compiler_crash", DeviceOutcome::compiler_crash, "crashed in its compiler"},
       {"timeout", DeviceOutcome::timeout, "did not finish within --timeout"},
       {"adapter_fault", DeviceOutcome::adapter_fault, "has an adapter that failed"}});
  const auto* found = std::ranges::find(meanings, reply.value("outcome", ""), &Meaning::word);
  const Meaning& meaning = found == meanings.end() ? meanings.back() : *found;
  return {meaning.kind, meaning.ending, reply.value("output", ""), reply.value("gist", "")};
}

}  // namespace

Device Device::of_command(std::string command) {
  Device device;
  device.name_ = std::move(command);
  return device;
}

Device Device::of_target(const std::string& target, const std::string& flags, Patience patience) {
  Device device;
  device.adapters_ = std::make_shared<AdapterPool>(target, flags, patience);
  device.name_ = fmt::format("{}{}{} ({})", target, flags.empty() ? "" : " ", flags,
                             device.adapters_->versions);
  return device;
}

DeviceOutcome Device::run(const DeviceJob& job, Patience patience) const {
  return is_target() ? outcome_in(adapters_->ask(request_for(job), patience))
                     : run_command(name_, job, patience);
}

LitTest Device::lit_test(const DeviceJob& job, const Json& evidence, Patience patience) const {
  if (!is_target()) return {};
  Json request = request_for(job);
  request["evidence"] = evidence;
  const Json reply = adapters_->ask(request, patience);
  return {reply.value("commands", std::vector<std::string>()), reply.value("text", "")};
}

}  // namespace tosaref
