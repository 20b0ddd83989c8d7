// A worker for a kernel of one's own: a transpose, whose backward pass is the transpose back. Try
//
//     backlash compare build/examples/transpose_worker build/examples/transpose_worker --new-env TILE=8

#include <algorithm>
#include <memory>
#include <numeric>

#include "backlash/worker.hpp"

namespace {

void transpose(const std::vector<float>& from, std::vector<float>& to, std::size_t size, std::size_t tile) {
    for (std::size_t first = 0; first < size; first += tile) {
        for (std::size_t row = 0; row < size; ++row) {
            for (std::size_t column = first; column < std::min(first + tile, size); ++column) {
                to[column * size + row] = from[row * size + column];
            }
        }
    }
}

backlash::worker::Kernels prepare(std::size_t size) {
    struct Tensors {
        std::vector<float> src, dst, diff_src;
    };
    const std::vector<float> zeros(size * size);
    const auto data = std::make_shared<Tensors>(Tensors{zeros, zeros, zeros});
    std::iota(data->src.begin(), data->src.end(), 0.0F);
    const char* chosen = std::getenv("TILE");
    const std::size_t tile = chosen != nullptr ? std::stoul(chosen) : size;

    backlash::worker::Kernels kernels;
    kernels.passes["fwd"] = [=] { transpose(data->src, data->dst, size, tile); };
    kernels.passes["bwd"] = [=] { transpose(data->dst, data->diff_src, size, tile); };
    kernels.results["dst"] = [=] { return data->dst; };
    kernels.results["diff_src"] = [=] { return data->diff_src; };
    kernels.implementations["fwd"] = kernels.implementations["bwd"] = tile < size ? "tiled" : "naive";
    return kernels;
}

}  // namespace

int main() {
    return backlash::worker::serve({{"transpose 256", {"fwd", "bwd"}, [] { return prepare(256); }},
                                    {"transpose 1024", {"fwd", "bwd"}, [] { return prepare(1024); }}});
}
