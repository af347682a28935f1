#include "analysis/report/view.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "analysis/conditions.h"
#include "analysis/metrics.h"
#include "analysis/report/chart.h"
#include "analysis/report/facts.h"
#include "analysis/report/finding_text.h"
#include "analysis/text.h"

namespace leakfarm {
namespace {

using Object = kainjow::mustache::object;

// Sets `name` to a list with `view` of each item, and has_`name` to whether there are any.
template <typename Items, typename ViewOf>
void SetList(Object& object, const std::string& name, const Items& items, ViewOf view) {
  kainjow::mustache::list list;
  for (const auto& item : items) list.emplace_back(view(item));
  object["has_" + name] = !list.empty();
  object[name] = list;
}

std::string ToneName(Tone tone) {
  if (tone == Tone::kDoubtful) return "doubtful";
  return tone == Tone::kGood ? "good" : "bad";
}

Object MetricView(const v1::FlowResult& flow, const v1::MetricResult& metric) {
  const auto amount = [&](double value) { return FormatAmount(metric.name(), value); };
  const Chart chart = ChartOf(flow, metric);
  Object view = {
      {"label", MetricLabel(metric.name())},
      {"figure", amount(metric.per_iteration())},
      {"budget", metric.budgeted() ? amount(metric.budget()) : "none"},
      {"budgeted", metric.budgeted()},
      {"runs", absl::StrJoin(metric.runs(), ", ",
                             [&](std::string* out, double run) { *out += amount(run); })},
      {"shape", ShapeOf(flow, metric)},
      {"tone", ToneName(metric.passed() ? Tone::kGood : Tone::kBad)},
      {"charted", metric.name() == kJsHeapBytes || metric.per_iteration() > 0},
      {"limit", chart.limit},
      {"top", amount(chart.top)},
      {"bottom", amount(chart.bottom)},
      {"iterations", std::to_string(chart.iterations)}};
  SetList(view, "curves", chart.curves, [](const std::string& points) { return points; });
  return view;
}

Object FindingView(const v1::Finding& finding) {
  Object view = {{"summary", finding.summary()},
                 {"growth", FormatGrowth(finding)},
                 {"path_text", FormatPath(finding.path())}};
  SetList(view, "facts", FactsOf(finding),
          [](const Fact& fact) { return Object{{"label", fact.label}, {"text", fact.text}}; });
  int position = 0;
  SetList(view, "path", finding.path(), [&](const v1::PathStep& step) {
    return Object{
        {"edge", step.edge()},
        {"object", step.times() > 1 ? absl::StrFormat("%s (×%d)", step.object(), step.times())
                                    : step.object()},
        {"is_holder", position++ == finding.holder_step()}};
  });
  SetList(view, "stack", finding.grows_at().empty() ? finding.allocated_at() : finding.grows_at(),
          FormatLocation);
  return view;
}

// Where a bug report belongs, by whose code adds to the largest finding.
std::string AddresseeOf(const v1::FlowResult& flow) {
  if (flow.findings().empty()) return "";
  const v1::Finding& first = flow.findings(0);
  const auto& stack = first.grows_at().empty() ? first.allocated_at() : first.grows_at();
  return stack.empty() ? "" : stack[0].package();
}

}  // namespace

View JobView(const v1::JobSpec& spec, const v1::JobResult& result) {
  return Object{{"project", OneLine(result.project())},
                {"build", result.build()},
                {"tally", TallyOf(result, spec)},
                {"command", spec.has_calibrate() ? "calibrate" : "check"},
                {"profile", ProfileName(result.profile())},
                {"browser",
                 DescribeBrowser(result.conditions().chrome_version(), result.conditions().mode())},
                {"version", kVersion}};
}

View FlowView(const v1::JobSpec& spec, const v1::JobResult& result, int position) {
  const v1::FlowResult& flow = result.flows(position);
  const v1::Flow& definition = spec.suite().flows(position);
  const Outcome outcome = OutcomeOf(flow, spec);
  const bool measured = !flow.metrics().empty();
  const std::string addressee = AddresseeOf(flow);
  Object view = {{"job", JobView(spec, result)},
                 {"name", flow.name()},
                 {"folder", FolderOf(flow.name())},
                 {"url", OneLine(definition.url(), 300)},
                 {"word", outcome.word},
                 {"tone", ToneName(outcome.tone)},
                 {"open", outcome.tone != Tone::kGood || result.flows_size() <= 5},
                 {"measured", measured},
                 {"grows", flow.verdict() == v1::VERDICT_LEAK || flow.has_explanation()},
                 {"stable", flow.verdict() == v1::VERDICT_STABLE && flow.passed()},
                 {"failure", flow.failure().message()},
                 {"has_screenshot", !flow.failure().screenshot().empty()},
                 {"has_snapshots", !flow.explanation().final_snapshot().empty()},
                 {"addressee", addressee},
                 {"has_addressee", !addressee.empty()}};
  if (measured) {
    view["headline"] = FigureAndBudget(flow.metrics(0));
    view["method"] = MethodOf(flow, result.conditions());
    view["sensitivity"] = SensitivityOf(flow);
  }
  SetList(view, "setup", definition.setup(), DescribeStep);
  SetList(view, "steps", definition.steps(), DescribeStep);
  SetList(view, "metrics", flow.metrics(),
          [&](const v1::MetricResult& metric) { return MetricView(flow, metric); });
  SetList(view, "findings", flow.findings(), FindingView);
  SetList(view, "notes", AuditNotes(flow), [](const std::string& note) { return note; });
  SetList(view, "constructors", flow.explanation().constructors(),
          [](const v1::Explanation::Constructor& grown) {
            return Object{{"class", grown.name()},
                          {"count", FormatAmount(kDomNodes, grown.count())},
                          {"size", FormatAmount(kJsHeapBytes, grown.retained_size())}};
          });
  return view;
}

}  // namespace leakfarm
