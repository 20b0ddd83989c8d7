#include "tests/kernels/reference.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <numeric>

namespace backlash::kernels {
namespace {

void for_each_index(const Dims& dims, const std::function<void(const Dims&)>& visit) {
    Dims index(dims.size());
    for (auto left = static_cast<std::int64_t>(element_count(dims)); left > 0; --left) {
        visit(index);
        for (std::size_t axis = dims.size(); axis-- > 0 && ++index[axis] == dims[axis];) index[axis] = 0;
    }
}

/// An axis of size 1 is broadcast.
std::size_t offset(const Dims& dims, const Dims& index) {
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        position = position * dims[axis] + (dims[axis] == 1 ? 0 : index[axis]);
    }
    return static_cast<std::size_t>(position);
}

Values tabulate(const Dims& dims, const std::function<double(const Dims&)>& element) {
    Values values;
    for_each_index(dims, [&](const Dims& index) { values.push_back(element(index)); });
    return values;
}

/// Where in the input a tap of the window at an output position lies, unless that is padding.
std::optional<Dims> tap_position(const Window& window, const Dims& output, const Dims& tap, bool transposed) {
    Dims position;
    for (std::size_t i = 0; i < window.size(); ++i) {
        const WindowAxis& axis = window[i];
        const std::int64_t at = i + 2 < output.size() ? output[i + 2] : 0;
        const std::int64_t reach = tap[i] * (axis.dilation + 1) - axis.pad_front;
        if (transposed && (at - reach) % axis.stride != 0) return std::nullopt;
        position.push_back(transposed ? (at - reach) / axis.stride : at * axis.stride + reach);
        if (position.back() < 0 || position.back() >= axis.input) return std::nullopt;
    }
    return position;
}

Values forward(const Case& layer, const WeightedShape& shape, const Named<Values>& in) {
    const std::int64_t group_inputs = shape.in_channels / shape.groups;
    const Dims kernel = along(shape.window, &WindowAxis::kernel);
    const Dims weights = concatenated({shape.out_channels, group_inputs}, kernel);
    const Dims src = shape.src();
    return tabulate(shape.dst(), [&](const Dims& at) {
        const std::int64_t first_input = at[1] / (shape.out_channels / shape.groups) * group_inputs;
        double sum = in.at("bias")[at[1]];
        for_each_index(kernel, [&](const Dims& tap) {
            const auto position =
                tap_position(shape.window, at, tap, layer.problem.kind == LayerKind::deconv);
            if (!position) return;
            Dims from = concatenated({at[0], 0}, *position);
            Dims through = concatenated({at[1], 0}, tap);
            for (; through[1] < group_inputs; ++through[1]) {
                from[1] = first_input + through[1];
                sum += in.at("src")[offset(src, from)] * in.at("weights")[offset(weights, through)];
            }
        });
        return sum;
    });
}

Values forward(const Case& /*layer*/, const MatmulShape& shape, const Named<Values>& in) {
    return tabulate(shape.dst, [&](const Dims& at) {
        Dims row = at;
        Dims column = at;
        double sum = 0;
        for (std::int64_t k = 0; k < shape.src.back(); ++k) {
            row.back() = column[at.size() - 2] = k;
            sum += in.at("src")[offset(shape.src, row)] * in.at("weights")[offset(shape.weights, column)];
        }
        return sum;
    });
}

Values forward(const Case& layer, const BinaryShape& shape, const Named<Values>& in) {
    return tabulate(shape.dst, [&](const Dims& at) {
        const double a = in.at("left")[offset(shape.left, at)];
        const double b = in.at("right")[offset(shape.right, at)];
        return Named<double>{{"add", a + b}, {"sub", a - b},          {"mul", a * b},
                             {"div", a / b}, {"max", std::max(a, b)}, {"min", std::min(a, b)}}
            .at(name_of(layer.problem.algorithm));
    });
}

Values forward(const Case& layer, const PoolShape& shape, const Named<Values>& in) {
    const Dims kernel = along(shape.window, &WindowAxis::kernel);
    return tabulate(shape.dst(), [&](const Dims& at) {
        Values seen;
        for_each_index(kernel, [&](const Dims& tap) {
            if (const auto position = tap_position(shape.window, at, tap, false)) {
                seen.push_back(in.at("src")[offset(shape.src(), concatenated({at[0], at[1]}, *position))]);
            }
        });
        if (layer.problem.algorithm == Algorithm::max) return std::ranges::max(seen);
        return std::reduce(seen.begin(), seen.end()) / (layer.problem.algorithm == Algorithm::avg_p
                                                            ? element_count(kernel)
                                                            : static_cast<double>(seen.size()));
    });
}

double logistic(double x) {
    return 1 / (1 + std::exp(-x));
}

double activation(const std::string& name, double x, double alpha, double beta) {
    return Named<double>{
        {"relu", x > 0 ? x : alpha * x},
        {"gelu_erf", x * (1 + std::erf(x / std::numbers::sqrt2)) / 2},
        {"gelu_tanh", x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2},
        {"tanh", std::tanh(x)},
        {"logistic", logistic(x)},
        {"swish", x * logistic(alpha * x)},
        {"elu", x > 0 ? x : alpha * std::expm1(x)},
        {"clip", std::min(std::max(x, alpha), beta)},
        {"exp", std::exp(x)},
        {"log", std::log(x)},
        {"sqrt", std::sqrt(x)},
        {"square", x * x},
        {"abs", std::abs(x)},
        {"mish", x * std::tanh(std::log1p(std::exp(x)))},
        {"linear", alpha * x + beta}}
        .at(name);
}

Values forward(const Case& layer, const TensorShape& shape, const Named<Values>& in) {
    const Values& src = in.at("src");
    const auto value = [&](const Dims& at) { return src[offset(shape.dims, at)]; };
    if (layer.problem.kind == LayerKind::reorder) return src;
    if (layer.problem.kind == LayerKind::eltwise) {
        return tabulate(shape.dims, [&](const Dims& at) {
            return activation(name_of(layer.problem.algorithm), value(at), shape.alpha, shape.beta);
        });
    }

    // The others work on groups of elements: a channel, or a line along one axis.
    const std::size_t axis = layer.problem.kind == LayerKind::lnorm ? shape.dims.size() - 1 : shape.axis;
    const auto group_of = [&](Dims at) {
        if (layer.problem.kind == LayerKind::bnorm) return Dims{at[1]};
        at[axis] = 0;
        return at;
    };
    std::map<Dims, Values> groups;
    for_each_index(shape.dims, [&](const Dims& at) { groups[group_of(at)].push_back(value(at)); });
    return tabulate(shape.dims, [&](const Dims& at) {
        const Values& group = groups.at(group_of(at));
        const auto sum_of = [&](const auto& term) {
            return std::transform_reduce(group.begin(), group.end(), 0.0, std::plus(), term);
        };
        if (layer.problem.kind == LayerKind::softmax) {
            const double share = std::exp(value(at)) / sum_of([](double x) { return std::exp(x); });
            return layer.problem.algorithm == Algorithm::softmax ? share : std::log(share);
        }
        const auto count = static_cast<double>(group.size());
        const double mean = sum_of(std::identity()) / count;
        const double variance = sum_of([&](double x) { return (x - mean) * (x - mean); }) / count;
        return (value(at) - mean) / std::sqrt(variance + shape.epsilon) * in.at("scale")[at[axis]] +
               in.at("shift")[at[axis]];
    });
}

/// One layer in one direction, for one sample.
struct Cell {
    const Case& layer;
    const RnnShape& shape;
    const Named<Values>& in;
    std::int64_t number;  // counts layers and directions
    Values hidden;
    Values memory;

    double gate(std::int64_t which, std::int64_t unit, const Values& input, const Values& state) const {
        const auto product = [&](const Values& vector, const Values& weights) {
            double sum = 0;
            for (std::int64_t i = 0; i < std::ssize(vector); ++i) {
                sum += vector[i] *
                       weights[((number * std::ssize(vector) + i) * shape.gates + which) * shape.hidden_size +
                               unit];
            }
            return sum;
        };
        return product(input, in.at("weights_layer")) + product(state, in.at("weights_iter")) +
               in.at("bias")[(number * shape.gates + which) * shape.hidden_size + unit];
    }

    Values step(const Values& input) {
        Values reset = hidden;
        if (layer.problem.algorithm == Algorithm::gru) {
            for (std::int64_t unit = 0; unit < shape.hidden_size; ++unit) {
                reset[unit] *= logistic(gate(1, unit, input, hidden));
            }
        }
        return hidden = tabulate({shape.hidden_size}, [&](const Dims& at) {
                   const std::int64_t unit = at[0];
                   const auto of = [&](std::int64_t which) { return gate(which, unit, input, hidden); };
                   if (layer.problem.algorithm == Algorithm::rnn_relu) return std::max(of(0), 0.0);
                   if (layer.problem.algorithm == Algorithm::rnn_tanh) return std::tanh(of(0));
                   if (layer.problem.algorithm == Algorithm::gru) {
                       return std::lerp(std::tanh(gate(2, unit, input, reset)), hidden[unit],
                                        logistic(of(0)));
                   }
                   memory[unit] = logistic(of(1)) * memory[unit] + logistic(of(0)) * std::tanh(of(2));
                   return logistic(of(3)) * std::tanh(memory[unit]);
               });
    }
};

Values row_of(const Values& values, std::int64_t row, std::int64_t width) {
    return {values.begin() + row * width, values.begin() + (row + 1) * width};
}

/// In oneDNN each direction is a stack of its own, and the two meet only in the output.
void run_stack(const Case& layer, const RnnShape& shape, const Named<Values>& in, std::int64_t direction,
               std::int64_t sample, Named<Values>& out) {
    const bool has_memory = layer.problem.algorithm == Algorithm::lstm;
    std::vector<Values> sequence;
    for (std::int64_t t = 0; t < shape.steps; ++t) {
        sequence.push_back(row_of(in.at("src"), t * shape.batch + sample, shape.input_size));
    }
    const bool reversed = direction == 1 || shape.direction == RnnDirection::reverse;
    for (std::int64_t level = 0; level < shape.layers; ++level) {
        const std::int64_t number = level * shape.directions() + direction;
        const std::int64_t row = number * shape.batch + sample;
        Cell cell{layer,
                  shape,
                  in,
                  number,
                  row_of(in.at("src_iter"), row, shape.state_size),
                  has_memory ? row_of(in.at("src_iter_c"), row, shape.hidden_size) : Values{}};
        for (std::int64_t t = 0; t < shape.steps; ++t) {
            Values& token = sequence[reversed ? shape.steps - 1 - t : t];
            token = cell.step(token);
        }
        std::ranges::copy(cell.hidden, out["dst_iter"].begin() + row * shape.hidden_size);
        if (has_memory) std::ranges::copy(cell.memory, out["dst_iter_c"].begin() + row * shape.hidden_size);
    }
    const std::int64_t first_unit = shape.direction == RnnDirection::bi ? direction * shape.hidden_size : 0;
    for_each_index({shape.steps, shape.hidden_size}, [&](const Dims& at) {
        out["dst"][(at[0] * shape.batch + sample) * shape.output_size() + first_unit + at[1]] +=
            sequence[at[0]][at[1]];
    });
}

Named<Values> forward(const Case& layer, const RnnShape& shape, const Named<Values>& in) {
    const Values states(shape.layers * shape.directions() * shape.batch * shape.hidden_size);
    Named<Values> out{{"dst", Values(shape.steps * shape.batch * shape.output_size())}, {"dst_iter", states}};
    if (layer.problem.algorithm == Algorithm::lstm) out["dst_iter_c"] = states;
    for_each_index({shape.directions(), shape.batch},
                   [&](const Dims& at) { run_stack(layer, shape, in, at[0], at[1], out); });
    return out;
}

}  // namespace

Named<Values> reference_forward(const Case& layer, const Named<Values>& inputs) {
    return std::visit(
        [&](const auto& shape) -> Named<Values> {
            if constexpr (std::is_same_v<decltype(shape), const RnnShape&>) {
                return forward(layer, shape, inputs);
            } else {
                return {{"dst", forward(layer, shape, inputs)}};
            }
        },
        layer.problem.shape);
}

}  // namespace backlash::kernels
