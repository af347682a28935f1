#pragma once

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "grpcpp/support/channel_arguments.h"
#include "grpcpp/support/status.h"

namespace grpc {
class Channel;
class ServerBuilder;
}  // namespace grpc

namespace leakfarm {

using Channel = std::shared_ptr<grpc::Channel>;

inline constexpr char kDefaultFarmAddress[] = "127.0.0.1:7420";

// Both ends of a connection, set to agree: each notices a dead peer within 15 seconds.
grpc::ChannelArguments ClientArguments();
void ConfigureServer(grpc::ServerBuilder& builder);

// A channel to the coordinator at HOST:PORT. It connects on first use.
Channel Dial(const std::string& address);

absl::Status FromGrpc(const grpc::Status& status);
grpc::Status ToGrpc(const absl::Status& status);

}  // namespace leakfarm
