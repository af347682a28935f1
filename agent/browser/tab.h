#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "agent/browser/chrome.h"
#include "agent/browser/page_state.h"

namespace leakfarm {

// One page in a new browser context: a fresh renderer with empty storage. A Chrome has one at a
// time, and must outlive it. Not thread-safe.
//
// Whatever waits keeps the page's frames coming, and fails with
//   Unavailable        if Chrome has gone,
//   Cancelled          if the run was stopped,
//   Aborted            if the page crashed, or replaced its document after PinDocument(),
//   DeadlineExceeded   if the page does not answer, or
//   FailedPrecondition if Chrome refused the command.
class Tab {
 public:
  // `patience` is how long the page may take to answer one command.
  static absl::StatusOr<std::unique_ptr<Tab>> Open(Chrome& chrome, absl::Duration patience,
                                                   std::stop_token stop);
  ~Tab();

  Connection::Reply Send(const std::string& method, Json params = Json::object());
  absl::StatusOr<Json> Await(const Connection::Reply& reply, absl::Duration extra_patience = {});
  absl::StatusOr<Json> Call(const std::string& method, Json params = Json::object()) {
    return Await(Send(method, std::move(params)));
  }

  // For a command that answers with events before its reply: `on_event` gets those named `event`.
  absl::StatusOr<Json> CallWithEvents(const std::string& method, const std::string& event,
                                      std::function<void(const Json&)> on_event,
                                      absl::Duration extra_patience = {});

  // Calls a method of driver.js, in a world that the page's scripts cannot see.
  absl::StatusOr<Json> Drive(const std::string& method, Json arguments = Json::array());

  // Handles events until `done` holds or `timeout` has passed, and returns whether it holds.
  absl::StatusOr<bool> WaitFor(absl::FunctionRef<bool()> done, absl::Duration timeout);
  absl::Status Pause(absl::Duration duration);

  // Returns after the page has rendered a new frame.
  absl::Status RenderFrame();

  // From now on a new document is an error: its heap would start afresh and read as healthy.
  void PinDocument() { pinned_document_ = state_.documents; }
  bool document_pinned() const { return pinned_document_.has_value(); }

  // A PNG of the viewport, or nothing if the page cannot give one quickly.
  std::optional<std::string> Screenshot();

  const PageState& state() const { return state_; }

 private:
  Tab(Chrome& chrome, absl::Duration patience, std::stop_token stop);

  absl::Status Attach();
  void OnEvent(const std::string& method, const Json& params);
  absl::Status InstallDriver();
  bool Drawing() const { return frame_ != nullptr && !frame_->has_value(); }
  void BeginFrame();

  Chrome& chrome_;
  absl::Duration patience_;
  const std::stop_token stop_;
  std::string browser_context_;
  std::string session_;
  PageState state_;
  std::pair<std::string, std::function<void(const Json&)>> subscription_;
  std::optional<int> pinned_document_;
  // The execution context of driver.js, and the document that it is in.
  int driver_context_ = 0;
  std::optional<int> driver_document_;
  Connection::Reply frame_;
  absl::Time next_frame_ = absl::InfiniteFuture();
};

}  // namespace leakfarm
