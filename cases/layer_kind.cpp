#include "cases/layer_kind.hpp"

#include <algorithm>

#include "cases/kinds/kinds.hpp"

namespace backlash::inline cases {
namespace {

constexpr BenchdnnTypeFlags one_type{"--dt={0}", "--dt={0}"};
constexpr BenchdnnTypeFlags weighted_types{"--dt={0}", "--cfg={1}"};
constexpr BenchdnnTypeFlags pool_types{"--dt={0}", "--cfg={0}"};
constexpr BenchdnnTypeFlags rnn_types{"--cfg={0}f32", "--cfg={0}"};
constexpr BenchdnnTypeFlags src_and_dst{"--sdt={0} --ddt={0}", "--sdt={0} --ddt={0}"};
constexpr BenchdnnTypeFlags operands_and_dst{"--sdt={0}:{0} --ddt={0}", "--sdt={0}:{0} --ddt={0}"};

/// In the order of LayerKind.
constexpr auto all_traits = [] {
    using enum Layout;
    using enum GemmUse;
    return std::array<KindTraits, layer_kind_count>{{
        // name, primitive, describe, type flags, default layout, shared layout, split backward, GEMM, sources
        {"conv", "convolution", describe_conv, weighted_types, any, true, true, fallback, "conv[_.o]"},
        {"deconv", "deconvolution", describe_deconv, weighted_types, any, true, true, fallback, "conv[_.o]"},
        {"ip", "inner_product", describe_ip, weighted_types, any, true, true, natural, ""},
        {"matmul", "matmul", describe_matmul, weighted_types, any, false, true, natural, ""},
        {"rnn", "rnn", describe_rnn, rnn_types, any, false, false, hidden, "rnn"},
        {"binary", "binary", describe_binary, operands_and_dst, nchw, true, false, natural, ""},
        {"pool", "pooling", describe_pool, pool_types, nhwc, true, false, fallback, "pool"},
        {"bnorm", "batch_normalization", describe_bnorm, one_type, nhwc, true, false, fallback,
         "batch_norm|bnorm"},
        {"lnorm", "layer_normalization", describe_lnorm, one_type, nchw, true, false, fallback, "layer_norm"},
        {"eltwise", "eltwise", describe_eltwise, one_type, nchw, true, false, fallback, ""},
        {"softmax", "softmax", describe_softmax, src_and_dst, nchw, true, false, fallback, "softmax"},
        {"reorder", "reorder", describe_reorder, src_and_dst, nchw, false, false, fallback, ""},
    }};
}();

}  // namespace

std::array<const char*, layer_kind_count> spellings(LayerKind /*kind*/) {
    std::array<const char*, layer_kind_count> names{};
    std::ranges::transform(all_traits, names.begin(), &KindTraits::name);
    return names;
}

const KindTraits& traits_of(LayerKind kind) {
    return all_traits.at(static_cast<std::size_t>(kind));
}

}  // namespace backlash::inline cases
