#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "agent/process/scratch_folder.h"
#include "agent/site/command_server.h"
#include "proto/suite.pb.h"
#include "wire/rpc.h"

namespace leakfarm {

class HttpListener;

// Folders that are on this machine already, by the name that jobs give them.
using LocalFolders = std::map<std::string, std::filesystem::path>;

// One job's site on this agent, shared by its runs. It starts with the first run that needs it and
// stops with this object. Thread-safe.
class Site {
 public:
  // Folders that are not in `local` are downloaded through `channel`. `local` outlives the site.
  Site(v1::Site spec, Channel channel, const LocalFolders& local);
  ~Site();

  // The full form of a flow's URL.
  absl::StatusOr<std::string> Resolve(const std::string& url, const std::stop_token& stop);

  // The suite's folder of source maps; empty if it has none.
  absl::StatusOr<std::filesystem::path> SourceMaps();

 private:
  absl::StatusOr<std::string> Start(const std::stop_token& stop)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::StatusOr<std::filesystem::path> Fetch(const std::string& digest)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::StatusOr<std::filesystem::path> Scratch() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const v1::Site spec_;
  const Channel channel_;
  const LocalFolders& local_;
  absl::Mutex mutex_;
  std::optional<absl::StatusOr<std::string>> base_url_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<ScratchFolder> scratch_ ABSL_GUARDED_BY(mutex_);
  LocalFolders downloaded_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<HttpListener> static_server_ ABSL_GUARDED_BY(mutex_);
  CommandServer command_server_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace leakfarm
