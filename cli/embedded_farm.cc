#include "cli/embedded_farm.h"

#include <future>

#include "absl/synchronization/notification.h"
#include "proto/status_macros.h"

namespace leakfarm {

absl::StatusOr<std::unique_ptr<EmbeddedFarm>> EmbeddedFarm::Start(AgentOptions options,
                                                                  const std::stop_token& stop) {
  // Chrome takes longest to start, so the coordinator starts meanwhile.
  auto agent = std::async(std::launch::async, Agent::Create, std::move(options), stop);
  std::unique_ptr<EmbeddedFarm> farm(new EmbeddedFarm);
  ASSIGN_OR_RETURN(farm->scratch_, ScratchFolder::Create());
  ASSIGN_OR_RETURN(farm->coordinator_, Coordinator::Start({.blobs = farm->scratch_->path()}));
  farm->channel_ = farm->coordinator_->InProcessChannel();
  ASSIGN_OR_RETURN(farm->agent_, agent.get());

  const auto attached = std::make_shared<absl::Notification>();
  farm->agent_thread_ = std::jthread([self = farm.get(), attached](const std::stop_token& quit) {
    self->agent_->Work(self->channel_, quit, [&] {
      if (!attached->HasBeenNotified()) attached->Notify();
    });
  });
  attached->WaitForNotification();
  return farm;
}

}  // namespace leakfarm
