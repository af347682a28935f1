// `./dev fuzz`: libFuzzer on the parser and on every analysis of what it accepts.

#include <filesystem>
#include <fstream>

#include "analysis/heap/synthetic_heap.h"

// Puts pairs of random heaps into the corpus folder, which is the first argument.
extern "C" int LLVMFuzzerInitialize(int*, char*** arguments) {
  using leakfarm::heap::SyntheticHeap;
  const std::filesystem::path corpus = (*arguments)[1];
  std::mt19937 random(1);
  for (int objects = 4; objects < 40 && std::filesystem::is_directory(corpus); ++objects) {
    std::ofstream(corpus / ("seed-" + std::to_string(objects)))
        << SyntheticHeap::Random(random, objects).Text() << '\0'
        << SyntheticHeap::Random(random, objects + 5).Text();
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  leakfarm::heap::AnalyseAnything({data, size});
  return 0;
}
