#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>

#include "agent/process/child.h"
#include "proto/suite.pb.h"

namespace leakfarm {

struct CommandServer {
  std::unique_ptr<Child> process;
  // Without a final slash.
  std::string url;
};

// Runs a suite's `serve.command` in `folder`, and returns when it accepts connections.
absl::StatusOr<CommandServer> StartCommandServer(const v1::ServeCommand& command,
                                                 const std::filesystem::path& folder,
                                                 const std::filesystem::path& log,
                                                 const std::stop_token& stop);

}  // namespace leakfarm
