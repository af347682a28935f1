#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "agent/process/descriptor.h"

namespace leakfarm {

using Json = nlohmann::json;

// The DevTools protocol over Chrome's pipe: JSON messages, each ended by a zero byte.
// Not thread-safe, and without threads: replies and events are handled inside Receive().
class Connection {
 public:
  // Empty until Chrome answers. A protocol error is FailedPrecondition.
  using Reply = std::shared_ptr<std::optional<absl::StatusOr<Json>>>;
  using Listener = std::function<void(const std::string& session, const std::string& method,
                                      const Json& params)>;

  explicit Connection(Descriptor socket);

  // Does not wait, so commands can be pipelined. An empty `session` addresses the browser.
  Reply Send(const std::string& session, const std::string& method, Json params = Json::object());

  // Handles the next messages, or none if `until` comes first. Unavailable once Chrome has gone.
  absl::Status Receive(absl::Time until);

  // Takes all events from now on. May be empty.
  void SetListener(Listener listener) { listener_ = std::move(listener); }

 private:
  void Dispatch(std::string text);

  const Descriptor socket_;
  Listener listener_;
  int last_id_ = 0;
  absl::flat_hash_map<int, Reply> awaited_;
  std::string partial_message_;
  bool broken_ = false;
};

}  // namespace leakfarm
