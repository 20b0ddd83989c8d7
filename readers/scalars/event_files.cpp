// TensorBoard's event files: protobuf messages in checksummed records.

#include "readers/scalars/event_files.hpp"

#include <boost/crc.hpp>
#include <protozero/pbf_reader.hpp>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "readers/scalars/scalars.hpp"

namespace backlash::readers {
namespace {

namespace fs = std::filesystem;
using protozero::pbf_wire_type;
using protozero::tag_and_type;

template <class Number>
Number number_at(const char* bytes) {
    Number number{};
    std::memcpy(&number, bytes, sizeof number);
    return number;
}

/// Each record is its length, a checksum of that, its bytes and a checksum of those.
class RecordFile {
public:
    explicit RecordFile(const fs::path& path) : file_(gzopen(path.c_str(), "rbe"), gzclose) {
        if (!file_) throw InputError("cannot read {}: {}", path.string(), system_error_text());
    }

    std::optional<std::uint64_t> next_length() {
        const auto bytes = next_checked(sizeof(std::uint64_t));
        return bytes ? std::optional(number_at<std::uint64_t>(bytes->data())) : std::nullopt;
    }

    /// Nothing at the end, which for a job that still runs may be within a record.
    std::optional<std::string_view> next() {
        constexpr std::uint64_t longest = 1U << 31U;  // of any protobuf message
        const auto length = next_length();
        is_damaged_ = is_damaged_ || length >= longest;
        return length && !is_damaged_ ? next_checked(*length) : std::nullopt;
    }

    bool is_damaged() const { return is_damaged_; }

private:
    std::optional<std::string_view> next_checked(std::size_t length) {
        constexpr std::size_t piece = 1 << 20;  // so that a false length takes no memory
        const std::size_t whole = length + sizeof(std::uint32_t);
        for (bytes_.clear(); bytes_.size() < whole;) {
            const std::size_t wanted = std::min(piece, whole - bytes_.size());
            bytes_.resize(bytes_.size() + wanted);
            if (gzfread(&bytes_[bytes_.size() - wanted], 1, wanted, file_.get()) != wanted) {
                return std::nullopt;
            }
        }
        boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> castagnoli;
        castagnoli.process_bytes(bytes_.data(), length);
        const std::uint32_t masked =
            std::rotr(static_cast<std::uint32_t>(castagnoli.checksum()), 15) + 0xA282EAD8;
        is_damaged_ = masked != number_at<std::uint32_t>(&bytes_[length]);
        return is_damaged_ ? std::nullopt : std::optional(std::string_view(bytes_.data(), length));
    }

    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    std::string bytes_;
    bool is_damaged_ = false;
};

/// Missing unless it holds exactly one number. The fields are those of TensorFlow's tensor.proto.
double scalar_in_tensor(protozero::pbf_reader tensor) {
    enum TensorField : std::uint8_t {
        dtype = 1,
        content = 4,
        float_val = 5,
        double_val = 6,
        int_val = 7,
        int64_val = 10
    };
    enum Type : std::uint8_t { float32 = 1, float64 = 2, int32 = 3, int64 = 9 };
    const auto only = [](const auto& numbers) {
        return numbers.size() == 1 ? static_cast<double>(numbers.front()) : missing;
    };
    std::uint64_t type = 0;
    std::string_view bytes;
    double value = missing;
    while (tensor.next()) {
        switch (tensor.tag_and_type()) {
            case tag_and_type(dtype, pbf_wire_type::varint): type = tensor.get_uint64(); break;
            case tag_and_type(content, pbf_wire_type::length_delimited): {
                const protozero::data_view view = tensor.get_view();
                bytes = {view.data(), view.size()};
                break;
            }
            case tag_and_type(float_val, pbf_wire_type::length_delimited):
                value = only(tensor.get_packed_float());
                break;
            case tag_and_type(double_val, pbf_wire_type::length_delimited):
                value = only(tensor.get_packed_double());
                break;
            case tag_and_type(int_val, pbf_wire_type::length_delimited):
            case tag_and_type(int64_val, pbf_wire_type::length_delimited):
                value = only(tensor.get_packed_int64());
                break;
            default: tensor.skip();
        }
    }
    if (type == float32 && bytes.size() == 4) return number_at<float>(bytes.data());
    if (type == float64 && bytes.size() == 8) return number_at<double>(bytes.data());
    if (type == int32 && bytes.size() == 4) return number_at<std::int32_t>(bytes.data());
    if (type == int64 && bytes.size() == 8) return static_cast<double>(number_at<std::int64_t>(bytes.data()));
    return value;
}

/// The fields are those of Summary.Value. One that is no scalar still tells when its step was reached.
std::pair<std::string, double> tagged_value_in(protozero::pbf_reader message) {
    enum ValueField : std::uint8_t { tag = 1, simple_value = 2, tensor = 8 };
    std::pair<std::string, double> tagged("", missing);
    while (message.next()) {
        switch (message.tag_and_type()) {
            case tag_and_type(tag, pbf_wire_type::length_delimited):
                tagged.first = message.get_string();
                break;
            case tag_and_type(simple_value, pbf_wire_type::fixed32):
                tagged.second = message.get_float();
                break;
            case tag_and_type(tensor, pbf_wire_type::length_delimited):
                tagged.second = scalar_in_tensor(message.get_message());
                break;
            default: message.skip();
        }
    }
    return tagged;
}

void read_event(protozero::pbf_reader event, const std::string& run, Scalars& scalars) {
    enum EventField : std::uint8_t { wall_time = 1, step = 2, summary = 5 };
    double unix_ms = missing;
    Place place{.step = 0};
    protozero::pbf_reader values;
    while (event.next()) {
        switch (event.tag_and_type()) {
            case tag_and_type(wall_time, pbf_wire_type::fixed64): unix_ms = 1000 * event.get_double(); break;
            case tag_and_type(step, pbf_wire_type::varint):
                place.step = static_cast<double>(event.get_int64());
                break;
            case tag_and_type(summary, pbf_wire_type::length_delimited): values = event.get_message(); break;
            default: event.skip();
        }
    }
    while (values.next(1, pbf_wire_type::length_delimited)) {
        const auto [tag, value] = tagged_value_in(values.get_message());
        scalars.add(run, tag, place, value, unix_ms);
    }
}

}  // namespace

std::vector<fs::path> event_files_at(const fs::path& path) {
    std::error_code error;
    // A pipe can be read only once.
    if (path != "-" && fs::is_regular_file(path, error) && RecordFile(path).next_length()) return {path};
    std::vector<fs::path> files;
    for (fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied, error);
         !error && entry != fs::end(entry); entry.increment(error)) {
        // By the name, as TensorBoard does: data sets are kept in the same records.
        std::error_code ignored;
        if (contains(entry->path().filename().string(), "tfevents") && entry->is_regular_file(ignored)) {
            files.push_back(entry->path());
        }
    }
    std::ranges::sort(files);
    return files;
}

Reading read_event_files(const fs::path& given, const std::vector<fs::path>& files,
                         const ReadOptions& options) {
    Reading reading{{.name = given.string()}};
    Scalars scalars;
    Named<int> files_in;
    for (const fs::path& path : files) {
        // A job that starts again writes another file, and the time between the two is no step.
        const std::string folder = path.parent_path().lexically_relative(given).string();
        const int number = ++files_in[folder];
        const std::string run = folder == "." ? fmt::format("file {}", number)
                                : number == 1 ? folder
                                              : fmt::format("{}, file {}", folder, number);
        RecordFile file(path);
        while (const auto record = file.next()) {
            ++reading.source.lines;
            try {
                read_event(protozero::pbf_reader(record->data(), record->size()), run, scalars);
            } catch (const protozero::exception&) {
                ++reading.source.skipped;
            }
        }
        if (!file.is_damaged()) continue;
        reading.source.readings.push_back(
            fmt::format("{} is damaged, and was read up to there", path.filename().string()));
    }
    scalars.finish("TensorBoard's events", options, reading);
    if (!reading.series.empty()) return reading;
    const std::vector<std::string> tags = scalars.tags();
    reading.lack =
        tags.empty()
            ? "has no TensorBoard summary in it"
            : fmt::format("has no timing over two steps or more; its tags are {}; name one with --column",
                          listed(tags));
    return reading;
}

}  // namespace backlash::readers
