#pragma once

#include "base/files.hpp"
#include "records/samples/record.hpp"

namespace backlash::inline records {

/// Masks each entry, and appends it to a file at once. It keeps in memory only what it could not read back
/// from there.
class Recorder {
public:
    /// An empty path means a new file under .backlash/. An earlier record at the path is kept under another
    /// name, and any other file there is refused.
    Recorder(const std::filesystem::path& path, const std::string& command);

    /// Throws InputError for a file that would be refused.
    static void check_place(const std::filesystem::path& path);

    /// A file that can no longer be written does not stop the measurement; see `failure`.
    void add(const Entry& entry);

    /// All but its header.
    void add_all(const Record& record);

    Record record() const;

    /// For a command that could not begin: removes the file, and puts any earlier record back.
    void discard();

    const std::filesystem::path& path() const { return path_; }
    const std::optional<std::filesystem::path>& earlier_record() const { return earlier_record_; }
    const std::optional<std::string>& failure() const { return failure_; }
    void throw_if_incomplete() const;

private:
    void open_new(const std::string& stem);
    void open_named();

    std::filesystem::path path_;
    FileHandle file_;
    bool is_readable_ = false;
    std::size_t saved_bytes_ = 0;
    std::string unsaved_;
    std::optional<std::filesystem::path> earlier_record_;
    std::optional<std::string> failure_;
};

}  // namespace backlash::inline records
