#include "profile/symbolizer.hpp"

#include <fmt/core.h>

#include <set>
#include <vector>

#include "profile/debug_info.hpp"
#include "profile/function_names.hpp"
#include "profile/libdw.hpp"
#include "util/fs.hpp"
#include "util/ranges.hpp"

namespace regress::profile {
namespace {

// This search for debug files stays on the machine, where the standard one would ask a server.
constexpr Dwfl_Callbacks of_a_file{.find_elf = dwfl_build_id_find_elf,
                                   .find_debuginfo = dwfl_build_id_find_debuginfo,
                                   .section_address = dwfl_offline_section_address};

// Of several names for one function, such as __GI_strtod and strtod, this prefers the one that callers use.
auto awkwardness_of(std::string_view name) {
    return std::pair(name.find_first_not_of('_'), name.size());
}

// A compiler's copy of a function has one, such as .constprop.0.
std::string_view without_suffix(std::string_view name) {
    return name.substr(0, name.find('.'));
}

}  // namespace

// One program or library.
class Symbolizer::Object {
public:
    Object(const fs::path& file, std::string path, bool reads_debug_info)
        : path_(std::move(path)), session_(begin_session(of_a_file)) {
        Dwfl_Module* module = dwfl_report_elf(session_.get(), "", file.c_str(), -1, 0, true);
        dwfl_report_end(session_.get(), nullptr, nullptr);
        for_each_symbol(module, [&](const Symbol& symbol) {
            is_interpreter_ = is_interpreter_ || symbol.name == "_PyRuntime";
            if (symbol.type != STT_FUNC || symbol.end == symbol.start) return;
            if (reads_debug_info) starts_.emplace(without_suffix(symbol.name), symbol.start);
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
            frame.is_own = !is_interpreter_ || !frame.file.empty();
            if (frame.name.empty()) frame.name = symbol_at(address);
        }
        return frames;
    }

    // The function of this object that is called there, if that is known. Static ones may share a name.
    const Frame* function_called_at(Dwarf_Addr address) {
        const auto [entry, is_new] = called_.try_emplace(address);
        if (!is_new) return entry->second;
        const std::vector<DebugInfo::Call>& calls = debug_info_.calls_around(address);
        const auto call = std::ranges::find(calls, address + 1, &DebugInfo::Call::return_address);
        if (call == calls.end()) return nullptr;
        const auto [first, last] = starts_.equal_range(call->target);
        for (auto each = first; each != last; ++each) {
            const Frame& function = frames_at(each->second).front();
            if (std::next(first) == last || function.file == frames_at(address).front().file)
                entry->second = &function;
        }
        return entry->second;
    }

    // A call through a pointer, at `site`, was seen to have reached the function at `address`.
    void learn_callee(Dwarf_Addr site, Dwarf_Addr address) {
        const Symbol* callee = symbol_around(address);
        if (callee == nullptr || !callees_.emplace(site, callee->start).second) return;
        for (const DebugInfo::Call& call : debug_info_.calls_around(address)) {
            if (call.is_tail) jumpers_[{site, call.target}].insert(callee->start);
        }
    }

    // The one function among those that ends in a call of the function at `address`. Otherwise null.
    const Frame* function_between(Dwarf_Addr site, Dwarf_Addr address) {
        const Symbol* callee = symbol_around(address);
        if (callee == nullptr) return nullptr;
        const auto found = jumpers_.find({site, without_suffix(callee->name)});
        if (found == jumpers_.end() || found->second.size() != 1) return nullptr;
        return &frames_at(*found->second.begin()).front();
    }

private:
    [[nodiscard]] const Symbol* symbol_around(Dwarf_Addr address) const {
        const auto next = symbols_.upper_bound(address);
        if (next == symbols_.begin() || address >= std::prev(next)->second.end) return nullptr;
        return &std::prev(next)->second;
    }

    [[nodiscard]] std::string symbol_at(Dwarf_Addr address) const {
        if (const Symbol* symbol = symbol_around(address)) return name_in_source(symbol->name);
        return fmt::format("[{}]", fs::path(path_).filename().string());
    }

    std::string path_;
    Session session_;
    std::map<Dwarf_Addr, Symbol> symbols_;
    std::multimap<std::string_view, Dwarf_Addr> starts_;
    std::map<Dwarf_Addr, const Frame*> called_;
    std::set<std::pair<Dwarf_Addr, Dwarf_Addr>> callees_;
    std::map<std::pair<Dwarf_Addr, std::string_view>, std::set<Dwarf_Addr>> jumpers_;
    bool is_interpreter_ = false;
    DebugInfo debug_info_{nullptr};
    std::map<Dwarf_Addr, std::vector<Frame>> frames_;
};

struct Symbolizer::Named {
    std::vector<std::size_t> frames;
    const Frame* called = nullptr;
    Object* object = nullptr;
    Dwarf_Addr address = 0;

    [[nodiscard]] bool may_call_by_pointer(const Named& next) const {
        return called == nullptr && object != nullptr && object == next.object;
    }

    // A function that ends in a call leaves no frame. Its caller's debug information names it, or else other
    // samples have shown where that caller's pointer leads.
    [[nodiscard]] const Frame* callee_before(const Named& next) const {
        return may_call_by_pointer(next) ? object->function_between(address, next.address) : called;
    }
};

Profile Symbolizer::name(const Recording& recording, const process::Substitutes& substitutes) {
    Profile profile;
    FramePlaces places(profile);
    const auto name_location = [&](const Location& location) -> Named {
        if (!location.function.empty())
            return {{places.place_of({location.function, location.file, location.address_or_line})}};
        const fs::path file =
            substitutes.contains(location.file) ? substitutes.at(location.file) : fs::path(location.file);
        std::shared_ptr<Object>& object = objects_[file];
        if (!object) object = std::make_shared<Object>(file, location.file, is_own_(location.file));
        return {transformed(object->frames_at(location.address_or_line),
                            [&](const Frame& frame) { return places.place_of(frame); }),
                object->function_called_at(location.address_or_line), object.get(), location.address_or_line};
    };
    const std::vector<Named> named = transformed(recording.locations, name_location);
    for (const Recording::Sample& sample : recording.samples) {
        for (std::size_t at = 1; at < sample.locations.size(); ++at) {
            const Named& caller = named.at(sample.locations[at - 1]);
            const Named& next = named.at(sample.locations[at]);
            if (caller.may_call_by_pointer(next)) caller.object->learn_callee(caller.address, next.address);
        }
    }
    for (const Recording::Sample& sample : recording.samples) {
        Stack& stack = profile.stacks.emplace_back(Stack{{}, sample.amount, sample.is_waiting});
        const Named* caller = nullptr;
        for (const std::uint32_t location : sample.locations) {
            const Named& next = named.at(location);
            const Frame* called = caller != nullptr ? caller->callee_before(next) : nullptr;
            if (called != nullptr && called->name != profile.frames[next.frames.front()].name)
                stack.frames.push_back(places.place_of(*called));
            append(stack.frames, next.frames);
            caller = &next;
        }
    }
    for (const auto& [file, substitute] : substitutes) objects_.erase(substitute);
    return profile;
}

}  // namespace regress::profile
