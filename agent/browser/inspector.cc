#include "agent/browser/inspector.h"

#include <algorithm>
#include <map>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "agent/browser/probe_script.h"
#include "analysis/text.h"

namespace leakfarm {
namespace {

constexpr absl::Duration kSnapshotTimeout = absl::Minutes(10);
constexpr size_t kMaxFetchBytes = 500'000'000;

bool IsAt(const Json& listener, const v1::SourceLocation& place) {
  return listener.at("scriptId") == std::to_string(place.script_id()) &&
         listener.at("lineNumber") == place.line() - 1 &&
         listener.at("columnNumber") == place.column() - 1;
}

}  // namespace

absl::Status PageInspector::TrackAllocations() {
  tracking_ = true;
  return tab_.Call("HeapProfiler.startTrackingHeapObjects", {{"trackAllocations", true}}).status();
}

absl::Status PageInspector::Snapshot(const std::function<void(absl::string_view)>& write) {
  // Stopping takes a snapshot too, which has the allocations' stacks.
  const char* method = std::exchange(tracking_, false) ? "HeapProfiler.stopTrackingHeapObjects"
                                                       : "HeapProfiler.takeHeapSnapshot";
  return tab_
      .CallWithEvents(
          method, "HeapProfiler.addHeapSnapshotChunk",
          [&](const Json& event) { write(event.at("chunk").get_ref<const std::string&>()); },
          kSnapshotTimeout)
      .status();
}

Json PageInspector::ObjectOf(uint32_t id) {
  const absl::StatusOr<Json> found =
      tab_.Call("HeapProfiler.getObjectByHeapObjectId", {{"objectId", std::to_string(id)}});
  if (!found.ok() || !found->at("result").contains("objectId")) return Json::object();
  return {{"objectId", found->at("result").at("objectId")}};
}

Json PageInspector::Call(const std::string& function, const Json& on, const Json& arguments,
                         bool by_value) {
  if (!on.contains("objectId")) return nullptr;
  const absl::StatusOr<Json> answer =
      tab_.Call("Runtime.callFunctionOn", {{"functionDeclaration", function},
                                           {"objectId", on["objectId"]},
                                           {"arguments", arguments},
                                           {"returnByValue", by_value}});
  if (!answer.ok() || answer->contains("exceptionDetails")) return nullptr;
  return by_value ? answer->at("result").value("value", Json()) : answer->at("result");
}

std::string PageInspector::PiledEvents(const v1::Finding& finding) {
  const absl::StatusOr<Json> found =
      tab_.Call("DOMDebugger.getEventListeners", ObjectOf(finding.holder_id()));
  if (!found.ok()) return "";
  std::map<std::string, int> counts;
  for (const Json& listener : found->at("listeners")) {
    const bool located = finding.listener().has_handler_location();
    if (!located || IsAt(listener, finding.listener().handler_location()))
      ++counts[listener.at("type")];
  }
  std::erase_if(counts, [](const auto& entry) { return entry.second < 3; });
  return OneLine(absl::StrJoin(counts, ", ",
                               [](std::string* out, const auto& entry) { *out += entry.first; }));
}

void PageInspector::Describe(v1::Finding& finding) {
  if (finding.kind() == v1::Finding::KIND_LISTENERS)
    finding.mutable_listener()->set_event(PiledEvents(finding));
  if (finding.detached_id() == 0) return;
  const Json node = ObjectOf(finding.detached_id());
  // Chrome describes a node as a selector: div#chart.wide.
  const Json root = Call("(node) => node.getRootNode({composed: true})", node, Json::array({node}),
                         /*by_value=*/false);
  if (root.contains("description"))
    finding.set_detached_root(OneLine(root["description"].get<std::string>()));
}

Inspector::StackReader PageInspector::Watch(const v1::Finding& finding) {
  const Json holder = ObjectOf(finding.holder_id()), item = ObjectOf(finding.item_id());
  const bool by_function = finding.has_listener();
  const Json reader = Call(kProbeScript, by_function ? item : holder,
                           {{{"value", v1::Finding::Kind_Name(finding.kind())}},
                            {{"value", finding.holder_name()}},
                            by_function ? Json::object() : holder,
                            item},
                           /*by_value=*/false);
  if (!reader.contains("objectId")) return nullptr;
  return [this, reader] {
    std::vector<Frame> stack;
    for (const Json& site :
         Call("function () { return this(); }", reader, Json::array(), /*by_value=*/true)) {
      Frame& frame = stack.emplace_back();
      frame.place.set_file(OneLine(site.at("file").get<std::string>(), 2000));
      frame.place.set_function(OneLine(site.at("function").get<std::string>()));
      frame.function_start = frame.place;
      frame.place.set_line(site.at("line"));
      frame.place.set_column(site.at("column"));
      frame.function_start.set_line(site.at("startLine"));
      frame.function_start.set_column(site.at("startColumn"));
    }
    return stack;
  };
}

std::string PageInspector::ScriptAt(const v1::SourceLocation& place) {
  if (!scripts_) {
    scripts_.emplace();
    tab_.CallWithEvents("Debugger.enable", "Debugger.scriptParsed",
                        [&](const Json& event) { scripts_->push_back(event); })
        .IgnoreError();
    tab_.Send("Debugger.setSkipAllPauses", {{"skip", true}});
  }
  // The scripts within one page share its URL.
  const auto script = std::ranges::find_if(*scripts_, [&](const Json& parsed) {
    if (place.script_id() != 0) return parsed.at("scriptId") == std::to_string(place.script_id());
    return (parsed.at("url") == place.file() || parsed.value("embedderName", "") == place.file()) &&
           parsed.at("startLine") < place.line() && place.line() - 1 <= parsed.at("endLine");
  });
  return script == scripts_->end() ? "" : script->at("scriptId");
}

std::optional<ScriptText> PageInspector::ReadScript(const std::string& id) {
  const auto script = std::ranges::find_if(
      *scripts_, [&](const Json& parsed) { return parsed.at("scriptId") == id; });
  const absl::StatusOr<Json> text = tab_.Call("Debugger.getScriptSource", {{"scriptId", id}});
  if (script == scripts_->end() || !text.ok()) return std::nullopt;
  return ScriptText{script->at("url"), text->at("scriptSource"), script->value("sourceMapURL", ""),
                    script->at("startLine"), script->at("startColumn")};
}

std::optional<std::string> PageInspector::Fetch(const std::string& url) {
  const absl::StatusOr<Json> loaded =
      tab_.Call("Network.loadNetworkResource",
                {{"frameId", tab_.state().frame},
                 {"url", url},
                 {"options", {{"disableCache", false}, {"includeCredentials", true}}}});
  if (!loaded.ok() || !loaded->at("resource").contains("stream")) return std::nullopt;
  const Json handle = loaded->at("resource").at("stream");
  std::string content;
  while (content.size() < kMaxFetchBytes) {
    const absl::StatusOr<Json> piece = tab_.Call("IO.read", {{"handle", handle}});
    if (!piece.ok()) break;
    std::string data = piece->at("data");
    if (piece->value("base64Encoded", false)) absl::Base64Unescape(std::string(data), &data);
    content += data;
    if (piece->at("eof")) return content;
  }
  return std::nullopt;
}

}  // namespace leakfarm
