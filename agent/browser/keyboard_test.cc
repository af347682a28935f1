#include "agent/browser/keyboard.h"

#include "gtest/gtest.h"

namespace leakfarm {
namespace {

TEST(Keyboard, ChordHoldsItsModifiersAndTypesNothing) {
  const std::vector<Key> keys = *ParseChord("ctrl + Shift+k");
  ASSERT_EQ(keys.size(), 3);
  EXPECT_EQ(keys[0].code, "ControlLeft");
  EXPECT_EQ(keys[2].key, "K");
  EXPECT_EQ(keys[2].modifiers, 2 | 8);
  EXPECT_EQ(keys[2].text, "");
}

TEST(Keyboard, KnowsNamesInAnyCaseAndThePlusKey) {
  EXPECT_EQ(ParseChord("enter")->at(0).text, "\r");
  EXPECT_EQ(ParseChord("Esc")->at(0).key, "Escape");
  EXPECT_EQ(ParseChord("f12")->at(0).key_code, 123);
  EXPECT_EQ(ParseChord("Control++")->at(1).code, "Equal");
  for (const char* wrong : {"", "Entr", "Control+Banana", "a b"}) {
    EXPECT_FALSE(ParseChord(wrong).ok()) << wrong;
  }
}

TEST(Keyboard, TypesEachCharacterWhole) {
  const std::vector<Key> keys = KeysForText("é@😀");
  ASSERT_EQ(keys.size(), 3);
  EXPECT_EQ(keys[0].text, "é");
  EXPECT_EQ(keys[1].code, "Digit2");
  EXPECT_EQ(keys[2].text, "😀");
}

}  // namespace
}  // namespace leakfarm
