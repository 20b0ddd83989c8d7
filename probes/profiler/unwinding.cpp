#include "probes/profiler/unwinding.hpp"

#include <cstring>

namespace backlash::probes {
namespace {

constexpr std::uint64_t word_bytes = 8;

const UnwindRule* rule_at(const CodeAddress& place) {
    return place.file != nullptr ? place.file->rule_at(place.address) : nullptr;
}

bool is_outermost(const UnwindRule* rule) {
    return rule != nullptr && rule->return_address.from == Recovery::From::nowhere;
}

struct Unwinder {
    const StackSample& sample;
    AddressSpace& space;

    std::optional<std::uint64_t> word_at(std::uint64_t address) const {
        const std::uint64_t offset = address - sample.registers.sp;
        if (offset > sample.size || sample.size - offset < word_bytes) return std::nullopt;
        std::uint64_t word = 0;
        std::memcpy(&word, &sample.bytes[offset], word_bytes);
        return word;
    }

    std::optional<Registers> caller_of(const Registers& own, const UnwindRule& rule) const {
        std::uint64_t cfa = 0;
        const auto recovered = [&](const Recovery& how,
                                   std::uint64_t itself) -> std::optional<std::uint64_t> {
            const std::array<std::uint64_t, 5> bases{0, itself, cfa, own.sp, own.fp};
            const std::uint64_t address = bases.at(static_cast<std::size_t>(how.from)) + how.offset;
            return how.is_stored ? word_at(address) : address;
        };
        cfa = recovered(rule.cfa, 0).value_or(0);
        const auto pc = recovered(rule.return_address, own.link);
        if (!pc || cfa < own.sp) return std::nullopt;
        return Registers{*pc, cfa, recovered(rule.fp, own.fp).value_or(own.fp)};
    }

    /// Whether that many callers in a row, or all that there are, stand after a call.
    bool leads_on(Registers registers) const {
        constexpr int convincing_frames = 4;
        for (int frames = 0; frames < convincing_frames; ++frames) {
            const CodeAddress place = space.locate(registers.pc - 1);
            if (place.file == nullptr || !place.file->follows_a_call(place.address + 1)) return false;
            const UnwindRule* rule = rule_at(place);
            if (is_outermost(rule)) return true;
            const auto caller = rule != nullptr ? caller_of(registers, *rule) : std::nullopt;
            if (!caller) return frames > 1;
            registers = *caller;
        }
        return true;
    }

    /// Generated and hand-written kernels have no rules, and use the frame pointer as any other register.
    std::optional<Registers> search_caller(const Registers& own) const {
        constexpr std::uint64_t largest_frame = 16 << 10;
        constexpr std::uint64_t saved_registers = 6;
        for (std::uint64_t at = own.sp; at < own.sp + largest_frame; at += word_bytes) {
            const auto pc = word_at(at);
            if (!pc) break;
            if (space.locate(*pc).file == nullptr) continue;
            // Its caller's frame pointer is still in the register, or among those that it has pushed.
            for (std::uint64_t pushed = 0; pushed <= saved_registers; ++pushed) {
                const auto fp = pushed == 0 ? own.fp : word_at(at - pushed * word_bytes);
                if (const Registers caller{*pc, at + word_bytes, fp.value_or(0)}; leads_on(caller)) {
                    return caller;
                }
            }
        }
        return std::nullopt;
    }
};

}  // namespace

std::vector<CodeAddress> unwind(const StackSample& sample, AddressSpace& space, const CodeFile* outer) {
    constexpr std::size_t deepest = 256;
    const Unwinder unwinder{sample, space};
    std::vector<CodeAddress> frames;
    std::optional<Registers> registers = sample.registers;
    CodeAddress place = space.locate_running(registers->pc);
    while (frames.size() < deepest && (outer == nullptr || place.file != outer)) {
        frames.push_back(place);
        const UnwindRule* rule = rule_at(place);
        if (is_outermost(rule)) break;
        const auto caller = rule != nullptr ? unwinder.caller_of(*registers, *rule) : std::nullopt;
        registers =
            caller && space.locate(caller->pc) != CodeAddress{} ? caller : unwinder.search_caller(*registers);
        if (!registers) break;
        place = space.locate(registers->pc - 1);
    }
    return frames;
}

}  // namespace backlash::probes
