// One writer for each format. In all of them, users' text stays text.
#pragma once

#include <string>
#include <vector>

#include "report/text_style.hpp"
#include "results/document.hpp"

namespace regress::report {

struct Masked {
    Document document;
    std::string json;  // of it, if it comes from runs
};

// All that a writer shows is in the JSON, so that is where the secrets are masked.
Masked with_secrets_masked(Document document);

// `format` is a value of --format.
std::string write_as(const std::string& format, const Document& document, const TextStyle& style = {});

// The format that a file's ending stands for. Empty if there is none.
std::string format_for_file(const std::string& file);

std::string write_text(const Document& document, const TextStyle& style = {});
std::string write_markdown(const Document& document);
std::string write_junit(const Document& document);
std::string write_csv(const Document& document);
std::string write_html(const Document& document);

// The stacks of each explanation, each with A's and B's amount, as differential flame graphs take them.
std::string write_folded(const Document& document);

// Each distinct error once, with the output that it quotes.
std::string write_errors(const std::vector<Row>& rows);

}  // namespace regress::report
