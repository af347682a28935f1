// From calibration to the gate.

#include "absl/strings/str_replace.h"
#include "tests/harness.h"

namespace leakfarm {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Budgets : public EndToEnd {
 protected:
  void Leak(int bytes) {
    WriteSuite(Planted("a", "steady&bytes=" + std::to_string(bytes), "horizon: 20") +
               Planted("b", "clean"));
  }
  std::string File() const { return ReadFile(folder_ / "leakfarm.budgets.yaml"); }
};

TEST_F(Budgets, TheReadmesExample) {
  std::filesystem::copy(SourcePath("examples/shop/leakfarm.yaml"), folder_);
  std::filesystem::create_directory_symlink(SourcePath("examples/shop/public"), folder_ / "public");
  EXPECT_EQ(Run({"check"}).code(), 1);

  Process calibrate = Run({"calibrate", "--build", "v1.2"});
  EXPECT_EQ(calibrate.code(), 0);
  EXPECT_THAT(calibrate.out(), AllOf(HasSubstr("already leaks"), HasSubstr("at 50 iterations")));
  EXPECT_THAT(File(), AllOf(HasSubstr("build: \"v1.2\""), HasSubstr("mode: headless")));

  Process check = Run({"check"});
  EXPECT_EQ(check.code(), 0);
  EXPECT_THAT(check.out(),
              HasSubstr("detail-panel   retained per iteration: 0 B (budget 32 B)   PASS\n"));
}

TEST_F(Budgets, RiseIsConfirmedAndNeedsAReason) {
  Leak(1024);
  ASSERT_EQ(Run({"calibrate"}).code(), 0);
  const std::string calibrated = File();

  Leak(1280);
  Process check = Run({"check", "--json"});
  EXPECT_EQ(check.code(), 1);
  EXPECT_EQ(MetricOf(FlowNamed(check.result(), "a")).runs_size(), 6);
  EXPECT_EQ(MetricOf(FlowNamed(check.result(), "b")).runs_size(), 1);

  Process refused = Run({"calibrate", "--flow", "a"});
  EXPECT_EQ(refused.code(), 1);
  EXPECT_THAT(refused.out(), HasSubstr("--allow-increase"));
  EXPECT_EQ(Run({"calibrate", "--allow-increase"}).code(), 2);
  EXPECT_EQ(File(), calibrated);

  EXPECT_EQ(
      Run({"calibrate", "--flow", "a", "--allow-increase", "--reason", "undo: history"}).code(), 0);
  EXPECT_THAT(File(), AllOf(HasSubstr("reason: \"undo: history\""),
                            HasSubstr(calibrated.substr(calibrated.find("  b:")))));
  EXPECT_EQ(Run({"check"}).code(), 0);

  Leak(0);
  EXPECT_THAT(Run({"calibrate", "--flow", "a"}).out(), HasSubstr("budget lowered from 1.35 KB"));
}

TEST_F(Budgets, OneSetByHandIsHeldTheSameWay) {
  Leak(1024);
  Write("leakfarm.budgets.yaml", "flows: {a: {pr: {js_heap_bytes: 2kb}}}");
  EXPECT_EQ(Run({"check", "--flow", "a"}).code(), 0);
  Write("leakfarm.budgets.yaml", "flows: {a: {pr: {js_heap_bytes: 1 KB}}}");
  EXPECT_EQ(Run({"check", "--flow", "a"}).code(), 1);
}

TEST_F(Budgets, OneFromOtherConditionsIsRefused) {
  Leak(0);
  const std::string version = Run({"calibrate", "--json"}).result().conditions().chrome_version();
  const std::string calibrated = File();
  for (const auto& [from, to] : std::map<std::string, std::string>{
           {version, "99.0.1.2"}, {"headless", "headed"}, {"--no-opt ", ""}}) {
    Write("leakfarm.budgets.yaml", absl::StrReplaceAll(calibrated, {{from, to}}));
    Process check = Run({"check"});
    EXPECT_EQ(check.code(), 2) << from;
    EXPECT_THAT(check.err(), HasSubstr("Recalibrate with:\n  leakfarm calibrate leakfarm.yaml\n"));
  }
  EXPECT_EQ(Run({"calibrate"}).code(), 0);
  EXPECT_EQ(Run({"check"}).code(), 0);
}

TEST_F(Budgets, FlowThatFailsKeepsItsEntry) {
  Leak(0);
  ASSERT_EQ(Run({"calibrate"}).code(), 0);
  const std::string calibrated = File();
  WriteSuite(Planted("a", "reload"));
  EXPECT_EQ(Run({"calibrate"}).code(), 3);
  EXPECT_EQ(File(), calibrated);
}

}  // namespace
}  // namespace leakfarm
