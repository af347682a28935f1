#include "agent/site/archive.h"

#include <fstream>

#include "agent/process/scratch_folder.h"
#include "gtest/gtest.h"
#include "wire/digest.h"

namespace leakfarm {
namespace {

namespace fs = std::filesystem;

class ArchiveTest : public testing::Test {
 protected:
  void Write(const fs::path& name, const std::string& text) {
    fs::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << text;
  }
  std::string Read(const fs::path& name) {
    std::string text;
    std::ifstream(root_ / name) >> text;
    return text;
  }
  std::string Pack(const fs::path& folder) {
    EXPECT_EQ(PackFolder(root_ / folder, root_ / "packed", {root_ / folder / "out"}),
              absl::OkStatus());
    std::ifstream packed(root_ / "packed");
    return DigestOf(packed);
  }

  const std::unique_ptr<ScratchFolder> scratch_ = *ScratchFolder::Create();
  const fs::path root_ = scratch_->path();
};

TEST_F(ArchiveTest, KeepsFilesAndLinksAndLeavesOutTheRest) {
  const fs::path long_name = fs::path("é ü") / std::string(200, 'n');
  Write("site" / long_name, "deep");
  Write("site/.git/HEAD", "git");
  Write("site/out/old", "output");
  Write("elsewhere/library.js", "outside");
  fs::create_symlink(root_ / "site" / long_name, root_ / "site/inner");
  fs::create_directory_symlink("../elsewhere", root_ / "site/outer");
  fs::create_directory_symlink(".", root_ / "elsewhere/loop");
  fs::create_symlink("missing", root_ / "site/broken");
  Pack("site");
  fs::remove_all(root_ / "site");
  fs::remove_all(root_ / "elsewhere");

  ASSERT_EQ(UnpackFolder(root_ / "packed", root_ / "copy"), absl::OkStatus());
  EXPECT_EQ(Read("copy" / long_name), "deep");
  EXPECT_EQ(Read("copy/inner"), "deep");
  EXPECT_EQ(Read("copy/outer/library.js"), "outside");
  EXPECT_FALSE(fs::exists(root_ / "copy/.git"));
  EXPECT_FALSE(fs::exists(root_ / "copy/out"));
}

TEST_F(ArchiveTest, DigestDependsOnContentAlone) {
  Write("one/a", "1");
  Write("one/b", "2");
  Write("two/b", "2");
  Write("two/a", "1");
  fs::last_write_time(root_ / "two/a", fs::file_time_type::clock::now() - std::chrono::hours(9));
  EXPECT_EQ(Pack("one"), Pack("two"));
  Write("two/a", "3");
  EXPECT_NE(Pack("one"), Pack("two"));
}

}  // namespace
}  // namespace leakfarm
