// Real and planted leaks get the right verdict and figure.

#include "tests/harness.h"

namespace leakfarm {
namespace {

class Accuracy : public EndToEnd {
 protected:
  static void ExpectLeak(const v1::JobResult& result, const std::string& name, double size,
                         const std::string& metric = "js_heap_bytes") {
    SCOPED_TRACE(name);
    const v1::FlowResult& flow = FlowNamed(result, name);
    EXPECT_EQ(flow.verdict(), v1::VERDICT_LEAK);
    EXPECT_EQ(MetricOf(flow, metric).verdict(), v1::VERDICT_LEAK);
    EXPECT_NEAR(MetricOf(flow, metric).per_iteration(), size, 0.15 * size);
  }

  static void ExpectStable(const v1::FlowResult& flow) {
    SCOPED_TRACE(flow.name());
    EXPECT_EQ(flow.verdict(), v1::VERDICT_STABLE);
    EXPECT_NEAR(MetricOf(flow).per_iteration(), 0, 16);
  }
};

TEST_F(Accuracy, Corpus) {
  Process check = Run({"check", SourcePath("tests/corpus/leakfarm.yaml"), "--json"});
  EXPECT_EQ(check.code(), 1);
  const v1::JobResult result = check.result();
  ExpectLeak(result, "alpine-leaky", 35'000);
  ExpectLeak(result, "alpine-leaky", 53, "dom_nodes");
  ExpectLeak(result, "pickr-leaky", 3'600);
  ExpectLeak(result, "pickr-leaky", 8, "listeners");
  ExpectLeak(result, "shoelace-leaky", 3'600);
  ExpectLeak(result, "shoelace-leaky", 38, "dom_nodes");
  ExpectLeak(result, "vue-leaky", 265);
  for (const char* name : {"alpine-fixed", "pickr-fixed", "shoelace-fixed", "vue-fixed"}) {
    ExpectStable(FlowNamed(result, name));
  }
}

TEST_F(Accuracy, PlantedLeaks) {
  WriteSuite(Planted("steady", "steady&bytes=64") +
             Planted("seventh", "every&period=7&bytes=7168") +
             Planted("staircase", "staircase&bytes=256") + Planted("listener", "listener") +
             Planted("detached", "detached") + Planted("buffer", "buffer&bytes=4096") +
             Planted("interval", "interval&bytes=4000") + Planted("delayed", "delayed&bytes=512") +
             Planted("beside-timers", "toastAndLeak&bytes=1000"));
  const v1::JobResult result = Run({"check", "--json"}).result();
  ExpectLeak(result, "steady", 64);
  ExpectLeak(result, "seventh", 1024);
  ExpectLeak(result, "staircase", 256);
  ExpectLeak(result, "listener", 1, "listeners");
  ExpectLeak(result, "detached", 3, "dom_nodes");
  ExpectLeak(result, "buffer", 4096, "array_buffer_bytes");
  ExpectLeak(result, "interval", 4000);
  ExpectLeak(result, "delayed", 512);
  ExpectLeak(result, "beside-timers", 256);
}

TEST_F(Accuracy, NightlyFindsSmallRareAndLateLeaks) {
  WriteSuite(Planted("small", "steady&bytes=16") + Planted("rare", "every&period=30&bytes=3008") +
             Planted("late", "late&bytes=128") + Planted("clean", "clean") +
             Planted("history", "history"));
  const v1::JobResult result = Run({"check", "--json", "--profile", "nightly"}).result();
  ExpectLeak(result, "small", 16);
  ExpectLeak(result, "rare", 100);
  ExpectLeak(result, "late", 128);
  ExpectStable(FlowNamed(result, "clean"));
  ExpectStable(FlowNamed(result, "history"));
}

TEST_F(Accuracy, WhatOnlyLooksLikeALeakCalibratesToTheFloor) {
  std::string flows;
  for (const char* name : {"mapCache", "listCache", "step", "logged", "weak", "polling"}) {
    flows += Planted(name, std::string(name) + "&bytes=1000");
  }
  WriteSuite(flows);
  const v1::JobResult result = Run({"calibrate", "--json"}).result();
  ASSERT_EQ(result.flows_size(), 6);
  for (const v1::FlowResult& flow : result.flows()) {
    ExpectStable(flow);
    EXPECT_EQ(MetricOf(flow).budget(), 32) << flow.name();
  }
  EXPECT_EQ(Run({"check"}).code(), 0);
}

TEST_F(Accuracy, WorkThatTheIterationsOutrunIsNoLeak) {
  WriteSuite(Planted("toast", "toast&bytes=1000") + Planted("request", "request") +
             Planted("fetching", "fetching"));
  const v1::JobResult result = Run({"check", "--json"}).result();
  EXPECT_TRUE(result.passed());
  for (const v1::FlowResult& flow : result.flows()) ExpectStable(flow);
}

TEST_F(Accuracy, GrowthThatMeetsTheTimeLimitIsInconclusiveAndShown) {
  WriteSuite(Planted("slow", "steady&bytes=1024", "horizon: 100000, time_limit: 4s"));
  Process check = Run({"check", "--json"});
  EXPECT_EQ(check.code(), 3);
  const v1::FlowResult flow = FlowNamed(check.result(), "slow");
  EXPECT_EQ(flow.verdict(), v1::VERDICT_INCONCLUSIVE);
  EXPECT_NEAR(MetricOf(flow).per_iteration(), 1024, 50);
}

}  // namespace
}  // namespace leakfarm
