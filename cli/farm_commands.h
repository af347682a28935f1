#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

#include "agent/agent.h"
#include "cli/exit_code.h"
#include "coordinator/coordinator.h"

namespace leakfarm {

// `leakfarm coordinator` and `leakfarm agent`, which run until `stop`.
ExitCode RunCoordinator(CoordinatorOptions options, const std::filesystem::path& data,
                        const std::stop_token& stop);
ExitCode RunAgent(const AgentOptions& options, const std::string& farm,
                  const std::stop_token& stop);

// `leakfarm agents`.
ExitCode ListAgents(const std::string& farm, bool json);

}  // namespace leakfarm
