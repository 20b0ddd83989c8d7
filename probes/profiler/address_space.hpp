#pragma once

#include <sys/types.h>

#include <map>
#include <set>

#include "base/stopwatch.hpp"
#include "probes/profiler/code_file.hpp"

namespace backlash::probes {

using AddressRange = std::pair<std::uint64_t, std::uint64_t>;

/// A place in a job's code, which stays valid after its process has gone.
struct CodeAddress {
    CodeFile* file = nullptr;
    std::uint64_t address = 0;
    const std::string* generated = nullptr;  // the name of a kernel that is in no file

    auto operator<=>(const CodeAddress&) const = default;
};

/// What all processes of a job share.
struct CodeLibrary {
    std::map<std::string, std::unique_ptr<CodeFile>> files;
    std::set<std::string> generated;
};

/// The code of one process.
class AddressSpace {
public:
    AddressSpace(pid_t process, CodeLibrary& library) : process_(process), library_(library) {}

    /// For an address at which a thread was seen: it looks for code that is new.
    CodeAddress locate_running(std::uint64_t pc);
    /// For what may be no address at all.
    CodeAddress locate(std::uint64_t pc);
    /// Of the generated code there, if any.
    std::optional<AddressRange> kernel_at(std::uint64_t pc) const;

private:
    struct Mapping {
        std::uint64_t start = 0;
        std::uint64_t offset = 0;
        std::string path;
        std::string inode;
        CodeFile* file = nullptr;
        std::uint64_t first_address = 0;  // in the file
    };

    void read_mappings();
    void read_generated();

    pid_t process_;
    CodeLibrary& library_;
    std::map<std::uint64_t, Mapping> mappings_;                                        // by their ends
    std::map<std::uint64_t, std::pair<std::uint64_t, const std::string*>> generated_;  // likewise
    std::streamoff generated_bytes_ = 0;
    Stopwatch age_;
    double mappings_read_ms_ = -1e9;
};

/// Where oneDNN, and other compilers at run time, name their code for perf.
std::string perf_map_of(pid_t process);

}  // namespace backlash::probes
