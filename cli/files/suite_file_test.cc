#include "cli/files/suite_file.h"

#include <fstream>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"

namespace leakfarm {
namespace {

using testing::HasSubstr;

constexpr char kSuite[] = R"(project: shop
chrome: {version: 156.0, mode: headed}
serve: {dir: .}
flows:
  - name: café
    url: /orders?polling=off
    time_limit: 2 min
    setup:
      - type: {selector: "#password", text: "${SECRET_PASSWORD}"}
      - press: Enter
    steps:
      - click: "#open" # a comment
      - back
)";

absl::StatusOr<SuiteFile> Read(const std::string& text, const std::string& base_url = "") {
  const std::string file = testing::TempDir() + "/s.yaml";
  std::ofstream(file) << text;
  return ReadSuite(file, base_url);
}

std::string MistakeIn(const std::string& text) {
  const absl::Status status = Read(text).status();
  EXPECT_TRUE(absl::IsInvalidArgument(status)) << text;
  return std::string(status.message().substr(status.message().find("s.yaml") + 6));
}

std::string MistakeWith(const std::string& from, const std::string& to) {
  return MistakeIn(absl::StrReplaceAll(kSuite, {{from, to}}));
}

TEST(SuiteFile, IsReadWithItsLines) {
  const v1::Suite suite = Read(kSuite)->suite;
  EXPECT_EQ(suite.chrome().version(), "156.0");
  EXPECT_EQ(suite.chrome().mode(), v1::MODE_HEADED);
  EXPECT_EQ(suite.flows(0).time_limit_seconds(), 120);
  EXPECT_EQ(suite.flows(0).steps(0).ShortDebugString(), "line: 12 click: \"#open\"");
  EXPECT_TRUE(suite.flows(0).steps(1).has_back());
}

TEST(SuiteFile, ReadsTheSameAsWindowsSavesIt) {
  const std::string saved =
      "\xEF\xBB\xBF" + absl::StrReplaceAll(kSuite, {{"\n", "\r\n"}, {"headed", "Headed"}});
  EXPECT_EQ(Read(saved)->suite.DebugString(), Read(kSuite)->suite.DebugString());
}

TEST(SuiteFile, TakesAnchorsAndMerges) {
  const v1::Suite suite = Read(R"(
x-open: &open [click: a, click: b]
flows:
  - &first {name: one, url: "http://localhost/", steps: [*open, press: c]}
  - {<<: *first, name: two}
)")
                              ->suite;
  EXPECT_EQ(suite.flows(1).name(), "two");
  EXPECT_EQ(suite.flows(1).steps_size(), 3);
}

TEST(SuiteFile, BaseUrlReplacesServeAndOrigins) {
  const SuiteFile file = *Read(R"(
serve: {dir: not-built}
flows: [{name: a, url: "http://old:1/x?y", steps: [back]}]
)",
                               "http://new");
  EXPECT_EQ(file.suite.site().base_url(), "http://new");
  EXPECT_EQ(file.suite.flows(0).url(), "/x?y");
  EXPECT_TRUE(file.site_folder.empty());
}

TEST(SuiteFile, MistakeGetsItsLineAndCause) {
  EXPECT_EQ(MistakeWith("time_limit", "timeLimit"),
            R"(:7: unknown key "timeLimit"; write "time_limit")");
  EXPECT_THAT(MistakeWith("click", "clik"),
              HasSubstr(R"(:12: unknown key "clik"; the keys here are click,)"));
  EXPECT_THAT(MistakeWith("\"#open\"", "#open"), HasSubstr(":12: click has no value. Quote"));
  EXPECT_THAT(MistakeWith("\"#open\"", "nav #open"), HasSubstr(":12: is \"#open"));
  EXPECT_THAT(MistakeWith("click: \"#open\"", "wait_until: !busy && ready"), HasSubstr(":12: "));
  EXPECT_THAT(MistakeWith("2 min", "120"), HasSubstr(":7: time_limit takes a time with its unit"));
  EXPECT_THAT(MistakeWith("Enter", "Entr"), HasSubstr(":10: \"Entr\" is not a key"));
  EXPECT_THAT(MistakeWith("headed", "visible"), HasSubstr(":2: mode is headless or headed"));
  EXPECT_THAT(MistakeWith("dir: .", "dir: dist"), HasSubstr(":3: there is no folder"));
  EXPECT_THAT(MistakeWith("serve: {dir: .}", ""),
              HasSubstr(":6: \"/orders?polling=off\" is not a full URL"));
  EXPECT_THAT(MistakeWith("time_limit: 2 min", "url: /"), HasSubstr(":7: \"url\" is given twice"));
  EXPECT_THAT(MistakeWith("- back", "  hover: a"), HasSubstr(":12: a step has one action"));
  EXPECT_THAT(MistakeWith("    url", "\turl"), HasSubstr("not tabs"));
  EXPECT_THAT(MistakeWith("é", "\xE9"), HasSubstr(":5: this is not UTF-8"));
  EXPECT_THAT(MistakeIn(""), HasSubstr("needs \"flows\""));
  EXPECT_THAT(MistakeIn(absl::StrCat(kSuite, "---\nflows: []")), HasSubstr("second document"));
  EXPECT_THAT(MistakeIn(absl::StrCat(kSuite, "  - {name: café, steps: [back]}")),
              HasSubstr(":14: two flows"));
  EXPECT_THAT(MistakeIn(absl::StrCat(kSuite, "  - {name: b, steps: [wait_for: a]}")),
              HasSubstr("no action"));
}

TEST(SuiteFile, RefusesWhatIsPastItsLimits) {
  EXPECT_THAT(MistakeIn("flows: " + std::string(100'000, '[')), HasSubstr("nested too deeply"));
  EXPECT_THAT(MistakeIn("flows: [&a {<<: *a}]"), HasSubstr("merges itself"));
  std::string bomb = "x-0: &a0 {name: a}\n";
  for (int i = 1; i < 30; ++i)
    absl::StrAppend(&bomb, "x-", i, ": &a", i, " {<<: [*a", i - 1, ", *a", i - 1, "]}\n");
  EXPECT_THAT(MistakeIn(bomb + "flows: [*a29]"), HasSubstr("with its aliases"));
}

TEST(SuiteFile, DamageGivesASuiteOrAMistakeAndNeverACrash) {
  std::mt19937 random(1);
  const absl::string_view characters = "\n :-[]{}\"'&*#!|>,?\t\xff";
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = kSuite;
    for (int i = 0; i < 3; ++i)
      text[random() % text.size()] = characters[random() % characters.size()];
    const absl::Status status = Read(text).status();
    ASSERT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << text;
  }
}

}  // namespace
}  // namespace leakfarm
