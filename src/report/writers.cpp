#include "report/writers.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "formats/own_json.hpp"
#include "report/outline.hpp"
#include "shell/secrets.hpp"
#include "util/fs.hpp"

namespace regress::report {

Masked with_secrets_masked(Document document) {
    // Stored results are the user's own text, and may be millions of numbers.
    if (const Report* report = comparison_in(document); report == nullptr || report->is_from_files())
        return {std::move(document)};
    formats::Json json = std::visit([](const auto& report) { return formats::to_json(report); }, document);
    if (!formats::change_texts(json, shell::with_secrets_masked))
        return {std::move(document), formats::to_text(json)};
    std::string text = formats::to_text(json);
    return {formats::read_document(formats::JsonValue::parse(text, "the report", "")), std::move(text)};
}

std::string write_as(const std::string& format, const Document& document, const TextStyle& style) {
    if (format == "json")
        return formats::to_text(
            std::visit([](const auto& report) { return formats::to_json(report); }, document));
    if (format == "markdown") return write_markdown(document);
    if (format == "junit") return write_junit(document);
    if (format == "folded") return write_folded(document);
    if (format == "csv") return write_csv(document);
    return format == "html" ? write_html(document) : write_text(document, style);
}

std::string format_for_file(const std::string& file) {
    static const std::map<std::string, std::string> formats{
        {".txt", "text"},  {".json", "json"}, {".md", "markdown"},  {".xml", "junit"},
        {".html", "html"}, {".csv", "csv"},   {".folded", "folded"}};
    const auto found = formats.find(fs::path(file).extension());
    return found != formats.end() ? found->second : "";
}

}  // namespace regress::report
