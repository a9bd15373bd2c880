#include "nntrainer/formats/gguf.h"
#include "nntrainer/models/model.h"
#include "nntrainer/models/pretrained/pretrained.h"
#include "test/fuzz/parsers.h"

#include <filesystem>
#include <fstream>

namespace nntrainer::fuzz {
namespace {

namespace fs = std::filesystem;

const Environment one_thread{.threads = 1};

class SeedWriter {
public:
  explicit SeedWriter(fs::path folder) : folder{std::move(folder)} {}

  void add_model(const fs::path &ini) const {
    const auto model = Model::open(ini, "", {}, one_thread);
    exercise(*model);
    const auto saved = [&](const std::string &name) {
      model->save(scratch.path(name), format_of(name));
      return test::read_file(scratch.path(name));
    };
    const std::string description = Input::file("model.ini", test::read_file(ini));
    add("gguf", ini, saved("model.gguf"));
    add("safetensors", ini, saved("model.safetensors") + description);
    try {
      add("bin", ini, saved("model.bin") + description);
      const std::string exported = saved("model.onnx");
      exercise(*Model::open(scratch.path("model.onnx"), "", {}, one_thread));
      add("onnx", ini, exported);
    } catch (const Error &) {
      // Quantised weights have no .bin, and not all that we export can be imported.
    }
  }

  void add_language_model(const fs::path &source) const {
    Cpu cpu{1};
    const std::string path = scratch.path("language.gguf");
    write_pretrained(cpu, open_pretrained(source, one_thread.warn), path, one_thread.warn);
    const GgufFile file{path};
    const size_t header = file.offset_of(file.tensors().front().tensor);
    add("gguf", source,
        Input::file("model.gguf", test::read_file(path).substr(0, header),
                    file.bytes().size() - header));
  }

private:
  void add(std::string_view parser, const fs::path &source, std::string_view bytes) const {
    std::ofstream{folder / parser / ("written-" + source.stem().string())} << bytes;
  }

  fs::path folder;
  test::TempFolder scratch;
};

} // namespace

void add_written_seeds(const std::string &folder) {
  const SeedWriter writer{folder};
  for (const fs::path &seed : fs::directory_iterator{fs::path{folder} / "ini"})
    if (seed.extension() == ".ini")
      writer.add_model(seed);
  for (const fs::path &model : fs::directory_iterator{test::source_path("test/fixtures/llm")})
    writer.add_language_model(model);
}

} // namespace nntrainer::fuzz
