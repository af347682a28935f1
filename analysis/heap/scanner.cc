#include "analysis/heap/scanner.h"

#include <cstring>
#include <mutex>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "analysis/heap/column.h"
#include "analysis/heap/numbers.h"
#include "analysis/heap/parallel.h"

namespace leakfarm::heap {
namespace {

// A block and its numbers stay in a core's own cache.
constexpr size_t kBlockBytes = 128 << 10;
constexpr uint32_t kReplacementCharacter = 0xFFFD;

void AppendUtf8(uint32_t code, std::string& out) {
  const int more = (code >= 0x80 ? 1 : 0) + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  out += static_cast<char>((more == 0 ? 0 : 0xFF80 >> more) | code >> 6 * more);
  for (int i = more - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
}

}  // namespace

struct Scanner::Block {
  char* text() { return bytes.data() + kNumberTextPadding; }

  Column<char> bytes{2 * kBlockBytes + 2 * kNumberTextPadding + 1, Backing::kAsTouched};
  Column<uint32_t> numbers{kBlockBytes + 128, Backing::kAsTouched};
  size_t size = 0;
  size_t commas = 0;
};

void Scanner::Fail(const std::string& cause) const {
  throw Malformed{absl::StrFormat("the snapshot is corrupt in its %s: %s", section_, cause)};
}

void Scanner::FailAtEnd() const {
  throw Malformed{
      absl::StrFormat("the snapshot is cut off in its %s, after %d bytes", section_, bytes_read_)};
}

size_t Scanner::Read(char* buffer, size_t size) {
  const absl::StatusOr<size_t> read = source_(buffer, size);
  if (!read.ok()) throw Malformed{std::string(read.status().message())};
  bytes_read_ += *read;
  return *read;
}

bool Scanner::Refill() {
  buffer_.erase(0, std::exchange(position_, 0));
  const size_t kept = buffer_.size();
  buffer_.resize(kept + kBlockBytes / 2);
  buffer_.resize(kept + Read(&buffer_[kept], kBlockBytes / 2));
  return buffer_.size() > kept;
}

char Scanner::Next() {
  if (position_ == buffer_.size() && !Refill()) FailAtEnd();
  return buffer_[position_++];
}

bool Scanner::AtEnd() {
  for (; position_ < buffer_.size() || Refill(); ++position_) {
    if (!absl::ascii_isspace(buffer_[position_])) return false;
  }
  return true;
}

char Scanner::Peek() {
  if (AtEnd()) FailAtEnd();
  return buffer_[position_];
}

bool Scanner::Consume(absl::string_view token) {
  if (Peek() != token[0]) return false;
  while (buffer_.size() - position_ < token.size() && Refill()) {
  }
  if (absl::string_view(buffer_).substr(position_, token.size()) != token) return false;
  position_ += token.size();
  return true;
}

void Scanner::Expect(char token) {
  if (Peek() != token) Fail(absl::StrFormat("expected '%c'", token));
  ++position_;
}

uint32_t Scanner::ReadNumber() {
  if (!absl::ascii_isdigit(Peek())) Fail("expected a number");
  uint64_t value = 0;
  for (char digit = Next(); absl::ascii_isdigit(digit); digit = Next()) {
    value = std::min<uint64_t>(value * 10 + (digit - '0'), UINT32_MAX);
  }
  --position_;
  return value;
}

uint32_t Scanner::ReadHexUnit() {
  uint32_t unit = 0;
  for (int i = 0; i < 4; ++i) {
    const char digit = absl::ascii_tolower(Next());
    if (!absl::ascii_isxdigit(digit)) Fail("a \\u escape needs four hexadecimal digits");
    unit = unit * 16 + (digit <= '9' ? digit - '0' : digit - 'a' + 10);
  }
  return unit;
}

void Scanner::ReadEscape(std::string& out) {
  const char kind = Next();
  if (kind != 'u') {
    const size_t known = absl::string_view(R"("\/bfnrt)").find(kind);
    if (known == absl::string_view::npos) Fail("a string has an unknown escape");
    out += "\"\\/\b\f\n\r\t"[known];
    return;
  }
  uint32_t code = ReadHexUnit();
  // V8 cuts long strings, also between the halves of a pair, which is why no JSON library does
  // this.
  while (code >= 0xD800 && code < 0xDC00) {
    while (buffer_.size() - position_ < 2 && Refill()) {
    }
    if (buffer_.compare(position_, 2, "\\u") != 0) break;
    position_ += 2;
    const uint32_t next = ReadHexUnit();
    const bool paired = next >= 0xDC00 && next < 0xE000;
    if (!paired) AppendUtf8(kReplacementCharacter, out);
    code = paired ? 0x10000 + ((code - 0xD800) << 10) + (next - 0xDC00) : next;
  }
  AppendUtf8(code >= 0xD800 && code < 0xE000 ? kReplacementCharacter : code, out);
}

void Scanner::ReadString(std::string& out) {
  Expect('"');
  for (;;) {
    if (position_ == buffer_.size() && !Refill()) FailAtEnd();
    // The bound keeps the search for a quote short in a string that is full of escapes.
    const absl::string_view rest = absl::string_view(buffer_).substr(position_, 256);
    const size_t quote = std::min(rest.find('"'), rest.size());
    const size_t plain = std::min(rest.substr(0, quote).find('\\'), quote);
    out.append(rest.data(), plain);
    position_ += plain;
    if (plain == rest.size()) continue;
    if (Next() == '"') return;
    ReadEscape(out);
  }
}

std::string Scanner::SkipValue(size_t max_size) {
  std::string text;
  size_t depth = 0;
  bool quoted = false, escaped = false;
  for (Peek();;) {
    const char next = Next();
    const bool closes = !quoted && (next == ']' || next == '}');
    if (!quoted && depth == 0 && (closes || next == ',')) break;
    if (!quoted && (next == '[' || next == '{')) ++depth;
    if (closes) --depth;
    if (next == '"' && !escaped) quoted = !quoted;
    escaped = quoted && !escaped && next == '\\';
    if (max_size == 0) continue;
    text += next;
    if (text.size() > max_size) Fail("it is far too long");
  }
  --position_;
  return text;
}

bool Scanner::TakeBlock(size_t fields, Block& block) {
  char* text = block.text();
  size_t size = buffer_.copy(text, 2 * kBlockBytes, position_);
  const char* end = static_cast<const char*>(std::memchr(text, ']', size));
  while (end == nullptr && size < kBlockBytes) {
    const size_t read = Read(text + size, kBlockBytes - size);
    if (read == 0) FailAtEnd();
    end = static_cast<const char*>(std::memchr(text + size, ']', read));
    size += read;
  }

  position_ = 0;
  if (end != nullptr) {
    block.size = end - text + 1;
    text[block.size - 1] = ',';
    block.commas = CountCommas(text, block.size);
    if (block.commas % fields != 0) Fail("the last record is incomplete");
  } else {
    block.commas = CountCommas(text, size);
    if (block.commas < fields) Fail("expected a list of numbers");
    block.size = size;
    for (size_t extra = block.commas % fields + 1; extra > 0; --extra) {
      block.size = absl::string_view(text, block.size).rfind(',');
    }
    ++block.size;
    block.commas -= block.commas % fields;
  }
  buffer_.assign(text + block.size, size - block.size);
  return end != nullptr;
}

size_t Scanner::ReadRecords(size_t fields, const RecordSink& sink) {
  Expect('[');
  if (Consume("]")) return 0;
  // Reading and counting take turns under the lock. Parsing, which is most of the work, does not.
  std::mutex mutex;
  size_t records = 0;
  bool ended = false;
  const auto parse_blocks = [&](size_t at_most) {
    Block block;
    for (size_t i = 0; i < at_most; ++i) {
      std::unique_lock lock(mutex);
      // Set first, so that the other threads stop if this one throws.
      if (std::exchange(ended, true)) return;
      ended = TakeBlock(fields, block);
      const size_t first = std::exchange(records, records + block.commas / fields);
      lock.unlock();
      absl::Cleanup stop_all = [&] {
        lock.lock();
        ended = true;
      };
      if (!ParseNumbers(block.text(), block.size, block.numbers.data())) {
        Fail("expected whole numbers with commas between them");
      }
      sink(first, {block.numbers.data(), block.commas});
      std::move(stop_all).Cancel();
    }
  };
  // A short list is not worth starting threads for.
  parse_blocks(1);
  if (!ended) OnThreads(ThreadCount(), [&] { parse_blocks(SIZE_MAX); });
  return records;
}

}  // namespace leakfarm::heap
