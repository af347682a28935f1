#include "agent/browser/keyboard.h"

#include <array>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "re2/re2.h"

namespace leakfarm {
namespace {

constexpr int kAlt = 1, kControl = 2, kMeta = 4, kShift = 8;

struct NamedKey {
  const char* name;
  const char* alias;
  int key_code;
  int modifier = 0;
};
constexpr std::array<NamedKey, 18> kNamedKeys = {{
    {"Alt", "Option", 18, kAlt},
    {"Control", "Ctrl", 17, kControl},
    {"Meta", "Cmd", 91, kMeta},
    {"Shift", "", 16, kShift},
    {"Enter", "Return", 13},
    {"Tab", "", 9},
    {"Escape", "Esc", 27},
    {"Backspace", "", 8},
    {"Delete", "Del", 46},
    {"Insert", "", 45},
    {"PageUp", "", 33},
    {"PageDown", "", 34},
    {"End", "", 35},
    {"Home", "", 36},
    {"ArrowLeft", "Left", 37},
    {"ArrowUp", "Up", 38},
    {"ArrowRight", "Right", 39},
    {"ArrowDown", "Down", 40},
}};

struct SymbolKey {
  absl::string_view characters;
  const char* code;
  int key_code;
};
constexpr std::array<SymbolKey, 12> kSymbolKeys = {{
    {" ", "Space", 32},
    {";:", "Semicolon", 186},
    {"=+", "Equal", 187},
    {",<", "Comma", 188},
    {"-_", "Minus", 189},
    {".>", "Period", 190},
    {"/?", "Slash", 191},
    {"`~", "Backquote", 192},
    {"[{", "BracketLeft", 219},
    {"\\|", "Backslash", 220},
    {"]}", "BracketRight", 221},
    {"'\"", "Quote", 222},
}};

Key CharacterKey(const std::string& character) {
  if (character == "\n") return {"Enter", "Enter", 13, "\r"};
  const char first = character[0];
  const char upper = absl::ascii_toupper(first);
  if (absl::ascii_isalpha(first)) return {character, std::string("Key") + upper, upper, character};
  if (const size_t at = absl::string_view("0123456789)!@#$%^&*(").find(first); at < 20) {
    const int digit = static_cast<int>(at % 10);
    return {character, absl::StrCat("Digit", digit), '0' + digit, character};
  }
  for (const SymbolKey& symbol : kSymbolKeys) {
    if (absl::StrContains(symbol.characters, first)) {
      return {character, symbol.code, symbol.key_code, character};
    }
  }
  return {character, "", 0, character};
}

std::optional<Key> FindKey(const std::string& name) {
  static const RE2 kFunctionKey("[Ff]([1-9]|1[0-2])");
  if (std::vector<Key> keys = KeysForText(name); keys.size() == 1) return keys[0];
  if (absl::EqualsIgnoreCase(name, "Space")) return CharacterKey(" ");
  if (int number = 0; RE2::FullMatch(name, kFunctionKey, &number)) {
    return Key{absl::StrCat("F", number), absl::StrCat("F", number), 111 + number};
  }
  for (const NamedKey& key : kNamedKeys) {
    if (!absl::EqualsIgnoreCase(name, key.name) && !absl::EqualsIgnoreCase(name, key.alias))
      continue;
    if (key.key_code == '\r') return CharacterKey("\n");
    return Key{key.name, absl::StrCat(key.name, key.modifier != 0 ? "Left" : ""), key.key_code, "",
               key.modifier};
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::vector<Key>> ParseChord(absl::string_view chord) {
  // A part's first character may itself be a plus, as in "Control++".
  static const RE2 kPart(R"(\s*(\S[^+\s]*)\s*(?:\+|$))");
  std::vector<Key> keys;
  int held = 0;
  re2::StringPiece rest(chord.data(), chord.size());
  do {
    std::string name;
    std::optional<Key> key = RE2::Consume(&rest, kPart, &name) ? FindKey(name) : std::nullopt;
    if (!key) {
      return absl::InvalidArgumentError(absl::StrFormat(
          R"("%s" is not a key such as Enter, Escape, Space, ArrowDown, F2, a or Control+k)",
          chord));
    }
    key->modifiers = held |= key->modifiers;
    if (key->text.size() == 1 && (held & kShift) != 0 && absl::ascii_isalpha(key->text[0])) {
      key->key = key->text = absl::AsciiStrToUpper(key->text);
    }
    if ((held & ~kShift) != 0) key->text.clear();
    keys.push_back(*std::move(key));
  } while (!rest.empty());
  return keys;
}

std::vector<Key> KeysForText(absl::string_view text) {
  static const RE2 kCharacter("(?s)(.)");
  std::vector<Key> keys;
  re2::StringPiece rest(text.data(), text.size());
  for (std::string character; RE2::FindAndConsume(&rest, kCharacter, &character);) {
    keys.push_back(CharacterKey(character));
  }
  return keys;
}

}  // namespace leakfarm
