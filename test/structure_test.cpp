#include "test/support/files.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

namespace nntrainer::test {
namespace {

namespace fs = std::filesystem;

/// Each folder may include only itself and those before it.
constexpr std::string_view folders[] = {"nntrainer/base/",
                                        "nntrainer/tensor/cpu_backend/",
                                        "nntrainer/tensor/",
                                        "nntrainer/layers/",
                                        "nntrainer/optimizers/",
                                        "nntrainer/graph/",
                                        "nntrainer/formats/",
                                        "nntrainer/data/",
                                        "nntrainer/text/",
                                        "nntrainer/models/",
                                        "api/",
                                        "Applications/"};
constexpr size_t unlisted = std::size(folders);

constexpr std::string_view installed[] = {"api/include/", "api/ccapi/include/",
                                          "api/capi/include/"};

/// They reach models through the API alone, but share the engine's plumbing for files and text.
constexpr std::string_view users_of_base[] = {"api/ccapi/src/", "Applications/nntr/"};

bool is_within(std::string_view path, std::span<const std::string_view> places) {
  return std::ranges::any_of(places, [&](auto place) { return path.starts_with(place); });
}

size_t level_of(std::string_view path) {
  const auto holds = [&](std::string_view folder) { return path.starts_with(folder); };
  return std::ranges::find_if(folders, holds) - std::begin(folders);
}

/// "Applications/nntr/" for "Applications/nntr/main.cpp".
std::string_view top_two_folders(std::string_view path) {
  return path.substr(0, path.find('/', path.find('/') + 1) + 1);
}

/// Why `file` may not include `header`, or "". Both are paths from the project's root.
std::string_view objection(std::string_view file, std::string_view header) {
  if (level_of(file) == unlisted || level_of(header) > level_of(file))
    return "a folder includes only those listed before it";
  if (header.starts_with("nntrainer/layers/")) {
    if (file.starts_with("nntrainer/optimizers/"))
      return "optimizers know no layer";
    // Concrete layers live in the sub-folders.
    if (file.starts_with("nntrainer/graph/") && std::ranges::count(header, '/') > 2)
      return "the graph knows no concrete layer";
  }
  if (is_within(header, installed))
    return "";
  if (is_within(file, installed))
    return "installed headers include only installed headers";
  if (header.starts_with("nntrainer/base/") && is_within(file, users_of_base))
    return "";
  if (header.starts_with("nntrainer/") || header.starts_with("api/src/"))
    if (file.starts_with("api/") && !file.starts_with("api/src/"))
      return "the other APIs are layers over our own";
  if (file.starts_with("Applications/") && top_two_folders(file) != top_two_folders(header))
    return "an application includes only the API and its own headers";
  return "";
}

/// The headers of the project that `file` includes, however it spells them.
std::vector<std::string> includes_of(const fs::path &root, const fs::path &file) {
  std::vector<std::string> headers;
  std::istringstream text{read_file(file)};
  for (std::string line; std::getline(text, line);) {
    std::erase(line, ' ');
    constexpr std::string_view directive = "#include";
    if (!line.starts_with(directive))
      continue;
    const size_t start = directive.size() + 1;
    const std::string name = line.substr(start, line.find_first_of("\">", start) - start);
    for (const fs::path &base : {file.parent_path(), root, root / installed[0], root / installed[1],
                                 root / installed[2]}) {
      if (fs::is_regular_file(base / name)) {
        headers.push_back(fs::relative(base / name, root));
        break;
      }
    }
  }
  return headers;
}

TEST(Structure, EveryIncludeKeepsToTheRules) {
  const fs::path root = source_path("");
  size_t checked = 0;
  for (const char *top : {"nntrainer", "api", "Applications"}) {
    for (const fs::path &path : fs::recursive_directory_iterator{root / top}) {
      if (path.extension() != ".h" && path.extension() != ".cpp" && path.extension() != ".c")
        continue;
      const std::string file = fs::relative(path, root);
      for (const std::string &header : includes_of(root, path)) {
        EXPECT_EQ(objection(file, header), "") << file << " includes " << header;
        ++checked;
      }
    }
  }
  EXPECT_GT(checked, 100) << "the sources were not found";
}

TEST(Structure, TheRulesCatchEachKindOfBreach) {
  for (const auto &[file, header] : {
           std::pair{"nntrainer/base/a.h", "nntrainer/tensor/shape.h"},
           {"nntrainer/tensor/cpu_backend/x86/a.cpp", "nntrainer/tensor/tensor.h"},
           {"nntrainer/optimizers/a.cpp", "nntrainer/layers/layer.h"},
           {"nntrainer/graph/a.cpp", "nntrainer/layers/dense/a.h"},
           {"nntrainer/models/a.cpp", "api/include/nntr/model.h"},
           {"nntrainer/models/a.cpp", "test/support/files.h"},
           {"nntrainer/misc/a.cpp", "nntrainer/base/text.h"},
           {"api/include/nntr/a.h", "nntrainer/base/error.h"},
           {"api/capi/include/a.h", "api/ccapi/src/parts.h"},
           {"api/ccapi/src/a.cpp", "nntrainer/graph/graph.h"},
           {"Applications/nntr/a.cpp", "nntrainer/models/model.h"},
           {"Applications/Example/a.cpp", "nntrainer/base/text.h"},
           {"Applications/nntr/a.cpp", "api/private.h"},
           {"Applications/Example/a.cpp", "Applications/nntr/a.h"},
       })
    EXPECT_NE(objection(file, header), "") << file << " includes " << header;
}

TEST(Structure, EverySpellingOfAnIncludeIsSeen) {
  const TempFolder root;
  for (const char *header : {"a/one.h", "a/two.h", "api/include/nntr/three.h"})
    root.write(header, "");
  const std::string file = root.write("b/main.cpp", "#include \"../a/one.h\" // why\n"
                                                    "#  include <a/two.h>\n#include <vector>\n"
                                                    "#include \"nntr/three.h\"\n");
  EXPECT_EQ(includes_of(root.path(), file),
            (std::vector<std::string>{"a/one.h", "a/two.h", "api/include/nntr/three.h"}));
}

} // namespace
} // namespace nntrainer::test
