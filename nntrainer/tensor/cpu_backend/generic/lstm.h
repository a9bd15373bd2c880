#pragma once

#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/cpu_backend/generic/activation_functions.h"

// c = f⊙c_before + i⊙g, and h = o⊙tanh(c).
namespace nntrainer {
namespace {
namespace activation {

template <Vector V> [[gnu::flatten]] void lstm(const LstmRow &shared, float *h) {
  const LstmRow row = shared; // vector stores may alias anything but a local
  const size_t n = row.units;
  // Short loops overlap their turns, which one long chain of exponentials would not.
  values<V>(Sigmoid<V>{}, row.gates, row.gates, 2 * n);
  values<V>(Tanh<V>{}, row.gates + 2 * n, row.gates + 2 * n, n);
  values<V>(Sigmoid<V>{}, row.gates + 3 * n, row.gates + 3 * n, n);
  for_each_vector<V>(n, [&](size_t at, auto lanes) {
    const auto gate = [&](size_t k) { return V::load(row.gates + k * n + at, lanes); };
    const V c = fma(gate(1), V::load(row.c_before + at, lanes), gate(0) * gate(2));
    c.store(row.c + at, lanes);
    (gate(3) * math::tanh(c)).store(h + at, lanes);
  });
}

template <Vector V>
[[gnu::flatten]] void lstm_backward(const LstmRow &shared, float *dh, float *dc) {
  const LstmRow row = shared;
  for_each_vector<V>(row.units, [&](size_t at, auto lanes) {
    const auto gate = [&](size_t k) { return row.gates + k * row.units + at; };
    const V i = V::load(gate(0), lanes), f = V::load(gate(1), lanes), g = V::load(gate(2), lanes),
            o = V::load(gate(3), lanes);
    const V squashed = math::tanh(V::load(row.c + at, lanes)), from_h = V::load(dh + at, lanes);
    const V total = V::load(dc + at, lanes) + Tanh<V>::gradient(squashed, from_h * o);
    Sigmoid<V>::gradient(i, total * g).store(gate(0), lanes);
    Sigmoid<V>::gradient(f, total * V::load(row.c_before + at, lanes)).store(gate(1), lanes);
    Tanh<V>::gradient(g, total * i).store(gate(2), lanes);
    Sigmoid<V>::gradient(o, from_h * squashed).store(gate(3), lanes);
    (total * f).store(dc + at, lanes);
    V{0.f}.store(dh + at, lanes);
  });
}

} // namespace activation
} // namespace
} // namespace nntrainer
