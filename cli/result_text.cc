#include "cli/result_text.h"

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "analysis/budget.h"
#include "analysis/metrics.h"
#include "analysis/run_verdict.h"
#include "cli/terminal.h"

namespace leakfarm {
namespace {

constexpr char kGreen[] = "1;32", kRed[] = "1;31", kYellow[] = "1;33", kFaint[] = "2";

std::string Label(const std::string& metric) {
  if (metric == kJsHeapBytes) return "JS heap";
  if (metric == kArrayBufferBytes) return "ArrayBuffers";
  if (metric == kDomNodes) return "DOM nodes";
  return metric;
}

std::string FigureAndBudget(const v1::MetricResult& metric) {
  return absl::StrFormat(
      "%s (%s)", FormatAmount(metric.name(), metric.per_iteration()),
      metric.budgeted() ? "budget " + FormatAmount(metric.name(), metric.budget()) : "no budget");
}

// The height is at least what the least leak would gain, so that a few bytes stay flat.
std::string Curve(const v1::Measurement& run, const std::string& metric) {
  constexpr std::array kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr int kWidth = 20;
  const std::vector<Point> points = CurveOf(run, metric);
  const auto [low, high] = std::ranges::minmax(points, {}, &Point::value);
  const double length = std::max(1.0, points.back().iteration);
  const double height =
      std::max(high.value - low.value, FloorOf(metric, run.protocol().profile()) * length);
  std::string curve;
  size_t at = 0;
  for (int cell = 0; cell < kWidth; ++cell) {
    while (at + 1 < points.size() && points[at + 1].iteration <= length * cell / (kWidth - 1)) ++at;
    curve += kBars.at(static_cast<size_t>((points[at].value - low.value) / height * 7.99));
  }
  return curve;
}

std::string Shape(const v1::MetricResult& metric, const v1::Measurement& run) {
  const auto iterations = static_cast<int>(CurveOf(run, metric.name()).back().iteration);
  const std::string after = Count(iterations, "iteration");
  if (metric.verdict() == v1::VERDICT_LEAK) return "leaks: still growing after " + after;
  if (metric.verdict() == v1::VERDICT_STABLE) {
    const bool by_rest = run.rested_size() > 0 && run.rested(0).values_size() > 1;
    return by_rest ? "stable: the growth goes once the page's timers have run"
                   : "stable over " + after;
  }
  if (JudgeMetric(run, metric.name()).verdict != v1::VERDICT_INCONCLUSIVE)
    return "the runs disagree";
  return absl::StrFormat("undecided: the time limit of %g s came after %s; raise time_limit",
                         run.protocol().time_limit_seconds(), after);
}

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
    AddAudit();
    return std::move(lines_);
  }

 private:
  void AddMetric(const v1::MetricResult& metric) {
    const std::string& name = metric.name();
    const bool headline = name == kJsHeapBytes;
    const bool notable = headline || metric.verdict() != v1::VERDICT_STABLE || !metric.passed();
    if (notable) {
      const v1::Measurement& run = *result_.measurements().rbegin();
      lines_.push_back(absl::StrCat(Curve(run, name), "  ", Label(name),
                                    headline ? "" : " " + FigureAndBudget(metric), ", ",
                                    Shape(metric, run)));
    }
    const bool over = metric.budgeted() && metric.per_iteration() > metric.budget();
    if (over && calibrating_) {
      lines_.push_back(absl::StrCat(Label(name),
                                    " is over its budget, which stays. To raise it, add ",
                                    "--allow-increase --reason \"why\""));
    } else if (over) {
      lines_.push_back(absl::StrCat(Label(name), " is over budget, on the mean of five more runs"));
    } else if (result_.confirmed() && metric.budgeted() && metric.runs(0) > metric.budget()) {
      lines_.push_back(absl::StrCat(Label(name), " read ", FormatAmount(name, metric.runs(0)),
                                    " in one run, which five more did not confirm"));
    }
    if (calibrating_ && notable && (headline || metric.stddev() > 0)) {
      lines_.push_back(absl::StrFormat(
          "%s in %s: mean %s, sigma %s", Label(name), Count(metric.runs_size(), "run"),
          FormatAmount(name, metric.per_iteration()), FormatAmount(name, metric.stddev())));
    }
    const v1::MetricBudget* old = FindMetricBudget(previous_, name);
    if (result_.has_new_budget() && old != nullptr && old->limit() != metric.budget()) {
      lines_.push_back(absl::StrFormat("%s budget %s from %s", Label(name),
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

  void AddAudit() {
    std::map<std::string, int> errors;
    std::set<std::string> warnings;
    for (const v1::Measurement& run : result_.measurements()) {
      for (const v1::PageError& error : run.page_errors()) errors[error.message()] += error.count();
      warnings.insert(run.warnings().begin(), run.warnings().end());
    }
    for (const auto& [message, count] : errors) {
      lines_.push_back(absl::StrFormat("page error, %s: %s", Count(count, "time"), message));
    }
    for (const std::string& warning : warnings) lines_.push_back("warning: " + warning);
  }

  const v1::FlowResult& result_;
  const v1::Budget* const previous_;
  const bool calibrating_;
  std::vector<std::string> lines_;
};

struct Outcome {
  const char* word;
  const char* summary;
  const char* colour;
};

Outcome OutcomeOf(const v1::FlowResult& flow, bool calibrating) {
  if (flow.verdict() == v1::VERDICT_FAILED) return {"ERROR", "not measured", kYellow};
  if (flow.verdict() == v1::VERDICT_INCONCLUSIVE) return {"UNDECIDED", "undecided", kYellow};
  if (!flow.passed()) return {"FAIL", "failed", kRed};
  if (!calibrating) return {"PASS", "passed", kGreen};
  if (flow.verdict() == v1::VERDICT_LEAK) return {"LEAKS", "leaking", kYellow};
  return {"STABLE", "stable", kGreen};
}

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
  std::map<std::string, int> tally;
  for (int i = 0; i < result.flows_size(); ++i) {
    const v1::FlowResult& flow = result.flows(i);
    const Outcome outcome = OutcomeOf(flow, spec.has_calibrate());
    ++tally[outcome.summary];
    absl::StrAppend(&text, flow.name(), std::string(name_width - WidthOf(flow.name()) + 3, ' '),
                    flow.metrics().empty()
                        ? "could not be measured"
                        : "retained per iteration: " + FigureAndBudget(flow.metrics(0)),
                    "   ", paint(outcome.word, outcome.colour), "\n");
    const auto indent = [&](const std::string& line) {
      absl::StrAppend(&text, "  ", absl::StrReplaceAll(line, {{"\n", "\n    "}}), "\n");
    };
    if (flow.has_failure()) {
      const int line =
          flow.failure().line() > 0 ? flow.failure().line() : spec.suite().flows(i).line();
      indent(absl::StrFormat("%s:%d: flow \"%s\", %s", style.suite_file, line, flow.name(),
                             flow.failure().message()));
      if (style.screenshots.contains(flow.name()))
        indent("Screenshot: " + style.screenshots.at(flow.name()));
    }
    for (const std::string& line :
         FlowDetails(flow, budgets[flow.name()], spec.has_calibrate()).Lines()) {
      indent(flow.passed() ? paint(line, kFaint) : line);
    }
  }
  const auto format = [](std::string* out, const auto& entry) {
    absl::StrAppend(out, entry.second, " ", entry.first);
  };
  return absl::StrCat(text, "\n", Count(result.flows_size(), "flow"), ": ",
                      absl::StrJoin(tally, ", ", format), ".\n");
}

}  // namespace leakfarm
