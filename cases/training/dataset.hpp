#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace backlash::inline cases {

struct Examples {
    std::vector<std::uint8_t> pixels;
    std::vector<std::uint8_t> labels;
};

/// Grey images and their classes.
struct Dataset {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t classes = 0;
    Examples train;
    Examples test;  // may be empty
};

/// A folder of MNIST-format files, gzipped or not, or `synthetic_data`. Throws InputError, naming the file,
/// for one that is missing, truncated or does not match the others. With `most_examples` it has no test set.
Dataset load_dataset(const std::string& source, std::optional<std::int64_t> most_examples = {});

}  // namespace backlash::inline cases
