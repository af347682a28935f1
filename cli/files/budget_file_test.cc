#include "cli/files/budget_file.h"

#include <fstream>
#include <random>
#include <thread>

#include "gmock/gmock.h"

namespace leakfarm {
namespace {

using testing::HasSubstr;

class BudgetFile : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::remove(file_); }
  void Write(const std::string& text) const { std::ofstream(file_) << text; }

  absl::Status Store(const std::string& flow, const std::string& reason = "") const {
    v1::Budget budget;
    budget.set_flow(flow);
    budget.set_profile(v1::PROFILE_PR);
    v1::MetricBudget& metric = *budget.add_metrics();
    metric.set_metric("js_heap_bytes");
    metric.set_limit(32);
    metric.set_reason(reason);
    return UpdateBudgets(file_, std::span(&budget, 1));
  }

  const std::filesystem::path file_ = BudgetFileOf(testing::TempDir() + "/my.suite.yml");
};

TEST_F(BudgetFile, SitsBesideItsSuite) { EXPECT_EQ(file_.filename(), "my.suite.budgets.yaml"); }

TEST_F(BudgetFile, FormatOneOpensAndOtherEntriesSurviveAnUpdate) {
  Write(R"(format: 1
flows:
  panel:
    pr:
      js_heap_bytes: {budget: 43.3 KB, mean: 41.2 KB, sigma: 12 B, runs: [41.2 KB, 41.1 KB], reason: "undo"}
      listeners: 0.05
      warmup: 10
      iterations: 50
      date: 2027-01-02
      build: "0123abc"
      chrome: {version: "156.0.8078.159", mode: headed, v8_flags: ""}
    nightly:
      js_heap_bytes: 4 KiB
)");
  const std::vector<v1::Budget> before = *ReadBudgets(file_);
  ASSERT_EQ(before.size(), 2);
  EXPECT_EQ(
      before[0].ShortDebugString(),
      R"(flow: "panel" profile: PROFILE_PR metrics { metric: "js_heap_bytes" limit: 43300 mean: 41200 )"
      R"(sigma: 12 runs: 41200 runs: 41100 reason: "undo" } metrics { metric: "listeners" limit: 0.05 } )"
      R"(warmup: 10 iterations: 50 chrome_version: "156.0.8078.159" mode: MODE_HEADED v8_flags: "" )"
      R"(date: "2027-01-02" build: "0123abc")");
  ASSERT_TRUE(Store("search").ok());
  const std::vector<v1::Budget> after = *ReadBudgets(file_);
  ASSERT_EQ(after.size(), 3);
  EXPECT_EQ(after[0].DebugString(), before[0].DebugString());
  EXPECT_EQ(after[1].metrics(0).limit(), 4096);
}

TEST_F(BudgetFile, NamesAndReasonsStayText) {
  const std::vector<std::string> pieces = {"null", "~", ": ", " #", "\"", "'",  "- ", "é",  "😀",
                                           "{",    "]", "*a", "!",  "\\", "<<", "x-", "1e3"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string text;
    for (size_t i = random() % 3; i < 3; ++i) text += pieces[random() % pieces.size()];
    SetUp();
    ASSERT_TRUE(Store(text, text).ok());
    const auto budgets = ReadBudgets(file_);
    ASSERT_TRUE(budgets.ok()) << text << budgets.status();
    EXPECT_EQ(budgets->at(0).flow(), text);
    EXPECT_EQ(budgets->at(0).metrics(0).reason(), text);
  }
}

TEST_F(BudgetFile, WritersDoNotLoseEachOthersWork) {
  {
    std::vector<std::jthread> writers(8);
    for (size_t i = 0; i < writers.size(); ++i) {
      writers[i] = std::jthread([this, i] { EXPECT_TRUE(Store(std::to_string(i)).ok()); });
    }
  }
  EXPECT_EQ(ReadBudgets(file_)->size(), 8);
}

TEST_F(BudgetFile, OneThatCannotBeReadIsNotOverwritten) {
  for (const auto& [text, cause] :
       {std::pair{"flows: {a: {pr: {js_heap: 1}}}", "unknown key \"js_heap\""},
        {"flows: {a: {pr: {js_heap_bytes: '1,200 B'}}}", "is not a size"},
        {"format: 2\nteams: {}", "newer leakfarm"}}) {
    Write(text);
    EXPECT_THAT(Store("b").ToString(), HasSubstr(cause));
    EXPECT_EQ(std::filesystem::file_size(file_), std::string(text).size());
  }
}

}  // namespace
}  // namespace leakfarm
