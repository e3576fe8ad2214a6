#include <fmt/core.h>

#include "formats/readers.hpp"

namespace regress {

void read_hyperfine(const JsonValue& json, Suite& suite) {
    for (const JsonValue& record : records_with(json, "results", "command")) {
        Identity identity{record.at("command").text()};
        if (const auto parameters = record.find("parameters")) {
            for (const JsonValue& each : parameters->members())
                identity.params.emplace(each.key(), parameters->text_at(each.key()));
        }
        Reported& benchmark = suite.another(identity);
        const std::vector<JsonValue> times =
            record.has("times") ? record.at("times").items() : std::vector<JsonValue>();
        for (const JsonValue& time : times) benchmark.add("wall", time.measurement(), "s");
        if (times.empty())
            benchmark.add("wall", record.at(record.has("median") ? "median" : "mean").measurement(), "s");
        if (record.has("user") && record.has("system")) {
            benchmark.add("cpu", record.at("user").measurement() + record.at("system").measurement(), "s");
            for (const char* part : {"user", "system"})
                benchmark.add(part, record.at(part).measurement(), "s");
        }
        if (const auto memory = record.find("memory_usage_byte")) {
            for (const JsonValue& bytes : memory->items()) benchmark.add("rss", bytes.measurement(), "B");
        }
        // With --ignore-failure, a command that fails at once looks fast. Null means a signal.
        for (const JsonValue& code :
             record.has("exit_codes") ? record.at("exit_codes").items() : std::vector<JsonValue>()) {
            if (code.measurement() != 0)
                benchmark.error = code.is_number()
                                      ? fmt::format("it exited with status {}", code.measurement())
                                      : "it was killed by a signal";
        }
    }
}

}  // namespace regress
