// llama.cpp's llama-bench: JSON, JSON lines, CSV and Markdown. Its results are tokens a second.
#include <fmt/core.h>

#include <set>

#include "formats/readers.hpp"
#include "formats/table_model.hpp"
#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

struct LlamaTest {
    Params fields;
    std::vector<double> rates;
    double deviation = 0;  // where there is only their mean
};

// As its Markdown has it: "pp512", "tg128", "pp512+tg128", and with a depth "tg128 @ d512".
std::string name_of_test(Params& fields) {
    static const Regex old_space(R"(\b(pp|tg) )");
    if (fields.contains("test")) {
        std::string test = fields["test"];
        old_space.replace_all(test, R"(\1)");
        return fields["model"] + " " + test;
    }
    const auto part = [&](const char* mark, const char* field) {
        const double tokens = parse_written_number(fields[field]).value_or(0);
        return tokens == 0 ? "" : fmt::format("{}{}", mark, tokens);
    };
    const std::string prompt = part("pp", "n_prompt");
    return fields["model_type"] + " " + prompt + part(prompt.empty() ? "tg" : "+tg", "n_gen") +
           part(" @ d", "n_depth");
}

// A setting is a parameter only where the name alone does not tell the tests apart.
void add_llama_tests(std::vector<LlamaTest> tests, SuiteResults& suite) {
    static const Regex no_setting(R"(\A(?:test_time|t/s|build_.*|(?:avg|stddev|samples)_.s)\z)");
    std::map<std::string, const Params*> first_of_name;
    std::set<std::string> varying;
    for (LlamaTest& test : tests) {
        std::erase_if(test.fields, [](const auto& field) { return no_setting.is_in(field.first); });
        const Params& first =
            *first_of_name.try_emplace(name_of_test(test.fields), &test.fields).first->second;
        for (const auto& [name, value] : test.fields) {
            if (!first.contains(name) || first.at(name) != value) varying.insert(name);
        }
    }
    for (LlamaTest& test : tests) {
        Identity identity{name_of_test(test.fields)};
        for (const std::string& name : varying) identity.params[name] = test.fields[name];
        Reported& benchmark = suite.again(identity);
        for (const double rate : test.rates) benchmark.add("throughput", rate, "tokens/s");
        benchmark.state_error("throughput", test.deviation / test.rates.front());
        for (const char* fact : {"cpu_info", "gpu_info", "backends", "n_threads", "n_gpu_layers"}) {
            if (test.fields.contains(fact) && !varying.contains(fact))
                suite.machine[fact] = test.fields[fact];
        }
    }
}

Params llama_fields_in(const JsonValue& record) {
    Params fields;
    for (const JsonValue& member : record.members()) {
        if (member.is_list() || member.is_object()) continue;
        std::string text = record.text_at(member.key());
        // The tables write a switch as a digit.
        if (text == "true" || text == "false") text = text == "true" ? "1" : "0";
        fields[std::string(member.key())] = text;
    }
    return fields;
}

std::vector<LlamaTest> llama_tests_in_json(const SourceText& source) {
    std::vector<LlamaTest> tests;
    for (const JsonValue& json : JsonValue::find_all(source.text(), source.file(), advice_on_results)) {
        for (const JsonValue& record : json.is_list() ? json.items() : std::vector{json}) {
            if (!record.has("avg_ts")) continue;
            LlamaTest& test = tests.emplace_back(LlamaTest{llama_fields_in(record)});
            for (const JsonValue& rate : record.items_at("samples_ts"))
                test.rates.push_back(rate.measurement());
            if (test.rates.empty()) test.rates = {record.at("avg_ts").measurement()};
        }
    }
    return tests;
}

// Markdown has shorter titles than the other formats.
std::string llama_field(const std::string& title) {
    static const std::map<std::string, std::string> fields{
        {"backend", "backends"},   {"threads", "n_threads"},
        {"ngl", "n_gpu_layers"},   {"sm", "split_mode"},
        {"nkvo", "no_kv_offload"}, {"fa", "flash_attn"},
        {"mmap", "use_mmap"},      {"dio", "use_direct_io"},
        {"embd", "embeddings"},    {"nopo", "no_op_offload"},
        {"noh", "no_host"},        {"dev", "devices"},
        {"ts", "tensor_split"},    {"ot", "tensor_buft_overrides"},
        {"fitt", "fit_target"},    {"fitc", "fit_min_ctx"}};
    const std::string plain = plain_title(title);
    return fields.contains(plain) ? fields.at(plain) : plain;
}

Params llama_fields_in(const CsvRow& row, const CsvRow& titles) {
    Params fields;
    for (std::size_t at = 0; at < titles.size(); ++at) fields[llama_field(titles[at].text)] = row[at].text;
    return fields;
}

// Each table has titles of its own, and a log may stand between the rows.
std::vector<LlamaTest> llama_tests_in_markdown(const SourceText& source) {
    static const Regex header(R"((?i)^[^\n]*\| *test *\| *t/s *\|)");
    static const Regex mean_and_deviation(R"(\A *(\d[\d.,]*(?:[eE][+-]?\d+)?)(?:[^\d]+(\d[\d.,]*))?)");
    const Regex::Groups found = header.find(source.text());
    if (found.empty()) return {};
    const std::vector<CsvRow> table = read_rows(source, start_of(found[0], source.text()), '|');
    const CsvRow* titles = &table.front();
    std::vector<LlamaTest> tests;
    for (const CsvRow& row : table) {
        if (CsvTitles(row).has({"t/s"})) titles = &row;
        if (titles == &row || !row.front().text.empty() || text_in(row, 1).find("---") != std::string::npos)
            continue;
        const std::size_t rate = CsvTitles(*titles)["t/s"];
        const Regex::Groups numbers = row.size() >= titles->size() && rate < row.size()
                                          ? mean_and_deviation.find(row[rate].written)
                                          : Regex::Groups();
        if (numbers.empty()) source.reject_line(row.front().written);
        tests.push_back({llama_fields_in(row, *titles),
                         {source.number(numbers[1])},
                         numbers[2].empty() ? 0 : source.number(numbers[2])});
    }
    return tests;
}

std::vector<LlamaTest> llama_tests_in_csv(const SourceText& source) {
    static const Regex header(R"((?i)^[^\n]*([,;\t]) *"? *avg[_ ]ts\b)");
    const Regex::Groups found = header.find(source.text());
    if (found.empty()) return {};
    const std::vector<CsvRow> table = read_rows(source, start_of(found[0], source.text()), found[1].front());
    CsvRow titles = table.front();
    const CsvTitles columns(table.front());
    if (!columns.has({"avg_ts"})) return {};
    std::vector<const CsvRow*> rows;
    for (const CsvRow& row : table) {
        const bool is_log = 2 * row.size() < titles.size();
        if (is_log || is_total(row) || is_no_data(row, columns.written()) || take_units_from(row, titles))
            continue;
        if (row.size() < titles.size()) source.reject_line(row.front().written);
        rows.push_back(&row);
    }
    const CsvNumbers numbers(source, found[1].front(), rows, {columns["avg_ts"], columns["stddev_ts"]});
    return transformed(rows, [&](const CsvRow* row) {
        const double deviation =
            columns.has({"stddev_ts"}) ? numbers.find_value((*row)[columns["stddev_ts"]]).value_or(0) : 0;
        return LlamaTest{llama_fields_in(*row, columns.written()),
                         {numbers.value_of((*row)[columns["avg_ts"]])},
                         deviation};
    });
}

}  // namespace

void read_llama_bench(const SourceText& source, SuiteResults& suite) {
    if (source.text().find("\"avg_ts\":") != std::string_view::npos)
        add_llama_tests(llama_tests_in_json(source), suite);
    for (const auto read : {llama_tests_in_csv, llama_tests_in_markdown}) {
        if (suite.benchmarks().empty()) add_llama_tests(read(source), suite);
    }
}

}  // namespace regress::formats
