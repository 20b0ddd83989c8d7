#include "cases/training/dataset.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/fingerprint.hpp"
#include "base/text.hpp"
#include "cases/shapes.hpp"
#include "cases/training/job.hpp"

namespace backlash::inline cases {
namespace {

namespace fs = std::filesystem;

/// An array of bytes in the IDX format.
class IdxFile {
public:
    IdxFile(fs::path path, std::size_t rank)
        : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
        if (!file_) refuse("cannot be read: " + system_error_text());
        constexpr std::int64_t of_bytes = 0x800;
        if (read_number() != of_bytes + static_cast<std::int64_t>(rank)) {
            refuse(fmt::format("is not an MNIST-format file of {}", rank == 1 ? "labels" : "images"));
        }
        while (dims_.size() < rank) dims_.push_back(read_number());
        if (element_count(dims_) == 0) refuse("is empty");
    }

    const Dims& dims() const { return dims_; }
    std::string name() const { return path_.string(); }

    /// Of the first so many items.
    std::vector<std::uint8_t> read_values(std::optional<std::int64_t> most = {}) {
        Dims wanted = dims_;
        wanted.front() = std::min(dims_.front(), most.value_or(dims_.front()));
        // Piece by piece, so that a header that lies costs no memory.
        constexpr double piece = 1 << 20;
        std::vector<std::uint8_t> values;
        for (double left = element_count(wanted); left > 0; left -= piece) {
            read_more(values, static_cast<unsigned>(std::min(left, piece)));
        }
        if (wanted != dims_) return values;
        // It is this read that checks gzip's sum.
        if (gzgetc(file_.get()) >= 0) refuse("is longer than its header says");
        check_stream();
        return values;
    }

private:
    [[noreturn]] void refuse(const std::string& problem) const { throw InputError(name() + " " + problem); }

    void check_stream() const {
        int error = Z_OK;
        gzerror(file_.get(), &error);
        if (error == Z_ERRNO) refuse("cannot be read: " + system_error_text());
        if (error == Z_BUF_ERROR) refuse("is truncated; copy or download it again");
        if (error != Z_OK) refuse("is damaged; copy or download it again");
    }

    void read_more(std::vector<std::uint8_t>& bytes, unsigned count) {
        bytes.resize(bytes.size() + count);
        if (gzread(file_.get(), &*(bytes.end() - count), count) == static_cast<int>(count)) return;
        check_stream();
        refuse("is truncated; copy or download it again");
    }

    std::int64_t read_number() {
        std::vector<std::uint8_t> big_endian;
        read_more(big_endian, 4);
        std::int64_t number = 0;
        for (const std::uint8_t byte : big_endian) number = number * 256 + byte;
        return number;
    }

    fs::path path_;
    std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
    Dims dims_;
};

/// Mirrors spell the names with a dot too, and EMNIST puts its own name first.
std::optional<fs::path> find_data_file(const fs::path& folder, const std::vector<std::string>& stems) {
    std::vector<fs::path> found;
    std::error_code error;
    for (const fs::path& file : fs::directory_iterator(folder, error)) {
        std::string name = lowered((file.extension() == ".gz" ? file.stem() : file.filename()).string());
        std::ranges::replace(name, '.', '-');
        const auto matches = [&](const std::string& stem) { return name.ends_with(stem + "-ubyte"); };
        if (!name.starts_with('-') && std::ranges::any_of(stems, matches)) found.push_back(file);
    }
    if (error) throw InputError("cannot read the data folder {}: {}", folder.string(), error.message());
    if (found.empty()) return std::nullopt;
    std::ranges::sort(found);
    if (found.size() > 1 && found.back().string() != found.front().string() + ".gz") {
        throw InputError("{} and {} are both there; keep one data set to a folder", found.front().string(),
                         found.back().string());
    }
    return found.front();
}

Examples read_examples(const fs::path& folder, const std::vector<std::string>& sets, bool is_required,
                       Dataset& dataset, std::optional<std::int64_t> most = {}) {
    const auto find = [&](const std::string& kind) {
        return find_data_file(folder, {sets.front() + kind, sets.back() + kind});
    };
    const auto images_path = find("-images-idx3");
    const auto labels_path = find("-labels-idx1");
    if (!is_required && !images_path && !labels_path) return {};
    if (!images_path || !labels_path) {
        throw InputError("{} has no {}-{}-ubyte, gzipped or not", folder.string(), sets.front(),
                         images_path ? "labels-idx1" : "images-idx3");
    }
    IdxFile images(*images_path, 3);
    IdxFile labels(*labels_path, 1);
    if (images.dims()[0] != labels.dims()[0]) {
        throw InputError("{} has {} images, but {} has {} labels", images.name(), images.dims()[0],
                         labels.name(), labels.dims()[0]);
    }
    if (dataset.rows != 0 && (dataset.rows != images.dims()[1] || dataset.columns != images.dims()[2])) {
        throw InputError("{} has images of {}x{}, but the training images are {}x{}", images.name(),
                         images.dims()[1], images.dims()[2], dataset.rows, dataset.columns);
    }
    dataset.rows = images.dims()[1];
    dataset.columns = images.dims()[2];
    Examples examples{images.read_values(most), labels.read_values()};
    dataset.classes = std::max<std::int64_t>(dataset.classes, std::ranges::max(examples.labels) + 1);
    examples.labels.resize(examples.pixels.size() / static_cast<std::size_t>(dataset.rows * dataset.columns));
    return examples;
}

/// Each class is a pattern of blocks under heavy noise. A tenth of the labels are drawn anew, so that the
/// gradients never vanish.
Examples synthetic_examples(const Dataset& dataset, std::size_t count, std::uint64_t seed) {
    constexpr std::int64_t block = 4;
    const auto draw = [&](std::int64_t bound) {
        return scramble(++seed) % static_cast<std::uint64_t>(bound);
    };
    Examples examples;
    while (examples.labels.size() < count) {
        const std::uint64_t kind = draw(dataset.classes);
        examples.labels.push_back(static_cast<std::uint8_t>(draw(10) == 0 ? draw(dataset.classes) : kind));
        for (std::int64_t row = 0; row < dataset.rows; ++row) {
            for (std::int64_t column = 0; column < dataset.columns; ++column) {
                const std::uint64_t pattern = scramble(kind * 1024 + row / block * 32 + column / block);
                examples.pixels.push_back(static_cast<std::uint8_t>(pattern % 2 * 64 + draw(128)));
            }
        }
    }
    return examples;
}

}  // namespace

Dataset load_dataset(const std::string& source, std::optional<std::int64_t> most_examples) {
    if (source == synthetic_data) {
        constexpr std::int64_t examples = 12'800;
        Dataset dataset{.rows = 28, .columns = 28, .classes = 10};
        dataset.train = synthetic_examples(
            dataset, static_cast<std::size_t>(std::min(examples, most_examples.value_or(examples))),
            fingerprint("train"));
        if (!most_examples) dataset.test = synthetic_examples(dataset, 1000, fingerprint("test"));
        return dataset;
    }
    Dataset dataset{.classes = 2};
    dataset.train = read_examples(source, {"train"}, true, dataset, most_examples);
    if (!most_examples) dataset.test = read_examples(source, {"t10k", "test"}, false, dataset);
    return dataset;
}

}  // namespace backlash::inline cases
