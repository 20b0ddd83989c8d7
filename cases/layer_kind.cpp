#include "cases/layer_kind.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cases/kinds/kinds.hpp"

namespace backlash::inline cases {
namespace {

constexpr BenchdnnTypeFlags one_type{"--dt={0}", "--dt={0}"};
constexpr BenchdnnTypeFlags weighted_types{"--dt={0}", "--cfg={1}"};
constexpr BenchdnnTypeFlags pool_types{"--dt={0}", "--cfg={0}"};
constexpr BenchdnnTypeFlags rnn_types{"--cfg={0}f32", "--cfg={0}"};
constexpr BenchdnnTypeFlags src_and_dst{"--sdt={0} --ddt={0}", "--sdt={0} --ddt={0}"};
constexpr BenchdnnTypeFlags operands_and_dst{"--sdt={0}:{0} --ddt={0}", "--sdt={0}:{0} --ddt={0}"};

constexpr std::string_view of_weighted = "FWD_B FWD_D FWD_I BWD_D BWD_W BWD_WB";
constexpr std::string_view of_unweighted = "FWD_D FWD_I BWD_D";
constexpr std::string_view of_norms = "FWD_D FWD_I BWD_D BWD_DW";
constexpr std::string_view of_rnn = "FWD_I FWD_D BWD_DW";
constexpr std::string_view only_forward = "FWD_I";

/// In the order of LayerKind.
constexpr auto all_traits = [] {
    using enum Layout;
    using enum GemmUse;
    return std::array<KindTraits, layer_kind_count>{{
        // name, primitive, describe, state, directions, type flags, default layout, shared layout, split
        // backward, GEMM, sources
        {"conv", "convolution", describe_conv, state_conv, of_weighted, weighted_types, any, true, true,
         fallback, "conv[_.o]"},
        {"deconv", "deconvolution", describe_deconv, state_deconv, of_weighted, weighted_types, any, true,
         true, fallback, "conv[_.o]"},
        {"ip", "inner_product", describe_ip, state_ip, of_weighted, weighted_types, any, true, true, natural,
         ""},
        {"matmul", "matmul", describe_matmul, state_matmul, only_forward, weighted_types, any, false, true,
         natural, ""},
        {"rnn", "rnn", describe_rnn, state_rnn, of_rnn, rnn_types, any, false, false, hidden, "rnn"},
        {"binary", "binary", describe_binary, state_binary, only_forward, operands_and_dst, nchw, true, false,
         natural, ""},
        {"pool", "pooling", describe_pool, state_pool, of_unweighted, pool_types, nhwc, true, false, fallback,
         "pool"},
        {"bnorm", "batch_normalization", describe_bnorm, state_bnorm, of_norms, one_type, nhwc, true, false,
         fallback, "batch_norm|bnorm"},
        {"lnorm", "layer_normalization", describe_lnorm, state_lnorm, of_norms, one_type, nchw, true, false,
         fallback, "layer_norm"},
        {"eltwise", "eltwise", describe_eltwise, state_eltwise, of_unweighted, one_type, nchw, true, false,
         fallback, ""},
        {"softmax", "softmax", describe_softmax, state_softmax, of_unweighted, src_and_dst, nchw, true, false,
         fallback, "softmax"},
        {"reorder", "reorder", describe_reorder, state_reorder, only_forward, src_and_dst, nchw, false, false,
         fallback, ""},
        {"sum", "sum", nullptr, state_sum, only_forward, src_and_dst, nchw, true, false, hidden, ""},
        {"concat", "concat", nullptr, state_concat, only_forward, src_and_dst, nchw, true, false, hidden, ""},
    }};
}();

}  // namespace

std::array<const char*, layer_kind_count> spellings(LayerKind /*kind*/) {
    std::array<const char*, layer_kind_count> names{};
    std::ranges::transform(all_traits, names.begin(), &KindTraits::name);
    return names;
}

std::string usual_direction(LayerKind kind) {
    return words(traits_of(kind).directions).front();
}

const KindTraits& traits_of(LayerKind kind) {
    return all_traits.at(static_cast<std::size_t>(kind));
}

}  // namespace backlash::inline cases
