#include "agent/process/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "agent/process/watchdog_script.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

std::vector<std::string> EnvironmentWith(const std::map<std::string, std::string>& additions) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!additions.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : additions) entries.push_back(absl::StrCat(name, "=", value));
  return entries;
}

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Starts `command` in process group `group`, or in a new one for 0. gRPC's threads rule out fork.
absl::StatusOr<pid_t> Spawn(const Command& command, pid_t group) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const absl::Cleanup destroy = [&] {
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
  };

  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, command.output.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  int highest = STDERR_FILENO;
  for (const auto& [theirs, ours] : command.descriptors) {
    posix_spawn_file_actions_adddup2(&files, ours, theirs);
    highest = std::max(highest, theirs);
  }
  posix_spawn_file_actions_addclosefrom_np(&files, highest + 1);
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&files, command.folder.c_str());

  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> environment = EnvironmentWith(command.environment);
  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, arguments[0].c_str(), &files, &attributes,
                   NullTerminated(arguments).data(), NullTerminated(environment).data());
  if (error == 0) return pid;
  return absl::UnavailableError(
      absl::ErrnoToStatus(error, absl::StrCat("cannot start ", arguments[0])).message());
}

// Reaps the members of a process group. Returns whether they were all gone in time.
bool AwaitGroup(pid_t group, absl::Duration timeout) {
  const absl::Time deadline = absl::Now() + timeout;
  for (pid_t reaped = 0; (reaped = waitpid(-group, nullptr, WNOHANG)) >= 0;) {
    if (reaped > 0) continue;
    if (absl::Now() >= deadline) return false;
    absl::SleepFor(absl::Milliseconds(1));
  }
  return true;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Watchdog>> Watchdog::Start(const std::filesystem::path& folder) {
  ASSIGN_OR_RETURN(SocketPair lifeline, MakeSocketPair());
  ASSIGN_OR_RETURN(const pid_t pid,
                   Spawn({.arguments = {"/bin/sh", "-c", "eval \"$WATCHDOG\"", "watchdog", folder},
                          // Not an argument, which would fill `ps` with the script.
                          .environment = {{"WATCHDOG", kWatchdogScript}},
                          .descriptors = {{STDIN_FILENO, lifeline.theirs.get()}}},
                         0));
  return std::unique_ptr<Watchdog>(new Watchdog(pid, std::move(lifeline.ours)));
}

Watchdog::~Watchdog() {
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

absl::StatusOr<std::unique_ptr<Child>> Child::Start(const Command& command) {
  // Orphaned descendants become our children, so that we can wait for them.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  ASSIGN_OR_RETURN(std::unique_ptr<Watchdog> watchdog, Watchdog::Start());
  ASSIGN_OR_RETURN(const pid_t pid, Spawn(command, watchdog->group()));
  return std::unique_ptr<Child>(new Child(std::move(watchdog), pid, command.grace));
}

Child::~Child() {
  const pid_t group = watchdog_->group();
  kill(-group, grace_ > absl::ZeroDuration() ? SIGTERM : SIGKILL);
  watchdog_.reset();
  if (AwaitGroup(group, grace_)) return;
  kill(-group, SIGKILL);
  AwaitGroup(group, absl::Seconds(10));
}

std::optional<int> Child::ExitCode() {
  int status = 0;
  if (!exit_code_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return exit_code_;
}

std::optional<std::string> OutputOf(Command command) {
  absl::StatusOr<SocketPair> pipe = MakeSocketPair();
  if (!pipe.ok()) return std::nullopt;
  command.descriptors[STDOUT_FILENO] = pipe->theirs.get();
  const absl::StatusOr<pid_t> pid = Spawn(command, getpgrp());
  if (!pid.ok()) return std::nullopt;
  pipe->theirs = Descriptor();
  std::string output;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(pipe->ours.get(), buffer.data(), buffer.size())) > 0;) {
    output.append(buffer.data(), size);
  }
  int status = 0;
  waitpid(*pid, &status, 0);
  return status == 0 ? std::optional(output) : std::nullopt;
}

}  // namespace leakfarm
