#include "analysis/growth.h"

#include <cmath>
#include <random>

#include "analysis/synthetic_runs.h"
#include "gtest/gtest.h"

namespace leakfarm {
namespace {

struct Outcome {
  v1::Verdict verdict;
  double rate;
  int iterations;
};

Outcome Measure(const HeapModel& heap, v1::Profile profile = v1::PROFILE_PR) {
  const v1::Measurement run = SyntheticRun(ProtocolFor({}, profile, nullptr), heap);
  const Growth growth = JudgeMetric(run, kJsHeapBytes);
  return {growth.verdict, growth.per_iteration, *run.series(0).iterations().rbegin()};
}

testing::AssertionResult Is(const Outcome& outcome, v1::Verdict verdict, double rate,
                            double tolerance) {
  if (outcome.verdict == verdict && std::abs(outcome.rate - rate) <= tolerance) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << v1::Verdict_Name(outcome.verdict) << " at " << outcome.rate
                                     << " after " << outcome.iterations << ", wanted " << rate;
}
auto Leaks(const Outcome& outcome, double rate, double share = 0.15) {
  return Is(outcome, v1::VERDICT_LEAK, rate, rate * share);
}
auto IsStable(const Outcome& outcome, double tolerance = 0) {
  return Is(outcome, v1::VERDICT_STABLE, 0, tolerance);
}

double Bursts(int age, int period, double size) { return size * std::floor(1.0 * age / period); }

double Capacity(double needed, double factor) {
  double capacity = 16;
  while (capacity < needed) capacity = std::ceil(capacity * factor);
  return capacity;
}

TEST(Growth, FlatEndsAtTheLeastIterations) {
  EXPECT_EQ(Measure([](int) { return 0; }).iterations, 10);
  EXPECT_EQ(Measure([](int) { return 0; }, v1::PROFILE_NIGHTLY).iterations, 100);
  EXPECT_TRUE(IsStable(Measure([](int age) { return age == 7 ? 28 : 0; })));
}

TEST(Growth, SteadyGrowthIsProvedAtTheHorizon) {
  const Outcome outcome = Measure([](int age) { return 64 * age; });
  EXPECT_TRUE(Leaks(outcome, 64, 1e-9));
  EXPECT_EQ(outcome.iterations, 100);
}

TEST(Growth, GrowthBelowTheFloorIsStableAndStillShown) {
  const HeapModel heap = [](int age) { return 16 * age; };
  EXPECT_TRUE(Is(Measure(heap), v1::VERDICT_STABLE, 16, 1e-9));
  EXPECT_TRUE(Leaks(Measure(heap, v1::PROFILE_NIGHTLY), 16, 1e-9));
}

TEST(Growth, WarmUpIsStable) {
  for (const double half_life : {1, 3, 8}) {
    EXPECT_TRUE(IsStable(
        Measure([&](int age) { return std::round(-90'000 * std::exp2(-age / half_life)); }), 8));
  }
}

TEST(Growth, OneStepIsStableAndChangesNoLeak) {
  for (int at = 1; at < 130; ++at) {
    SCOPED_TRACE(at);
    EXPECT_TRUE(IsStable(Measure([&](int age) { return age >= at ? 256'000 : 0; })));
    EXPECT_TRUE(Leaks(Measure([&](int age) { return 64 * age + (age >= at ? 256'000 : 0); }), 64));
  }
}

TEST(Growth, OneDropCancelsNoLeak) {
  for (int at = 1; at < 130; ++at) {
    EXPECT_TRUE(Leaks(Measure([&](int age) { return 64 * age - (age >= at ? 1e6 : 0); }), 64))
        << at;
  }
}

TEST(Growth, CacheThatFillsIsStableAndHidesNoLeak) {
  for (int entries = 5; entries <= 90; ++entries) {
    for (const double size : {60, 1000, 50'000}) {
      SCOPED_TRACE(testing::Message() << entries << " entries of " << size);
      const auto cache = [&](int age) { return size * std::min(age, entries); };
      EXPECT_TRUE(IsStable(Measure(cache), 4));
      if (entries > 70) continue;
      EXPECT_TRUE(Leaks(Measure([&](int age) { return cache(age) + 200 * age; }), 200));
    }
  }
}

TEST(Growth, FullCacheMayRehashOnce) {
  EXPECT_TRUE(
      IsStable(Measure([](int age) { return 200 * std::min(age, 50) + (age > 64 ? 1792 : 0); })));
}

TEST(Growth, CacheThatEmptiesItselfIsStable) {
  for (int period = 3; period <= 70; ++period) {
    EXPECT_TRUE(IsStable(Measure([&](int age) { return 1000 * (age % period); }), 16)) << period;
  }
}

TEST(Growth, IntermittentGrowthIsAveraged) {
  for (const auto& [profile, longest] :
       {std::pair{v1::PROFILE_PR, 10}, {v1::PROFILE_NIGHTLY, 90}}) {
    for (int period = 2; period <= longest; ++period) {
      for (int phase = 0; phase < period; phase += 1 + period / 8) {
        EXPECT_TRUE(
            Leaks(Measure([&](int age) { return Bursts(age + phase, period, 7000); }, profile),
                  7000.0 / period))
            << period << " " << phase;
      }
    }
  }
}

TEST(Growth, StaircaseIsAveraged) {
  for (const double factor : {1.5, 2.0}) {
    for (int items = 16; items < 400; items += 7) {
      EXPECT_TRUE(Leaks(Measure([&](int age) { return 4 * Capacity(items * age, factor); }),
                        4 * items, 0.25))
          << factor << " " << items;
    }
  }
}

TEST(Growth, NightlyFindsGrowthThatStartsLate) {
  EXPECT_TRUE(Leaks(
      Measure([](int age) { return 500 * std::max(0, age - 60); }, v1::PROFILE_NIGHTLY), 500));
}

TEST(Growth, NoiseRaisesNoAlarmAndHidesNoLeak) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    for (const double sigma : {20, 200, 1000}) {
      std::normal_distribution<> noise(0, sigma);
      EXPECT_TRUE(IsStable(Measure([&](int) { return noise(random); }), 32)) << sigma;
      EXPECT_TRUE(
          Leaks(Measure([&](int age) { return noise(random) + sigma * 4 * age; }), sigma * 4))
          << sigma;
    }
  }
}

TEST(Growth, RunThatStopsEarlyIsInconclusiveWithItsGrowth) {
  const std::vector<Point> curve = {{0, 0}, {2, 200}, {4, 400}, {6, 600}, {8, 800}, {10, 1000}};
  const Growth growth = JudgeCurve(curve, ProtocolFor({}, v1::PROFILE_PR, nullptr), 32);
  EXPECT_EQ(growth.verdict, v1::VERDICT_INCONCLUSIVE);
  EXPECT_DOUBLE_EQ(growth.per_iteration, 100);
}

TEST(Growth, FlatRunThatStopsBeforeTheLeastIterationsIsInconclusive) {
  const std::vector<Point> curve = {{0, 5}, {2, 5}, {4, 5}};
  EXPECT_EQ(JudgeCurve(curve, ProtocolFor({}, v1::PROFILE_PR, nullptr), 32).verdict,
            v1::VERDICT_INCONCLUSIVE);
}

}  // namespace
}  // namespace leakfarm
