#include "agent/browser/player.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "agent/secrets.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

constexpr absl::Duration kLoadTimeout = absl::Seconds(30);
// A long poll never ends, so requests are waited for only this long.
constexpr absl::Duration kRequestsTimeout = absl::Seconds(2);
constexpr int kSettleFramesAtMost = 4;

std::string Quoted(const std::string& text) { return absl::StrCat("\"", text, "\""); }

}  // namespace

absl::Status Player::Play(const v1::Step& step) {
  switch (step.action_case()) {
    case v1::Step::kClick:
      return Click(step.click(), 1);
    case v1::Step::kDoubleClick:
      return Click(step.double_click(), 2);
    case v1::Step::kHover:
      return Hover(step.hover());
    case v1::Step::kType:
      return Type(step.type());
    case v1::Step::kPress:
      return Press(step.press());
    case v1::Step::kSelect:
      return Select(step.select());
    case v1::Step::kScroll:
      return Scroll(step.scroll());
    case v1::Step::kWaitFor:
      return WaitFor(step.wait_for());
    case v1::Step::kWaitGone:
      return WaitForDriver("gone", step.wait_gone());
    case v1::Step::kWaitUntil:
      return WaitUntil(step.wait_until());
    case v1::Step::kEvaluate:
      return Evaluate(step.evaluate());
    case v1::Step::kNavigate:
      return GoTo(step.navigate());
    case v1::Step::kBack:
      return Back();
    case v1::Step::ACTION_NOT_SET:
      break;
  }
  return absl::UnimplementedError(
      "this agent does not know the step; is it older than the client?");
}

bool Player::IsFromOldDocument(const absl::Status& status) {
  return absl::IsFailedPrecondition(status) && !tab_.document_pinned();
}

absl::Status Player::Settle() {
  for (int frame = 0; frame < kSettleFramesAtMost; ++frame) {
    const absl::Status rendered = tab_.RenderFrame();
    const absl::StatusOr<Json> changed = rendered.ok() ? tab_.Drive("changed") : rendered;
    if (IsFromOldDocument(changed.status())) break;
    RETURN_IF_ERROR(changed.status());
    if (*changed == false) break;
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> Player::Poll(const std::string& subject, Probe probe) {
  const absl::Time start = absl::Now();
  std::string reason = "did not get a page";
  for (int attempt = 0;; ++attempt) {
    // Read first, so that a probe always follows the deadline, however slow the machine.
    const absl::Duration waited = absl::Now() - start;
    absl::StatusOr<Json> readiness = probe();
    if (readiness.ok()) {
      if (!readiness->contains("waiting")) return attempt > 0;
      reason = readiness->at("waiting");
    } else if (!IsFromOldDocument(readiness.status())) {
      return readiness.status();
    }
    if (waited >= step_timeout_) {
      return absl::DeadlineExceededError(absl::StrFormat(
          "%s %s %s %g s", subject, reason, absl::StartsWith(reason, "did not") ? "within" : "for",
          absl::ToDoubleSeconds(step_timeout_)));
    }
    RETURN_IF_ERROR(tab_.Pause(std::min(waited / 8, absl::Milliseconds(50))));
    if (const absl::Status rendered = tab_.RenderFrame(); !IsFromOldDocument(rendered)) {
      RETURN_IF_ERROR(rendered);
    }
  }
}

absl::Status Player::Wait(const std::string& subject, Probe probe) {
  ASSIGN_OR_RETURN(const bool waited, Poll(subject, probe));
  // What has only just happened gets its frame too.
  return waited ? Settle() : absl::OkStatus();
}

absl::Status Player::WaitForDriver(const std::string& method, const std::string& selector) {
  return Wait(Quoted(selector), [&] { return tab_.Drive(method, Json::array({selector})); });
}

// An empty element may be a list that is about to be filled, so it gets the whole timeout. If it
// stays empty it is a marker, which is not waited for again.
absl::Status Player::WaitFor(const std::string& selector) {
  absl::Status shown = WaitForDriver("shown", selector);
  if (!absl::IsDeadlineExceeded(shown) ||
      tab_.Drive("acceptMarker", Json::array({selector})).value_or(false) == false)
    return shown;
  warnings_.push_back(absl::StrCat("wait_for: ", Quoted(selector),
                                   " stayed empty, so only its presence was waited for"));
  return absl::OkStatus();
}

absl::Status Player::Act(const std::string& method, const Json& arguments, Input input) {
  const std::string selector = arguments.empty() ? "" : arguments[0];
  const std::string subject = selector.empty() ? "the page" : Quoted(selector);
  RETURN_IF_ERROR(Poll(subject, [&]() -> absl::StatusOr<Json> {
                    ASSIGN_OR_RETURN(Json readiness, tab_.Drive(method, arguments));
                    if (readiness.contains("waiting")) return readiness;
                    RETURN_IF_ERROR(input(readiness));
                    const absl::StatusOr<Json> outcome = tab_.Drive("outcome");
                    if (IsFromOldDocument(outcome.status())) return Json::object();
                    RETURN_IF_ERROR(outcome.status());
                    if (*outcome == "hit") return Json::object();
                    if (*outcome == "missed") return Json{{"waiting", "kept escaping the pointer"}};
                    return absl::AbortedError(absl::StrCat(subject, " did not take the input"));
                  }).status());
  return Settle();
}

Connection::Reply Player::SendMouse(const char* type, const Json& point, Json details) {
  details.update(point);
  details["type"] = type;
  return tab_.Send("Input.dispatchMouseEvent", std::move(details));
}

// Chrome holds moves and wheel turns back until the next frame.
absl::Status Player::AwaitWithFrame(const Connection::Reply& reply) {
  RETURN_IF_ERROR(tab_.RenderFrame());
  return tab_.Await(reply).status();
}

absl::Status Player::Click(const std::string& selector, int times) {
  return Act("aim", {selector, "pointerdown"}, [&](const Json& point) {
    Connection::Reply last = SendMouse("mouseMoved", point);
    for (int count = 1; count <= times; ++count) {
      SendMouse("mousePressed", point, {{"button", "left"}, {"buttons", 1}, {"clickCount", count}});
      last = SendMouse("mouseReleased", point, {{"button", "left"}, {"clickCount", count}});
    }
    return tab_.Await(last).status();
  });
}

absl::Status Player::Hover(const std::string& selector) {
  return Act("aim", {selector, "pointermove"},
             [&](const Json& point) { return AwaitWithFrame(SendMouse("mouseMoved", point)); });
}

absl::Status Player::Scroll(const v1::Step::Scroll& scroll) {
  if (scroll.x() == 0 && scroll.y() == 0) {
    RETURN_IF_ERROR(WaitForDriver("reveal", scroll.selector()));
    return Settle();
  }
  return Act("aim", {scroll.selector(), "wheel"}, [&](const Json& point) {
    SendMouse("mouseMoved", point);
    RETURN_IF_ERROR(AwaitWithFrame(
        SendMouse("mouseWheel", point, {{"deltaX", scroll.x()}, {"deltaY", scroll.y()}})));
    // The compositor scrolls first, and tells the page in the frame after.
    return tab_.RenderFrame();
  });
}

Connection::Reply Player::SendChord(const std::vector<Key>& keys) {
  const auto send = [&](const char* type, const Key& key, const std::string& text) {
    return tab_.Send("Input.dispatchKeyEvent", {{"type", type},
                                                {"key", key.key},
                                                {"code", key.code},
                                                {"windowsVirtualKeyCode", key.key_code},
                                                {"modifiers", key.modifiers},
                                                {"text", text}});
  };
  Connection::Reply last;
  for (const Key& key : keys) send(key.text.empty() ? "rawKeyDown" : "keyDown", key, key.text);
  for (const Key& key : std::views::reverse(keys)) last = send("keyUp", key, "");
  return last;
}

absl::Status Player::Press(const std::string& chord) {
  ASSIGN_OR_RETURN(const std::vector<Key> keys, ParseChord(chord));
  return Act("awaitKey", Json::array(),
             [&](const Json&) { return tab_.Await(SendChord(keys)).status(); });
}

absl::Status Player::Type(const v1::Step::Type& type) {
  ASSIGN_OR_RETURN(const std::string text, ExpandSecrets(type.text()));
  const std::vector<Key> keys = text.empty() ? *ParseChord("Delete") : KeysForText(text);
  return Act("edit", {type.selector(), text.empty()}, [&](const Json&) {
    for (const Key& key : keys) RETURN_IF_ERROR(tab_.Await(SendChord({key})).status());
    return absl::OkStatus();
  });
}

absl::Status Player::Select(const v1::Step::Select& select) {
  return Act("choose", Json::array({select.selector(), select.value()}), [&](const Json& arrow) {
    return tab_.Await(SendChord(*ParseChord(arrow.at("key").get<std::string>()))).status();
  });
}

absl::StatusOr<Json> Player::RunInPage(const std::string& script) {
  // The result is a handle, which would keep its object alive.
  constexpr char kGroup[] = "leakfarm";
  absl::StatusOr<Json> answer =
      tab_.Call("Runtime.evaluate",
                {{"expression", script}, {"awaitPromise", true}, {"objectGroup", kGroup}});
  tab_.Send("Runtime.releaseObjectGroup", {{"objectGroup", kGroup}});
  return answer;
}

absl::Status Player::WaitUntil(const std::string& expression) {
  const std::string script =
      absl::StrCat("(async () => !!await (",
                   expression.substr(0, expression.find_last_not_of("; \n") + 1), "\n))()");
  return Wait(Quoted(expression), [&]() -> absl::StatusOr<Json> {
    ASSIGN_OR_RETURN(Json answer, RunInPage(script));
    if (answer.contains("exceptionDetails")) {
      const std::string error = DescribeException(answer["exceptionDetails"]);
      if (absl::StartsWith(error, "SyntaxError")) return absl::InvalidArgumentError(error);
      return Json{{"waiting", absl::StrCat("kept throwing (", error, ")")}};
    }
    if (answer["result"]["value"] == true) return Json::object();
    return Json{{"waiting", "did not become true"}};
  });
}

absl::Status Player::Evaluate(const std::string& script) {
  // The block lets `const` be declared again on the next iteration.
  absl::StatusOr<Json> answer = RunInPage(absl::StrCat("{", script, "\n}"));
  const auto error = [&] {
    const bool threw = answer.ok() && answer->contains("exceptionDetails");
    return threw ? DescribeException(answer->at("exceptionDetails")) : "";
  };
  // `await` and `return` parse only in a function, which would drop a plain expression's promise.
  if (absl::StartsWith(error(), "SyntaxError") &&
      !answer->at("exceptionDetails").contains("stackTrace")) {
    answer = RunInPage(absl::StrCat("(async () => {", script, "\n})()"));
  }
  if (!IsFromOldDocument(answer.status())) RETURN_IF_ERROR(answer.status());
  if (!error().empty()) return absl::AbortedError(absl::StrCat("the script threw ", error()));
  return Settle();
}

absl::Status Player::GoTo(const std::string& reference) {
  ASSIGN_OR_RETURN(const Json url, tab_.Drive("resolve", Json::array({reference})));
  return Navigate(url);
}

absl::Status Player::Navigate(const std::string& url) {
  const int before = tab_.state().navigations;
  const auto unloaded = [&](const std::string& cause) {
    return absl::AbortedError(absl::StrCat(url, " did not load: ", cause));
  };
  const absl::StatusOr<Json> answer =
      tab_.Await(tab_.Send("Page.navigate", {{"url", url}}), kLoadTimeout);
  if (absl::IsFailedPrecondition(answer.status()))
    return unloaded(std::string(answer.status().message()));
  RETURN_IF_ERROR(answer.status());
  const std::string error = answer->value("errorText", "");
  if (!error.empty() && error != "net::ERR_HTTP_RESPONSE_CODE_FAILURE") return unloaded(error);
  RETURN_IF_ERROR(
      tab_.WaitFor([&] { return tab_.state().navigations > before; }, kLoadTimeout).status());
  if (answer->contains("loaderId") && tab_.state().http_status >= 400) {
    return unloaded(absl::StrCat("the server answered ", tab_.state().http_status));
  }
  return error.empty() ? AwaitLoaded() : unloaded(error);
}

absl::Status Player::Back() {
  ASSIGN_OR_RETURN(Json history, tab_.Call("Page.getNavigationHistory"));
  const int position = history.at("currentIndex");
  if (position == 0 || history.at("entries").at(position - 1).at("url") == "about:blank") {
    return absl::AbortedError("there is no earlier page to go back to");
  }
  const int before = tab_.state().navigations;
  RETURN_IF_ERROR(tab_.Call("Page.navigateToHistoryEntry",
                            {{"entryId", history["entries"][position - 1].at("id")}})
                      .status());
  ASSIGN_OR_RETURN(const bool went,
                   tab_.WaitFor([&] { return tab_.state().navigations > before; }, step_timeout_));
  return went ? AwaitLoaded() : absl::DeadlineExceededError("the page did not go back");
}

absl::Status Player::AwaitLoaded() {
  const PageState& state = tab_.state();
  const absl::Time give_up_on_requests = absl::Now() + kRequestsTimeout;
  do {
    ASSIGN_OR_RETURN(const bool loaded, tab_.WaitFor([&] { return !state.loading; }, kLoadTimeout));
    if (!loaded) {
      return absl::DeadlineExceededError(absl::StrCat(state.url, " did not finish loading within ",
                                                      absl::ToInt64Seconds(kLoadTimeout), " s"));
    }
    RETURN_IF_ERROR(
        tab_.WaitFor([&] { return state.requests.empty(); }, give_up_on_requests - absl::Now())
            .status());
    RETURN_IF_ERROR(Settle());
  } while ((state.loading || !state.requests.empty()) && absl::Now() < give_up_on_requests);
  return absl::OkStatus();
}

}  // namespace leakfarm
