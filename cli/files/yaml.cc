#include "cli/files/yaml.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "re2/re2.h"
#include "yaml-cpp/depthguard.h"

namespace leakfarm {

struct YamlSource {
  std::vector<absl::string_view> lines;
  // What has been read, in bytes. Aliases can make this far more than the file's size.
  size_t expanded = 0;
};

namespace {

constexpr size_t kMaxFileBytes = 16'000'000;
constexpr size_t kMaxExpandedBytes = 48'000'000;
constexpr size_t kBytesPerValue = 24;
constexpr int kMaxMergeDepth = 32;

struct Mistake {
  int line;
  std::string cause;
};

std::string Simplified(const std::string& key) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(key), {{"_", ""}, {"-", ""}, {" ", ""}});
}

std::string HintFor(const std::string& key, const std::vector<std::string>& known) {
  const auto alike = std::ranges::find(known, Simplified(key), Simplified);
  if (alike != known.end()) return absl::StrFormat("write \"%s\"", *alike);
  return absl::StrCat("the keys here are ", absl::StrJoin(known, ", "));
}

}  // namespace

YamlValue::YamlValue(YamlSource& source, const YAML::Node& node, std::string name, int line)
    : source_(&source), node_(node), name_(std::move(name)), line_(line) {
  source.expanded += kBytesPerValue + node.Scalar().size();
  if (source.expanded > kMaxExpandedBytes) Fail("with its aliases, the file is larger than 48 MB");
}

void YamlValue::Fail(const std::string& cause) const { throw Mistake{line_, cause}; }

std::string YamlValue::TextOrEmpty() const {
  static const RE2 kUtf8("(?s).*");
  if (is_null()) {
    Fail(absl::StrCat(name_, " has no value. Quote one that starts with #, which opens a comment"));
  }
  if (!is_scalar()) Fail(absl::StrCat(name_, " takes text. Quote text that starts with [ or {"));
  const std::string& text = node_.Scalar();
  if (!RE2::FullMatch(text, kUtf8)) Fail("this is not UTF-8; save the file as UTF-8");
  // In `click: nav #menu` and `wait_until: !app.busy`, YAML drops half of what was meant.
  if (node_.Tag() != "?" && node_.Tag() != "!" && !absl::StartsWith(node_.Tag(), "tag:")) {
    Fail(absl::StrCat("quote the value of ", name_, ", since ! opens a YAML tag"));
  }
  if (const size_t line = node_.Mark().line; node_.Tag() == "?" && line < source_->lines.size()) {
    const absl::string_view source = source_->lines[line];
    const size_t at = source.find(text + " #");
    const absl::string_view rest = at == source.npos ? "" : source.substr(at + text.size() + 2);
    if (!rest.empty() && !absl::ascii_isspace(rest[0]) && rest[0] != '#') {
      Fail(absl::StrCat("is \"#", absl::StripAsciiWhitespace(rest), "\" part of ", name_,
                        "? Quote the value if so, or put a space after # for a comment"));
    }
  }
  return text;
}

std::string YamlValue::Text() const {
  std::string text = TextOrEmpty();
  if (absl::StripAsciiWhitespace(text).empty()) Fail(absl::StrCat(name_, " is empty"));
  return text;
}

double YamlValue::Number() const {
  double number = 0;
  if (!absl::SimpleAtod(Text(), &number) || !std::isfinite(number)) {
    Fail(absl::StrFormat("%s takes a number, not \"%s\"", name_, Text()));
  }
  return number;
}

int YamlValue::Integer(int least, int most) const {
  int number = 0;
  if (!absl::SimpleAtoi(Text(), &number) || number < least || number > most) {
    Fail(absl::StrFormat("%s takes a whole number from %d to %d, not \"%s\"", name_, least, most,
                         Text()));
  }
  return number;
}

double YamlValue::Seconds() const {
  absl::Duration duration;
  const std::string text =
      absl::StrReplaceAll(absl::AsciiStrToLower(Text()), {{" ", ""}, {"min", "m"}});
  if (!absl::ParseDuration(text, &duration) || duration <= absl::ZeroDuration() ||
      duration > absl::Hours(24)) {
    Fail(absl::StrFormat(
        "%s takes a time with its unit, such as 500ms, 10s or 2m, up to 24h, not \"%s\"", name_,
        Text()));
  }
  return absl::ToDoubleSeconds(duration);
}

size_t YamlValue::Choice(const std::vector<std::string>& choices) const {
  const auto found = std::ranges::find(choices, absl::AsciiStrToLower(Text()));
  if (found == choices.end()) {
    Fail(absl::StrFormat("%s is %s, not \"%s\"", name_, absl::StrJoin(choices, " or "), Text()));
  }
  return found - choices.begin();
}

std::vector<YamlValue> YamlValue::List() const {
  if (!is_list() && !is_null()) Fail(absl::StrCat(name_, " takes a list, each item after a dash"));
  std::vector<YamlValue> items;
  for (const YAML::Node& item : node_) {
    items.emplace_back(*source_, item, absl::StrCat("an item of ", name_), item.Mark().line + 1);
  }
  return items;
}

void YamlValue::CollectEntries(int depth, std::vector<YamlValue>& entries) const {
  if (!is_map() && !is_null())
    Fail(absl::StrCat(name_, " takes keys with values, as in `key: value`"));
  if (depth > kMaxMergeDepth) Fail("<< is nested too deeply, or merges itself");
  std::set<std::string> keys;
  std::vector<YamlValue> merges;
  for (const auto& entry : node_) {
    const int line = entry.first.Mark().line + 1;
    const YamlValue value(*source_, entry.second,
                          YamlValue(*source_, entry.first, "a key", line).Text(), line);
    if (!keys.insert(value.name_).second)
      value.Fail(absl::StrFormat("\"%s\" is given twice", value.name_));
    (value.name_ == "<<" && entry.first.Tag() == "?" ? merges : entries).push_back(value);
  }
  for (const YamlValue& merge : merges) {
    for (const YamlValue& map : merge.is_list() ? merge.List() : std::vector{merge}) {
      map.CollectEntries(depth + 1, entries);
    }
  }
}

std::vector<YamlValue> YamlValue::Entries() const {
  std::vector<YamlValue> all, entries;
  CollectEntries(0, all);
  std::set<std::string> keys;
  for (const YamlValue& value : all) {
    if (keys.insert(value.name_).second) entries.push_back(value);
  }
  return entries;
}

YamlFields YamlValue::Fields(const std::vector<std::string>& known) const {
  std::map<std::string, YamlValue> values;
  for (const YamlValue& value : Entries()) {
    if (absl::StartsWith(value.name_, "x-")) continue;
    if (std::ranges::count(known, value.name_) == 0) {
      value.Fail(
          absl::StrFormat("unknown key \"%s\"; %s", value.name_, HintFor(value.name_, known)));
    }
    values.emplace(value.name_, value);
  }
  return {*this, std::move(values)};
}

const YamlValue* YamlFields::Find(const std::string& key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? nullptr : &found->second;
}

const YamlValue& YamlFields::Require(const std::string& key) const {
  const YamlValue* value = Find(key);
  if (value == nullptr) map_.Fail(absl::StrFormat("%s needs \"%s\"", map_.name(), key));
  return *value;
}

absl::Status ReadYaml(const std::filesystem::path& file,
                      absl::FunctionRef<void(const YamlValue&)> read) {
  const auto mistake = [&](int line, const std::string& cause) {
    return absl::InvalidArgumentError(
        absl::StrCat(file.string(), line > 0 ? absl::StrCat(":", line) : "", ": ", cause));
  };
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(file, error);
  if (error) return mistake(0, error.message());
  if (size > kMaxFileBytes) return mistake(0, "the file is larger than 16 MB");
  std::string text(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text))) {
    return mistake(0, "the file cannot be read");
  }

  YamlSource source = {.lines = absl::StrSplit(text, '\n')};
  try {
    const std::vector<YAML::Node> documents = YAML::LoadAll(text);
    for (size_t i = 1; i < documents.size(); ++i) {
      if (!documents[i].IsNull())
        return mistake(documents[i].Mark().line + 1, "--- starts a second document");
    }
    read(YamlValue(source, documents.empty() ? YAML::Node() : documents[0], "the file", 1));
  } catch (const Mistake& found) {
    return mistake(found.line, found.cause);
  } catch (const YAML::DeepRecursion& found) {
    return mistake(found.mark.line + 1, "the file is nested too deeply");
  } catch (const YAML::Exception& found) {
    const size_t line = found.mark.line;
    const bool tabbed = line < source.lines.size() && absl::StrContains(source.lines[line], '\t');
    return mistake(found.mark.line + 1,
                   absl::StrCat("not valid YAML: ", found.msg,
                                tabbed ? "; indent with spaces, not tabs" : ""));
  }
  return absl::OkStatus();
}

}  // namespace leakfarm
