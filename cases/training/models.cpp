#include "cases/training/models.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"

namespace backlash::inline cases {
namespace {

/// Writes each layer's case from the size of the one before. All keep nhwc, so nothing is reordered between.
class Chain {
public:
    explicit Chain(const Geometry& input) : batch_(input.batch), rows_(input.rows), columns_(input.columns) {}

    Chain& conv(std::int64_t channels, std::int64_t kernel, std::int64_t stride, std::int64_t pad) {
        add("conv",
            fmt::format("conv:{0}oc{1}kh{2}kw{2}sh{3}sw{3}ph{4}pw{4}", image(), channels, kernel, stride,
                        pad),
            kernel - 2 * pad);
        channels_ = channels;
        return slide(kernel - 2 * pad, stride);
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

}  // namespace

const Named<Model>& models() {
    static const Named<Model> all{{"lenet", {Optimizer::momentum, 0.01, 64, lenet}},
                                  {"mlp", {Optimizer::adam, 3e-3, 32, mlp}},
                                  {"lstm", {Optimizer::adam, 3e-3, 32, lstm}},
                                  {"convnet", {Optimizer::momentum, 0.01, 32, convnet}}};
    return all;
}

double default_rate(const Model& model, Optimizer optimizer) {
    constexpr std::array usual{0.05, 0.01, 1e-3};
    return optimizer == model.optimizer ? model.rate : usual.at(static_cast<std::size_t>(optimizer));
}

}  // namespace backlash::inline cases
