#include "test/kernels/recording.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"

#include <array>
#include <map>
#include <utility>

namespace nntrainer::test {
namespace {

// A structured binding must name every member, so a table that gains one stops this file from
// compiling until the member is listed, in its place.
#define MEMBERS(Table, ...)                                                                        \
  void visit_members(Table &table, const auto &visit) {                                            \
    auto &[__VA_ARGS__] = table;                                                                   \
    visit(#__VA_ARGS__, __VA_ARGS__);                                                              \
  }

MEMBERS(Kernels, name, activation, convolution, elementwise, gemm, language, normalization,
        optimizer, pooling, quantized, bf16_gemm)
MEMBERS(ActivationKernels, forward, backward, softmax, softmax_backward, lstm, lstm_backward, loss,
        loss_gradient)
MEMBERS(ConvolutionKernels, depthwise, depthwise_gradient, winograd)
MEMBERS(ElementwiseKernels, binary, transpose, power, clamp, dropout, row_sums, column_sums, dot,
        largest_at)
MEMBERS(GemmKernels, lanes, panel_columns, block_depth, block_elements, pack, multiply)
MEMBERS(Bf16GemmKernels, pair_rows, pair_columns, multiply)
MEMBERS(LanguageKernels, swiglu, swiglu_backward, rotate, weigh_scores, weigh_scores_backward)
MEMBERS(NormalizationKernels, row, row_backward, column_moments, column_affine,
        column_gradient_sums, column_gradient)
MEMBERS(OptimizerKernels, sgd, adam)
MEMBERS(PoolingKernels, max_small, max_large, average, average_backward, global_max_backward)
MEMBERS(MaxPoolingKernels<uint8_t>, forward, backward)
MEMBERS(MaxPoolingKernels<float>, forward, backward)
MEMBERS(QuantizedKernels, convert_fp16, convert_bf16, cache, fp32, fp16, bf16, q8_0, q4_0, q4_1,
        q5_0, q5_1, mxfp4, q4_k, q5_k, q6_k, multiply_transposed)
MEMBERS(CacheKernels, store, attend)
MEMBERS(ConversionKernels, widen, narrow)
MEMBERS(PanelKernels, fields, input_bytes, quantize_input, multiply, expand)

/// The kind that a kernel's first argument selects.
enum class OneKind {};
template <class T> auto kind_of(const T &first) {
  if constexpr (std::is_enum_v<T>)
    return first;
  else if constexpr (std::same_as<T, Loss>)
    return first.kind;
  else if constexpr (std::same_as<T, RowNorm>)
    return first.scale;
  else
    return OneKind{};
}

constexpr size_t most_kinds = 64;
using Calls = std::array<std::atomic<bool>, most_kinds>;

/// The compiler writes "value = Kind::Name]", or "value = (Kind)7]" for a number without a name.
template <auto value> const char *spelling() { return __PRETTY_FUNCTION__; }

template <class Kind> std::vector<std::string> kind_names() {
  const auto spellings = []<size_t... i>(std::index_sequence<i...>) {
    return std::array{spelling<Kind(i)>()...};
  }(std::make_index_sequence<most_kinds + 1>{});
  std::vector<std::string> names;
  for (std::string_view text : spellings) {
    text = trim(text.substr(text.rfind(':') + 1), "]");
    if (text.find(')') != std::string_view::npos)
      return names;
    names.emplace_back(text);
  }
  fail("{} has too many kinds", spellings[0]);
}

/// A kernel is a plain function, so each place in each table needs a function of its own.
template <uint64_t place, class Result, class First, class... Rest> struct Recorder {
  static inline Result (*kernel)(First, Rest...);
  static inline Calls calls;

  static Result call(First first, Rest... rest) {
    calls.at(static_cast<size_t>(kind_of(first))) = true;
    return kernel(first, rest...);
  }
};

/// Softmax has kernels of its own, and the element-wise ones do nothing for that kind.
bool is_operation(std::string_view kind) { return kind != "Softmax"; }

/// Puts recorders into a table. `place` numbers a member by its path.
struct Installer {
  template <uint64_t place, class Table> void install(Table &table, const std::string &path) {
    visit_members(table, [&](std::string_view list, auto &...members) {
      static_assert(sizeof...(members) <= 64);
      const auto names = split(list, ',');
      [&]<size_t... i>(std::index_sequence<i...>) {
        (install<place * 64 + i>(members, path + "." + std::string{names[i]}), ...);
      }(std::index_sequence_for<decltype(members)...>{});
    });
  }

  template <uint64_t place, class Result, class First, class... Rest>
  void install(Result (*&kernel)(First, Rest...), const std::string &path) {
    using Own = Recorder<place, Result, First, Rest...>;
    if (!kernel)
      return;
    Own::kernel = kernel;
    const Installed own{erased(Own::call), &Own::calls};
    const Installed &first = installed.try_emplace({path, erased(kernel)}, own).first->second;
    kernel = reinterpret_cast<Result (*)(First, Rest...)>(first.call);
    list(path, kind_names<decltype(kind_of(std::declval<First>()))>(), *first.calls);
  }

  template <uint64_t place> void install(const QuantizedKernels *&table, const std::string &path) {
    recording->quantized = *table;
    table = &recording->quantized;
    install<place>(recording->quantized, path);
  }

  // Members that are no kernels.
  template <uint64_t> void install(size_t &, const std::string &) {}
  template <uint64_t> void install(const char *&, const std::string &) {}
  template <uint64_t> void install(BlockField (&)[3], const std::string &) {}

  void list(const std::string &path, const std::vector<std::string> &kinds,
            const Calls &calls) const {
    if (kinds.empty())
      recording->operations.push_back({path.substr(1), &calls[0]});
    for (size_t i = 0; i < kinds.size(); ++i)
      if (is_operation(kinds[i]))
        recording->operations.push_back({path.substr(1) + " " + kinds[i], &calls[i]});
  }

  using AnyFunction = void (*)();
  static AnyFunction erased(auto *function) { return reinterpret_cast<AnyFunction>(function); }

  struct Installed {
    AnyFunction call;
    const Calls *calls;
  };
  std::map<std::pair<std::string, AnyFunction>, Installed> installed;
  Recording *recording = nullptr;
};

} // namespace

std::deque<Recording> record(std::span<const Kernels *const> backends) {
  constexpr size_t most_backends = 6;
  if (backends.size() > most_backends)
    fail("there are recorders for {} back ends, not {}", most_backends, backends.size());

  std::deque<Recording> recordings;
  Installer installer;
  const auto add = [&]<size_t i>(std::integral_constant<size_t, i>) {
    if (i >= backends.size())
      return;
    installer.recording = &recordings.emplace_back(Recording{*backends[i]});
    installer.install<i + 1>(installer.recording->kernels, "");
  };
  [&]<size_t... i>(std::index_sequence<i...>) {
    (add(std::integral_constant<size_t, i>{}), ...);
  }(std::make_index_sequence<most_backends>{});
  return recordings;
}

} // namespace nntrainer::test
