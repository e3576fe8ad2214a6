#include "profile/symbolizer.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fmt/core.h>

#include <vector>

#include "profile/function_names.hpp"
#include "profile/libdw.hpp"
#include "util/fs.hpp"
#include "util/ranges.hpp"

namespace regress::profile {
namespace {

template <typename Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
    Dwarf_Die child{};
    for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child))
        visit(child);
}

std::string text_of(const char* text) {
    return text != nullptr ? text : "";
}

Dwarf_Die unit_entry(Dwarf_CU* unit) {
    Dwarf_Die entry{};
    dwarf_cu_die(unit, &entry, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    return entry;
}

std::string whole_path(const char* file, Dwarf_Die unit) {
    Dwarf_Attribute folder{};
    if (file == nullptr) return "";
    return (fs::path(text_of(dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &folder)))) / file)
        .lexically_normal();
}

// libdw's own function takes file 0 for none, but in DWARF 5 that is the unit's main file.
std::string file_in(Dwarf_Die entry, unsigned attribute_name) {
    Dwarf_Attribute attribute{};
    Dwarf_Word number = 0;
    if (dwarf_formudata(dwarf_attr_integrate(&entry, attribute_name, &attribute), &number) != 0) return "";
    Dwarf_Die unit = unit_entry(attribute.cu);
    Dwarf_Files* files = nullptr;
    if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return "";
    return whole_path(dwarf_filesrc(files, number, nullptr, nullptr), unit);
}

// The entry that stands within the function's namespace or class.
Dwarf_Die declaration_of(Dwarf_Die function) {
    constexpr int most_steps = 8;
    for (int steps = 0; steps < most_steps; ++steps) {
        Dwarf_Attribute link{};
        if (dwarf_attr(&function, DW_AT_abstract_origin, &link) == nullptr &&
            dwarf_attr(&function, DW_AT_specification, &link) == nullptr)
            break;
        dwarf_formref_die(&link, &function);
    }
    return function;
}

void add_inlined(Dwarf_Die parent, Dwarf_Addr address, std::vector<Dwarf_Die>& functions) {
    for_each_child(parent, [&](Dwarf_Die child) {
        const int tag = dwarf_tag(&child);
        if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
            dwarf_haspc(&child, address) != 1)
            return;
        if (tag == DW_TAG_inlined_subroutine) functions.push_back(child);
        add_inlined(child, address, functions);
    });
}

// This search for debug files stays on the machine, where the standard one would ask a server.
constexpr Dwfl_Callbacks of_a_file{.find_elf = dwfl_build_id_find_elf,
                                   .find_debuginfo = dwfl_build_id_find_debuginfo,
                                   .section_address = dwfl_offline_section_address};

// Of several names for one function, such as __GI_strtod and strtod, this prefers the one that callers use.
auto awkwardness_of(std::string_view name) {
    return std::pair(name.find_first_not_of('_'), name.size());
}

}  // namespace

// Finds functions in DWARF. It makes its own index, since clang leaves out the one that libdw's lookups need.
class DebugInfo {
public:
    // Null for a file without debug information. The handle outlives this object.
    explicit DebugInfo(Dwarf* dwarf) {
        Dwarf_Die entry{};
        for (Dwarf_CU* unit = nullptr;
             dwarf != nullptr && dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;)
            units_.add(entry);
    }

    // The function at that address, then those that are inlined into it there.
    std::vector<Frame> frames_at(Dwarf_Addr address) {
        const Dwarf_Die* unit = units_.find(address);
        const Dwarf_Die* outermost = unit != nullptr ? unit_of(*unit).functions.find(address) : nullptr;
        if (outermost == nullptr) return {};
        std::vector<Dwarf_Die> functions{*outermost};
        add_inlined(*outermost, address, functions);
        std::vector<Frame> frames;
        for (std::size_t place = 0; place < functions.size(); ++place) {
            std::string& file = frames.emplace_back(frame_for(functions[place])).file;
            // Go's inlined functions and gcc's lambdas name no file, but the code within them does.
            if (file.empty() && place + 1 < functions.size())
                file = file_in(functions[place + 1], DW_AT_call_file);
            if (Dwarf_Die entry = *unit; file.empty())
                file = whole_path(dwarf_linesrc(dwarf_getsrc_die(&entry, address), nullptr, nullptr), entry);
        }
        return frames;
    }

private:
    class RangeIndex {
    public:
        void add(Dwarf_Die entry) {
            Dwarf_Addr base = 0;
            Dwarf_Addr start = 0;
            Dwarf_Addr end = 0;
            for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
                // What the linker has discarded starts at zero.
                if (start > 0 && end > start) by_start_.emplace(start, std::pair(end, entry));
            }
        }

        [[nodiscard]] const Dwarf_Die* find(Dwarf_Addr address) const {
            auto range = by_start_.upper_bound(address);
            if (range == by_start_.begin()) return nullptr;
            --range;
            return address < range->second.first ? &range->second.second : nullptr;
        }

    private:
        std::multimap<Dwarf_Addr, std::pair<Dwarf_Addr, Dwarf_Die>> by_start_;
    };

    struct Unit {
        RangeIndex functions;
        std::map<Dwarf_Off, std::string> scopes;  // of the functions that have one, such as "std::set::"
    };

    const Unit& unit_of(Dwarf_Die entry) {
        const auto [unit, is_new] = indexed_.try_emplace(entry.cu);
        if (is_new) index(unit_entry(entry.cu), "", unit->second);
        return unit->second;
    }

    static void index(Dwarf_Die parent, const std::string& scope, Unit& unit) {
        for_each_child(parent, [&](Dwarf_Die child) {
            const int tag = dwarf_tag(&child);
            if (tag == DW_TAG_subprogram) {
                unit.functions.add(child);
                if (!scope.empty()) unit.scopes[dwarf_dieoffset(&child)] = scope;
            }
            const bool is_scope = tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
                                  tag == DW_TAG_union_type || tag == DW_TAG_structure_type ||
                                  tag == DW_TAG_subprogram;
            if ((!is_scope && tag != DW_TAG_lexical_block) || dwarf_haschildren(&child) != 1) return;
            // Rust numbers its impl blocks, and an edit elsewhere changes the numbers.
            const std::string name = is_scope ? text_of(dwarf_diename(&child)) : "";
            const bool is_nameless = name.empty() || name.starts_with("{impl") || name.starts_with('<');
            index(child, is_nameless ? scope : scope + name.substr(0, name.find('<')) + "::", unit);
        });
    }

    Frame frame_for(Dwarf_Die function) {
        Dwarf_Die declaration = declaration_of(function);
        const auto& scopes = unit_of(declaration).scopes;
        const auto scope = scopes.find(dwarf_dieoffset(&declaration));
        const std::string name = text_of(dwarf_diename(&function));
        int line = 0;
        dwarf_decl_line(&function, &line);
        return {(scope != scopes.end() ? scope->second : "") +
                    (name.ends_with('>') ? without_arguments(name) : name),
                file_in(function, DW_AT_decl_file), static_cast<std::size_t>(line)};
    }

    RangeIndex units_;
    std::map<Dwarf_CU*, Unit> indexed_;
};

// One program or library.
class Symbolizer::Object {
public:
    Object(const fs::path& file, std::string path, bool reads_debug_info)
        : path_(std::move(path)), session_(begin_session(of_a_file)) {
        Dwfl_Module* module = dwfl_report_elf(session_.get(), "", file.c_str(), -1, 0, true);
        dwfl_report_end(session_.get(), nullptr, nullptr);
        for_each_symbol(module, [&](const Symbol& symbol) {
            if (symbol.type != STT_FUNC || symbol.end == symbol.start) return;
            Symbol& known = symbols_.try_emplace(symbol.start, symbol).first->second;
            if (awkwardness_of(symbol.name) < awkwardness_of(known.name)) known = symbol;
        });
        Dwarf_Addr bias = 0;
        if (reads_debug_info) debug_info_ = DebugInfo(dwfl_module_getdwarf(module, &bias));
    }

    const std::vector<Frame>& frames_at(Dwarf_Addr address) {
        std::vector<Frame>& frames = frames_[address];
        if (!frames.empty()) return frames;
        frames = debug_info_.frames_at(address);
        if (frames.empty()) frames = {{}};
        for (Frame& frame : frames) {
            frame.object = path_;
            if (frame.name.empty()) frame.name = symbol_at(address);
        }
        return frames;
    }

private:
    [[nodiscard]] std::string symbol_at(Dwarf_Addr address) const {
        const auto next = symbols_.upper_bound(address);
        if (next != symbols_.begin() && address < std::prev(next)->second.end)
            return name_in_source(std::prev(next)->second.name);
        return fmt::format("[{}]", fs::path(path_).filename().string());
    }

    std::string path_;
    Session session_;
    std::map<Dwarf_Addr, Symbol> symbols_;
    DebugInfo debug_info_{nullptr};
    std::map<Dwarf_Addr, std::vector<Frame>> frames_;
};

Profile Symbolizer::name(const Recording& recording, const process::Substitutes& substitutes) {
    Profile profile;
    FramePlaces places(profile);
    const auto frames_of = [&](const Location& location) -> std::vector<std::size_t> {
        if (!location.python_function.empty())
            return {places.place_of({location.python_function, location.file, location.address_or_line})};
        const fs::path file =
            substitutes.contains(location.file) ? substitutes.at(location.file) : fs::path(location.file);
        std::shared_ptr<Object>& object = objects_[file];
        if (!object) object = std::make_shared<Object>(file, location.file, is_own_(location.file));
        return transformed(object->frames_at(location.address_or_line),
                           [&](const Frame& frame) { return places.place_of(frame); });
    };
    const std::vector<std::vector<std::size_t>> frames = transformed(recording.locations, frames_of);
    for (const Recording::Sample& sample : recording.samples) {
        Stack& stack = profile.stacks.emplace_back(Stack{{}, sample.seconds, sample.is_waiting});
        for (const std::uint32_t location : sample.locations) append(stack.frames, frames.at(location));
    }
    for (const auto& [file, substitute] : substitutes) objects_.erase(substitute);
    return profile;
}

}  // namespace regress::profile
