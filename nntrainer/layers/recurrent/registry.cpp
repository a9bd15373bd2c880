#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter recurrent_types[] = {
    layer_type<class Rnn>,
    layer_type<class Lstm>,
    layer_type<class Gru>,
    layer_type<class RnnCell>,
    layer_type<class LstmCell>,
    layer_type<class GruCell>,
    layer_type<class ZoneoutLstmCell>,
};

LayerFamily recurrent_layers() { return {"Recurrent", recurrent_types}; }

} // namespace nntrainer
