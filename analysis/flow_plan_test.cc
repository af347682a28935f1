#include "analysis/flow_plan.h"

#include <cmath>
#include <random>

#include "analysis/synthetic_runs.h"
#include "gtest/gtest.h"

namespace leakfarm {
namespace {

using RunMaker = std::function<v1::Measurement(const v1::Protocol&)>;

RunMaker Page(HeapModel heap) {
  return [heap = std::move(heap)](const v1::Protocol& protocol) {
    return SyntheticRun(protocol, heap);
  };
}

// A page whose runs each leak steadily, at the next rate that `rate` gives.
RunMaker Leaking(std::function<double()> rate) {
  return [rate = std::move(rate)](const v1::Protocol& protocol) {
    v1::Measurement run;
    *run.mutable_protocol() = protocol;
    v1::Series& series = *run.add_series();
    series.set_metric(kJsHeapBytes);
    const double bytes = rate();
    for (int i = 0; i <= protocol.horizon(); i = NextSampleAt(i, protocol)) {
      series.add_iterations(i);
      series.add_values(bytes * i);
    }
    return run;
  };
}
RunMaker Leaking(double rate) {
  return Leaking([rate] { return rate; });
}

v1::FlowResult Play(v1::JobSpec job, const v1::Budget* budget, const RunMaker& make_run) {
  job.set_profile(v1::PROFILE_PR);
  const v1::Flow flow;
  const v1::Conditions conditions;
  std::vector<v1::Measurement> runs;
  for (;;) {
    FlowPlan plan = PlanFlow({job, flow, budget, conditions, "2027-01-01"}, runs);
    if (auto* result = std::get_if<v1::FlowResult>(&plan)) return *result;
    for (const v1::Protocol& protocol : std::get<MoreRuns>(plan))
      runs.push_back(make_run(protocol));
  }
}

v1::FlowResult Calibrate(const RunMaker& make_run, const v1::Budget* budget = nullptr,
                         const std::string& reason = "") {
  v1::JobSpec job;
  job.mutable_calibrate()->set_increase_reason(reason);
  return Play(job, budget, make_run);
}

v1::FlowResult Check(const RunMaker& make_run, const v1::Budget* budget = nullptr) {
  return Play({}, budget, make_run);
}

TEST(Check, FlowWithoutBudgetMustNotLeak) {
  EXPECT_TRUE(Check(Leaking(0)).passed());
  const v1::FlowResult result = Check(Leaking(64));
  EXPECT_FALSE(result.passed());
  EXPECT_EQ(result.verdict(), v1::VERDICT_LEAK);
  EXPECT_EQ(result.metrics(0).runs_size(), 1);
}

TEST(Check, FiveMoreRunsDecideAfterOneOverBudget) {
  const v1::Budget budget = Calibrate(Leaking(1000)).new_budget();
  const v1::FlowResult outlier =
      Check(Leaking([first = true]() mutable { return std::exchange(first, false) ? 9000 : 1000; }),
            &budget);
  EXPECT_TRUE(outlier.passed());
  EXPECT_TRUE(outlier.confirmed());
  EXPECT_EQ(outlier.metrics(0).runs_size(), 6);
  EXPECT_DOUBLE_EQ(outlier.metrics(0).per_iteration(), 1000);
  EXPECT_FALSE(Check(Leaking(1051), &budget).passed());
  EXPECT_FALSE(Check(Leaking(1049), &budget).confirmed());
}

TEST(Check, TheMeanDecidesWhenConfirmingRunsDisagree) {
  const v1::Budget budget = Calibrate(Leaking(0)).new_budget();
  const v1::FlowResult result =
      Check(Leaking([run = 0]() mutable { return ++run <= 2 ? 1000 : 0; }), &budget);
  EXPECT_FALSE(result.passed());
  EXPECT_EQ(result.verdict(), v1::VERDICT_LEAK);
  EXPECT_DOUBLE_EQ(result.metrics(0).per_iteration(), 200);
}

TEST(Check, RunThatFailedOrRanOutOfTimeNeverPasses) {
  const v1::Budget budget = Calibrate(Leaking(1000)).new_budget();
  const RunMaker fails = [](const v1::Protocol&) {
    v1::Measurement run;
    run.mutable_failure()->set_message("crashed");
    return run;
  };
  const RunMaker stops_early = [](const v1::Protocol& protocol) {
    v1::Measurement run = Leaking(100)(protocol);
    run.mutable_series(0)->mutable_values()->Truncate(8);
    return run;
  };
  for (const v1::FlowResult& result : {Check(fails, &budget), Calibrate(fails)}) {
    EXPECT_FALSE(result.passed());
    EXPECT_EQ(result.verdict(), v1::VERDICT_FAILED);
  }
  for (const v1::FlowResult& result : {Check(stops_early, &budget), Calibrate(stops_early)}) {
    EXPECT_FALSE(result.passed());
    EXPECT_EQ(result.verdict(), v1::VERDICT_INCONCLUSIVE);
    EXPECT_FALSE(result.has_new_budget());
  }
}

TEST(Check, OnlyAFailureIsExplainedAndItsVerdictOutlivesThatRun) {
  const v1::Budget budget = Calibrate(Leaking(1000)).new_budget();
  EXPECT_FALSE(Check(Leaking(1000), &budget).has_explanation());
  const v1::FlowResult result = Check([](const v1::Protocol& protocol) {
    v1::Measurement run = Leaking(1000)(protocol);
    if (protocol.has_explain()) run.mutable_failure()->set_message("crashed");
    return run;
  });
  EXPECT_EQ(result.verdict(), v1::VERDICT_LEAK);
  EXPECT_EQ(result.explanation().error(), "crashed");
}

TEST(Check, ConfirmsInShorterRunsOnlyWhatIsFarOverAndStraight) {
  const auto confirming_horizon = [](double limit, const HeapModel& heap) {
    v1::Budget budget;
    budget.add_metrics()->set_metric(kJsHeapBytes);
    budget.mutable_metrics(0)->set_limit(limit);
    int horizon = 0;
    const RunMaker page = [&](const v1::Protocol& protocol) {
      if (!protocol.has_explain()) horizon = protocol.horizon();
      return SyntheticRun(protocol, heap);
    };
    EXPECT_FALSE(Check(page, &budget).passed());
    return horizon;
  };
  EXPECT_EQ(confirming_horizon(32, [](int age) { return 1000 * age; }), 20);
  EXPECT_EQ(confirming_horizon(900, [](int age) { return 1000 * age; }), 100);
  EXPECT_EQ(confirming_horizon(32, [](int age) { return 1000 * age + 9000 * std::min(age, 40); }),
            100);
}

TEST(Calibration, StableFlowGetsTheFloor) {
  const v1::FlowResult result = Calibrate(Page([](int) { return 0; }));
  EXPECT_EQ(result.metrics(0).runs_size(), 5);
  EXPECT_EQ(result.new_budget().metrics(0).limit(), 32);
  EXPECT_EQ(result.new_budget().iterations(), 10);
}

TEST(Calibration, WarmsUpLongerWhileTheFigureFalls) {
  const v1::FlowResult result = Calibrate(Page([](int age) { return 5000 * std::min(age, 8); }));
  ASSERT_EQ(result.warmup_trials_size(), 2);
  EXPECT_DOUBLE_EQ(result.warmup_trials(0).figures(0).per_iteration(), 2500);
  EXPECT_DOUBLE_EQ(result.warmup_trials(0).figures(2).per_iteration(), 500);
  EXPECT_EQ(result.new_budget().warmup(), 10);
  EXPECT_EQ(result.metrics(0).runs_size(), 5);
}

TEST(Calibration, WarmsUpLongerThreeTimesAtMost) {
  const v1::FlowResult result = Calibrate([](const v1::Protocol& protocol) {
    return SyntheticRun(protocol, [&](int age) { return age > protocol.warmup() ? 9000 : 0; });
  });
  EXPECT_EQ(result.warmup_trials_size(), 4);
  EXPECT_TRUE(result.passed());
}

TEST(Calibration, RunsLongEnoughForTheLeakThatItsTrialFound) {
  const RunMaker late = Page([](int age) { return 500 * std::max(0, age - 25); });
  const v1::FlowResult result = Calibrate(late);
  EXPECT_EQ(result.verdict(), v1::VERDICT_LEAK);
  EXPECT_EQ(result.new_budget().metrics(0).limit(), 532);
  EXPECT_DOUBLE_EQ(Check(late, &result.new_budget()).metrics(0).per_iteration(), 500);
}

TEST(Calibration, BudgetGoesUpOnlyWithAReason) {
  const v1::Budget budget = Calibrate(Leaking(1000)).new_budget();
  EXPECT_EQ(Calibrate(Leaking(900), &budget).new_budget().metrics(0).limit(), 945);
  EXPECT_EQ(Calibrate(Leaking(1040), &budget).new_budget().metrics(0).limit(), 1050);

  const v1::FlowResult refused = Calibrate(Leaking(2000), &budget);
  EXPECT_FALSE(refused.passed());
  EXPECT_FALSE(refused.has_new_budget());

  const v1::Budget raised = Calibrate(Leaking(2000), &budget, "new editor").new_budget();
  EXPECT_EQ(raised.metrics(0).limit(), 2100);
  EXPECT_EQ(raised.metrics(0).reason(), "new editor");
  EXPECT_EQ(Calibrate(Leaking(2000), &raised).new_budget().metrics(0).reason(), "new editor");
}

// From 200 B up: below that, a 25% rise is within the floor of 32 B by design.
TEST(Simulation, RareFalseAlarmsAndRareMissesAtThreePercentNoise) {
  constexpr int kBuilds = 5000;
  std::mt19937 random(1);
  for (double decade = 200; decade < 1e8; decade *= 10) {
    int false_alarms = 0, caught = 0;
    for (int build = 0; build < kBuilds; ++build) {
      const double level = decade * std::pow(10, std::uniform_real_distribution<>()(random));
      const auto noisy = [&](double mean) {
        return Leaking([&, mean] { return std::normal_distribution<>(mean, 0.03 * mean)(random); });
      };
      const v1::Budget budget = Calibrate(noisy(level)).new_budget();
      false_alarms += Check(noisy(level), &budget).passed() ? 0 : 1;
      caught += Check(noisy(1.25 * level), &budget).passed() ? 0 : 1;
    }
    std::cout << "from " << decade << " B: " << false_alarms << " false alarms and " << caught
              << " rises caught in " << kBuilds << " builds\n";
    EXPECT_LE(false_alarms, kBuilds / 1000);
    EXPECT_GE(caught, kBuilds * 99 / 100);
  }
}

}  // namespace
}  // namespace leakfarm
