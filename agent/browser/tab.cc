#include "agent/browser/tab.h"

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "agent/browser/driver_script.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

constexpr absl::Duration kFrameInterval = absl::Microseconds(16'667);
// Opening a page starts a renderer, which a busy machine can be slow to do.
constexpr absl::Duration kOpeningPatience = absl::Seconds(60);

}  // namespace

Tab::Tab(Chrome& chrome, absl::Duration patience, std::stop_token stop)
    : chrome_(chrome), patience_(patience), stop_(std::move(stop)) {
  chrome_.connection().SetListener(
      [this](const std::string& session, const std::string& method, const Json& params) {
        if (!session.empty() && session == session_) OnEvent(method, params);
      });
}

Tab::~Tab() {
  chrome_.connection().SetListener(nullptr);
  // The headless shell crashes if a page closes in the middle of a frame that we asked for.
  const absl::Time deadline = absl::Now() + absl::Seconds(1);
  while (Drawing() && absl::Now() < deadline && chrome_.connection().Receive(deadline).ok()) {
  }
  chrome_.connection().Send("", "Target.disposeBrowserContext",
                            {{"browserContextId", browser_context_}});
}

absl::StatusOr<std::unique_ptr<Tab>> Tab::Open(Chrome& chrome, absl::Duration patience,
                                               std::stop_token stop) {
  std::unique_ptr<Tab> tab(new Tab(chrome, kOpeningPatience, std::move(stop)));
  if (const absl::Status attached = tab->Attach(); !attached.ok()) {
    return absl::UnavailableError(absl::StrCat("cannot open a page: ", attached.message()));
  }
  tab->patience_ = patience;
  return tab;
}

absl::Status Tab::Attach() {
  ASSIGN_OR_RETURN(Json context,
                   Call("Target.createBrowserContext", {{"proxyServer", "direct://"}}));
  browser_context_ = context.at("browserContextId");
  ASSIGN_OR_RETURN(Json target, Call("Target.createTarget",
                                     {{"url", "about:blank"},
                                      {"browserContextId", browser_context_},
                                      {"newWindow", true},
                                      {"width", kViewportWidth},
                                      {"height", kViewportHeight},
                                      {"enableBeginFrameControl", chrome_.draws_on_demand()}}));
  state_.frame = target.at("targetId");
  ASSIGN_OR_RETURN(Json session,
                   Call("Target.attachToTarget", {{"targetId", state_.frame}, {"flatten", true}}));
  session_ = session.at("sessionId");

  Send("Page.enable");
  Send("Runtime.enable");
  // The renderer crashes if a navigation overtakes this.
  RETURN_IF_ERROR(Call("Emulation.setFocusEmulationEnabled", {{"enabled", true}}).status());
  if (chrome_.draws_on_demand()) return absl::OkStatus();
  // A real window loses some of its size to the toolbar.
  return Call("Emulation.setDeviceMetricsOverride", {{"width", kViewportWidth},
                                                     {"height", kViewportHeight},
                                                     {"deviceScaleFactor", 1},
                                                     {"mobile", false}})
      .status();
}

void Tab::OnEvent(const std::string& method, const Json& params) {
  state_.Apply(method, params);
  if (method == subscription_.first) subscription_.second(params);
  if (method == "Page.javascriptDialogOpening") {
    Send("Page.handleJavaScriptDialog",
         {{"accept", true}, {"promptText", params.value("defaultPrompt", "")}});
  } else if (method == "Page.frameNavigated" && chrome_.draws_on_demand()) {
    next_frame_ = std::min(next_frame_, absl::Now() + kFrameInterval);
  }
}

Connection::Reply Tab::Send(const std::string& method, Json params) {
  return chrome_.connection().Send(session_, method, std::move(params));
}

absl::StatusOr<Json> Tab::Await(const Connection::Reply& reply, absl::Duration extra_patience) {
  const absl::Duration timeout = patience_ + extra_patience;
  ASSIGN_OR_RETURN(const bool answered, WaitFor([&] { return reply->has_value(); }, timeout));
  if (answered) return **reply;
  return absl::DeadlineExceededError(
      absl::StrCat("the page did not respond for ", absl::ToDoubleSeconds(timeout), " s"));
}

absl::StatusOr<Json> Tab::CallWithEvents(const std::string& method, const std::string& event,
                                         std::function<void(const Json&)> on_event,
                                         absl::Duration extra_patience) {
  subscription_ = {event, std::move(on_event)};
  const absl::Cleanup unsubscribe = [this] { subscription_ = {}; };
  return Await(Send(method), extra_patience);
}

absl::StatusOr<bool> Tab::WaitFor(absl::FunctionRef<bool()> done, absl::Duration timeout) {
  const absl::Time deadline = absl::Now() + timeout;
  for (;;) {
    if (stop_.stop_requested()) return absl::CancelledError("the run was stopped");
    if (state_.crashed) return absl::AbortedError("the page crashed, perhaps out of memory");
    if (pinned_document_ && pinned_document_ != state_.documents) {
      return absl::AbortedError(absl::StrCat("the page reloaded or loaded another document (",
                                             state_.url,
                                             "), which wipes the heap; only setup may do that"));
    }
    if (done()) return true;
    const absl::Time now = absl::Now();
    if (now >= deadline) return false;
    if (now >= next_frame_ && !Drawing()) BeginFrame();
    const absl::Time wake = Drawing() ? deadline : std::min(deadline, next_frame_);
    RETURN_IF_ERROR(chrome_.connection().Receive(std::min(wake, now + kFrameInterval)));
  }
}

absl::Status Tab::Pause(absl::Duration duration) {
  return WaitFor([] { return false; }, duration).status();
}

void Tab::BeginFrame() {
  frame_ = Send("HeadlessExperimental.beginFrame");
  next_frame_ = absl::Now() + kFrameInterval;
}

absl::Status Tab::RenderFrame() {
  if (!chrome_.draws_on_demand()) return Drive("frame").status();
  // A frame under way may have begun before the change that the caller wants to see.
  if (Drawing()) RETURN_IF_ERROR(Await(Connection::Reply(frame_)).status());
  BeginFrame();
  return Await(Connection::Reply(frame_)).status();
}

absl::Status Tab::InstallDriver() {
  const int document = state_.documents;
  ASSIGN_OR_RETURN(Json world, Call("Page.createIsolatedWorld",
                                    {{"frameId", state_.frame}, {"worldName", "leakfarm"}}));
  driver_context_ = world.at("executionContextId");
  const std::string script =
      absl::StrCat(kDriverScript, chrome_.draws_on_demand() ? "driver.joinEveryFrame();" : "");
  RETURN_IF_ERROR(
      Call("Runtime.evaluate", {{"expression", script}, {"contextId", driver_context_}}).status());
  driver_document_ = document;
  return absl::OkStatus();
}

absl::StatusOr<Json> Tab::Drive(const std::string& method, Json arguments) {
  if (driver_document_ != state_.documents) RETURN_IF_ERROR(InstallDriver());
  ASSIGN_OR_RETURN(Json answer,
                   Call("Runtime.callFunctionOn",
                        {{"functionDeclaration", "(method, values) => driver[method](...values)"},
                         {"arguments", {{{"value", method}}, {{"value", std::move(arguments)}}}},
                         {"executionContextId", driver_context_},
                         {"awaitPromise", true},
                         {"returnByValue", true}}));
  if (answer.contains("exceptionDetails")) {
    return absl::InvalidArgumentError(DescribeException(answer["exceptionDetails"]));
  }
  return absl::StatusOr<Json>(absl::in_place, std::move(answer["result"]["value"]));
}

std::optional<std::string> Tab::Screenshot() {
  pinned_document_.reset();
  patience_ = absl::Seconds(3);
  const absl::StatusOr<Json> shot = Call("Page.captureScreenshot");
  std::string png;
  if (shot.ok() && absl::Base64Unescape(shot->value("data", ""), &png)) return png;
  return std::nullopt;
}

}  // namespace leakfarm
