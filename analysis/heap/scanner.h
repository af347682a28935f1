#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "analysis/heap/compressed_file.h"

namespace leakfarm::heap {

// Why a file cannot be read as a snapshot. It does not leave ParseSnapshot.
struct Malformed {
  std::string cause;
};

// Reads JSON as it streams by, and so never holds a file whole. Throws Malformed.
class Scanner {
 public:
  // Takes consecutive records, the first of which has the index `first`.
  using RecordSink = std::function<void(size_t first, std::span<const uint32_t> numbers)>;

  explicit Scanner(const ByteSource& source) : source_(source) {}

  // Says in messages where the scanner is, such as "nodes".
  void Enter(const std::string& section) { section_ = section; }
  [[noreturn]] void Fail(const std::string& cause) const;

  // These skip white space first.
  char Peek();
  bool Consume(absl::string_view token);
  void Expect(char token);
  bool AtEnd();
  uint32_t ReadNumber();
  // Appends the string to `out`, with its escapes decoded.
  void ReadString(std::string& out);
  // Passes over any value, and returns its text if that has at most `max_size` bytes.
  std::string SkipValue(size_t max_size = 0);

  // Reads a list of whole numbers as records of `fields` each, and returns the count of records.
  // `sink` is called from all cores at once.
  size_t ReadRecords(size_t fields, const RecordSink& sink);

 private:
  struct Block;

  bool Refill();
  char Next();
  void ReadEscape(std::string& out);
  uint32_t ReadHexUnit();
  // Fills `block` with whole records, and returns whether they are the list's last.
  bool TakeBlock(size_t fields, Block& block);
  size_t Read(char* buffer, size_t size);
  [[noreturn]] void FailAtEnd() const;

  const ByteSource& source_;
  std::string section_ = "header";
  std::string buffer_;
  size_t position_ = 0;
  uint64_t bytes_read_ = 0;
};

}  // namespace leakfarm::heap
