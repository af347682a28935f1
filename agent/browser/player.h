#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "agent/browser/keyboard.h"
#include "agent/browser/tab.h"
#include "proto/suite.pb.h"

namespace leakfarm {

// Plays steps in a tab as a person would: with trusted input, on elements that can really be used,
// and with a rendered frame after each action. An error's message gives the cause; see Tab for the
// codes.
class Player {
 public:
  Player(Tab& tab, absl::Duration step_timeout) : tab_(tab), step_timeout_(step_timeout) {}

  absl::Status Play(const v1::Step& step);

  // Opens a full URL, and waits until the page has loaded.
  absl::Status Navigate(const std::string& url);

  // Waits for a navigation under way, then for the requests that follow it. Without that, a first
  // click can come before the script that handles it.
  absl::Status AwaitLoaded();

  // Renders frames until the page stops changing, or a few if it never does.
  absl::Status Settle();

  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  // Yields an object, which has a `waiting` reason until the step can go on.
  using Probe = absl::FunctionRef<absl::StatusOr<Json>()>;
  using Input = absl::FunctionRef<absl::Status(const Json& readiness)>;

  // Probes, a frame apart, until the step can go on. Returns whether it had to wait.
  absl::StatusOr<bool> Poll(const std::string& subject, Probe probe);
  absl::Status Wait(const std::string& subject, Probe probe);
  absl::Status WaitForDriver(const std::string& method, const std::string& selector);
  // Waits until driver.js's `method` is ready, sends `input`, and checks that it arrived.
  absl::Status Act(const std::string& method, const Json& arguments, Input input);

  absl::Status WaitFor(const std::string& selector);
  absl::Status Click(const std::string& selector, int times);
  absl::Status Hover(const std::string& selector);
  absl::Status Scroll(const v1::Step::Scroll& scroll);
  absl::Status Type(const v1::Step::Type& type);
  absl::Status Press(const std::string& chord);
  absl::Status Select(const v1::Step::Select& select);
  absl::Status WaitUntil(const std::string& expression);
  absl::Status Evaluate(const std::string& script);
  absl::Status GoTo(const std::string& reference);
  absl::Status Back();

  absl::StatusOr<Json> RunInPage(const std::string& script);
  Connection::Reply SendMouse(const char* type, const Json& point, Json details = Json::object());
  Connection::Reply SendChord(const std::vector<Key>& keys);
  absl::Status AwaitWithFrame(const Connection::Reply& reply);
  // Whether `status` is only the sign of a document that setup has replaced.
  bool IsFromOldDocument(const absl::Status& status);

  Tab& tab_;
  const absl::Duration step_timeout_;
  std::vector<std::string> warnings_;
};

}  // namespace leakfarm
