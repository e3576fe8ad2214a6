// The only file that includes toml++.
#include "settings/config.hpp"

// toml++ 3.3 asserts, or with NDEBUG assumes, that a table's heading is well formed before it goes on to
// report that it is not.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "process/shell.hpp"
#include "results/units.hpp"
#include "settings/keys.hpp"
#include "settings/slurm_options.hpp"
#include "util/errors.hpp"
#include "util/printable.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress {
namespace {

using Texts = std::vector<std::string>;

std::string as_written(const toml::node& node) {
    if (node.is_table()) return "a table";
    if (node.is_array()) return "a list";
    if (const auto* number = node.as_floating_point()) {
        const std::string digits = fmt::format("{}", number->get());
        return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
    }
    if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
    std::ostringstream text;
    node.visit([&](const auto& value) { text << value; });
    return shorten(printable(text.str()), 60);
}

std::string table_title(const std::string& table) {
    if (table.empty()) return "the top of the file, above the first table";
    const std::vector<Key>& top = keys_in("");
    const auto key = std::ranges::find(top, table, &Key::name);
    return key != top.end() && key->kind == KeyKind::tables ? "[[" + table + "]]" : "[" + table + "]";
}

// Reads the values of one key as the texts that its option would take.
class KeyReader {
public:
    KeyReader(const Key& key, std::string file) : key_(&key), file_(std::move(file)) {}

    [[nodiscard]] std::string place_of(const toml::node& node) const {
        return fmt::format("{}:{}: {}", file_, node.source().begin.line, key_->name);
    }

    [[noreturn]] void reject(const toml::node& node, std::string_view expected) const {
        throw FileError(
            fmt::format("{}: {} will not do; give {}", place_of(node), as_written(node), expected));
    }

    [[nodiscard]] Texts read(const toml::node& node) const {
        try {
            return unchecked(node);
        } catch (const FileError&) {
            throw;
        } catch (const UsageError& error) {
            throw FileError(error.what());
        }
    }

private:
    [[nodiscard]] Texts unchecked(const toml::node& node) const {
        switch (key_->kind) {
            case KeyKind::text: return {quoted(node)};
            case KeyKind::texts:
                return each_of(node, key_->name == "over" ? &KeyReader::plain : &KeyReader::quoted);
            case KeyKind::choice: return {chosen(node)};
            case KeyKind::pattern: return {Pattern(quoted(node), place_of(node)).text()};
            case KeyKind::share: return {amount(node, parse_fraction, R"(a share, like "2%" or 0.02)")};
            case KeyKind::duration: return {amount(node, parse_duration, R"(a time, like "90s" or "5m")")};
            case KeyKind::size: return {amount(node, parse_size, R"(a size, like "20G")")};
            case KeyKind::count:
                if (node.value_or(-1LL) < 0 || !node.is_integer())
                    reject(node, "a whole number, without quotes");
                return {as_written(node)};
            case KeyKind::plain: return {plain(node)};
            case KeyKind::cpus: return {join(each_of(node, &KeyReader::plain), ",")};
            case KeyKind::flag:
                if (!node.is_boolean()) reject(node, "true or false, without quotes");
                return node.value_or(false) ? Texts{"true"} : Texts();
            default: return assignments(node);
        }
    }

    [[nodiscard]] std::string any_text(const toml::node& node) const {
        std::string text = node.value_or(std::string());
        if (text.find('\0') != std::string::npos) reject(node, "text without a NUL character");
        return text;
    }

    [[nodiscard]] std::string quoted(const toml::node& node) const {
        if (!node.is_string())
            reject(node,
                   key_->kind == KeyKind::texts ? "text in quotes, or a list of such" : "text in quotes");
        if (trim(any_text(node)).empty()) reject(node, "some text, or leave the key out");
        return any_text(node);
    }

    [[nodiscard]] std::string plain(const toml::node& node) const {
        if (node.is_table() || node.is_array()) reject(node, "text or a number");
        return node.is_string() ? any_text(node) : as_written(node);
    }

    [[nodiscard]] Texts each_of(const toml::node& node,
                                std::string (KeyReader::*one)(const toml::node&) const) const {
        if (!node.is_array()) return {(this->*one)(node)};
        Texts texts;
        for (const toml::node& item : *node.as_array()) texts.push_back((this->*one)(item));
        return texts;
    }

    [[nodiscard]] std::string chosen(const toml::node& node) const {
        std::string value = quoted(node);
        if (std::ranges::count(key_->choices, value) > 0) return value;
        throw FileError(
            fmt::format("{}: unknown value '{}'; {}", place_of(node), value, suggest(value, key_->choices)));
    }

    template <typename Parse>
    [[nodiscard]] std::string amount(const toml::node& node, Parse parse, std::string_view expected) const {
        if (!node.is_string() && !node.is_number()) reject(node, expected);
        parse(plain(node), place_of(node));
        return plain(node);
    }

    [[nodiscard]] Texts assignments(const toml::node& node) const {
        const bool takes_lists = key_->kind == KeyKind::matrix;
        if (!node.is_table())
            reject(node,
                   takes_lists ? "a table, like { size = [1, 2] }" : R"(a table, like { NAME = "value" })");
        Texts texts;
        for (const auto& [name, value] : *node.as_table()) {
            if (key_->option != "submodule" && !is_identifier(name.str())) {
                throw FileError(fmt::format("{}: '{}' is no name; use letters, digits and underscores",
                                            place_of(value), name.str()));
            }
            const Texts values = takes_lists ? each_of(value, &KeyReader::plain) : Texts{plain(value)};
            if (values.empty()) reject(value, fmt::format("'{}' at least one value", name.str()));
            for (const std::string& each : values)
                texts.push_back(
                    fmt::format("{}={}", name.str(), key_->option == "param" ? escape(each, ",") : each));
        }
        return texts;
    }

    const Key* key_;
    std::string file_;
};

Texts assignments_to(const Key& key, Texts values, const std::string& place) {
    for (std::string& value : values)
        value =
            fmt::format("{}={}", key.assigns, key.name == "args" && values.size() > 1 ? quote(value) : value);
    Origin{.options = {{key.option, place}}}.blame([&] { read_slurm_options(values); });
    return values;
}

class ConfigReader {
public:
    explicit ConfigReader(const std::filesystem::path& file) : config_{.file = file}, file_(file) {}

    Config read(const toml::table& top) {
        read_table(top, "", "", config_.top);
        return std::move(config_);
    }

private:
    [[nodiscard]] std::string line_of(const toml::source_region& source) const {
        return fmt::format("{}:{}", file_, source.begin.line);
    }

    [[noreturn]] void reject_key(const toml::key& key, const std::string& table,
                                 const std::string& where) const {
        const std::string name(key.str());
        Texts known;
        for (const Key& each : keys_in(table)) known.push_back(each.name);
        std::string advice = suggest(name, known);
        if (name == "cwd" || name == "dir" || name.starts_with("work")) advice = "did you mean 'folder'?";
        for (const std::string& other : table_names()) {
            if (std::ranges::count(keys_in(other), name, &Key::name) == 0) continue;
            advice = name == "command" && table == "benchmark" ? "did you mean 'run'?"
                                                               : "it belongs in " + table_title(other);
            break;
        }
        throw FileError(
            fmt::format("{}: unknown key '{}'{}; {}", line_of(key.source()), name, where, advice));
    }

    // `where` names the table in errors.
    void read_table(const toml::table& source, const std::string& table, const std::string& where,
                    ConfigTable& into) {
        // In the file's order, so that the first mistake is the one reported.
        std::vector<std::pair<const toml::key*, const toml::node*>> entries;
        for (const auto& [name, node] : source) entries.emplace_back(&name, &node);
        std::ranges::stable_sort(entries, {},
                                 [](const auto& entry) { return entry.first->source().begin.line; });
        for (const auto& [name, node] : entries) {
            const std::vector<Key>& keys = keys_in(table);
            const auto key = std::ranges::find(keys, name->str(), &Key::name);
            if (key == keys.end()) reject_key(*name, table, where);
            if (key->kind == KeyKind::table) {
                read_inner(*node, *key, table_under(table, *key), into);
            } else if (key->kind == KeyKind::tables) {
                read_list(*node, *key);
            } else {
                set(*key, *node, into);
            }
        }
    }

    void set(const Key& key, const toml::node& node, ConfigTable& into) const {
        const KeyReader reader(key, file_);
        const std::string& option = key.option.empty() ? key.name : key.option;
        Texts values = reader.read(node);
        if (!key.assigns.empty()) values = assignments_to(key, values, reader.place_of(node));
        const auto [earlier, is_new] = into.origin.options.emplace(option, reader.place_of(node));
        if (!is_new && key.kind != KeyKind::variables && key.assigns.empty()) {
            throw FileError(fmt::format("{}: {} already sets this; keep one of the two",
                                        reader.place_of(node), earlier->second));
        }
        Texts& all = into.values[option];
        all.insert(all.end(), values.begin(), values.end());
    }

    // A build and an executor may also be given as one word.
    void read_inner(const toml::node& node, const Key& key, const std::string& table, ConfigTable& into) {
        const bool is_of_a_command = table == "ci" || table == "bisect";
        if (node.is_table()) {
            read_table(*node.as_table(), table, " in " + table_title(table),
                       is_of_a_command ? config_.commands[table] : into);
        } else if (table == "build" && !node.is_array_of_tables()) {
            set({table, KeyKind::texts, table}, node, into);
        } else if (table == "executor" && node.is_string()) {
            set({table, KeyKind::choice, table, {"slurm", "local"}}, node, into);
        } else {
            KeyReader(key, file_).reject(node, "a table, under the heading " + table_title(table));
        }
    }

    void read_list(const toml::node& node, const Key& key) {
        if (!node.is_array_of_tables())
            KeyReader(key, file_)
                .reject(node, "each one under a heading with two brackets, " + table_title(key.name));
        for (const toml::node& item : *node.as_array()) {
            const toml::table& source = *item.as_table();
            const std::string name =
                source["name"].value_or(source["run"].value_or(source["variant"].value_or(std::string())));
            const std::string title = key.name == "benchmark" && !name.empty()
                                          ? fmt::format("benchmark \"{}\"", name)
                                          : table_title(key.name);
            ConfigTable entry{.name = name, .origin = {fmt::format("{}: {}", line_of(item.source()), title)}};
            read_table(source, key.name, " in " + title, entry);
            if (key.name == "benchmark") {
                add_benchmark(std::move(entry));
            } else if (key.name == "thresholds") {
                config_.thresholds.push_back(
                    {rows_of(entry), parse_fraction(required(entry, "threshold", R"("5%")"), "threshold")});
            } else {
                add_waiver(entry);
            }
        }
    }

    void add_benchmark(ConfigTable entry) {
        if (entry.name.empty())
            entry.name = value_of(entry, entry.values.contains("run") ? "run" : "variant");
        if (entry.name.empty())
            throw FileError(entry.origin.place +
                            R"(: nothing says what to measure; add run = "COMMAND" or variant = "NAME")");
        const auto twin = std::ranges::find(config_.benchmarks, entry.name, &ConfigTable::name);
        if (twin != config_.benchmarks.end()) {
            throw FileError(fmt::format("{}: {} is called that too; give each its own name",
                                        entry.origin.place, twin->origin.place));
        }
        config_.benchmarks.push_back(std::move(entry));
    }

    void add_waiver(const ConfigTable& entry) {
        Waiver waiver{.rows = rows_of(entry),
                      .reason = required(entry, "reason", R"("why it is accepted")"),
                      .place = entry.origin.place};
        if (!waiver.rows.name) std::ignore = required(entry, "name", R"("the benchmark")");
        if (entry.values.contains("up_to")) waiver.up_to = parse_fraction(value_of(entry, "up_to"), "up_to");
        waiver.verdict = verdict_named(value_of(entry, "verdict")).value_or(Verdict::regressed);
        config_.waivers.push_back(std::move(waiver));
    }

    static std::string value_of(const ConfigTable& entry, const std::string& key) {
        const auto found = entry.values.find(key);
        return found == entry.values.end() || found->second.empty() ? "" : found->second.back();
    }

    static std::string required(const ConfigTable& entry, const std::string& key, std::string_view example) {
        if (entry.values.contains(key)) return value_of(entry, key);
        throw FileError(
            fmt::format("{0}: '{1}' is missing; add {1} = {2}", entry.origin.place, key, example));
    }

    static RowChoice rows_of(const ConfigTable& entry) {
        RowChoice rows{.device = value_of(entry, "device"), .metric = value_of(entry, "metric")};
        if (entry.values.contains("name") && entry.values.contains("filter"))
            throw FileError(entry.origin.place + ": 'name' and 'filter' do not mix; keep one of the two");
        if (entry.values.contains("name")) rows.name = pattern_for_name(value_of(entry, "name"));
        if (entry.values.contains("filter")) rows.name.emplace(value_of(entry, "filter"), "filter");
        return rows;
    }

    Config config_;
    std::string file_;
};

std::string advice_on_syntax(std::string_view line) {
    const std::string_view value = trim(line.substr(std::min(line.find('='), line.size() - 1) + 1));
    if (line.find('\\') != std::string_view::npos) return "put text with backslashes in 'single quotes'";
    if (line.find('=') != std::string_view::npos && !value.empty() &&
        std::string_view("\"'[{").find(value[0]) == std::string_view::npos)
        return fmt::format("put text and amounts in quotes, like \"{}\"", shorten(printable(value), 40));
    return "mend that line";
}

}  // namespace

Config parse_config(const std::string& text, const std::filesystem::path& file) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        throw FileError(fmt::format("{}:1: it is UTF-16; save it as UTF-8", file.string()));
    toml::table top;
    try {
        top = toml::parse(text);
    } catch (const toml::parse_error& error) {
        const std::size_t number = std::max<std::size_t>(error.source().begin.line, 1);
        const Texts lines = split(text, '\n');
        throw FileError(fmt::format("{}:{}: not valid TOML ({}); {}", file.string(), number,
                                    error.description(),
                                    advice_on_syntax(lines[std::min(number, lines.size()) - 1])));
    }
    return ConfigReader(file).read(top);
}

std::optional<std::filesystem::path> find_config(const std::filesystem::path& folder,
                                                 const std::filesystem::path& top) {
    std::error_code unreadable;
    for (std::filesystem::path at = folder;; at = at.parent_path()) {
        if (std::filesystem::exists(at / config_name, unreadable)) return at / config_name;
        if (at == top || at == at.parent_path()) return std::nullopt;
    }
}

}  // namespace regress
