#include "records/samples/recorder.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <zlib.h>

#include <cerrno>
#include <ctime>
#include <memory>
#include <span>

#include "base/errors.hpp"
#include "records/samples/masked_record.hpp"

namespace backlash::inline records {
namespace {

namespace fs = std::filesystem;

constexpr int append_flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC;

[[noreturn]] void refuse(const fs::path& path, const std::string& reason) {
    throw InputError("cannot write the record {}: {}; choose another place with --record", path.string(),
                     reason);
}

/// A link stays a link.
fs::path target_of(const fs::path& path) {
    std::error_code ignored;
    return fs::is_symlink(path, ignored) ? through_links(path) : path;
}

bool is_record(const fs::path& path) {
    constexpr int longest_header = 1 << 16;
    std::string buffer(longest_header, '\0');
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
    const char* header = gzgets(file.get(), buffer.data(), longest_header);
    try {
        parse_record(header != nullptr ? header : "", path.string());
        return true;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

Recorder::Recorder(const fs::path& path, const std::string& command) : path_(path) {
    const std::tm now = fmt::gmtime(std::time(nullptr));
    if (path.empty()) {
        open_new(fmt::format("{}-{:%Y%m%d-%H%M%S}", command, now));
    } else {
        open_named();
    }
    if (!file_) refuse(path_, system_error_text());
    std::error_code error;
    is_readable_ =
        !is_stream(path_) && fs::is_regular_file(path_of(file_), error) && try_read(path_of(file_));
    add(Header{.command = command,
               .version = BACKLASH_VERSION,
               .started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", now)});
    if (failure_) refuse(path_, *failure_);
}

void Recorder::open_new(const std::string& stem) {
    const fs::path folder = own_folder;
    std::error_code error;
    make_folder(folder, error);
    if (error) refuse(folder / (stem + ".jsonl"), error.message());
    for (int attempt = 1;; ++attempt) {
        path_ = folder / (attempt == 1 ? stem + ".jsonl" : fmt::format("{}-{}.jsonl", stem, attempt));
        const int number = open(path_.c_str(), append_flags | O_EXCL, 0666);
        if (number < 0 && errno == EEXIST) continue;
        file_ = FileHandle(number);
        return;
    }
}

void Recorder::check_place(const fs::path& path) {
    std::error_code error;
    if (!is_stream(path) && fs::is_regular_file(path, error) && fs::file_size(path, error) > 0 &&
        !is_record(path)) {
        refuse(path, "the file exists and is not a record");
    }
}

void Recorder::open_named() {
    check_place(path_);
    std::error_code error;
    if (path_.parent_path().filename() == own_folder) make_folder(path_.parent_path(), error);
    if (is_stream(path_)) {
        file_ = open_stream(path_);
    } else if (fs::is_regular_file(path_, error) && fs::file_size(path_, error) > 0) {
        const fs::path target = target_of(path_);
        for (int number = 1; !earlier_record_; ++number) {
            const fs::path kept = fmt::format("{}.{}", target.string(), number);
            if (!fs::exists(fs::symlink_status(kept, error))) earlier_record_ = kept;
        }
        fs::rename(target, *earlier_record_, error);
        if (error) refuse(path_, error.message());
        file_ = create_like(target, *earlier_record_);
    } else {
        file_ = FileHandle(open(path_.c_str(), append_flags, 0666));
    }
}

Record Recorder::record() const {
    std::string saved = is_readable_ ? try_read(path_of(file_)).value_or("") : "";
    if (saved.size() < saved_bytes_) {
        throw MeasurementError("the record {} was cut short by another program", path_.string());
    }
    saved.resize(saved_bytes_);
    return parse_record(saved + unsaved_, path_.string());
}

void Recorder::throw_if_incomplete() const {
    if (failure_) throw MeasurementError("the record {} is incomplete: {}", path_.string(), *failure_);
}

void Recorder::discard() {
    std::error_code ignored;
    if (is_readable_ && !fs::is_symlink(path_, ignored)) fs::remove(path_, ignored);
    if (earlier_record_) fs::rename(*earlier_record_, target_of(path_), ignored);
}

void Recorder::add_all(const Record& record) {
    for (const Entry& entry : std::span(record.entries).subspan(1)) add(entry);
}

void Recorder::add(const Entry& entry) {
    const std::string line = to_line(masked_entry(entry));
    // After a failed write the file ends in a part of a line, and nothing may follow that.
    if (!failure_ && !write_all(file_.number(), line)) failure_ = system_error_text();
    if (is_readable_ && !failure_) {
        saved_bytes_ += line.size();
    } else {
        unsaved_ += line;
    }
}

}  // namespace backlash::inline records
