// A training step: load a batch, forward, softmax cross-entropy, backward, update.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "cases/training/dataset.hpp"
#include "kernels/training/network.hpp"
#include "kernels/training/update.hpp"

namespace backlash::kernels {
namespace {

/// Gives the loss of one row of scores, and writes its gradient times `scale`.
double cross_entropy(Floats scores, std::size_t label, float scale, Floats gradient) {
    const float largest = std::ranges::max(scores);
    float sum = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) sum += gradient[i] = std::exp(scores[i] - largest);
    for (std::size_t i = 0; i < scores.size(); ++i) {
        gradient[i] = (gradient[i] / sum - (i == label ? 1.0F : 0.0F)) * scale;
    }
    return std::log(sum) + largest - scores[label];
}

class ModelLoop : public Workload {
public:
    explicit ModelLoop(const Job& job)
        : job_(job),
          data_(load_dataset(job.data, job.most_examples)),
          network_(models().at(job.model), {job.batch, data_.rows, data_.columns, data_.classes}),
          batch_(job.batch),
          order_(data_.train.labels.size()) {
        for (const Parameter& parameter : network_.parameters()) {
            parameters_.emplace_back(job.optimizer, parameter.value.floats(), parameter.gradient.floats());
        }
        stages_.push_back({{"creation", Phase::creation}, [this] { network_.set_batch(batch_); }});
        stages_.push_back({{"data", Phase::other}, [this] { load_next_batch(); }});
        add_stages(network_.forward());
        stages_.push_back({{"loss", Phase::other}, [this] { take_loss(); }});
        add_stages(network_.backward());
        stages_.push_back({{name_of(job.optimizer), Phase::update},
                           [this] { update(job_.optimizer, job_.rate, ++place_.steps, parameters_); }});
    }

    const std::vector<Stage>& stages() const override { return stages_; }
    std::optional<std::int64_t> examples() const override { return std::ssize(order_); }
    void set_batch(std::int64_t batch) override { batch_ = batch; }
    void scale_loss(float factor) override { place_.loss_scale = factor; }
    std::optional<double> loss() const override { return loss_; }

    Named<std::vector<float>> results() const override {
        Named<std::vector<float>> all{{"scores", read_values(network_.scores().value)},
                                      {"loss", {static_cast<float>(loss_)}}};
        for (const auto& [layer, values] : network_.gradients()) all[gradient_of_layer + layer] = values;
        return all;
    }

    std::optional<double> test_accuracy() override {
        const std::size_t total = data_.test.labels.size();
        if (total == 0) return std::nullopt;
        network_.set_batch(job_.batch);
        const auto batch = static_cast<std::size_t>(job_.batch);
        std::size_t right = 0;
        for (std::size_t first = 0; first < total; first += batch) {
            for (std::size_t slot = 0; slot < batch; ++slot) load(data_.test, (first + slot) % total, slot);
            for (const Stage& stage : network_.forward()) stage.run();
            for (std::size_t slot = 0; slot < std::min(batch, total - first); ++slot) {
                const Floats scores = row_of(network_.scores().value.floats(), slot);
                const auto best = std::ranges::max_element(scores);
                if (std::isfinite(*best) && best - scores.begin() == data_.test.labels[first + slot]) ++right;
            }
        }
        return static_cast<double>(right) / static_cast<double>(total);
    }

    std::vector<std::span<std::byte>> state() override {
        std::vector<std::span<std::byte>> pieces{std::as_writable_bytes(std::span(&place_, 1))};
        for (Trainable& parameter : parameters_) {
            for (const Floats values :
                 {parameter.values, Floats(parameter.first_moment), Floats(parameter.second_moment)}) {
                pieces.push_back(std::as_writable_bytes(values));
            }
        }
        return pieces;
    }

    Named<std::vector<Floats>> tensor_groups() override {
        Named<std::vector<Floats>> groups;
        for (Trainable& parameter : parameters_) {
            groups["weights"].push_back(parameter.values);
            groups["gradients"].push_back(parameter.gradient);
            groups["first_moment"].emplace_back(parameter.first_moment);
            groups["second_moment"].emplace_back(parameter.second_moment);
        }
        for (const Flow& flow : network_.flows()) {
            groups["activations"].push_back(flow.value.floats());
            groups["gradients"].push_back(flow.gradient->floats());
        }
        return groups;
    }

private:
    /// By position, since the network's stages are made anew for each batch size.
    void add_stages(const std::vector<Stage>& stages) {
        for (std::size_t i = 0; i < stages.size(); ++i) {  // NOLINT(modernize-loop-convert)
            stages_.push_back({stages[i].part, [&stages, i] { stages[i].run(); }});
        }
    }

    Floats row_of(Floats scores, std::size_t slot) const {
        return scores.subspan(slot * data_.classes, static_cast<std::size_t>(data_.classes));
    }

    void load(const Examples& examples, std::size_t index, std::size_t slot) {
        const auto size = static_cast<std::size_t>(data_.rows * data_.columns);
        const std::span pixels = std::span(examples.pixels).subspan(index * size, size);
        const Floats image = network_.images().subspan(slot * size, size);
#pragma omp simd
        for (std::size_t i = 0; i < size; ++i) image[i] = static_cast<float>(pixels[i]) * (1.0F / 255);
    }

    void load_next_batch() {
        labels_.clear();
        for (; std::ssize(labels_) < batch_; ++place_.examples) {
            const std::int64_t epoch = place_.examples / std::ssize(order_);
            if (std::exchange(shuffled_for_, epoch) != epoch) {
                std::iota(order_.begin(), order_.end(), 0);
                std::ranges::shuffle(order_, std::mt19937_64(epoch));
            }
            const std::size_t index = order_[place_.examples % order_.size()];
            load(data_.train, index, labels_.size());
            labels_.push_back(data_.train.labels[index]);
        }
    }

    void take_loss() {
        const Floats scores = network_.scores().value.floats();
        const Floats gradient = network_.scores().gradient->floats();
        const auto batch = static_cast<float>(labels_.size());
        loss_ = 0;
        for (std::size_t slot = 0; slot < labels_.size(); ++slot) {
            loss_ += cross_entropy(row_of(scores, slot), labels_[slot], place_.loss_scale / batch,
                                   row_of(gradient, slot)) /
                     batch;
        }
    }

    struct Place {
        std::int64_t steps = 0;
        std::int64_t examples = 0;
        float loss_scale = 1;
    };

    Job job_;
    Dataset data_;
    Network network_;
    std::vector<Trainable> parameters_;
    std::vector<Stage> stages_;
    Place place_;
    std::int64_t batch_;
    std::vector<std::size_t> order_;
    std::int64_t shuffled_for_ = -1;
    std::vector<std::uint8_t> labels_;
    double loss_ = 0;
};

}  // namespace

std::unique_ptr<Workload> model_loop(const Job& job) {
    return std::make_unique<ModelLoop>(job);
}

}  // namespace backlash::kernels
