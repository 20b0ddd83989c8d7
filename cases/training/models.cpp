#include "cases/training/models.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/errors.hpp"

namespace backlash::inline cases {
namespace {

/// Writes each layer's case from the size of the one before. All keep nhwc, so nothing is reordered between.
class Chain {
public:
    explicit Chain(const Geometry& input) : batch_(input.batch), rows_(input.rows), columns_(input.columns) {}

    Chain& conv(std::int64_t channels, std::int64_t kernel, std::int64_t stride, std::int64_t pad) {
        return convolve("conv", "", channels, kernel, stride, pad);
    }

    Chain& depthwise(std::int64_t kernel, std::int64_t stride) {
        return convolve("depthwise", fmt::format("g{}", channels_), channels_, kernel, stride, kernel / 2);
    }

    Chain& max_pool() {
        add("pool", fmt::format("pool:{}kh2kw2sh2sw2ph0pw0,loop=yes", image()), 2);
        return slide(2, 2);
    }

    Chain& norm() { return add("norm", "bnorm:" + image() + "eps0.00001"); }

    Chain& relu() {
        const std::string plane = is_flat_ ? "" : fmt::format("x{}x{}", rows_, columns_);
        return add("relu", fmt::format("eltwise:{}x{}{},alg=relu", batch_, channels_, plane));
    }

    Chain& residual_block() {
        const std::size_t first = layers_.size();
        conv(channels_, 3, 1, 1).norm().relu().conv(channels_, 3, 1, 1).norm();
        layers_.back().shortcut = first;
        return relu();
    }

    /// MobileNetV2's block, which has a shortcut where it keeps the size.
    Chain& inverted_residual(std::int64_t channels, std::int64_t kernel, std::int64_t stride) {
        constexpr std::int64_t expansion = 4;
        const std::size_t first = layers_.size();
        const bool keeps_size = stride == 1 && channels == channels_;
        conv(expansion * channels_, 1, 1, 0).norm().relu().depthwise(kernel, stride).norm().relu();
        conv(channels, 1, 1, 0).norm();
        if (keeps_size) layers_.back().shortcut = first;
        return *this;
    }

    /// Makes each row of the image a token of that width.
    Chain& embed(std::int64_t width) {
        is_flat_ = true;
        add("embed", fmt::format("ip:mb{}ic{}oc{},weights=plain", tokens(), columns_, width));
        columns_ = 1;
        channels_ = width;
        return *this;
    }

    /// With one head, and the norm first.
    Chain& attention() {
        const std::size_t normed = layers_.size();
        token_norm();
        for (const char* name : {"query", "key", "value"}) {
            project(name, channels_).layers_.back().source = normed;
        }
        add("scores", fmt::format("matmul:{0}x{1}x{2}:{0}x{2}x{1},transpose=b", batch_, rows_, channels_));
        layers_.back().source = normed + 1;
        layers_.back().operand = normed + 2;
        const std::string scores = fmt::format("{0}x{1}x{1}", batch_, rows_);
        add("scale", fmt::format("eltwise:{},alg=linear,alpha={:g}", scores, 1 / std::sqrt(channels_)));
        add("softmax", "softmax:" + scores + ",axis=2");
        add("attend", fmt::format("matmul:{}:{}x{}x{}", scores, batch_, rows_, channels_));
        layers_.back().operand = normed + 3;
        project("output", channels_).layers_.back().shortcut = normed;
        return *this;
    }

    Chain& feed_forward(std::int64_t hidden) {
        const std::size_t normed = layers_.size();
        const std::int64_t width = channels_;
        token_norm().project("expand", hidden);
        add("gelu", fmt::format("eltwise:{}x{},alg=gelu_tanh", tokens(), hidden));
        project("reduce", width).layers_.back().shortcut = normed;
        return *this;
    }

    Chain& token_norm() { return add("norm", fmt::format("lnorm:{}x{}", tokens(), channels_)); }

    /// Reads an image row by row, and passes on its last state.
    Chain& lstm(std::int64_t hidden) {
        add("lstm", fmt::format("rnn:t{}mb{}sic{}slc{},alg=lstm", rows_, batch_, hidden, columns_));
        layers_.back().output = "dst_iter";
        return flatten(hidden);
    }

    Chain& dense(std::int64_t width) {
        add("dense",
            fmt::format("ip:mb{}ic{}oc{},weights=plain", batch_, channels_ * rows_ * columns_, width));
        return flatten(width);
    }

    std::vector<ModelLayer> layers() const { return layers_; }

private:
    std::string image() const { return fmt::format("mb{}ic{}ih{}iw{}", batch_, channels_, rows_, columns_); }

    std::int64_t tokens() const { return batch_ * rows_; }

    Chain& convolve(const char* kind, const std::string& groups, std::int64_t channels, std::int64_t kernel,
                    std::int64_t stride, std::int64_t pad) {
        add(kind,
            fmt::format("conv:{0}{1}oc{2}kh{3}kw{3}sh{4}sw{4}ph{5}pw{5}", groups, image(), channels, kernel,
                        stride, pad),
            kernel - 2 * pad);
        channels_ = channels;
        return slide(kernel - 2 * pad, stride);
    }

    Chain& project(const char* kind, std::int64_t width) {
        add(kind, fmt::format("matmul:{0}x{1}:{1}x{2}", tokens(), channels_, width));
        channels_ = width;
        return *this;
    }

    /// `extent` is the least size of an image that the layer takes.
    Chain& add(const std::string& kind, const std::string& id, std::int64_t extent = 1) {
        const std::string name = fmt::format("{}{}", kind, ++counts_[kind]);
        if (std::min(rows_, columns_) < extent) {
            throw InputError("the images are too small for this model's {}; try --model mlp", name);
        }
        layers_.push_back({name, parse_case(is_flat_ ? id : id + ",layout=nhwc")});
        return *this;
    }

    Chain& slide(std::int64_t extent, std::int64_t stride) {
        rows_ = (rows_ - extent) / stride + 1;
        columns_ = (columns_ - extent) / stride + 1;
        return *this;
    }

    Chain& flatten(std::int64_t width) {
        channels_ = width;
        rows_ = columns_ = 1;
        is_flat_ = true;
        return *this;
    }

    std::int64_t batch_;
    std::int64_t channels_ = 1;
    std::int64_t rows_;
    std::int64_t columns_;
    bool is_flat_ = false;
    Named<int> counts_;
    std::vector<ModelLayer> layers_;
};

std::vector<ModelLayer> lenet(const Geometry& input) {
    Chain chain(input);
    chain.conv(20, 5, 1, 0).max_pool().conv(50, 5, 1, 0).max_pool();
    return chain.dense(500).relu().dense(input.classes).layers();
}

std::vector<ModelLayer> mlp(const Geometry& input) {
    return Chain(input).dense(1024).relu().dense(1024).relu().dense(input.classes).layers();
}

std::vector<ModelLayer> lstm(const Geometry& input) {
    return Chain(input).lstm(128).dense(input.classes).layers();
}

std::vector<ModelLayer> convnet(const Geometry& input) {
    Chain chain(input);
    for (const std::int64_t channels : {16, 32}) chain.conv(channels, 3, 2, 1).norm().relu().residual_block();
    return chain.dense(input.classes).layers();
}

std::vector<ModelLayer> mobilenet(const Geometry& input) {
    Chain chain(input);
    chain.conv(16, 3, 2, 1).norm().relu();
    chain.inverted_residual(16, 3, 1).inverted_residual(32, 3, 2).inverted_residual(32, 5, 1);
    return chain.dense(input.classes).layers();
}

std::vector<ModelLayer> transformer(const Geometry& input) {
    constexpr int blocks = 2;
    Chain chain(input);
    chain.embed(64);
    for (int block = 0; block < blocks; ++block) chain.attention().feed_forward(256);
    return chain.token_norm().dense(input.classes).layers();
}

}  // namespace

const Named<Model>& models() {
    static const Named<Model> all{{"lenet", {Optimizer::momentum, 0.01, 64, lenet}},
                                  {"mlp", {Optimizer::adam, 3e-3, 32, mlp}},
                                  {"lstm", {Optimizer::adam, 3e-3, 32, lstm}},
                                  {"convnet", {Optimizer::momentum, 0.01, 32, convnet}},
                                  {"mobilenet", {Optimizer::momentum, 0.01, 32, mobilenet}},
                                  {"transformer", {Optimizer::adam, 1e-3, 32, transformer}}};
    return all;
}

double default_rate(const Model& model, Optimizer optimizer) {
    constexpr std::array usual{0.05, 0.01, 1e-3};
    return optimizer == model.optimizer ? model.rate : usual.at(static_cast<std::size_t>(optimizer));
}

}  // namespace backlash::inline cases
