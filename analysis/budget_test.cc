#include "analysis/budget.h"

#include <cmath>
#include <random>

#include "analysis/conditions.h"
#include "analysis/metrics.h"
#include "gmock/gmock.h"

namespace leakfarm {
namespace {

double Limit(const std::vector<double>& runs, const char* metric = kJsHeapBytes,
             v1::Profile profile = v1::PROFILE_PR) {
  return ComputeBudget(metric, runs, profile).limit();
}

TEST(Budget, MarginIsTheLargestOfThreeSigmaFivePercentAndTheFloor) {
  EXPECT_EQ(Limit({900, 1000, 1100, 1000, 1000}), 1220);  // Sigma is 70.7.
  EXPECT_EQ(Limit({41184, 41184, 41184, 41184, 41184}), 43300);
  EXPECT_EQ(Limit({0, 0, 0, 0, 0}), 32);
  EXPECT_EQ(Limit({0, 0, 0, 0, 0}, kJsHeapBytes, v1::PROFILE_NIGHTLY), 8);
  EXPECT_EQ(Limit({0, 0, 0, 0, 0}, kListeners), 0.05);
  EXPECT_EQ(Limit({1, 1, 1, 1, 1}, kListeners), 1.05);
}

TEST(Budget, LimitRoundsUpByUnderOnePercentAndSurvivesBeingWritten) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    const double mean = std::pow(10, std::uniform_real_distribution<>(-2, 9)(random));
    for (const char* metric : {kJsHeapBytes, kDomNodes}) {
      const double limit = Limit({mean, mean}, metric);
      const double exact = mean + std::max(0.05 * mean, FloorOf(metric, v1::PROFILE_PR));
      ASSERT_GE(limit, exact);
      ASSERT_LE(limit, exact * 1.01);
      ASSERT_EQ(*ParseAmount(metric, FormatAmount(metric, limit)), limit);
    }
  }
}

TEST(Budget, AppliesOnlyUnderItsConditions) {
  v1::Conditions now;
  now.set_chrome_version("156.0.2.9");
  now.set_mode(v1::MODE_HEADLESS);
  v1::Budget budget;
  EXPECT_TRUE(CheckBudgetApplies(budget, now).ok()) << "set by hand";

  budget.set_chrome_version("156.0.1.1");
  budget.set_mode(v1::MODE_HEADLESS);
  budget.set_v8_flags(V8Flags(v1::V8_SETTING_EXACT));
  EXPECT_TRUE(CheckBudgetApplies(budget, now).ok()) << "a patch release";

  const auto refusal = [&](auto change) {
    v1::Conditions other = now;
    change(other);
    return std::string(CheckBudgetApplies(budget, other).message());
  };
  using testing::HasSubstr;
  EXPECT_THAT(refusal([](auto& c) { c.set_chrome_version("1560.0"); }), HasSubstr("Chrome 1560"));
  EXPECT_THAT(refusal([](auto& c) { c.set_mode(v1::MODE_HEADED); }), HasSubstr("headed"));
  EXPECT_THAT(refusal([](auto& c) { c.set_v8(v1::V8_SETTING_STOCK); }), HasSubstr("stock V8"));
}

}  // namespace
}  // namespace leakfarm
