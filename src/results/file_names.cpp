#include "results/file_names.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <set>

#include "results/file_levels.hpp"
#include "results/file_sweeps.hpp"
#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::inline results {
namespace {

struct NameWord {
    std::string text;
    std::string stem;           // what stands around its number
    std::string number;         // empty unless it has just one
    bool is_a_setting = false;  // even if the numbers go 1, 2, 3
};

bool is_beside_a_setting(std::string_view word, std::string_view name) {
    static const std::string setting =
        "(?:(?:thread|worker|proc|core|[cg]pu|node|client|job)s|batch|level|depth|query)";
    static const Regex within("(?i)\\A(?:" + setting + R"(\d+|\d+)" + setting + ")\\z");
    static const Regex before("(?i)" + setting + R"([-_= ]\z)");
    static const Regex after(R"((?i)\A[-_ ])" + setting + R"((?:\z|[^a-z]))");
    return within.is_in(word) || before.is_in(name.substr(0, start_of(word, name))) ||
           after.is_in(name.substr(end_of(word, name)));
}

std::vector<NameWord> words_in(const std::string& file) {
    static const Regex extension(R"((?:\.[a-zA-Z]\w*)+\z)");
    static const Regex word(R"([^-_/.,= \d]*\d+(?:\.\d+)+|[^-_/.,= ]+)");
    static const Regex numbered(R"(\A(\D*)(\d[\d.]*)(\D*)\z)");
    std::string name = file;
    extension.replace_all(name, "");
    name = without_run_number(std::move(name));
    return transformed(word.find_all(name), [&](const Regex::Groups& found) {
        const Regex::Groups parts = numbered.find(found[0]);
        NameWord each{std::string(found[0])};
        if (parts.empty()) return each;
        each.stem = std::string(parts[1]).append(parts[3]);
        each.number = parts[2];
        each.is_a_setting = each.number.find('.') != std::string::npos || is_beside_a_setting(found[0], name);
        // Or the numbers of a timestamp would count among its values.
        if (each.is_a_setting) each.stem += " set";
        return each;
    });
}

// Of each file, by its name.
using Words = std::map<std::string, std::vector<NameWord>>;

// Which numbers in names set files apart.
enum class Numbers : std::uint8_t { of_sweeps, any };

// The words of some files of one side.
struct Vocabulary {
    std::map<std::string, std::size_t> files_with;
    std::map<std::string, std::set<std::string>> numbers;  // by their stem, of those that not all files have
    std::size_t files = 0;

    Vocabulary(const std::vector<std::string>& names, const Words& all) : files(names.size()) {
        for (const std::string& name : names) {
            const std::vector<std::string> words = transformed(all.at(name), &NameWord::text);
            for (const std::string& word : std::set(words.begin(), words.end())) ++files_with[word];
        }
        for (const std::string& name : names) {
            for (const NameWord& word : all.at(name)) {
                if (!word.number.empty() && files_with[word.text] < files)
                    numbers[word.stem].insert(word.number);
            }
        }
    }

    // The numbers of a clock may meet on both sides by chance, but hardly all of them.
    [[nodiscard]] bool is_set_apart_by(const NameWord& word, const Vocabulary& other, Numbers which) const {
        if (!files_with.contains(word.text) || files_with.at(word.text) == files ||
            !other.files_with.contains(word.text))
            return false;
        if (word.number.empty()) return true;
        const std::set<std::string>& own = numbers.at(word.stem);
        // Repeats count from 0 or 1, and versions such as jdk17 and jdk21 do not.
        const auto is_high = [](const std::string& number) { return parse_number(number) > 2; };
        const bool are_versions =
            !word.stem.empty() && other.numbers.contains(word.stem) && std::ranges::all_of(own, is_high);
        return (which == Numbers::any || word.is_a_setting || are_versions || lie_far_apart(own)) &&
               (!other.numbers.contains(word.stem) ||
                std::ranges::includes(own, other.numbers.at(word.stem)));
    }
};

Params labels_for(const Holders& holders, const Words& all, Numbers which) {
    const Vocabulary a(holders[0], all);
    const Vocabulary b(holders[1], all);
    Params labels;
    for (const std::vector<std::string>& side : holders) {
        for (const std::string& name : side) {
            std::vector<NameWord> words = all.at(name);
            std::erase_if(words, [&](const NameWord& word) {
                return !a.is_set_apart_by(word, b, which) && !b.is_set_apart_by(word, a, which);
            });
            labels[name] = join(transformed(words, &NameWord::text), " ");
        }
    }
    return labels;
}

// How much of their paths names the folder that they all lie in. It may hold any word.
std::size_t length_of_folder(const std::vector<SuiteResults>& files) {
    if (files.size() < 2) return 0;
    std::string_view common = files.front().file;
    for (const SuiteResults& each : files)
        common = common.substr(0, std::ranges::mismatch(common, each.file).in1 - common.begin());
    return common.rfind('/') + 1;
}

std::string key_in(const SuiteResults& file, const Reported& benchmark) {
    return file.scopes_may_vary ? benchmark.identity.key_without_scope() : benchmark.identity.key();
}

}  // namespace

std::string without_run_number(std::string name) {
    static const Regex number(
        R"((?i)(?:\A|[^a-z])(?:run|rep(?:eat|etition)?|trial|round|iter(?:ation)?|attempt|seed)[-_ ]?#?\d+)");
    number.replace_all(name, "");
    return name;
}

void keep_named_files_apart(std::vector<SuiteResults>& files_of_a, std::vector<SuiteResults>& files_of_b) {
    if (files_of_a.size() < 2 && files_of_b.size() < 2) return;
    const std::array sides{&files_of_a, &files_of_b};
    std::map<std::string, Spread> spreads;
    Words words;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        const std::size_t folder = length_of_folder(*sides.at(side));
        for (const SuiteResults& file : *sides.at(side)) {
            words[file.file] = words_in(file.file.substr(folder));
            for (const Reported& benchmark : file.benchmarks())
                spreads[key_in(file, benchmark)].add(side, file.file, benchmark);
        }
    }
    // Most benchmarks lie in the same files.
    std::map<Holders, std::vector<const Spread*>> neighbours;
    for (const auto& [key, spread] : spreads) neighbours[spread.holders].push_back(&spread);
    std::map<Holders, Params> known;
    for (const auto& [holders, benchmarks] : neighbours) {
        Params& labels = known[holders] = labels_for(holders, words, Numbers::of_sweeps);
        Params by_number = labels_for(holders, words, Numbers::any);
        if (by_number != labels && levels_go_by(by_number, benchmarks)) labels = std::move(by_number);
    }
    std::map<std::string, const Params*> labels;
    for (const auto& [key, spread] : spreads) labels[key] = &known.at(spread.holders);
    for (std::vector<SuiteResults>* side : sides) {
        for (SuiteResults& file : *side)
            file.add_parameter(
                "file", [&](const Reported& each) { return labels.at(key_in(file, each))->at(file.file); });
    }
}

std::vector<std::string> emptied_files(const FileNames& a, const FileNames& b) {
    if (b.without.empty()) return {};
    const auto name_of = [](const std::filesystem::path& file) { return file.filename().string(); };
    std::map<std::string, std::set<const FileNames*>> sides_with;
    for (const FileNames* side : {&a, &b}) {
        for (const auto* files : {&side->with_results, &side->without}) {
            for (const std::string& file : *files) {
                for (const NameWord& word : words_in(name_of(file))) sides_with[word.text].insert(side);
            }
        }
    }
    const auto shared_part = [&](const std::filesystem::path& file) {
        std::vector<std::string> words = transformed(words_in(name_of(file)), &NameWord::text);
        std::erase_if(words, [&](const std::string& word) { return sides_with.at(word).size() < 2; });
        return words.empty() ? name_of(file) : join(words, " ") + file.extension().string();
    };
    std::set<std::string> expected;
    for (const std::string& file : a.with_results) expected.insert(shared_part(file));
    for (const std::string& file : a.without) expected.erase(shared_part(file));
    std::vector<std::string> emptied = b.without;
    std::erase_if(emptied, [&](const std::string& file) { return !expected.contains(shared_part(file)); });
    return emptied;
}

}  // namespace regress::inline results
