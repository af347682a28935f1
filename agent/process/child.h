#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "agent/process/descriptor.h"

namespace leakfarm {

// A small shell that leads a new process group. If this process dies, even of SIGKILL, the shell
// ends the group and removes `folder`, if one is given.
class Watchdog {
 public:
  static absl::StatusOr<std::unique_ptr<Watchdog>> Start(const std::filesystem::path& folder = {});
  // Ends the shell alone.
  ~Watchdog();

  pid_t group() const { return pid_; }

 private:
  Watchdog(pid_t pid, Descriptor lifeline) : pid_(pid), lifeline_(std::move(lifeline)) {}

  const pid_t pid_;
  const Descriptor lifeline_;
};

struct Command {
  // The program is looked up on PATH.
  std::vector<std::string> arguments;
  // Where it runs; empty for here.
  std::filesystem::path folder;
  // Added to this process's environment.
  std::map<std::string, std::string> environment;
  // The file that takes its standard output and error.
  std::filesystem::path output = "/dev/null";
  // The child's descriptors, each a copy of one of ours.
  std::map<int, int> descriptors;
  // How long it gets between SIGTERM and SIGKILL.
  absl::Duration grace;
};

// A running program. Neither it nor its descendants outlive this object or this process, unless
// they leave their process group. Not thread-safe.
class Child {
 public:
  // Fails with Unavailable.
  static absl::StatusOr<std::unique_ptr<Child>> Start(const Command& command);
  // Returns when the whole group is gone.
  ~Child();

  pid_t pid() const { return pid_; }
  // The exit code as a shell gives it (128 + N for signal N), or nothing while it runs.
  std::optional<int> ExitCode();

 private:
  Child(std::unique_ptr<Watchdog> watchdog, pid_t pid, absl::Duration grace)
      : watchdog_(std::move(watchdog)), pid_(pid), grace_(grace) {}

  std::unique_ptr<Watchdog> watchdog_;
  const pid_t pid_;
  const absl::Duration grace_;
  std::optional<int> exit_code_;
};

// Runs a program to its end and returns its standard output; nothing if it failed.
std::optional<std::string> OutputOf(Command command);

}  // namespace leakfarm
