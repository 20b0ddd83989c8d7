#include "probes/profiler/code_file.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "base/text.hpp"
#include "probes/process/process_files.hpp"
#include "probes/profiler/function_name.hpp"

namespace backlash::probes {
namespace {

template <class Type>
using Malloced = std::unique_ptr<Type, void (*)(void*)>;

#if defined(__x86_64__)
constexpr int fp_number = 6;
constexpr int sp_number = 7;

bool ends_in_a_call(std::span<const std::uint8_t> code) {
    constexpr std::size_t direct_length = 5;
    const auto is_indirect = [&](std::size_t length) {
        return code[code.size() - length] == 0xff && (code[code.size() - length + 1] & 0x38) == 0x10;
    };
    return code[code.size() - direct_length] == 0xe8 ||
           std::ranges::any_of(std::array{2U, 3U, 4U, 6U, 7U}, is_indirect);
}
#else
constexpr int fp_number = 29;
constexpr int sp_number = 31;

bool ends_in_a_call(std::span<const std::uint8_t> code) {
    return (code.back() & 0xfc) == 0x94 || (code.back() == 0xd6 && code[code.size() - 2] == 0x3f);
}
#endif

/// Of the few forms that compilers emit. `is_a_place` says that the expression is where the value is stored.
std::optional<Recovery> recovery_from(std::span<const Dwarf_Op> operations, bool is_a_place) {
    Recovery recovery{.is_stored = is_a_place};
    const auto start_at = [&](std::uint64_t number, std::uint64_t offset) {
        recovery.from = number == sp_number ? Recovery::From::sp : Recovery::From::fp;
        recovery.offset = static_cast<std::int64_t>(offset);
        return number == sp_number || number == fp_number;
    };
    for (const Dwarf_Op& operation : operations) {
        bool is_known = true;
        if (operation.atom == DW_OP_call_frame_cfa) {
            recovery.from = Recovery::From::cfa;
        } else if (operation.atom == DW_OP_plus_uconst) {
            recovery.offset += static_cast<std::int64_t>(operation.number);
        } else if (operation.atom == DW_OP_bregx) {
            is_known = start_at(operation.number, operation.number2);
        } else if (operation.atom >= DW_OP_breg0 && operation.atom <= DW_OP_breg31) {
            is_known = start_at(operation.atom - DW_OP_breg0, operation.number);
        } else {
            is_known = operation.atom == DW_OP_deref && &operation == &operations.back() &&
                       !std::exchange(recovery.is_stored, true);
        }
        if (!is_known) return std::nullopt;
    }
    return recovery;
}

/// Outermost first.
std::vector<Dwarf_Die> inlined_calls(Dwarf_Die* unit, Dwarf_Addr address) {
    Dwarf_Die* found = nullptr;
    const int count = dwarf_getscopes(unit, address, &found);
    const Malloced<Dwarf_Die> scopes(found, std::free);
    // Those go on into the inlined function's own definition, and not into its callers.
    Dwarf_Die* enclosing = nullptr;
    const int depth = count > 0 ? dwarf_getscopes_die(found, &enclosing) : 0;
    const Malloced<Dwarf_Die> owner(enclosing, std::free);
    std::vector<Dwarf_Die> calls;
    for (int i = 0; i < depth && dwarf_tag(&enclosing[i]) != DW_TAG_subprogram; ++i) {
        if (dwarf_tag(&enclosing[i]) == DW_TAG_inlined_subroutine) calls.insert(calls.begin(), enclosing[i]);
    }
    return calls;
}

void set_call_site(Dwarf_Die* unit, Dwarf_Die& call, Frame& caller) {
    Dwarf_Attribute attribute{};
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    Dwarf_Files* files = nullptr;
    if (dwarf_formudata(dwarf_attr(&call, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(&call, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, nullptr) != 0) {
        return;
    }
    if (const char* name = dwarf_filesrc(files, file, nullptr, nullptr)) {
        caller.file = name;
        caller.line = static_cast<int>(line);
    }
}

std::string name_of_function(Dwarf_Die& function) {
    Dwarf_Attribute attribute{};
    for (const unsigned key : {DW_AT_linkage_name, DW_AT_name}) {
        if (const char* name = dwarf_formstring(dwarf_attr_integrate(&function, key, &attribute))) {
            return function_name(name);
        }
    }
    return "[inlined]";
}

bool lies_in_a_package(const std::filesystem::path& file) {
    std::error_code ignored;
    for (std::filesystem::path folder = file; folder.has_relative_path();) {
        folder = folder.parent_path();
        if (is_one_of(folder.filename().string(), {"site-packages", "dist-packages", "libexec"}) ||
            is_one_of(folder.string(), {"/usr/bin", "/usr/lib", "/usr/lib64", "/lib", "/lib64", "/bin"}) ||
            std::filesystem::exists(folder / "conda-meta", ignored)) {
            return true;
        }
    }
    return !file.is_absolute();
}

}  // namespace

CodeFile::CodeFile(const std::string& path, const std::string& readable)
    : name_(std::filesystem::path(path).filename()),
      is_openmp_(is_openmp_runtime(path)),
      is_own_(!lies_in_a_package(path)),
      session_(nullptr, dwfl_end) {
    // By build id alone: the standard search would ask a debuginfod server.
    static const Dwfl_Callbacks callbacks{.find_debuginfo = dwfl_build_id_find_debuginfo};
    session_.reset(dwfl_begin(&callbacks));
    module_ = dwfl_report_elf(session_.get(), name_.c_str(), readable.c_str(), -1, 0, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
    GElf_Addr bias = 0;
    Elf* elf = module_ != nullptr ? dwfl_module_getelf(module_, &bias) : nullptr;
    GElf_Phdr header{};
    for (int i = 0; gelf_getphdr(elf, i, &header) != nullptr; ++i) {
        if (header.p_type == PT_LOAD && (header.p_flags & PF_X) != 0) {
            code_segments_.push_back({header.p_vaddr, header.p_offset, header.p_filesz});
        }
    }
}

std::uint64_t CodeFile::address_of(std::uint64_t offset) const {
    for (const Segment& segment : code_segments_) {
        // A mapping starts at a whole page, which may be before its segment.
        if (offset < segment.offset + segment.size) return offset - segment.offset + segment.address;
    }
    return offset;
}

const UnwindRule* CodeFile::rule_at(std::uint64_t address) {
    const auto [known, is_new] = rules_.try_emplace(address);
    if (is_new) known->second = read_rule(address);
    return known->second ? &*known->second : nullptr;
}

// libdw's own unwinder runs a function's whole program for every frame, which would take a tenth of a CPU.
std::optional<UnwindRule> CodeFile::read_rule(std::uint64_t address) const {
    Dwarf_Addr bias = 0;
    Dwarf_CFI* table = module_ != nullptr ? dwfl_module_eh_cfi(module_, &bias) : nullptr;
    Dwarf_Frame* found = nullptr;
    if (table == nullptr || dwarf_cfi_addrframe(table, address - bias, &found) != 0) return std::nullopt;
    const Malloced<Dwarf_Frame> frame(found, std::free);
    const auto recovery_of = [&](int number) -> std::optional<Recovery> {
        std::array<Dwarf_Op, 3> room{};
        Dwarf_Op* first = nullptr;
        std::size_t count = 0;
        if (dwarf_frame_register(frame.get(), number, room.data(), &first, &count) != 0) return std::nullopt;
        if (count == 0) return Recovery{first == nullptr ? Recovery::From::itself : Recovery::From::nowhere};
        return recovery_from({first, count}, true);
    };
    Dwarf_Op* first = nullptr;
    std::size_t count = 0;
    const auto cfa = dwarf_frame_cfa(frame.get(), &first, &count) == 0 ? recovery_from({first, count}, false)
                                                                       : std::nullopt;
    const auto return_address = recovery_of(dwarf_frame_info(frame.get(), nullptr, nullptr, nullptr));
    if (!cfa || !return_address) return std::nullopt;
    Recovery fp = recovery_of(fp_number).value_or(Recovery{});
    if (fp.from == Recovery::From::nowhere) fp.from = Recovery::From::itself;
    return UnwindRule{*cfa, *return_address, fp};
}

bool CodeFile::follows_a_call(std::uint64_t address) const {
    constexpr std::size_t longest_call = 7;
    for (const Segment& segment : code_segments_) {
        if (address < segment.address + longest_call || address > segment.address + segment.size) {
            continue;
        }
        GElf_Addr bias = 0;
        std::size_t size = 0;
        const auto* file =
            reinterpret_cast<const std::uint8_t*>(elf_rawfile(dwfl_module_getelf(module_, &bias), &size));
        const std::uint64_t offset = address - segment.address + segment.offset;
        return file != nullptr && offset <= size &&
               ends_in_a_call({file + offset - longest_call, longest_call});
    }
    return false;
}

// libdw searches its symbols one by one, and PyTorch has hundreds of thousands.
const CodeFile::Symbol* CodeFile::symbol_at(std::uint64_t address) {
    if (!symbols_) {
        symbols_.emplace();
        const int count = module_ != nullptr ? dwfl_module_getsymtab(module_) : 0;
        for (int i = 1; i < count; ++i) {
            GElf_Sym symbol{};
            GElf_Addr start = 0;
            const char* name =
                dwfl_module_getsym_info(module_, i, &symbol, &start, nullptr, nullptr, nullptr);
            if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF) {
                symbols_->push_back({start, symbol.st_size, name});
            }
        }
        std::ranges::stable_sort(*symbols_, {},
                                 [](const Symbol& one) { return std::pair(one.start, one.size); });
    }
    const auto after = std::ranges::upper_bound(*symbols_, address, {}, &Symbol::start);
    if (after == symbols_->begin()) return nullptr;
    const Symbol& symbol = *(after - 1);
    return address - symbol.start < symbol.size ? &symbol : nullptr;
}

std::vector<Frame> CodeFile::frames_at(std::uint64_t address) {
    const Symbol* symbol = symbol_at(address);
    std::vector<Frame> frames{symbol != nullptr ? Frame{FrameKind::native, function_name(symbol->name), name_}
                                                : Frame{FrameKind::unnamed, "[" + name_ + "]", name_}};
    if (is_own_) frames.front().is_own = true;
    Dwarf_Addr bias = 0;
    Dwarf_Die* unit = module_ != nullptr ? dwfl_module_addrdie(module_, address, &bias) : nullptr;
    if (unit == nullptr) return frames;
    for (Dwarf_Die& inlined : inlined_calls(unit, address - bias)) {
        set_call_site(unit, inlined, frames.back());
        frames.push_back({FrameKind::inlined, name_of_function(inlined), name_});
    }
    int line = 0;
    if (const char* file =
            dwfl_lineinfo(dwfl_module_getsrc(module_, address), nullptr, &line, nullptr, nullptr, nullptr)) {
        frames.back().file = file;
        frames.back().line = line;
    }
    return frames;
}

}  // namespace backlash::probes
