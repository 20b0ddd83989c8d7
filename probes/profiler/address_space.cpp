#include "probes/profiler/address_space.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "base/files.hpp"
#include "base/text.hpp"

namespace backlash::probes {

std::string perf_map_of(pid_t process) {
    return fmt::format("/tmp/perf-{}.map", process);
}

std::optional<AddressRange> AddressSpace::kernel_at(std::uint64_t pc) const {
    const auto kernel = generated_.upper_bound(pc);
    if (kernel == generated_.end() || kernel->second.first > pc) return std::nullopt;
    return AddressRange{kernel->second.first, kernel->first};
}

CodeAddress AddressSpace::locate(std::uint64_t pc) {
    if (const auto kernel = kernel_at(pc)) return {.generated = generated_.at(kernel->second).second};
    const auto found = mappings_.upper_bound(pc);
    if (found == mappings_.end() || pc < found->second.start || found->second.path.empty()) return {};
    Mapping& mapping = found->second;
    if (mapping.file == nullptr) {
        std::unique_ptr<CodeFile>& file = library_.files[mapping.inode + mapping.path];
        if (!file) {
            file = std::make_unique<CodeFile>(mapping.path,
                                              fmt::format("/proc/{}/root{}", process_, mapping.path));
        }
        mapping.file = file.get();
        mapping.first_address = file->address_of(mapping.offset);
    }
    return {mapping.file, pc - mapping.start + mapping.first_address};
}

CodeAddress AddressSpace::locate_running(std::uint64_t pc) {
    // A large process takes milliseconds to list, and loads its libraries early. It may also have run another
    // program since, at the same addresses.
    constexpr double least_rest_ms = 20;
    const auto found = mappings_.upper_bound(pc);
    const bool is_mapped = found != mappings_.end() && found->second.start <= pc;
    const double rest_ms = is_mapped ? std::max(mappings_read_ms_, 10 * least_rest_ms) : least_rest_ms;
    if (age_.ms() - mappings_read_ms_ > rest_ms) read_mappings();
    if (locate(pc) == CodeAddress{}) read_generated();
    return locate(pc);
}

void AddressSpace::read_mappings() {
    mappings_read_ms_ = age_.ms();
    std::istringstream lines(try_read(fmt::format("/proc/{}/maps", process_)).value_or(""));
    // Its last samples may be read after its end.
    if (lines.peek() != EOF) mappings_.clear();
    for (std::string line; std::getline(lines, line);) {
        constexpr std::size_t to_execute_flag = 3;
        if (line[line.find(' ') + to_execute_flag] != 'x') continue;
        std::istringstream fields(line);
        Mapping mapping;
        std::uint64_t end = 0;
        std::string skipped;
        fields >> std::hex >> mapping.start;
        fields.ignore() >> end >> skipped >> mapping.offset >> skipped >> mapping.inode >> std::ws;
        std::getline(fields, mapping.path);
        if (mapping.path.starts_with("/memfd:") || mapping.path.starts_with("[anon")) mapping.path.clear();
        mappings_[end] = std::move(mapping);
    }
}

void AddressSpace::read_generated() {
    std::ifstream file(fmt::format("/proc/{}/root{}", process_, perf_map_of(process_)));
    file.seekg(generated_bytes_);
    for (std::string line; std::getline(file, line) && !file.eof();) {
        generated_bytes_ += std::ssize(line) + 1;
        std::istringstream fields(line);
        std::uint64_t start = 0;
        std::uint64_t size = 0;
        std::string name;
        if (!std::getline(fields >> std::hex >> start >> size >> std::ws, name)) continue;
        // oneDNN numbers its kernels.
        if (const auto dot = name.find_last_not_of("0123456789"); dot < name.size() && name[dot] == '.') {
            name.resize(dot);
        }
        // A kernel may take the place of some that were freed.
        auto earlier = generated_.upper_bound(start);
        while (earlier != generated_.end() && earlier->second.first < start + size) {
            earlier = generated_.erase(earlier);
        }
        generated_[start + size] = {start, &*library_.generated.insert(name).first};
    }
}

}  // namespace backlash::probes
