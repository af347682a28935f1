#include "analysis/report/finding_text.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "analysis/metrics.h"

namespace leakfarm {
namespace {

// The innermost frame and, if that is not the user's, the first that is.
void AddStack(const char* label,
              const google::protobuf::RepeatedPtrField<v1::SourceLocation>& stack,
              std::vector<Fact>& facts) {
  if (stack.empty()) return;
  facts.push_back({label, FormatLocation(stack[0])});
  const auto own =
      std::ranges::find(stack, v1::SourceLocation::OWNER_APP, &v1::SourceLocation::owner);
  if (own != stack.begin() && own != stack.end())
    facts.push_back({"called from", FormatLocation(*own)});
}

}  // namespace

std::string FormatPath(const google::protobuf::RepeatedPtrField<v1::PathStep>& path) {
  return absl::StrJoin(path, " → ", [](std::string* out, const v1::PathStep& step) {
    absl::StrAppend(out, step.edge(), step.edge().empty() ? "" : ": ", step.object());
    if (step.times() > 1) absl::StrAppend(out, " (×", step.times(), ")");
  });
}

std::string FormatGrowth(const v1::Finding& finding) {
  std::vector<std::string> parts;
  for (const std::string metric : kMetrics) {
    const auto amount = finding.growth().find(metric);
    if (amount == finding.growth().end()) continue;
    std::string noun =
        metric == kArrayBufferBytes ? "of " + MetricLabel(metric) : MetricLabel(metric);
    const std::string figure = FormatAmount(metric, amount->second);
    if (figure == "1") noun.pop_back();
    parts.push_back(metric == kJsHeapBytes ? figure : absl::StrCat(figure, " ", noun));
  }
  const std::string share = absl::StrFormat(": %.0f%% of the leak", 100 * finding.share());
  return absl::StrCat(absl::StrJoin(parts, ", "), finding.share() > 0 ? share : "");
}

std::string FormatLocation(const v1::SourceLocation& location) {
  std::string text = absl::StrCat(location.file(), ":", location.line());
  // In a minified file, the line alone finds nothing.
  if (location.column() > 200) absl::StrAppend(&text, ":", location.column());
  if (!location.function().empty()) absl::StrAppend(&text, " in ", location.function());
  switch (location.owner()) {
    case v1::SourceLocation::OWNER_APP:
      return text + " (your code)";
    case v1::SourceLocation::OWNER_DEPENDENCY:
      return absl::StrCat(text, " (dependency", location.package().empty() ? "" : " ",
                          location.package(), ")");
    case v1::SourceLocation::OWNER_FRAMEWORK:
      return absl::StrCat(text, " (framework ", location.package(), ")");
    default:
      return text;
  }
}

std::vector<Fact> FactsOf(const v1::Finding& finding) {
  std::vector<Fact> facts;
  AddStack("added at", finding.grows_at(), facts);
  const v1::SourceLocation& handler = finding.listener().handler_location();
  if (!handler.file().empty()) facts.push_back({"handler", FormatLocation(handler)});
  AddStack("allocated in", finding.allocated_at(), facts);
  // Without the statement, a helper's caller is the next best lead.
  if (finding.grows_at().empty() && finding.allocated_at_size() > 1 &&
      facts.back().label != "called from") {
    facts.push_back({"called from", FormatLocation(finding.allocated_at(1))});
  }
  if (!finding.detached_root().empty()) facts.push_back({"detached DOM", finding.detached_root()});
  if (!finding.also_held_by().empty())
    facts.push_back({"also held by", absl::StrJoin(finding.also_held_by(), ", ")});
  return facts;
}

std::vector<std::string> FindingLines(
    const google::protobuf::RepeatedPtrField<v1::Finding>& findings, size_t at_most) {
  std::vector<std::string> lines;
  for (int i = 0; i < findings.size() && std::cmp_less(i, at_most); ++i) {
    lines.push_back(
        absl::StrFormat("%d. %s (%s)", i + 1, findings[i].summary(), FormatGrowth(findings[i])));
    std::vector<Fact> facts = FactsOf(findings[i]);
    if (!findings[i].path().empty()) facts.push_back({"path", FormatPath(findings[i].path())});
    for (const Fact& fact : facts)
      lines.push_back(absl::StrFormat("   %-13s %s", fact.label, fact.text));
  }
  return lines;
}

}  // namespace leakfarm
