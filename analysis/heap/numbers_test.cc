#include "analysis/heap/numbers.h"

#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace leakfarm::heap {
namespace {

std::optional<std::vector<uint32_t>> Parse(const std::string& text) {
  const std::string padded =
      std::string(kNumberTextPadding, '\0') + text + std::string(kNumberTextPadding, '7');
  std::vector<uint32_t> numbers(text.size() / 2 + 64);
  const std::optional<size_t> count =
      ParseNumbers(&padded[kNumberTextPadding], text.size(), numbers.data());
  if (!count) return std::nullopt;
  EXPECT_EQ(CountCommas(&padded[kNumberTextPadding], text.size()), *count);
  numbers.resize(*count);
  return numbers;
}

// With each instruction set that this processor has.
class Numbers : public testing::TestWithParam<int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};
INSTANTIATE_TEST_SUITE_P(Each, Numbers, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()));

TEST_P(Numbers, OfEveryLengthAtEveryOffset) {
  std::mt19937_64 random(1);
  const auto space = [&] {
    return std::string(random() % 6 == 0 ? random() % 90 : 0, " \n\r\t"[random() % 4]);
  };
  for (int trial = 0; trial < 1000; ++trial) {
    std::string text;
    std::vector<uint32_t> expected;
    for (size_t left = 1 + random() % 700; left > 0; --left) {
      const uint64_t number = random() >> (trial % 4 == 0 ? 61 : 20 + random() % 44);
      text +=
          (trial % 2 == 0 ? std::to_string(number) : space() + std::to_string(number) + space()) +
          ",";
      expected.push_back(std::min<uint64_t>(number, UINT32_MAX));
    }
    ASSERT_EQ(Parse(text), expected) << text;
  }
}

TEST_P(Numbers, AnythingElseIsRefusedAtEveryOffset) {
  for (size_t offset = 0; offset < 140; ++offset) {
    for (const std::string& wrong :
         std::vector<std::string>{"1,,", "1 2,,", "-1,", "1.5,", "1e3,", "x,", "\xb1,", ",",
                                  "1" + std::string(70, ' ') + "2,,"}) {
      ASSERT_EQ(Parse(std::string(offset, ' ') + wrong + "3,"), std::nullopt) << offset << wrong;
    }
  }
}

}  // namespace
}  // namespace leakfarm::heap
