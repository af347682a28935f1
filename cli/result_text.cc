#include "cli/result_text.h"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "analysis/budget.h"
#include "analysis/metrics.h"
#include "analysis/report/chart.h"
#include "analysis/report/facts.h"
#include "analysis/report/finding_text.h"
#include "analysis/text.h"
#include "cli/terminal.h"

namespace leakfarm {
namespace {

constexpr char kFaint[] = "2";
constexpr std::array kToneColours = {"1;32", "1;33", "1;31"};
constexpr size_t kFindingsShown = 3;

// The lines under one flow's headline.
class FlowDetails {
 public:
  FlowDetails(const v1::FlowResult& result, const v1::Budget* previous, bool calibrating)
      : result_(result), previous_(previous), calibrating_(calibrating) {}

  std::vector<std::string> Lines() && {
    for (const v1::MetricResult& metric : result_.metrics()) AddMetric(metric);
    for (const v1::WarmupTrial& trial : result_.warmup_trials()) AddTrial(trial);
    if (calibrating_ && result_.verdict() == v1::VERDICT_LEAK && result_.passed()) {
      lines_.emplace_back("This flow already leaks. Its budget only keeps it from getting worse.");
    }
    AddExplanation();
    for (std::string& note : AuditNotes(result_)) lines_.push_back(std::move(note));
    return std::move(lines_);
  }

 private:
  void AddMetric(const v1::MetricResult& metric) {
    const std::string& name = metric.name();
    const bool headline = name == kJsHeapBytes;
    const bool notable = headline || metric.verdict() != v1::VERDICT_STABLE || !metric.passed();
    if (notable) {
      lines_.push_back(absl::StrCat(SparklineOf(result_, metric), "  ", MetricLabel(name),
                                    headline ? "" : " " + FigureAndBudget(metric), ", ",
                                    ShapeOf(result_, metric)));
    }
    const bool over = metric.budgeted() && metric.per_iteration() > metric.budget();
    if (over && calibrating_) {
      lines_.push_back(absl::StrCat(MetricLabel(name),
                                    " is over its budget, which stays. To raise it, add ",
                                    "--allow-increase --reason \"why\""));
    } else if (over) {
      lines_.push_back(
          absl::StrCat(MetricLabel(name), " is over budget, on the mean of five more runs"));
    } else if (result_.confirmed() && metric.budgeted() && metric.runs(0) > metric.budget()) {
      lines_.push_back(absl::StrCat(MetricLabel(name), " read ", FormatAmount(name, metric.runs(0)),
                                    " in one run, which five more did not confirm"));
    }
    if (calibrating_ && notable && (headline || metric.stddev() > 0)) {
      lines_.push_back(absl::StrFormat(
          "%s in %s: mean %s, sigma %s", MetricLabel(name), Count(metric.runs_size(), "run"),
          FormatAmount(name, metric.per_iteration()), FormatAmount(name, metric.stddev())));
    }
    const v1::MetricBudget* old = FindMetricBudget(previous_, name);
    if (result_.has_new_budget() && old != nullptr && old->limit() != metric.budget()) {
      lines_.push_back(absl::StrFormat("%s budget %s from %s", MetricLabel(name),
                                       metric.budget() < old->limit() ? "lowered" : "raised",
                                       FormatAmount(name, old->limit())));
    }
  }

  void AddTrial(const v1::WarmupTrial& trial) {
    const auto format = [](std::string* out, const v1::WarmupTrial::Figure& figure) {
      absl::StrAppend(out, FormatAmount(kJsHeapBytes, figure.per_iteration()), " at ",
                      figure.iterations());
    };
    if (trial.figures().empty()) return;
    lines_.push_back(absl::StrCat("after a warm-up of ", trial.warmup(), ": ",
                                  absl::StrJoin(trial.figures(), ", ", format), " iterations",
                                  trial.falling() ? " (falling: still warming up)" : ""));
  }

  void AddExplanation() {
    for (std::string& line : FindingLines(result_.findings(), kFindingsShown))
      lines_.push_back(std::move(line));
    if (result_.explanation().constructors().empty()) return;
    const auto format = [](std::string* out, const auto& grown) {
      *out += DescribeConstructor(grown);
    };
    lines_.push_back("grew most: " +
                     absl::StrJoin(result_.explanation().constructors(), ", ", format));
  }

  const v1::FlowResult& result_;
  const v1::Budget* const previous_;
  const bool calibrating_;
  std::vector<std::string> lines_;
};

}  // namespace

std::string FormatResult(const v1::JobSpec& spec, const v1::JobResult& result,
                         const ResultStyle& style) {
  const auto paint = [&](const std::string& text, const char* colour) {
    return style.colour ? absl::StrCat("\x1b[", colour, "m", text, "\x1b[0m") : text;
  };
  std::map<std::string, const v1::Budget*> budgets;
  for (const v1::Budget& budget : spec.budgets()) budgets[budget.flow()] = &budget;
  size_t name_width = 0;
  for (const v1::FlowResult& flow : result.flows())
    name_width = std::max(name_width, WidthOf(flow.name()));

  std::string text;
  for (int i = 0; i < result.flows_size(); ++i) {
    const v1::FlowResult& flow = result.flows(i);
    const Outcome outcome = OutcomeOf(flow, spec);
    absl::StrAppend(
        &text, flow.name(), std::string(name_width - WidthOf(flow.name()) + 3, ' '),
        flow.metrics().empty() ? "could not be measured"
                               : "retained per iteration: " + FigureAndBudget(flow.metrics(0)),
        "   ", paint(outcome.word, kToneColours.at(static_cast<size_t>(outcome.tone))), "\n");
    const auto indent = [&](const std::string& line) {
      absl::StrAppend(&text, "  ", absl::StrReplaceAll(line, {{"\n", "\n    "}}), "\n");
    };
    if (flow.has_failure()) {
      const int line =
          flow.failure().line() > 0 ? flow.failure().line() : spec.suite().flows(i).line();
      indent(absl::StrFormat("%s:%d: flow \"%s\", %s", style.suite_file, line, flow.name(),
                             flow.failure().message()));
      if (!flow.failure().screenshot().empty())
        indent("Screenshot: " + (style.out / FolderOf(flow.name()) / kScreenshotFile).string());
    }
    for (const std::string& line :
         FlowDetails(flow, budgets[flow.name()], spec.has_calibrate()).Lines()) {
      indent(outcome.tone == Tone::kGood ? paint(line, kFaint) : line);
    }
  }
  return absl::StrCat(text, "\n", TallyOf(result, spec),
                      " Report: ", (style.out / kHtmlFile).string(), "\n");
}

}  // namespace leakfarm
