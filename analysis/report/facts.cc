#include "analysis/report/facts.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "analysis/conditions.h"
#include "analysis/metrics.h"
#include "analysis/run_verdict.h"
#include "analysis/text.h"
#include "google/protobuf/text_format.h"
#include "re2/re2.h"

namespace leakfarm {

Outcome OutcomeOf(const v1::FlowResult& flow, const v1::JobSpec& spec) {
  if (flow.verdict() == v1::VERDICT_FAILED) return {"ERROR", "not measured", Tone::kDoubtful};
  if (flow.verdict() == v1::VERDICT_INCONCLUSIVE)
    return {"UNDECIDED", "undecided", Tone::kDoubtful};
  if (!flow.passed()) return {"FAIL", "failed", Tone::kBad};
  if (!spec.has_calibrate()) return {"PASS", "passed", Tone::kGood};
  if (flow.verdict() == v1::VERDICT_LEAK) return {"LEAKS", "leaking", Tone::kDoubtful};
  return {"STABLE", "stable", Tone::kGood};
}

std::string TallyOf(const v1::JobResult& result, const v1::JobSpec& spec) {
  std::map<std::string, int> tally;
  for (const v1::FlowResult& flow : result.flows()) ++tally[OutcomeOf(flow, spec).summary];
  const auto format = [](std::string* out, const auto& entry) {
    absl::StrAppend(out, entry.second, " ", entry.first);
  };
  return absl::StrCat(Count(result.flows_size(), "flow"), ": ", absl::StrJoin(tally, ", ", format),
                      ".");
}

std::string FigureAndBudget(const v1::MetricResult& metric) {
  return absl::StrFormat(
      "%s (%s)", FormatAmount(metric.name(), metric.per_iteration()),
      metric.budgeted() ? "budget " + FormatAmount(metric.name(), metric.budget()) : "no budget");
}

const v1::Measurement& TellingRun(const v1::FlowResult& flow, const v1::MetricResult& metric) {
  // A calibration's earlier trials had a shorter warm-up, and do not count.
  const auto counted = flow.measurements().end() - metric.runs_size();
  return *std::ranges::max_element(
      counted, flow.measurements().end(), {}, [&](const v1::Measurement& run) {
        return std::pair(JudgeMetric(run, metric.name()).verdict == metric.verdict(),
                         IterationsOf(run));
      });
}

std::string ShapeOf(const v1::FlowResult& flow, const v1::MetricResult& metric) {
  const v1::Measurement& run = TellingRun(flow, metric);
  const std::string length = Count(IterationsOf(run), "iteration");
  if (metric.verdict() == v1::VERDICT_LEAK) return "leaks: still growing after " + length;
  if (metric.verdict() == v1::VERDICT_STABLE) {
    if (metric.per_iteration() > FloorOf(metric.name(), run.protocol().profile()) / 4) {
      return "grows too little to count as a leak, over " + length;
    }
    return FellAtRest(run, metric.name())
               ? "stable: the growth goes once the page's timers have run"
               : "stable over " + length;
  }
  return absl::StrFormat("undecided: the time limit of %g s came after %s; raise time_limit",
                         run.protocol().time_limit_seconds(), length);
}

std::vector<std::string> AuditNotes(const v1::FlowResult& flow) {
  std::map<std::string, int> errors;
  std::set<std::string> warnings;
  for (const v1::Measurement& run : flow.measurements()) {
    for (const v1::PageError& error : run.page_errors()) errors[error.message()] += error.count();
    warnings.insert(run.warnings().begin(), run.warnings().end());
  }
  std::vector<std::string> notes;
  notes.reserve(errors.size() + warnings.size() + 1);
  for (const auto& [message, count] : errors)
    notes.push_back(absl::StrFormat("page error, %s: %s", Count(count, "time"), message));
  for (const std::string& warning : warnings) notes.push_back("warning: " + warning);
  if (!flow.explanation().error().empty()) {
    notes.push_back("the run that looks for the cause failed: " + flow.explanation().error());
  } else if (flow.has_explanation() && flow.findings().empty()) {
    notes.emplace_back("the snapshots show no one place at which the growth collects");
  }
  return notes;
}

std::string MethodOf(const v1::FlowResult& flow, const v1::Conditions& conditions) {
  const v1::Measurement& run = TellingRun(flow, flow.metrics(0));
  const std::string flags = V8Flags(conditions.v8());
  std::string text = absl::StrFormat(
      "%s in %s, each in a fresh renderer, with %s. After a warm-up of %d, the flow was repeated "
      "up to %d times, "
      "with garbage collected before each sample. Figures are the sustained growth per iteration.",
      Count(flow.metrics(0).runs_size(), "run"),
      DescribeBrowser(conditions.chrome_version(), conditions.mode()),
      flags.empty() ? "stock V8" : "the V8 flags " + flags, run.protocol().warmup(),
      IterationsOf(run));
  if (flow.explanation().iterations() > 0) {
    absl::StrAppend(&text, " One more run took two heap snapshots, ",
                    Count(flow.explanation().iterations(), "iteration"), " apart.");
  }
  return text;
}

std::string SensitivityOf(const v1::FlowResult& flow) {
  const v1::Protocol& protocol = flow.measurements().rbegin()->protocol();
  return absl::StrFormat(
      "The smallest leak that this could have found is just over %s an iteration, or one DOM node "
      "or listener in %.0f "
      "iterations, if it first shows within %d.",
      FormatAmount(kJsHeapBytes, FloorOf(kJsHeapBytes, protocol.profile())),
      std::min<double>(protocol.iterations(), 1 / FloorOf(kDomNodes, protocol.profile())),
      protocol.iterations());
}

std::string DescribeStep(const v1::Step& step) {
  const auto* action = v1::Step::descriptor()->FindFieldByNumber(step.action_case());
  const auto& access = *v1::Step::GetReflection();
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  printer.SetUseUtf8StringEscaping(true);
  std::string value;
  if (action->type() == google::protobuf::FieldDescriptor::TYPE_STRING) {
    value = access.GetString(step, action);
  } else {
    printer.PrintToString(access.GetMessage(step, action), &value);
  }
  return OneLine(absl::StrCat(action->name(), " ", value), 300);
}

std::string DescribeConstructor(const v1::Explanation::Constructor& constructor) {
  return absl::StrCat(OneLine(constructor.name(), 32), " ",
                      FormatAmount(kJsHeapBytes, constructor.retained_size()));
}

std::string FolderOf(const std::string& flow) {
  static const RE2 kUnsafe(R"(^\.|[^\w.-])");
  std::string folder = flow;
  if (RE2::GlobalReplace(&folder, kUnsafe, "_") == 0 && folder != kHtmlFile) return folder;
  return absl::StrFormat("%s-%08x", folder, std::hash<std::string>()(flow) & UINT32_MAX);
}

}  // namespace leakfarm
