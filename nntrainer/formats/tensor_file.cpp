#include "nntrainer/formats/tensor_file.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"

#include <unordered_set>

namespace nntrainer {
namespace {

constexpr size_t gather_bytes = size_t{1} << 16;

void gather(AtomicFile &file, const Tensor &tensor, std::string &pending) {
  if (tensor.is_contiguous()) {
    pending += as_text(tensor.bytes());
  } else if (tensor.rank() == 1) {
    const size_t size = bytes_of(tensor.type(), 1);
    for (size_t i = 0; i < tensor.size(0); ++i)
      pending.append(tensor.data<char>() + i * tensor.stride(0) * size, size);
  } else {
    for (size_t i = 0; i < tensor.size(0); ++i)
      gather(file, tensor.at(0, i), pending);
  }
  if (pending.size() >= gather_bytes) {
    file.write(pending);
    pending.clear();
  }
}

} // namespace

void refuse_failed_download(std::span<const std::byte> bytes) {
  if (bytes.empty())
    fail("the file is empty");
  const std::string start = lower_case(as_text(bytes).substr(0, 32));
  if (start.starts_with("version https://git-lfs"))
    fail("this is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`");
  if (start.starts_with("<!doctype html") || start.starts_with("<html"))
    fail("this is a web page, not the file itself; download the file that the page links to");
}

void check_unique_names(std::span<const NamedTensor> tensors) {
  std::unordered_set<std::string_view> names;
  for (const NamedTensor &each : tensors)
    if (!names.insert(each.name).second)
      fail("two tensors are named \"{}\"", each.name);
}

void write_row_major(AtomicFile &file, const Tensor &tensor) {
  if (tensor.is_contiguous())
    return file.write(tensor.bytes());
  std::string pending;
  gather(file, tensor, pending);
  file.write(pending);
}

} // namespace nntrainer
