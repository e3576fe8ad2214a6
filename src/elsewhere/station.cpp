#include "elsewhere/station.hpp"

#include <csignal>

#include "elsewhere/far_job.hpp"
#include "elsewhere/mirror.hpp"
#include "executors/agent.hpp"
#include "executors/protocol.hpp"
#include "formats/own_json.hpp"
#include "measure/machine.hpp"
#include "process/executor.hpp"
#include "process/lock.hpp"
#include "process/run.hpp"
#include "process/signals.hpp"
#include "util/clock.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"

namespace regress::elsewhere {
namespace {

void remove_unused(const fs::path& home) {
    using std::chrono::days;
    for (const auto& [kind, age] :
         {std::pair("programs", days(30)), {"projects", days(30)}, {"jobs", days(1)}}) {
        std::error_code gone;
        for (const fs::directory_entry& entry : fs::directory_iterator(home / kind, gone)) {
            if (!entry.is_directory(gone) ||
                entry.last_write_time(gone) > fs::file_time_type::clock::now() - age)
                continue;
            if (const Descriptor lock = process::try_lock(entry, process::Hold::alone); lock.is_open())
                remove_tree(entry);
        }
    }
}

class Station {
public:
    Station(fs::path home, Wire& wire) : home_(std::move(home)), wire_(&wire) {}

    void serve() {
        wire_->send({{"kind", "hello"},
                     {"version", wire_version},
                     {"home", home_.string()},
                     {"cpus", process::allowed_cpus()},
                     {"cpu", process::current_cpu()},
                     {"machine", formats::to_text(formats::to_json(measure::this_machine()))}});
        remove_unused(home_);
        for (;;) {
            const std::optional<Message> message = wire_->receive(1);
            message ? obey(*message) : process::throw_if_interrupted();
        }
    }

private:
    void obey(const Message& message) {
        const std::string kind = message.at("kind");
        if (kind == "files") {
            mirror_lock_ = receive_files(message, home_, *wire_);
            // For {prefix} and {output}.
            const fs::path scratch = top_of_mirror(home_, message.at("name")).parent_path() / "scratch";
            remove_tree(scratch);
            fs::create_directories(scratch);
        } else if (kind == "launch") {
            launch(message);
        } else if (kind == "start" || kind == "attend") {
            const JobFolder job(home_, message.at("job"));
            if (kind == "start") job.start(message, std::exchange(mirror_lock_, {}));
            attend(job, message.value("events", std::size_t{0}));
        } else if (kind == "done") {
            JobFolder(home_, message.at("job")).remove();
        }
    }

    void launch(const Message& message) {
        const auto [outcome, held] =
            executors::launch_from(message, [&](const Message& output) { wire_->send(output); });
        // A command that ended with the connection has not failed.
        process::throw_if_interrupted();
        wire_->send(
            {{"kind", "outcome"}, {"bytes", held}, {"outcome", outcome}, {"cpu", process::current_cpu()}});
    }

    void attend(const JobFolder& job, std::size_t events) {
        if (!job.exists()) {
            wire_->send({{"kind", "unknown"}});
            return;
        }
        bool is_stopping = false;
        try {
            for (bool is_over = false; !is_over;) {
                is_over = job.is_over();
                for (const Message& event : job.events_from(events)) wire_->send(event);
                if (is_over || !wire_->receive(moment / 2)) {
                    job.note_attendance();
                    process::throw_if_interrupted();
                } else {
                    job.stop();
                    is_stopping = true;
                }
            }
            wire_->send(job.ending());
        } catch (const std::exception&) {
            // The order to stop may have come just before the loss.
            if (is_stopping || has_order_to_stop()) job.stop_and_wait();
            throw;
        }
    }

    bool has_order_to_stop() {
        try {
            return wire_->receive(0).has_value();
        } catch (const process::NodeLost&) {
            return false;
        }
    }

    fs::path home_;
    Wire* wire_;
    Descriptor mirror_lock_;
};

}  // namespace

int run_as_station(const fs::path& home) {
    // As a signal, a loss also ends the command that is running.
    Wire wire(STDIN_FILENO, STDOUT_FILENO, [] { kill(getpid(), SIGTERM); });
    try {
        try {
            Station(fs::canonical(home), wire).serve();
        } catch (const process::NodeLost&) {
            throw;
        } catch (const Interrupted&) {
            throw;
        } catch (const std::exception& error) {
            const auto* of_system = dynamic_cast<const std::system_error*>(&error);
            const bool is_full =
                of_system != nullptr && contains(std::array{ENOSPC, EDQUOT}, of_system->code().value());
            const std::string text =
                is_full ? fmt::format("{} is full; make room there", home.string()) : error.what();
            wire.send(
                {{"kind", "error"}, {"text", fmt::format("on {}: {}", measure::this_machine().host, text)}});
            // What is still coming is taken, so that the sender gets to read this.
            for (const double start = steady_seconds(); steady_seconds() < start + patience();)
                wire.receive(moment);
        }
    } catch (const std::exception&) {
        process::end_helpers();
    }
    return 0;
}

}  // namespace regress::elsewhere
