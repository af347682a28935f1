#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "agent/site/site.h"
#include "agent/slot.h"
#include "proto/job.pb.h"
#include "wire/rpc.h"

namespace leakfarm {

struct AgentOptions {
  std::string name;
  // Empty takes the best Chrome on PATH.
  std::string chrome_program;
  // It offers those of these that work here.
  std::vector<v1::Mode> modes;
  // The setting of the Chrome that it starts ahead of the first run.
  v1::V8Setting v8 = v1::V8_SETTING_EXACT;
  int slots = 1;
  bool allow_commands = false;
  LocalFolders local_folders;
};

// Takes leases from a coordinator and measures them. Nothing that it starts outlives it.
class Agent {
 public:
  // Starts Chrome in each mode, so that it offers only what works. Fails if none does.
  static absl::StatusOr<std::unique_ptr<Agent>> Create(AgentOptions options,
                                                       const std::stop_token& stop);

  // Works until `stop`, and dials again whenever the connection breaks. Calls `on_attached` each
  // time that the coordinator has accepted it.
  void Work(const Channel& channel, const std::stop_token& stop,
            const std::function<void()>& on_attached);

  const v1::Agent& description() const { return description_; }

 private:
  explicit Agent(AgentOptions options);

  const AgentOptions options_;
  v1::Agent description_;
  std::vector<std::unique_ptr<Slot>> slots_;
};

}  // namespace leakfarm
