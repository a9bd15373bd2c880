#include "nntrainer/text/tokenizer/json_file.h"

#include "nntrainer/base/utf8.h"
#include "nntrainer/formats/tensor_file.h"
#include "nntrainer/text/tokenizer/vocabulary.h"

#include <fstream>

namespace nntrainer::tokenizer {
namespace {

using nlohmann::json;

constexpr size_t most_bytes = size_t{256} << 20, deepest_nesting = 32;

/// Receives the parser's events.
class Builder {
public:
  explicit Builder(JsonFile &file) : file{file} {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_float(double value, const std::string &) { return add(value); }
  bool binary(json::binary_t &) { return false; }

  bool number_unsigned(uint64_t value) {
    if (table != Table::Vocab || value >= most_tokens)
      return add(value);
    file.tokens.push_back(name);
    file.ids.push_back(value);
    return true;
  }

  bool string(std::string &text) {
    if (table == Table::Merges) {
      const size_t space = text.find(' ');
      if (text.starts_with("#version"))
        return true;
      if (space == text.npos)
        refuse_entry();
      file.merges.push_back(std::string_view{text}.substr(0, space));
      file.merges.push_back(std::string_view{text}.substr(space + 1));
    } else if (table == Table::Pair) {
      file.merges.push_back(text);
    } else {
      add(text);
    }
    return true;
  }

  bool key(std::string &text) {
    name = text;
    if (open.size() == 1)
      is_in_model = name == "model";
    return true;
  }

  bool start_object(size_t) { return start(json::object(), "vocab", Table::Vocab); }
  bool end_object() { return end(); }

  bool start_array(size_t) {
    if (table != Table::Merges)
      return start(json::array(), "merges", Table::Merges);
    table = Table::Pair;
    pair_start = file.merges.size();
    return true;
  }

  bool end_array() {
    if (table != Table::Pair)
      return end();
    if (file.merges.size() != pair_start + 2)
      refuse_entry();
    table = Table::Merges;
    return true;
  }

  bool parse_error(size_t, const std::string &, const json::exception &error) {
    const std::string_view message = error.what();
    syntax_error = message.substr(message.find(' ') + 1, 200);
    return false;
  }

  std::string syntax_error;

private:
  enum class Table { None, Vocab, Merges, Pair };

  [[noreturn]] void refuse_entry() const {
    if (table == Table::Vocab)
      fail("the id of \"{}\" is not a whole number below {}", name.substr(0, 100), most_tokens);
    fail("an entry of \"merges\" is not two tokens");
  }

  json &place(json value) {
    if (table != Table::None)
      refuse_entry();
    if (open.empty())
      return file.root = std::move(value);
    json &parent = *open.back();
    return parent.is_array() ? parent.emplace_back(std::move(value))
                             : parent[name] = std::move(value);
  }

  bool add(json value) {
    place(std::move(value));
    return true;
  }

  bool start(json empty, std::string_view table_name, Table named_table) {
    if (open.size() == deepest_nesting)
      fail("it is nested more than {} deep", deepest_nesting);
    open.push_back(&place(std::move(empty)));
    if (open.size() == 3 && is_in_model && name == table_name)
      table = named_table;
    return true;
  }

  bool end() {
    open.pop_back();
    table = Table::None;
    return true;
  }

  JsonFile &file;
  std::vector<json *> open;
  std::string name;
  bool is_in_model = false;
  Table table = Table::None;
  size_t pair_start = 0;
};

} // namespace

JsonFile read_json_file(const std::string &path) {
  const InputFile input{path};
  const std::string start = input.read_start(1024);
  JsonFile file;
  Builder builder{file};
  const bool is_json = at_place(path + ":", [&] {
    refuse_failed_download(std::as_bytes(std::span{start}));
    if (input.size() > most_bytes)
      fail("it has {} bytes, but the limit is {} MiB", input.size(), most_bytes >> 20);
    // As a stream, so that the text is never resident beside what is built from it.
    std::ifstream stream{path, std::ios::binary};
    return json::sax_parse(stream, &builder);
  });
  if (!is_json) {
    require_utf8(input.read_all(), path);
    fail("{}: the file is cut short, or not JSON: {}", path, builder.syntax_error);
  }
  if (!file.root.is_object())
    fail("{}: it does not hold a JSON object", path);
  return file;
}

} // namespace nntrainer::tokenizer
