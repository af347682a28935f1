#include "cli/farm_commands.h"

#include "absl/strings/str_join.h"
#include "absl/synchronization/notification.h"
#include "analysis/conditions.h"
#include "analysis/text.h"
#include "cli/farm_client.h"
#include "cli/json.h"
#include "spdlog/sinks/stdout_sinks.h"
#include "spdlog/spdlog.h"

namespace leakfarm {
namespace {

void LogToStandardError(const char* service) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt(service));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %l %v");
}

std::string DescribeOffer(const v1::Agent& agent) {
  const auto format = [](std::string* out, const v1::Agent::Browser& browser) {
    *out += DescribeBrowser(browser.version(), browser.mode());
  };
  return absl::StrCat(Count(agent.slots(), "slot"), ", ",
                      absl::StrJoin(agent.browsers(), ", ", format),
                      agent.allows_commands() ? ", runs commands" : "");
}

}  // namespace

ExitCode RunCoordinator(CoordinatorOptions options, const std::filesystem::path& data,
                        const std::stop_token& stop) {
  LogToStandardError("coordinator");
  options.blobs = data / "blobs";
  if (options.store.empty()) options.store = data / "farm.db";
  const auto coordinator = Coordinator::Start(options);
  if (!coordinator.ok()) return ReportError(coordinator.status());
  spdlog::info("listening on {}, with metrics at http://{}/metrics and state in {}",
               (*coordinator)->address(), (*coordinator)->http_address(), options.store);
  absl::Notification stopped;
  const std::stop_callback notify(stop, [&] { stopped.Notify(); });
  stopped.WaitForNotification();
  return ExitCode::kPassed;
}

ExitCode RunAgent(const AgentOptions& options, const std::string& farm,
                  const std::stop_token& stop) {
  LogToStandardError("agent");
  const auto agent = Agent::Create(options, stop);
  if (!agent.ok()) return ReportError(agent.status());
  spdlog::info("dialling {} as {}: {}", farm, options.name, DescribeOffer((*agent)->description()));
  (*agent)->Work(Dial(farm), stop, [&] { spdlog::info("attached to {}", farm); });
  return ExitCode::kPassed;
}

ExitCode ListAgents(const std::string& farm, bool json) {
  const auto fleet = FarmClient(Dial(farm), farm).ListAgents();
  if (!fleet.ok()) return ReportError(fleet.status());
  if (json) {
    std::cout << ToJson(*fleet);
    return ExitCode::kPassed;
  }
  for (const v1::Agent& agent : fleet->agents())
    std::cout << agent.name() << ": " << DescribeOffer(agent) << "\n";
  if (fleet->agents().empty()) std::cout << "No agent is connected.\n";
  return ExitCode::kPassed;
}

}  // namespace leakfarm
