#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "records/samples/profile.hpp"

struct Dwfl;
struct Dwfl_Module;

namespace backlash::probes {

/// How to get one value of the caller's frame. `cfa` is the stack pointer before the call.
struct Recovery {
    enum class From { nowhere, itself, cfa, sp, fp } from = From::nowhere;
    std::int64_t offset = 0;
    bool is_stored = false;  // at that address, and not the address itself
};

struct UnwindRule {
    Recovery cfa;
    Recovery return_address;  // from nowhere in a thread's outermost frame
    Recovery fp;
};

/// A program or a shared library. Addresses are those in the file, wherever it is loaded. All is read on
/// first use, and kept.
class CodeFile {
public:
    /// `readable` leads to it from here, since the job may see other files than we do.
    CodeFile(const std::string& path, const std::string& readable);

    const std::string& name() const { return name_; }
    bool is_openmp() const { return is_openmp_; }

    /// Of the byte at that offset in the file.
    std::uint64_t address_of(std::uint64_t offset) const;

    /// Null where the file has none, as for code that was written in assembly.
    const UnwindRule* rule_at(std::uint64_t address);
    bool follows_a_call(std::uint64_t address) const;

    /// The function, and then those that were inlined into it, outermost first.
    std::vector<Frame> frames_at(std::uint64_t address);

private:
    struct Symbol {
        std::uint64_t start;
        std::uint64_t size;
        const char* name;
    };

    struct Segment {
        std::uint64_t address;
        std::uint64_t offset;
        std::uint64_t size;
    };

    std::optional<UnwindRule> read_rule(std::uint64_t address) const;
    const Symbol* symbol_at(std::uint64_t address);

    std::string name_;
    bool is_openmp_;
    bool is_own_;
    std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
    Dwfl_Module* module_ = nullptr;
    std::vector<Segment> code_segments_;
    std::unordered_map<std::uint64_t, std::optional<UnwindRule>> rules_;
    std::optional<std::vector<Symbol>> symbols_;
};

}  // namespace backlash::probes
