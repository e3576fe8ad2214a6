#include "settings/config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "formats/toml.hpp"
#include "results/units.hpp"
#include "settings/keys.hpp"
#include "settings/slurm_options.hpp"
#include "shell/secrets.hpp"
#include "shell/words.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::settings {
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
    return key != top.end() && key->option.type == ValueType::tables ? "[[" + table + "]]"
                                                                     : "[" + table + "]";
}

// Reads the values of one key as the texts that its option would take.
class KeyReader {
public:
    KeyReader(const Key& key, std::string file) : key_(&key), file_(std::move(file)) {}

    [[nodiscard]] std::string place_of(const toml::node& node) const {
        return fmt::format("{}:{}: {}", file_, node.source().begin.line, key_->name);
    }

    [[noreturn]] void reject(const toml::node& node, std::string_view expected) const {
        throw FileError("{}: {} will not do; give {}", place_of(node), as_written(node), expected);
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
        switch (key_->option.type) {
            case ValueType::text: return {quoted(node)};
            case ValueType::texts: return each_of(node, &KeyReader::quoted);
            case ValueType::plains: return each_of(node, &KeyReader::plain);
            case ValueType::choice: return {chosen(node)};
            case ValueType::pattern: return {pattern(node)};
            case ValueType::patterns: return each_of(node, &KeyReader::pattern);
            case ValueType::thresholds: return each_of(node, &KeyReader::threshold);
            case ValueType::share: return {amount(node, parse_fraction, R"(a share, like "2%" or 0.02)")};
            case ValueType::duration: return {amount(node, parse_duration, R"(a time, like "90s" or "5m")")};
            case ValueType::size: return {amount(node, parse_size, R"(a size, like "20G")")};
            case ValueType::count:
                if (node.value_or(-1LL) < 0 || !node.is_integer())
                    reject(node, "a whole number, without quotes");
                return {as_written(node)};
            case ValueType::plain: return {plain(node)};
            case ValueType::cpus: return {join(each_of(node, &KeyReader::plain), ",")};
            case ValueType::flag:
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
            reject(node, key_->option.type == ValueType::texts ? "text in quotes, or a list of such"
                                                               : "text in quotes");
        if (trim(any_text(node)).empty()) reject(node, "some text, or leave the key out");
        return any_text(node);
    }

    [[nodiscard]] std::string pattern(const toml::node& node) const {
        return Regex(quoted(node), place_of(node)).text();
    }

    [[nodiscard]] std::string threshold(const toml::node& node) const {
        const auto parse = [](const std::string& text, const Place& place) {
            Threshold::parse({text}, place);
        };
        return amount(node, parse, R"(a share, like "2%" or 0.02, or a time or size, like "10ns")");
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
        if (contains(key_->option.choices(), value)) return value;
        throw FileError("{}: unknown value '{}'; {}", place_of(node), value,
                        suggest(value, key_->option.choices()));
    }

    template <typename Parse>
    [[nodiscard]] std::string amount(const toml::node& node, Parse parse, std::string_view expected) const {
        if (!node.is_string() && !node.is_number()) reject(node, expected);
        parse(plain(node), place_of(node));
        return plain(node);
    }

    [[nodiscard]] Texts assignments(const toml::node& node) const {
        const bool takes_lists = key_->option.type == ValueType::matrix;
        if (!node.is_table())
            reject(node,
                   takes_lists ? "a table, like { size = [1, 2] }" : R"(a table, like { NAME = "value" })");
        Texts texts;
        for (const auto& [name, value] : *node.as_table()) {
            if (key_->option != option::submodule && !is_identifier(name.str())) {
                throw FileError("{}: '{}' is no name; use letters, digits and underscores", place_of(value),
                                name.str());
            }
            const Texts values = takes_lists ? each_of(value, &KeyReader::plain) : Texts{plain(value)};
            if (values.empty()) reject(value, fmt::format("'{}' at least one value", name.str()));
            for (const std::string& each : values)
                texts.push_back(fmt::format("{}={}", name.str(),
                                            key_->option == option::param ? escape(each, ",") : each));
        }
        return texts;
    }

    const Key* key_;
    std::string file_;
};

Texts assignments_to(const Key& key, Texts values, const std::string& place) {
    for (std::string& value : values)
        value = fmt::format("{}={}", key.assigns,
                            key.name == "args" && values.size() > 1 ? shell::quote(value) : value);
    ConfigLines{{{std::string(key.option.name), place}}}.blame([&] { read_slurm_options(values); });
    return values;
}

class ConfigReader {
public:
    ConfigReader(const fs::path& file, BadKeys bad_keys)
        : config_{.file = file}, file_(file), bad_keys_(bad_keys) {}

    Config read(const toml::table& top) {
        read_table(top, "", "", config_.top);
        config_.top.lines.blame([&] { config_.top.take_in_secrets(); });
        for (ConfigTable& each : config_.benchmarks) each.lines.blame([&] { each.take_in_secrets(); });
        return std::move(config_);
    }

private:
    [[nodiscard]] std::string line_of(const toml::source_region& source) const {
        return fmt::format("{}:{}", file_, source.begin.line);
    }

    [[noreturn]] void reject_key(const toml::key& key, const std::string& table,
                                 const std::string& where) const {
        const std::string name(key.str());
        std::string advice = suggest(name, names_of(keys_in(table)));
        if (name == "cwd" || name == "dir" || name.starts_with("work")) advice = "did you mean 'folder'?";
        for (const std::string& other : table_names()) {
            if (!contains(keys_in(other), name, &Key::name)) continue;
            advice = name == "command" && table == "benchmark" ? "did you mean 'run'?"
                                                               : "it belongs in " + table_title(other);
            break;
        }
        throw FileError("{}: unknown key '{}'{}; {}", line_of(key.source()), name, where, advice);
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
            try {
                read_key(*name, *node, table, where, into);
            } catch (const FileError&) {
                if (bad_keys_ == BadKeys::refuse || node->is_table() || node->is_array_of_tables()) throw;
            }
        }
    }

    void read_key(const toml::key& name, const toml::node& node, const std::string& table,
                  const std::string& where, ConfigTable& into) {
        const std::vector<Key>& keys = keys_in(table);
        const auto key = std::ranges::find(keys, name.str(), &Key::name);
        if (key == keys.end()) reject_key(name, table, where);
        if (key->option.type == ValueType::table) {
            read_inner(node, *key, table_under(table, *key), into);
        } else if (key->option.type == ValueType::tables) {
            read_list(node, *key);
        } else {
            set(*key, node, into);
        }
    }

    void set(const Key& key, const toml::node& node, ConfigTable& into) const {
        const KeyReader reader(key, file_);
        Texts values = reader.read(node);
        if (!key.assigns.empty()) values = assignments_to(key, values, reader.place_of(node));
        const auto [earlier, is_new] = into.lines.of_options.emplace(key.option.name, reader.place_of(node));
        if (!is_new && key.option.type != ValueType::variables && key.assigns.empty()) {
            throw FileError("{}: {} already sets this; keep one of the two", reader.place_of(node),
                            earlier->second);
        }
        Texts& all = into[key.option];
        append(all, values);
    }

    // A build and an executor may also be given as one word.
    void read_inner(const toml::node& node, const Key& key, const std::string& table, ConfigTable& into) {
        const bool is_of_a_command = table == "ci" || table == "bisect";
        if (node.is_table()) {
            read_table(*node.as_table(), table, " in " + table_title(table),
                       is_of_a_command ? config_.commands[table] : into);
        } else if (table == "build" && !node.is_array_of_tables()) {
            set({table, option::build}, node, into);
        } else if (table == "executor" && node.is_string()) {
            set({table, option::executor}, node, into);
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
            const std::string command = source["run"].value_or(std::string());
            const std::string name = source["name"].value_or(
                command.empty() ? source["variant"].value_or(std::string()) : command);
            const std::string title = key.name == "benchmark" && !name.empty()
                                          ? fmt::format("benchmark \"{}\"", name)
                                          : table_title(key.name);
            ConfigTable entry{.name = name};
            entry.lines.of_benchmark = fmt::format("{}: {}", line_of(item.source()), title);
            shell::note_secrets_in(command);
            read_table(source, key.name, " in " + title, entry);
            if (key.name == "benchmark") {
                add_benchmark(std::move(entry));
                continue;
            }
            const auto assignment = [](const auto& each) {
                return each.first + " = " + join(each.second, " and ");
            };
            config_.rules.push_back(title + " " + join(transformed(entry.values, assignment), ", "));
            if (key.name == "thresholds") {
                require(entry, row_key::threshold, R"("5%")");
                entry.lines.blame([&] {
                    const Threshold threshold =
                        Threshold::parse(entry.all(row_key::threshold), row_key::threshold);
                    config_.thresholds.push_back({rows_of(entry), threshold});
                });
            } else {
                add_waiver(entry);
            }
        }
    }

    void add_benchmark(ConfigTable entry) {
        for (const Option& each : {option::run, option::variant, option::program, option::kernels}) {
            if (entry.name.empty()) entry.name = entry.text(each);
        }
        if (entry.name.empty())
            throw FileError(entry.lines.of_benchmark +
                            R"(: nothing says what to measure; add run = "COMMAND" or variant = "NAME")");
        const auto twin = std::ranges::find(config_.benchmarks, entry.name, &ConfigTable::name);
        if (twin != config_.benchmarks.end()) {
            throw FileError("{}: {} is called that too; give each its own name", entry.lines.of_benchmark,
                            twin->lines.of_benchmark);
        }
        config_.benchmarks.push_back(std::move(entry));
    }

    void add_waiver(const ConfigTable& entry) {
        const RowChoice rows = rows_of(entry);
        require(entry, row_key::reason, R"("why it is accepted")");
        if (!rows.name) require(entry, row_key::name, R"("the benchmark")");
        config_.waivers.push_back(
            {rows, verdict_named(entry.text(row_key::verdict)).value_or(Verdict::regressed),
             entry.get(row_key::up_to), entry.text(row_key::reason), entry.lines.of_benchmark});
    }

    static void require(const ConfigTable& entry, const Option& key, std::string_view example) {
        if (!entry.has(key))
            throw FileError("{0}: '{1}' is missing; add {1} = {2}", entry.lines.of_benchmark, key.name,
                            example);
    }

    static RowChoice rows_of(const ConfigTable& entry) {
        if (entry.has(row_key::name) && entry.has(row_key::filter))
            throw FileError(entry.lines.of_benchmark +
                            ": 'name' and 'filter' do not mix; keep one of the two");
        return {entry.has(row_key::name) ? pattern_for_name(entry.text(row_key::name))
                                         : entry.get(row_key::filter),
                entry.text(row_key::device), entry.text(row_key::metric)};
    }

    Config config_;
    std::string file_;
    BadKeys bad_keys_;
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

Config parse_config(const std::string& bytes, const fs::path& file, BadKeys bad_keys) {
    const std::string text = decode_text(bytes, file);
    toml::table top;
    try {
        top = toml::parse(text);
    } catch (const toml::parse_error& error) {
        const std::size_t number = std::max<std::size_t>(error.source().begin.line, 1);
        const Texts lines = split(text, '\n');
        throw FileError("{}:{}: not valid TOML ({}); {}", file.string(), number, error.description(),
                        advice_on_syntax(lines[std::min(number, lines.size()) - 1]));
    }
    return ConfigReader(file, bad_keys).read(top);
}

std::optional<fs::path> find_config(const fs::path& folder, const fs::path& top) {
    std::error_code unreadable;
    for (fs::path at = folder;; at = at.parent_path()) {
        if (fs::exists(at / config_name, unreadable)) return at / config_name;
        if (at == top || at == at.parent_path()) return std::nullopt;
    }
}

}  // namespace regress::settings
