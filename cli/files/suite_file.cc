#include "cli/files/suite_file.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "agent/site/url.h"
#include "analysis/limits.h"
#include "cli/files/chrome_fields.h"
#include "cli/files/steps.h"
#include "proto/status_macros.h"
#include "re2/re2.h"

namespace leakfarm {
namespace {

namespace fs = std::filesystem;

void ReadChrome(const YamlValue& value, v1::ChromeRequest& chrome) {
  const YamlFields fields = value.Fields({"version", "mode", "v8"});
  if (const auto* version = fields.Find("version")) chrome.set_version(ReadChromeVersion(*version));
  if (const auto* mode = fields.Find("mode")) chrome.set_mode(ReadMode(*mode));
  if (const auto* v8 = fields.Find("v8"); v8 != nullptr && v8->Choice({"exact", "stock"}) == 1) {
    chrome.set_v8(v1::V8_SETTING_STOCK);
  }
}

fs::path ReadFolder(const YamlValue& value, const fs::path& suite_folder) {
  fs::path folder = suite_folder / value.Text();
  if (std::error_code ignored; !fs::is_directory(folder, ignored)) {
    value.Fail(absl::StrCat("there is no folder ", folder.string(), "; has the app been built?"));
  }
  return folder;
}

void ReadServe(const YamlValue& value, const fs::path& suite_folder, bool used, SuiteFile& result) {
  const YamlFields fields = value.Fields({"dir", "command", "port"});
  const YamlValue *dir = fields.Find("dir"), *command = fields.Find("command"),
                  *port = fields.Find("port");
  if ((dir == nullptr) == (command == nullptr)) value.Fail("serve takes either dir or command");
  if (dir != nullptr && port != nullptr) port->Fail("port goes with command; dir gets a free one");
  if (!used) return;

  v1::Site& site = *result.suite.mutable_site();
  if (command != nullptr) {
    site.mutable_command()->set_command(command->Text());
    if (port != nullptr) site.mutable_command()->set_port(port->Integer(1, 65535));
    result.site_folder = suite_folder;
    return;
  }
  site.set_static_folder("");
  result.site_folder = ReadFolder(*dir, suite_folder);
}

std::string ReadUrl(const YamlValue& value, const v1::Site& site) {
  std::string url = value.Text();
  if (site.has_base_url()) return WithoutOrigin(url);
  if (!IsFullUrl(url) && site.source_case() == v1::Site::SOURCE_NOT_SET) {
    value.Fail(absl::StrFormat(
        "\"%s\" is not a full URL: start it with http://, add serve, or pass --base-url", url));
  }
  return url;
}

v1::Flow ReadFlow(const YamlValue& value, const v1::Site& site) {
  static const RE2 kName(R"(\P{Cc}{1,100})");
  const YamlFields fields = value.Fields({"name", "url", "setup", "steps", "warmup", "iterations",
                                          "horizon", "time_limit", "step_timeout"});
  v1::Flow flow;
  flow.set_line(value.line());
  flow.set_name(fields.Require("name").Text());
  if (!RE2::FullMatch(flow.name(), kName))
    value.Fail("a name is one line of at most 100 characters");
  const bool has_site = site.source_case() != v1::Site::SOURCE_NOT_SET;
  flow.set_url(has_site && fields.Find("url") == nullptr ? "/"
                                                         : ReadUrl(fields.Require("url"), site));

  if (const auto* setup = fields.Find("setup")) {
    for (v1::Step& step : ReadSteps(*setup)) *flow.add_setup() = std::move(step);
  }
  const YamlValue& steps = fields.Require("steps");
  for (v1::Step& step : ReadSteps(steps)) *flow.add_steps() = std::move(step);
  if (std::ranges::all_of(flow.steps(), [](const v1::Step& step) {
        return step.has_wait_for() || step.has_wait_gone() || step.has_wait_until();
      })) {
    steps.Fail("steps has no action to repeat, such as a click");
  }

  if (const auto* warmup = fields.Find("warmup"))
    flow.set_warmup(warmup->Integer(0, kMaxIterations));
  if (const auto* least = fields.Find("iterations"))
    flow.set_iterations(least->Integer(kMinIterations, kMaxIterations));
  if (const auto* horizon = fields.Find("horizon")) {
    flow.set_horizon(horizon->Integer(std::max(kMinHorizon, flow.iterations()), kMaxIterations));
  }
  if (const auto* limit = fields.Find("time_limit")) flow.set_time_limit_seconds(limit->Seconds());
  if (const auto* timeout = fields.Find("step_timeout"))
    flow.set_step_timeout_seconds(timeout->Seconds());
  return flow;
}

}  // namespace

absl::StatusOr<SuiteFile> ReadSuite(const fs::path& file, const std::string& base_url) {
  SuiteFile result;
  v1::Suite& suite = result.suite;
  suite.mutable_chrome()->set_mode(v1::MODE_HEADLESS);
  if (!base_url.empty()) suite.mutable_site()->set_base_url(base_url);
  RETURN_IF_ERROR(ReadYaml(file, [&](const YamlValue& document) {
    const fs::path folder = fs::canonical(fs::absolute(file).parent_path());
    const YamlFields fields =
        document.Fields({"project", "chrome", "serve", "source_maps", "flows"});
    const YamlValue* project = fields.Find("project");
    suite.set_project(project != nullptr ? project->Text() : "default");
    if (const auto* chrome = fields.Find("chrome")) ReadChrome(*chrome, *suite.mutable_chrome());
    if (const auto* serve = fields.Find("serve"))
      ReadServe(*serve, folder, base_url.empty(), result);
    if (const auto* maps = fields.Find("source_maps"))
      result.source_maps = ReadFolder(*maps, folder);

    const YamlValue& flows = fields.Require("flows");
    const std::vector<YamlValue> items = flows.List();
    if (items.empty() || items.size() > kMaxFlows)
      flows.Fail(absl::StrCat("a suite has 1 to ", kMaxFlows, " flows"));
    std::set<std::string> names;
    for (const YamlValue& item : items) {
      const v1::Flow& flow = *suite.add_flows() = ReadFlow(item, suite.site());
      if (!names.insert(flow.name()).second)
        item.Fail(absl::StrFormat("two flows are named \"%s\"", flow.name()));
    }
  }));
  return result;
}

}  // namespace leakfarm
