#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace leakfarm {

// A key on a US keyboard, in the terms of a KeyboardEvent.
struct Key {
  std::string key;
  std::string code;
  int key_code = 0;
  // What pressing it types, if anything.
  std::string text;
  // The modifiers held, as the DevTools protocol's bit mask.
  int modifiers = 0;
};

// The keys of "Enter" or "Control+Shift+k", in the order that they go down.
absl::StatusOr<std::vector<Key>> ParseChord(absl::string_view chord);

// One key for each character of `text`, which is UTF-8.
std::vector<Key> KeysForText(absl::string_view text);

}  // namespace leakfarm
