#include "cli/result_text.h"

#include "analysis/flow_plan.h"
#include "analysis/synthetic_runs.h"
#include "gtest/gtest.h"

namespace leakfarm {
namespace {

// What a job with one flow, on a page that follows `heap`, prints.
std::string Printed(v1::JobSpec spec, const HeapModel& heap) {
  spec.set_profile(v1::PROFILE_PR);
  spec.mutable_suite()->add_flows()->set_name("panel");
  const v1::Budget* budget = spec.budgets().empty() ? nullptr : &spec.budgets(0);
  std::vector<v1::Measurement> runs;
  for (;;) {
    const FlowPlan plan = PlanFlow({spec, spec.suite().flows(0), budget, {}, ""}, runs);
    if (const auto* more = std::get_if<MoreRuns>(&plan)) {
      for (const v1::Protocol& protocol : *more) runs.push_back(SyntheticRun(protocol, heap));
      continue;
    }
    v1::JobResult result;
    *result.add_flows() = std::get<v1::FlowResult>(plan);
    std::erase_if(runs, [](const v1::Measurement& run) { return run.protocol().has_explain(); });
    result.mutable_flows(0)->mutable_measurements()->Add(runs.begin(), runs.end());
    return "\n" + FormatResult(spec, result, {});
  }
}

TEST(ResultText, OverBudget) {
  v1::JobSpec spec;
  v1::MetricBudget& limit = *spec.add_budgets()->add_metrics();
  limit.set_metric(kJsHeapBytes);
  limit.set_limit(32);
  EXPECT_EQ(Printed(spec, [](int age) { return 4100 * age; }), R"(
panel   retained per iteration: 4.1 KB (budget 32 B)   FAIL
  ▁▁▁▂▂▂▃▃▄▄▄▅▅▆▆▆▇▇██  JS heap, leaks: still growing after 100 iterations
  JS heap is over budget, on the mean of five more runs
  the snapshots show no one place at which the growth collects

1 flow: 1 failed. Report: report.html
)");
}

TEST(ResultText, CalibrationThatWarmsUpLonger) {
  v1::JobSpec spec;
  spec.mutable_calibrate();
  EXPECT_EQ(Printed(spec, [](int age) { return 5000 * std::min(age, 8); }), R"(
panel   retained per iteration: 0 B (budget 32 B)   STABLE
  ▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁  JS heap, stable over 50 iterations
  JS heap in 5 runs: mean 0 B, sigma 0 B
  after a warm-up of 3: 2.5 KB at 10, 1.25 KB at 20, 500 B at 50 iterations (falling: still warming up)
  after a warm-up of 10: 0 B at 10, 0 B at 20, 0 B at 50 iterations

1 flow: 1 stable. Report: report.html
)");
}

}  // namespace
}  // namespace leakfarm
