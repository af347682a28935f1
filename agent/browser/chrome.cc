#include "agent/browser/chrome.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "agent/process/machine.h"
#include "agent/process/output.h"
#include "analysis/conditions.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

constexpr absl::Duration kLaunchTimeout = absl::Seconds(60);

absl::StatusOr<std::string> FindChrome(v1::Mode mode) {
  if (mode == v1::MODE_HEADLESS) {
    if (auto shell = FindProgram({"chromium-headless-shell", "chrome-headless-shell"}))
      return *shell;
  }
  if (auto chrome = FindProgram(
          {"chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome"})) {
    return *chrome;
  }
  return absl::UnavailableError(
      "no Chrome on PATH: install chromium, or name one with --chrome or LEAKFARM_CHROME");
}

bool IsHeadlessShell(const std::filesystem::path& program) {
  const std::string name = program.filename();
  return absl::StrContains(name, "headless") && absl::StrContains(name, "shell");
}

std::vector<std::string> CommandLine(const std::string& program, v1::Mode mode, v1::V8Setting v8,
                                     const std::filesystem::path& profile) {
  std::vector<std::string> arguments = {
      program,
      "--remote-debugging-pipe",
      absl::StrCat("--user-data-dir=", profile.string()),
      absl::StrCat("--js-flags=", V8Flags(v8)),
      "--no-first-run",
      "--no-default-browser-check",
      "--no-startup-window",
      "--password-store=basic",
      "--mute-audio",
      "--disable-extensions",
      "--disable-default-apps",
      "--disable-breakpad",
      // The crash handler would leave our process group.
      "--disable-crashpad-for-testing",
      // Chrome's own services have no single switch, so they get a proxy that does not exist. Each
      // run's browser context connects directly.
      "--proxy-server=http://nowhere.invalid",
      "--host-resolver-rules=MAP nowhere.invalid ~NOTFOUND",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-domain-reliability",
      "--disable-sync",
      "--no-pings",
      // The same behaviour on every machine.
      "--disable-field-trial-config",
      "--disable-gpu",
      "--disable-smooth-scrolling",
      "--force-device-scale-factor=1",
      // Nothing may slow or drop what a fast driver does.
      "--allow-pre-commit-input",
      "--disable-background-timer-throttling",
      "--disable-backgrounding-occluded-windows",
      "--disable-renderer-backgrounding",
      "--disable-ipc-flooding-protection",
      "--disable-hang-monitor",
      "--disable-back-forward-cache",
      // A container's /dev/shm is often 64 MB.
      "--disable-dev-shm-usage",
      // Two processes fewer to start.
      "--in-process-gpu",
      "--enable-features=NetworkServiceInProcess2",
      ("--disable-features=AutofillServerCommunication,OptimizationHints,Translate,MediaRouter,"
       "HttpsUpgrades,SpareRendererForSitePerProcess"),
  };
  if (IsHeadlessShell(program)) {
    arguments.emplace_back("--run-all-compositor-stages-before-draw");
  } else if (mode == v1::MODE_HEADLESS) {
    arguments.emplace_back("--headless");
  }
  if (geteuid() == 0) arguments.emplace_back("--no-sandbox");
  return arguments;
}

absl::StatusOr<std::string> AwaitVersion(Connection& connection, const std::stop_token& stop) {
  const Connection::Reply reply = connection.Send("", "Browser.getVersion");
  const absl::Time deadline = absl::Now() + kLaunchTimeout;
  while (!reply->has_value()) {
    if (stop.stop_requested()) return absl::CancelledError("it was interrupted");
    if (absl::Now() > deadline) return absl::UnavailableError("it does not answer");
    if (!connection.Receive(absl::Now() + absl::Milliseconds(20)).ok()) {
      return absl::UnavailableError("it exited");
    }
  }
  ASSIGN_OR_RETURN(const Json about, **reply);
  const std::string product = about.value("product", "");  // "HeadlessChrome/156.0.8078.159"
  return product.substr(product.find('/') + 1);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Chrome>> Chrome::Launch(std::string program, v1::Mode mode,
                                                       v1::V8Setting v8,
                                                       const std::stop_token& stop) {
  if (program.empty()) {
    ASSIGN_OR_RETURN(program, FindChrome(mode));
  }
  if (absl::StrContains(program, '/')) program = std::filesystem::absolute(program);
  std::unique_ptr<Chrome> chrome(new Chrome);
  chrome->draws_on_demand_ = IsHeadlessShell(program);
  ASSIGN_OR_RETURN(chrome->scratch_, ScratchFolder::Create());
  const std::filesystem::path& folder = chrome->scratch_->path();
  if (mode == v1::MODE_HEADED) {
    if (IsHeadlessShell(program)) {
      return absl::UnavailableError(absl::StrCat(program, " cannot run headed"));
    }
    ASSIGN_OR_RETURN(chrome->display_, OpenDisplay(folder));
  }

  ASSIGN_OR_RETURN(SocketPair pipe, MakeSocketPair());
  Command command = {.arguments = CommandLine(program, mode, v8, folder / "profile"),
                     .folder = folder,
                     .environment = chrome->display_.environment,
                     .output = folder / "chrome.log",
                     .descriptors = {{3, pipe.theirs.get()}, {4, pipe.theirs.get()}}};
  // Sockets, shared memory and crash reports would otherwise land outside the scratch folder.
  // This name for it is short enough for a socket's path, wherever the folder is.
  command.environment["TMPDIR"] = "/proc/self/cwd";
  command.environment["XDG_CONFIG_HOME"] = folder;
  ASSIGN_OR_RETURN(chrome->process_, Child::Start(command));
  pipe.theirs = Descriptor();
  chrome->connection_ = std::make_unique<Connection>(std::move(pipe.ours));

  const absl::StatusOr<std::string> version = AwaitVersion(*chrome->connection_, stop);
  if (!version.ok()) {
    return absl::UnavailableError(absl::StrCat(
        program, " did not start: ", version.status().message(), DescribeOutput(command.output)));
  }
  chrome->conditions_.set_chrome_version(*version);
  chrome->conditions_.set_mode(mode);
  chrome->conditions_.set_v8(v8);
  return chrome;
}

}  // namespace leakfarm
