#include "cases/problem.hpp"

namespace backlash::inline cases {

std::string onednn_algorithm(LayerKind kind, Algorithm algorithm) {
    using enum Algorithm;
    switch (algorithm) {
        case avg_np: return "pooling_avg_exclude_padding";
        case avg_p: return "pooling_avg_include_padding";
        case softmax: return "softmax_accurate";
        case logsoftmax: return "softmax_log";
        case rnn_relu:
        case rnn_tanh: return "vanilla_rnn";
        case lstm:
        case gru: return "vanilla_" + name_of(algorithm);
        default: return traits_of(kind).primitive + ("_" + name_of(algorithm));
    }
}

}  // namespace backlash::inline cases
