#pragma once

#include <memory>
#include <stop_token>
#include <thread>

#include "absl/status/statusor.h"
#include "agent/agent.h"
#include "agent/process/scratch_folder.h"
#include "coordinator/coordinator.h"

namespace leakfarm {

// A coordinator and an agent inside this process. They speak gRPC as on any farm, with no socket.
class EmbeddedFarm {
 public:
  // Returns when the agent has attached.
  static absl::StatusOr<std::unique_ptr<EmbeddedFarm>> Start(AgentOptions options,
                                                             const std::stop_token& stop);

  const Channel& channel() const { return channel_; }

 private:
  EmbeddedFarm() = default;

  // Destroyed from the bottom up.
  std::unique_ptr<ScratchFolder> scratch_;
  std::unique_ptr<Coordinator> coordinator_;
  Channel channel_;
  std::unique_ptr<Agent> agent_;
  std::jthread agent_thread_;
};

}  // namespace leakfarm
