#include "kernels/training/update.hpp"

#include <cmath>

#include "kernels/team.hpp"
#include "probes/machine/vector_loops.hpp"

namespace backlash::kernels {
namespace {

constexpr float first_decay = 0.9F;
constexpr float second_decay = 0.999F;
constexpr float adam_epsilon = 1e-8F;

BACKLASH_WIDEST_VECTORS void descend(Floats values, Floats gradient, float rate) {
#pragma omp simd
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= rate * gradient[i];
}

BACKLASH_WIDEST_VECTORS void descend_with_momentum(Floats values, Floats gradient, Floats velocity,
                                                   float rate) {
#pragma omp simd
    for (std::size_t i = 0; i < values.size(); ++i) {
        velocity[i] = first_decay * velocity[i] + gradient[i];
        values[i] -= rate * velocity[i];
    }
}

BACKLASH_WIDEST_VECTORS void descend_by_adam(Floats values, Floats gradient, Floats first, Floats second,
                                             float rate, float second_correction) {
#pragma omp simd
    for (std::size_t i = 0; i < values.size(); ++i) {
        first[i] = first_decay * first[i] + (1 - first_decay) * gradient[i];
        second[i] = second_decay * second[i] + (1 - second_decay) * gradient[i] * gradient[i];
        values[i] -= rate * first[i] / (std::sqrt(second[i]) * second_correction + adam_epsilon);
    }
}

}  // namespace

Trainable::Trainable(Optimizer optimizer, Floats own_values, Floats own_gradient)
    : values(own_values),
      gradient(own_gradient),
      first_moment(optimizer == Optimizer::sgd ? 0 : values.size()),
      second_moment(optimizer == Optimizer::adam ? values.size() : 0) {}

void update(Optimizer optimizer, double rate, std::int64_t step, std::span<Trainable> parameters) {
    // The moments start at zero, and these undo that bias.
    const auto adam_rate = static_cast<float>(rate / (1 - std::pow(first_decay, step)));
    const auto second_correction = static_cast<float>(1 / std::sqrt(1 - std::pow(second_decay, step)));
    on_every_thread([&](std::size_t /*thread*/) {
        for (Trainable& parameter : parameters) {
            const Floats values = own_share(parameter.values);
            const Floats gradient = own_share(parameter.gradient);
            const Floats first = own_share(Floats(parameter.first_moment));
            const Floats second = own_share(Floats(parameter.second_moment));
            switch (optimizer) {
                case Optimizer::sgd: descend(values, gradient, static_cast<float>(rate)); break;
                case Optimizer::momentum:
                    descend_with_momentum(values, gradient, first, static_cast<float>(rate));
                    break;
                case Optimizer::adam:
                    descend_by_adam(values, gradient, first, second, adam_rate, second_correction);
            }
        }
    });
}

}  // namespace backlash::kernels
