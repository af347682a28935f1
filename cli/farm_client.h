#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "proto/farm.pb.h"
#include "wire/rpc.h"

namespace leakfarm {

// The CLI's end of the Farm service.
class FarmClient {
 public:
  // `address` is for messages.
  FarmClient(Channel channel, std::string address)
      : channel_(std::move(channel)), address_(std::move(address)) {}

  const Channel& channel() const { return channel_; }

  absl::StatusOr<v1::Job> Submit(const v1::JobSpec& spec) const;

  // Hands each event to `on_event` until the job ends. Fails unless the job finished.
  // `stop` cancels the job.
  absl::Status Follow(const std::string& job_id, const std::stop_token& stop,
                      const std::function<void(const v1::JobEvent&)>& on_event) const;

  absl::StatusOr<v1::ListAgentsResponse> ListAgents() const;

 private:
  absl::Status Explain(const grpc::Status& status) const;

  Channel channel_;
  std::string address_;
};

}  // namespace leakfarm
