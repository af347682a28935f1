#include "wire/digest.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <memory>

#include "absl/strings/escaping.h"

namespace leakfarm {

void ForEachChunk(std::istream& input, absl::FunctionRef<bool(absl::string_view)> consume) {
  std::string buffer(256 << 10, '\0');
  while (input.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    if (!consume({buffer.data(), static_cast<size_t>(input.gcount())})) return;
  }
}

std::string DigestOf(std::istream& input) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
  EVP_DigestInit(hash.get(), EVP_sha256());
  ForEachChunk(input, [&](absl::string_view chunk) {
    return EVP_DigestUpdate(hash.get(), chunk.data(), chunk.size()) == 1;
  });
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  EVP_DigestFinal(hash.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return absl::BytesToHexString(digest);
}

bool IsDigest(absl::string_view text) {
  return text.size() == size_t{2} * SHA256_DIGEST_LENGTH &&
         text.find_first_not_of("0123456789abcdef") == absl::string_view::npos;
}

}  // namespace leakfarm
