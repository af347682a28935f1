#include "agent/browser/page_state.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "agent/site/url.h"

namespace leakfarm {
namespace {

constexpr size_t kErrorsAtMost = 10;

std::string DescribeUncaught(const Json& details) {
  const std::string url = details.value("url", "");
  if (!absl::StartsWith(url, "http")) return DescribeException(details);
  // The origin is left out, since a served site's port differs between agents.
  const std::string path = WithoutOrigin(url);
  return absl::StrCat(DescribeException(details), " (", path.substr(0, path.find('?')), ":",
                      details.value("lineNumber", 0) + 1, ")");
}

}  // namespace

void PageState::Apply(const std::string& method, const Json& params) {
  const bool in_main_frame = params.is_object() && params.value("frameId", "") == frame;
  if (method == "Page.frameNavigated" && params.at("frame").at("id") == frame) {
    url = params.at("frame").at("url");
    ++documents;
    ++navigations;
    requests.clear();
  } else if (method == "Page.navigatedWithinDocument" && in_main_frame) {
    ++navigations;
  } else if (method == "Page.frameStartedLoading" && in_main_frame) {
    loading = true;
  } else if (method == "Page.frameStoppedLoading" && in_main_frame) {
    loading = false;
  } else if (method == "Network.requestWillBeSent" && in_main_frame) {
    // Streams never end, and a worker's script ends in the worker's own target.
    const std::string type = params.value("type", "");
    if (type != "EventSource" && type != "Media" && !params.value("loaderId", "").empty()) {
      requests.insert(params.at("requestId").get<std::string>());
    }
  } else if (method == "Network.responseReceived" && in_main_frame) {
    if (params.at("type") == "Document") http_status = params.at("response").at("status");
  } else if (method == "Network.loadingFinished" || method == "Network.loadingFailed") {
    requests.erase(params.at("requestId").get<std::string>());
  } else if (method == "Runtime.exceptionThrown") {
    const std::string error = DescribeUncaught(params.at("exceptionDetails"));
    if (errors.size() < kErrorsAtMost || errors.contains(error)) ++errors[error];
  } else if (method == "Emulation.virtualTimeBudgetExpired") {
    ++time_budgets_spent;
  } else if (method == "Inspector.targetCrashed") {
    crashed = true;
  }
}

std::string DescribeException(const Json& details) {
  const Json thrown = details.value("exception", Json::object());
  std::string text = thrown.value("description", details.value("text", ""));
  if (thrown.value("type", "") == "string") text = thrown.value("value", "");
  return text.substr(0, text.find("\n    at "));
}

}  // namespace leakfarm
